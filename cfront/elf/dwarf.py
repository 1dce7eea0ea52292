"""The tree of debugging entries in an ELF file, for DWARF 2 to 5.

pyelftools reads the abbreviation tables and names the constants. The entries are decoded here,
because its reader takes several times as long, applies no relocations on BPF and sees only one
of an object's many type sections.
"""

import io
from collections.abc import Iterator
from typing import Any, NamedTuple

from elftools.dwarf.abbrevtable import AbbrevTable
from elftools.dwarf.enums import DW_FORM_raw2name
from elftools.dwarf.structs import DWARFStructs

from cfront.elf import dwarf_cursor
from cfront.elf.dwarf_cursor import Cursor, DamagedDwarf, DebugSection, debug_sections
from cfront.elf.errors import ElfError, reading
from cfront.elf.file import ElfFile

_ULEB = 0  # in a table of sizes: the number's length varies
_CONSTANT_SIZES = {"data1": 1, "data2": 2, "data4": 4, "data8": 8, "udata": _ULEB}
_REFERENCE_SIZES = {"ref1": 1, "ref2": 2, "ref4": 4, "ref8": 8, "ref_udata": _ULEB}
_STRING_INDEX_SIZES = {"strx": _ULEB, "GNU_str_index": _ULEB} | {f"strx{n}": n for n in range(1, 5)}
_BLOCK_LENGTH_SIZES = {"block1": 1, "block2": 2, "block4": 4, "block": _ULEB, "exprloc": _ULEB}
_SKIPPED_SIZES = {f"addrx{n}": n for n in range(1, 5)} | dict.fromkeys(
    ("addrx", "GNU_addr_index", "loclistx", "rnglistx"), _ULEB
)
_OTHER_SIZES = {
    "flag_present": 0, "implicit_const": 0, "flag": 1, "ref_sig8": 8, "data16": 16,
    "sdata": dwarf_cursor.LEB, "string": dwarf_cursor.STRING,
}  # fmt: skip
# Before DWARF 4, offsets into other tables have the forms of constants.
_OFFSET_ATTRIBUTES = {"stmt_list", "location", "frame_base", "ranges", "macro_info", "GNU_locviews"}
_STRING_SECTIONS = {"strp": ".debug_str", "line_strp": ".debug_line_str"}
_SUPPLEMENT_FORMS = {"GNU_ref_alt", "GNU_strp_alt", "ref_sup4", "ref_sup8", "strp_sup"}
_STAND_IN_MARKS = ("declaration", "signature", "abstract_origin")
_TYPE_UNITS = {2, 6}  # DW_UT_type, DW_UT_split_type
_UNITS_WITH_ID = {4, 5}  # DW_UT_skeleton, DW_UT_split_compile

RECORD_KINDS = {
    "structure_type": "struct",
    "class_type": "class",
    "union_type": "union",
    "enumeration_type": "enum",
}


class Signed(int):
    """A constant that the file stores in a signed form."""


class Entry:
    """A debugging entry. Tags and attributes go by their names without DW_TAG_ and DW_AT_.

    A value is an int, a bool, a str, the bytes of a block or another entry. Addresses and offsets
    into other tables say nothing about types, and are left out.
    """

    __slots__ = ("attributes", "children", "parent", "tag")

    def __init__(self, tag: str, parent: "Entry | None" = None) -> None:
        self.tag = tag
        self.parent = parent
        self.attributes: dict[str, Value] = {}
        self.children: list[Entry] = []
        if parent is not None:
            parent.children.append(self)

    @property
    def name(self) -> str:
        name = self.attributes.get("name") or self.declaration.attributes.get("name")
        return name if isinstance(name, str) else ""

    @property
    def declaration(self) -> "Entry":
        """The entry that this one completes, which stands in the right scope; else itself."""
        return self.reference("specification") or self

    def number(self, attribute: str) -> int | None:
        value = self.attributes.get(attribute)
        return value if isinstance(value, int) else None

    def reference(self, attribute: str) -> "Entry | None":
        value = self.attributes.get(attribute)
        return value if isinstance(value, Entry) else None

    @property
    def is_record_definition(self) -> bool:
        """Whether this defines a struct, class, union or enum, rather than standing for one."""
        return self.tag in RECORD_KINDS and self.attributes.keys().isdisjoint(_STAND_IN_MARKS)

    def scopes(self) -> list["Entry"]:
        """The entries around this one's declaration, innermost first, without the unit."""
        found = []
        scope = self.declaration.parent
        while scope is not None and scope.parent is not None:
            found.append(scope)
            scope = scope.parent
        return found

    @property
    def qualified_name(self) -> str:
        """The name behind those of the namespaces and records around it, as in `a::b`."""
        if not self.name:
            return ""
        outer = [s.name for s in self.scopes() if s.tag == "namespace" or s.tag in RECORD_KINDS]
        return "::".join([*filter(None, reversed(outer)), self.name])


