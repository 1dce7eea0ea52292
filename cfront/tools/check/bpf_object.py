"""A BPF object as libbpf sees it: programs, subprograms, externs, maps and variables.

All code sections are laid end to end, so one index names any instruction.
"""

import os
import struct
from bisect import bisect_right
from collections.abc import Mapping
from typing import Final, NamedTuple

from cfront.bpf import instructions as bpf
from cfront.bpf.decoding import Instruction, decode
from cfront.bpf.load_stop import STOP_MASK
from cfront.bpf.sections import program_section
from cfront.btf import types
from cfront.btf.access import parse_access
from cfront.btf.ext import BtfExt, CoreRelocation, LineRow
from cfront.btf.map_definitions import MapDefinition, read_definition
from cfront.btf.types import BtfType
from cfront.elf.errors import ElfError
from cfront.elf.file import ElfFile, Section, Symbol
from cfront.tools.check import declarations, values
from cfront.tools.check.blocks import Blocks
from cfront.tools.check.consumers import consumer_of
from cfront.tools.check.declarations import Parameter
from cfront.tools.check.instruction_sets import Extension, extension_of
from cfront.tools.check.report import Location
from cfront.tools.check.values import Value
from cfront.tools.subject import Subject

_EXCEPTION_TAG: Final = "exception_callback:"
_MAPS: Final = ".maps"
_OR_CONSTANT: Final = bpf.ALU64 | bpf.OR


class Function:
    def __init__(self, name: str, section: str, start: int, end: int, is_global: bool) -> None:
        self.name = name
        self.section = section
        self.start = start
        self.end = end
        # The verifier checks a global one alone, and knows nothing of its arguments or result.
        self.is_global = is_global
        # By instruction: the functions that it calls, or whose address it takes for a callback.
        self.callees: dict[int, Function] = {}
        self.exception_callback: Function | None = None
        known = program_section(section)
        self.program_type = known.program_type if known else ""

    @property
    def autoloads(self) -> bool:
        return not self.section.startswith("?")


class Extern(NamedTuple):
    """A variable or function declared `__ksym`, or a variable declared `__kconfig`."""

    declaration: BtfType
    section: str
    weak: bool
    uses: list[int]  # the instructions that call it or load its address


class Setting(NamedTuple):
    """A constant that is fixed only at load time: `const volatile`, or `__kconfig`."""

    name: str
    address: int
    size: int
    from_kernel: bool


class Variable(NamedTuple):
    """A variable that the object defines."""

    name: str
    type: int
    section: Section
    offset: int
    size: int
    uses: list[int]  # the instructions that load its address


class Map(NamedTuple):
    name: str
    definition: MapDefinition
    uses: list[int]


class Site:
    def __init__(self, instruction: int, relocation: CoreRelocation, location: Location) -> None:
        self.instruction = instruction
        self.relocation = relocation
        self.location = location


