"""A relocatable BPF object as sections, symbols and relocations that can be changed and written.

`cfront.elf` reads any file, but importing it would take a third of a compile's time.
"""

from __future__ import annotations

from struct import iter_unpack, pack, pack_into, unpack_from
from typing import Final

PROGBITS: Final = 1
NOBITS: Final = 8
WRITABLE: Final = 1
ALLOCATED: Final = 2
EXECUTABLE: Final = 4

LOCAL: Final = 0
OBJECT: Final = 1
FUNCTION: Final = 2
SECTION: Final = 3
FILE: Final = 4

R_WIDE_LOAD: Final = 1  # R_BPF_64_64
R_QUAD: Final = 2  # R_BPF_64_ABS64
R_WORD: Final = 3  # R_BPF_64_ABS32
R_UNLOADED_WORD: Final = 4  # R_BPF_64_NODYLD32
R_CALL: Final = 10  # R_BPF_64_32

INSTRUCTION_SIZE: Final = 8

_SYMTAB: Final = 2
_STRTAB: Final = 3
_REL: Final = 9
_GROUP: Final = 17
_SYMTAB_SHNDX: Final = 18
_TABLES: Final = (_SYMTAB, _STRTAB, _GROUP, _SYMTAB_SHNDX)
_INFO_LINK: Final = 0x40
_IN_GROUP: Final = 0x200
_RESERVED_INDEX: Final = 0xFF00
_EXTENDED_INDEX: Final = 0xFFFF
_HEADER_SIZE: Final = 64
_SECTION_HEADER: Final = "IIQQQQIIQQ"
_SYMBOL_ENTRY: Final = "IBBHQQ"
_EM_BPF: Final = 247


class Symbol:
    """Without a `section`, `special` is 0 for an undefined one, or says absolute or common."""

    def __init__(self, name: bytes, type: int, binding: int, section: Section | None) -> None:
        self.name = name
        self.type = type
        self.binding = binding
        self.section = section
        self.special = 0
        self.visibility = 0
        self.value = 0
        self.size = 0

    @property
    def is_undefined(self) -> bool:
        return self.section is None and self.special == 0


class Relocation:
    """Its addend stands in the section's bytes."""

    def __init__(self, offset: int, symbol: Symbol, type: int) -> None:
        self.offset = offset
        self.symbol = symbol
        self.type = type


class LineRecord:
    def __init__(self, offset: int, path: bytes, line: int, column: int) -> None:
        self.offset = offset
        self.path: Final = path
        self.line: Final = line
        self.column: Final = column


class CoreRecord:
    """`type_number` is a position in the module's `numbered_types`."""

    def __init__(self, offset: int, type_number: int, access: bytes, kind: int) -> None:
        self.offset = offset
        self.type_number: Final = type_number
        self.access: Final = access
        self.kind: Final = kind


class Section:
    def __init__(self, name: bytes, type: int, flags: int, alignment: int) -> None:
        self.name = name
        self.type: Final = type
        self.flags = flags
        self.alignment = alignment
        self.entry_size = 0
        self.link: Section | None = None
        self.data = bytearray()
        self.zeros = 0  # the size of a NOBITS section
        self.relocations: list[Relocation] = []
        self.lines: list[LineRecord] = []
        self.core_records: list[CoreRecord] = []
        self._symbol: Symbol | None = None

    @property
    def size(self) -> int:
        return self.zeros or len(self.data)

    @property
    def is_code(self) -> bool:
        return bool(self.flags & EXECUTABLE)

    @property
    def symbol(self) -> Symbol:
        """The one that stands for the section itself. It is written if a relocation has it."""
        if self._symbol is None:
            self._symbol = Symbol(b"", SECTION, LOCAL, self)
        return self._symbol


