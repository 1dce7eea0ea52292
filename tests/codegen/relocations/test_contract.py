"""A seeded part of bench/core_contract.py: random programs against six layouts, beside clang."""

from pathlib import Path

import pytest
from support.contract import trial
from support.contract.batch import Batch
from support.contract.loaders import Cilium, Job, Libbpf
from support.core import target_btf
from support.tools import needs, needs_clang

import cfront

pytestmark = needs("gcc", "setpriv")

# Bytes by seed. docs/differences.md lists the stack among the cases where clang does better.
KNOWN_EXCESS_STACK = {4: 8}


@pytest.fixture(scope="module")
def libbpf(runner):
    return Libbpf(runner.guest)


@pytest.fixture(scope="module")
def cilium(runner):
    if not Cilium.is_installed():
        pytest.skip("needs Go and cilium/ebpf")
    return Cilium(runner.guest)


@needs_clang
@needs("bpftool")
@pytest.mark.parametrize("number", [0, 7])
def test_generated_programs_keep_the_contract(libbpf, number):
    judge(trial.verdicts(Batch(number), libbpf))


@needs_clang
@needs("bpftool")
def test_they_keep_it_through_cilium(cilium):
    judge(trial.verdicts(Batch(0), cilium, ["same", "reordered", "removed"]))


def test_both_loaders_take_an_enumerator_with_the_top_bit_set(libbpf, cilium):
    elf = cfront.compile(Path(__file__).with_name("Inputs") / "enum_top_bit.c").object
    job = Job(
        elf, target_btf("enum flags { LOW = 1, HIGH = 0xc0000000u }"), {}, {"high": bytes(64)}
    )
    assert [loader.run([job])[0]["high"].value for loader in (libbpf, cilium)] == [0xC000000] * 2


def test_both_loaders_take_a_step_over_a_missing_type(libbpf, cilium):
    elf = cfront.compile(Path(__file__).with_name("Inputs") / "missing_type.c").object
    job = Job(elf, target_btf("struct other { int a; }"), {}, {"run_a": bytes(64)})
    assert [loader.run([job])[0]["run_a"].value for loader in (libbpf, cilium)] == [8, 8]


def judge(verdicts):
    faults = [each for each in verdicts if each.kind in trial.FAULTS and not is_known(each)]
    assert not faults, "\n".join(f"{each.program.files()[0]}{each}\n" for each in faults)
    assert {trial.AGREED, trial.CORRECTED} <= {each.kind for each in verdicts}


def is_known(verdict):
    allowed = KNOWN_EXCESS_STACK.get(verdict.program.seed, 0)
    return verdict.kind == trial.MORE_STACK and verdict.ours.stack <= verdict.theirs.stack + allowed
