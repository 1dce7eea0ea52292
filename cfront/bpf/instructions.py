"""The BPF instruction encoding. Sources: RFC 9669 and include/uapi/linux/bpf.h."""

from typing import Final

SIZE: Final = 8

CLASS_MASK: Final = 0x07
LD: Final = 0
LDX: Final = 1
ST: Final = 2
STX: Final = 3
ALU: Final = 4
JMP: Final = 5
JMP32: Final = 6
ALU64: Final = 7
MEMORY_CLASSES: Final = (LDX, ST, STX)

FROM_REGISTER: Final = 0x08  # else the second operand is `imm`
OPERATION_MASK: Final = 0xF0
ADD: Final = 0x00
SUB: Final = 0x10
MUL: Final = 0x20
DIV: Final = 0x30
OR: Final = 0x40
AND: Final = 0x50
LSH: Final = 0x60
RSH: Final = 0x70
NEG: Final = 0x80
MOD: Final = 0x90
XOR: Final = 0xA0
MOV: Final = 0xB0
ARSH: Final = 0xC0
END: Final = 0xD0

JEQ: Final = 0x10
JGT: Final = 0x20
JGE: Final = 0x30
JSET: Final = 0x40
JNE: Final = 0x50
JSGT: Final = 0x60
JSGE: Final = 0x70
JLT: Final = 0xA0
JLE: Final = 0xB0
JSLT: Final = 0xC0
JSLE: Final = 0xD0
JCOND: Final = 0xE0

MODE_MASK: Final = 0xE0
ABSOLUTE: Final = 0x20
INDIRECT: Final = 0x40
MEMORY: Final = 0x60
MEMORY_SIGNED: Final = 0x80
ATOMIC: Final = 0xC0
ATOMIC_FETCH: Final = 0x01
ATOMIC_EXCHANGE: Final = 0xE1
ATOMIC_COMPARE_EXCHANGE: Final = 0xF1
ATOMIC_LOAD: Final = 0x100
ATOMIC_STORE: Final = 0x110

# Whole opcodes.
LOAD_64: Final = 0x18  # takes two slots
ADD_REGISTER: Final = 0x0F
GOTO: Final = 0x05
GOTO_LONG: Final = 0x06
GOTO_REGISTER: Final = 0x0D
CALL: Final = 0x85
CALL_REGISTER: Final = 0x8D
EXIT: Final = 0x95
NEVER_FALL_THROUGH: Final = frozenset((GOTO, GOTO_LONG, GOTO_REGISTER, EXIT))
JUMPS: Final = frozenset(
    opcode
    for opcode in range(256)
    if opcode & CLASS_MASK in (JMP, JMP32) and opcode not in (CALL, CALL_REGISTER, EXIT)
)

LOCAL_CALL: Final = 1  # in a call's `src`; 0 is a helper
FRAME_POINTER: Final = 10


def access_size(opcode: int) -> int:
    """The bytes that a load or store moves."""
    return (4, 2, 1, 8)[opcode >> 3 & 3]
