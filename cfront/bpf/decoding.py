"""Instructions as fields. The assembler needs only the opcodes, which are quicker to import."""

import struct
import sys
from typing import Final

from cfront.bpf.instructions import EXIT, GOTO_LONG, GOTO_REGISTER, SIZE


class Instruction:
    def __init__(self, opcode: int, dst: int, src: int, offset: int, imm: int) -> None:
        self.opcode: Final = opcode
        self.dst: Final = dst
        self.src: Final = src
        self.offset: Final = offset
        self.imm: Final = imm

    def fields(self) -> tuple[int, int, int, int, int]:
        return self.opcode, self.dst, self.src, self.offset, self.imm


def decode(code: bytes, big_endian: bool) -> list[Instruction]:
    dst_shift, src_shift = (4, 0) if big_endian else (0, 4)
    layout = struct.Struct(">BBhi" if big_endian else "<BBhi")
    known: dict[int, Instruction] = {}  # most instructions occur many times
    decoded = []
    for word in memoryview(code)[: len(code) - len(code) % SIZE].cast("Q"):
        instruction = known.get(word)
        if instruction is None:
            opcode, registers, offset, imm = layout.unpack(word.to_bytes(SIZE, sys.byteorder))
            dst, src = registers >> dst_shift & 15, registers >> src_shift & 15
            instruction = known[word] = Instruction(opcode, dst, src, offset, imm)
        decoded.append(instruction)
    return decoded


def destinations(jump: Instruction, index: int, table: list[int]) -> list[int]:
    """Where a jump or exit may go if it is taken. `table` is the answer for an indirect jump."""
    if jump.opcode in (EXIT, GOTO_REGISTER):
        return [] if jump.opcode == EXIT else table
    return [index + 1 + (jump.imm if jump.opcode == GOTO_LONG else jump.offset)]


def wide_immediate(first: Instruction, second: Instruction) -> int:
    """The unsigned constant of a LOAD_64."""
    return (first.imm & 0xFFFFFFFF) | (second.imm & 0xFFFFFFFF) << 32
