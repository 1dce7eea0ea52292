"""A seeded part of bench/core_contract.py: random programs against six layouts, beside clang.

Stack is not compared: docs/differences.md lists spills among the cases where clang does better.
"""

import pytest
from support.contract import trial
from support.contract.batch import Batch
from support.tools import needs, needs_clang


@needs_clang
@needs("bpftool")
@pytest.mark.parametrize(("seed", "perfmon"), [(2, True), (5, False)])
def test_generated_programs_keep_the_contract(runner, tmp_path, seed, perfmon):
    verdicts = list(trial.verdicts(Batch(seed, tmp_path), trial.through_libbpf(runner, perfmon)))
    faults = [each for each in verdicts if each.kind in (trial.WRONG, trial.REFUSED)]
    assert not faults, "\n".join(
        f"{f.program.text}{f.layout}: {f.kind}; {f.detail}" for f in faults
    )
    assert {trial.AGREED, trial.CORRECTED} <= {each.kind for each in verdicts}
