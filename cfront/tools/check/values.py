"""What is known about a register's value, and how arithmetic and comparisons change it.

This knows about as much as the kernel's verifier does and no more: a guard that the verifier
cannot see through guards nothing. So division, negation and byte swaps give an unknown value.
"""

from typing import Final

from cfront.bpf import instructions as bpf


class Value:
    """A kind, an inclusive range, and for a number the bits known to be 1 and to be 0.

    The bits need not repeat what the range implies.
    """

    __slots__ = ("high", "kind", "low", "ones", "zeros")

    def __init__(self, kind: int, low: int, high: int, ones: int = 0, zeros: int = 0) -> None:
        self.kind: Final = kind
        self.low: Final = low
        self.high: Final = high
        self.ones: Final = ones
        self.zeros: Final = zeros

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Value)
            and self.low == other.low
            and self.high == other.high
            and self.kind == other.kind
            and self.ones == other.ones
            and self.zeros == other.zeros
        )

    def __hash__(self) -> int:
        return hash(self.low ^ self.kind)

    def span(self) -> tuple[int, int, int]:
        return self.kind, self.low, self.high


NUMBER: Final = 0  # unsigned
STACK: Final = 1  # a stack address; unless the range is one address, it may also be anything else
CONSTANTS: Final = 2  # an address in the object's read-only data
FUNCTION: Final = 3  # the range holds indices of instructions
NOT_NULL: Final = 4
MISSING_SYMBOL: Final = 5  # null, and the range holds the instruction that loaded it

MAX: Final = (1 << 64) - 1
FRAME_SPAN: Final = 1 << 16  # frame n holds the stack addresses up to (n + 1) * FRAME_SPAN
UNKNOWN: Final = Value(NUMBER, 0, MAX)
ZERO: Final = Value(NUMBER, 0, 0)
POINTER: Final = Value(NOT_NULL, 0, 0)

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
    return Value(NUMBER, number & MAX, number & MAX)


def between(low: int, high: int) -> Value:
    return Value(NUMBER, low, high)


def any_number(bits: int) -> Value:
    return Value(NUMBER, 0, (1 << bits) - 1)


def address(kind: int, at: int) -> Value:
    return Value(kind, at, at)


