"""Collections, kptrs and locks in map values and sections."""

import pytest
from support.mistakes import (
    TOLERATED,
    assert_kernel_agrees,
    assert_reported,
    build,
    each,
    edited,
    mistakes,
    warnings,
)

# The kernel drops a value's fields without a word, so each program uses one.
QUEUE = """
struct job { u64 id; struct bpf_list_node link; };
typedef struct job job_t;
struct queue {
    struct bpf_spin_lock guard;
    struct bpf_list_head jobs TAG("contains:job:link");
    u32 length;
};
struct {
    __uint(type, HASH); __uint(max_entries, 1); u32 *key; __type(value, struct queue);
} queues SEC(".maps");
SEC("tc") int run(void *skb)
{
    u32 key = 0;
    struct queue *q = lookup(&queues, &key);
    if (q) { lock((void *)q); unlock((void *)q); }
    return 0;
}
"""
KPTR = """
struct item { u64 id; };
union both { int n; };
typedef struct item TYPE_TAG("kptr") *item_ref;
struct slot { u64 uses; struct item TYPE_TAG("kptr") *owned; };
struct {
    __uint(type, ARRAY); __uint(max_entries, 1); u32 *key; struct slot *value;
} all SEC(".maps");
extern void bpf_obj_drop_impl(void *, void *) __attribute__((section(".ksyms")));
SEC("tc") int run(void *skb)
{
    u32 key = 0;
    struct slot *s = lookup(&all, &key);
    void *old = s ? kptr_xchg((void *)&s->owned, NULL) : NULL;
    if (old) bpf_obj_drop_impl(old, NULL);
    return 0;
}
"""
EXCHANGE = edited(
    KPTR.replace("owned, NULL)", "owned, fresh)"),
    "    void *old",
    """    extern void *bpf_obj_new_impl(u64, void *) __attribute__((section(".ksyms")));
    struct other { u32 a, b; };
    struct item *fresh = s ? bpf_obj_new_impl(__builtin_btf_type_id(*fresh, 0), NULL) : NULL;
    if (!fresh) return 1;
    void *old""",
)
SECTION = """
struct job { struct bpf_rb_node link; };
SEC(".data.jobs") HIDDEN struct bpf_spin_lock guard;
SEC(".data.jobs") HIDDEN struct bpf_rb_root jobs TAG("contains:job:link");
SEC("tc") int run(void *skb) { lock(&guard); unlock(&guard); return 0; }
"""
OWNED = 'struct item TYPE_TAG("kptr") *owned'
CASES = [
    *mistakes(
        QUEUE,
        "bpf-tag",
        (' TAG("contains:job:link")', "", "'jobs' needs a 'contains:STRUCT:MEMBER' tag"),
        ("contains:", "contain:", "did you mean 'contains:job:link'?"),
        (':link")', ':link") TAG("contains:job:id")', "more than one 'contains:' tag"),
        ("job:link", "job", "must have the form"),
        ("job:link", "job:", "must have the form"),
        ("job:link", "jobs:link", "'struct jobs', which is not defined; did you mean 'job'?"),
        ("job:link", "job_t:link", "'job_t' is a typedef"),
        ("job:link", "job:node", "no direct member of 'struct job'; did you mean 'link'?"),
        ("struct bpf_list_node link;", "struct { struct bpf_list_node link; };", "no direct"),
        ("bpf_list_node", "bpf_rb_node", "needs a plain 'struct bpf_list_node'"),
        ("node link", "node link[1]", "needs a plain 'struct bpf_list_node'"),
        ("u32 length", 'u32 length TAG("contains:job:link")', "belongs on a", TOLERATED),
        (
            "u64 id;",
            'struct bpf_spin_lock l; struct bpf_list_head parts TAG("contains:job:link");',
            "makes 'struct job' contain itself",
        ),
    ),
    *mistakes(
        QUEUE,
        "bpf-field",
        ("struct bpf_spin_lock guard", "u32 guard", "'jobs' needs a 'struct bpf_spin_lock'"),
        ("u32 length", "struct bpf_spin_lock other", "more than one 'struct bpf_spin_lock'"),
        ("u64 id", "struct bpf_rb_node branch", "needs a 'struct bpf_refcount'"),
        ("u32 length", "u32 a : 1, b : 1", "'b' starts inside a byte"),
        ("HASH", "LRU_HASH", "BPF_MAP_TYPE_LRU_HASH cannot hold a 'struct bpf_spin_lock'"),
        ("HASH", "PERCPU_HASH", "BPF_MAP_TYPE_PERCPU_HASH cannot hold a"),
        ("u32 *key", "__uint(map_flags, 256); u32 *key", "may only read or only write"),
        (
            "__type(value, struct queue)",
            "__uint(value_size, 32)",
            "use __type(value, struct queue)",
        ),
    ),
    *mistakes(
        KPTR,
        "bpf-tag",
        ('"kptr") *owned', '"kpt") *owned', "no tag 'kpt'; did you mean 'kptr'?"),
        ('"kptr") *owned', '"kptr_ref") *owned', "since Linux 6.4"),
        ("*owned", 'TYPE_TAG("percpu_kptr") *owned', "cannot be combined with 'kptr'"),
        ("*owned", 'TYPE_TAG("mine") *owned', "type tag 'mine' makes Linux 6.12 refuse"),
        ("u64 uses", 'char TYPE_TAG("user") *name', "type tag 'user' makes Linux 6.12 refuse"),
        (OWNED, 'int TYPE_TAG("kptr") *owned', "needs a pointer to a struct that is defined"),
        (OWNED, 'struct unseen TYPE_TAG("kptr") *owned', "a struct that is defined"),
        (OWNED, 'union both TYPE_TAG("kptr") *owned', "a struct that is defined"),
        (OWNED, "struct item *owned", "needs a pointer tagged 'kptr' or 'percpu_kptr'"),
        ('"kptr") *owned', '"kptr_untrusted") *owned', "and 'owned' is not one"),
        ("if (old)", "if (s) s->owned = NULL; if (old)", "change it with bpf_kptr_xchg()"),
        ("return 0", "return s ? *(u32 *)&s->owned : 0", "must be read or written as 8 bytes"),
        ("return 0", "return s ? probe_read_kernel(&s->owned, 8, 0) : 0", "no helper may use it"),
    ),
    *mistakes(
        KPTR,
        "bpf-field",
        (OWNED, "item_ref owned", "does not find the 'kptr' in 'owned', because of the typedef"),
        ("*owned", "*const owned", "because of its qualifier"),
        (OWNED, f"union {{ {OWNED}; u64 bits; }}", "because of the union around it"),
        (f"u64 uses; {OWNED}", f"u32 uses; {OWNED} __attribute__((packed))", "not a multiple of 8"),
        ("*owned", "*owned[12]", "has 12 locks, kptrs"),
    ),
    *mistakes(
        SECTION,
        "bpf-field",
        ("HIDDEN struct bpf_spin_lock", "struct bpf_spin_lock", "user space for 'guard'"),
        (
            '.jobs") HIDDEN struct bpf_spin',
            '.lock") HIDDEN struct bpf_spin',
            "in section",
            TOLERATED,
        ),
    ),
    *mistakes(EXCHANGE, "bpf-tag", ("item *fresh", "other *fresh", "holds a 'struct item', but")),
    *mistakes(SECTION, "bpf-tag", ("job:link", "job:lnk", "did you mean 'link'?")),
]


