"""A check that stops the load is dropped only where an equal one is sure to be verified."""

import pytest
from support.core import RELOCATABLE, SEC, target_btf

import cfront

SAME = "struct quota { long soft, hard; }"
GROWN = "struct quota { long soft, added, hard; }"
STOP = "fp pointer and 1073741823"

# In round 0 the verifier knows that each of these is false.
KNOWN = {
    "setting": "wanted[i]",
    "setting on the stack": "(word = wanted[i], fetch(&other, 8, &word), word)",
    "setting in a copy": "(a.words[0] = wanted[i], fetch(&other, 8, &a), b = a, b.words[0])",
    "setting after a fetch": "(fetch(&a, 16, 0), a.words[1] = wanted[i], FENCE, a.words[1])",
    "setting beside a fetch": "(a.words[1] = wanted[i], fetch(&a, 8, 0), a.words[1])",
    "fetched and setting": "(fetch(&word, 8, 0), word != 5 & wanted[i])",
    "fetched below setting": "(fetch(&word, 8, 0), word < wanted[i])",
    "fetched twice over": "(fetch(&word, 8, 0), word == wanted[i] & word != wanted[0])",
    "narrow and setting": "(fetch(&byte, 1, 0), byte == 256 - wanted[i])",
}
UNKNOWN = {
    "result": "!fetch(&word, 8, skb)",
    "fetched": "(fetch(&word, 8, skb), (word + 1 & 255) > 3)",
    "fetched equals anything": "(fetch(&word, 8, skb), word != wanted[i])",
    "fetched over zeros": "(word = 0, !fetch(&word, 8, skb) && word != 1)",
    "assigned": "(fetch(&other, 8, skb), word = other, fetch(&a, 8, &word), word != 1)",
    "two fetched": "(fetch(&word, 8, skb), fetch(&other, 8, skb), word != 1 && other != 2)",
    "copy": "(fetch(&a, sizeof a, skb), b = a, fetch(&word, 8, &b), b.words[1] > 3)",
}


def rounds(condition):
    source = f"""{SAME} {RELOCATABLE};
    #define FENCE ({{ asm volatile("" ::: "memory"); }})
    static long (*const fetch)(void *to, unsigned size, const void *from) = (void *)113;
    const volatile unsigned long wanted[3] = {{ 0, 1, 1 }};
    struct {{ struct quota quota; long next; }} own;
    char licence[] {SEC("license")} = "GPL";
    {SEC("tc")} int run(void *skb) {{
        struct {{ unsigned long words[2]; }} a, b;
        unsigned long sum = 0, word, other;
        unsigned char byte;
        own.next = 7;
        _Pragma("unroll") for (int i = 0; i < 3; i++)
            if ({condition}) sum += *(volatile long *)&own.quota.hard;
        return sum + own.next - 7;
    }}"""
    return cfront.compile(source, flags=["-w"])


@pytest.mark.parametrize("name", [*KNOWN, *UNKNOWN])
def test_only_a_round_that_the_verifier_cannot_skip_checks_for_later_ones(name):
    checks = rounds((KNOWN | UNKNOWN)[name]).assembly.count("|= 1073741823")
    assert checks == (3 if name in KNOWN else 1)


@pytest.mark.parametrize("name", [*KNOWN, *UNKNOWN])
def test_the_load_stops_whichever_round_reads_the_member(runner, name):
    elf = rounds((KNOWN | UNKNOWN)[name]).object
    assert runner.run(elf, "run", btf=target_btf(SAME)) == 0
    assert STOP in runner.load(elf, btf=target_btf(GROWN)).log
