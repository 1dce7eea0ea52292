"""Find the instruction whose source line a relocation belongs to.

LLVM gives no line to the instruction that loads a relocated constant, so it seems to be on the line
of whatever came before. The instruction that uses the constant has the right one.
"""

from typing import Final

from cfront.bpf import instructions as bpf
from cfront.bpf.decoding import Instruction, destinations

_LOOK_AHEAD: Final = 400
_ARGUMENTS: Final = 0b111110


class _Holders:
    """The places that hold the constant, or something computed from it."""

    def __init__(self, register: int) -> None:
        self.registers = 1 << register  # a bit for each
        self.slots: list[int] = []  # of the stack, by their negative offsets

    def has(self, place: int) -> bool:
        return place in self.slots if place < 0 else self.registers >> place & 1 == 1

    def set(self, place: int, holds: bool) -> None:
        if holds == self.has(place):
            return
        if place >= 0:
            self.registers ^= 1 << place
        elif holds:
            self.slots.append(place)
        else:
            self.slots.remove(place)


def consumer_of(code: list[Instruction], index: int, end: int) -> int:
    """The first use of what the instruction at `index` computes, or `index` if none is found."""
    first = code[index]
    if first.opcode & bpf.CLASS_MASK in bpf.MEMORY_CLASSES:
        return index
    holders = _Holders(first.dst)
    in_address = False
    at = index + (2 if first.opcode == bpf.LOAD_64 else 1)
    for _ in range(_LOOK_AHEAD):
        if not (holders.registers or holders.slots) or not 0 <= at < end:
            break
        instruction = code[at]
        if _consumes(instruction, holders):
            return at
        if instruction.opcode in bpf.NEVER_FALL_THROUGH:
            if in_address:  # what follows may be shared with other lines
                return at
            at = next(iter(destinations(instruction, at, [])), end)
            continue
        in_address |= instruction.opcode == bpf.ADD_REGISTER and holders.has(instruction.src)
        _track(instruction, holders)
        at += 2 if instruction.opcode == bpf.LOAD_64 else 1
    return index


def _consumes(instruction: Instruction, holders: _Holders) -> bool:
    opcode, dst, src, _, _ = instruction.fields()
    group = opcode & bpf.CLASS_MASK
    if opcode == bpf.CALL:
        return holders.registers & _ARGUMENTS != 0
    if opcode == bpf.EXIT:
        return holders.has(0)
    if group == bpf.LDX:
        return holders.has(src)
    if group in (bpf.ST, bpf.STX):
        return holders.has(dst) or (
            group == bpf.STX and holders.has(src) and dst != bpf.FRAME_POINTER
        )
    if opcode in bpf.JUMPS and opcode not in bpf.NEVER_FALL_THROUGH:
        return holders.has(dst) or (bool(opcode & bpf.FROM_REGISTER) and holders.has(src))
    return False


def _track(instruction: Instruction, holders: _Holders) -> None:
    opcode, dst, src, offset, _ = instruction.fields()
    group = opcode & bpf.CLASS_MASK
    if group in (bpf.ALU, bpf.ALU64):
        kept = holders.has(dst) and opcode & bpf.OPERATION_MASK != bpf.MOV
        written, holds = dst, kept or (bool(opcode & bpf.FROM_REGISTER) and holders.has(src))
    elif group in (bpf.LDX, bpf.LD):
        written, holds = dst, src == bpf.FRAME_POINTER and offset < 0 and holders.has(offset)
    elif group == bpf.STX and dst == bpf.FRAME_POINTER and offset < 0:
        written, holds = offset, holders.has(src)
    elif opcode == bpf.CALL:
        written, holds = 0, False
    else:
        return
    holders.set(written, holds)
