"""Reads and writes a bit-field wherever the loader says it is.

The loader gives the offset of the field's storage unit and two shift counts. Loading that whole
unit can overlap a neighbouring member or pass the end of a packet, which the verifier refuses. So
the code works out where the field starts, and accesses the fewest bytes from there that hold it.
The verifier knows all these numbers, and removes the branches that are not taken.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import FieldDecl
from cfront.ast.layout import size_of
from cfront.ast.types import BOOL, as_integer
from cfront.codegen.core import chains
from cfront.codegen.core.chains import Step
from cfront.codegen.core.messages import BIT_FIELD_TOO_WIDE
from cfront.codegen.messages import Refusal
from cfront.codegen.place import Place
from cfront.ir.values import Value, integer

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState

_SIZES: Final = (1, 2, 4, 8)
_BYTEWISE: Final = 0  # in place of an alignment: touch each byte by itself


class _Window:
    """The bytes from `pointer` on, seen as an i64 in the target's byte order.

    Shifting that number `left` and then `right` gives the field. `spare` counts the bits of the
    eight bytes that lie after the field's end.
    """

    def __init__(self, fn: FunctionState, place: Place, step: Step) -> None:
        assert step.relocation is not None
        fn.core.expr = step.relocation.expr
        check_width(fn, step)
        self.fn: Final = fn
        self.ir: Final = fn.ir
        self.volatile: Final = place.volatile
        self.big_endian: Final = fn.module.target.big_endian
        self.alignment: Final = _start_alignment(fn, step)
        ir = self.ir
        left = self._info(step, chains.LEFT_SHIFT)
        self.right: Final = self._info(step, chains.RIGHT_SHIFT)
        self.pointer = place.pointer
        self._done: Final = ir.new_name("bits")
        self._next = ""
        if self.big_endian:
            unit_bits = ir.with_number("shl", self._info(step, chains.BYTE_SIZE), 3)
            left = ir.with_number("sub", ir.binary("add", left, unit_bits), 64)
        if self.alignment < 8:
            first_bit = left if self.big_endian else ir.binary("sub", self.right, left)
            skipped = ir.with_number("and", first_bit, -8 * (self.alignment or 1))
            self.pointer = ir.element("", "i8", self.pointer, ir.with_number("lshr", skipped, 3))
            left = ir.binary("sub" if self.big_endian else "add", left, skipped)
        self.left: Final = left
        self.spare: Final = ir.binary("sub", self.right, left) if self.big_endian else left

    def pieces(self) -> list[tuple[int, int]]:
        """The (offset, size) of each access that may be needed."""
        if self.alignment == _BYTEWISE:
            return [(offset, 1) for offset in range(8)]
        return [(0, size) for size in _SIZES]

    def enter(self, size: int) -> None:
        """Starts the code for a piece. A whole window is tested first, a byte afterwards."""
        self._next = self.ir.new_name("wider")
        if self.alignment != _BYTEWISE and size < 8:
            here = self.ir.new_name("fits")
            self.ir.branch(self._fits(size), here, self._next)
            self.ir.start(here)

    def leave(self, end: int) -> None:
        """Goes on to the next piece's code, or after the last to where all of them meet."""
        if self.alignment == _BYTEWISE and end < 8:
            self.ir.branch(self._fits(end), self._done, self._next)
        else:
            self.ir.jump(self._done)
        self.ir.start(self._next if end < 8 else self._done)

    def _fits(self, size: int) -> Value:
        return self.ir.compare("icmp uge", self.spare, integer(64, 64 - 8 * size))

    def load(self, offset: int, size: int) -> Value:
        ir = self.ir
        piece = ir.load(f"i{size * 8}", ir.offset(self.pointer, offset), size, self.volatile)
        shift = self._position(offset, size)
        wide = ir.resize(piece, 64, False)
        return ir.with_number("shl", wide, shift) if shift else wide

    def store(self, offset: int, size: int, bits: Value) -> None:
        ir = self.ir
        shift = self._position(offset, size)
        piece = ir.resize(ir.with_number("lshr", bits, shift) if shift else bits, size * 8, False)
        ir.store(piece, ir.offset(self.pointer, offset), size, self.volatile)

    def _position(self, offset: int, size: int) -> int:
        return 8 * (8 - offset - size if self.big_endian else offset)

    def _info(self, step: Step, kind: int) -> Value:
        return self.ir.resize(chains.field_info(self.fn, step, kind), 64, False)


