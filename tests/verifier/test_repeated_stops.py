"""A check that stops the load is dropped only where an equal one is sure to be verified."""

from support.core import RELOCATABLE, SEC, target_btf

import cfront

SOURCE = f"""
struct quota {{ long soft, hard; }} {RELOCATABLE};
const volatile char wanted[2] = {{ 0, 1 }};
struct {{ struct quota quota; long next; }} own;
{SEC("tc")} int run(void *skb) {{
    long sum = 0;
    own.next = 7;
    _Pragma("unroll") for (int i = 0; i < 2; i++)
        if (wanted[i]) sum += *(volatile long *)&own.quota.hard;
    return sum + own.next - 7;
}}"""


def test_a_round_that_a_frozen_setting_turns_off_does_not_check_for_later_ones(runner):
    elf = cfront.compile(SOURCE).object
    assert runner.run(elf, "run", btf=target_btf("struct quota { long soft, hard; }")) == 0
    grown = target_btf("struct quota { long soft, added, hard; }")
    assert not runner.load(elf, btf=grown).loaded
