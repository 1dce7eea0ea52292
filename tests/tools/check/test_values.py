"""A range must hold every result that real numbers within its operands' ranges can give."""

import operator
import random

import pytest

from cfront.bpf import instructions as bpf
from cfront.tools.check import values

EDGES = [
    0,
    1,
    2,
    7,
    31,
    255,
    2**31 - 1,
    2**31,
    2**32 - 1,
    2**32,
    2**63 - 1,
    2**63,
    2**64 - 2,
    2**64 - 1,
]


def signed(number, bits):
    return number - (number >> (bits - 1) << bits)


def operands(count, bits):
    """Pairs of a range and the low bits of a number inside it."""
    rng = random.Random(0)

    def operand():
        low, number, high = sorted(rng.choices(EDGES[: rng.choice((3, 6, 14))], k=3))
        known = rng.choice((0, 1, 0xF0, rng.getrandbits(64)))
        value = values.Value(values.NUMBER, low, high, number & known, ~number & known)
        if low == high or rng.random() < 0.4:
            value = values.constant(number)
        return value, number, number % 2**bits

    return [(operand(), operand()) for _ in range(count)]


def holds(value, number):
    kind, low, high = value.span()
    in_range = kind == values.NUMBER and 0 <= low <= number <= high <= values.MAX
    return in_range and number & value.ones == value.ones and not number & value.zeros


def test_joining_and_extending():
    for (left, a, _), (right, b, _) in operands(2000, 64):
        for widen in (False, True):
            joined = values.join(left, right, widen)
            assert holds(joined, a) and holds(joined, b), (left, right)
        assert holds(values.sign_extend(left, 8), signed(a % 256, 8) % 2**64), left


@pytest.mark.parametrize("bits", [32, 64])
def test_arithmetic(bits):
    operations = {
        bpf.ADD: operator.add,
        bpf.SUB: operator.sub,
        bpf.MUL: operator.mul,
        bpf.OR: operator.or_,
        bpf.AND: operator.and_,
        bpf.XOR: operator.xor,
        bpf.LSH: lambda a, b: a << b % bits,
        bpf.RSH: lambda a, b: a >> b % bits,
        bpf.ARSH: lambda a, b: signed(a, bits) >> b % bits,
    }
    for (left, _, a), (right, _, b) in operands(2000, bits):
        for code, operation in operations.items():
            result = values.compute(code, left, right, bits)
            assert holds(result, operation(a, b) % 2**bits), (code, left, right)
            if left.low == left.high and right.low == right.high < bits:
                assert result.low == result.high


@pytest.mark.parametrize("bits", [32, 64])
def test_comparisons(bits):
    for (left, whole_a, a), (right, whole_b, b) in operands(2000, bits):
        x, y = signed(a, bits), signed(b, bits)
        outcomes = {
            bpf.JEQ: a == b, bpf.JNE: a != b, bpf.JSET: bool(a & b),
            bpf.JLT: a < b, bpf.JLE: a <= b, bpf.JGT: a > b, bpf.JGE: a >= b,
            bpf.JSLT: x < y, bpf.JSLE: x <= y, bpf.JSGT: x > y, bpf.JSGE: x >= y,
        }  # fmt: skip
        for code, outcome in outcomes.items():
            narrowed = values.assume(code, outcome, left, right, bits)
            assert holds(narrowed[0], whole_a) and holds(narrowed[1], whole_b), (code, left, right)
            if left.low == left.high and right.low == right.high:
                assert values.assume(code, not outcome, left, right, bits) is None
