"""Helpers that a program may not call, formats, and what becomes of results."""

import pytest
from support.mistakes import (
    MISRUNS,
    TOLERATED,
    assert_kernel_agrees,
    assert_reported,
    each,
    edited,
    mistakes,
    warnings,
)

HELPERS = """
const volatile int is_xdp;
static int shrink(void *ctx, int bytes) { return bytes ? xdp_adjust_head(ctx, bytes) : 0; }
SEC("xdp") int early(void *ctx) { return shrink(ctx, 4); }
SEC("tc") int run(struct __sk_buff *skb)
{
    if (is_xdp)
        xdp_adjust_head(skb, 1);
    for (int i = 0; i < 2; i++)
        if (random32() == skb->len)
            return 1;
    return shrink(skb, 0);
}
SEC("uprobe.s") int reader(void *ctx) { u32 n; return copy_from_user(&n, 4, 0); }
"""
FORMATS = """
char line[64];
SEC("tc") int run(struct __sk_buff *skb)
{
    long printed = PRINTK("%-4u %llx %s.", skb->len, 2ULL, "text");
    return (printed > 0) + 2 * (SNPRINTF(line, "%pI4, 100%% %c", line, 'x') > 0);
}
"""
RESULTS = """
struct event { u32 kind, size; char name[8]; };
struct {
    __uint(type, HASH); __uint(max_entries, 1); u32 *key; struct event *value;
} all SEC(".maps");
struct { __uint(type, RINGBUF); __uint(max_entries, 4096); } ring SEC(".maps");
static void describe(struct event *e) { e->size = 8; }
SEC("tc") int run(struct __sk_buff *skb)
{
    u32 key = 0;
    struct event *seen = lookup(&all, &key), *e;
    /* use */
    if (seen) seen->size++;
    e = reserve(&ring, sizeof *e, 0);
    if (__builtin_expect(e == NULL, 0)) goto out;
    e->kind = 1;
    describe(e);
    if (skb_load_bytes(skb, 0, e->name, 8)) { discard(e, 0); return 1; }
    submit(e, 0);
out:
    return 0;
}
"""
UNTESTED = "'bpf_map_lookup_elem' is used with no test for null"
LEAKS = "the reservation in 'e' is neither submitted nor discarded"
CASES = [
    *mistakes(
        HELPERS,
        "bpf-helper",
        ("return 1", "return xdp_adjust_head(skb, 2)", "'tc' program may not call helper"),
        ("shrink(skb, 0)", "shrink(skb, skb->mark)", "helper 'bpf_xdp_adjust_head'"),
        ("uprobe.s", "uprobe", "which a 'uprobe' program cannot; use the section 'uprobe.s'"),
    ),
    *mistakes(
        FORMATS,
        "bpf-format",
        ("%llx", "%zx", "have no '%zx', so nothing is printed; did you mean '%lx'?", MISRUNS),
        ("%-4u", "%hu", "did you mean '%u'?", MISRUNS),
        ("%llx", "%#llx", "did you mean '0x%llx'?", MISRUNS),
        ("%s.", "%.2s", "have no '%.2s'", MISRUNS),
        ("%llx", "%f", "have no '%f'", MISRUNS),
        ("%s.", "%sx", "punctuation must follow '%s'", MISRUNS),
        ("%s.", "%s\\033", "the character \\x1b", MISRUNS),
        ("%s.", "%s %d", "takes at most 3 values, but the format asks for 4", MISRUNS),
        (" %s.", "", "asks for 2 values, but the call passes 3", TOLERATED),
        ("%-4u", "%s", "'%s' reads from an address, but the value has type 'u32'", TOLERATED),
        ("%pI4", "%pM", "have no '%pM', so the program is refused"),
        ('%c"', '%c %d"', "asks for 3 values, but the call passes 2"),
        ('%c"', '%c 5%"', "write '%%' for a percent sign"),
    ),
    *mistakes(
        RESULTS,
        "bpf-null",
        ("if (seen) seen", "seen", UNTESTED),
        ("if (seen) seen->size++", "if (skb->len > 9) return (*seen).name[1]", UNTESTED),
        ("if (seen) seen->size++", "__sync_fetch_and_add(&seen->size, 1)", UNTESTED),
        ("if (seen) seen->size++", "__builtin_memset(seen, 0, 4)", UNTESTED),
        ("if (seen) seen->size++", "skb_load_bytes(skb, 0, seen->name, 8)", UNTESTED),
        ("/* use */", "*(u32 *)lookup(&all, &key) = 1;", UNTESTED),
        ("if (__builtin_expect(e == NULL, 0)) goto out;", "", "'bpf_ringbuf_reserve' is used"),
    ),
    *mistakes(
        RESULTS,
        "bpf-ringbuf",
        ("discard(e, 0); ", "", LEAKS),
        ("discard(e, 0); return 1;", "goto out;", LEAKS),
        ("    submit(e, 0);", "", LEAKS),
        ("submit(e, 0);", "if (skb->mark) submit(e, 0);", LEAKS),
        ("submit(e, 0);", "e->kind = skb->len && skb->mark; if (skb->mark) submit(e, 0);", LEAKS),
        (
            "/* use */",
            "for (int i = 0; i < 2; i++) { if (!(e = reserve(&ring, 8, 0))) break;"
            " if (random32()) continue; submit(e, 0); }",
            LEAKS,
        ),
    ),
]


