"""Writes DWARF 4 that says what the object's BTF says: lines, functions, variables and types."""

from __future__ import annotations

from struct import pack, pack_into
from typing import Final

from cfront.backend.writer import elf
from cfront.backend.writer.btf import BtfWriter, Described, anchor
from cfront.backend.writer.elf import ObjectFile, Relocation, Section, Symbol
from cfront.basic.source import encode
from cfront.ir import debug
from cfront.ir.debug import DebugSymbol, DebugType, DebugUnit
from cfront.ir.module import Function, Module

_VERSION: Final = 4
_LANGUAGES: Final = {"C89": 0x01, "C99": 0x0C, "C11": 0x1D}
_ENCODINGS: Final = {
    "boolean": 2, "float": 4, "signed": 5, "signed_char": 6, "unsigned": 7, "unsigned_char": 8,
}  # fmt: skip
_TYPE_TAGS: Final = {
    debug.INTEGER: 0x24, debug.FLOAT: 0x24, debug.ENUM: 0x04, debug.STRUCT: 0x13,
    debug.UNION: 0x17, debug.ARRAY: 0x01, debug.FUNCTION: 0x15, debug.POINTER: 0x0F,
    debug.TYPEDEF: 0x16, debug.CONST: 0x26, debug.VOLATILE: 0x35, debug.RESTRICT: 0x37,
    debug.ATOMIC: 0x47,
}  # fmt: skip
_PARAMETER: Final = 0x05
_MEMBER: Final = 0x0D
_COMPILE_UNIT: Final = 0x11
_MORE_PARAMETERS: Final = 0x18
_SUBRANGE: Final = 0x21
_ENUMERATOR: Final = 0x28
_SUBPROGRAM: Final = 0x2E
_VARIABLE: Final = 0x34
_ANNOTATION: Final = 0x6000  # LLVM's, for BTF tags

# An attribute and its form, as an abbreviation has them.
_NAME: Final = b"\x03\x08"
_TYPE: Final = b"\x49\x13"
_BYTE_SIZE: Final = b"\x0b\x0f"
_BIT_SIZE: Final = b"\x0d\x0f"
_BYTE_OFFSET: Final = b"\x38\x0f"
_BIT_OFFSET: Final = b"\x6b\x0f"
_ENCODING: Final = b"\x3e\x0f"
_COUNT: Final = b"\x37\x0f"
_UNSIGNED_VALUE: Final = b"\x1c\x0f"
_SIGNED_VALUE: Final = b"\x1c\x0d"
_TEXT_VALUE: Final = b"\x1c\x08"
_FILE: Final = b"\x3a\x0f"
_LINE: Final = b"\x3b\x0f"
_INLINE: Final = b"\x20\x0f"
_LANGUAGE: Final = b"\x13\x0f"
_PRODUCER: Final = b"\x25\x08"
_DIRECTORY: Final = b"\x1b\x08"
_LINE_TABLE: Final = b"\x10\x17"
_RANGES: Final = b"\x55\x17"
_LOW_PC: Final = b"\x11\x01"
_LENGTH: Final = b"\x12\x0f"
_LOCATION: Final = b"\x02\x18"
_IS_EXTERNAL: Final = b"\x3f\x19"
_IS_DECLARATION: Final = b"\x3c\x19"
_IS_PROTOTYPED: Final = b"\x27\x19"
_ADDRESS_EXPRESSION: Final = b"\x09\x03"  # its length, and DW_OP_addr

_UNIT_HEADER_SIZE: Final = 11
_LINE_BASE: Final = -5
_LINE_RANGE: Final = 14
_FIRST_SPECIAL: Final = 13
_OPERAND_COUNTS: Final = b"\0\1\1\1\1\0\0\0\1\0\0\1"
_ADVANCE_PC: Final = 2
_ADVANCE_LINE: Final = 3
_SET_FILE: Final = 4
_SET_COLUMN: Final = 5
_SET_ADDRESS: Final = b"\0\x09\x02"
_END_SEQUENCE: Final = b"\0\1\1"


