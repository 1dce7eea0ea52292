"""Joins the objects of a module's parts into the object that the whole module would give.

In a part, each function has a section of its own. What several parts have defined is kept once.
"""

from __future__ import annotations

from typing import Final

from cfront.backend.writer import elf
from cfront.backend.writer.elf import ObjectFile, Relocation, Section, Symbol


class Mismatch(Exception):
    """The parts cannot be joined, so the module has to be compiled whole."""


class _Run:
    """Bytes of a part's section from `start` on, and where they are in the joined object."""

    def __init__(self, start: int, section: Section, offset: int, is_kept: bool) -> None:
        self.start: Final = start
        self.section: Final = section
        self.shift: Final = offset - start
        self.is_kept: Final = is_kept  # or else they are a second copy


def join(
    files: list[ObjectFile], homes: dict[bytes, bytes], local_names: set[bytes], kept: set[bytes]
) -> ObjectFile:
    """`homes` gives the true name of each function's section, in the order of the module.

    The symbols of `local_names` become local, if the parts had to export them. Such a variable is
    left out if nothing refers to it, unless it is to be `kept`.
    """
    sections = [section for file in files for section in file.sections]
    named = {each.symbol.name for section in sections for each in section.relocations}
    joiner = _Joiner(files[0].big_endian, local_names, local_names - named - kept)
    copies: dict[bytes, list[Section]] = {}
    for section in sections:
        copies.setdefault(section.name, []).append(section)
    functions: dict[Section | None, list[bytes]] = {}
    for symbol in [each for file in files for each in file.symbols if each.type == elf.FUNCTION]:
        functions.setdefault(symbol.section, []).append(symbol.name)
    for section in copies.get(b".text", [])[:1]:  # LLVM starts with it, even if it is empty
        joiner.output(section, section.name)
    for name, home in homes.items():
        if name in copies:
            # A function's clones share its section, and each part numbers its own.
            if len({b" ".join(functions.get(copy, [])) for copy in copies[name]}) > 1:
                raise Mismatch("two copies of a function have different names")
            joiner.place_function(copies[name], home)
    for file in files:
        defined: dict[Section | None, list[Symbol]] = {}
        for symbol in file.symbols:
            defined.setdefault(symbol.section, []).append(symbol)
        for section in file.sections:
            if section.name not in homes:
                joiner.place_data(section, defined.get(section, []))
        joiner.define(file.symbols)
    for file in files:
        joiner.declare(file.symbols)
    for section in sections:
        joiner.relocate(section)
    return joiner.finish()


