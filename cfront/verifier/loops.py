"""Rule: a loop keeps its counter and its `<`, and no guarded address moves out of it.

None of this can be undone afterwards, so LLVM is kept from it. A loop that counts from one constant
to another needs no such care, since the verifier has its counter's exact value in each round.
"""

from __future__ import annotations

from typing import Final

from cfront.verifier.addresses import RELOCATION
from cfront.verifier.code import CASTS, Block, Function, Instruction
from cfront.verifier.flow import Flow
from cfront.verifier.module import Definition, Module
from cfront.verifier.syntax import number_of, width_of
from cfront.verifier.writer import Use, before

# What LLVM's code generator looks through, when it finds counters and makes new ones.
_SCALING: Final = frozenset(["mul", "shl", "getelementptr"])
_LINEAR: Final = CASTS | _SCALING | frozenset(["add", "sub", "or"])
_LONGEST_STEP: Final = 8  # instructions from a counter to its next value


def keep_counters(module: Module, definition: Definition) -> None:
    function = definition.code
    for phi in function.all("phi"):
        steps = [Use(phi, n) for n, each in enumerate(phi.read().operands) if each[0] == "%"]
        steps = [step for step in steps if _is_step(function, phi, step.value)]
        if len(steps) == 1 and _is_exact(function, steps[0]):
            _end_on_equality(function, steps[0])
            if _stays_exact(function, phi):
                continue
        for step in steps:  # `freeze` costs nothing, and LLVM no longer sees a counter
            step.set(function, step.writer(function).compute(f"freeze {phi.type} {step.value}"))


def has_guarded_address(definition: Definition) -> bool:
    """Whether a loop has a relocation, or an address that a rule has put back behind its test."""
    function = definition.code
    addresses = [each for each in function.all("load") if RELOCATION in each.text]
    addresses += [each for each in function.all("getelementptr") if each.name.startswith("%kept.")]
    looping = _looping_blocks(Flow(function)) if addresses else set()
    return any([each.block in looping for each in addresses])


def _looping_blocks(flow: Flow) -> set[Block]:
    looping: set[Block] = set()
    for header, predecessors in flow.predecessors.items():
        pending = [each for each in predecessors if flow.dominates(header, each)]
        body = {header} if pending else set()
        while pending:
            block = pending.pop()
            if block not in body:
                body.add(block)
                pending += flow.predecessors[block]
        looping |= body
    return looping


def _is_step(function: Function, phi: Instruction, value: str) -> bool:
    values = {value}
    for _ in range(_LONGEST_STEP):
        found = [function.definitions.get(each) for each in values]
        values = {
            v for each in found if each and each.opcode in _LINEAR for v in each.read().operands
        }
        if phi.name in values or not values:
            break
    return phi.name in values


def _is_exact(function: Function, step: Use) -> bool:
    """Whether the counter has a constant start and a constant stride."""
    phi, added = step.instruction, function.definitions[step.value]
    if len(phi.operands) != 2 or added.opcode != "add" or added.operands[0] != phi.name:
        return False
    return _start(step) is not None and bool(number_of(added.operands[1]))


def _start(step: Use) -> int | None:
    return number_of(step.instruction.operands[1 - step.index])


def _stays_exact(function: Function, phi: Instruction) -> bool:
    """Whether any other counter that LLVM makes of an exact one is exact too."""
    # In an open-ended loop the verifier may forget a second counter, which no test then bounds.
    is_open_ended = bool(function.all("callbr")) or "_next(" in function.text
    derived = [phi.name]
    for value in derived:
        for user in function.users(value):
            if is_open_ended and user.opcode in _SCALING:
                return False
            others = [each for each in user.operands if each != value and each[0] == "%"]
            if user.opcode == "getelementptr":
                others = [each for each in others if not _is_local(function, each)]
            if user.opcode in _LINEAR:
                derived += [] if user.name in derived else [user.name]
            if others and (user.opcode in _LINEAR or user.detail in ("eq", "ne")):
                return False
    return True


def _is_local(function: Function, value: str) -> bool:
    found = function.definitions.get(value)
    return found is not None and found.opcode == "alloca"


def _end_on_equality(function: Function, step: Use) -> None:
    """As LLVM would: a test of the next value spares a copy of the last."""
    phi, added = step.instruction, function.definitions[step.value]
    branch = function.blocks[step.source].instructions[-1].read()
    test = function.definitions.get(branch.operands[0]) if len(branch.operands) == 3 else None
    if test is None or test.opcode != "icmp" or test.read().operands[0] != phi.name:
        return
    if function.users(test.name) != [branch] or "!prof" in branch.text:
        return
    start, stride, limit = _start(step), number_of(added.operands[1]), number_of(test.operands[1])
    if start is None or stride is None or limit is None:
        return
    stays = branch.operands[1] == phi.block.label
    if test.detail[1:] != ("lt" if (stride > 0) == stays else "gt"):
        return
    beyond = limit if stays else limit + (1 if stride > 0 else -1)  # the first value that leaves
    last = start + max(-((start - beyond) // stride), 0) * stride
    if min(start, limit, last) >= 0 and last + stride < 1 << width_of(phi.type) - 1:
        ends = before(function, branch).compute(f"icmp eq {phi.type} {added.name}, {last + stride}")
        after, metadata = branch.operands[2 if stays else 1], branch.text.partition(", !")[1:]
        branch.text = f"  br i1 {ends}, label {after}, label {phi.block.label}{''.join(metadata)}"
        function.edit(test).text = ""
