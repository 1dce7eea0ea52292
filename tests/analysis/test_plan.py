"""What the plan says of small programs."""

import pytest

import cfront
from cfront.api.pipeline import Compilation
from cfront.basic.options import Options

KEY = "struct key { char kind; long cookie; struct key *next; }; long helper(const void *);\n"


def plan_of(source):
    compilation = Compilation(Options(), "a.c", source.encode())
    plan = compilation.analyze()
    assert plan is not None, compilation.diagnostics.reported
    return plan.text(compilation.sources).splitlines()


def lines_of(kind, source):
    return [line.split(None, 1)[1] for line in plan_of(source) if line.split()[0] == kind]


def test_order_of_definitions():
    assert plan_of("""
        int outside(void);
        static int leaf(void) { return outside(); }
        static int first(void) { return leaf(); }
        static int second(void) { return 2; }
        static int unused(void) { return 3; }
        int tentative;
        int entry(void) { return first() + second(); }
        int other(void) __attribute__((alias("entry")));
    """) == [
        "function entry",
        "alias other",
        "variable tentative",
        "function first",
        "function leaf",
        "function second",
        "extern outside",
    ]


@pytest.mark.parametrize(
    ("body", "is_used"),
    [
        ("return sizeof f();", False),
        ("return 0 && f();", False),
        ("return 1 ? n : f();", False),
        ("if (1 ? n : f()) n++;", False),
        ("if (0) f();", False),
        ("return 0; f();", False),
        ("return 0; int late = f();", False),
        ("__builtin_unreachable(); f();", False),
        ("for (;;) n++; f();", False),
        ("do return 1; while (0); f();", False),
        ("if (n) return 1; else return 2; f();", False),
        ("switch (1) { case 1: break; case 2: f(); }", False),
        ("int (*const p)(void) = f; goto end; end: return p();", True),
        ("goto in; if (0) { in: f(); }", True),
        ("for (;;) if (n) break; f();", True),
        ("do continue; while (0); f();", True),
        ("for (; n; ({ f(); 0; })) continue;", True),
        ("return ({ return 1; f(); });", True),
        ("switch (n) { case 1: return 1; } f();", True),
        ("switch (n) { while (1) { return 1; case 2: f(); } }", True),
        ("return 0; static int (*p)(void) = f;", True),
        ("int (*rows)[f()] = 0;", True),
        ("__builtin_va_list list; __builtin_va_arg(list, int (*)[f()]);", True),
        ("int guarded __attribute__((cleanup(g)));", True),
    ],
)
def test_only_code_that_is_reached_brings_a_function_in(body, is_used):
    source = "static int f(void) { return 1; } static void g(int *p) { f(); }"
    source += f"int entry(int n) {{ {body} return 0; }}"
    assert ("f" in lines_of("function", source)) == is_used
    assert Compilation(Options(), "a.c", source.encode()).ir()


@pytest.mark.parametrize(
    ("body", "passed"),
    [
        ("int a; goto end; int b; { int c; } end:;", ["b"]),
        ("{ int a; in:; } int b; if (n) goto in;", ["a"]),
        ("again:; int a; if (n) goto again;", []),
        ("switch (n) { int a; case 1: { int b; } int c; default:; }", ["a", "c"]),
        ("int a; goto *&&in; int b; in:; int c; other:;", ["b"]),
        ('asm goto("" :::: end); int a; end:;', ["a"]),
    ],
)
def test_locals_that_a_jump_passes(body, passed):
    assert lines_of("bypassed", f"void entry(int n) {{ {body} }}") == passed


@pytest.mark.parametrize(
    ("uses", "is_seen"),
    [
        ("k.kind = 1, k.next = out; return k.cookie++;", False),
        ("k = *out; return k.kind;", False),
        ("struct key *p = &k; if (p && p != out) (*p).kind = p[0].cookie;", False),
        ("const struct key *p; p = &k; return inside(p);", False),
        ("return inside(&k);", False),
        ("return helper(&k);", True),
        ("return helper(&k.kind);", True),
        ("return passes_on(&k);", True),
        ("return replaceable(&k);", True),
        ("*out = k;", True),
        ("struct key *p = &k; *out = *p;", True),
        ("return ((char *)&k)[1];", True),
        ("k.next = &k;", True),
        ("static struct key *p; p = &k;", True),
        ("struct key *p; return helper(p = &k);", True),
        ("struct key *p; return helper(({ p = &k; }));", True),
        ("struct key *p = &k, **q = &p; return helper(*q);", True),
        ("return helper(same(&k));", True),
    ],
)
def test_padding_is_cleared_where_it_can_be_seen(uses, is_seen):
    source = f"""{KEY}
        static long inside(const struct key *p) {{ return p->kind ? p->cookie : inside(p); }}
        static long passes_on(struct key *p) {{ return helper(p); }}
        static struct key *same(struct key *p) {{ return p; }}
        long replaceable(struct key *p) {{ return p->kind; }}
        long entry(struct key *out) {{ struct key k; {uses} return 0; }}
    """
    assert lines_of("clear", source) == (["k 0..8"] if is_seen else [])


@pytest.mark.parametrize(
    ("statements", "calls_before"),
    [
        ("helper(&k);", 0),
        ("helper(0); if (helper(0)) return 1; k.kind = 1; helper(0); helper(&k);", 2),
        ("helper(0); struct key *p = &k; helper(0); helper(p);", 1),
        ("helper(0); while (helper(0)) helper(&k);", 1),
        ("helper(0); if (helper(0)) goto use; helper(0); use: helper(&k);", 1),
        ("helper(0); again: helper(0); if (helper(&k)) goto again;", 1),
        ("helper(0); return ({ helper(0); helper(&k); });", 1),
    ],
)
def test_padding_is_cleared_just_before_the_first_use_or_jump(statements, calls_before):
    ir = cfront.compile(f"{KEY} long entry(void) {{ struct key k; {statements} return 0; }}").ir
    before, found, _ = ir.partition("call void @llvm.memset")
    assert found and before.count("call i64 @helper") == calls_before


@pytest.mark.parametrize(
    ("members", "uses", "ranges"),
    [
        ("char a; short b; char c; long d;", "helper(&k)", ["k 1..2", "k 4..8"]),
        ("char a; struct { long b; char c; } __attribute__((aligned(32)));", "helper(&k)",
         ["k 0..32", "k 40..64"]),
        ("unsigned flag : 1;", "helper(&k)", ["k 0..4"]),
        ("union { char a; int b; };", "k.a = 1", []),
        ("union { char a; int b; };", "k.a = 1, k.b", ["k 0..4"]),
    ],
)  # fmt: skip
def test_ranges(members, uses, ranges):
    source = f"{KEY} long entry(void) {{ struct {{ {members} }} k; return {uses}; }}"
    assert lines_of("clear", source) == ranges
