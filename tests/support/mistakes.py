"""Tests of a warning: a right program, and small edits that each put one mistake in it."""

import re
from dataclasses import dataclass
from functools import cache

import pytest

import cfront
from support.kernel import Run
from support.tools import ROOT

FLAGS = ["-isystem", str(ROOT / "tests/analysis/kernel/Inputs"), "-include", "prelude.h"]
LICENSE = '\nchar LICENSE[] SEC("license") = "GPL";\n'

# What the kernel makes of a mistake.
REFUSED = "refused"
MISRUNS = "loads, and `run` returns another value"
TOLERATED = "loads, and does the same"
UNTRIED = "the guest's kernel or loader is too old to tell"


@dataclass(frozen=True)
class Mistake:
    """`old` becomes `new` in `program`. `says` is part of the one warning, which is in `group`."""

    program: str
    group: str
    old: str
    new: str
    says: str
    kernel: str = REFUSED

    @property
    def source(self):
        return edited(self.program, self.old, self.new)


def mistakes(program, group, *rows):
    return [Mistake(program, group, *row) for row in rows]


def each(cases):
    names = [re.sub(r"\W+", "-", case.new or "no " + case.old).strip("-")[:50] for case in cases]
    return pytest.mark.parametrize("mistake", cases, ids=names)


def edited(program, old, new):
    assert old in program, old
    return program.replace(old, new, 1)


def warnings(source, *flags):
    """cfront's own; an edit may earn one of clang's as well."""
    found = cfront.parse(source + LICENSE, flags=[*FLAGS, *flags]).diagnostics
    return [each for each in found if each.group.startswith(("bpf-", "gpl-"))]


def build(source):
    return cfront.compile(source + LICENSE, flags=FLAGS).object


def assert_reported(mistake):
    assert _warnings_of_right(mistake.program) == []
    found = warnings(mistake.source)
    assert [each.group for each in found] == [mistake.group], found
    assert mistake.says in found[0].message
    assert "prelude" not in found[0].location.file


def assert_kernel_agrees(runner, mistake):
    right = outcome(runner, mistake.program)
    assert right[0], right[2]
    loaded, value, log = outcome(runner, mistake.source)
    assert loaded == (mistake.kernel != REFUSED), log
    if loaded:
        assert (value != right[1]) == (mistake.kernel == MISRUNS)


def tried(cases):
    return [case for case in cases if case.kernel != UNTRIED]


_warnings_of_right = cache(warnings)


@cache
def outcome(runner, source):
    runs = [Run("run")] if 'SEC("tc") int run(' in source else []
    try:
        result = runner.load(build(source), runs=runs)
    except cfront.BpfError as error:  # libbpf 1.1 maps a section only when it is first read
        return False, [], str(error)
    return result.loaded, [run.value for run in result.runs], result.log
