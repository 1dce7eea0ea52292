"""The QEMU harness itself, on objects that clang builds."""

import struct

import pytest
from support.kernel import KernelError, Run
from support.tools import clang_object, needs_clang

pytestmark = needs_clang

PROGRAMS = """
#define SEC(name) __attribute__((section(name), used))
struct packet { char unused[76]; unsigned data, data_end; };
struct pair { int first, second; } __attribute__((preserve_access_index));
struct { int (*type)[1]; int (*max_entries)[4]; int *key, *value; } table SEC(".maps");
static void *(*lookup)(void *map, void *key) = (void *)1;
const volatile int step = 1;
int total;

SEC("tc") int count(struct packet *packet) {
  char *data = (char *)(long)packet->data;
  if (data + 20 > (char *)(long)packet->data_end) return -1;
  int key = 7, *value = lookup(&table, &key);
  if (value) *value += 1;
  total += step;
  return data[19]++;
}
SEC("syscall") int twice(int *number) { *number *= 2; return 3; }
SEC("tc") int offset(void *unused) {
  return __builtin_preserve_field_info(((struct pair *)0)->second, 0);
}
SEC("tc") int wild(struct packet *packet) { return *(char *)(long)packet->data; }
"""


@pytest.fixture(scope="module")
def programs():
    return clang_object(PROGRAMS)


def test_refused_object_comes_with_the_verifier_log(runner, programs):
    result = runner.load(programs, only="wild", btf=programs)
    assert not result.loaded
    assert "invalid access to packet" in result.log


def test_packets_globals_and_maps_go_in_and_come_back(runner, programs):
    key = struct.pack("<i", 7)
    result = runner.load(
        programs,
        only="count",
        btf=programs,
        verbose=True,
        globals={"step": struct.pack("<i", 5)},
        maps={"table": {key: struct.pack("<i", 40)}},
        runs=[Run("count", bytes(19) + b"\x09"), Run("count")],
    )
    assert [(run.value, run.data[19]) for run in result.runs] == [(9, 10), (0, 1)]
    assert result.globals["total"] == struct.pack("<i", 10)
    assert result.maps == {"table": {key: struct.pack("<i", 42)}}
    assert "processed" in result.log


def test_syscall_program_changes_its_context(runner, programs):
    runs = [Run("twice", context=struct.pack("<i", 21))]
    (run,) = runner.load(programs, only="twice", btf=programs, runs=runs).runs
    assert (run.value, run.context) == (3, struct.pack("<i", 42))


def test_target_btf_decides_the_offsets(runner, programs):
    target = clang_object("struct pair { long extra[2]; int second, first; } pair;")
    assert runner.run(programs, "offset", only="offset", btf=target) == 16


def test_a_failed_step_is_an_error_and_the_guest_lives_on(runner):
    with pytest.raises(KernelError, match="cannot finish false"):
        runner.shell("false")
    assert runner.shell("echo alive") == b"alive\n"
