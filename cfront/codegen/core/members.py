"""The addresses of members and elements, relocated where the source asks for that."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import expressions as nodes
from cfront.ast.declarations import FieldDecl, RecordDecl, VarDecl
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.types import (
    ArrayType,
    Type,
    as_record,
    base_element,
    element_of,
    has_variable_size,
    pointee_of,
)
from cfront.codegen import arithmetic, lvalues
from cfront.codegen.core import chains, rooms
from cfront.codegen.core.chains import Step
from cfront.codegen.core.messages import NEEDS_BTF, UNNAMED_ROOT
from cfront.codegen.messages import Refusal
from cfront.codegen.place import Place
from cfront.ir.values import Value, integer

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState

_LAST_DISPLACEMENT: Final = 0x7FFF  # of a load or a store
_LAST_INDEX: Final = 0x7FFFFFFF


def member(fn: FunctionState, expr: nodes.Member, base: Place) -> Place:
    core = fn.core
    field = expr.field
    if not (field.parent.attributes or core.regions or core.fixed):
        return lvalues.member(fn, base, field)
    core.expr = expr
    if field.parent.has("preserve_static_offset") and not core.asking:
        base = _with_static_offset(fn, base)
    if (core.regions or field.parent.is_relocatable) and not _is_private(fn, expr):
        place = relocated_member(fn, base, field)
        rooms.check_access(fn, expr, place)
    else:
        place = lvalues.member(fn, base, field)
    if base.pointer in core.fixed:
        core.fixed.add(place.pointer)
    return place


def relocated_member(fn: FunctionState, base: Place, field: FieldDecl) -> Place:
    require_btf(fn)
    pointer, container = base.pointer, base.type
    while _is_row(fn, pointer):
        # LLVM would take the member's index for one more index into the array.
        row = fn.core.steps[pointer].selected
        first = (
            relocated_element(fn, pointer, row, 0)
            if base_element(row) is container.proper
            else None
        )
        if first is None:
            break
        pointer = first
    parent = _parent(fn, pointer, container)
    if field.is_bit_field and field.parent.name:
        container = field.parent.type  # as in clang, so the kernel need not have the typedef
    if _loads_on_bpf(fn, pointer) and (parent is None or parent.root is None):
        named = chains.with_a_name(container)
        path = _path_from_named(field.parent)
        if named is not None:
            container = named
        elif path:
            parent, pointer = _from_enclosing_record(fn, pointer, path)
        elif not fn.module.options.disable_llvm_passes:  # which asks for the IR, as clang gives it
            raise Refusal(UNNAMED_ROOT, fn.core.expr.loc, field, field.parent.keyword)
    step = _member_step(fn, pointer, container, field, parent)
    offset = fn.types.unit(field).offset if field.is_bit_field else field.bit_offset // 8
    return lvalues.member_at(base, field, _finish(fn, step), offset)


def element(fn: FunctionState, expr: nodes.Subscript, first: Place, index: Value) -> Place:
    """`first` is what `expr.base` points to."""
    core = fn.core
    record = as_record(expr.type)
    if record is not None and record.has("preserve_static_offset") and not core.asking:
        first = _with_static_offset(fn, first)
    number = index.number
    base = expr.base
    pointer = None
    is_array = isinstance(base, nodes.Cast) and base.kind == nodes.ARRAY_DECAY
    is_wanted = core.regions or _is_relocated_base(base) or (record and _is_row(fn, first.pointer))
    if number is not None and is_wanted:
        core.expr = expr
        container = base.operand.type if isinstance(base, nodes.Cast) and is_array else base.type
        if not _is_private(fn, expr) and not has_variable_size(expr.type):
            pointer = relocated_element(fn, first.pointer, container, number)
    if pointer is not None:
        place = lvalues.element_at(first, index, pointer)
        rooms.check_access(fn, expr, place)
        return place
    place = lvalues.element(fn, first, index, arithmetic.index_flags(fn, expr.index.type, False))
    if first.pointer in core.fixed:
        core.fixed.add(place.pointer)
    return rooms.note(fn, place) if is_array and first.pointer not in core.steps else place


def relocated_element(
    fn: FunctionState, pointer: Value, container: Type, index: int
) -> Value | None:
    require_btf(fn)
    is_array = isinstance(container.proper, ArrayType)
    selected = element_of(container) if is_array else pointee_of(container)
    assert selected is not None
    parent = _parent(fn, pointer, container)
    if _loads_on_bpf(fn, pointer):
        record = as_record(selected)
        if parent is not None and parent.root is not None:
            if not _is_within(parent, index):
                return None
        elif record is not None and not (record.name and 0 <= index <= _LAST_INDEX):
            return _by_relocated_size(fn, pointer, selected, index)
    if not 0 <= index <= _LAST_INDEX:
        return None
    step = _element_step(fn, pointer, container, selected, index, parent)
    return _finish(fn, step)


def require_btf(fn: FunctionState) -> None:
    if fn.module.debug is None:
        raise Refusal(NEEDS_BTF, fn.core.expr.loc, "a CO-RE relocation")


def _loads_on_bpf(fn: FunctionState, pointer: Value) -> bool:
    """Whether a loader will see what is made of this pointer."""
    return fn.module.target.is_bpf and pointer not in fn.core.fixed


def _is_private(fn: FunctionState, expr: Expr) -> bool:
    if fn.core.asking or not fn.module.core.holders.is_in_variable(expr):
        return False
    group = fn.module.core.layouts.group_around(expr)
    return group is not None and group.is_private


def _is_relocated_base(base: Expr) -> bool:
    """Outside a region, clang relocates only an index that directly follows one of these."""
    while isinstance(base, nodes.Cast) and base.written is None:
        base = base.operand
    if isinstance(base, nodes.Member):
        return base.field.parent.is_relocatable
    if isinstance(base, nodes.Reference) and isinstance(base.decl, VarDecl):
        pointee = pointee_of(base.type)
        record = None if pointee is None else as_record(pointee)
        return record is not None and record.is_relocatable
    return False


def _is_row(fn: FunctionState, pointer: Value) -> bool:
    """Whether the pointer is to a relocated element that is itself an array."""
    step = fn.core.steps.get(pointer)
    return step is not None and step.field is None and isinstance(step.selected.proper, ArrayType)


def _parent(fn: FunctionState, pointer: Value, container: Type) -> Step | None:
    step = fn.core.steps.get(pointer)
    return step if step is not None and step.continues_into(container) else None


def _is_within(array: Step, index: int) -> bool:
    """libbpf refuses an index past the end, except in a flexible array at the end of a record."""
    proper = array.selected.proper
    assert isinstance(proper, ArrayType)
    field = array.field
    if not proper.count and field is not None and field is field.parent.body.fields[-1]:
        return index >= 0
    return 0 <= index < (proper.count or 0)


def _member_step(
    fn: FunctionState, pointer: Value, container: Type, field: FieldDecl, parent: Step | None
) -> Step:
    record = field.parent
    step = Step(pointer, container, field.type, parent)
    index = fn.module.core.described_index(field)
    step.select_member(field, index)
    if record.is_union and not field.is_bit_field:
        step.kind, step.numbers = "union", [index]
        return step
    layout = fn.types.record(record)
    step.kind, step.element_type = "struct", layout.name
    step.numbers = [0 if record.is_union else layout.index[field], index]
    unit = min(layout.alignment, 8) * 8
    straddles = field.bit_offset % unit + field.bit_width > unit or layout.alignment > 8
    if field.is_bit_field and straddles and _loads_on_bpf(fn, pointer):
        # LLVM takes a bit-field's unit from this type's alignment, and gives up if it is too small.
        step.element_type, step.numbers = "{ i64 }", [0, index]
    return step


def _element_step(
    fn: FunctionState,
    pointer: Value,
    container: Type,
    selected: Type,
    index: int,
    parent: Step | None,
) -> Step:
    is_array = isinstance(container.proper, ArrayType)
    step = Step(pointer, container, selected, parent)
    step.select_element(index)
    step.kind, step.numbers = "array", [int(is_array), index]
    step.element_type = fn.types.memory(container if is_array else selected)
    return step


def _finish(fn: FunctionState, step: Step) -> Value:
    """Emits the step, whose relocation takes the place of its parent's."""
    core = fn.core
    result = chains.emit(fn, step)
    if step.base in core.fixed:
        core.fixed.add(result)
        return result
    if step.parent is not None and step.parent.relocation is not None:
        step.parent.relocation.superseded = True
    if step.root is not None:
        offset = step.bit_offset // 8
        kind = chains.FIELD_KINDS[chains.BYTE_OFFSET]
        step.relocation = core.record(step.root, step.indices, kind, offset)
        if max(offset, size_of(step.root)) > _LAST_DISPLACEMENT and fn.module.target.is_bpf:
            # LLVM would move the offset into the 16 bits of a load or store.
            result = hide(fn, step, result)
    core.steps[result] = step
    return result


