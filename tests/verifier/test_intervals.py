"""A clamp relies on these never leaving out a value, so they are tried on every 4-bit number."""

import itertools
import operator
import random

import pytest

from cfront.verifier import conditions, intervals
from cfront.verifier.code import Function

WIDTH = 4
SIZE = 1 << WIDTH


def signed(number, width=WIDTH):
    return (number + (1 << width - 1)) % (1 << width) - (1 << width - 1)


def members(interval):
    return [number % SIZE for number in range(interval[0], interval[1] + 1)]


def holds(interval, number, width=WIDTH):
    return (number - interval[0]) % (1 << width) <= interval[1] - interval[0]


def some_intervals(seed, count):
    rng = random.Random(seed)
    lows = [rng.randrange(-SIZE, SIZE) for _ in range(count)]
    return [(low, low + rng.choice([0, rng.randrange(4), rng.randrange(SIZE)])) for low in lows]


# None stands for a result that C leaves undefined.
OPERATIONS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": lambda a, b: a << b if b < WIDTH else None,
    "lshr": lambda a, b: a >> b if b < WIDTH else None,
    "ashr": lambda a, b: signed(a) >> b if b < WIDTH else None,
    "udiv": lambda a, b: a // b if b else 0,
    "urem": lambda a, b: a % b if b else a,
    "sdiv": lambda a, b: int(signed(a) / signed(b)) if b else 0,
    "srem": lambda a, b: signed(a) - int(signed(a) / signed(b)) * signed(b) if b else a,
    "umin": min,
    "umax": max,
    "smin": lambda a, b: min(signed(a), signed(b)),
    "smax": lambda a, b: max(signed(a), signed(b)),
}
RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
PREDICATES = ["eq", "ne", *[sign + name for sign in "us" for name in ("lt", "le", "gt", "ge")]]


def compare(predicate, a, b, width):
    view = signed if predicate[0] == "s" else lambda number, width: number % (1 << width)
    return RELATIONS[predicate[-2:]](view(a, width), view(b, width))


@pytest.mark.parametrize("opcode", OPERATIONS)
def test_a_result_is_in_its_interval(opcode):
    for left, right in itertools.product(some_intervals(1, 25), some_intervals(2, 25)):
        result = intervals.combined(opcode, left, right, WIDTH)
        values = {OPERATIONS[opcode](a, b) for a in members(left) for b in members(right)}
        assert all(holds(result, value) for value in values - {None}), (left, right, result)


def test_unions_and_common_parts_lose_nothing():
    for left, right in itertools.product(some_intervals(3, 50), some_intervals(4, 50)):
        union, common = intervals.union(left, right, WIDTH), intervals.common(left, right, WIDTH)
        assert all(holds(union, each) for each in members(left) + members(right))
        assert all(holds(common, each) for each in members(left) if holds(right, each))


def test_facts_about_more_or_fewer_bits_lose_nothing():
    rng = random.Random(5)
    for _ in range(5000):
        value = rng.randrange(64)
        around = [
            ((value - rng.randrange(limit), value + rng.randrange(limit)), bits)
            for bits in [WIDTH, *rng.choices(range(2, 7), k=3)]
            for limit in [rng.choice([1, 2, 1 << bits - 1])]
        ]
        assert holds(intervals.narrowed(around[0][0], WIDTH, around[1:]), value), around


def test_a_test_is_traced_back_through_what_llvm_makes_of_it():
    rng = random.Random(6)
    narrowing = 0
    for _ in range(1500):
        lines, steps, width = [], [], WIDTH
        for number in range(rng.randint(1, 3)):
            opcode = rng.choice(["add", "and", "shl", "lshr", "ashr", "trunc", "zext", "sext"])
            new = {"trunc": max(width - 1, 2), "zext": width + 2, "sext": width + 1}.get(opcode)
            constant = rng.randrange(width if "sh" in opcode else 1 << width)
            rest = f" to i{new}" if new else f", {constant}"
            lines.append(f"  %v{number + 1} = {opcode} i{width} %v{number}{rest}")
            steps.append((opcode, constant, width))
            width = new or width
        predicate, limit = rng.choice(PREDICATES), rng.randrange(1 << width)
        lines.append(f"  %c = icmp {predicate} i{width} %v{len(steps)}, {limit}")
        function = Function("\n".join(["define void @f(i4 %v0) {", "entry:", *lines]))
        test = next(t for t in conditions.implied(function, "%c", True) if t.subject == "%v0")
        interval, bits = test.undo(intervals.allowed(predicate, (limit, limit), width))
        narrowing += intervals.span(interval) < (1 << bits) - 1
        for start in range(SIZE):
            value = start
            for opcode, constant, old in steps:
                value = signed(value, old) if opcode in ("sext", "ashr") else value % (1 << old)
                if opcode in ("lshr", "ashr"):
                    value >>= constant
                elif opcode in OPERATIONS:
                    value = getattr(operator, {"and": "and_", "shl": "lshift"}.get(opcode, opcode))(
                        value, constant
                    )
            assert not compare(predicate, value, limit, width) or holds(interval, start, bits), (
                lines
            )
    assert narrowing > 400