@each(CASES)
def test_reported(mistake):
    assert_reported(mistake)


@each(CASES)
def test_kernel_agrees(runner, mistake):
    assert_kernel_agrees(runner, mistake)


def test_places():
    (warning,) = warnings(edited(RESULTS, "discard(e, 0); ", ""))
    assert "return 1" in warning.source_line
    assert "reserve(" in warning.notes[0].source_line


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "submit(e, 0);",
            "switch (skb->mark & 1) { case 0: submit(e, 0); break; case 1: discard(e, 0); }",
        ),
        ("if (seen) seen->size++", "int ok = seen != NULL; if (ok) seen->size++"),
        ("if (seen) seen->size++", "void *copy = seen; if (copy) seen->size++"),
        ("if (seen) seen->size++", "u32 *first = &seen->kind; if (first) seen->size++"),
        ("if (seen) seen->size++", 'asm("" : "+r"(seen)); seen->size++'),
        ("if (seen) seen->size++", "key = sizeof seen->size; if (0) seen->size++"),
        (
            "if (seen) seen->size++",
            "if (skb->len) { if (!seen) return 0; } if (skb->len) seen->size++",
        ),
        ("/* use */", "void *copy = seen = lookup(&all, &key); if (!copy) return 0; seen->size++;"),
        ("submit(e, 0);", "if (skb->mark) submit(e, 0); if (!skb->mark) discard(e, 0);"),
        ("submit(e, 0);", "void *copy = e; submit(copy, 0);"),
        ("submit(e, 0);", "submit(&e->kind, 0);"),
        ("submit(e, 0);", "extern int finish(void *); finish(e);"),
        ("submit(e, 0);\nout:", "out: if (e) submit(e, 0);"),
        ("submit(e, 0);", "__builtin_trap();"),
    ],
)
def test_doubt_is_quiet(old, new):
    assert warnings(edited(RESULTS, old, new)) == []


def test_format_that_may_have_changed_is_quiet():
    source = 'int f(int n) { char text[] = "%?"; text[1] = n; return trace_printk(text, 3, n); }'
    assert warnings(source) == []
    assert len(warnings(edited(source, "text[1] = n;", ""))) == 1


def test_groups_answer_to_flags_and_pragmas():
    source = edited(RESULTS, "if (seen) seen", "seen")
    assert [each.severity for each in warnings(source, "-Werror")] == ["warning"]
    assert warnings(source, "-Wno-bpf") == warnings(source, "-Wno-bpf-null") == []
    push = '#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored "-Wbpf-null"\n'
    assert warnings(push + source + "#pragma GCC diagnostic pop\n") == []


def test_helper_that_a_later_kernel_allows_is_quiet():
    source = 'SEC("tc") int f(void *skb) { return ((long (*)(void *))122)(skb); }'
    assert warnings(source) == []
    assert "'bpf_get_netns_cookie'" in warnings(edited(source, "tc", "xdp"))[0].message


def test_the_unguarded_call_is_the_one_reported():
    (warning,) = warnings(edited(HELPERS, "return 1", "return xdp_adjust_head(skb, 2)"))
    assert "(skb, 2)" in warning.source_line


def test_function_that_may_release_is_quiet():
    source = edited(edited(RESULTS, "    submit(e, 0);", ""), "e->size = 8;", "submit(e, 0);")
    assert warnings(edited(source, "discard(e, 0); ", "")) == []
