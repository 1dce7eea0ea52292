"""Sizes, alignments and the places of members, by the System V rules that clang follows."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import FieldDecl, RecordDecl
from cfront.ast.node import Decl
from cfront.ast.types import (
    POINTER_SIZE,
    ArrayType,
    AtomicType,
    ComplexType,
    EnumType,
    FloatType,
    IntType,
    PointerType,
    RecordType,
    Type,
    VectorType,
)


def round_up(value: int, multiple: int) -> int:
    return (value + multiple - 1) // multiple * multiple


def size_of(type: Type) -> int:
    """In bytes. As in GNU C, `void` and functions have size 1; `[]` has size 0."""
    proper = type.proper
    if isinstance(proper, IntType):
        return proper.size
    if isinstance(proper, PointerType):
        return POINTER_SIZE
    if isinstance(proper, RecordType):
        return proper.decl.body.size if proper.decl.is_defined else 0
    if isinstance(proper, ArrayType):
        return size_of(proper.element) * (proper.count or 0)
    if isinstance(proper, EnumType):
        integer = proper.decl.integer_type
        return 0 if integer is None else integer.size
    if isinstance(proper, FloatType):
        return proper.size
    if isinstance(proper, ComplexType):
        return 2 * size_of(proper.element)
    if isinstance(proper, VectorType):
        return _next_power_of_two(proper.count * size_of(proper.element))
    if isinstance(proper, AtomicType):
        size = size_of(proper.value)
        return _next_power_of_two(size) if size <= _WIDEST_ATOMIC else size
    return 1


def alignment_of(type: Type) -> int:
    if type.forced_alignment:
        return type.forced_alignment
    proper = type.proper
    if isinstance(proper, IntType):
        return min(proper.size, 8) if proper.is_bit_precise else proper.size
    if isinstance(proper, RecordType):
        return proper.decl.body.alignment if proper.decl.is_defined else 1
    if isinstance(proper, (ArrayType, ComplexType)):
        return alignment_of(proper.element)
    if isinstance(proper, EnumType):
        return proper.decl.requested_alignment or max(size_of(proper), 1)
    if isinstance(proper, AtomicType) and size_of(proper) > _WIDEST_ATOMIC:
        return alignment_of(proper.value)
    return size_of(proper)


def declared_alignment(decl: Decl) -> int:
    """Of a variable or a member, as `__alignof__` gives it."""
    if isinstance(decl, FieldDecl):
        return _field_alignment(decl, decl.parent.has("packed"))
    return decl.requested_alignment or alignment_of(decl.type)


def lay_out(record: RecordDecl) -> None:
    """Places the fields, and sets the size and alignment, once the record's attributes are in."""
    body = record.body
    packed = record.has("packed")
    end = 0  # in bits
    alignment = 1
    for field in body.fields:
        start = 0 if record.is_union else end
        field_alignment = _field_alignment(field, packed)
        if field.bit_width < 0:
            field.bit_offset = round_up(start, field_alignment * 8)
            end = max(end, field.bit_offset + size_of(field.type) * 8)
        else:
            field.bit_offset = _place_bit_field(field, start, packed or field.has("packed"))
            end = max(end, field.bit_offset + field.bit_width)
            if not field.name:
                continue
        alignment = max(alignment, field_alignment)
    body.alignment = max(alignment, record.requested_alignment)
    body.size = round_up(end, body.alignment * 8) // 8


def _field_alignment(field: FieldDecl, record_is_packed: bool) -> int:
    limit = field.parent.body.max_field_alignment
    packed = record_is_packed or field.has("packed")
    # For a bit-field, `#pragma pack` overrides the attribute.
    natural = 1 if packed and not (limit and field.bit_width >= 0) else alignment_of(field.type)
    alignment = max(natural, field.requested_alignment)
    return min(alignment, limit) if limit else alignment


def _place_bit_field(field: FieldDecl, start: int, packed: bool) -> int:
    limit = field.parent.body.max_field_alignment * 8
    requested = field.requested_alignment * 8
    unit = max(alignment_of(field.type) * 8, requested)
    if field.bit_width == 0:
        return round_up(start, unit)
    if not packed and not limit and start % unit + field.bit_width > size_of(field.type) * 8:
        return round_up(start, unit)
    if requested and (not limit or requested <= limit):
        return round_up(start, requested)
    return start


def _next_power_of_two(size: int) -> int:
    return 1 << max(size - 1, 0).bit_length()


_WIDEST_ATOMIC: Final = 16
