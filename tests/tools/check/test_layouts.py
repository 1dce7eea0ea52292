"""Generated layouts: every verdict and value must be the one that libbpf and the kernel give."""

import os

import pytest
from support.core_layouts import generate
from support.kernel import Run
from support.tools import clang_object, needs_clang

from cfront.btf.core import Kernel, Resolver
from cfront.tools.check import check
from cfront.tools.subject import Subject

pytestmark = needs_clang


@pytest.mark.parametrize("seed", range(int(os.environ.get("CFRONT_LAYOUT_SEEDS", "4"))))
def test_agrees_with_libbpf(seed, runner, tmp_path):
    source, count, kernel_source = generate(seed)
    program, target = clang_object(source), clang_object(kernel_source)
    (tmp_path / "target.o").write_bytes(target)
    report = check(program, tmp_path / "target.o")
    failing = {p.location.function for p in report.problems if p.severity == "error"}
    subject = Subject(program)
    resolver = Resolver(subject.btf, Kernel(Subject(target).btf))
    rows = [access for access in report.accesses if access.relocations]
    assert len(rows) == len(subject.btf_ext.relocations) == count
    for relocation in subject.btf_ext.relocations:
        name = subject.btf_ext.function_at(*relocation[:2])
        line = next(line for line in source.splitlines() if f" {name}(" in line)
        result = runner.load(program, btf=target, only=name, runs=[Run(name)])
        assert result.loaded == (name not in failing), f"{line}\n{result.log}"
        if result.loaded and "__builtin" in line:
            assert result.runs[0].value == resolver.resolve(relocation).value % 2**32, line
