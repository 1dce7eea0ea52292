"""The places of relocated members and elements, and steps by the kernel's size."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.analysis.relocations.plan import BYTE_SIZE, Route, Step, Stride
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.types import ArrayType, Type, element_of, is_aggregate, pointee_of
from cfront.bpf.load_stop import TIE_CONSTRAINTS
from cfront.codegen import lvalues
from cfront.codegen.place import Place
from cfront.codegen.relocations import chains, stops
from cfront.codegen.sequences import CONSTANT, sequence
from cfront.ir.values import Value, integer, width_of

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState


def access(fn: FunctionState, expr: Expr, route: Route) -> Place:
    is_object = pointee_of(route.start.type) is None
    base = lvalues.emit(fn, route.start) if is_object else lvalues.pointee(fn, route.start)
    fn.bases[route.start] = base
    fn.locate(expr.loc)
    fn.relocating = expr
    checked = stops.check(fn, route)
    return _tied(fn, follow(fn, base, route), checked)


def follow(fn: FunctionState, base: Place, route: Route) -> Place:
    """A bit-field's place keeps the address of `base`, as its accesses are many."""
    start = base.pointer
    if route.hides_base and not (fn.ir.is_alloca(start) or start.text[0] == "@"):
        start = chains.barrier(fn, start)
    pointer = start if route.window else chains.address(fn, start, route.step)
    place = _describe(fn, base, route.step, pointer)
    place.origin = start, route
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


def kernel_size(fn: FunctionState, type: Type) -> Value:
    """The local size if the kernel lacks the type, for which cilium/ebpf gives no size at all."""
    ir, done = fn.ir, fn.ir.new_name("sized")
    exists = chains.ask_type(fn, type, chains.TYPE_EXISTS)
    local = (integer(64, size_of(type)), ir.block)
    chains.skip_unless(fn, "ne", exists, 0, done)
    found = (chains.barrier(fn, chains.ask_type(fn, type)), ir.block)
    ir.start(done)
    return ir.phi([local, found])


def stride_size(fn: FunctionState, expr: Expr, stride: Stride) -> Value:
    fn.relocating, element = expr, stride.element
    if element is None:
        size = sequence(fn, CONSTANT, [], lambda: kernel_size(fn, stride.type))
    else:
        size = chains.ask(fn, element, BYTE_SIZE)
    return fn.ir.with_number("mul", size, stride.count)


def advance(fn: FunctionState, expr: Expr, stride: Stride, pointer: Value, count: Value) -> Value:
    def distance() -> Value:
        # LLVM would negate the size, after which the verifier no longer knows it.
        factor = chains.barrier(fn, count) if (count.number or 0) < 0 else count
        return fn.ir.binary("mul", stride_size(fn, expr, stride), factor)

    def in_packet() -> Value:
        local = fn.ir.with_number("mul", count, stride.count * size_of(stride.type))
        return _step_in_packet(fn, pointer, distance(), local)

    # One sum for each step, since the one that the program tests must be the one that it uses.
    key = (stride.type.proper, stride.count, stride.element and stride.element.key)
    if stride.in_packet:
        return sequence(fn, CONSTANT, [pointer, count], in_packet, key)
    # In sight, a product with 0 or 1 becomes a branch, which needs CAP_PERFMON before such a sum.
    is_fixed = count.number is not None
    moved = distance() if is_fixed else sequence(fn, CONSTANT, [count], distance, key)
    return fn.ir.element("inbounds ", "i8", pointer, moved)


def member_in_packet(fn: FunctionState, start: Value, route: Route) -> Value:
    step = route.step
    local = (step.bit_offset - (0 if step.lead is None else step.lead.bit_offset)) // 8
    return _step_in_packet(fn, start, chains.offset(fn, step), integer(64, local))


def _step_in_packet(fn: FunctionState, pointer: Value, distance: Value, local: Value) -> Value:
    """`local` is what `distance` is on an unchanged layout.

    Without CAP_PERFMON only an immediate can be added to a packet's address, other than on a dead
    branch. There the verifier forgets the value of what was compared, so that is a copy.
    """
    ir, done = fn.ir, fn.ir.new_name("stepped")
    same = (ir.element("", "i8", pointer, local), ir.block)
    change = chains.barrier(fn, ir.binary("sub", distance, local))
    chains.skip_unless(fn, "ne", change, 0, done, is_rare=True)
    moved = (ir.element("", "i8", chains.barrier(fn, pointer), distance), ir.block)
    ir.start(done)
    return ir.phi([same, moved])
