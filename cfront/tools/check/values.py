"""What is known about a register's value, and how arithmetic and comparisons change it.

This knows about as much as the kernel's verifier does and no more: a guard that the verifier
cannot see through guards nothing. So division, negation and byte swaps give an unknown value.
"""

from typing import Final

from cfront.bpf import instructions as bpf

# A kind, an inclusive range, and for a number the bits known to be 1 and those known to be 0 (which
# need not repeat what the range implies). These are plain tuples because a run makes millions.
Value = tuple[int, int, int, int, int]

NUMBER: Final = 0  # unsigned
STACK: Final = 1  # a stack address; unless the range is one address, it may also be anything else
CONSTANTS: Final = 2  # an address in the object's read-only data
FUNCTION: Final = 3  # the range holds indices of instructions
NOT_NULL: Final = 4
MISSING_SYMBOL: Final = 5  # null, and the range holds the instruction that loaded it

MAX: Final = (1 << 64) - 1
FRAME_SPAN: Final = 1 << 16  # frame n holds the stack addresses up to (n + 1) * FRAME_SPAN
UNKNOWN: Final[Value] = (NUMBER, 0, MAX, 0, 0)
ZERO: Final[Value] = (NUMBER, 0, 0, 0, 0)
POINTER: Final[Value] = (NOT_NULL, 0, 0, 0, 0)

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
    return (NUMBER, number & MAX, number & MAX, 0, 0)


def between(low: int, high: int) -> Value:
    return (NUMBER, low, high, 0, 0)


def any_number(bits: int) -> Value:
    return (NUMBER, 0, (1 << bits) - 1, 0, 0)


def address(kind: int, at: int) -> Value:
    return (kind, at, at, 0, 0)


