"""Writes `.BTF` and `.BTF.ext` for the functions and variables that an object has."""

from __future__ import annotations

from struct import pack, pack_into
from typing import Final

from cfront.backend.writer import elf
from cfront.backend.writer.btf_types import BtfTypes, Entry, valid_name
from cfront.backend.writer.elf import CoreRecord, ObjectFile, Relocation, Section, Strings, Symbol
from cfront.backend.writer.records import COLUMN_BITS
from cfront.basic.source import decode, encode
from cfront.btf import types as btf
from cfront.ir import debug
from cfront.ir.debug import DebugFile, DebugSymbol, DebugType, DebugUnit, unwrapped
from cfront.ir.module import COMMON, PRIVATE, Function, Global, Module, Variable

TRAP: Final = "__bpf_trap"  # LLVM calls it where code must not be reached, and the kernel has it

_MAGIC: Final = 0xEB9F
_HEADER_SIZE: Final = 24
_EXT_HEADER_SIZE: Final = 32
_TYPE_ID_KINDS: Final = (6, 7)  # of relocation: the instruction holds the id


class Described:
    """A symbol of the object, and what the front end said of it."""

    def __init__(self, symbol: Symbol, description: DebugSymbol, type: DebugType | None) -> None:
        self.symbol: Final = symbol
        self.description: Final = description
        self.type: Final = type


class _DataEntry:
    def __init__(self, number: int, symbol: Symbol, size: int) -> None:
        self.number: Final = number
        self.symbol: Final = symbol
        self.size: Final = size


