"""What is known about a register's value, and how arithmetic and comparisons change it.

This knows about as much as the kernel's verifier does and no more: a guard that the verifier
cannot see through guards nothing. So division, negation and byte swaps give an unknown value.
"""

import operator
from collections.abc import Callable
from typing import Final

from cfront.tools.check import instructions as bpf

# A kind and an inclusive range. These are plain tuples because a run makes millions of them.
Value = tuple[int, int, int]

NUMBER: Final = 0  # unsigned
STACK: Final = 1  # a stack address; unless the range is one address, it may also be anything else
CONSTANTS: Final = 2  # an address in the object's read-only data
FUNCTION: Final = 3  # the range holds indices of instructions
NOT_NULL: Final = 4
MISSING_SYMBOL: Final = 5  # null, and the range holds the instruction that loaded it

MAX: Final = (1 << 64) - 1
FRAME_SPAN: Final = 1 << 16  # frame n holds the stack addresses up to (n + 1) * FRAME_SPAN
UNKNOWN: Final[Value] = (NUMBER, 0, MAX)
ZERO: Final[Value] = (NUMBER, 0, 0)
POINTER: Final[Value] = (NOT_NULL, 0, 0)

_ON_CONSTANTS: Final[dict[int, Callable[[int, int], int]]] = {
    bpf.ADD: operator.add,
    bpf.SUB: operator.sub,
    bpf.MUL: operator.mul,
    bpf.OR: operator.or_,
    bpf.AND: operator.and_,
    bpf.XOR: operator.xor,
}
# Each ordering as "a < b" or "a <= b": whether to swap the operands, is it strict, is it signed.
_ORDERINGS: Final = {
    bpf.JLT: (False, True, False),
    bpf.JLE: (False, False, False),
    bpf.JGT: (True, True, False),
    bpf.JGE: (True, False, False),
    bpf.JSLT: (False, True, True),
    bpf.JSLE: (False, False, True),
    bpf.JSGT: (True, True, True),
    bpf.JSGE: (True, False, True),
}


def constant(number: int) -> Value:
    return (NUMBER, number & MAX, number & MAX)


def any_number(bits: int) -> Value:
    return (NUMBER, 0, (1 << bits) - 1)