def add_dwarf(
    file: ObjectFile, module: Module, unit: DebugUnit, btf: BtfWriter, with_types: bool
) -> None:
    code = [section for section in file.sections if section.lines]
    paths: dict[bytes, int] = {}
    lines = _line_table(file, code, paths, btf.functions)
    ranges = Section(b".debug_ranges", elf.PROGBITS, 0, 1)
    for section in code:
        for offset in (0, section.size):
            _add_address(file, ranges, section.symbol, offset)
    ranges.data += bytes(16)
    abbreviations = Section(b".debug_abbrev", elf.PROGBITS, 0, 1)
    info = _Entries(file, btf, with_types)
    info.begin_unit(unit, lines, ranges if code else None)
    for variable in btf.variables if with_types else []:
        info.add_variable(variable)
    for function in btf.functions:
        source = function.description.file
        info.add_function(function, 0 if source is None else paths[encode(source.path)])
    for description in _inlined_into_programs(module, btf) if with_types else []:
        info.add_inlined_function(description)
    info.end_unit(abbreviations)
    file.sections += [abbreviations, info.section, *([ranges] if code else []), lines]


def _inlined_into_programs(module: Module, btf: BtfWriter) -> list[DebugSymbol]:
    """`BPF_PROG` gives a program's true parameters to such a function, so tools look for it."""
    emitted = {each.description for each in btf.functions}
    found: dict[DebugSymbol, None] = {}
    for program in module.functions():
        for name in program.uses if program.section and program.description in emitted else {}:
            callee = module.globals[name]
            if isinstance(callee, Function) and callee.is_defined and callee.description:
                found[callee.description] = None
    return [description for description in found if description not in emitted]


def _unsigned(data: bytearray, number: int) -> None:
    while number > 0x7F:
        data.append(number & 0x7F | 0x80)
        number >>= 7
    data.append(number)


def _signed(data: bytearray, number: int) -> None:
    while not -0x40 <= number < 0x40:
        data.append(number & 0x7F | 0x80)
        number >>= 7
    data.append(number & 0x7F)


def _add_address(file: ObjectFile, section: Section, symbol: Symbol, offset: int) -> None:
    target = anchor(symbol)
    section.relocations.append(Relocation(len(section.data), target, elf.R_QUAD))
    section.data += pack(file.order + "Q", offset + (0 if target is symbol else symbol.value))


def _line_table(
    file: ObjectFile, code: list[Section], paths: dict[bytes, int], functions: list[Described]
) -> Section:
    """Numbers the files in `paths`."""
    for function in functions:
        if function.description.file is not None:
            paths.setdefault(encode(function.description.file.path), len(paths) + 1)
    for section in code:
        for record in section.lines:
            if record.path not in paths:
                paths[record.path] = len(paths) + 1
    settings = pack("BBBbBB", elf.INSTRUCTION_SIZE, 1, 1, _LINE_BASE, _LINE_RANGE, _FIRST_SPECIAL)
    names = b"".join([path + bytes(4) for path in paths])
    header = settings + _OPERAND_COUNTS + b"\0" + names + b"\0"
    table = Section(b".debug_line", elf.PROGBITS, 0, 1)
    table.data += pack(file.order + "IHI", 0, _VERSION, len(header)) + header
    for section in code:
        table.data += _SET_ADDRESS
        _add_address(file, table, section.symbol, 0)
        _add_rows(table.data, section, paths)
    pack_into(file.order + "I", table.data, 0, len(table.data) - 4)
    return table


