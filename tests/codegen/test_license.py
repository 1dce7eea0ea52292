"""The warnings about GPL-only helpers."""

import pytest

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
