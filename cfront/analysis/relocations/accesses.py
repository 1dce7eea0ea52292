"""Which members and elements are relocated, what their uses must check, and how pointers step."""

from __future__ import annotations

from typing import Final

from cfront.analysis.relocations import cells, messages, shapes, steps
from cfront.analysis.relocations.flow import Flow
from cfront.analysis.relocations.plan import Relocations, Route, Step, Stride
from cfront.ast import expressions as nodes
from cfront.ast import types
from cfront.ast.declarations import FieldDecl, VarDecl
from cfront.ast.evaluate import evaluate_integer
from cfront.ast.facts import Decision, Frozen
from cfront.ast.layout import size_of
from cfront.ast.node import Expr, Node
from cfront.ast.side_effects import has_side_effects
from cfront.ast.types import VOID, Type, as_record, base_element, pointee_of
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options

_ANY_BITS: Final = 1 << 29  # more than any record has, and within the number of a load stop


class Planning:
    def __init__(self, flow: Flow, options: Options, diagnostics: Diagnostics) -> None:
        self.flow: Final = flow
        self.records: Final = flow.records
        self.options: Final = options
        self.has_loader: Final = options.target.is_bpf
        self.diagnostics: Final = diagnostics
        self.plan: Final = Relocations()
        self.regions: Final[set[Node]] = set()  # in which every member is relocated
        self.asked: Final[set[Node]] = set()  # in the operand of `__builtin_preserve_field_info`
        self.measured: Final[set[FieldDecl]] = set()  # the members whose offset is asked for
        self.nearby: set[FieldDecl] = set()  # the members that the current function names
        self.loaded: set[FieldDecl] = set()  # those that a copy in it may name on a dead branch

    def decide(self, loc: int, kind: str, subject: str, plan: str) -> None:
        position = self.diagnostics.sources.position(loc)
        self.plan.decisions.append(Decision(position, kind, subject, plan))

    def assume(self, loc: int, kind: str, type: Type, member: str, value: int) -> None:
        record = as_record(base_element(type))
        if record is not None and (record.name or record.typedef_name):
            root = f"{record.keyword} {record.name}" if record.name else record.typedef_name
            position = self.diagnostics.sources.position(loc)
            self.plan.assumptions[Frozen(position, kind, root, member, value)] = None


def plan_access(planning: Planning, expr: Expr, joined: set[Expr]) -> None:
    """For a member or an element. Adds to `joined` the ones before it that are in its chain."""
    chain = None if expr in joined else _chain(planning, expr, joined)
    if chain is None:
        return
    start, step = chain
    flow, cell, route = planning.flow, planning.flow.storage(expr), Route(start, step)
    if cell.is_local and expr not in planning.asked:
        is_read = not (planning.records.holds(expr.type) or expr in flow.stored)
        if is_read and cell.group.is_fetched and step.root is not None:
            planning.plan.witnesses[expr] = step
        return
    planning.plan.accesses[expr] = route
    if expr in planning.asked or step.root is None or not planning.has_loader:
        return
    if steps.is_too_wide(step):
        planning.diagnostics.report(messages.BIT_FIELD_TOO_WIDE, expr.loc, step.bit_field)
    elif step.bit_field is not None:
        route.window = steps.window(
            step, bool(cell.origins & cells.PACKET), bool(cell.origins & cells.CONTEXT)
        )
    else:
        route.may_resize = planning.records.may_resize(expr.type)
    route.in_packet = bool(cell.origins & cells.RIGID)
    if planning.records.holds(step.root):
        route.hides_base = bool(cell.origins & cells.BUFFER)
        _plan_room(planning, expr, route)
        is_preset = cell.origins & (cells.PRESET | cells.MUTABLE) == cells.PRESET
        if is_preset and expr not in flow.stored:
            _plan_initial(cell.group, shapes.last_field(expr), route)


def _plan_room(planning: Planning, expr: Expr, route: Route) -> None:
    flow, cell, start, step = planning.flow, planning.flow.storage(expr), route.start, route.step
    room = flow.room(start if pointee_of(start.type) is None else shapes.dereferenced(start))
    # In an array that is filled with the kernel's records, one may run on into the next.
    if cell.group.is_filled and cell.origins & cells.OWN and cell.origins & cells.IN_SEQUENCE:
        room = 0
    size = 1 if step.bit_field else step.size
    # Past the room already, it is a flexible array or a cast: the program provides for it.
    if step.bit_offset // 8 + size <= room:
        route.room, route.reach = room, size
    is_whole = planning.records.holds(expr.type)
    if route.reach and step.bit_field is None and steps.is_resized_by_loader(expr.type):
        route.may_widen = step.size < 8 and (expr in flow.stored or expr in flow.modified)
        if step.field is None or step.field.parent.body.alignment >= step.size:
            route.reach = 1
    elif is_whole and isinstance(expr.type.proper, types.ArrayType):
        route.may_widen = True
    if not room and cell.least and step.field is not None and step.field.name and not is_whole:
        planning.assume(expr.loc, "room", step.field.parent.type, step.field.name, cell.least)


def _plan_initial(group: cells.Group, field: FieldDecl | None, route: Route) -> None:
    """A member that nothing assigns has its initial value, which lies at the local offset."""
    step, root = route.step, as_record(route.step.root or VOID)
    is_whole = as_record(base_element(step.selected)) is not None
    route.may_be_replaced = bool(group.assigned & (group.assigned if is_whole else {None, field}))
    if root is None or step.lead or (route.may_be_replaced and step.bit_field is None):
        return
    given = [each for each in root.body.fields if each in group.given]
    spans = [(f.bit_offset, f.bit_width if f.is_bit_field else 8 * size_of(f.type)) for f in given]
    route.avoids = [(0, _ANY_BITS)] if field in group.given else spans
    if field and not step.bit_field and step.size < 8 and steps.is_resized_by_loader(step.selected):
        siblings = [each for each in field.parent.body.fields if each in group.given]
        later = [each.bit_offset - field.bit_offset for each in siblings]
        later += [start - step.bit_offset for start, _ in spans]
        near = [step.bit_offset + each for each in later if 8 * step.size <= each < 64]
        route.next_given = min(near) if near else 0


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
    if index is None or not 0 <= index <= steps.LAST_INDEX or types.has_variable_size(expr.type):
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
    is_step = before is None and planning.has_loader and not is_asked
    if is_step and record and (not record.name or planning.flow.pointee(expr.base).is_own_array):
        return None
    if is_step and record and planning.flow.pointee(expr.base).may_be_own_array and index:
        planning.assume(expr.loc, "stride", expr.type, "", size_of(expr.type))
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
    size, cell = size_of(record.type), planning.flow.pointee(pointer)
    if cell.is_local or cell.is_own_array or not size or types.has_variable_size(element):
        return
    decay = nodes.unwrapped(pointer)
    array = shapes.addressed(decay) if isinstance(decay, nodes.Cast) else None
    chain = None if array is None else _chain(planning, array, set())
    named = steps.with_a_name(record.type)
    count, in_packet = size_of(element) // size, bool(cell.origins & cells.RIGID)
    member = steps.as_member(record) if named is None else None
    if chain is not None and chain[1].root is not None and steps.is_within(chain[1], 0):
        first = steps.element(chain[1], chain[1].selected, 0)
        planning.plan.strides[expr] = Stride(first, element, 1, in_packet)
    elif cell.may_be_own_array or not planning.flow.is_needed(record):
        planning.assume(expr.loc, "stride", element, "", size)
    elif named is not None or member is not None:
        planning.plan.strides[expr] = Stride(member, named or element, count, in_packet)
