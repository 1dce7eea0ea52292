"""Generated layouts: every verdict and value must be the one that libbpf and the kernel give."""

import os
import re

import pytest
from support.core_layouts import generate
from support.kernel import Run
from support.tools import cfront_object, clang_object, needs_clang

from cfront.btf.core import Kernel, Resolver
from cfront.tools.check import check
from cfront.tools.subject import Subject

SEEDS = int(os.environ.get("CFRONT_LAYOUT_SEEDS", "4"))


def predictions(seed, build, folder):
    """By program: its text, and its value, or None if it does not load. Then both objects."""
    source, count, kernel_source = generate(seed)
    program, target = build(source), build(kernel_source)
    (folder / "target.o").write_bytes(target)
    report = check(program, folder / "target.o")
    failing = {p.location.function for p in report.problems if p.severity == "error"}
    subject = Subject(program)
    resolver = Resolver(subject.btf, Kernel(Subject(target).btf))
    texts = dict(re.findall(r"int (p\d+)\(void\) { return (.*); }", source))
    found = {}
    for relocation in subject.btf_ext.relocations:
        name = subject.btf_ext.function_at(*relocation[:2])
        found[name] = texts[name], None if name in failing else resolver.resolve(relocation).value
    assert len(found) == count
    return found, program, target


@pytest.mark.parametrize("seed", range(4))
def test_values(seed, golden, tmp_path):
    found, _, _ = predictions(seed, cfront_object, tmp_path)
    lines = [f"{text}: {value}\n" for text, value in found.values() if "preserve" in text]
    golden(f"layouts_{seed}.txt", "".join(lines))


@pytest.mark.parametrize(
    "build", [cfront_object, pytest.param(clang_object, marks=needs_clang)], ids=["cfront", "clang"]
)
def test_libbpf_agrees(build, runner, tmp_path):
    for seed in range(SEEDS):
        found, program, target = predictions(seed, build, tmp_path)
        for name, (text, value) in found.items():
            result = runner.load(program, btf=target, only=name, runs=[Run(name)])
            assert result.loaded == (value is not None), f"seed {seed}: {text}\n{result.log}"
            if result.loaded and "__builtin" in text:
                assert result.runs[0].value == value % 2**32, f"seed {seed}: {text}"
