"""C whose BTF, as clang writes it, the kernel refuses whole. libbpf then goes on without BTF."""

import pytest
from support.mistakes import build

# A lock needs BTF, so the program loads only if the kernel took it.
LOCKED = """
struct guarded { struct bpf_spin_lock guard; u32 n; };
struct { __uint(type, ARRAY); __uint(max_entries, 1); u32 *key; struct guarded *value; }
    all SEC(".maps");
SEC("tc") int run(void *skb)
{
    u32 key = 0;
    struct guarded *g = lookup(&all, &key);
    if (g) { lock(&g->guard); unlock(&g->guard); }
    return answer();
}
"""
SEVEN = "static int answer(void) { return 7; }"
CASES = {
    "unnamed parameter": "NOINLINE int f(int) { return 7; } int answer(void) { return f(1); }",
    "dollar in a member": "struct s { int n$1, n_1; } v = {7}; int answer(void) { return v.n$1; }",
    "dollar in a variable": "int n$ = 7; int answer(void) { return n$; }",
    "dollar in a function": "NOINLINE int f$(int $) { return $; } int answer() { return f$(7); }",
    "letters beyond ASCII": "typedef enum é { π = 7 } ü; ü ñ = π; int answer(void) { return ñ; }",
    "long name": f"struct {'x' * 600} {{ int {'y' * 600}; }} v;" + SEVEN,
    "empty variable": "struct nothing {} marker; int other;" + SEVEN,
    "only an empty variable": "int none[0];" + SEVEN,
    "typedef of void as a result": "typedef void V; V (*handler)(void); V f(void) {}" + SEVEN,
    "incomplete parameter": "struct s; void (*handler)(struct s);" + SEVEN,
    "incomplete enum": "enum e; enum e *p;" + SEVEN,
    "wide enum bit-field": "enum big { B = 1L << 40 }; struct { enum big b : 41; } v;" + SEVEN,
    "packed float": "struct __attribute__((packed)) { char c; float f; } v;" + SEVEN,
    "tag that starts with NUL": 'int v TAG("\\0z"); int TYPE_TAG("\\0z") *p;' + SEVEN,
}


@pytest.mark.parametrize("case", CASES)
def test_kernel_takes_the_btf(runner, case):
    assert runner.run(build(CASES[case] + LOCKED), "run") == 7
