"""Section names that libbpf does not know."""

import pytest
from support.mistakes import assert_kernel_agrees, assert_reported, each, mistakes, warnings

PROGRAM = """
struct { __uint(type, ARRAY); __uint(max_entries, 1); u32 *key, *value; } all SEC(".maps");
SEC("kprobe/vfs_read") int first(void *ctx) { u32 key = 0; return !lookup(&all, &key); }
SEC("cgroup/connect4") int second(void *ctx) { return 1; }
SEC("?xdp") int third(void *ctx) { return 2; }
"""
CASES = mistakes(
    PROGRAM,
    "bpf-section",
    ("kprobe/", "kprobes/", "section 'kprobes/vfs_read'; did you mean 'kprobe/vfs_read'?"),
    ("kprobe/", "kprobe:", "did you mean 'kprobe/vfs_read'?"),
    ("kprobe/", "kporbe/", "did you mean 'kprobe/vfs_read'?"),
    ("connect4", "connect", "did you mean 'cgroup/connect4'?"),
    ("?xdp", "xpd", "did you mean 'xdp'?"),
    ("?xdp", "XDP", "did you mean 'xdp'?"),
    ("?xdp", "xdp.frag", "did you mean 'xdp.frags'?"),
    ("?xdp", "network", "libbpf knows no program section 'network'"),
    (".maps", ".map", "did you mean '.maps'?"),
    (".maps", "maps", "did you mean '.maps'?"),
)


@each(CASES)
def test_reported(mistake):
    assert_reported(mistake)


@each(CASES)
def test_libbpf_agrees(runner, mistake):
    assert_kernel_agrees(runner, mistake)


def test_license_in_british_spelling():
    (warning,) = warnings('char text[] SEC("licence") = "GPL";')
    assert "did you mean 'license'?" in warning.message


@pytest.mark.parametrize(
    "names",
    [
        "my_hook",
        "filter",
        "entry",
        "xdp xdp_pass socket1 classifier/ingress perf_event/cycles",
        "tc 2/1 2/2",
        "tc from-container to-container kprobes/x",
        "tc .text.cold",
    ],
)
def test_own_names_are_quiet(names):
    functions = [
        f'SEC("{name}") int f{n}(void *c) {{ return 0; }}' for n, name in enumerate(names.split())
    ]
    assert warnings("\n".join(functions)) == []


def test_own_data_is_quiet():
    source = 'struct { u32 type, size; } old SEC("maps"); int a SEC(".maps.x"), b SEC("features");'
    assert warnings(source) == []
