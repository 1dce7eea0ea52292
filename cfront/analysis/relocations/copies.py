"""The plan of each copy, of each initialiser, and of the checks where an address is passed on."""

from __future__ import annotations

from typing import Final

from cfront.analysis.relocations import shapes, steps
from cfront.analysis.relocations.cells import IN_SEQUENCE, OWN, Cell, Moment
from cfront.analysis.relocations.context import Planning
from cfront.analysis.relocations.flow import Transfer
from cfront.analysis.relocations.plan import Copy, Part, Path, Route, Step
from cfront.analysis.relocations.records import (
    fields_in,
    is_resized_by_loader,
    path_text,
)
from cfront.ast import expressions as nodes
from cfront.ast.declarations import FieldDecl
from cfront.ast.expression_text import expression_text
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.types import Type, as_integer, as_record, base_element, element_of, is_aggregate


class _Side:
    """A source or a target. If `step` led to it, `room` counts from the start of that chain."""

    def __init__(self, cell: Cell, step: Step | None, room: int, is_element: bool = False) -> None:
        self.cell: Final = cell
        self.step: Final = step
        self.room: Final = room
        self.is_element: Final = is_element  # of an array in a relocatable record

    def is_tight(self, size: int) -> bool:
        """Whether it has no byte beyond the local size."""
        return self.step is None and 0 < self.room <= size


def _side(planning: Planning, expr: Expr) -> _Side:
    cell = planning.flow.storage(expr)
    access = planning.plan.accesses.get(shapes.object_of(expr))
    if access is None or access[1].step.root is None:
        return _Side(cell, None, planning.flow.room(expr), _is_in_member_array(expr))
    _note_resizable(planning, access[1])
    return _Side(cell, access[1].step, access[1].room)


def _is_in_member_array(expr: Expr) -> bool:
    array = shapes.whole_of(shapes.object_of(expr))
    while isinstance(array, nodes.Subscript):
        array = shapes.whole_of(array)
    return isinstance(array, nodes.Member) and array.field.parent.is_relocatable


def _note_resizable(planning: Planning, route: Route) -> None:
    type = route.step.selected
    record = as_record(type)
    route.may_resize = is_aggregate(type) and (record is None or planning.records.holds(type))


def _new_copy(planning: Planning, type: Type, target: _Side, clears: bool) -> Copy:
    copy, record = Copy(clears), as_record(type)
    is_in_sequence = target.cell.origins & (IN_SEQUENCE | OWN) == IN_SEQUENCE
    is_followed = (is_in_sequence or target.is_element) and not target.room
    if is_followed and record is not None and planning.records.moves(record):
        is_named = not planning.flow.named.isdisjoint(record.body.fields)
        copy.limit = steps.with_a_name(type) if is_named and target.step is None else None
    return copy


def _part(
    planning: Planning, type: Type, path: Path, source: _Side | None, target: _Side | None
) -> Part:
    """A side is None if it has this file's layout."""
    rooms = [0 if side is None or side.step else side.room for side in (source, target)]
    start = 0
    for each in path:
        if isinstance(each, int):
            type = element_of(type)
            rooms = [room and size_of(type) for room in rooms]
        elif planning.records.moves(each.parent):
            break
        else:
            type, rooms = each.type, [planning.flow.member_room(each, room) for room in rooms]
        start += 1
    part = Part(path, path[:start], steps.along(None, type, path[start:]))
    routes: list[Route | None] = []
    for side, room in zip((source, target), rooms, strict=True):
        step = part.probe
        if side is not None and side.step is not None and step is not None and not start:
            step, room = steps.along(side.step, type, path), side.room
        if side is None or step is None or steps.is_too_wide(step):
            routes.append(None)
            continue
        route = planning.route(step, side.cell, room)
        route.may_widen = (
            side is target and not step.bit_field and is_resized_by_loader(step.selected)
        )
        _note_resizable(planning, route)
        routes.append(route)
        is_integer = as_integer(step.selected) is not None and 1 < step.size <= 8
        part.may_resize = is_integer and not (step.bit_field or is_resized_by_loader(step.selected))
    part.source, part.target = routes
    part.room = rooms[1]
    return part


