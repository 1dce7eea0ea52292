"""Rule: a CO-RE check is not repeated after an equal one, nor in later rounds of a loop.

Codegen ties a check to each use of a member, so that it goes with a use that is optimised away.
Its last operand is a number that equal checks share.
"""

from __future__ import annotations

from typing import Final

from cfront.bpf.load_stop import CHECK_CONSTRAINTS
from cfront.verifier.code import Block, Instruction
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
    after: dict[Block, set[Block]] = {}
    for check in checks:
        equal = kept.setdefault(check.operands[-1], [])
        first = next((each for each in equal if _covers(flow, each, check, after)), None)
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


def _covers(
    flow: Flow, earlier: Instruction, later: Instruction, after: dict[Block, set[Block]]
) -> bool:
    """The copies that unrolling makes have one location, and those that inlining makes do not."""
    if flow.dominates(earlier.block, later.block):
        return True
    if not later.location or earlier.location != later.location:
        return False
    if earlier.block not in after:
        reached = after[earlier.block] = set()
        pending = [earlier.block]
        while pending:
            ahead = [each for each in flow.successors[pending.pop()] if each not in reached]
            reached.update(ahead)
            pending += ahead
    return later.block in after[earlier.block]
