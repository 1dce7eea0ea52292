"""Plans a copy or an initialiser as the assignments of the members that are used."""

from __future__ import annotations

from cfront.analysis.relocations import shapes, steps
from cfront.analysis.relocations.accesses import Planning, plan_access
from cfront.analysis.relocations.cells import IN_SEQUENCE, PRESET
from cfront.analysis.relocations.plan import Copy, Part, Path
from cfront.analysis.relocations.records import fields_in
from cfront.ast import expressions as nodes
from cfront.ast.declarations import FieldDecl
from cfront.ast.expression_text import expression_text
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.types import as_record, base_element, is_aggregate


def plan_transfer(planning: Planning, target: Expr, value: Expr) -> None:
    cell = planning.flow.storage(target)
    if value not in planning.flow.in_place:
        _note(planning, value, _copy(planning, target, value))
    elif not cell.is_local:
        _note(planning, nodes.literal_braces(value) or value, _braces(planning, target, value))
    else:
        for path, leaf in shapes.leaves(planning.records, value, ()):
            if planning.records.holds(leaf.type):
                _note(planning, leaf, _copy(planning, shapes.select(target, path), leaf))


def _used(planning: Planning, target: Expr) -> set[FieldDecl]:
    used = planning.flow.storage(target).group.used
    return used | planning.nearby if planning.flow.room(target) else used


def _note(planning: Planning, value: Expr, copy: Copy | None) -> None:
    if copy is not None:
        planning.plan.copies[value] = copy


def _copy(planning: Planning, target: Expr, value: Expr) -> Copy | None:
    flow, source, size = planning.flow, shapes.object_of(value), size_of(value.type)
    origin, cell, record = flow.storage(source), flow.storage(target), as_record(value.type)
    used = _used(planning, target) if origin.is_local else cell.group.used
    if not (origin.is_local or cell.is_local):
        used = used & planning.loaded
    paths = planning.records.paths(value.type, used)
    copy = _new_copy(planning, target, source)
    moves = [] if paths is None or (origin.is_local and cell.is_local) else paths
    parts = [_part(planning, path, target, source) for path in moves]
    relocated = [part for part in parts if part.probe is not None]
    if cell.is_local:
        copy.clears, copy.parts = not origin.is_local, parts
        summary = f"fetches {_listed(parts)}" if copy.clears else "as it is"
    elif origin.is_local:
        unplaced = origin.group.given - (used if paths else set())
        # Bytes would leave a copy of each value at its local offset, for another member to find.
        copy.clears = not (unplaced or paths is None or origin.origins & PRESET)
        copy.parts = parts if copy.clears else relocated
        summary = (
            f"{'clears' if copy.clears else f'{size} bytes'}, then places {_listed(relocated)}"
        )
        assume_offsets(planning, value.loc, unplaced)
    else:
        is_same_room = source not in planning.plan.accesses and _is_tight(planning, target)
        copy.checks = _checked(planning, relocated, not is_same_room)  # or its uses check that
        is_tight = _is_tight(planning, source) or _is_tight(planning, target)
        if record is not None and planning.records.moves(record) and not is_tight:
            copy.parts, copy.if_grown = relocated, steps.with_a_name(value.type)
        summary = f"{size} bytes"
        summary += f", then {_listed(copy.parts)} if it has grown" if copy.parts else ""
        summary += f"; checks {_listed(copy.checks)}" if copy.checks else ""
    wanted = used.union(cell.group.used, [] if cell.is_local else planning.measured)
    unseen = wanted != used and planning.records.paths(value.type, wanted) != paths
    if paths is None or unseen or (cell.group.is_overrun and record is not None and relocated):
        planning.assume(value.loc, "sizeof", value.type, "", size_of(base_element(value.type)))
    planning.decide(value.loc, "copy", expression_text(value), summary)
    is_plain = not (copy.clears or copy.limit or copy.parts or copy.checks)
    return None if is_plain and not nodes.literal_braces(value) else copy


