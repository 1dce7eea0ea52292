"""A clamp relies on these never leaving out a value, so they are tried on every 4-bit number."""

import itertools
import operator
import random

import pytest

from cfront.verifier import intervals
from cfront.verifier.bits import Diagrams
from cfront.verifier.ranges import DIVISIONS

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
    "usub.sat": lambda a, b: max(a - b, 0),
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


@pytest.mark.parametrize("predicate", PREDICATES)
def test_a_comparison_allows_each_number_that_passes_it(predicate):
    for other in some_intervals(5, 40):
        allowed = intervals.allowed(predicate, other, WIDTH)
        pairs = itertools.product(range(SIZE), members(other))
        assert all(holds(allowed, a) for a, b in pairs if compare(predicate, a, b, WIDTH))


@pytest.mark.parametrize(
    "name", [*sorted(OPERATIONS.keys() - {*DIVISIONS, "usub.sat"}), *PREDICATES]
)
def test_the_bits_of_a_result_are_exact(name):
    diagrams = Diagrams()
    diagrams.allow(1 << 18)
    left, right = diagrams.unknown(WIDTH), diagrams.unknown(WIDTH)
    is_test = name in PREDICATES
    result = (
        [diagrams.compare(name, left, right)] if is_test else diagrams.combine(name, left, right)
    )
    for a, b in itertools.product(range(SIZE), repeat=2):
        given = diagrams.both(diagrams.within(left, a, a), diagrams.within(right, b, b))
        expected = compare(name, a, b, WIDTH) if is_test else OPERATIONS[name](a, b)
        found = {diagrams.extreme(result, given, is_highest) for is_highest in (False, True)}
        assert expected is None or found == {expected % SIZE}, (a, b)


def test_a_quotient_a_remainder_and_a_count_of_ones_are_exact():
    diagrams = Diagrams()
    diagrams.allow(1 << 18)
    word = diagrams.unknown(WIDTH)
    for number, divisor in itertools.product(range(SIZE), range(1, SIZE)):
        given = diagrams.within(word, number, number)
        results = [*diagrams.divide(word, divisor), diagrams.ones(word)]
        found = [diagrams.extreme(each, given, True) for each in results]
        assert found == [*divmod(number, divisor), number.bit_count()]
