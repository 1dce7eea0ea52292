"""A clamp relies on a range never leaving out a value, so each is held to runs of its function."""

import random

from support.safe_c.arithmetic import NUMBERS, operands_in_a_run, random_function

import cfront
from cfront.verifier import intervals
from cfront.verifier.conditions import point_of
from cfront.verifier.exact import ExactRanges
from cfront.verifier.module import Module
from cfront.verifier.ranges import Ranges
from cfront.verifier.syntax import width_of


def check_ranges(seed: int, functions: int) -> int:
    """Gives the number of ranges that only `ExactRanges` has found."""
    rng = random.Random(seed)
    source = "".join(random_function(f"f{number}", rng) for number in range(functions))
    flags = ["-w", "-g0", "-fno-verifier-rules", "-mcpu=v4"]
    module = Module(cfront.compile(source, flags=flags).optimized_ir, "v4")
    narrower = 0
    for definition in module.functions.values():
        quick = Ranges(module, definition)
        met = {}
        for _ in range(60):
            arguments = [
                rng.choice([*NUMBERS, rng.getrandbits(64)]) + rng.randint(-1, 1) for _ in "abcd"
            ]
            for use, value in operands_in_a_run(definition, arguments):
                met.setdefault((use.instruction, use.index), (use, set()))[1].add(value)
        variables = [each for each in met.values() if each[0].value.startswith("%")]
        for use, values in rng.sample(variables, min(len(variables), 12)):
            width, point = width_of(use.instruction.types[use.index]), point_of(quick.function, use)
            exact = [ExactRanges(quick, is_eager) for is_eager in (True, False)]
            found = [ranges.of(use.value, width, point) for ranges in (quick, *exact)]
            narrower += intervals.span(found[1]) < intervals.span(found[0])
            for low, high in found:
                outside = [each for each in values if (each - low) % 2**width > high - low]
                assert not outside, (use.instruction.text, use.index, found, quick.function.text)
    return narrower


def test_each_value_is_in_its_range():
    assert check_ranges(2, 3) > 0
