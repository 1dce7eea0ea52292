"""The warnings about GPL-only helpers."""

import pytest
from support.mistakes import FLAGS

import cfront

PROGRAM = """
static long (*const trace)(const char *, unsigned, ...) = (void *)6;
static long (*old_style)(void) = (void *)35;
static long (*const now)(void) = (void *)5;
int program(void) { return now() + trace("a", 2) + trace("b", 2) + old_style(); }
"""


def warnings(license, *flags):
    holder = f'char L[] __attribute__((section("license"))) = "{license}";' if license else ""
    unit = cfront.compile(PROGRAM + holder, flags=["-Werror", *flags])
    return [(each.group, each.message.split("'")[1]) for each in unit.diagnostics]


@pytest.mark.parametrize("license", ["GPL", "Dual BSD/GPL", ""])
def test_silent(license):
    assert warnings(license) == []


def test_each_helper_is_reported_once():
    assert warnings("MIT") == [
        ("gpl-only-helper", "bpf_trace_printk"),
        ("gpl-only-helper", "bpf_get_current_task"),
    ]


def test_no_license_on_request():
    assert warnings("", "-Wmissing-license")[0] == ("missing-license", "bpf_trace_printk")


def test_pragma_covers_only_its_calls():
    quiet = (
        '_Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \\"-Wgpl-only-helper\\"")'
    )
    source = PROGRAM.replace("return", quiet + " return") + '_Pragma("GCC diagnostic pop")'
    source += "int later(void) { return old_style(); }"
    source += 'char L[] __attribute__((section("license"))) = "MIT";'
    assert [each.location.line for each in cfront.parse(source).diagnostics] == [6]


STACKS = """
struct { __uint(type, STACK_TRACE); __uint(max_entries, 1); u32 *key; u64 *value; }
    all SEC(".maps");
SEC("perf_event") int sample(void *ctx) { return get_stackid(ctx, &all, 0); }
char text[] SEC("license") = "MIT";
"""


@pytest.mark.parametrize(("section", "is_free"), [("perf_event", True), ("kprobe", False)])
def test_stack_ids_are_free_only_for_perf_events(runner, section, is_free):
    unit = cfront.compile(STACKS.replace("perf_event", section), flags=FLAGS)
    assert runner.load(unit.object).loaded == (unit.diagnostics == []) == is_free
