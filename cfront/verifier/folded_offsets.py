"""Rule: a member's offset is read in the block that loads or stores the member.

Only then does LLVM put the relocation in the access, where libbpf also gives it the kernel's size.
"""

from __future__ import annotations

from typing import Final

from cfront.verifier.addresses import RELOCATION, repeat
from cfront.verifier.code import Instruction
from cfront.verifier.module import Definition, Module
from cfront.verifier.writer import Use

# Codegen's barriers and checks mark the functions that use records outside the kernel's memory.
_MARK: Final = '"=r,0,i'


def read_beside_accesses(module: Module, definition: Definition) -> None:
    function = definition.code
    for mark in function.all("call") if _MARK in function.text else []:
        step = function.definitions.get(_last_operand(mark, ")")) if mark.is_mark else None
        if step is None or step.opcode != "getelementptr":
            continue
        load = function.definitions.get(_last_operand(step, ","))
        if load is None or load.block is mark.block or load.opcode != "load":
            continue
        if RELOCATION not in load.text or "@llvm.bpf.passthrough" not in mark.text:
            continue
        if all([user.opcode in ("load", "store") for user in function.users(mark.name)]):
            use = Use(mark.read(), len(mark.operands) - 1)
            use.set(function, repeat(use.writer(function), [load, step], {}))


def _last_operand(instruction: Instruction, ending: str) -> str:
    """The last local value that it names, which is quicker to find than its operands."""
    text = instruction.text
    start = text.rfind(" %") + 1
    end = text.find(ending, start)
    return text[start:] if end < 0 else text[start:end]
