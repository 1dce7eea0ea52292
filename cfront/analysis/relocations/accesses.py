"""Which members and elements are relocated, what their uses must check, and how pointers step."""

from __future__ import annotations

from cfront.analysis.relocations import messages, shapes, steps
from cfront.analysis.relocations.cells import OWN, PACKET, Moment
from cfront.analysis.relocations.context import Planning
from cfront.analysis.relocations.plan import Step, Stride
from cfront.analysis.relocations.records import is_resized_by_loader
from cfront.ast import expressions as nodes
from cfront.ast.declarations import VarDecl
from cfront.ast.evaluate import evaluate_integer
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.side_effects import has_side_effects
from cfront.ast.types import (
    VOID,
    ArrayType,
    as_record,
    base_element,
    has_variable_size,
    pointee_of,
)


def plan_access(planning: Planning, expr: Expr, now: Moment, joined: set[Expr]) -> None:
    """For a member or an element. Adds to `joined` the ones before it that are in its chain."""
    chain = _chain(planning, expr, joined)
    if chain is None:
        return
    start, step = chain
    flow, cell = planning.flow, planning.flow.storage(expr)
    if expr in planning.asked:
        planning.plan.accesses[expr] = start, planning.route(step, cell, 0)
        return
    is_whole = planning.records.holds(expr.type)
    if cell.is_local:
        if (
            cell.group.is_fetched
            and step.root is not None
            and not (is_whole or expr in flow.stored)
        ):
            planning.plan.witnesses[expr] = step
        return
    if planning.has_loader and steps.is_too_wide(step):
        planning.diagnostics.report(messages.BIT_FIELD_TOO_WIDE, expr.loc, step.bit_field)
        return
    room = flow.room(start if pointee_of(start.type) is None else shapes.dereferenced(start))
    route = planning.route(step, cell, room)
    planning.plan.accesses[expr] = start, route
    is_written = expr in flow.stored or expr in flow.modified
    is_aligned = step.field is None or step.field.parent.body.alignment >= step.size
    if route.reach and step.bit_field is None and is_resized_by_loader(expr.type):
        route.may_widen = is_written and step.size < 8
        route.reach = 1 if is_aligned else route.reach
    elif is_whole and isinstance(expr.type.proper, ArrayType):
        route.may_widen = True
    if expr not in flow.stored:
        planning.check_initial(route, cell, shapes.path_of(expr), now)
    if not room and cell.room and step.field is not None and step.field.name and not is_whole:
        planning.assume(expr.loc, "room", step.field.parent.type, step.field.name, cell.room)


def _chain(planning: Planning, expr: Expr, joined: set[Expr]) -> tuple[Expr, Step] | None:
    """The pointer or object that the expression's relocation starts at, and its last step."""
    if isinstance(expr, nodes.Subscript):
        return _element_chain(planning, expr, joined)
    if not isinstance(expr, nodes.Member):
        return None
    field = expr.field
    if not (field.parent.is_relocatable or expr in planning.regions):
        return None
    if expr not in planning.asked and (
        _has_static_offset(expr) or (field.is_bit_field and planning.records.is_fixed(field.parent))
    ):
        return None
    container = pointee_of(expr.base.type) or expr.base.type
    record = nodes.unwrapped(expr.base)
    if expr.arrow or isinstance(record, nodes.Unary):
        pointer = expr.base if expr.arrow else shapes.pointer_of(record) or record
        record = shapes.addressed(shapes.uncast(pointer)) or pointer
    before = _chain(planning, record, joined) if record.type.proper is container.proper else None
    if before is not None:
        joined.add(record)
        return before[0], steps.member(before[1], container, field)
    step = steps.first_member(container, field)
    if not planning.has_loader or planning.options.disable_llvm_passes:  # the IR that clang gives
        step = (
            step if step is not None and step.lead is None else steps.member(None, container, field)
        )
    elif step is None:
        cell = planning.flow.storage(expr)
        if not cell.is_local or cell.group.is_fetched or expr in planning.asked:
            planning.diagnostics.report(
                messages.UNNAMED_ROOT, expr.loc, field, field.parent.keyword
            )
    return None if step is None else (expr.base, step)


def _element_chain(
    planning: Planning, expr: nodes.Subscript, joined: set[Expr]
) -> tuple[Expr, Step] | None:
    array, record = shapes.whole_of(expr), as_record(expr.type)
    is_row = isinstance(array, nodes.Subscript) and record is not None
    is_asked = expr in planning.asked
    if not (expr in planning.regions or is_row or _is_relocated_base(expr.base)):
        return None
    index = None if has_side_effects(expr.index) else evaluate_integer(expr.index)
    if index is None or not 0 <= index <= steps.LAST_INDEX or has_variable_size(expr.type):
        return None
    if not is_asked and _has_static_offset(expr):
        return None
    before = None if array is None else _chain(planning, array, set())
    container = expr.base.type if array is None else array.type
    if before is not None and before[1].root is not None:
        if planning.has_loader and not steps.is_within(before[1], index):
            return None
    elif is_row and expr not in planning.regions:
        return None
    if before is None and planning.has_loader and record is not None and not is_asked:
        is_own = planning.flow.pointee(expr.base).is_bounded
        if is_own or not record.name:
            return None
    if array is None or before is None:
        return expr.base, steps.element(None, container, index)
    joined.add(array)
    _chain(planning, array, joined)
    return before[0], steps.element(before[1], container, index)


def _is_relocated_base(base: Expr) -> bool:
    """Outside a region, clang relocates only an index that directly follows one of these."""
    while isinstance(base, nodes.Cast) and base.written is None:
        base = base.operand
    if isinstance(base, nodes.Member):
        return base.field.parent.is_relocatable
    record = as_record(pointee_of(base.type) or VOID)
    is_variable = isinstance(base, nodes.Reference) and isinstance(base.decl, VarDecl)
    return is_variable and record is not None and record.is_relocatable


def _has_static_offset(expr: Expr) -> bool:
    part: Expr | None = expr
    while isinstance(part, (nodes.Member, nodes.Subscript)):
        record = part.field.parent if isinstance(part, nodes.Member) else as_record(part.type)
        if record is not None and record.has("preserve_static_offset"):
            return True
        part = shapes.whole_of(part)
    return False


def plan_stride(planning: Planning, expr: Expr, pointer: Expr) -> None:
    """For an expression that moves the pointer, or measures a distance from it."""
    element = pointee_of(pointer.type) or VOID
    record = as_record(base_element(element))
    if record is None or not record.is_defined or not planning.records.moves(record):
        return
    size = size_of(record.type)
    cell = planning.flow.pointee(pointer)
    if cell.is_local or cell.is_bounded or not size or has_variable_size(element):
        return
    array = shapes.addressed(nodes.unwrapped(pointer))
    is_array = array is not None and isinstance(nodes.unwrapped(pointer), nodes.Cast)
    chain = _chain(planning, array, set()) if array is not None and is_array else None
    named, in_packet = steps.with_a_name(record.type), bool(cell.origins & PACKET)
    if chain is not None and chain[1].root is not None and steps.is_within(chain[1], 0):
        first = steps.element(chain[1], chain[1].selected, 0)
        planning.plan.strides[expr] = Stride(first, element, 1, in_packet)
    elif cell.origins & OWN or planning.flow.named.isdisjoint(record.body.fields):
        planning.assume(expr.loc, "stride", element, "", size)
    elif named is not None or steps.as_member(record) is not None:
        member = steps.as_member(record) if named is None else None
        planning.plan.strides[expr] = Stride(
            member, named or element, size_of(element) // size, in_packet
        )
