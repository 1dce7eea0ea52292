"""A seeded part of bench/safe_c.py."""

import pytest
from support.safe_c.trial import Batch, faults


@pytest.mark.parametrize("seed", [1, 2])
def test_safe_programs_load_and_agree_with_the_unoptimised_build(seed, runner, old_runner):
    batch = Batch(seed)
    expected, elf = batch.run(runner, batch.oracle()), batch.optimized()
    assert faults(expected, batch.run(runner, elf)) == {}
    assert faults(expected, batch.run(old_runner, elf)) == {}
