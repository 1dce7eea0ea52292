"""A tracepoint's name counts as present only in a form that libbpf can attach."""

import pytest

import cfront

KERNEL = "typedef void (*btf_trace_wake)(void *); btf_trace_wake a; void __x64_sys_openat(void) {}"


@pytest.mark.parametrize(
    ("section", "is_same"),
    [
        ("tp/sched/wake", True),
        ("tp/wake", False),
        ("tp/syscalls/sys_enter_openat", True),
        ("tp/syscalls/openat", False),
    ],
)
def test_name(section, is_same, tmp_path):
    target, program = tmp_path / "kernel.o", tmp_path / "program.c"
    target.write_bytes(cfront.compile(KERNEL).object)
    program.write_text(f'__attribute__((section("{section}"))) int f(void *c) {{ return 0; }}')
    (row,) = [row for row in cfront.check(program, [target]).accesses if row.kind == "attach"]
    assert (row.results[0].status == "same") == is_same