@each(CASES)
def test_reported(mistake):
    assert_reported(mistake)


@each(CASES)
def test_kernel_agrees(runner, mistake):
    assert_kernel_agrees(runner, mistake)


def test_contained_struct_is_in_btf_only_with_its_owner():
    assert b"\0link\0" in build(QUEUE)
    assert b"\0link\0" not in build(QUEUE.partition("struct {")[0] + "int n;")


def test_elements_of_elements_are_followed():
    parts = 'struct bpf_spin_lock l; struct bpf_list_head parts TAG("contains:part:next");'
    source = edited(QUEUE, "u64 id;", parts) + "struct part { struct bpf_list_node next; };"
    assert warnings(source) == []
    assert b"\0next\0" in build(source)


UPTR = """
struct page { char bytes[4096]; };
struct shared { struct page TYPE_TAG("uptr") *data; };
struct {
    __uint(type, TASK_STORAGE); __uint(map_flags, 1); int *key; struct shared *value;
} m SEC(".maps");
"""


@each(
    [
        *mistakes(UPTR, "bpf-tag", ("4096", "4097", "a struct of 1 to 4096 bytes")),
        *mistakes(UPTR, "bpf-field", ("TASK_STORAGE", "HASH", "cannot hold a 'uptr'")),
    ]
)
def test_uptr(mistake):
    """Linux 6.13 brought it, so the guest cannot confirm these."""
    assert_reported(mistake)


@pytest.mark.parametrize(
    "source",
    [
        'struct s { int n TAG("contains:personal:data"); char TYPE_TAG("user") *p; } one;',
        'struct s { int a : 1, b : 1; char TYPE_TAG("ptr") *p; }; void f(struct s *s) {}',
        edited(
            KPTR,
            "return 0",
            "struct slot copy; copy.owned = 0; return update(&all, &key, &copy, 0)",
        ),
        edited(KPTR, "*owned", "*volatile owned"),
        "struct bpf_spin_lock __attribute__((address_space(1))) in_arena; int n;",
    ],
    ids=range(5),
)
def test_quiet(source):
    assert warnings(source) == []


def test_nested_structs_take_linear_time():
    levels = [f"struct s{n + 1} {{ struct s{n} a, b; }};" for n in range(26)]
    source = (
        "struct s0 { struct bpf_spin_lock l; };"
        + "".join(levels)
        + 'static struct s26 big SEC(".bss");'
    )
    assert f"has {2**26} locks" in str(warnings(source))
