"""Copies and initialisers of relocatable records; `layouts` says which layout each object has."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import FieldDecl, VarDecl
from cfront.ast.expressions import Cast, Initializer
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.types import ArrayType, Type, as_record, element_of
from cfront.codegen import access, aggregates, lvalues, memory, variables
from cfront.codegen.core import chains, members
from cfront.codegen.core.chains import Step
from cfront.codegen.core.layouts import MOST_ELEMENTS, Group, Path, is_zero
from cfront.codegen.place import Place
from cfront.codegen.types import is_aggregate
from cfront.ir.values import Value, integer

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState

# How many bytes a variable gains, in case the kernel's record is larger than the local one.
_LEAST_SPARE: Final = 32
_MOST_SPARE: Final = 64
# No kernel has this helper. libbpf calls the one before it where a relocation fails.
_NO_SUCH_HELPER: Final = 0xBAD2311


def allocate(fn: FunctionState, type: Type, alignment: int, owner: VarDecl | Expr | None) -> Place:
    """The stack slot of a variable or a temporary."""
    stored = fn.types.memory(type)
    if not can_outgrow(fn, type):
        return Place(fn.ir.alloca(stored, alignment), type, alignment)
    room = size_of(type)
    group = None if owner is None else fn.module.core.layouts.group(owner)
    if group is not None and group.shared and group.filled and _paths(fn, type, _used(fn, group)):
        spare = min(max(room, _LEAST_SPARE), _MOST_SPARE)
        stored = f"{{ {stored}, [{spare} x i8] }}"
        room += spare
    place = Place(fn.ir.alloca(stored, alignment), type, alignment)
    fn.core.rooms[place.pointer] = room
    return place


def loaded(fn: FunctionState, cast: Cast, source: Place) -> Place:
    """The place that holds the value of `cast`, which reads the object at `source`."""
    if not fn.module.core.holders.holds(cast.type):
        return source
    layouts = fn.module.core.layouts
    group = layouts.group(cast)
    assert group is not None
    fn.core.expr = cast.operand
    if group.is_private:
        if cast not in layouts.fetches:
            return source
        copy = variables.temporary(fn, cast.type)
        for path in _paths(fn, cast.type, group.read):
            _copy_part(fn, copy, False, source, path)
        return copy
    size = size_of(cast.type)
    room = fn.core.rooms.get(source.pointer, size if layouts.group(cast.operand) else 0)
    if can_outgrow(fn, cast.type) and room != size:
        paths = fn.core.may_lie_beyond[source] = _paths(fn, cast.type, _used(fn, group))
        if cast in layouts.passed:
            _require_room(fn, cast.type, paths, size)
    return source


def complete(fn: FunctionState, target: Place, source: Place) -> None:
    """After a copy of the local size, sees to the members that the kernel may have put further."""
    paths = fn.core.may_lie_beyond.get(source)
    if paths:
        room = _room(fn, target)
        _require_room(fn, source.type, paths, room)
        if room != size_of(source.type):
            for path in paths:
                _copy_part(fn, target, True, source, path)


def has_placed_values(fn: FunctionState, decl: VarDecl) -> bool:
    """Whether the variable's constant initial bytes would depend on the kernel's layout."""
    core = fn.module.core
    if decl.initializer is None or not core.placed_records(decl.initializer):
        return False
    group = core.layouts.group(decl)
    return group is not None and not group.is_private


def initialize(fn: FunctionState, place: Place, braces: Initializer, cleared: bool) -> bool:
    """Stores each member where the kernel has it. Gives False where the local places will do."""
    record = as_record(braces.type)
    if record is None or not record.is_relocatable:
        return False
    placed = fn.module.core.holders.placed_values(braces)
    group = fn.module.core.layouts.group(braces) if placed or braces.base else None
    if group is None or group.is_private:
        return False
    fn.core.expr = braces
    room = _room(fn, place)
    if can_outgrow(fn, place.type):
        _require_room(fn, place.type, _paths(fn, place.type, _used(fn, group)), room)
    if braces.base is not None:
        aggregates.initialize(fn, place, braces.base, cleared)
    elif not cleared:
        memory.clear(fn, place, integer(64, room or size_of(place.type)))
    for index, value in sorted(braces.elements.items()):
        if braces.base is not None or not is_zero(value):
            fn.core.expr = value
            member = members.relocated_member(fn, place, record.body.fields[index])
            _initialize_member(fn, member, value, braces.base is None)
    return True


def _initialize_member(fn: FunctionState, member: Place, value: Expr, cleared: bool) -> None:
    holds = fn.module.core.holders.holds
    if not (isinstance(value, Initializer) and _is_array(value.type) and holds(value.type)):
        aggregates.initialize(fn, member, value, cleared)
        return
    earlier: dict[Expr, Place] = {}  # a range of designators evaluates its expression once
    for index, item in sorted(value.elements.items()):
        if not (cleared and is_zero(item)):
            element = _element(fn, member, index, True)
            first = earlier.setdefault(item, element)
            if first is element:
                _initialize_member(fn, element, item, cleared)
            else:
                aggregates.copy(fn, element, first)


def can_outgrow(fn: FunctionState, type: Type) -> bool:
    record = as_record(type)
    if record is None or not record.is_defined or not record.is_relocatable:
        return False
    return not fn.module.core.is_wrapper(record) and chains.with_a_name(type) is not None


def _is_array(type: Type) -> bool:
    return isinstance(type.proper, ArrayType)


def _room(fn: FunctionState, place: Place) -> int:
    """The bytes that the object has; 0 behind a pointer, where they are taken to be enough."""
    is_global = place.pointer.text.startswith("@")
    return fn.core.rooms.get(place.pointer, size_of(place.type) if is_global else 0)


def _used(fn: FunctionState, group: Group) -> set[FieldDecl]:
    return fn.module.core.layouts.mentioned if group.shared else group.read


def _paths(fn: FunctionState, type: Type, wanted: set[FieldDecl]) -> list[Path]:
    if not fn.module.core.holders.holds(type):
        return [()] if size_of(type) else []
    proper = type.proper
    if isinstance(proper, ArrayType):
        inner = _paths(fn, proper.element, wanted)
        count = min(proper.count or 0, MOST_ELEMENTS)
        return [(index, *rest) for index in range(count) for rest in inner]
    record = as_record(type)
    fields = [] if record is None else [field for field in record.body.fields if field in wanted]
    return [(field, *rest) for field in fields for rest in _paths(fn, field.type, wanted)]


def _follow(fn: FunctionState, place: Place, path: Path, relocated: bool) -> Place:
    """Reaches the part as the expression `place.a[1].b` would."""
    after_relocated_member = False
    for step in path:
        if isinstance(step, int):
            place = _element(fn, place, step, after_relocated_member)
        else:
            after_relocated_member = relocated and step.parent.is_relocatable
            if after_relocated_member:
                place = members.relocated_member(fn, place, step)
            else:
                place = lvalues.member(fn, place, step)
    return place


def _element(fn: FunctionState, array: Place, index: int, relocated: bool) -> Place:
    first = Place(array.pointer, element_of(array.type), array.alignment)
    pointer = members.relocated_element(fn, array.pointer, array.type, index) if relocated else None
    if pointer is None:
        return lvalues.element(fn, first, integer(64, index), "inbounds ")
    return lvalues.element_at(first, integer(64, index), pointer)


def _copy_part(
    fn: FunctionState, target: Place, relocate_target: bool, source: Place, path: Path
) -> None:
    skip = _skip_if_missing(fn, source, path)
    part = _follow(fn, source, path, True)
    if is_aggregate(part.type):
        memory.copy(
            fn, _follow(fn, target, path, relocate_target), part, integer(64, size_of(part.type))
        )
    else:
        value = access.load(fn, part)
        access.initialize(fn, _follow(fn, target, path, relocate_target), value)
    if skip:
        fn.ir.start(skip)


def _skip_if_missing(fn: FunctionState, place: Place, path: Path) -> str:
    """A member whose existence the program tests may be absent, and must not stop the load.

    Gives the label that is jumped to then, or nothing if the member has to be there.
    """
    optional = fn.module.core.layouts.optional
    if not any([isinstance(step, FieldDecl) and step.name in optional for step in path]):
        return ""
    step = _query(fn, place, path)
    if step is None:
        return ""
    ir = fn.ir
    present, skip = ir.new_name("present"), ir.new_name("absent")
    exists = chains.field_info(fn, step, chains.EXISTS)
    ir.branch(ir.compare("icmp ne", exists, integer(32, 0)), present, skip)
    ir.start(present)
    return skip


def _query(fn: FunctionState, place: Place, path: Path) -> Step | None:
    """The end of the path's chain, to ask the loader about."""
    step = fn.core.steps.get(_follow(fn, place, path, True).pointer)
    if step is None or step.relocation is None:
        return None
    step.relocation.superseded = True
    return step


def _require_room(fn: FunctionState, type: Type, paths: list[Path], room: int) -> None:
    """Makes the verifier refuse the program if one of the parts ends beyond `room` bytes."""
    if not room or not paths:
        return
    ir = fn.ir
    nowhere = Place(Value("ptr", "null"), type, 1)
    too_small, done = ir.new_name("outgrown"), ir.new_name("roomy")
    for path in paths:
        skip = _skip_if_missing(fn, nowhere, path) or ir.new_name("fits")
        step = _query(fn, nowhere, path)
        if step is not None:
            field = step.field
            size = 1 if field is not None and field.is_bit_field else size_of(step.selected)
            offset = chains.field_info(fn, step, chains.BYTE_OFFSET)
            ir.branch(ir.compare("icmp ugt", offset, integer(32, room - size)), too_small, skip)
        ir.start(skip)
    ir.jump(done)
    ir.start(too_small)
    ir.emit(f"call void inttoptr (i64 {_NO_SUCH_HELPER} to ptr)()")
    ir.start(done)
