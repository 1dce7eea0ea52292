"""Rule: a loop keeps its counter and its `<`, and no guarded address moves out of it.

None of this can be undone afterwards, so LLVM is kept from it. A loop that counts from one constant
to another needs no such care, since the verifier has its counter's exact value in each round.
"""

from __future__ import annotations

from typing import Final

from cfront.verifier import intervals
from cfront.verifier.addresses import RELOCATION
from cfront.verifier.code import CASTS, Block, Function, Instruction
from cfront.verifier.conditions import at
from cfront.verifier.flow import Flow
from cfront.verifier.module import Definition, Module
from cfront.verifier.ranges import Ranges
from cfront.verifier.seen import SeenRanges
from cfront.verifier.syntax import number_of, width_of
from cfront.verifier.writer import Use, before, define_as

# What LLVM's code generator looks through, when it finds counters and makes new ones.
_SCALING: Final = frozenset(["mul", "shl", "getelementptr"])
_LINEAR: Final = CASTS | _SCALING | frozenset(["add", "sub", "or"])
_LONGEST_STEP: Final = 8  # instructions from a counter to its next value


def keep_counters(module: Module, definition: Definition) -> None:
    function = definition.code
    ranges, actual = SeenRanges(module, definition), Ranges(module, definition)
    for phi in function.all("phi"):
        steps = [Use(phi, n) for n, each in enumerate(phi.read().operands) if each[0] == "%"]
        steps = [step for step in steps if _is_step(function, phi, step.value)]
        is_exact = bool(steps) and ranges.is_counted(phi.name)
        for test in function.users(phi.name) if is_exact else []:
            if test.opcode == "icmp" and test.operands[0] == phi.name:
                _test_next_value(actual, test)
        # `freeze` costs nothing, and LLVM no longer sees a counter.
        for step in [] if is_exact and _stays_exact(ranges, phi) else steps:
            step.set(function, step.writer(function).compute(f"freeze {phi.type} {step.value}"))


def has_guarded_address(definition: Definition) -> bool:
    """Whether a loop has a relocation, or an address that a rule has put back behind its test."""
    function = definition.code
    addresses = [each for each in function.all("load") if RELOCATION in each.text]
    addresses += [each for each in function.all("getelementptr") if each.name.startswith("%kept.")]
    looping = _looping_blocks(definition.conditions.flow) if addresses else set()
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


def _stays_exact(ranges: SeenRanges, phi: Instruction) -> bool:
    """Whether any other counter that LLVM makes of an exact one is exact too."""
    function = ranges.function
    # In an open-ended loop the verifier may forget a second counter, which no test then bounds.
    is_open_ended = bool(function.all("callbr")) or "_next(" in function.text
    derived = [phi.name]
    for value in derived:
        for user in function.users(value):
            if user.opcode not in _LINEAR and user.detail not in ("eq", "ne"):
                continue
            others = [each for each in user.operands if each != value]
            if user.opcode == "getelementptr" and _is_ready(ranges, user.operands[0], phi):
                others = [each for each in others if each != user.operands[0]]
            if is_open_ended and user.opcode in _SCALING:
                return False
            if not all([ranges.is_counted(each) for each in others]):
                return False
            if user.opcode in _LINEAR and user.name not in derived:
                derived.append(user.name)
    return True


def _is_ready(ranges: SeenRanges, pointer: str, phi: Instruction) -> bool:
    """Whether it may be stepped ahead of the loop: a local's address, or a tested look-up."""
    found = ranges.function.definition(pointer)
    if found is not None and found.opcode == "getelementptr":
        is_fixed = all([ranges.is_counted(each) for each in found.operands[1:]])
        return is_fixed and _is_ready(ranges, found.operands[0], phi)
    if found is not None and found.helper:
        return ranges.conditions.is_not_null(pointer, at(phi))
    return found is not None and found.opcode == "alloca"


def _test_next_value(ranges: Ranges, test: Instruction) -> None:
    """As LLVM would. A loop that ends when its next value equals a limit needs no copy."""
    function, counter, type = ranges.function, test.operands[0], test.types[0]
    branch, limit = test.block.instructions[-1].read(), number_of(test.operands[1])
    sums = [each for each in function.users(counter) if each.opcode == "add"]
    sums = [each for each in sums if each.block is test.block and number_of(each.operands[1])]
    if limit is None or not sums or function.users(test.name) != [branch] or "!prof" in branch.text:
        return
    stride, width = int(sums[0].operands[1]), width_of(type)
    low, high = intervals.signed(ranges.of(counter, width, at(test)), width)
    if test.detail[1:] not in ("lt", "gt") or low < 0 or (high + stride) >> width - 1 > 0:
        return
    is_less = test.detail[1:] == "lt"
    last, neighbour = (high, high - 1) if stride > 0 else (low, low + 1)
    holds = [each < limit if is_less else each > limit for each in (last, neighbour)]
    if limit >= 0 and holds[0] != holds[1] and branch.opcode == "br":
        ends = before(function, branch).compute(f"icmp eq {type} {sums[0].name}, {last + stride}")
        yes, no = branch.operands[1:] if holds[0] else branch.operands[:0:-1]
        metadata = "".join(branch.text.partition(", !")[1:])
        branch.text = f"  br i1 {ends}, label {yes}, label {no}{metadata}"
        define_as(function, test, "i1", "poison")  # a debug record may still name it
