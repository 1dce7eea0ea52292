"""Find the instruction whose source line a relocation belongs to.

LLVM gives no line to the instruction that loads a relocated constant, so it seems to be on the line
of whatever came before. The instruction that uses the constant has the right one.
"""

from typing import Final

from cfront.bpf import instructions as bpf
from cfront.bpf.decoding import Instruction, destinations

_LOOK_AHEAD: Final = 400
_ARGUMENTS: Final = frozenset(range(1, 6))


def consumer_of(code: list[Instruction], index: int, end: int) -> int:
    """The first use of what the instruction at `index` computes, or `index` if none is found."""
    first = code[index]
    if first.opcode & bpf.CLASS_MASK in bpf.MEMORY_CLASSES:
        return index
    holders = {first.dst}  # registers, and stack slots by their negative offsets
    in_address = False
    at = index + (2 if first.opcode == bpf.LOAD_64 else 1)
    for _ in range(_LOOK_AHEAD):
        if not holders or not 0 <= at < end:
            break
        instruction = code[at]
        if _consumes(instruction, holders):
            return at
        if instruction.opcode in bpf.NEVER_FALL_THROUGH:
            if in_address:  # what follows may be shared with other lines
                return at
            at = next(iter(destinations(instruction, at, [])), end)
            continue
        in_address |= instruction.opcode == bpf.ADD_REGISTER and instruction.src in holders
        _track(instruction, holders)
        at += 2 if instruction.opcode == bpf.LOAD_64 else 1
    return index


def _consumes(instruction: Instruction, holders: set[int]) -> bool:
    opcode, dst, src, _, _ = instruction.fields()
    group = opcode & bpf.CLASS_MASK
    if opcode == bpf.CALL:
        return not holders.isdisjoint(_ARGUMENTS)
    if opcode == bpf.EXIT:
        return 0 in holders
    if group == bpf.LDX:
        return src in holders
    if group in (bpf.ST, bpf.STX):
        return dst in holders or (group == bpf.STX and src in holders and dst != bpf.FRAME_POINTER)
    if opcode in bpf.JUMPS and opcode not in bpf.NEVER_FALL_THROUGH:
        return dst in holders or (bool(opcode & bpf.FROM_REGISTER) and src in holders)
    return False


def _track(instruction: Instruction, holders: set[int]) -> None:
    opcode, dst, src, offset, _ = instruction.fields()
    group = opcode & bpf.CLASS_MASK
    if group in (bpf.ALU, bpf.ALU64):
        kept = dst in holders and opcode & bpf.OPERATION_MASK != bpf.MOV
        written, holds = dst, kept or (bool(opcode & bpf.FROM_REGISTER) and src in holders)
    elif group in (bpf.LDX, bpf.LD):
        written, holds = dst, src == bpf.FRAME_POINTER and offset < 0 and offset in holders
    elif group == bpf.STX and dst == bpf.FRAME_POINTER and offset < 0:
        written, holds = offset, src in holders
    elif opcode == bpf.CALL:
        written, holds = 0, False
    else:
        return
    if holds:
        holders.add(written)
    else:
        holders.discard(written)
