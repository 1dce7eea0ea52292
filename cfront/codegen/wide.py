"""128-bit multiplication, division and shifts in steps, where LLVM would call a library on BPF."""

from __future__ import annotations

from typing import Final

from cfront.ir.builder import Builder, CountedLoop
from cfront.ir.values import Value, integer

_LOW_32: Final = (1 << 32) - 1


def _halves(ir: Builder, value: Value) -> tuple[Value, Value]:
    return ir.resize(value, 64, False), ir.resize(ir.with_number("lshr", value, 64), 64, False)


def _joined(ir: Builder, low: Value, high: Value) -> Value:
    upper = ir.with_number("shl", ir.resize(high, 128, False), 64)
    return ir.binary("or", upper, ir.resize(low, 128, False))


def _hidden(ir: Builder, value: Value) -> Value:
    """Stops LLVM from seeing through the steps and making them one wide operation again."""
    return ir.compute("i64", f'call i64 asm "", "=r,0"({value.typed}) nounwind memory(none)')


def _high_product(ir: Builder, left: Value, right: Value) -> Value:
    """The upper half of the product of two unsigned 64-bit numbers."""
    left_low, right_low = (
        ir.with_number("and", left, _LOW_32),
        ir.with_number("and", right, _LOW_32),
    )
    left_high, right_high = ir.with_number("lshr", left, 32), ir.with_number("lshr", right, 32)
    lowest = _hidden(ir, ir.binary("mul", left_low, right_low))
    first = ir.binary(
        "add", ir.binary("mul", left_high, right_low), ir.with_number("lshr", lowest, 32)
    )
    second = ir.binary(
        "add", ir.binary("mul", left_low, right_high), ir.with_number("and", first, _LOW_32)
    )
    carries = ir.binary(
        "add", ir.with_number("lshr", first, 32), ir.with_number("lshr", second, 32)
    )
    return ir.binary("add", ir.binary("mul", left_high, right_high), carries)


def multiply(ir: Builder, left: Value, right: Value) -> Value:
    left_low, left_high = _halves(ir, left)
    right_low, right_high = _halves(ir, right)
    crossed = ir.binary(
        "add", ir.binary("mul", left_low, right_high), ir.binary("mul", left_high, right_low)
    )
    high = ir.binary("add", _high_product(ir, left_low, right_low), crossed)
    return _joined(ir, ir.binary("mul", left_low, right_low), high)


def multiply_checked(ir: Builder, left: Value, right: Value) -> tuple[Value, Value]:
    """The product of two unsigned numbers, and whether it has lost any bits."""
    left_low, left_high = _halves(ir, left)
    right_low, right_high = _halves(ir, right)
    zero = integer(64, 0)
    both_wide = ir.binary(
        "and", ir.compare("icmp ne", left_high, zero), ir.compare("icmp ne", right_high, zero)
    )
    beyond = ir.binary(
        "or", _high_product(ir, left_low, right_high), _high_product(ir, left_high, right_low)
    )
    product = multiply(ir, left, right)
    carried = ir.compare(
        "icmp ult", _halves(ir, product)[1], _high_product(ir, left_low, right_low)
    )
    lost = ir.binary("or", both_wide, ir.compare("icmp ne", beyond, zero))
    return product, ir.binary("or", lost, carried)


def shift(ir: Builder, opcode: str, value: Value, count: Value) -> Value:
    """Shifts by the count's low six bits, and then by 64 if it asks for that."""
    count = ir.resize(count, 64, False)
    near = ir.with_number("and", count, 63)
    back = ir.with_number("xor", near, 63)
    low, high = _halves(ir, value)
    if opcode == "shl":
        carried = ir.binary("lshr", ir.with_number("lshr", low, 1), back)
        high = ir.binary("or", ir.binary("shl", high, near), carried)
        low = ir.binary("shl", low, near)
    else:
        carried = ir.binary("shl", ir.with_number("shl", high, 1), back)
        low = ir.binary("or", ir.binary("lshr", low, near), carried)
        high = ir.binary(opcode, high, near)
    shifted = _joined(ir, low, high)
    is_far = ir.compare("icmp uge", count, integer(64, 64))
    return ir.select(is_far, ir.with_number(opcode, shifted, 64), shifted)


def _subtract(ir: Builder, left: Value, right: Value, borrow: Value) -> tuple[Value, Value]:
    """Gives the difference and the borrow. A comparison would double the verifier's paths."""
    difference = ir.binary("sub", ir.binary("sub", left, right), borrow)
    differing = ir.binary("xor", left, right)
    chosen = ir.binary("and", differing, ir.binary("xor", right, difference))
    return difference, _hidden(ir, ir.with_number("lshr", ir.binary("xor", chosen, difference), 63))


def divide(ir: Builder, opcode: str, dividend: Value, divisor: Value) -> Value:
    """Unsigned long division, a bit a round, on four words: dividend below, remainder above.

    The quotient is shifted in as the dividend moves up.
    """
    zero = integer(64, 0)
    slots = [ir.alloca("i64", 8) for _ in range(4)]
    divisor_low, divisor_high = _halves(ir, divisor)
    for index, word in enumerate([*_halves(ir, dividend), zero, zero]):
        ir.store(word, slots[index], 8)
    loop = CountedLoop(ir, 0)
    words: list[Value] = []
    carry = zero
    for slot in slots:
        word = ir.load("i64", slot, 8)
        words.append(ir.binary("or", ir.with_number("shl", word, 1), carry))
        carry = ir.with_number("lshr", word, 63)
    low, borrow = _subtract(ir, words[2], divisor_low, zero)
    high, borrow = _subtract(ir, words[3], divisor_high, borrow)
    fits = ir.with_number("add", borrow, -1)  # all ones or zero
    words[0] = ir.binary("sub", words[0], fits)
    for index, less in ((2, low), (3, high)):
        change = ir.binary("and", ir.binary("xor", words[index], less), fits)
        words[index] = ir.binary("xor", words[index], change)
    for index, slot in enumerate(slots):
        ir.store(words[index], slot, 8)
    done = ir.new_name("divided")
    loop.close(1, 127, done)
    ir.start(done)
    first = 0 if opcode == "udiv" else 2
    return _joined(ir, words[first], words[first + 1])