class _Joiner:
    def __init__(self, big_endian: bool, local_names: set[bytes], unnamed: set[bytes]) -> None:
        self._file: Final = ObjectFile(big_endian)
        self._local_names: Final = local_names
        self._unnamed: Final = unnamed
        self._outputs: Final[dict[tuple[bytes, int, int, int], Section]] = {}
        self._runs: Final[dict[Section, list[_Run]]] = {}
        self._by_name: Final[dict[bytes, Symbol]] = {}
        self._symbols: Final[dict[Symbol, Symbol]] = {}  # from the parts' to the object's

    def output(self, section: Section, name: bytes) -> Section:
        key = (name, section.type, section.flags & ~elf.WRITABLE, section.entry_size)
        output = self._outputs.get(key)
        if output is None:
            output = self._outputs[key] = Section(name, section.type, 0, 1)
            output.entry_size = section.entry_size
            self._file.sections.append(output)
        output.flags |= section.flags
        output.alignment = max(output.alignment, section.alignment)
        return output

    def place_function(self, copies: list[Section], home: bytes) -> None:
        """A part's optimiser has relied on its own copy, so the copies have to be the same."""
        first = copies[0]
        for other in copies[1:]:
            if self._essence(other) != self._essence(first):
                raise Mismatch("two copies of a function differ")
        run = self._append(self.output(first, home), first, 0, first.size)
        for other in copies:
            self._runs[other] = [_Run(0, run.section, run.shift, other is first)]
        for line in first.lines:
            line.offset += run.shift
        for record in first.core_records:
            record.offset += run.shift
        run.section.lines += first.lines
        run.section.core_records += first.core_records

    def place_data(self, section: Section, symbols: list[Symbol]) -> None:
        """Leaves out unused variables, and the constants that an earlier part has defined too."""
        if (section.is_code and section.size) or section.name == b".jumptables":
            raise Mismatch("LLVM has made a function or a table of its own")
        output = self.output(section, section.name)
        runs = self._runs[section] = []
        start = 0
        for symbol in sorted(symbols, key=_value_of):
            first = self._by_name.get(symbol.name)
            if self._is_unused(symbol):
                runs.append(self._append(output, section, start, symbol.value))
            elif first is None or first.section is None or symbol.type != elf.OBJECT:
                continue
            elif symbol.binding == elf.LOCAL or section.flags & elf.WRITABLE:
                raise Mismatch("two parts have a variable that may not be copied")
            else:
                runs.append(self._append(output, section, start, symbol.value))
                runs.append(_Run(symbol.value, first.section, first.value, False))
            start = symbol.value + symbol.size
        runs.append(self._append(output, section, start, section.size))

    def define(self, symbols: list[Symbol]) -> None:
        for symbol in symbols:
            if symbol.is_undefined or self._is_unused(symbol):
                continue
            is_label = symbol.binding == elf.LOCAL and symbol.type == 0
            joined = None if is_label else self._by_name.get(symbol.name)
            if joined is None:
                joined = self._add(symbol)
                if symbol.name in self._local_names:
                    joined.binding = elf.LOCAL
                if symbol.section is not None:
                    run = self._run_at(symbol.section, symbol.value)
                    joined.section, joined.value = run.section, symbol.value + run.shift
            self._symbols[symbol] = joined

    def declare(self, symbols: list[Symbol]) -> None:
        for symbol in symbols:
            if symbol.is_undefined:
                joined = self._symbols[symbol] = self._by_name.get(symbol.name) or self._add(symbol)
                if joined.is_undefined and symbol.name in self._local_names:
                    raise Mismatch("no part defines a static symbol")

    def relocate(self, section: Section) -> None:
        """As LLVM does, names a local symbol by its section, and resolves a call within one."""
        file = self._file
        for old in section.relocations:
            run = self._run_at(section, old.offset)
            if not run.is_kept:
                continue
            addend = file.addend(section, old)
            if old.symbol.type == elf.SECTION and old.symbol.section is not None:
                target = self._run_at(old.symbol.section, addend)
                symbol, addend = target.section.symbol, addend + target.shift
            else:
                symbol = self._symbols[old.symbol]
                was_exported = old.symbol.binding != elf.LOCAL and symbol.binding == elf.LOCAL
                if was_exported and symbol.section is not None:
                    symbol, addend = symbol.section.symbol, addend + symbol.value
            new = Relocation(old.offset + run.shift, symbol, old.type)
            if new.type == elf.R_CALL and symbol is run.section.symbol:
                addend -= new.offset
            else:
                run.section.relocations.append(new)
            file.set_addend(run.section, new, addend)

    def finish(self) -> ObjectFile:
        for section in self._file.sections:
            section.relocations.sort(key=_offset_of)
        sections = self._file.sections
        holders = {symbol.section for symbol in self._file.symbols}
        sections[1:] = [each for each in sections[1:] if each.size or each in holders]
        return self._file

    def _is_unused(self, symbol: Symbol) -> bool:
        """One that holds an address stays, since what it points to has been compiled."""
        is_exported = symbol.binding != elf.LOCAL and symbol.type == elf.OBJECT
        section = symbol.section
        if not is_exported or section is None or symbol.name not in self._unnamed:
            return False
        offsets = [each.offset - symbol.value for each in section.relocations]
        return not any([0 <= offset < symbol.size for offset in offsets])

    def _add(self, symbol: Symbol) -> Symbol:
        joined = Symbol(symbol.name, symbol.type, symbol.binding, None)
        joined.special, joined.visibility = symbol.special, symbol.visibility
        joined.value, joined.size = symbol.value, symbol.size
        self._file.symbols.append(joined)
        self._by_name.setdefault(symbol.name, joined)
        return joined

    def _append(self, output: Section, section: Section, start: int, end: int) -> _Run:
        """Whatever the bytes hold stays as well aligned as it was."""
        padding = (start - output.size) % max(section.alignment, 1) if end > start else 0
        run = _Run(start, output, output.size + padding, True)
        if output.type == elf.NOBITS:
            output.zeros += padding + end - start
        else:
            output.data += bytes(padding) + section.data[start:end]
        return run

    def _run_at(self, section: Section, offset: int) -> _Run:
        runs = self._runs[section]
        index = len(runs) - 1
        while index and runs[index].start > offset:
            index -= 1
        return runs[index]

    def _essence(self, function: Section) -> object:
        """Its code and what that names, apart from where its part has put unnamed constants."""
        code = Section(function.name, function.type, function.flags, 1)
        code.data = function.data.copy()
        targets: list[tuple[int, bytes]] = []
        for relocation in function.relocations:
            section = relocation.symbol.section
            name = relocation.symbol.name
            if section is not None and not name:
                name = section.name
                if not section.is_code:
                    self._file.set_addend(code, relocation, 0)
            targets.append((relocation.offset, name))
        accesses = [(each.offset, each.type_number, each.access) for each in function.core_records]
        return code.data, targets, accesses


def _value_of(symbol: Symbol) -> int:
    return symbol.value


def _offset_of(relocation: Relocation) -> int:
    return relocation.offset