def plan_transfer(planning: Planning, transfer: Transfer, nearby: set[FieldDecl]) -> None:
    """`nearby` are the members that the function names."""
    value = transfer.value
    if transfer.place is None:
        target = _Side(transfer.target, None, size_of(value.type))
    else:
        target = _side(planning, transfer.place)
    if value not in planning.flow.in_place:
        _plan_copy(planning, value, target, transfer.now, nearby)
        return
    given = shapes.leaves(planning.records, value, ())
    if not target.cell.is_local:
        _plan_braces(planning, transfer, given, target, nearby)
    for _, leaf in given if target.cell.is_local else []:
        if planning.records.holds(leaf.type):
            _plan_copy(planning, leaf, target, transfer.now, nearby)


def _wanted(target: _Side, nearby: set[FieldDecl]) -> set[FieldDecl]:
    """Only for these does clang's object have relocations, which the kernel may not satisfy."""
    wanted = target.cell.wanted
    return wanted | nearby if target.room and not target.cell.is_local else wanted


def _plan_copy(
    planning: Planning, value: Expr, target: _Side, now: Moment, nearby: set[FieldDecl]
) -> None:
    source, type, size = _side(planning, value), value.type, size_of(value.type)
    from_local, to_local = source.cell.is_local, target.cell.is_local
    wanted = _wanted(target, nearby if from_local else set())
    paths = planning.records.paths(type, wanted, to_local)
    copy = _new_copy(planning, type, target, to_local and not from_local)
    if from_local and to_local:
        summary = "as it is"
    elif to_local:
        copy.parts = [_part(planning, type, path, source, None) for path in paths or []]
        summary = f"fetches {_listed(copy.parts)}"
    elif from_local:
        copy.parts = _relocated([_part(planning, type, path, None, target) for path in paths or []])
        summary = f"{size} bytes, then places {_listed(copy.parts)}"
        assume_offsets(planning, value.loc, source.cell.given - (wanted if paths else set()))
    else:
        parts = _relocated([_part(planning, type, path, source, target) for path in paths or []])
        _plan_block(planning, copy, value, source, target, parts, now)
        summary = f"{size} bytes"
        summary += f", then {_listed(copy.parts)} if it has grown" if copy.parts else ""
        summary += f"; checks {_listed(copy.checks)}" if copy.checks else ""
    if paths is None and not to_local:
        planning.assume(value.loc, "sizeof", type, "", size_of(base_element(type)))
    copy.limit = None if to_local else copy.limit
    if copy.clears or copy.limit or copy.parts or copy.checks or nodes.literal_braces(value):
        planning.plan.copies[value] = copy
    planning.decide(value.loc, "copy", expression_text(value), summary)


def _plan_block(
    planning: Planning,
    copy: Copy,
    value: Expr,
    source: _Side,
    target: _Side,
    parts: list[Part],
    now: Moment,
) -> None:
    """Both sides have the kernel's layout, so only members past the local size need care."""
    size = size_of(value.type)
    access = planning.plan.accesses.get(shapes.object_of(value))
    if access is not None and shapes.object_of(value) not in planning.flow.stored:
        access[1].reach = access[1].initial_bits = 0  # the parts that matter are checked instead
    for part in parts:
        route = part.source
        assert route is not None
        planning.check_initial(route, source.cell, shapes.path_of(value) + part.path, now)
        if source.step is None and target.is_tight(size):
            route.reach = 0  # a use of the target checks the same
        if route.reach or route.initial_bits:
            copy.checks.append(part)
    if not (source.is_tight(size) or target.is_tight(size)):
        copy.parts = [part for part in parts if not part.prefix]
        copy.if_grown = steps.with_a_name(value.type)


