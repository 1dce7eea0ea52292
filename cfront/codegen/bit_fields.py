"""Reading and writing a bit-field through its access unit."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.codegen import verifier_marks
from cfront.codegen.relocations import bit_fields as relocated
from cfront.codegen.sequences import READS, READS_VOLATILE, WRITES, sequence
from cfront.codegen.types import is_signed, scalar_type
from cfront.ir.values import Value, width_of

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState
    from cfront.codegen.place import Place


def _geometry(fn: FunctionState, place: Place) -> tuple[int, int, int]:
    """The unit's width, the bits below the field in it, and the field's width."""
    field = place.bit_field
    assert field is not None
    unit = fn.types.unit(field)
    bits = unit.size * 8
    before = field.bit_offset - unit.offset * 8
    below = bits - before - field.bit_width if fn.module.target.big_endian else before
    return bits, below, field.bit_width


def load(fn: FunctionState, place: Place) -> Value:
    if place.origin is not None and place.origin[1].window is not None:
        route, effect = place.origin[1], READS_VOLATILE if place.volatile else READS
        return sequence(fn, effect, [place.pointer], lambda: relocated.load(fn, place, route))
    ir = fn.ir
    bits, below, width = _geometry(fn, place)
    above = bits - below - width
    signed = is_signed(place.type)
    value = ir.load(f"i{bits}", place.pointer, place.alignment, place.volatile)
    if signed:
        if above:
            value = ir.with_number("shl", value, above)
        if above + below:
            value = ir.with_number("ashr", value, above + below)
    else:
        if below:
            value = ir.with_number("lshr", value, below)
        if above:
            value = ir.with_number("and", value, (1 << width) - 1)
    value = ir.resize(value, int(scalar_type(place.type)[1:]), signed)
    return verifier_marks.of_bit_field(fn, place.bit_field, value)


def store(fn: FunctionState, place: Place, value: Value) -> Value:
    """Gives the value that the field then has."""
    if place.origin is not None and place.origin[1].window is not None:
        route, inputs = place.origin[1], [place.pointer, value]
        return sequence(fn, WRITES, inputs, lambda: relocated.store(fn, place, route, value))
    ir = fn.ir
    bits, below, width = _geometry(fn, place)
    mask = (1 << width) - 1
    signed = is_signed(place.type)
    kept = unit = ir.resize(value, bits, False)
    if width < bits:
        old = ir.load(f"i{bits}", place.pointer, place.alignment, place.volatile)
        kept = ir.with_number("and", kept, mask)
        placed = ir.with_number("shl", kept, below) if below else kept
        unit = ir.binary("or", ir.with_number("and", old, ~(mask << below)), placed)
    ir.store(unit, place.pointer, place.alignment, place.volatile)
    if signed and width < bits:
        kept = ir.with_number("ashr", ir.with_number("shl", kept, bits - width), bits - width)
    return ir.resize(kept, width_of(value), signed)