class ObjectFile:
    """`sections` and `symbols` leave out the tables and the sections' own symbols."""

    def __init__(self, big_endian: bool) -> None:
        self.big_endian: Final = big_endian
        self.order: Final = ">" if big_endian else "<"  # for `struct`
        self.sections: list[Section] = []
        self.symbols: list[Symbol] = []

    def section(self, name: bytes) -> Section | None:
        for section in self.sections:
            if section.name == name:
                return section
        return None

    def add_section(self, name: bytes, data: bytes | bytearray, alignment: int) -> Section:
        section = Section(name, PROGBITS, 0, alignment)
        section.data = bytearray(data)
        self.sections.append(section)
        return section

    def words(self, values: list[int]) -> bytes:
        return pack(f"{self.order}{len(values)}I", *values)

    def addend(self, section: Section, relocation: Relocation) -> int:
        """In bytes."""
        if relocation.type == R_QUAD:
            return int(unpack_from(self.order + "q", section.data, relocation.offset)[0])
        is_instruction = relocation.type == R_WIDE_LOAD or relocation.type == R_CALL
        at = relocation.offset + (4 if is_instruction else 0)
        stored = int(unpack_from(self.order + "i", section.data, at)[0])
        return (stored + 1) * INSTRUCTION_SIZE if relocation.type == R_CALL else stored

    def set_addend(self, section: Section, relocation: Relocation, addend: int) -> None:
        if relocation.type == R_QUAD:
            pack_into(self.order + "q", section.data, relocation.offset, addend)
            return
        is_instruction = relocation.type == R_WIDE_LOAD or relocation.type == R_CALL
        stored = addend // INSTRUCTION_SIZE - 1 if relocation.type == R_CALL else addend
        at = relocation.offset + (4 if is_instruction else 0)
        pack_into(self.order + "I", section.data, at, stored & 0xFFFFFFFF)


def string_at(data: bytes, start: int) -> bytes:
    return data[start : data.index(0, start)]


def read(data: bytes) -> ObjectFile:
    """Of an object that LLVM has just written. Section groups are dissolved: no loader has them."""
    file = ObjectFile(data[5] == 2)
    order = file.order
    table = int(unpack_from(order + "Q", data, 0x28)[0])
    # A count that does not fit the file's header is in the first section's.
    count = unpack_from(order + "H", data, 0x3C)[0] or unpack_from(order + "Q", data, table + 32)[0]
    headers = list(iter_unpack(order + _SECTION_HEADER, data[table : table + count * _HEADER_SIZE]))
    tables = {row[1]: data[row[4] : row[4] + row[5]] for row in headers if row[1] in _TABLES}
    strings = tables[_STRTAB]  # LLVM keeps the names of sections and of symbols in one table
    sections: dict[int, Section] = {}
    for number, (name, type, flags, _, start, size, _, _, alignment, entry) in enumerate(headers):
        if number and type != _REL and type not in _TABLES:
            section = Section(string_at(strings, name), type, flags & ~_IN_GROUP, alignment)
            section.entry_size = entry
            if type == NOBITS:
                section.zeros = size
            else:
                section.data = bytearray(data[start : start + size])
            sections[number] = section
    file.sections = list(sections.values())
    symbols = _read_symbols(file, tables, sections)
    for number, row in enumerate(headers):
        if row[1] == _REL:
            sections[row[7]].relocations = [
                Relocation(offset, symbols[info >> 32], info & 0xFFFFFFFF)
                for offset, info in iter_unpack(order + "QQ", data[row[4] : row[4] + row[5]])
            ]
        elif number in sections:
            sections[number].link = sections.get(row[6])
    return file


def _read_symbols(
    file: ObjectFile, tables: dict[int, bytes], sections: dict[int, Section]
) -> list[Symbol]:
    """Gives them all, by number."""
    symbols: list[Symbol] = []
    strings = tables[_STRTAB]
    rows = iter_unpack(file.order + _SYMBOL_ENTRY, tables[_SYMTAB])
    for name, info, visibility, index, value, size in rows:
        section = sections.get(index) if index < _RESERVED_INDEX else None
        if index == _EXTENDED_INDEX:
            extended = unpack_from(file.order + "I", tables[_SYMTAB_SHNDX], len(symbols) * 4)
            section = sections[extended[0]]
        if info & 0xF == SECTION and section is not None:
            symbols.append(section.symbol)
            continue
        symbol = Symbol(string_at(strings, name), info & 0xF, info >> 4, section)
        symbol.special = index if section is None and index >= _RESERVED_INDEX else 0
        symbol.visibility, symbol.value, symbol.size = visibility, value, size
        if symbols:
            file.symbols.append(symbol)
        symbols.append(symbol)
    return symbols


class Strings:
    """A table of strings that end with a zero, each written once."""

    def __init__(self) -> None:
        self._offsets: Final[dict[bytes, int]] = {b"": 0}
        self._size = 1

    def add(self, text: bytes) -> int:
        offset = self._offsets.get(text)
        if offset is None:
            offset = self._offsets[text] = self._size
            self._size += len(text) + 1
        return offset

    def data(self) -> bytes:
        return b"\0".join(self._offsets) + b"\0"