class BpfObject:
    def __init__(
        self, data: bytes, name: str, parameters: Mapping[str, list[Parameter]] | None = None
    ) -> None:
        """`parameters` are those of each `BPF_PROG`, if the object's source is at hand."""
        subject = Subject(data, name)
        if subject.elf is None or subject.elf.machine != "BPF":
            raise ElfError(name, "not a BPF object (kernels go after --btf)")
        self.name = name
        self.btf = subject.required_btf()
        self.code: list[Instruction] = []
        self.functions: list[Function] = []  # in order of their starts
        self.externs: dict[str, Extern] = {}
        self.calls: dict[int, Function | Extern] = {}  # by instruction, for all but helpers
        self.addresses: dict[int, Value] = {}  # by instruction, what a LOAD_64 of a symbol gives
        self.constants = bytearray()  # every .rodata section, then room for each kconfig value
        self.settings: list[Setting] = []
        self.variables: list[Variable] = []  # all but the maps
        self.maps: list[Map] = []
        self.helper_calls: dict[int, list[int]] = {}  # by the helper's number
        self.extensions: dict[Extension, list[int]] = {}  # the instructions that need each
        self.load_stops: list[int] = []  # the additions that bpf/load_stop.py describes
        self.elf: ElfFile = subject.elf
        self._parameters = parameters
        self._variable_uses: dict[tuple[int, int], list[int]] = {}  # by section number and offset
        self._program_types: dict[Function | None, set[str]] = {}
        self._locations: dict[tuple[int, int, Function], Location] = {}
        self._call_trees: dict[Function, list[Function]] = {}
        self._ext: BtfExt | None = subject.btf_ext
        self._starts: dict[str, int] = {}  # of each section, in `code` or in `constants`
        self._blocks: dict[Function, Blocks] = {}
        self._function_starts: list[int] = []
        self._read_sections()
        self._read_functions()
        self._read_variables()
        for section in self.elf.sections:
            if section.executable:
                self._link(section)
        self.relocations = self._place_relocations()
        self.relocation_at = {site.instruction: site.relocation for site in self.relocations}
        # The entry points. An object without any is a library: its global functions count.
        self.programs = [function for function in self.functions if function.section != ".text"]
        self.programs = self.programs or [each for each in self.functions if each.is_global]
        self.program_types = {program.program_type for program in self.programs}
        maps = self.elf.section(_MAPS)
        self.tail_call_targets = list(self.functions_in(maps).values()) if maps else []

    def call_tree(self, function: Function) -> list[Function]:
        """A function and all that it may call, reachable or not: what libbpf loads with it."""
        if function not in self._call_trees:
            found = dict.fromkeys(filter(None, (function, function.exception_callback)))
            pending = list(found)
            while pending:
                for callee in pending.pop().callees.values():
                    if callee not in found:
                        found[callee] = None
                        pending.append(callee)
            self._call_trees[function] = list(found)
        return self._call_trees[function]

    def types_that_run(self, function: Function | None) -> set[str]:
        """The types of the programs that a function is loaded with; "" is an unknown one."""
        if not self._program_types:
            for program in self.programs:
                for callee in self.call_tree(program):
                    self._program_types.setdefault(callee, set()).add(program.program_type)
        return self._program_types.get(function, set())

    def functions_in(self, section: Section) -> dict[int, Function]:
        """The functions whose addresses a section of data holds, by offset."""
        data = self.elf.data(section)
        found = {}
        for offset, _, symbol, _ in self.elf.relocations(section):
            if symbol.section is not None and symbol.section.executable:
                addend = int.from_bytes(data[offset : offset + 8], self.elf.byte_order)
                function = self.function_at(self._position(symbol, addend))
                if function is not None:
                    found[offset] = function
        return found

    def declared_parameters(self, program: Function) -> list[Parameter]:
        """What a program's `BPF_PROG` says; nothing if it has none, or if that is not known."""
        if self._parameters is None:
            if not declarations.is_in_dwarf(self.elf, program.name):
                return []
            self._parameters = declarations.in_dwarf(self.elf)
        return self._parameters.get(program.name, [])

    def blocks(self, function: Function) -> Blocks:
        if function not in self._blocks:
            data = self.elf.section_data(".jumptables") or b""
            offsets = struct.unpack_from(f"{self.elf.struct_order}{len(data) // 8}Q", data)
            table = {self._starts[function.section] + offset // bpf.SIZE for offset in offsets}
            self._blocks[function] = Blocks(self.code, function.start, function.end, sorted(table))
        return self._blocks[function]

    def function_at(self, index: int) -> Function | None:
        position = bisect_right(self._function_starts, index) - 1
        if position < 0 or index >= self.functions[position].end:
            return None
        return self.functions[position]

    def locate(self, index: int | None) -> Location:
        """The source position of an instruction, or failing that the object's name."""
        function = None if index is None else self.function_at(index)
        if index is None or function is None:
            return Location(self.name)
        return self._locate_in(function, index, index, "")

    def _locate_in(self, function: Function, first: int, last: int, word: str) -> Location:
        """The line of instruction `last`, unless only an earlier one has `word` in its text."""
        origin = self._starts[function.section]
        start, end = (first - origin) * bpf.SIZE, (last - origin) * bpf.SIZE
        rows = self._ext.rows_over(function.section, start, end) if self._ext else []
        if not rows:
            return Location(self.name, function=function.name)
        for row in reversed(rows):
            location = self._location_of(row, function)
            if word in location.text:
                return location
        return self._location_of(rows[-1], function)

    def _location_of(self, row: LineRow, function: Function) -> Location:
        """Inlining repeats a line thousands of times, so each is read once."""
        key = (row[1], row[3], function)
        location = self._locations.get(key)
        if location is None:
            assert self._ext is not None
            _, _, file, line, column, text = self._ext.line_of(function.section, row)
            location = Location(os.path.normpath(file), line, column, function.name, text)
            self._locations[key] = location
        return location

    def _place_relocations(self) -> list[Site]:
        """Every CO-RE relocation, but none of a weak function that a linker has overridden."""
        sites = []
        last_names: dict[tuple[int, str, int], str] = {}
        for relocation in self._ext.relocations if self._ext else ():
            section, offset, type_id, access, kind = relocation
            index = self._starts.get(section, len(self.code)) + offset // bpf.SIZE
            function = self.function_at(index)
            if function is None:
                continue
            word = last_names.get((type_id, access, kind))
            if word is None:
                names = [
                    step.name for step in parse_access(self.btf, relocation).steps if step.name
                ]
                word = last_names[type_id, access, kind] = names[-1] if names else ""
            consumer = consumer_of(self.code, index, function.end)
            location = self._locate_in(function, min(index, consumer), consumer, word)
            sites.append(Site(index, relocation, location))
        return sites

    def _read_sections(self) -> None:
        code = bytearray()  # decoded at once, since sections repeat each other's instructions
        for section in self.elf.sections:
            if section.executable:
                self._starts[section.name] = len(code) // bpf.SIZE
                data = self.elf.data(section)
                code += data[: len(data) - len(data) % bpf.SIZE]
            elif _is_read_only(section):
                self._starts[section.name] = len(self.constants)
                self.constants += self.elf.data(section)
        self.code = decode(bytes(code), self.btf.big_endian)
        self.code.append(Instruction(bpf.EXIT, 0, 0, 0, 0))  # completes a cut LOAD_64

    def _read_functions(self) -> None:
        for symbol in self.elf.symbols:
            if symbol.type == "FUNC" and symbol.section and symbol.section.executable:
                if (
                    symbol.value + symbol.size > symbol.section.size
                    or symbol.section.type == "NOBITS"
                ):
                    raise ElfError(self.name, f"function {symbol.name} runs past its section")
                start = self._starts[symbol.section.name] + symbol.value // bpf.SIZE
                end = min(start + symbol.size // bpf.SIZE, len(self.code) - 1)
                # libbpf makes a hidden function static.
                is_global = symbol.binding != "LOCAL" and symbol.visibility in (
                    "DEFAULT",
                    "PROTECTED",
                )
                self.functions.append(
                    Function(symbol.name, symbol.section.name, start, end, is_global)
                )
        self.functions.sort(key=lambda function: (function.start, function.end))
        self._function_starts = [function.start for function in self.functions]
        by_name = {function.name: function for function in self.functions}
        for tag in self.btf.of_kind(types.DECL_TAG):
            program = by_name.get(self.btf[tag.type].name)
            callback = by_name.get(tag.name.removeprefix(_EXCEPTION_TAG))
            if program and callback and tag.name.startswith(_EXCEPTION_TAG):
                program.exception_callback = callback

    def _read_variables(self) -> None:
        symbols = {symbol.name: symbol for symbol in self.elf.symbols}
        for section in self.btf.of_kind(types.DATASEC):
            for entry in section.members:
                declaration = self.btf[entry.type]
                symbol = symbols.get(declaration.name)
                if symbol is None:
                    continue
                if not symbol.defined and section.name in (".ksyms", ".kconfig"):
                    weak = symbol.binding == "WEAK"
                    self.externs[symbol.name] = Extern(declaration, section.name, weak, [])
                    if section.name == ".kconfig":
                        self._add_kconfig(declaration)
                elif symbol.section is not None and declaration.kind == types.VAR:
                    self._add_variable(declaration, symbol, symbol.section)

    def _add_variable(self, declaration: BtfType, symbol: Symbol, section: Section) -> None:
        name = symbol.name
        uses = self._variable_uses.setdefault((section.number, symbol.value), [])
        if section.name == _MAPS:
            self.maps.append(Map(name, read_definition(self.btf, declaration.type), uses))
            return
        self.variables.append(
            Variable(name, declaration.type, section, symbol.value, symbol.size, uses)
        )
        # A name with a dot is a function's static variable, which loaders do not set.
        if _is_read_only(section) and "." not in name:
            address = self._starts[section.name] + symbol.value
            self.settings.append(Setting(name, address, symbol.size, False))

    def _add_kconfig(self, variable: BtfType) -> None:
        size = min(self.btf.size_of(variable.id) or 0, 8)  # of a string, a guard reads the start
        self.settings.append(Setting(variable.name, len(self.constants), size, True))
        self.constants += bytes(8)

    def _link(self, section: Section) -> None:
        start = self._starts[section.name]
        end = min(start + section.size // bpf.SIZE, len(self.code) - 1)
        symbols = {
            start + relocation.offset // bpf.SIZE: relocation.symbol
            for relocation in self.elf.relocations(section)
        }
        for index in range(start, end):
            instruction = self.code[index]
            opcode, dst, src, _, imm = instruction.fields()
            if opcode == bpf.CALL and src == bpf.LOCAL_CALL:
                self._link_call(index, instruction, symbols.get(index))
            elif opcode == bpf.CALL and not src:
                self.helper_calls.setdefault(imm, []).append(index)
            elif opcode == bpf.LOAD_64 and index in symbols:
                self.addresses[index] = self._address_of(index, symbols[index], imm)
            elif opcode == _OR_CONSTANT and imm == STOP_MASK:
                if self.code[index + 1].fields()[:3] == (bpf.ADD_REGISTER, dst, bpf.FRAME_POINTER):
                    self.load_stops.append(index + 1)
            elif (extension := extension_of(instruction)) is not None:
                self.extensions.setdefault(extension, []).append(index)

    def _link_call(self, index: int, call: Instruction, symbol: Symbol | None) -> None:
        if symbol is not None and symbol.name in self.externs:
            self.externs[symbol.name].uses.append(index)
            self.calls[index] = self.externs[symbol.name]
        elif symbol is None or (symbol.section and symbol.section.executable):
            base = index if symbol is None else self._position(symbol, 0)
            callee = self._note_callee(index, base + call.imm + 1)
            if callee is not None:
                self.calls[index] = callee

    def _address_of(self, index: int, symbol: Symbol, addend: int) -> Value:
        if symbol.name in self.externs:
            self.externs[symbol.name].uses.append(index)
            for setting in self.settings:
                if setting.from_kernel and setting.name == symbol.name:
                    return values.address(values.CONSTANTS, setting.address)
        if symbol.section is None:
            return values.UNKNOWN
        if symbol.section.executable:
            start = self._position(symbol, addend)
            self._note_callee(index, start)
            return values.address(values.FUNCTION, start)
        self._variable_uses.get((symbol.section.number, symbol.value + addend), []).append(index)
        if _is_read_only(symbol.section):
            address = self._starts[symbol.section.name] + symbol.value + addend
            return values.address(values.CONSTANTS, address)
        return values.POINTER

    def _position(self, symbol: Symbol, addend: int) -> int:
        assert symbol.section is not None
        return self._starts[symbol.section.name] + (symbol.value + addend) // bpf.SIZE

    def _note_callee(self, index: int, start: int) -> Function | None:
        caller, callee = self.function_at(index), self.function_at(start)
        if caller is not None and callee is not None:
            caller.callees[index] = callee
        return callee


def _is_read_only(section: Section) -> bool:
    return section.name.startswith(".rodata")