def _plan_braces(
    planning: Planning,
    transfer: Transfer,
    given: list[tuple[Path, Expr]],
    target: _Side,
    nearby: set[FieldDecl],
) -> None:
    """A value that no code in sight reads stays where clang puts it, and is stored first."""
    value, wanted = transfer.value, _wanted(target, nearby)
    plain: list[Part] = []
    placed: list[Part] = []
    bases: list[Path] = []
    unplaced: set[FieldDecl] = set()
    for path, leaf in given:
        part = _part(planning, value.type, path, None, target)
        fields = fields_in(path[len(part.prefix) :])
        if not (wanted.issuperset(fields) or any([path[: len(base)] == base for base in bases])):
            part = Part(path, path, None)
            unplaced.update(fields[-1:])
        part.value = leaf
        (plain if part.target is None else placed).append(part)
        if planning.records.holds(leaf.type):
            bases.append(path)
            route = part.target
            side = (
                _Side(target.cell, route.step, route.room)
                if route
                else _Side(target.cell, None, part.room)
            )
            if not path or route is not None or not fields:
                _plan_copy(planning, leaf, side if path else target, transfer.now, nearby)
    zeros: list[Part] = []
    if unplaced or not target.is_tight(size_of(value.type)):
        for path in planning.records.paths(value.type, wanted) or []:
            is_given = any([path[: len(other)] == other for other, _ in given])
            if not (is_given or any([field.parent.is_union for field in fields_in(path)])):
                zeros.append(_part(planning, value.type, path, None, target))
    copy = _new_copy(planning, value.type, target, True)
    copy.parts = plain + _relocated(zeros) + placed
    if transfer.place is not None or (plain and placed):
        copy.ahead = [leaf for _, leaf in given]
    assume_offsets(planning, value.loc, unplaced)
    if bases or transfer.place is not None or len(copy.parts) > len(plain):
        planning.plan.copies[nodes.literal_braces(value) or value] = copy
        summary = f"clears, then places {_listed(copy.parts[len(plain) :])}"
        planning.decide(value.loc, "copy", f"({value.type}){{...}}", summary)


def plan_escape(planning: Planning, operand: Expr, now: Moment) -> None:
    """Checks the members that are sure to be used through pointers that also point elsewhere."""
    side, type = _side_of_address(planning, operand)
    if side.cell.is_local or not (side.room or side.cell.initial):
        return
    used: set[FieldDecl] = set()
    found, seen = [planning.flow.address(operand)], set()
    for cell in found:
        used.update([] if cell.is_bounded else cell.unguarded)
        users = [user for user in cell.users if not (user.is_memory or user.is_reassigned)]
        found += [user for user in users if user not in seen]
        seen.update(cell.users)
    checks: list[Part] = []
    for path in planning.records.paths(type, used) or []:
        part = _part(planning, type, path, side, None)
        if part.source is not None:
            planning.check_initial(part.source, side.cell, shapes.path_of(operand) + path, now)
            checks.append(part)
    if checks:
        planning.plan.escapes[operand] = checks


def _side_of_address(planning: Planning, operand: Expr) -> tuple[_Side, Type]:
    element = base_element(operand.type)
    if element is operand.type.proper:
        return _side(planning, operand), operand.type
    return _Side(planning.flow.storage(operand), None, planning.flow.address(operand).room), element


def _relocated(parts: list[Part]) -> list[Part]:
    return [part for part in parts if part.target is not None]


def assume_offsets(planning: Planning, loc: int, fields: set[FieldDecl]) -> None:
    for field in sorted(fields, key=lambda each: (each.parent.name, each.index)):
        if field.name and planning.records.moves(field.parent):
            planning.assume(loc, "offsetof", field.parent.type, field.name, field.bit_offset // 8)


def _listed(parts: list[Part]) -> str:
    return ", ".join([path_text(part.path) for part in parts]) or "nothing"