def applies(fn: FunctionState, place: Place, step: Step) -> bool:
    """The first unit of a plain record shares its address with the step that led to the record."""
    return step.field is place.bit_field and fn.module.target.is_bpf


def load(fn: FunctionState, place: Place, step: Step) -> Value:
    window = _Window(fn, place, step)
    ir = fn.ir
    incoming: list[tuple[Value, str]] = []
    for offset, size in window.pieces():
        window.enter(size)
        bits = window.load(offset, size)
        if offset:
            bits = ir.binary("or", incoming[-1][0], bits)
        incoming.append((bits, ir.block))
        window.leave(offset + size)
    return _extract(window, ir.binary("shl", ir.phi(incoming), window.left), place)


def store(fn: FunctionState, place: Place, step: Step, value: Value) -> Value:
    """Gives the value that the field then has."""
    window = _Window(fn, place, step)
    ir = fn.ir
    at_top = ir.binary("shl", ir.resize(value, 64, False), window.right)
    new_bits = ir.binary("lshr", at_top, window.left)
    mask = ir.binary("lshr", ir.binary("shl", integer(64, -1), window.right), window.left)
    others = ir.with_number("xor", mask, -1)
    for offset, size in window.pieces():
        window.enter(size)
        kept = ir.binary("and", window.load(offset, size), others)
        window.store(offset, size, ir.binary("or", kept, new_bits))
        window.leave(offset + size)
    return _extract(window, at_top, place)


def check_width(fn: FunctionState, step: Step) -> None:
    field = step.field
    assert field is not None
    start = max(step.bit_offset % 64, field.bit_offset % 64)
    if start + field.bit_width > 64 or size_of(field.type) > 8:
        raise Refusal(BIT_FIELD_TOO_WIDE, fn.core.expr.loc, field)


def _extract(window: _Window, at_top: Value, place: Place) -> Value:
    ir = window.ir
    type = as_integer(place.type)
    assert type is not None
    value = ir.binary("ashr" if type.signed else "lshr", at_top, window.right)
    if type is BOOL:
        return ir.compare("icmp ne", value, integer(64, 0))
    return ir.resize(value, type.bits, type.signed)


def _start_alignment(fn: FunctionState, step: Step) -> int:
    """To what multiple of bytes, within its unit, the start of an access is rounded down.

    Any answer gives the right value. This picks the one that the verifier is likeliest to accept,
    taking the local layout as a guess at the target's.
    """
    field = step.field
    assert field is not None and step.root is not None
    on_stack = fn.ir.is_alloca(step.start)
    if not on_stack and fn.module.core.is_context(step.root):
        return 8  # no arithmetic is allowed on the pointer, so the access starts at the unit
    if _is_packed(step):
        # The unit may reach past the record, and a variable may lie at any address.
        return _BYTEWISE if on_stack or field.bit_width > 9 else 1
    if on_stack:
        return 4  # every access must be aligned
    first, last = field.bit_offset // 8, (field.bit_offset + field.bit_width - 1) // 8
    aligned = _size_for(first ^ last)
    exact = _size_for(last - first)
    if _overlaps_member(field, first - first % aligned) and first + exact <= field.parent.body.size:
        return 1
    return min(max(aligned, _size_for((field.bit_width - 1) // 8)), 4)


def _size_for(last_byte: int) -> int:
    return 1 << last_byte.bit_length()


def _is_packed(step: Step) -> bool:
    field = step.field
    assert field is not None and step.root is not None
    size = size_of(field.type)
    start = step.bit_offset - field.bit_offset
    return field.parent.body.alignment < size or start % (size * 8) != 0


def _overlaps_member(field: FieldDecl, start: int) -> bool:
    """In a kernel object, a load may cover several bit-fields, but no other member with them."""
    return not field.parent.is_union and any(
        not earlier.is_bit_field and earlier.bit_offset // 8 + size_of(earlier.type) > start
        for earlier in field.parent.body.fields[: field.index]
    )
