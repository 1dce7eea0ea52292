"""The instructions that some kernels with BTF do not know."""

from typing import Final

from cfront.bpf import instructions as bpf
from cfront.bpf.decoding import Instruction


class Extension:
    def __init__(self, name: str, linux: str, witness: str, remedy: str) -> None:
        self.name: Final = name
        self.linux: Final = linux  # the first version to know it
        self.witness: Final = witness  # a name that came into the kernel's BTF in that version
        self.remedy: Final = remedy


_ATOMICS: Final = Extension("atomics other than an add", "5.12", "BPF_FUNC_check_mtu", "")
_V4: Final = Extension("v4", "6.6", "BPF_TRACE_UPROBE_MULTI", "; compile with -mcpu=v3")
_MAY_GOTO: Final = Extension("may_goto", "6.9", "may_goto_depth", "")
_ARENA_CASTS: Final = Extension("addr_space_cast", "6.9", "BPF_MAP_TYPE_ARENA", "")
_ORDERED: Final = Extension("load-acquire and store-release", "6.15", "BPF_RES_SPIN_LOCK", "")
_GOTO_REGISTER: Final = Extension("gotox", "6.19", "BPF_MAP_TYPE_INSN_ARRAY", "")


def extension_of(instruction: Instruction) -> Extension | None:
    opcode, _, _, offset, imm = instruction.fields()
    group = opcode & bpf.CLASS_MASK
    if group == bpf.ALU or group == bpf.ALU64:
        if opcode == bpf.ALU64 | bpf.MOV | bpf.FROM_REGISTER and offset == 1:
            return _ARENA_CASTS
        return _V4 if offset or opcode == bpf.ALU64 | bpf.END else None
    if group == bpf.STX and opcode & bpf.MODE_MASK == bpf.ATOMIC and imm != bpf.ADD:
        return _ORDERED if imm in (bpf.ATOMIC_LOAD, bpf.ATOMIC_STORE) else _ATOMICS
    if opcode == bpf.GOTO_LONG or (group == bpf.LDX and opcode & bpf.MODE_MASK != bpf.MEMORY):
        return _V4
    if opcode == bpf.JMP | bpf.JCOND:
        return _MAY_GOTO
    return _GOTO_REGISTER if opcode == bpf.GOTO_REGISTER else None


def has_new_opcode(instruction: Instruction) -> bool:
    """Whether an older kernel refuses an extension's instruction on sight, even in dead code.

    The others give a new meaning to a reserved field, which is looked at only if they are reached.
    """
    group = instruction.opcode & bpf.CLASS_MASK
    is_arithmetic = group == bpf.ALU or group == bpf.ALU64
    return not (instruction.offset if is_arithmetic else group == bpf.STX)
