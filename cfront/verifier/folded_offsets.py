"""Rule: a member's offset is read in the block that loads or stores the member.

Only then does LLVM put the relocation in the access, where libbpf also gives it the kernel's size.
"""

from __future__ import annotations

from typing import Final

from cfront.verifier.addresses import CORRECTION, RELOCATION, repeat
from cfront.verifier.code import CASTS, Function, Instruction
from cfront.verifier.module import Definition, Module
from cfront.verifier.writer import Use, define_as

_BARRIER: Final = 'ptr asm "", "=r,0,i"(ptr '


def read_beside_accesses(module: Module, definition: Definition) -> None:
    function = definition.code
    for mark in function.all("call") if CORRECTION in function.text else []:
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


def drop_idle_barriers(module: Module, definition: Definition) -> None:
    """Only a sum needs one. Another pointer would be copied for it, and a constant one kept."""
    function = definition.code
    for call in function.all("call") if _BARRIER in function.text else []:
        if _BARRIER in call.text and _is_no_sum(function, call.read().operands[0]):
            define_as(function, call, "ptr", call.operands[0])


def _is_no_sum(function: Function, value: str) -> bool:
    found = function.definitions.get(value)
    if found is None:
        return value.startswith(("%", "@"))
    if found.opcode in CASTS or _BARRIER in found.text:
        return _is_no_sum(function, found.read().operands[0])
    return found.opcode == "load" or found.is_real_call