Value = int | str | bytes | Entry


class Unit(NamedTuple):
    """A compile unit, or a type unit: that holds one type under the signature it was given."""

    entries: list[Entry]  # in file order, the root first
    producer: str
    address_size: int
    stored_signatures: dict[Entry, int]


class _Abbreviation(NamedTuple):
    tag: str
    has_children: bool
    attributes: list[tuple[str, str, int]]  # name, form, and the value of an implicit constant


def read_units(elf: ElfFile) -> list[Unit]:
    """Every unit in `elf`, with references resolved; none if it has no DWARF."""
    try:
        units = _FileReader(elf).read()
    except DamagedDwarf as error:
        raise ElfError(elf.name, f"damaged DWARF ({error})") from None
    roots = [unit.entries[0].attributes for unit in units]
    others = [root.get("dwo_name") or root.get("GNU_dwo_name") for root in roots]
    if others and all(others) and not elf.section(".debug_info.dwo"):
        raise ElfError(elf.name, f"the DWARF is split off into {others[0]!s}: inspect that file")
    return units


def read_functions(elf: ElfFile, prefix: str) -> list[Entry]:
    """The functions whose names start with `prefix`, read far quicker than whole units.

    Their children are their parameters, whose `type` leads as far as a record, without its members.
    """
    try:
        file = _FileReader(elf)
        return [each for unit in file.units(".debug_info", {}) for each in unit.functions(prefix)]
    except DamagedDwarf as error:
        raise ElfError(elf.name, f"damaged DWARF ({error})") from None


def member_offset(expression: bytes) -> int | None:
    """The operand of a lone DW_OP_plus_uconst, which is how DWARF 2 gives a member's offset."""
    operand = expression[1:]
    if expression[:1] != b"\x23" or not 0 < len(operand) <= 10:
        return None
    if operand[-1] >= 0x80 or any(byte < 0x80 for byte in operand[:-1]):
        return None
    return Cursor(DebugSection(operand, "little", {})).uleb()


class _FileReader:
    """What the units of one file share."""

    def __init__(self, elf: ElfFile) -> None:
        self.elf = elf
        self.sections = debug_sections(elf)
        self.info_entries: dict[int, Entry] = {}  # by offset in .debug_info
        self.signed_types: dict[int, Entry] = {}  # by the signature of their type unit
        # References that may lead to a later entry: owner, attribute, table and key.
        self.pending: list[tuple[Entry, str, dict[int, Entry], int]] = []
        self._abbreviations: dict[int, dict[int, _Abbreviation]] = {}

    def section(self, name: str) -> DebugSection:
        if name not in self.sections:
            raise ElfError(self.elf.name, f"the DWARF needs {name}, which is missing")
        return self.sections[name]

    def units(self, name: str, by_offset: dict[int, Entry]) -> "Iterator[_UnitReader]":
        position = 0
        while name in self.sections and position < len(self.sections[name].data):
            unit = _UnitReader(self, Cursor(self.sections[name], position), by_offset, name)
            position = unit.end
            yield unit

    def read(self) -> list[Unit]:
        units = [unit.read() for unit in self.units(".debug_info", self.info_entries)]
        units += [unit.read() for unit in self.units(".debug_types", {})]
        for entry, attribute, table, key in self.pending:
            if key not in table:
                raise DamagedDwarf(f"DW_AT_{attribute} refers to {key:#x}, where no entry is")
            entry.attributes[attribute] = table[key]
        # Type units do not name their producer.
        producer = next((unit.producer for unit in units if unit.producer), "")
        return [unit._replace(producer=unit.producer or producer) for unit in units]

    def abbreviations(self, offset: int) -> dict[int, _Abbreviation]:
        if offset not in self._abbreviations:
            # The table is all LEB128, so these parameters make no difference.
            structs = DWARFStructs(little_endian=True, dwarf_format=32, address_size=8)
            stream = io.BytesIO(self.section(".debug_abbrev").data)
            with reading(self.elf.name, "DWARF abbreviations"):
                table = AbbrevTable(structs, stream, offset)
            self._abbreviations[offset] = _Abbreviations(table)
        return self._abbreviations[offset]