def _braces(planning: Planning, target: Expr, braces: Expr) -> Copy | None:
    """A value that no code in sight reads stays where clang puts it, and is stored first."""
    records, used = planning.records, _used(planning, target)
    given = shapes.leaves(records, braces, ())
    wholes = [path for path, leaf in given if records.holds(leaf.type)]
    parts: list[Part] = []
    unplaced: set[FieldDecl] = set()
    for path, leaf in given:
        fields = [field for field in fields_in(path) if records.moves(field.parent)]
        if used.issuperset(fields) or _is_inside(path[:-1], wholes):
            part = _part(planning, path, target)
            part.copy = _copy(planning, part.target, leaf) if path in wholes else None
        else:
            part = Part(path, shapes.select(target, path), leaf, None)
            unplaced.add(fields[-1])
        part.value, part.is_optional = leaf, shapes.is_image(target, braces)
        parts.append(part)
    assume_offsets(planning, braces.loc, unplaced)
    paths = records.paths(braces.type, used) if unplaced or not _is_tight(planning, target) else []
    zeros = [
        _part(planning, path, target)
        for path in paths or []
        if not _is_inside(path, [each for each, _ in given])
        and not any([field.parent.is_union for field in fields_in(path)])
    ]
    placed = [part for part in zeros + parts if part.probe is not None]
    copy = _new_copy(planning, target, target)
    copy.parts = [part for part in parts if part.probe is None] + placed
    scalars = [part for part in placed if not (part.is_optional or is_aggregate(part.target.type))]
    copy.checks, record = _checked(planning, scalars), as_record(target.type)
    room = planning.flow.room(target)
    if len(copy.checks) > 1 and room and record and record.name and records.moves(record):
        copy.fitting = record.type, room
    is_assigned = target in planning.flow.stored
    if is_assigned or 0 < len(placed) < len(copy.parts):
        copy.ahead = [leaf for _, leaf in given]
    if not (wholes or is_assigned or placed):
        return None
    summary = f"clears, then places {_listed(placed)}"
    planning.decide(braces.loc, "copy", f"({braces.type}){{...}}", summary)
    return copy


def plan_escape(planning: Planning, operand: Expr) -> None:
    """Checks the members that are sure to be used through pointers that also point elsewhere."""
    found = [planning.flow.address(operand)]
    used: set[FieldDecl] = set()
    for cell in [] if found[0].is_local else found:
        used.update([] if cell.is_bounded else cell.unguarded)
        found += [user for user in cell.users if user.is_steady and user not in found]
    if used:
        first = operand if as_record(operand.type) else shapes.select(operand, (0,))
        paths = planning.records.paths(first.type, used) or []
        checks = _checked(planning, [_part(planning, path, first, first) for path in paths])
        planning.plan.escapes[operand] = checks


def _new_copy(planning: Planning, target: Expr, source: Expr) -> Copy:
    copy, record, pointer = Copy(target, source), as_record(target.type), shapes.pointer_of(target)
    for route in [planning.plan.accesses.get(each) for each in (target, source)]:
        if route is not None:
            route.reach, route.avoids = 0, []  # its members are checked instead
    if pointer is None or isinstance(target, nodes.Member) or record is None:
        return copy
    cell = planning.flow.pointee(pointer)
    is_followed = cell.origins & IN_SEQUENCE or cell.group.is_stepped
    is_own = planning.flow.storage(target).is_local or cell.may_be_own_array
    if (
        is_followed
        and not is_own
        and planning.flow.is_needed(record)
        and target not in planning.plan.accesses
    ):
        copy.limit = steps.with_a_name(target.type)
    return copy


def _part(planning: Planning, path: Path, target: Expr, source: Expr | None = None) -> Part:
    probe = steps.along(planning.records, (source or target).type, path)
    selected = shapes.select(target, path)
    part = Part(path, selected, selected if source is None else shapes.select(source, path), probe)
    planning.flow.stored.update([part.target] if path else [])
    joined: set[Expr] = set()
    for expr in (part.target, part.source):
        for _ in path:
            plan_access(planning, expr, joined)
            expr = shapes.whole_of(expr) or expr
    return part


def _checked(planning: Planning, parts: list[Part], for_room: bool = True) -> list[Part]:
    routes = [(part, planning.plan.accesses.get(part.source)) for part in parts]
    return [
        part for part, route in routes if route and (route.avoids or (for_room and route.reach))
    ]


def _is_tight(planning: Planning, expr: Expr) -> bool:
    """Whether the object has no byte beyond its local size."""
    return 0 < planning.flow.room(expr) <= size_of(expr.type)


def _is_inside(path: Path, others: list[Path]) -> bool:
    return any([path[: len(other)] == other for other in others])


def assume_offsets(planning: Planning, loc: int, fields: set[FieldDecl]) -> None:
    for field in sorted(fields, key=lambda each: (each.parent.name, each.index)):
        if field.name and planning.records.moves(field.parent):
            planning.assume(loc, "offsetof", field.parent.type, field.name, field.bit_offset // 8)


def _listed(parts: list[Part]) -> str:
    """Such as `id, pair[1].b`."""
    names = [
        "".join([f"[{s}]" if isinstance(s, int) else s.name and f".{s.name}" for s in part.path])
        for part in parts
    ]
    return ", ".join([name.removeprefix(".") for name in names]) or "nothing"
