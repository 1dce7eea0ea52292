"""The places of relocated members and elements, and steps by the kernel's size."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.analysis.relocations.plan import BYTE_SIZE, Route, Step, Stride
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.types import ArrayType, element_of, is_aggregate, pointee_of
from cfront.bpf.load_stop import TIE_CONSTRAINTS
from cfront.codegen import lvalues
from cfront.codegen.place import Place
from cfront.codegen.relocations import chains, stops
from cfront.ir.values import Value, integer, width_of

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState


def access(fn: FunctionState, expr: Expr, start: Expr, route: Route) -> Place:
    base = lvalues.emit(fn, start) if pointee_of(start.type) is None else lvalues.pointee(fn, start)
    fn.locate(expr.loc)
    fn.relocating = expr
    checked = stops.check(fn, route)
    return _tied(fn, follow(fn, base, base.pointer, route), checked)


def follow(fn: FunctionState, base: Place, start: Value, route: Route) -> Place:
    """`start` is the address of `base`. A bit-field's place keeps it, as its accesses are many."""
    if route.hides_base and not (fn.ir.is_alloca(start) or start.text[0] == "@"):
        start = chains.barrier(fn, start)
    pointer = start if route.window else chains.address(fn, start, route.step)
    place = _describe(fn, base, route.step, pointer)
    place.origin = base, start, route
    return place


def _describe(fn: FunctionState, base: Place, step: Step, pointer: Value) -> Place:
    is_first = step.parent is None or step.parent is step.lead
    whole = base if step.parent is None or is_first else _describe(fn, base, step.parent, pointer)
    field = step.field
    if field is not None:
        offset = fn.types.unit(field).offset if field.is_bit_field else field.bit_offset // 8
        return lvalues.member_at(whole, field, pointer, offset)
    if not is_first and isinstance(whole.type.proper, ArrayType):
        whole = lvalues.retyped(whole, pointer, element_of(whole.type))
    return lvalues.element_at(whole, integer(64, step.index), pointer)


def witness(fn: FunctionState, expr: Expr, step: Step, place: Place) -> None:
    """Makes the use of a copied member stop the load if the kernel lacks it, as in clang."""
    fn.relocating = expr
    _tied(fn, place, chains.offset(fn, step))


def _tied(fn: FunctionState, place: Place, witness: Value | None) -> Place:
    if is_aggregate(place.type):
        chains.keep(fn, witness)
    else:
        place.witness = witness
    return place


def witnessed(fn: FunctionState, value: Value, witness: Value) -> Value:
    """The same value, which keeps a relocation or a check alive for as long as it is used."""
    if value.type[0] == "p" or value.type == "i64":
        constraints = TIE_CONSTRAINTS if witness.number is None else "=r,0,i"
        return chains.assembly(fn, value.type, "", constraints, [value, witness])
    if value.type[0] != "i" or width_of(value) > 64:
        chains.keep(fn, witness)
        return value
    wide = witnessed(fn, fn.ir.resize(value, 64, False), witness)
    return fn.ir.resize(wide, width_of(value), False)


def stride_size(fn: FunctionState, expr: Expr, stride: Stride) -> Value:
    fn.relocating = expr
    element = stride.element
    size = (
        chains.type_size(fn, stride.type) if element is None else chains.ask(fn, element, BYTE_SIZE)
    )
    return fn.ir.with_number("mul", size, stride.count)


def advance(fn: FunctionState, expr: Expr, stride: Stride, pointer: Value, count: Value) -> Value:
    ir, size = fn.ir, stride_size(fn, expr, stride)
    local = stride.count * size_of(stride.type)
    # LLVM would negate the size, after which the verifier no longer knows it.
    factor = chains.barrier(fn, count) if (count.number or 0) < 0 else count
    if not stride.in_packet:
        return ir.element("", "i8", pointer, ir.binary("mul", size, factor))
    return step_in_packet(fn, pointer, size, local, count, factor)


def step_in_packet(
    fn: FunctionState, pointer: Value, size: Value, local: int, count: Value, factor: Value
) -> Value:
    """Adds `size` times `factor`, which equals `count`. `local` is this file's value of `size`.

    Without CAP_PERFMON only an immediate can be added to a packet's address, other than on a dead
    branch. There the verifier forgets the value of what was compared, so that is a copy.
    """
    ir = fn.ir
    done = ir.new_name("stepped")
    same = ir.element("", "i8", pointer, ir.with_number("mul", count, local))
    before = (same, ir.block)
    chains.skip_unless(fn, "ne", chains.barrier(fn, size), local, done, is_rare=True)
    moved = ir.element("", "i8", chains.barrier(fn, pointer), ir.binary("mul", size, factor))
    after = (moved, ir.block)
    ir.start(done)
    return ir.phi([before, after])
