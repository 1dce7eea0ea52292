"""Builds chains of steps, with roots and indices that a loader can look up."""

from __future__ import annotations

from typing import Final

from cfront.analysis.relocations.plan import Path, Step, Window
from cfront.analysis.relocations.records import Records
from cfront.ast.declarations import FieldDecl, RecordDecl, TypedefDecl
from cfront.ast.layout import alignment_of, size_of
from cfront.ast.types import (
    ArrayType,
    EnumType,
    IntType,
    PointerType,
    RecordType,
    Sugar,
    Type,
    TypedefType,
    as_record,
    base_element,
    element_of,
    pointee_of,
)

LAST_INDEX: Final = 0x7FFFFFFF


def member(parent: Step | None, container: Type, field: FieldDecl) -> Step:
    fields = field.parent.body.fields
    unnumbered = [each for each in fields[: field.index] if each.bit_width >= 0 and not each.name]
    step = Step(parent, container, field.type, field.index - len(unnumbered))
    step.field = field
    step.bit_field = field if field.is_bit_field else None
    if parent is not None and parent.root is not None:
        return _extend(step, parent, field.bit_offset)
    step.root, step.indices, step.bit_offset = container, [0, step.index], field.bit_offset
    return step


def element(parent: Step | None, container: Type, index: int) -> Step:
    step = Step(parent, container, pointee_of(container) or element_of(container), index)
    if parent is not None and parent.root is not None:
        return _extend(step, parent, index * step.size * 8)
    # Indices in front of the first record add up to the first number of the access string.
    step.bit_offset = index * step.size * 8 + (0 if parent is None else parent.bit_offset)
    record = as_record(step.selected)
    if record is not None:
        step.root, step.indices = record.type, [step.bit_offset // (step.size * 8 or 1)]
    return step


def _extend(step: Step, parent: Step, bits: int) -> Step:
    step.root, step.lead = parent.root, parent.lead
    step.indices = [*parent.indices, step.index]
    step.bit_offset = parent.bit_offset + bits
    return step


def first_member(container: Type, field: FieldDecl) -> Step | None:
    """The start of a chain; None if no name leads to the record."""
    if field.is_bit_field and field.parent.name:
        container = field.parent.type  # as in clang, so the kernel need not have the typedef
    named = with_a_name(container)
    if named is not None:
        return member(None, named, field)
    lead = as_member(field.parent)
    if lead is None:
        return None
    step = member(lead, lead.selected, field)
    step.lead = lead
    return step


def as_member(record: RecordDecl) -> Step | None:
    """The member that an unnamed record was defined for, or that member's first element."""
    for field in [] if record.enclosing is None else record.enclosing.body.fields:
        if base_element(field.type) is record.type:
            step = first_member(field.parent.type, field)
            while step is not None and isinstance(step.selected.proper, ArrayType):
                step = element(step, step.selected, 0)
            return step
    return None


def along(records: Records, type: Type, path: Path) -> Step | None:
    """Follows a path into an object of this type, from the first record on it that moves."""
    step: Step | None = None
    for each in path:
        if isinstance(each, int):
            step, type = step and element(step, type, each), element_of(type)
        elif step is not None:
            step, type = member(step, type, each), each.type
        else:
            step, type = first_member(type, each) if records.moves(each.parent) else None, each.type
    return step


def is_resized_by_loader(type: Type) -> bool:
    """Whether libbpf gives a load or a store of such a member the size it has in the kernel."""
    proper = type.proper
    return isinstance(proper, PointerType) or (isinstance(proper, IntType) and not proper.signed)


def is_within(array: Step, index: int) -> bool:
    """libbpf refuses an index past the end, except in a flexible array at the end of a record."""
    proper = array.selected.proper
    assert isinstance(proper, ArrayType)
    field = array.field
    if not proper.count and field is not None and field is field.parent.body.fields[-1]:
        return index >= 0
    return 0 <= index < (proper.count or 0)


def relocation_root(type: Type) -> Type:
    """What a relocation names: the outermost typedef, or else the type itself."""
    while isinstance(type, Sugar) and not isinstance(type, TypedefType):
        type = type.inner
    return type


def with_a_name(type: Type) -> Type | None:
    """The type, or a typedef of it that `typeof` or the like had hidden; None if it has no name."""
    root = relocation_root(type)
    if isinstance(root, (RecordType, EnumType)) and not root.decl.name:
        name = root.decl.typedef_name
        return TypedefDecl(root.decl.loc, name, root).named_type if name else None
    return type


def is_too_wide(step: Step) -> bool:
    """Whether it is a bit-field that lies within no 8 aligned bytes, as libbpf needs."""
    field = step.bit_field
    if field is None:
        return False
    return max(step.bit_offset % 64, field.bit_offset % 64) + field.bit_width > 64 or step.size > 8


def window(step: Step, in_buffer: bool, in_context: bool) -> Window:
    """Any window gives the right bits. This picks one that the verifier accepts.

    A buffer may be used without CAP_PERFMON, so no access may be wider than the field needs, even
    on a dead branch. A kernel object must be read in one access that takes in no other member, and
    a context allows no arithmetic on its pointer.
    """
    field = step.bit_field
    assert field is not None and step.root is not None
    first, last = step.bit_offset // 8, (step.bit_offset + field.bit_width - 1) // 8
    unit = max(step.size, _size_for(first ^ last))
    is_packed = min(field.parent.body.alignment, alignment_of(step.root)) < unit
    if in_buffer and is_packed:
        return Window(1, last % unit + 1, 0)
    fields = field.parent.body.fields
    if in_buffer:
        start = field.bit_offset - field.bit_offset % (8 * unit)
        ends = [each.bit_offset + each.bit_width - start for each in fields if each.is_bit_field]
        end = max([last % unit * 8 + 1] + [each for each in ends if each <= 8 * unit])
        return Window(_size_for((end - 1) // 8), 1, 0)
    if in_context or unit == 1:
        return Window(0, 0, 0 if in_context else 8)
    aligned = _size_for(first ^ last)
    start = field.bit_offset // 8 // aligned * aligned
    others = [] if field.parent.is_union else fields[: field.index]
    overlaps = any(
        [
            not each.is_bit_field and each.bit_offset // 8 + size_of(each.type) > start
            for each in others
        ]
    )
    return Window(0, 0, 1 if is_packed or overlaps else min(aligned, 4))


def _size_for(last_byte: int) -> int:
    return 1 << last_byte.bit_length()
