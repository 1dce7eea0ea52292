"""A BPF object as libbpf sees it: programs, subprograms, externs and read-only data.

All code sections are laid end to end, so one index names any instruction.
"""

import struct
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final, NamedTuple

from cfront.btf import types
from cfront.btf.ext import CoreRelocation
from cfront.btf.types import BtfType
from cfront.elf.errors import ElfError
from cfront.elf.file import Section, Symbol
from cfront.tools.check import instructions as bpf
from cfront.tools.check import values
from cfront.tools.check.instructions import Instruction
from cfront.tools.check.report import Location
from cfront.tools.check.values import Value
from cfront.tools.inspect.subject import Subject

_EXCEPTION_TAG: Final = "exception_callback:"


@dataclass(eq=False)
class Function:
    name: str
    section: str
    start: int
    end: int
    is_global: bool  # the verifier checks it alone, and knows nothing of its arguments or result
    callees: list["Function"] = field(default_factory=list)  # callbacks too
    exception_callback: "Function | None" = None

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


class BpfObject:
    def __init__(self, data: bytes, name: str) -> None:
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
        self._elf = subject.elf
        self._ext = subject.btf_ext
        self._starts: dict[str, int] = {}  # of each section, in `code` or in `constants`
        self._read_sections()
        self._read_functions()
        self._read_variables()
        for section in self._elf.sections:
            if section.executable:
                self._link(section)

    @cached_property
    def programs(self) -> list[Function]:
        """The entry points. An object without any is a library: its global functions count."""
        programs = [function for function in self.functions if function.section != ".text"]
        return programs or [function for function in self.functions if function.is_global]

    @cached_property
    def relocations(self) -> list[tuple[int, CoreRelocation]]:
        """Each CO-RE relocation with its instruction, but none of an overridden weak function."""
        placed = [
            (self._starts[relocation.section] + relocation.offset // bpf.SIZE, relocation)
            for relocation in (self._ext.relocations if self._ext else ())
            if relocation.section in self._starts
        ]
        return [(index, relocation) for index, relocation in placed if self.function_at(index)]

    @cached_property
    def jump_table_offsets(self) -> list[int]:
        """Every entry of every jump table, in instructions from the start of its own section."""
        data = self._elf.section_data(".jumptables") or b""
        entries = struct.unpack_from(f"{self._elf.struct_order}{len(data) // 8}Q", data)
        return sorted({entry // bpf.SIZE for entry in entries})

    def section_start(self, function: Function) -> int:
        return self._starts[function.section]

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
        offset = (index - self._starts[function.section]) * bpf.SIZE
        line = self._ext.line_at(function.section, offset) if self._ext else None
        if line is None:
            return Location(self.name, function=function.name)
        return Location(line.file, line.line, line.column, function.name, line.text)

    def _read_sections(self) -> None:
        for section in self._elf.sections:
            if section.executable:
                self._starts[section.name] = len(self.code)
                self.code += bpf.decode(self._elf.data(section), self.btf.big_endian)
            elif _is_read_only(section):
                self._starts[section.name] = len(self.constants)
                self.constants += self._elf.data(section)
        self.code.append(Instruction(bpf.EXIT, 0, 0, 0, 0))  # completes a cut LOAD_64

    def _read_functions(self) -> None:
        for symbol in self._elf.symbols:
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
        for tag in map(self.btf.__getitem__, self.btf.ids_of_kind(types.DECL_TAG)):
            program = by_name.get(self.btf[tag.type].name)
            callback = by_name.get(tag.name.removeprefix(_EXCEPTION_TAG))
            if program and callback and tag.name.startswith(_EXCEPTION_TAG):
                program.exception_callback = callback
                program.callees.append(callback)

    def _read_variables(self) -> None:
        symbols = {symbol.name: symbol for symbol in self._elf.symbols}
        for section in map(self.btf.__getitem__, self.btf.ids_of_kind(types.DATASEC)):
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
                # A name with a dot is a function's static variable, which loaders do not set.
                elif symbol.section and _is_read_only(symbol.section) and "." not in symbol.name:
                    address = self._starts[symbol.section.name] + symbol.value
                    self.settings.append(Setting(symbol.name, address, symbol.size, False))

    def _add_kconfig(self, variable: BtfType) -> None:
        size = min(self.btf.size_of(variable.id) or 0, 8)  # of a string, a guard reads the start
        self.settings.append(Setting(variable.name, len(self.constants), size, True))
        self.constants += bytes(8)

    def _link(self, section: Section) -> None:
        start = self._starts[section.name]
        end = min(start + section.size // bpf.SIZE, len(self.code) - 1)
        symbols = {
            start + relocation.offset // bpf.SIZE: relocation.symbol
            for relocation in self._elf.relocations(section)
        }
        for index, instruction in enumerate(self.code[start:end], start):
            symbol = symbols.get(index)
            if instruction.opcode == bpf.CALL and instruction.src == bpf.LOCAL_CALL:
                self._link_call(index, instruction, symbol)
            elif instruction.opcode == bpf.LOAD_64 and symbol is not None:
                self.addresses[index] = self._address_of(index, symbol, instruction.imm)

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
                    return (values.CONSTANTS, setting.address, setting.address)
        if symbol.section is None:
            return values.UNKNOWN
        if symbol.section.executable:
            start = self._position(symbol, addend)
            self._note_callee(index, start)
            return (values.FUNCTION, start, start)
        if _is_read_only(symbol.section):
            address = self._starts[symbol.section.name] + symbol.value + addend
            return (values.CONSTANTS, address, address)
        return values.POINTER

    def _position(self, symbol: Symbol, addend: int) -> int:
        assert symbol.section is not None
        return self._starts[symbol.section.name] + (symbol.value + addend) // bpf.SIZE

    def _note_callee(self, index: int, start: int) -> Function | None:
        caller, callee = self.function_at(index), self.function_at(start)
        if caller is not None and callee is not None:
            caller.callees.append(callee)
        return callee


def _is_read_only(section: Section) -> bool:
    return section.name.startswith(".rodata")


def call_tree(function: Function) -> list[Function]:
    """A function and all that it may call, reachable or not: what libbpf loads along with it."""
    found = {function: None}
    pending = [function]
    while pending:
        for callee in pending.pop().callees:
            if callee not in found:
                found[callee] = None
                pending.append(callee)
    return list(found)
