"""Loading and storing the scalar at a place."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast.layout import size_of
from cfront.ast.types import BOOL, AtomicType, Type
from cfront.codegen import atomics, bit_fields
from cfront.codegen.relocations import chains, places
from cfront.codegen.types import is_signed, scalar_type
from cfront.ir.values import Value

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState
    from cfront.codegen.place import Place


def load(fn: FunctionState, place: Place) -> Value:
    if place.bit_field is not None:
        value = bit_fields.load(fn, place)
    elif isinstance(place.type.proper, AtomicType):
        value = atomics.load(fn, place, atomics.SEQUENTIAL)
    else:
        value = plain_load(fn, place)
    return value if place.witness is None else places.witnessed(fn, value, place.witness)


def plain_load(fn: FunctionState, place: Place) -> Value:
    type = place.type
    tag = fn.module.aliasing.tag(place)
    if type.proper is BOOL and fn.module.optimizing:
        metadata = fn.module.metadata
        tag += f", !range {metadata.group(['i8 0', 'i8 2'])}, !noundef {metadata.group([])}"
    value = fn.ir.load(fn.types.memory(type), place.pointer, place.alignment, place.volatile, tag)
    return from_memory(fn, value, type)


def store(fn: FunctionState, place: Place, value: Value) -> Value:
    """Gives the value that the object then has."""
    chains.keep(fn, place.witness)
    if isinstance(place.type.proper, AtomicType):
        atomics.store(fn, place, value, atomics.SEQUENTIAL)
        return value
    return initialize(fn, place, value)


def initialize(fn: FunctionState, place: Place, value: Value) -> Value:
    """A store that need not be atomic."""
    if place.bit_field is not None:
        return bit_fields.store(fn, place, value)
    stored = to_memory(fn, value, place.type)
    tag = fn.module.aliasing.tag(place)
    fn.ir.store(stored, place.pointer, place.alignment, place.volatile, tag)
    return value


def to_memory(fn: FunctionState, value: Value, type: Type) -> Value:
    """`_Bool` and `_BitInt` are wider in memory than their values are."""
    if value.type[0] != "i":
        return value
    return fn.ir.resize(value, size_of(type) * 8, is_signed(type))


def from_memory(fn: FunctionState, value: Value, type: Type) -> Value:
    lowered = scalar_type(type)
    return value if lowered == value.type else fn.ir.cast("trunc", value, lowered)
