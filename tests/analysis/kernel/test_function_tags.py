"""`arg:` tags and `exception_callback:`."""

import pytest
from support.mistakes import (
    MISRUNS,
    TOLERATED,
    UNTRIED,
    assert_kernel_agrees,
    assert_reported,
    build,
    each,
    edited,
    mistakes,
    outcome,
    tried,
    warnings,
)

ARGUMENTS = """
struct task_struct { int pid; };
struct pair { u32 a, b; };
struct opaque;
NOINLINE int length(void *ctx TAG("arg:ctx")) { return ctx != NULL; }
NOINLINE int mark(struct __sk_buff *skb) { return skb->mark; }
NOINLINE int first(struct pair *p TAG("arg:nonnull"), int n) { return n + (p != NULL); }
NOINLINE int known(struct task_struct *task TAG("arg:trusted") TAG("arg:nullable"))
{ return !task; }
NOINLINE int sized(struct bpf_dynptr *d) { return d != NULL; }
u64 room;
SEC("tc") int run(struct __sk_buff *skb)
{
    struct pair pair = {1, 2};
    struct bpf_dynptr view;
    dynptr_from_mem(&room, 8, 0, &view);
    void *task = current_task();
    return length((void *)skb) + mark(skb) + first((void *)&pair, 1) + known(task) + sized(&view);
}
"""
CALLBACK = """
extern void bpf_throw(u64) __attribute__((section(".ksyms")));
struct { __uint(type, PROG_ARRAY); __uint(max_entries, 1); u32 *key, *value; } next SEC(".maps");
NOINLINE int landing(u64 cookie) { return cookie + 1; }
TAG("exception_callback:landing")
SEC("tc") int run(struct __sk_buff *skb) { if (skb->len) bpf_throw(6); return 0; }
"""
ON_PARAMETERS = mistakes(
    ARGUMENTS,
    "bpf-tag",
    ("arg:nonnull", "arg:nonull", "no tag 'arg:nonull'; did you mean 'arg:nonnull'?"),
    ("arg:nonnull", "arg:important", "it knows ctx, nonnull, trusted"),
    ("arg:nonnull", "args:nonnull", "did you mean 'arg:nonnull'?", TOLERATED),
    ("int n)", 'int n TAG("arg:nonnull"))', "needs a pointer, but 'n' has type 'int'"),
    ("NOINLINE int first", "static NOINLINE int first", "'first', which is static", TOLERATED),
    ("NOINLINE int first", "HIDDEN NOINLINE int first", "'first', which is hidden", TOLERATED),
    ("NOINLINE int mark", 'TAG("arg:ctx") NOINLINE int mark', "belongs on a parameter", TOLERATED),
    ("dynptr *d", 'dynptr *d TAG("arg:nonnull")', "cannot be put on a dynptr"),
    ("*skb) {", '*skb TAG("arg:nonnull")) {', "cannot be put on the program's context"),
    ('"arg:ctx")', '"arg:ctx") TAG("arg:nonnull")', "'arg:ctx' cannot be combined"),
    ("void *ctx", "struct pair *ctx", "needs 'struct __sk_buff *' or 'void *'"),
    ("void *ctx", "u64 *ctx", "needs 'struct __sk_buff *' or 'void *'"),
    ("arg:nullable", "arg:nonnull", "'arg:nonnull' cannot be combined with 'arg:trusted'"),
    ("arg:nonnull", "arg:nullable", "needs 'arg:trusted' beside it"),
    ("struct pair *p", "void *p", "needs a pointer to a complete type"),
    ("struct pair *p", "struct opaque *p", "needs a pointer to a complete type"),
    (' TAG("arg:ctx")', "", "cannot tell the size of what 'ctx'"),
    ("struct task_struct *task", "void *task", "needs a pointer to a defined kernel struct"),
    ('"arg:nonnull")', '"arg:nonnull") TAG("arg:arena")', "'arg:arena' cannot be combined"),
    ("arg:nullable", "arg:untrusted", "'arg:untrusted' cannot be combined", UNTRIED),
    ('*p TAG("arg:nonnull")', '**p TAG("arg:untrusted")', "needs a pointer to void", UNTRIED),
    ("length((void *)skb)", "length(&pair)", "the address of a variable is passed"),
    ("length((void *)skb)", "length(NULL)", "a null pointer is passed"),
    ("known(task)", "known((void *)&pair)", "the address of a variable is passed"),
    ("first((void *)&pair", "first(NULL", "a null pointer is passed", UNTRIED),
)
ON_PROGRAMS = mistakes(
    CALLBACK,
    "bpf-tag",
    (":landing", ":landign", "'landign' is not a function; did you mean 'landing'?"),
    (":landing", ":", "must have the form 'exception_callback:FUNCTION'"),
    ("_callback:", "_calback:", "did you mean 'exception_callback:landing'?", MISRUNS),
    ("NOINLINE int", "static NOINLINE int", "must be global"),
    ("NOINLINE int", "HIDDEN NOINLINE int", "must be global"),
    ("NOINLINE int", 'SEC("tc") int', "must be a subprogram"),
    ("u64 cookie)", "u64 cookie, int more)", "exactly one parameter"),
    ("(u64 cookie) { return cookie", "(u64 *p) { return !p", "exactly one parameter"),
    ("int landing(u64 cookie) { return cookie + 1;", "void landing(u64 c) {", "return an integer"),
    ("return 0", "return landing(skb->mark)", "never be called directly"),
    ("return cookie", "tail_call((void *)cookie, &next, 0); return cookie", "make no tail call"),
    ('SEC("tc") int run', 'TAG("exception_callback:run") SEC("tc") int run', "more than one"),
    ("struct {", 'int n TAG("exception_callback:landing"); struct {', "belongs on a program"),
)