def write(file: ObjectFile) -> bytes:
    """In LLVM's order: the strings, each section with its relocations, and the symbols."""
    order = file.order
    numbers: dict[Section, int] = {}
    table_number = 2
    for section in file.sections:
        numbers[section] = table_number
        table_number += 2 if section.relocations else 1
    symbols = _ordered_symbols(file)
    symbol_numbers = {symbol: number for number, symbol in enumerate(symbols, 1)}
    image = _Image(order)
    for section in file.sections:
        link = 0 if section.link is None else numbers[section.link]
        image.add(section, link, 0)
        if section.relocations:
            words: list[int] = []
            for relocation in section.relocations:
                words.append(relocation.offset)
                words.append(symbol_numbers.get(relocation.symbol, 0) << 32 | relocation.type)
            rows = pack(f"{order}{len(words)}Q", *words)
            table = _table(b".rel" + section.name, _REL, _INFO_LINK, 16, rows)
            image.add(table, table_number, numbers[section])
    entries = [bytes(24)]
    indexes = [0]
    for symbol in symbols:
        index = 0 if symbol.section is None else numbers[symbol.section]
        indexes.append(index if index >= _RESERVED_INDEX else 0)
        name, info = image.strings.add(symbol.name), symbol.binding << 4 | symbol.type
        index = _EXTENDED_INDEX if indexes[-1] else index or symbol.special
        entry = (name, info, symbol.visibility, index, symbol.value, symbol.size)
        entries.append(pack(order + _SYMBOL_ENTRY, *entry))
    first_global = 1 + len([symbol for symbol in symbols if symbol.binding == LOCAL])
    image.add(_table(b".symtab", _SYMTAB, 0, 24, b"".join(entries)), 1, first_global)
    if any(indexes):
        table = _table(b".symtab_shndx", _SYMTAB_SHNDX, 0, 4, file.words(indexes))
        image.add(table, table_number, 0)
    return image.finish()


def _ordered_symbols(file: ObjectFile) -> list[Symbol]:
    named = {relocation.symbol for section in file.sections for relocation in section.relocations}
    return [
        *[each for each in file.symbols if each.type == FILE],
        *[section.symbol for section in file.sections if section.symbol in named],
        *[each for each in file.symbols if each.binding == LOCAL and each.type != FILE],
        *[each for each in file.symbols if each.binding != LOCAL],
    ]


def _table(name: bytes, type: int, flags: int, entry_size: int, data: bytes) -> Section:
    table = Section(name, type, flags, min(entry_size, 8))
    table.entry_size = entry_size
    table.data = bytearray(data)
    return table


class _Image:
    """The file's bytes. Section 1 is the string table."""

    def __init__(self, order: str) -> None:
        self._order: Final = order
        self.strings: Final = Strings()
        self._chunks: Final[list[bytes]] = []
        self._size = _HEADER_SIZE
        self._headers: Final[list[bytes]] = []

    def add(self, section: Section, link: int, info: int) -> None:
        start = self._place(bytes(section.data), section.alignment)
        name = self.strings.add(section.name)
        fields = (name, section.type, section.flags, 0, start, section.size, link, info)
        self._headers.append(
            pack(self._order + _SECTION_HEADER, *fields, section.alignment, section.entry_size)
        )

    def finish(self) -> bytes:
        layout = self._order + _SECTION_HEADER
        name = self.strings.add(b".strtab")
        strings = self.strings.data()
        own = pack(layout, name, _STRTAB, 0, 0, self._place(strings, 1), len(strings), 0, 0, 1, 0)
        count = len(self._headers) + 2
        overflow = count if count >= _RESERVED_INDEX else 0
        first = pack(layout, 0, 0, 0, 0, 0, overflow, 0, 0, 0, 0)
        table = self._place(b"".join([first, own, *self._headers]), 8)
        identity = b"\x7fELF\2" + (b"\2\1" if self._order == ">" else b"\1\1")
        fields = (1, _EM_BPF, 1, 0, 0, table, 0, _HEADER_SIZE, 0, 0, _HEADER_SIZE)
        header = pack(self._order + "16sHHIQQQIHHHHHH", identity, *fields, count - overflow, 1)
        return b"".join([header, *self._chunks])

    def _place(self, data: bytes, alignment: int) -> int:
        padding = -self._size % max(alignment, 1)
        self._chunks.append(bytes(padding))
        self._chunks.append(data)
        self._size += padding + len(data)
        return self._size - len(data)