def hide(fn: FunctionState, step: Step, result: Value) -> Value:
    """Passes the step's result through a barrier, which keeps its offset out of any access."""
    step.hidden = True
    return barrier(fn, result, result.type)


def barrier(fn: FunctionState, value: Value, type: str) -> Value:
    """The same register seen as `type`, with no instruction. LLVM cannot look through this."""
    attributes = fn.module.attributes(["nounwind", "willreturn", "memory(none)"])
    return fn.ir.compute(type, f'call {type} asm "", "=r,0"({value.typed}){attributes}')


def _with_static_offset(fn: FunctionState, place: Place) -> Place:
    if place.pointer.type != "ptr":
        return place
    marked = fn.intrinsic("llvm.preserve.static.offset", "ptr", [place.pointer])
    fn.core.fixed.add(marked)
    return Place(marked, place.type, place.alignment, place.declared)


def _by_relocated_size(fn: FunctionState, pointer: Value, record: Type, index: int) -> Value | None:
    """For an index that no access string can start with."""
    named = chains.with_a_name(record)
    if named is None or index == 0:
        return None
    size = fn.ir.resize(chains.type_info(fn, named, chains.TYPE_SIZE), 64, False)
    return fn.ir.element("", "i8", pointer, fn.ir.with_number("mul", size, index))