class _Table:
    """One of the three in `.BTF.ext`. Each record starts with an offset into its section."""

    def __init__(self, record_words: int) -> None:
        self.record_words: Final = record_words
        self.words: Final[dict[bytes, list[int]]] = {}  # by the section's name
        self.owners: Final[dict[bytes, list[Section]]] = {}  # of each record

    def add(self, section: Section, words: list[int]) -> None:
        if words:
            self.words.setdefault(section.name, []).extend(words)
            owners = [section] * (len(words) // self.record_words)
            self.owners.setdefault(section.name, []).extend(owners)


class BtfWriter:
    """`survivors` names the variables that the optimiser left: a private one has no symbol."""

    def __init__(
        self, file: ObjectFile, module: Module, unit: DebugUnit, survivors: set[str]
    ) -> None:
        self._file: Final = file
        self._module: Final = module
        self._unit: Final = unit
        self._survivors: Final = survivors
        self.types: Final = BtfTypes()
        self.functions: Final[list[Described]] = []  # that are defined
        self.variables: Final[list[Described]] = []
        self._strings: Final = Strings()
        self._symbols: Final[dict[str, list[Symbol]]] = {}  # by the name of their origin
        self._externs: Final[set[Symbol]] = set()
        self._data_sections: Final[dict[bytes, list[_DataEntry]]] = {}
        self._function_table: Final = _Table(2)
        self._core_table: Final = _Table(4)
        self._renamed: Final[dict[Symbol, bytes]] = {}

    def write(self) -> None:
        """Adds the two sections, and renames the symbols whose names BTF cannot hold."""
        for symbol in self._file.symbols:
            origin = self._origin(symbol)
            if origin is not None:
                self._symbols.setdefault(origin.name, []).append(symbol)
        self._add_variables(True)
        self._add_functions()
        self._add_variables(False)
        for symbol in self._file.symbols:  # those that only data or assembly names
            self._add_extern_function(symbol)
        for type in self._unit.kept_types:
            self.types.add_root(type)
        if self._file.section(b".rodata") is not None:  # loaders want one for each map
            self._data_sections.setdefault(b".rodata", [])
        if self.types.entries or self._data_sections:
            self._add_sections()
        for symbol, name in self._renamed.items():
            symbol.name = name

    def _origin(self, symbol: Symbol) -> Global | None:
        """LLVM names the pieces of a variable `v.0`, and a function's clones `f.specialized.1`."""
        if symbol.type == elf.FILE:
            return None
        name = decode(symbol.name)
        known = self._module.globals
        while name not in known and "." in name and symbol.type in (elf.OBJECT, elf.FUNCTION):
            name = name.rpartition(".")[0]
        return known.get(name)

    def _name(self, symbol: Symbol, name: str) -> str:
        """Loaders match a symbol to its BTF by name."""
        valid = valid_name(name)
        if valid != name and symbol.name == encode(name):
            self._renamed[symbol] = encode(valid)
        return valid

    def _add_functions(self) -> None:
        """In the module's order, each followed by what its instructions name."""
        named: dict[Symbol, list[Relocation]] = {}
        relocated: dict[Symbol, list[CoreRecord]] = {}
        for function in self._module.functions():
            for symbol in self._symbols.get(function.name, []) if function.is_defined else []:
                if symbol.section is not None and function.description is not None:
                    self.functions.append(Described(symbol, function.description, None))
        starts = _FunctionStarts([each.symbol for each in self.functions])
        for section in self._file.sections:
            for relocation in section.relocations if section.is_code else []:
                if relocation.symbol.is_undefined:
                    named.setdefault(starts.at(section, relocation.offset), []).append(relocation)
            for record in section.core_records:
                relocated.setdefault(starts.at(section, record.offset), []).append(record)
        numbers: dict[Symbol, int] = {}
        for each in self.functions:
            linkage = btf.STATIC if each.symbol.binding == elf.LOCAL else btf.GLOBAL
            numbers[each.symbol] = self._add_function(each.symbol, each.description, linkage)
            for record in relocated.get(each.symbol, []):
                self.types.add_root(self._unit.numbered_types[record.type_number])
            for relocation in named.get(each.symbol, []):
                self._add_extern_function(relocation.symbol)
        for section in self._file.sections:
            for symbol in starts.within(section):
                self._function_table.add(section, [symbol.value, numbers[symbol]])
            self._add_core_records(section)

    def _add_function(self, symbol: Symbol, description: DebugSymbol, linkage: int) -> int:
        assert description.type is not None
        names: list[str] = []
        if linkage != btf.EXTERN:  # the kernel wants a name for each parameter of a definition
            names = [each.name or f"arg{n}" for n, each in enumerate(description.parameters, 1)]
        prototype = self.types.add_prototype(description.type, names)
        entry = Entry(btf.FUNC, self._name(symbol, description.name), [prototype], None)
        entry.info = linkage
        number = self.types.add(entry)
        for index, parameter in enumerate(description.parameters):
            self.types.add_tags(parameter.tags, number, index)
        self.types.add_tags(description.tags, number, -1)
        return number

    def _add_extern_function(self, symbol: Symbol) -> None:
        if not symbol.is_undefined or symbol in self._externs:
            return
        self._externs.add(symbol)
        origin = self._origin(symbol)
        if isinstance(origin, Function) and origin.description is not None:
            description, section = origin.description, origin.section
        elif symbol.name == encode(TRAP):
            description = DebugSymbol(TRAP, DebugType(debug.FUNCTION, "", None, 0), [])
            section = ".ksyms"
        else:
            return
        number = self._add_function(symbol, description, btf.EXTERN)
        if section:
            self._data_sections.setdefault(encode(section), []).append(
                _DataEntry(number, symbol, 0)
            )

    def _add_core_records(self, section: Section) -> None:
        words: list[int] = []
        for record in section.core_records:
            number = self.types.add_root(self._unit.numbered_types[record.type_number])
            words += [record.offset, number, self._strings.add(record.access), record.kind]
            if record.kind in _TYPE_ID_KINDS:
                pack_into(self._file.order + "I", section.data, record.offset + 4, number)
        self._core_table.add(section, words)

    def _add_variables(self, are_maps: bool) -> None:
        for item in self._module.globals.values():
            description = item.description
            if not isinstance(item, Variable) or description is None:
                continue
            if are_maps != (item.section or "").startswith(".maps"):
                continue
            symbols = self._symbols.get(item.name, [])
            if item.linkage == COMMON or (item.linkage == PRIVATE and item.name in self._survivors):
                self.types.add_root(description.type)
                continue
            for symbol in symbols:
                self._add_variable(symbol, item, description, are_maps)

    def _add_variable(
        self, symbol: Symbol, variable: Variable, description: DebugSymbol, is_map: bool
    ) -> None:
        type = description.type
        size = description.size if symbol.section is None else symbol.size
        if size < description.size:  # LLVM has split it, or shrunk it to a flag
            type = self.types.bytes_of_size(size)
        if symbol.section is None:
            linkage, section = btf.EXTERN, encode(variable.section or "")
            size = size if unwrapped(type) is not None else 1
        else:
            linkage = btf.STATIC if symbol.binding == elf.LOCAL else btf.GLOBAL
            section = symbol.section.name
        name = self._name(symbol, decode(symbol.name))
        target = self.types.add_root(type, is_map)
        number = self.types.add(Entry(btf.VAR, name, [target, linkage], None))
        self.types.add_tags(description.tags, number, -1)
        self.variables.append(Described(symbol, description, type))
        if section and (size or linkage == btf.EXTERN):  # the kernel refuses an entry of no size
            self._data_sections.setdefault(section, []).append(_DataEntry(number, symbol, size))

    def _add_sections(self) -> None:
        file = self._file
        data_sections: list[tuple[Entry, list[_DataEntry]]] = []
        for name in sorted(self._data_sections):
            items = sorted(self._data_sections[name], key=_offset_of)
            words = [0]
            for item in items:
                offset = item.symbol.value if item.symbol.binding == elf.LOCAL else 0
                words += [item.number, offset, item.size & 0xFFFFFFFF]
            entry = Entry(btf.DATASEC, decode(name), words, None)
            entry.info = len(items)
            self.types.add(entry)
            data_sections.append((entry, items))
        types = file.words(self.types.encode(self._strings))
        section = file.add_section(b".BTF", b"", 4)
        for entry, items in data_sections:
            for index, item in enumerate(items):
                at = _HEADER_SIZE + (entry.position + 4 + index * 3) * 4
                section.relocations.append(Relocation(at, anchor(item.symbol), elf.R_UNLOADED_WORD))
        self._add_extension([self._function_table, self._line_table(), self._core_table])
        strings = self._strings.data()
        header = _header(file, [_HEADER_SIZE, 0, len(types), len(types), len(strings)])
        section.data = bytearray(header + types + strings)

    def _line_table(self) -> _Table:
        table = _Table(4)
        files = {encode(each.path): each for each in self._unit.files}
        texts: dict[bytes, _SourceLines] = {}
        for section in self._file.sections:
            words: list[int] = []
            for record in section.lines:
                source = texts.get(record.path)
                if source is None:
                    source = texts[record.path] = _SourceLines(files[record.path], self._strings)
                words.append(record.offset)
                words.append(source.path)
                words.append(source.line(record.line))
                words.append(record.line << COLUMN_BITS | record.column)
            table.add(section, words)
        return table

    def _add_extension(self, tables: list[_Table]) -> None:
        if not any([table.words for table in tables]):
            return
        words: list[int] = []
        header = [_EXT_HEADER_SIZE]
        relocations: list[Relocation] = []
        for table in tables:
            start = len(words)
            if table.words:
                words.append(table.record_words * 4)
            for name, records in table.words.items():
                words += [self._strings.add(name), len(records) // table.record_words]
                at = _EXT_HEADER_SIZE + len(words) * 4
                for owner in table.owners[name]:
                    relocations.append(Relocation(at, owner.symbol, elf.R_UNLOADED_WORD))
                    at += table.record_words * 4
                words += records
            header += [start * 4, (len(words) - start) * 4]
        file = self._file
        section = file.add_section(b".BTF.ext", _header(file, header) + file.words(words), 4)
        section.relocations = relocations


def anchor(symbol: Symbol) -> Symbol:
    """What a relocation names for a symbol: for a local one its section, with `value` added."""
    section = symbol.section
    return section.symbol if section is not None and symbol.binding == elf.LOCAL else symbol


def _offset_of(item: _DataEntry) -> int:
    return item.symbol.value


def _value_of(symbol: Symbol) -> int:
    return symbol.value


def _header(file: ObjectFile, fields: list[int]) -> bytes:
    return pack(file.order + "HBB", _MAGIC, 1, 0) + file.words(fields)


class _FunctionStarts:
    def __init__(self, symbols: list[Symbol]) -> None:
        self._by_section: Final[dict[Section | None, list[Symbol]]] = {}
        for symbol in sorted(symbols, key=_value_of):
            self._by_section.setdefault(symbol.section, []).append(symbol)

    def within(self, section: Section) -> list[Symbol]:
        return self._by_section.get(section, [])

    def at(self, section: Section, offset: int) -> Symbol:
        """The last that starts at or before the offset, or else the section's own symbol."""
        symbols = self.within(section)
        low, high = 0, len(symbols)
        while low < high:
            middle = (low + high) // 2
            if symbols[middle].value <= offset:
                low = middle + 1
            else:
                high = middle
        return symbols[low - 1] if low else section.symbol


class _SourceLines:
    """Gives the places of a file's path and lines among BTF's strings."""

    def __init__(self, file: DebugFile, strings: Strings) -> None:
        self._strings: Final = strings
        self.path: Final = strings.add(encode(file.path))
        self._lines: Final = (_read(file.path) if file.data is None else file.data).split(b"\n")
        self._offsets: Final[dict[int, int]] = {}

    def line(self, number: int) -> int:
        offset = self._offsets.get(number)
        if offset is None:
            text = self._lines[number - 1] if 0 < number <= len(self._lines) else b""
            text = text.removesuffix(b"\r").partition(b"\0")[0]
            offset = self._offsets[number] = self._strings.add(text)
        return offset


def _read(path: str) -> bytes:
    """A file that `#line` names, as preprocessed input does. It need not be there."""
    from os.path import isfile

    try:
        if isfile(path):
            with open(path, "rb") as source:
                return source.read()
    except OSError:
        pass
    return b""
