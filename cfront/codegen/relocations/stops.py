"""Checks that stop the load. Each computes a margin, a number that is negative if all is well.

So `or` of two margins asks for either condition, and `and` for both.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.analysis.relocations.plan import BYTE_SIZE, LEFT_SHIFT, RIGHT_SHIFT, Route, Step
from cfront.ast.types import is_aggregate
from cfront.bpf.load_stop import CHECK_CONSTRAINTS, STOP_MASK
from cfront.codegen.relocations import chains
from cfront.ir.values import Value, integer

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState

_STOP: Final = f"$0 |= {STOP_MASK}\n$0 += r10"
_MOST_GROUPS: Final = 29  # so that their flags lie within STOP_MASK


def check(fn: FunctionState, route: Route) -> Value | None:
    """Gives the result of the route's checks, if it has any. They go unless that is kept alive."""
    margin = room_margin(fn, route) if route.reach else None
    if route.initial_bits:
        initial = _initial_margin(fn, route)
        margin = initial if margin is None else fn.ir.binary("and", margin, initial)
    step = route.step
    what = (route.room, route.reach, route.may_widen, route.initial_bits, route.is_zero)
    key = (step.root and step.root.proper, tuple(step.indices), step.lead is None, what)
    return None if margin is None else stop_unless(fn, margin, key)


def stop_unless(fn: FunctionState, margin: Value, key: object) -> Value:
    number = fn.module.checks.setdefault(key, len(fn.module.checks))
    return chains.assembly(fn, "i64", _STOP, CHECK_CONSTRAINTS, [margin, integer(32, number)])


def room_margin(fn: FunctionState, route: Route) -> Value:
    ir, step = fn.ir, route.step
    if step.bit_field is not None:
        end = ir.binary("sub", _first_bit(fn, step), chains.ask(fn, step, RIGHT_SHIFT))
        return ir.with_number("add", end, 63 - 8 * route.room)
    start = ir.with_number("sub", chains.offset(fn, step), route.room + 1)
    if route.may_widen:
        return ir.binary("add", start, chains.ask(fn, step, BYTE_SIZE))
    margin = ir.with_number("add", start, route.reach)
    if is_aggregate(step.selected):  # which needs less if it has shrunk
        return ir.binary("or", margin, ir.binary("add", start, chains.ask(fn, step, BYTE_SIZE)))
    return margin


def _initial_margin(fn: FunctionState, route: Route) -> Value:
    ir, step = fn.ir, route.step
    width = step.size * 8 if step.bit_field is None else step.bit_field.bit_width
    first = _first_bit(fn, step)
    moved = ir.with_number("xor", first, step.bit_offset)
    if step.bit_field is not None:
        resized = ir.with_number("xor", chains.ask(fn, step, RIGHT_SHIFT), 64 - width)
        moved = ir.binary("or", moved, resized)
    elif is_aggregate(step.selected):
        resized = ir.with_number("xor", chains.ask(fn, step, BYTE_SIZE), step.size)
        moved = ir.binary("or", moved, resized)
    margin = ir.with_number("add", moved, -1)
    if not route.is_zero:
        return margin
    # The record's bits are grouped so that a number holds a flag for each group.
    scale = max((route.initial_bits.bit_length() - 1).bit_length() - 6, 0)
    size = 1 << scale
    flags = sum([bool(route.initial_bits >> n * size & (1 << size) - 1) << n for n in range(64)])
    group = ir.with_number("lshr", first, scale)
    met = ir.binary("lshr", integer(64, flags), group)
    spans = _MOST_GROUPS
    if step.bit_field is None:
        spans = min((width + size - 1) // size + (width < size), spans)
    else:  # it has the kernel's width
        end = ir.binary("sub", first, chains.ask(fn, step, RIGHT_SHIFT))
        last = ir.with_number("lshr", ir.with_number("add", end, 63), scale)
        beyond = ir.binary("shl", integer(64, 2), ir.binary("sub", last, group))
        met = ir.binary("and", met, ir.with_number("add", beyond, -1))
    met = ir.with_number("and", met, (1 << spans) - 1)
    is_past = chains.minus(fn, route.initial_bits.bit_length() - 1, first)
    on_zeros = ir.with_number("add", chains.barrier(fn, met), -1)
    return ir.binary("or", ir.binary("or", margin, is_past), on_zeros)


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