def _path_from_named(record: RecordDecl) -> list[FieldDecl]:
    """The members that lead to an unnamed record from a named one; empty if there is no way."""
    path: list[FieldDecl] = []
    while chains.with_a_name(record.type) is None:
        holder = _holder(record)
        if holder is None or not (path or holder.name):
            return []
        path.insert(0, holder)
        record = holder.parent
    return path


def _from_enclosing_record(
    fn: FunctionState, pointer: Value, path: list[FieldDecl]
) -> tuple[Step, Value]:
    """Reaches an unnamed record as a member of a named one, which starts that much earlier."""
    root = chains.with_a_name(path[0].parent.type)
    assert root is not None
    offset = chains.field_info(fn, _steps_along(fn, pointer, root, path), chains.BYTE_OFFSET)
    back = fn.ir.binary("sub", integer(64, 0), fn.ir.resize(offset, 64, False))
    step = _steps_along(fn, fn.ir.element("", "i8", pointer, back), root, path)
    step.lead = offset
    return step, chains.emit(fn, step, True)


def _steps_along(fn: FunctionState, start: Value, root: Type, path: list[FieldDecl]) -> Step:
    """Steps that are not emitted yet, taking the first element of each array on the way."""
    step = None
    container = root
    for field in path:
        step = _member_step(fn, start, container, field, step)
        container = field.type
        while isinstance(container.proper, ArrayType):
            step = _element_step(fn, start, container, element_of(container), 0, step)
            container = step.selected
    assert step is not None
    return step


def _holder(record: RecordDecl) -> FieldDecl | None:
    """The member that an unnamed record was defined for, unless that is a pointer."""
    for field in [] if record.enclosing is None else record.enclosing.body.fields:
        if base_element(field.type) is record.type:
            return field
    return None
