"""Each file of Inputs says in its first comment what is right. `-DTARGET` gives its kernel."""

from pathlib import Path

import pytest
from support.kernel import KernelError, Run
from support.tools import needs, output_of

import cfront
from cfront.elf.file import ElfFile

INPUTS = Path(__file__).with_name("Inputs")
STOP, MISSING = "fp pointer and 1073741823", "failed to resolve CO-RE relocation"
# The value of each program, or the verifier's words.
OUTCOMES = {
    "address_in_braces": {"record": 7, "array": 7},
    "dead_read": {"dead": 7},
    "element_shrunk": {"braces": 11, "copy": 12, "rows": 13, "own": 14, "address": 15, "local": 16},
    "escape_grown": {"a": 7, "b": 10},
    "guard_by_name": {"a": MISSING},
    "guard_copy": {"a": 7},
    "init_missing": {"a": 7},
    "initial_bits": {"a": 7},
    "initial_values": {"constant": 2, "zero": 0, "stored": 5},
    "initial_widened": {"a": STOP},
    "member_misaligned": {"a": 7},
    "member_shrunk": {"bytes": 7, "aligned": 7},
    "misaligned_slot": {"a": 197},
    "missing_type": {"a": 8},
    "one_member_header": {"a": STOP},
    "out_parameter": {"result": 11, "variable": 13, "braces": 5},
    "own_array_grown": {"index": 15, "sum": 15, "filled": 13},
    "own_array_shrunk": {"filled": 12, "written": 7, "each": 7},
    "partial_room": {"braces": 10, "assigned": 9},
    "past_member": {"flexible": 12, "neighbour": 21},
    "plain_wrapper": {"a": 29},
    "pointer_moves_on": {"a": 13},
    "resized_copy": {"a": 7},
    "spare_stack": {"a": 30},
    "stack_bitfield": {"a": 5},
    "stride": {"index": 30, "plus": 30, "var": 30, "cast": 30},
    "void_fill": {"a": STOP},
    "widened": {"a": STOP},
    "zero_narrowed": {"a": 0},
    "zero_widened": {"a": STOP},
}


def build(name, *flags):
    return cfront.compile(INPUTS / f"{name}.c", flags=["-w", *flags]).object


@pytest.mark.parametrize("name", OUTCOMES)
def test_outcome(executor, name):
    elf, btf = build(name), build(name, "-DTARGET")
    for program, expected in OUTCOMES[name].items():
        if isinstance(expected, int):
            assert executor.run(elf, f"run_{program}", btf=btf) == expected
        else:
            with pytest.raises(KernelError, match=expected):
                executor.run(elf, f"run_{program}", btf=btf)


def test_an_initial_value_that_has_moved_stops_the_load(executor):
    elf, btf = build("initial_values", "-DMOVED"), build("initial_values", "-DTARGET")
    with pytest.raises(KernelError, match=STOP):
        executor.run(elf, "run_moved", btf=btf)


def test_so_does_one_that_may_be_replaced_if_it_has_moved_within_its_unit(executor):
    elf, btf = build("initial_bits"), build("initial_bits", "-DTARGET", "-DMOVED")
    with pytest.raises(KernelError, match=STOP):
        executor.run(elf, "run_a", btf=btf)


@needs("bpftool")
@pytest.mark.parametrize(
    ("name", "program", "expected"),
    [("linked_global", "a", 42), ("linked_stores", "global", 42), ("linked_stores", "argument", 5)],
)
def test_linked_files(executor, tmp_path, name, program, expected):
    paths = [tmp_path / f"{each}.o" for each in ("linked", "first", "second")]
    paths[1].write_bytes(build(name))
    paths[2].write_bytes(build(name, "-DSECOND"))
    output_of("bpftool", "gen", "object", *paths)
    elf, btf = paths[0].read_bytes(), build(name, "-DTARGET")
    assert executor.run(elf, f"run_{program}", btf=btf) == expected


@pytest.mark.parametrize(("name", "expected"), [("stale_copy_eth", 0), ("union_init", 7)])
def test_on_the_running_kernel(runner, vmlinux_dir, name, expected):
    assert runner.run(build(name, f"-I{vmlinux_dir}"), "run_a") == expected


def test_without_perfmon(runner, vmlinux_dir):
    outcome = runner.load(build("without_perfmon", f"-I{vmlinux_dir}"), perfmon=False)
    assert outcome.loaded, outcome.log


@pytest.mark.parametrize("cpu", ["v1", "v3"])
def test_copies_without_perfmon(runner, cpu):
    elf, btf = (
        build("unprivileged_copies", f"-mcpu={cpu}"),
        build("unprivileged_copies", "-DTARGET"),
    )
    runs = [Run(f"run_{name}", bytes(range(100))) for name in "fetch place stride refill".split()]
    outcome = runner.load(elf, btf=btf, perfmon=False, runs=runs)
    assert outcome.loaded, outcome.log
    assert [run.value for run in outcome.runs] == [21, 7, 5, 5]


@pytest.mark.parametrize("program", ["number", "cursor", "move", "globals", "long_move", "slice"])
def test_packets_without_perfmon(runner, program):
    elf, btf = build("packet_steps"), build("packet_steps", "-DTARGET")
    assert runner.run(elf, f"run_{program}", bytes(range(64)), btf=btf, perfmon=False) == 4


def test_syn_filter_is_as_short_as_clangs_and_right(runner, vmlinux_dir):
    elf = build("syn_filter", f"-I{vmlinux_dir}")
    assert len(ElfFile(elf).section_data("xdp")) <= 43 * 8
    headers = bytes(12) + b"\x08\x00\x45" + bytes(8) + b"\x06" + bytes(10) + bytes(12) + b"\x50"
    drop, accept, send = 1, 2, 3
    for flags, verdict in [(0x02, drop), (0x12, accept), (0x05, send)]:
        assert runner.run(elf, "filter", headers + bytes([flags]) + bytes(16)) == verdict


def test_a_traced_argument_is_no_packet():
    text = """struct buff { void *END; unsigned kind : 3; } __attribute__((preserve_access_index));
        __attribute__((section("fentry/f"))) int f(unsigned long long *ctx) {
            struct buff *buff = (void *)ctx[0];
            return buff->END ? buff->kind : 0; }"""
    files = [cfront.compile(text, flags=[f"-DEND={name}"]).object for name in ("data_end", "end")]
    assert len({bytes(ElfFile(each).section_data("fentry/f")) for each in files}) == 1