@each(ON_PARAMETERS + ON_PROGRAMS)
def test_reported(mistake):
    assert_reported(mistake)


@each(tried(ON_PARAMETERS))
def test_kernel_agrees(runner, mistake):
    assert_kernel_agrees(runner, mistake)


@each(ON_PROGRAMS)
def test_libbpf_and_kernel_agree(runner, mistake):
    if "callback type id not found" in outcome(runner, CALLBACK)[2]:
        pytest.xfail("exception callbacks need a later libbpf; CFRONT_TEST_LIBBPF can name one")
    assert_kernel_agrees(runner, mistake)


CONTEXTS = [
    ("kprobe", "struct pt_regs", "u64"),
    ("perf_event", "struct bpf_perf_event_data", "struct __sk_buff"),
    ("raw_tp", "u64", "u32"),
    ("fentry/bpf_fentry_test1", "long", "struct pt_regs"),
    ("tp_btf/sched_switch", "struct bpf_raw_tracepoint_args", "struct pt_regs"),
    ("iter/task", "struct bpf_iter__task", "u64"),
]


def with_context(section, pointee):
    definition = "" if " " not in pointee or "sk_buff" in pointee else pointee + " { long n; };"
    return f"""{definition}
    NOINLINE int sub({pointee} *ctx TAG("arg:ctx")) {{ return ctx == NULL; }}
    int seen;
    SEC("{section}") int program(void *ctx) {{ seen = sub(ctx); return 0; }}"""


@pytest.mark.parametrize(("section", "right", "wrong"), CONTEXTS)
def test_context_of_each_program_type(section, right, wrong):
    assert warnings(with_context(section, right)) == []
    (warning,) = warnings(with_context(section, wrong))
    assert section in warning.notes[0].message


@pytest.mark.parametrize(("section", "right", "wrong"), CONTEXTS)
def test_kernel_agrees_on_contexts(runner, section, right, wrong):
    assert runner.load(build(with_context(section, right))).loaded
    assert "arg#0 should be" in runner.load(build(with_context(section, wrong))).log


PROTOTYPE = """
int get(u32 *p TAG("arg:nonnull"));
NOINLINE int get(u32 *p) { asm volatile("" : "+r"(p)); return p ? *p : 5; }
struct { __uint(type, HASH); __uint(max_entries, 1); u32 *key, *value; } all SEC(".maps");
SEC("tc") int run(void *skb) { u32 n = 5; return get(lookup(&all, &n)); }
"""
LOADS_FROM_CLANG = [
    edited(PROTOTYPE, "nonnull", name) for name in ("nonnull", "nonull", "ctx", "untrusted")
]
REPEATED = edited(PROTOTYPE, "get(u32 *p) {", 'get(u32 *p TAG("arg:nonnull")) {')


@pytest.mark.parametrize("source", LOADS_FROM_CLANG, ids=range(len(LOADS_FROM_CLANG)))
def test_tag_that_is_only_on_a_prototype_is_left_out(source):
    (warning,) = warnings(source)
    assert "left out of BTF" in warning.message
    assert b"\0arg:" not in build(source)


def test_tags_of_a_prototype_in_the_kernel(runner):
    assert [runner.run(build(each), "run") for each in LOADS_FROM_CLANG] == [5] * 4
    assert warnings(REPEATED) == []
    assert "expected to be non-NULL" in runner.load(build(REPEATED)).log


@pytest.mark.parametrize(
    "source",
    [
        'TAG("callback:f") int f(int n TAG("argument"), int *p TAG("nonnull")) { return n; }',
        'static int f(int *p TAG("arg:nonnull")) { return *p; }'
        "int g(void) { int n = 1; return f(&n); }",
        'int far(u64); TAG("exception_callback:far") SEC("tc") int f(void *c) { return 0; }',
        "int inlined(void *p) { return !p; } int f(void) { return inlined(0); }",
        'NOINLINE int a(void TYPE_TAG("arena") *p) { return !p; } int f(void) { return a(0); }',
    ],
)
def test_quiet(source):
    assert warnings(source) == []
