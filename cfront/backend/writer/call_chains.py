"""The stack that an object's deepest chain of calls takes, as the verifier adds it up."""

from __future__ import annotations

from struct import unpack_from
from typing import Final

from cfront.backend.writer.elf import FUNCTION, INSTRUCTION_SIZE, ObjectFile, Symbol
from cfront.bpf import instructions as bpf

_FRAME_UNIT: Final = 16  # in Linux 6.12
_MOST_FRAMES: Final = 8
_ADD: Final = bpf.ALU64 | bpf.ADD
_MOVE: Final = bpf.ALU64 | bpf.MOV | bpf.FROM_REGISTER


def deepest_chain(file: ObjectFile) -> int:
    """0 if no function calls another. Callbacks count, and so does code that may be dead."""
    functions = [each for each in file.symbols if each.type == FUNCTION and each.section]
    if not any([each.section and each.section.name.startswith(b".text") for each in functions]):
        return 0
    chains = _Chains(file, functions)
    return max([chains.depth(each) for each in functions if chains.callees(each)], default=0)


class _Chains:
    def __init__(self, file: ObjectFile, functions: list[Symbol]) -> None:
        self._order: Final = file.order
        self._starts: Final = {(each.section, each.value): each for each in functions}
        self._targets: Final = {
            (section, each.offset): each.symbol
            for section in file.sections
            if section.is_code
            for each in section.relocations
            if each.symbol.section is not None and each.symbol.section.is_code
        }
        self._depths: Final[dict[Symbol, int]] = {}
        self._callees: Final[dict[Symbol, list[Symbol]]] = {}

    def depth(self, function: Symbol, callers: int = 0) -> int:
        if function not in self._depths and callers < _MOST_FRAMES:
            self._depths[function] = 0  # for recursion, which the verifier refuses anyway
            frame = self._frame(function)
            deepest = max(
                [self.depth(each, callers + 1) for each in self.callees(function)], default=0
            )
            self._depths[function] = frame + -frame % _FRAME_UNIT + deepest
        return self._depths.get(function, 0)

    def callees(self, function: Symbol) -> list[Symbol]:
        section = function.section
        if function not in self._callees and section is not None:
            found = self._callees[function] = []
            code = bytes(section.data[function.value : function.value + function.size])
            for at in range(0, len(code), INSTRUCTION_SIZE):
                is_call = code[at] == bpf.CALL and code[at + 1] != 0
                if not is_call and code[at] != bpf.LOAD_64:
                    continue
                symbol = self._targets.get((section, function.value + at))
                if symbol is None and not is_call:
                    continue
                number: int = unpack_from(self._order + "i", code, at + 4)[0]
                distance = (number + 1) * INSTRUCTION_SIZE if is_call else number
                start = function.value + at if symbol is None else symbol.value
                callee = self._starts.get((symbol.section if symbol else section, start + distance))
                found += [callee] if callee is not None and callee is not function else []
        return self._callees.get(function, [])

    def _frame(self, function: Symbol) -> int:
        assert function.section is not None
        code = bytes(function.section.data[function.value : function.value + function.size])
        lowest, source_shift = 0, 4 if self._order == "<" else 0
        for at in range(0, len(code), INSTRUCTION_SIZE):
            opcode, registers = code[at], code[at + 1]
            is_source = registers >> source_shift & 15 == bpf.FRAME_POINTER
            is_target = registers >> 4 - source_shift & 15 == bpf.FRAME_POINTER
            group = opcode & bpf.CLASS_MASK
            if (is_source and group == bpf.LDX) or (is_target and group in (bpf.ST, bpf.STX)):
                lowest = min(lowest, unpack_from(self._order + "h", code, at + 2)[0])
            elif is_source and opcode == _MOVE and code[at + 8 : at + 9] == bytes([_ADD]):
                lowest = min(lowest, unpack_from(self._order + "i", code, at + 12)[0])
        return -lowest