class _Abbreviations(dict[int, _Abbreviation]):
    """pyelftools' abbreviations by code, each simplified on first use."""

    def __init__(self, table: AbbrevTable) -> None:
        self._table = table

    def __missing__(self, code: int) -> _Abbreviation:
        try:
            declared: Any = self._table.get_abbrev(code)
        except KeyError:
            raise DamagedDwarf(f"abbreviation {code} is not defined") from None
        attributes = [
            (_short(spec.name), _short(spec.form), spec.value) for spec in declared["attr_spec"]
        ]
        self[code] = _Abbreviation(_short(declared["tag"]), declared.has_children(), attributes)
        return self[code]


def _short(constant: str | int) -> str:
    """DW_AT_name becomes "name"; a constant that has no name becomes its number in hex."""
    return constant.split("_", 2)[-1] if isinstance(constant, str) else hex(constant)


class _UnitReader:
    """Reads the unit at the cursor."""

    def __init__(
        self, file: _FileReader, cursor: Cursor, by_offset: dict[int, Entry], section_name: str
    ) -> None:
        self._file = file
        self._cursor = cursor
        self._by_offset = by_offset
        self._start = cursor.position
        self._string_indices: list[tuple[Entry, str, int]] = []
        self._string_base: int | None = None

        length, self._offset_size = cursor.unsigned(4), 4
        if length == 0xFFFFFFFF:
            length, self._offset_size = cursor.unsigned(8), 8
        self.end = cursor.position + length
        if self.end > len(cursor.data):
            raise DamagedDwarf(f"the unit at {self._start:#x} runs past the end of {section_name}")
        self._version = cursor.unsigned(2)
        if not 2 <= self._version <= 5:
            raise DamagedDwarf(f"the unit at {self._start:#x} has unknown version {self._version}")
        if self._version == 5:
            kind, self._address_size = cursor.take(2)
            table = cursor.offset(self._offset_size)
        else:
            kind = 2 if section_name == ".debug_types" else 1
            table = cursor.offset(self._offset_size)
            self._address_size = cursor.unsigned(1)
        self._abbreviations = file.abbreviations(table)
        self._type: tuple[int, int] | None = None  # a type unit's signature, and its type's offset
        if kind in _TYPE_UNITS:
            self._type = cursor.unsigned(8), self._start + cursor.unsigned(self._offset_size)
        elif kind in _UNITS_WITH_ID:
            cursor.take(8)

    def read(self) -> Unit:
        entries = self._entries()
        if not entries:
            raise DamagedDwarf(f"the unit at {self._start:#x} is empty")
        self._resolve_strings()
        stored = {}
        if self._type is not None:
            signature, offset = self._type
            if offset not in self._by_offset:
                raise DamagedDwarf(f"the type unit at {self._start:#x} lacks its type")
            self._file.signed_types[signature] = self._by_offset[offset]
            stored[self._by_offset[offset]] = signature
        producer = entries[0].attributes.get("producer")
        return Unit(
            entries, producer if isinstance(producer, str) else "", self._address_size, stored
        )

    def functions(self, prefix: str) -> Iterator[Entry]:
        cursor = self._cursor
        known: dict[int, Entry] = {}  # the types that are read, by offset
        self._next_entry(None)  # the root, which places the strings
        for offset in cursor.find_entries(self.end, self._layout_of):
            self._file.pending.clear()
            function, has_children = self._entry_at(offset)
            if function is None or not function.name.startswith(prefix):
                continue
            while has_children and (child := self._entry_at(cursor.position)[0]) is not None:
                if child.tag != "formal_parameter":
                    break
                function.children.append(child)
            while self._file.pending:
                entry, attribute, table, key = self._file.pending.pop()
                if attribute == "type" and table is self._by_offset:
                    referent = self._entry_at(key)[0] if key not in known else known[key]
                    if referent is not None:
                        entry.attributes[attribute] = known[key] = referent
            yield function

    def _layout_of(self, code: int) -> tuple[bool, list[int]]:
        tag, _, attributes = self._abbreviations[code]
        sizes = [0]
        for _, form, _ in attributes:
            size = self._size_of(form)
            if size >= 0 and sizes[-1] >= 0:
                sizes[-1] += size
            else:
                sizes.append(size)
        return tag == "subprogram" and any(name == "name" for name, _, _ in attributes), sizes

    def _size_of(self, form: str) -> int:
        """The size of a form's values, as `Cursor.find_entries` takes it."""
        for sizes in (_CONSTANT_SIZES, _REFERENCE_SIZES, _STRING_INDEX_SIZES, _SKIPPED_SIZES):
            if form in sizes:
                return sizes[form] or dwarf_cursor.LEB
        if form in _BLOCK_LENGTH_SIZES:
            return dwarf_cursor.BLOCK - _BLOCK_LENGTH_SIZES[form]
        if form == "addr" or (form == "ref_addr" and self._version == 2):
            return self._address_size
        if form in (*_STRING_SECTIONS, "sec_offset", "ref_addr"):
            return self._offset_size
        if form not in _OTHER_SIZES:
            raise DamagedDwarf(f"the form {form} has no known size")
        return _OTHER_SIZES[form]

    def _entry_at(self, offset: int) -> tuple[Entry | None, bool]:
        """As `_next_entry`, with the entry's strings in place."""
        self._cursor.position = offset
        found = self._next_entry(None)
        self._resolve_strings()
        return found

    def _next_entry(self, parent: Entry | None) -> tuple[Entry | None, bool]:
        """The entry at the cursor and whether children follow it; None at the end of a list."""
        offset = self._cursor.position
        code = self._cursor.uleb()
        if code == 0:
            return None, False
        tag, has_children, attributes = self._abbreviations[code]
        entry = self._by_offset[offset] = Entry(tag, parent)
        for name, form, implicit in attributes:
            value = self._value(entry, name, form, implicit)
            if value is not None:
                entry.attributes[name] = value
        return entry, has_children

    def _entries(self) -> list[Entry]:
        cursor = self._cursor
        entries = []
        parent = None
        while cursor.position < self.end:
            entry, has_children = self._next_entry(parent)
            if entry is None:
                parent = parent and parent.parent
                continue
            entries.append(entry)
            if has_children:
                parent = entry
        if cursor.position > self.end:
            raise DamagedDwarf(f"an entry runs past the end of the unit at {self._start:#x}")
        return entries

    def _value(self, entry: Entry, name: str, form: str, implicit: int) -> Value | None:
        """Read one attribute. References and indexed strings are set later, and give None."""
        cursor = self._cursor
        if form in _CONSTANT_SIZES:
            number = self._number(_CONSTANT_SIZES[form])
            return None if name in _OFFSET_ATTRIBUTES else number
        if form in _REFERENCE_SIZES:
            target = self._start + self._number(_REFERENCE_SIZES[form])
            if name != "sibling":  # may point at the null that ends the list
                self._file.pending.append((entry, name, self._by_offset, target))
        elif form in _STRING_INDEX_SIZES:
            self._string_indices.append((entry, name, self._number(_STRING_INDEX_SIZES[form])))
        elif form in _STRING_SECTIONS:
            strings = self._file.section(_STRING_SECTIONS[form])
            return Cursor(strings, cursor.offset(self._offset_size)).string()
        elif form == "string":
            return cursor.string()
        elif form == "implicit_const":
            return Signed(implicit)
        elif form == "sdata":
            return Signed(cursor.sleb())
        elif form == "flag_present":
            return True
        elif form == "flag":
            return cursor.unsigned(1) != 0
        elif form in _BLOCK_LENGTH_SIZES:
            return cursor.take(self._number(_BLOCK_LENGTH_SIZES[form]))
        elif form == "data16":
            return cursor.take(16)
        elif form == "ref_addr":
            target = cursor.offset(self._address_size if self._version == 2 else self._offset_size)
            self._file.pending.append((entry, name, self._file.info_entries, target))
        elif form == "ref_sig8":
            self._file.pending.append((entry, name, self._file.signed_types, cursor.unsigned(8)))
        elif form == "sec_offset":
            offset = cursor.offset(self._offset_size)
            if name == "str_offsets_base":
                self._string_base = offset
        elif form == "addr":
            cursor.take(self._address_size)
        elif form in _SKIPPED_SIZES:
            self._number(_SKIPPED_SIZES[form])
        elif form == "indirect":
            code = cursor.uleb()
            actual = _short(DW_FORM_raw2name.get(code, code))
            if actual == "indirect":
                raise DamagedDwarf(f"DW_AT_{name} has a form that is twice indirect")
            return self._value(entry, name, actual, 0)
        elif form in _SUPPLEMENT_FORMS:
            raise ElfError(self._file.elf.name, "part of the DWARF is in a supplementary file")
        else:
            raise DamagedDwarf(f"DW_AT_{name} has unknown form {form}")
        return None

    def _number(self, size: int) -> int:
        return self._cursor.uleb() if size == _ULEB else self._cursor.unsigned(size)

    def _resolve_strings(self) -> None:
        if not self._string_indices:
            return
        offsets = Cursor(self._file.section(".debug_str_offsets"))
        strings = self._file.section(".debug_str")
        base = self._string_base
        if base is None:  # a split unit's table is the first, and has a header since DWARF 5
            base = 2 * self._offset_size if self._version == 5 else 0
        for entry, name, index in self._string_indices:
            offsets.position = base + index * self._offset_size
            entry.attributes[name] = Cursor(strings, offsets.offset(self._offset_size)).string()
        self._string_indices.clear()
