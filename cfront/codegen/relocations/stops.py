"""Checks that stop the load. Each computes a margin, a number that is negative if all is well.

So `or` of two margins asks for either condition, and `and` for both.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.analysis.relocations.plan import BYTE_SIZE, LEFT_SHIFT, RIGHT_SHIFT, Route, Step
from cfront.ast.types import is_aggregate
from cfront.bpf.load_stop import CHECK_CONSTRAINTS, STOP_MASK
from cfront.codegen.relocations import chains
from cfront.codegen.sequences import CONSTANT, sequence
from cfront.ir.values import Value, integer

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState

_STOP: Final = f"$0 |= {STOP_MASK}\n$0 += r10"


def check(fn: FunctionState, route: Route) -> Value | None:
    """Gives the result of the route's check, if it has one. It goes unless that is kept alive."""
    if not (route.reach or route.avoids):
        return None
    initial = (tuple(route.avoids), route.next_given, route.may_be_replaced)
    what = (route.room, route.reach, route.may_widen, initial)
    key = (route.step.key, route.step.lead is None, what)
    return sequence(fn, CONSTANT, [], lambda: stop_unless(fn, _margin(fn, route), key))


def _margin(fn: FunctionState, route: Route) -> Value:
    if route.reach and route.avoids:
        return fn.ir.binary("and", room_margin(fn, route), _initial_margin(fn, route))
    return room_margin(fn, route) if route.reach else _initial_margin(fn, route)


def stop_unless(fn: FunctionState, margin: Value, key: object) -> Value:
    number = fn.module.checks.setdefault(key, len(fn.module.checks))
    return chains.assembly(fn, "i64", _STOP, CHECK_CONSTRAINTS, [margin, integer(32, number)])


def room_margin(fn: FunctionState, route: Route) -> Value:
    ir, step = fn.ir, route.step
    if step.bit_field is not None:
        end = ir.binary("sub", _first_bit(fn, step), chains.ask(fn, step, RIGHT_SHIFT))
        return ir.with_number("add", end, 63 - 8 * route.room)
    # A dead branch forgets the value of what was compared, so that is a copy.
    start = ir.with_number("sub nsw", chains.barrier(fn, chains.offset(fn, step)), route.room + 1)
    if route.may_widen:
        return ir.binary("add", start, chains.ask(fn, step, BYTE_SIZE))
    margin = ir.with_number("add nsw", start, route.reach)
    if is_aggregate(step.selected):  # which needs less if it has shrunk
        return ir.binary("or", margin, ir.binary("add", start, chains.ask(fn, step, BYTE_SIZE)))
    return margin


def _initial_margin(fn: FunctionState, route: Route) -> Value:
    ir, step, first = fn.ir, route.step, _first_bit(fn, route.step)
    moved = ir.with_number("xor", first, step.bit_offset)
    if step.bit_field is None:
        width = ir.with_number("shl", chains.ask(fn, step, BYTE_SIZE), 3)
    else:
        width = chains.minus(fn, 64, chains.ask(fn, step, RIGHT_SHIFT))
        if not route.may_be_replaced:
            moved = ir.binary("or", moved, ir.with_number("xor", width, step.bit_field.bit_width))
    apart = integer(64, -1)
    for start, count in route.avoids:
        before = ir.with_number("sub", ir.binary("add", first, width), start + 1)
        after = chains.minus(fn, start + count - 1, first)
        apart = ir.binary("and", apart, ir.binary("or", before, after))
    in_place = ir.with_number("add", moved, -1)
    if route.next_given:
        short = ir.with_number("sub", ir.binary("add", first, width), route.next_given + 1)
        in_place = ir.binary("and", in_place, short)
    margin = ir.binary("or", in_place, apart)
    if not route.may_be_replaced:
        return margin
    # In another storage unit, clang too finds only a value that has been assigned.
    unit = step.bit_offset // 8 // step.size * step.size
    left_unit = chains.minus(fn, 0, ir.with_number("xor", chains.offset(fn, step), unit))
    return ir.binary("or", margin, left_unit)


def _first_bit(fn: FunctionState, step: Step) -> Value:
    """Where the member starts in the kernel's record, in memory order."""
    ir = fn.ir
    start = ir.with_number("shl", chains.offset(fn, step), 3)
    if step.bit_field is None:
        return start
    left = chains.ask(fn, step, LEFT_SHIFT)
    if not fn.module.target.big_endian:
        return ir.binary("add", start, ir.binary("sub", chains.ask(fn, step, RIGHT_SHIFT), left))
    unit = ir.with_number("shl", chains.ask(fn, step, BYTE_SIZE), 3)
    return ir.binary("add", start, ir.with_number("sub", ir.binary("add", left, unit), 64))
