"""Clears the padding of a local record that has no initialiser.

A helper reads every byte of a map key, so two keys with equal members must be equal in their
padding too. Where the record's address goes nowhere, the optimiser drops these stores.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.layout import size_of
from cfront.ast.types import ArrayType, RecordType, Type
from cfront.codegen import memory

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState
    from cfront.codegen.place import Place

# No BPF stack is this large, so a larger object never reaches a helper.
_LARGEST_OBJECT: Final = 1 << 16


def clear(fn: FunctionState, place: Place) -> None:
    size = size_of(place.type)
    if size > _LARGEST_OBJECT:
        return
    holes = _padding_bits(place.type)
    marks = bytes([byte != 0 for byte in holes.to_bytes(size, "little")]) + b"\0" if holes else b""
    start = marks.find(1)
    while start >= 0:
        end = marks.find(0, start)
        memory.clear_range(fn, place, start, end)
        start = marks.find(1, end)


def _padding_bits(type: Type) -> int:
    """A bit for each bit of the object, in memory order, that may hold no member's value."""
    proper = type.proper
    if isinstance(proper, ArrayType):
        element = _padding_bits(proper.element) if proper.count else 0
        if not element:
            return 0
        repeated = element.to_bytes(size_of(proper.element), "little") * (proper.count or 0)
        return int.from_bytes(repeated, "little")
    if not isinstance(proper, RecordType):
        return 0
    body = proper.decl.body
    whole = (1 << body.size * 8) - 1
    # Only one member of a union is written, so a byte that any of them leaves out is padding.
    padding = 0 if proper.decl.is_union else whole
    for field in body.fields:
        if not field.is_bit_field:
            used = ((1 << size_of(field.type) * 8) - 1) & ~_padding_bits(field.type)
        else:
            used = (1 << field.bit_width) - 1 if field.name else 0
        if proper.decl.is_union:
            padding |= whole & ~used
        else:
            padding &= ~(used << field.bit_offset)
    return padding
