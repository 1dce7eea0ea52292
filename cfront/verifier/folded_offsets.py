"""Rule: a member's offset is read in the block that loads or stores the member.

Only then does LLVM put the relocation in the access, where libbpf also gives it the kernel's size.
"""

from __future__ import annotations

from typing import Final

from cfront.verifier.addresses import RELOCATION, repeat
from cfront.verifier.module import Definition, Module
from cfront.verifier.writer import uses

# Codegen's barriers and checks mark the functions that use records outside the kernel's memory.
_MARK: Final = '"=r,0,i'


def read_beside_accesses(module: Module, definition: Definition) -> None:
    function = definition.code
    for load in function.all("load") if _MARK in function.text else []:
        for step in function.users(load.name) if RELOCATION in load.text else []:
            for use in uses(function, step.name) if step.opcode == "getelementptr" else []:
                mark = use.instruction
                if mark.block is load.block or "@llvm.bpf.passthrough" not in mark.text:
                    continue
                if all([user.opcode in ("load", "store") for user in function.users(mark.name)]):
                    use.set(function, repeat(use.writer(function), [load, step], {}))