def frame_top(at: int) -> int:
    return -(-at // FRAME_SPAN) * FRAME_SPAN


def somewhere_above(pointer: Value) -> Value:
    """A stack address that is no lower than `pointer`, and is not known exactly."""
    top = frame_top(pointer[2])
    return (STACK, min(pointer[1], top - 1), top, 0, 0)


def _number(low: int, high: int, ones: int = 0, zeros: int = 0) -> Value:
    """Its range is empty if the facts contradict each other."""
    low, high = max(low, ones), min(high, MAX ^ zeros)
    return (NUMBER, low, high, 0, 0) if low == high else (NUMBER, low, high, ones, zeros)


def _known_bits(number: Value) -> tuple[int, int]:
    """Ones and zeros, with the leading bits that both ends of the range share."""
    _, low, high, ones, zeros = number
    shared = MAX & -1 << (low ^ high).bit_length()
    return ones | low & shared, zeros | ~low & shared


def join(old: Value, new: Value, widen: bool = False) -> Value:
    """A value that covers both. With `widen` a range that grows grows fully, so loops end."""
    kind, low, high, ones, zeros = old
    if kind != new[0]:
        if STACK in (kind, new[0]):
            return somewhere_above(old if kind == STACK else new)
        return UNKNOWN
    if ones or zeros:
        new_ones, new_zeros = _known_bits(new)
        ones, zeros = ones & new_ones, zeros & new_zeros
    if (low <= new[1] and new[2] <= high) or not widen or kind == FUNCTION:
        return (kind, min(low, new[1]), max(high, new[2]), ones, zeros)
    if kind == NUMBER:
        return (kind, low if low <= new[1] else 0, high if new[2] <= high else MAX, 0, 0)
    if kind == STACK:
        bottom = low if low <= new[1] else frame_top(new[1]) - FRAME_SPAN + 1
        return (kind, bottom, frame_top(max(high, new[2])), 0, 0)
    return POINTER if kind == CONSTANTS else UNKNOWN


def truncate(value: Value, bits: int) -> Value:
    """The low bits as a number."""
    kind, low, high, ones, zeros = value
    if kind != NUMBER:
        return ZERO if kind == MISSING_SYMBOL else any_number(bits)
    return _fit(low, high, bits, ones, zeros) if high >> bits else value


def sign_extend(value: Value, bits: int) -> Value:
    narrow = truncate(value, bits)
    low, high = _signed_range(narrow, bits)
    return _fit(low, high, 64, narrow[3], narrow[4] & (1 << bits) - 1)


def _signed_range(number: Value, bits: int) -> tuple[int, int]:
    _, low, high, _, _ = number
    half = 1 << (bits - 1)
    if high < half:
        return low, high
    return (low - 2 * half, high - 2 * half) if low >= half else (-half, half - 1)


def _fit(low: int, high: int, bits: int, ones: int = 0, zeros: int = 0) -> Value:
    """A range of any integers, wrapped around to `bits`."""
    mask = (1 << bits) - 1
    low, high = (low & mask, high & mask) if low >> bits == high >> bits else (0, mask)
    return _number(low, high, ones & mask, zeros & mask)


def compute(operation: int, left: Value, right: Value, bits: int) -> Value:
    """The result of a 32- or 64-bit arithmetic instruction other than a move."""
    if (left[0] or right[0]) and bits == 64 and operation in (bpf.ADD, bpf.SUB):
        if left[0] == NUMBER and operation == bpf.ADD:
            left, right = right, left
        if left[0] != NUMBER and right[0] == NUMBER:
            return _move_pointer(left, right, operation == bpf.SUB)
    left, right = truncate(left, bits), truncate(right, bits)
    _, low, high, _, _ = left
    _, other_low, other_high, _, _ = right
    if operation == bpf.ADD:
        return _fit(low + other_low, high + other_high, bits)
    if operation == bpf.SUB:
        return _fit(low - other_high, high - other_low, bits)
    if operation == bpf.MUL:
        return _fit(low * other_low, high * other_high, bits)
    if operation in (bpf.AND, bpf.OR, bpf.XOR):
        return _bitwise(operation, left, right)
    if other_low == other_high < bits:
        return _shift(operation, left, other_low, bits)
    return any_number(bits)


def _bitwise(operation: int, left: Value, right: Value) -> Value:
    ones, zeros = _known_bits(left)
    other_ones, other_zeros = _known_bits(right)
    if operation == bpf.AND:
        return _number(0, min(left[2], right[2]), ones & other_ones, zeros | other_zeros)
    if operation == bpf.OR:
        return _number(max(left[1], right[1]), MAX, ones | other_ones, zeros & other_zeros)
    differ = ones & other_zeros | zeros & other_ones
    return _number(0, MAX, differ, ones & other_ones | zeros & other_zeros)


def _shift(operation: int, number: Value, count: int, bits: int) -> Value:
    _, low, high, _, _ = number
    ones, zeros = _known_bits(number)
    if operation == bpf.LSH:
        return _fit(low << count, high << count, bits, ones << count, (zeros + 1 << count) - 1)
    if operation == bpf.ARSH:
        low, high = _signed_range(number, bits)
    elif operation != bpf.RSH:
        return any_number(bits)
    return _fit(
        low >> count, high >> count, bits, ones >> count, (zeros & (1 << bits) - 1) >> count
    )


def _move_pointer(pointer: Value, distance: Value, backwards: bool) -> Value:
    kind, low, high, _, _ = pointer
    if kind not in (STACK, CONSTANTS):
        return pointer if kind in (NOT_NULL, MISSING_SYMBOL) else UNKNOWN
    least, most = _signed_range(distance, 64)
    if backwards:
        least, most = -most, -least
    if kind == CONSTANTS:
        return (kind, low + least, high + most, 0, 0)
    # The verifier keeps a stack address inside its frame. An unbounded index counts upwards.
    top = frame_top(high)
    bottom = frame_top(low) - FRAME_SPAN + 1
    if least <= -FRAME_SPAN and not backwards:
        least = 0
    return (kind, min(max(low + least, bottom), top), max(min(high + most, top), bottom), 0, 0)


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
    if narrowed is None or narrowed[0][1] > narrowed[0][2] or narrowed[1][1] > narrowed[1][2]:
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
        _, low, high, _, _ = _bitwise(bpf.AND, left, right)
        return (left, right) if (high if holds else not low) else None
    if operation not in (bpf.JEQ, bpf.JNE):  # may_goto
        return left, right
    if holds != (operation == bpf.JEQ):
        return _without(left, right), _without(right, left)
    if (left[3] or left[4] or right[3] or right[4]) and _bitwise(bpf.XOR, left, right)[1]:
        return None  # some bit is known to differ
    common = _narrowed(left, right)
    return common, common


def _assume_less(
    smaller: Value, larger: Value, margin: int, signed_bits: int
) -> tuple[Value, Value] | None:
    low, high = _signed_range(smaller, signed_bits) if signed_bits else smaller[1:3]
    other_low, other_high = _signed_range(larger, signed_bits) if signed_bits else larger[1:3]
    if low + margin > other_high:
        return None
    bits = signed_bits or 64
    return (
        _narrowed(smaller, _fit(low, min(high, other_high - margin), bits)),
        _narrowed(larger, _fit(max(other_low, low + margin), other_high, bits)),
    )


def _narrowed(known: Value, learnt: Value) -> Value:
    return _number(max(known[1], learnt[1]), min(known[2], learnt[2]), known[3], known[4])


def _without(number: Value, excluded: Value) -> Value:
    _, low, high, ones, zeros = number
    if excluded[1] != excluded[2]:
        return number
    return _number(low + (low == excluded[1]), high - (high == excluded[1]), ones, zeros)
