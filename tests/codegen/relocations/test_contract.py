"""A seeded part of bench/core_contract.py: random programs against six layouts, beside clang.

Stack is not compared: docs/differences.md lists spills among the cases where clang does better.
"""

from pathlib import Path

import pytest
from support import cilium
from support.contract import trial
from support.contract.batch import Batch
from support.core import target_btf
from support.tools import needs, needs_clang

import cfront


@needs_clang
@needs("bpftool")
@pytest.mark.parametrize(("seed", "perfmon"), [(2, True), (5, False)])
def test_generated_programs_keep_the_contract(runner, tmp_path, seed, perfmon):
    judge(list(trial.verdicts(Batch(seed, tmp_path), trial.through_libbpf(runner, perfmon))))


@pytest.fixture(scope="module")
def other_loader(runner):
    if not cilium.is_installed():
        pytest.skip("needs Go and cilium/ebpf")
    return cilium.Cilium(runner.guest)


def test_both_loaders_take_an_enumerator_with_the_top_bit_set(runner, other_loader):
    elf = cfront.compile(Path(__file__).with_name("Inputs") / "enum_top_bit.c").object
    btf = target_btf("enum flags { LOW = 1, HIGH = 0xc0000000u }")
    assert runner.run(elf, "high", btf=btf) == 0xC000000
    assert other_loader.run(elf, ["high"], btf=btf)["high"]["value"] == 0xC000000


@needs_clang
@needs("bpftool")
def test_they_keep_it_through_cilium(other_loader, tmp_path):
    load = trial.through_cilium(other_loader)
    judge(list(trial.verdicts(Batch(2, tmp_path), load, ["same", "reordered", "removed"])))


def judge(verdicts):
    faults = [each for each in verdicts if each.kind in (trial.WRONG, trial.REFUSED)]
    assert not faults, "\n".join(
        f"{f.program.text}{f.layout}: {f.kind}; {f.detail}" for f in faults
    )
    assert {trial.AGREED, trial.CORRECTED} <= {each.kind for each in verdicts}