def frame_top(address: int) -> int:
    return -(-address // FRAME_SPAN) * FRAME_SPAN


def somewhere_above(pointer: Value) -> Value:
    """A stack address that is no lower than `pointer`, and is not known exactly."""
    return (STACK, min(pointer[1], frame_top(pointer[2]) - 1), frame_top(pointer[2]))


def join(old: Value, new: Value, widen: bool = False) -> Value:
    """A value that covers both. With `widen` a range that grows grows fully, so loops end."""
    kind, low, high = old
    if kind != new[0]:
        if STACK in (kind, new[0]):
            return somewhere_above(old if kind == STACK else new)
        return UNKNOWN
    if low <= new[1] and new[2] <= high:
        return old
    if not widen or kind == FUNCTION:
        return (kind, min(low, new[1]), max(high, new[2]))
    if kind == NUMBER:
        return (kind, low if low <= new[1] else 0, high if new[2] <= high else MAX)
    if kind == STACK:
        bottom = low if low <= new[1] else frame_top(new[1]) - FRAME_SPAN + 1
        return (kind, bottom, frame_top(max(high, new[2])))
    return POINTER if kind == CONSTANTS else UNKNOWN


def truncate(value: Value, bits: int) -> Value:
    """The low bits as a number."""
    kind, low, high = value
    if kind == MISSING_SYMBOL:
        return ZERO
    if kind != NUMBER or low >> bits != high >> bits:
        return any_number(bits)
    mask = (1 << bits) - 1
    return (NUMBER, low & mask, high & mask)


def sign_extend(value: Value, bits: int) -> Value:
    low, high = _signed_range(truncate(value, bits), bits)
    return _fit(low, high, 64)


def _signed_range(number: Value, bits: int) -> tuple[int, int]:
    _, low, high = number
    half = 1 << (bits - 1)
    if high < half:
        return low, high
    return (low - 2 * half, high - 2 * half) if low >= half else (-half, half - 1)


def _fit(low: int, high: int, bits: int) -> Value:
    return truncate((NUMBER, low, high), bits)


def compute(operation: int, left: Value, right: Value, bits: int) -> Value:
    """The result of a 32- or 64-bit arithmetic instruction other than a move."""
    if (left[0] or right[0]) and bits == 64 and operation in (bpf.ADD, bpf.SUB):
        if left[0] == NUMBER and operation == bpf.ADD:
            left, right = right, left
        if left[0] != NUMBER and right[0] == NUMBER:
            return _move_pointer(left, right, operation == bpf.SUB)
    left, right = truncate(left, bits), truncate(right, bits)
    _, low, high = left
    _, other_low, other_high = right
    if low == high and other_low == other_high and operation in _ON_CONSTANTS:
        result = _ON_CONSTANTS[operation](low, other_low)
        return _fit(result, result, bits)
    if operation == bpf.ADD:
        return _fit(low + other_low, high + other_high, bits)
    if operation == bpf.SUB:
        return _fit(low - other_high, high - other_low, bits)
    if operation == bpf.MUL:
        return _fit(low * other_low, high * other_high, bits)
    if operation == bpf.AND:
        return (NUMBER, 0, min(high, other_high))
    if operation in (bpf.OR, bpf.XOR):
        least = max(low, other_low) if operation == bpf.OR else 0
        return (NUMBER, least, (1 << max(high, other_high).bit_length()) - 1)
    if other_low == other_high < bits:
        return _shift(operation, left, other_low, bits)
    return any_number(bits)


def _shift(operation: int, number: Value, count: int, bits: int) -> Value:
    if operation == bpf.LSH:
        return _fit(number[1] << count, number[2] << count, bits)
    if operation == bpf.RSH:
        return (NUMBER, number[1] >> count, number[2] >> count)
    if operation == bpf.ARSH:
        low, high = _signed_range(number, bits)
        return _fit(low >> count, high >> count, bits)
    return any_number(bits)


def _move_pointer(pointer: Value, distance: Value, backwards: bool) -> Value:
    kind, low, high = pointer
    if kind not in (STACK, CONSTANTS):
        return pointer if kind in (NOT_NULL, MISSING_SYMBOL) else UNKNOWN
    least, most = _signed_range(distance, 64)
    if backwards:
        least, most = -most, -least
    if kind == CONSTANTS:
        return (kind, low + least, high + most)
    # The verifier keeps a stack address inside its frame. An unbounded index counts upwards.
    top = frame_top(high)
    bottom = frame_top(low) - FRAME_SPAN + 1
    if least <= -FRAME_SPAN and not backwards:
        least = 0
    return (kind, min(max(low + least, bottom), top), max(min(high + most, top), bottom))


def assume(
    operation: int, holds: bool, left: Value, right: Value, bits: int
) -> tuple[Value, Value] | None:
    """The operands on the branch where a comparison holds, or fails. None if it never does."""
    if operation in (bpf.JEQ, bpf.JNE) and bits == 64:
        non_null = (CONSTANTS, NOT_NULL)
        if (left[0] in non_null and right == ZERO) or (right[0] in non_null and left == ZERO):
            return None if holds == (operation == bpf.JEQ) else (left, right)
    first, second = truncate(left, bits), truncate(right, bits)
    narrowed = _assume_numbers(operation, holds, first, second, bits)
    if narrowed is None:
        return None
    # Nothing is learnt about a pointer, or about a register with bits outside the comparison.
    return (narrowed[0] if first == left else left, narrowed[1] if second == right else right)


def _assume_numbers(
    operation: int, holds: bool, left: Value, right: Value, bits: int
) -> tuple[Value, Value] | None:
    if operation in _ORDERINGS:
        swap, strict, signed = _ORDERINGS[operation]
        if not holds:
            swap, strict = not swap, not strict
        smaller, larger = (right, left) if swap else (left, right)
        pair = _assume_less(smaller, larger, int(strict), bits if signed else 0)
        return (pair[1], pair[0]) if pair and swap else pair
    if operation == bpf.JSET:
        _, low, high = compute(bpf.AND, left, right, bits)
        return (left, right) if (high if holds else not low) else None
    if operation not in (bpf.JEQ, bpf.JNE):  # may_goto
        return left, right
    if holds == (operation == bpf.JEQ):
        common = (NUMBER, max(left[1], right[1]), min(left[2], right[2]))
        return (common, common) if common[1] <= common[2] else None
    if left == right and left[1] == left[2]:
        return None
    return _without(left, right), _without(right, left)


def _assume_less(
    smaller: Value, larger: Value, margin: int, signed_bits: int
) -> tuple[Value, Value] | None:
    low, high = _signed_range(smaller, signed_bits) if signed_bits else smaller[1:]
    other_low, other_high = _signed_range(larger, signed_bits) if signed_bits else larger[1:]
    if low + margin > other_high:
        return None
    bits = signed_bits or 64
    return (
        _narrower(smaller, _fit(low, min(high, other_high - margin), bits)),
        _narrower(larger, _fit(max(other_low, low + margin), other_high, bits)),
    )


def _narrower(known: Value, learnt: Value) -> Value:
    return learnt if known[1] <= learnt[1] and learnt[2] <= known[2] else known


def _without(number: Value, excluded: Value) -> Value:
    _, low, high = number
    if excluded[1] != excluded[2]:
        return number
    return (NUMBER, low + (low == excluded[1]), high - (high == excluded[1]))