def frame_top(at: int) -> int:
    return -(-at // FRAME_SPAN) * FRAME_SPAN


def somewhere_above(pointer: Value) -> Value:
    """A stack address that is no lower than `pointer`, and is not known exactly."""
    top = frame_top(pointer.high)
    return Value(STACK, min(pointer.low, top - 1), top)


def _number(low: int, high: int, ones: int = 0, zeros: int = 0) -> Value:
    """Its range is empty if the facts contradict each other."""
    low, high = max(low, ones), min(high, MAX ^ zeros)
    return Value(NUMBER, low, high) if low == high else Value(NUMBER, low, high, ones, zeros)


def _is_empty(number: Value) -> bool:
    return number.low > number.high


def _known_bits(number: Value) -> tuple[int, int]:
    """Ones and zeros, with the leading bits that both ends of the range share."""
    low = number.low
    shared = MAX & -1 << (low ^ number.high).bit_length()
    return number.ones | low & shared, number.zeros | ~low & shared


def join(old: Value, new: Value, widen: bool = False) -> Value:
    """A value that covers both. With `widen` a range that grows grows fully, so loops end."""
    kind, low, high = old.span()
    ones, zeros = old.ones, old.zeros
    if kind != new.kind:
        if STACK in (kind, new.kind):
            return somewhere_above(old if kind == STACK else new)
        return UNKNOWN
    if ones or zeros:
        new_ones, new_zeros = _known_bits(new)
        ones, zeros = ones & new_ones, zeros & new_zeros
    if (low <= new.low and new.high <= high) or not widen or kind == FUNCTION:
        return Value(kind, min(low, new.low), max(high, new.high), ones, zeros)
    if kind == NUMBER:
        return Value(kind, low if low <= new.low else 0, high if new.high <= high else MAX)
    if kind == STACK:
        bottom = low if low <= new.low else frame_top(new.low) - FRAME_SPAN + 1
        return Value(kind, bottom, frame_top(max(high, new.high)))
    return POINTER if kind == CONSTANTS else UNKNOWN


def truncate(value: Value, bits: int) -> Value:
    """The low bits as a number."""
    kind, low, high = value.span()
    if kind != NUMBER:
        return ZERO if kind == MISSING_SYMBOL else any_number(bits)
    return (
        value if bits == 64 or not high >> bits else _fit(low, high, bits, value.ones, value.zeros)
    )


def sign_extend(value: Value, bits: int) -> Value:
    narrow = truncate(value, bits)
    low, high = _signed_range(narrow, bits)
    return _fit(low, high, 64, narrow.ones, narrow.zeros & (1 << bits) - 1)


def _signed_range(number: Value, bits: int) -> tuple[int, int]:
    _, low, high = number.span()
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
    if (left.kind or right.kind) and bits == 64 and operation in (bpf.ADD, bpf.SUB):
        if left.kind == NUMBER and operation == bpf.ADD:
            left, right = right, left
        if left.kind != NUMBER and right.kind == NUMBER:
            return _move_pointer(left, right, operation == bpf.SUB)
    left, right = truncate(left, bits), truncate(right, bits)
    _, low, high = left.span()
    _, other_low, other_high = right.span()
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
        return _number(0, min(left.high, right.high), ones & other_ones, zeros | other_zeros)
    if operation == bpf.OR:
        return _number(max(left.low, right.low), MAX, ones | other_ones, zeros & other_zeros)
    differ = ones & other_zeros | zeros & other_ones
    return _number(0, MAX, differ, ones & other_ones | zeros & other_zeros)


def _shift(operation: int, number: Value, count: int, bits: int) -> Value:
    _, low, high = number.span()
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
    kind, low, high = pointer.span()
    if kind not in (STACK, CONSTANTS):
        return pointer if kind in (NOT_NULL, MISSING_SYMBOL) else UNKNOWN
    least, most = _signed_range(distance, 64)
    if backwards:
        least, most = -most, -least
    if kind == CONSTANTS:
        return Value(kind, low + least, high + most)
    # The verifier keeps a stack address inside its frame. An unbounded index counts upwards.
    top = frame_top(high)
    bottom = frame_top(low) - FRAME_SPAN + 1
    if least <= -FRAME_SPAN and not backwards:
        least = 0
    return Value(kind, min(max(low + least, bottom), top), max(min(high + most, top), bottom))


def assume(
    operation: int, holds: bool, left: Value, right: Value, bits: int
) -> tuple[Value, Value] | None:
    """The operands on the branch where a comparison holds, or fails. None if it never does."""
    if operation in (bpf.JEQ, bpf.JNE) and bits == 64:
        non_null = (CONSTANTS, NOT_NULL)
        if (left.kind in non_null and right == ZERO) or (right.kind in non_null and left == ZERO):
            return None if holds == (operation == bpf.JEQ) else (left, right)
    first, second = truncate(left, bits), truncate(right, bits)
    narrowed = _assume_numbers(operation, holds, first, second, bits)
    if narrowed is None or _is_empty(narrowed[0]) or _is_empty(narrowed[1]):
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
        _, low, high = _bitwise(bpf.AND, left, right).span()
        return (left, right) if (high if holds else not low) else None
    if operation not in (bpf.JEQ, bpf.JNE):  # may_goto
        return left, right
    if holds != (operation == bpf.JEQ):
        return _without(left, right), _without(right, left)
    if (left.ones or left.zeros or right.ones or right.zeros) and _bitwise(
        bpf.XOR, left, right
    ).low:
        return None  # some bit is known to differ
    common = _narrowed(left, right)
    return common, common


def _assume_less(
    smaller: Value, larger: Value, margin: int, signed_bits: int
) -> tuple[Value, Value] | None:
    low, high = _signed_range(smaller, signed_bits) if signed_bits else (smaller.low, smaller.high)
    other_low, other_high = (
        _signed_range(larger, signed_bits) if signed_bits else (larger.low, larger.high)
    )
    if low + margin > other_high:
        return None
    bits = signed_bits or 64
    return (
        _narrowed(smaller, _fit(low, min(high, other_high - margin), bits)),
        _narrowed(larger, _fit(max(other_low, low + margin), other_high, bits)),
    )


def _narrowed(known: Value, learnt: Value) -> Value:
    return _number(
        max(known.low, learnt.low), min(known.high, learnt.high), known.ones, known.zeros
    )


def _without(number: Value, excluded: Value) -> Value:
    low, high, at = number.low, number.high, excluded.low
    if at != excluded.high:
        return number
    return _number(low + (low == at), high - (high == at), number.ones, number.zeros)