def _add_rows(data: bytearray, section: Section, paths: dict[bytes, int]) -> None:
    position, number, line, column = 0, 1, 1, 0
    for record in section.lines:
        if paths[record.path] != number:
            number = paths[record.path]
            data.append(_SET_FILE)
            _unsigned(data, number)
        if record.column != column:
            column = record.column
            data.append(_SET_COLUMN)
            _unsigned(data, column)
        rise, line = record.line - line, record.line
        if not _LINE_BASE <= rise < _LINE_BASE + _LINE_RANGE:
            data.append(_ADVANCE_LINE)
            _signed(data, rise)
            rise = 0
        steps = record.offset // elf.INSTRUCTION_SIZE - position
        position += steps
        opcode = _FIRST_SPECIAL + rise - _LINE_BASE
        if opcode + steps * _LINE_RANGE > 0xFF:
            data.append(_ADVANCE_PC)
            _unsigned(data, steps)
            steps = 0
        data.append(opcode + steps * _LINE_RANGE)
    data.append(_ADVANCE_PC)
    _unsigned(data, section.size // elf.INSTRUCTION_SIZE - position)
    data.extend(_END_SEQUENCE)


class _Entries:
    """`.debug_info`. An entry is begun with the attributes whose values the caller then adds."""

    def __init__(self, file: ObjectFile, btf: BtfWriter, with_types: bool) -> None:
        self._file: Final = file
        self._in_btf: Final = btf.types.ids
        self._with_types: Final = with_types
        self.section: Final = Section(b".debug_info", elf.PROGBITS, 0, 1)
        self._data: Final = self.section.data
        self._abbreviations: Final[dict[tuple[int, bool, bytes], int]] = {}
        self._offsets: Final[dict[DebugType, int]] = {}
        self._references: Final[list[tuple[int, DebugType]]] = []

    def begin_unit(self, unit: DebugUnit, lines: Section, ranges: Section | None) -> None:
        self._data.extend(bytes(_UNIT_HEADER_SIZE))
        attributes = _PRODUCER + _LANGUAGE + _DIRECTORY + _LINE_TABLE
        if ranges is not None:
            attributes += _LOW_PC + _RANGES
        self._begin(_COMPILE_UNIT, True, unit.main_file.name, None, attributes)
        self._text("cfront")
        _unsigned(self._data, _LANGUAGES[unit.language])
        self._text(unit.main_file.directory)
        self._start_of(lines)
        if ranges is not None:
            self._data.extend(bytes(8))
            self._start_of(ranges)

    def add_variable(self, variable: Described) -> None:
        symbol, tags = variable.symbol, variable.description.tags
        attributes = _IS_DECLARATION if symbol.section is None else _LOCATION
        attributes += b"" if symbol.binding == elf.LOCAL else _IS_EXTERNAL
        self._begin(_VARIABLE, bool(tags), variable.description.name, variable.type, attributes)
        if symbol.section is not None:
            self._data.extend(_ADDRESS_EXPRESSION)
            _add_address(self._file, self.section, symbol, 0)
        self._end(bool(tags), tags)

    def add_function(self, function: Described, file_number: int) -> None:
        symbol, description = function.symbol, function.description
        type = description.type if self._with_types else None
        attributes = _LOW_PC + _LENGTH + _FILE + _LINE + _IS_PROTOTYPED
        attributes += b"" if symbol.binding == elf.LOCAL else _IS_EXTERNAL
        self._begin(_SUBPROGRAM, True, description.name, type and type.base, attributes)
        assert symbol.section is not None
        _add_address(self._file, self.section, symbol.section.symbol, symbol.value)
        for number in (symbol.size, file_number, description.line):
            _unsigned(self._data, number)
        self._end_function(description, type)

    def add_inlined_function(self, description: DebugSymbol) -> None:
        type = description.type
        self._begin(_SUBPROGRAM, True, description.name, type and type.base, _INLINE)
        self._data.append(1)  # DW_INL_inlined
        self._end_function(description, type)

    def _end_function(self, description: DebugSymbol, type: DebugType | None) -> None:
        for index, parameter in enumerate(description.parameters):
            if type is not None and index < len(type.parameters):
                has_tags = bool(parameter.tags)
                self._begin(_PARAMETER, has_tags, parameter.name, type.parameters[index], b"")
                self._end(has_tags, parameter.tags)
        self._end(True, [] if type is None else description.tags)

    def end_unit(self, abbreviations: Section) -> None:
        data, order = self._data, self._file.order
        for type in self._in_btf if self._with_types else {}:
            self._add_type(type)
        done = 0
        while done < len(self._references):  # records that are only declared are still missing
            at, target = self._references[done]
            done += 1
            if target not in self._offsets:
                self._add_type(target)
            pack_into(order + "I", data, at, self._offsets[target])
        data.append(0)
        pack_into(order + "IHIB", data, 0, len(data) - 4, _VERSION, 0, 8)
        self.section.relocations.insert(0, Relocation(6, abbreviations.symbol, elf.R_WORD))
        for (tag, has_children, attributes), code in self._abbreviations.items():
            _unsigned(abbreviations.data, code)
            _unsigned(abbreviations.data, tag)
            abbreviations.data += (b"\1" if has_children else b"\0") + attributes + b"\0\0"
        abbreviations.data.append(0)

    def _add_type(self, type: DebugType) -> None:
        data, kind = self._data, type.kind
        tag = _TYPE_TAGS[kind]
        self._offsets[type] = len(data)
        if not type.is_defined or (type.is_record and type not in self._in_btf):
            self._begin(tag, False, type.name, None, _IS_DECLARATION)
        elif kind == debug.INTEGER or kind == debug.FLOAT:
            self._begin(tag, False, type.name, None, _ENCODING + _BYTE_SIZE)
            _unsigned(data, _ENCODINGS[type.encoding])
            _unsigned(data, type.size)
        elif kind >= debug.POINTER:
            self._begin(tag, bool(type.tags), type.name, type.base, b"")
            tag_kind = "btf_type_tag" if kind == debug.POINTER else "btf_decl_tag"
            self._end(bool(type.tags), type.tags, tag_kind)
        elif kind == debug.ARRAY:
            self._begin(tag, True, "", type.base, b"")
            for count in type.counts:
                self._begin(_SUBRANGE, False, "", None, _COUNT if count >= 0 else b"")
                if count >= 0:
                    _unsigned(data, count)
            data.append(0)
        elif kind == debug.FUNCTION:
            self._begin(tag, True, "", type.base, _IS_PROTOTYPED)
            for each in type.parameters:
                self._begin(_MORE_PARAMETERS if each is None else _PARAMETER, False, "", each, b"")
            data.append(0)
        else:
            self._begin(tag, True, type.name, type.base, _BYTE_SIZE)
            _unsigned(data, type.size)
            self._add_items(type)
            self._end(True, type.tags)

    def _add_items(self, type: DebugType) -> None:
        data = self._data
        for each in type.enumerators:
            attribute = _SIGNED_VALUE if each.value < 0 else _UNSIGNED_VALUE
            self._begin(_ENUMERATOR, False, each.name, None, attribute)
            if each.value < 0:
                _signed(data, each.value)
            else:
                _unsigned(data, each.value)
        for member in type.members:
            has_tags = bool(member.tags)
            if member.is_bit_field:
                self._begin(_MEMBER, has_tags, member.name, member.type, _BIT_SIZE + _BIT_OFFSET)
                _unsigned(data, member.size)
                _unsigned(data, member.offset)
            else:
                self._begin(_MEMBER, has_tags, member.name, member.type, _BYTE_OFFSET)
                _unsigned(data, member.offset // 8)
            self._end(has_tags, member.tags)

    def _begin(
        self, tag: int, has_children: bool, name: str, type: DebugType | None, attributes: bytes
    ) -> None:
        attributes = (_NAME if name else b"") + (b"" if type is None else _TYPE) + attributes
        codes = self._abbreviations
        _unsigned(self._data, codes.setdefault((tag, has_children, attributes), len(codes) + 1))
        if name:
            self._text(name)
        if type is not None:
            self._references.append((len(self._data), type))
            self._data.extend(b"\0\0\0\0")

    def _end(self, has_children: bool, tags: list[str], kind: str = "btf_decl_tag") -> None:
        for tag in tags:
            self._begin(_ANNOTATION, False, kind, None, _TEXT_VALUE)
            self._text(tag)
        if has_children:
            self._data.append(0)

    def _text(self, text: str) -> None:
        self._data.extend(encode(text))
        self._data.append(0)

    def _start_of(self, section: Section) -> None:
        self.section.relocations.append(Relocation(len(self._data), section.symbol, elf.R_WORD))
        self._data.extend(b"\0\0\0\0")
