"""A seeded part of bench/core_contract.py: random programs against six layouts, beside clang.

Stack is not compared: docs/differences.md lists spills among the cases where clang does better.
"""

import pytest
from support import cilium
from support.contract import trial
from support.contract.batch import Batch
from support.tools import needs, needs_clang


@needs_clang
@needs("bpftool")
@pytest.mark.parametrize(("seed", "perfmon"), [(2, True), (5, False)])
def test_generated_programs_keep_the_contract(runner, tmp_path, seed, perfmon):
    judge(list(trial.verdicts(Batch(seed, tmp_path), trial.through_libbpf(runner, perfmon))))


@needs_clang
@needs("bpftool")
@pytest.mark.skipif(not cilium.is_installed(), reason="needs Go and cilium/ebpf")
def test_they_keep_it_through_cilium(runner, tmp_path):
    load = trial.through_cilium(cilium.Cilium(runner.guest))
    judge(list(trial.verdicts(Batch(2, tmp_path), load, ["same", "reordered", "removed"])))


def judge(verdicts):
    faults = [each for each in verdicts if each.kind in (trial.WRONG, trial.REFUSED)]
    assert not faults, "\n".join(
        f"{f.program.text}{f.layout}: {f.kind}; {f.detail}" for f in faults
    )
    assert {trial.AGREED, trial.CORRECTED} <= {each.kind for each in verdicts}
