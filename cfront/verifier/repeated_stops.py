"""Rule: a CO-RE check is not repeated where every way to it leads through an equal one.

Codegen ties a check to each use of a member, so that it goes with a use that is optimised away.
Its last operand is a number that equal checks share. One that can be passed by stands for no other,
since the verifier skips code that a frozen setting makes dead.
"""

from __future__ import annotations

from typing import Final

from cfront.bpf.load_stop import CHECK_CONSTRAINTS
from cfront.verifier.code import Instruction
from cfront.verifier.flow import Flow
from cfront.verifier.module import Definition, Module

_CHECK: Final = f'"{CHECK_CONSTRAINTS}"('
_TIE: Final = '"", "=r,0,r"('


def drop_repeated(module: Module, definition: Definition) -> None:
    function = definition.code
    checks = [call.read() for call in function.all("call") if _CHECK in call.text]
    if len(checks) < 2:
        return
    flow = Flow(function)
    kept: dict[str, list[Instruction]] = {}
    for check in checks:
        equal = kept.setdefault(check.operands[-1], [])
        first = next((each for each in equal if flow.dominates(each.block, check.block)), None)
        if first is None:
            equal.append(check)
            continue
        # It now stands for others too, so it must not sink to its own use.
        function.edit(first).text = first.text.replace(' asm "', ' asm sideeffect "')
        function.edit(check).text = f"  {check.name} = add i64 0, 0"
        for tie in function.users(check.name):
            if _TIE in tie.text:
                value = f"{tie.types[0]} {tie.operands[0]}"
                function.edit(tie).text = f"  {tie.name} = bitcast {value} to {tie.types[0]}"
