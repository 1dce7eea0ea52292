"""The kinds of program that the generator cannot run, and what the rules must leave alone."""

from pathlib import Path

import pytest
from support.core import target_btf

import cfront
from cfront.btf import ext
from cfront.btf.reader import Btf
from cfront.elf.file import ElfFile

INPUTS = Path(__file__).with_name("Inputs")
PRELUDE = """
#define SEC(name) __attribute__((section(name), used))
#define NOINLINE __attribute__((noinline))
#define RELOCATABLE __attribute__((preserve_access_index))
typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;
char licence[] SEC("license") = "GPL";
static u32 (*const random32)(void) = (void *)7;
static long (*const read_kernel)(void *to, u32 size, const void *from) = (void *)113;
static long (*const load_bytes)(void *skb, u32 offset, void *to, u32 size) = (void *)26;
static long (*const loop)(u32 rounds, void *callback, void *context, u64 flags) = (void *)181;
static struct task_struct *(*const current_task)(void) = (void *)158;
struct task_struct { int pid, tgid, absent; } RELOCATABLE;
struct trace_event_raw_sys_enter { long id; unsigned long args[6]; } RELOCATABLE;
struct trace_event_raw_inet_sock_set_state { u8 saddr[4], saddr_v6[16]; } RELOCATABLE;
struct bpf_sock { u32 bound_dev_if, family, type, protocol, mark; };
struct __sk_buff { u32 len, pkt_type, mark, unused[39]; struct bpf_sock *sk; };
struct pt_regs { unsigned long other[11], cx, dx, si, di; };
_Bool flag;
u32 which, table[10] SEC(".data.table");
u64 saved[6];
"""
SYS_ENTER = 'SEC("tp/raw_syscalls/sys_enter") int f(struct trace_event_raw_sys_enter *ctx)'
SET_STATE = (
    'SEC("tp/sock/inet_sock_set_state") int f(struct trace_event_raw_inet_sock_set_state *ctx)'
)
REFUSED_WITHOUT_RULES = {
    "copy of a relocated array": SYS_ENTER
    + "{ __builtin_memcpy(saved, ctx->args, sizeof saved); return 0; }",
    "bounded index of a relocated array": SYS_ENTER
    + "{ u32 n = which; if (n < 6) saved[0] = ctx->args[n]; return 0; }",
    "word from relocated bytes": SET_STATE
    + "{ __builtin_memcpy(&which, ctx->saddr, 4); return 0; }",
    "either relocated member": SYS_ENTER + "{ return flag ? ctx->id : ctx->args[2]; }",
    "context in a subprogram": """
        static NOINLINE long pick(struct pt_regs *regs) { return flag ? regs->di : regs->cx; }
        SEC("kprobe/sample") int f(void *ctx) { return pick(ctx); }""",
    "relocatable context in a global function": """struct xdp_md {
            u32 data, data_end, data_meta, ingress_ifindex, rx_queue_index; } RELOCATABLE;
        NOINLINE int pick(struct xdp_md *ctx) {
            return flag ? (random32(), ctx->ingress_ifindex) : ctx->rx_queue_index; }
        SEC("xdp") int f(struct xdp_md *ctx) { return pick(ctx); }""",
    "socket": """SEC("cgroup_skb/egress") int f(struct __sk_buff *skb) {
        struct bpf_sock *sk = skb->sk;
        if (sk) which = flag ? sk->family : sk->bound_dev_if;
        return 1; }""",
    "kernel object or variable": """SEC("raw_tp/sys_enter") int f(void *ctx) {
        struct task_struct *task = current_task();
        return flag ? task->tgid : which; }""",
    "context or a pointer from one branch": """SEC("tc") int f(struct __sk_buff *skb) {
        u32 *volatile row = table, value;
        if (flag) value = row[2]; else value = skb->mark;
        return value; }""",
    "checked result": 'SEC("cgroup_skb/egress") int f(void *skb) { return flag ? 1 : 0; }',
    "speculated relocation": """SEC("raw_tp/sys_enter") int f(void *ctx) {
        struct task_struct *task = current_task();
        for (int i = 0; i < 100; i++)
            if (__builtin_preserve_field_info(task->absent, 2) && random32())
                read_kernel(&which, 4, &task->absent);
        return 0; }""",
    "pointer and its flag": """SEC("tc") int f(void *skb) {
        u32 *chosen = 0;
        _Bool found = 0;
        _Pragma("nounroll") for (int i = 0; i < 3; i++)
            if (random32() == 2) found = 1, chosen = table;
        return found ? *chosen : 0; }""",
    "bytes that a callback reads as a word": """
        static int read_word(u32 round, u8 **bytes) { return *(u64 *)*bytes == 5; }
        SEC("tc") int f(void *skb) {
            u8 bytes[12], *start = bytes;
            u64 first = random32();
            read_kernel(bytes, 12, &first);
            return loop(1, read_word, &start, 0); }""",
    "test that is restated about a part of the value": """SEC("tc") int f(void *skb) {
        u32 n = saved[0] % 12;
        return n == 0 || n == 9 || n == 1 ? table[n] : 0; }""",
    "loop that counts down from a recomputed start": """SEC("tc") int f(void *skb) {
        short n = saved[0] + 2;
        u32 sum = 0;
        if (n > 10 || (random32(), n < 0)) return 0;
        for (u32 i = n; i > 0; i--) sum = sum * 3 + table[i - 1];
        return sum; }""",
    "packet read through another sum": """struct xdp_md { u32 data, data_end; };
        SEC("xdp") int f(struct xdp_md *ctx) {
            u64 n = saved[0] - 1;
            u8 *at = (u8 *)(long)ctx->data + n;
            return n < 100 && at + 2 <= (u8 *)(long)ctx->data_end ? at[1] : 0; }""",
    "packet index less a constant": """struct xdp_md { u32 data, data_end; };
        SEC("xdp") int f(struct xdp_md *ctx) {
            u32 n = which - 3;
            if (n - 73 > 6) return 0;
            u8 *at = (u8 *)(long)ctx->data + n;
            return at + 2 <= (u8 *)(long)ctx->data_end ? at[1] : 0; }""",
    "test from before a shift": """unsigned short shorts[5] SEC(".data.shorts");
        SEC("tc") int f(void *skb) {
            short n = saved[0] >> 61;
            switch (n) { case 0 ... 4: return shorts[n]; }
            return 0; }""",
    "sum of two lengths of a packet": """struct xdp_md { u32 data, data_end; };
        SEC("xdp") int f(struct xdp_md *ctx) {
            u8 *data = (u8 *)(long)ctx->data, *end = (u8 *)(long)ctx->data_end;
            u64 sum = end - data + saved[0];
            random32();
            return (sum + ((u64)ctx->data_end - ctx->data) - 7) >> 1; }""",
    "table of records": """
        static const struct { int id; const char *name; } kinds[] = { {1, "a"}, {2}, {3, "c"} };
        SEC("tc") int f(void *skb) {
            const char *name = which < 3 ? kinds[which].name : 0;
            return name ? *name : 0; }""",
}
# The optimiser must still fold, unroll and drop what would be refused.
LOADED_WITHOUT_RULES = {
    "constant static": """static int verbose;
        SEC("tc") int f(void *skb) { return verbose ? *(int *)8 : 0; }""",
    "constant result": """NOINLINE int allow(void) { random32(); return 1; }
        SEC("cgroup_skb/egress") int f(void *skb) { return allow(); }""",
    "unused relocated argument": """
        static NOINLINE int note(int unused) { return random32(); }
        SEC("raw_tp/sys_enter") int f(void *ctx) { return note(current_task()->absent); }""",
    "unused sixth argument": """
        static NOINLINE int sum(int a, int b, int c, int d, int e, int unused) {
            return a + b + c + d + e + random32(); }
        SEC("tc") int f(struct __sk_buff *s) {
            return sum(s->len, s->mark, which, flag, saved[0], saved[1]); }""",
    "pointer that a helper replaces": """const char *last = "none";
        SEC("raw_tp/sys_enter") int f(void *ctx) {
            read_kernel(&last, sizeof last, ctx);
            return read_kernel(&which, 1, last); }""",
    "words that happen to be aligned": """struct key { u32 kind; u8 address[16]; };
        static NOINLINE int is_set(struct key *key) { return *(u64 *)key->address != 0; }
        SEC("tc") int f(void *skb) {
            struct key key;
            load_bytes(skb, 0, &key, sizeof key);
            return is_set(&key); }""",
    "chain of calls that fills the stack": """struct pt_regs copies[2];
        static NOINLINE int deep(unsigned long *word) {
            volatile u64 words[64];
            words[0] = words[63] = 1;
            return words[*word & 63]; }
        static NOINLINE int middle(struct pt_regs *regs) { return deep(&regs->di); }
        SEC("tc") int f(void *skb) { return middle(copies) + middle(copies + 1); }""",
    "unrolled loop": """SEC("kprobe/sample") int f(struct pt_regs *regs) {
        _Pragma("unroll") for (int i = 0; i < 6; i++) saved[i] = regs->other[i];
        return 0; }""",
}


def build(text, *flags):
    return cfront.compile(PRELUDE + text, flags=flags).object


def relocated(elf):
    file = ElfFile(elf)
    btf = Btf(file.section_data(".BTF"))
    return sorted(
        each.access for each in ext.BtfExt(file.section_data(".BTF.ext"), btf).relocations
    )


@pytest.mark.parametrize("name", REFUSED_WITHOUT_RULES)
def test_the_rules_make_it_load(name, runner):
    text = REFUSED_WITHOUT_RULES[name]
    result = runner.load(build(text))
    assert result.loaded, result.log
    assert not runner.load(build(text, "-fno-verifier-rules")).loaded


@pytest.mark.parametrize("name", LOADED_WITHOUT_RULES)
def test_the_rules_let_it_load(name, runner):
    result = runner.load(build(LOADED_WITHOUT_RULES[name]))
    assert result.loaded, result.log


MUST_KEEP_THEIR_VALUE = {
    "number beside an address": """
        const struct { const char *name; u64 counts[4]; } row = { "a", { 21, 21, 21, 21 } };
        SEC("tc") int f(void *skb) { return row.counts[which & 3]; }""",
    "null at the end of a table": """
        static const struct { const char *name; int id; } rows[40] = { { "a" }, { "b" } };
        SEC("tc") int f(void *skb) { return rows[which + 30 & 31].name ? 1 : 21; }""",
    "argument that assembly reads": """
        static NOINLINE __attribute__((naked)) int first(int a) { asm("r0 = r1; exit"); }
        SEC("tc") int f(void *skb) { return first(which + 21); }""",
    "member that is in a sum twice": """SEC("tc") int f(struct __sk_buff *skb) {
        skb->mark = 7;
        asm volatile("" ::: "memory");
        u32 first = skb->mark + which, second = skb->mark - skb->pkt_type;
        table[0] = first, table[1] = second;
        return first + second + 7; }""",
    "member that is passed twice": """struct view { u32 before[12], cb[5]; };
        static NOINLINE u32 add(const u32 *one, const u32 *all) { return *one + all[3]; }
        SEC("xdp") int other(void *ctx) { return add(table + 1, table); }
        SEC("tc") int f(struct view *ctx) {
            ctx->cb[0] = 1, ctx->cb[3] = 20;
            return add(ctx->cb, ctx->cb); }""",
    "address from the round before": """
        struct node { u32 other, value; } nodes[2] = { { 0, 21 }, { 0, 5 } };
        SEC("tc") int f(struct __sk_buff *skb) {
            struct node *volatile next = nodes;
            u32 *before = &which, sum = 0;
            _Pragma("nounroll") for (int i = 0; i < 2; i++) {
                struct node *node = next;
                sum += *before;
                before = &node->value;
                next = node + 1;
            }
            return sum; }""",
}


@pytest.mark.parametrize("name", MUST_KEEP_THEIR_VALUE)
def test_the_rules_change_no_value(name, executor):
    assert executor.run(build(MUST_KEEP_THEIR_VALUE[name]), "f") == 21


def test_a_relocated_index_keeps_its_scale(executor):
    text = """enum bpf_map_type { BPF_MAP_TYPE_ARRAY = 2 };
        u32 row[4] = { 1, 2, 21, 4 };
        SEC("tc") int f(void *skb) {
            u32 *volatile one = row, *volatile two = table, *p = one, *q = two;
            u64 n = __builtin_preserve_enum_value(*(enum bpf_map_type *)BPF_MAP_TYPE_ARRAY, 1);
            return flag ? q[1] : p[n]; }"""
    assert executor.run(build(text), "f") == 21


def test_a_member_that_the_callee_may_change_is_not_copied():
    text = """struct pair { u32 a, b; };
        static NOINLINE u32 reread(u32 *member, struct pair *p) { p->b = which; return *member; }
        SEC("freplace/old") int f(struct pair *p) { return p ? reread(&p->b, p) : 0; }"""
    assert build(text) == build(text, "-fno-verifier-rules")


def test_a_test_that_is_missing_or_too_weak_is_not_made_up(runner):
    for test in ("1", "n <= 10"):
        text = f'SEC("tc") int f(void *skb) {{ u32 n = which; return {test} ? table[n] : 0; }}'
        assert not runner.load(build(text)).loaded


def test_each_element_of_a_context_array_has_its_relocation():
    elf = cfront.compile(INPUTS / "ctx_array_loop.c").object
    assert relocated(elf) == ["0:1", *[f"0:1:{index}" for index in range(1, 6)]]


def test_a_union_is_copied_out_of_a_context_through_its_first_member(runner):
    text = """struct view { union { u32 words[2], newer[2]; } both; } RELOCATABLE;
        SEC("tc") int f(struct view *ctx) {
            __builtin_memcpy(table, &ctx->both, 8);
            return table[1]; }"""
    assert relocated(build(text)) == ["0:0", "0:0:0:1"]
    # The second word is then `ifindex`, which a test run takes from the loopback device.
    btf = target_btf("struct view { unsigned before[9]; union { unsigned words[2]; } both; }")
    assert runner.run(build(text), "f", btf=btf) == 1
    assert not runner.load(build(text, "-fno-verifier-rules"), btf=btf).loaded


def test_no_relocation_names_an_element_past_the_end():
    text = SYS_ENTER + "{ return *(long *)((char *)&ctx->args + 48); }"
    assert relocated(build(text)) == ["0:1"]


def test_code_that_needs_no_repair_is_unchanged():
    text = 'SEC("tc") int f(struct __sk_buff *skb) { return table[skb->mark & 7] + skb->len; }'
    assert build(text) == build(text, "-fno-verifier-rules")


@pytest.mark.parametrize("cpu", ["v2", "v3"])
def test_a_tested_16_bit_member_gets_no_clamp(cpu):
    text = """struct { u8 bytes[300]; unsigned short used; } buffer;
        SEC("tc") int f(void *skb) { return buffer.used < 300 ? buffer.bytes[buffer.used] : 0; }"""
    assert build(text, f"-mcpu={cpu}") == build(text, f"-mcpu={cpu}", "-fno-verifier-rules")


@pytest.mark.parametrize(
    "use",
    [
        # The first test is enough for a value of this size.
        "u32 n = v->used; if (n < 290) { v->bytes[n] = 1;"
        " if (n < 280) load_bytes(skb, 0, v->bytes + n + 1, 4); }",
        # The test itself is made on the register that is used after the call.
        "u32 n = random32(); if (n < 290) v->bytes[n] = random32();",
    ],
)
def test_a_bound_costs_no_second_test(use, old_runner):
    text = f"""typedef unsigned short u16;
        struct value {{ u8 bytes[300]; u16 used; }};
        struct {{ int (*type)[2], (*max_entries)[1], *key; struct value *value; }} m SEC(".maps");
        static void *(*const lookup)(void *map, const void *key) = (void *)1;
        SEC("tc") int f(void *skb) {{
            struct value *v = lookup(&m, &(u32){{ 0 }});
            if (v) {{ {use} }}
            return 0; }}"""
    flags = [["-mcpu=v2"], ["-mcpu=v2", "-fno-verifier-rules"]]
    ours, plain = [cfront.compile(PRELUDE + text, flags=each).assembly for each in flags]
    assert ours.count("\tif ") == plain.count("\tif ") > 0
    assert old_runner.load(build(text, "-mcpu=v2")).loaded


def test_an_index_is_added_before_its_successor_is_tested(runner):
    text = """SEC("tc") int f(void *skb) {
        u64 a = saved[0], b = saved[1], n = a > b || b > 11 ? 0 : b - a, sum = 1;
        u8 local[12] = {};
        load_bytes(skb, 20, local, 12);
        for (int i = 0; i < 3; i++, n++) n = n < 12 ? n : 0, sum = sum * 3 + local[n];
        return sum; }"""
    assert runner.run(build(text, "-mcpu=v1"), "f") == 27
    assert not runner.load(build(text, "-mcpu=v1", "-fno-verifier-rules")).loaded


def test_the_minimum_of_a_16_bit_value_loads_on_an_old_kernel(old_runner):
    text = """unsigned short length;
        u8 bytes[300] SEC(".data.bytes");
        SEC("raw_tp/sys_enter") int f(void *ctx) {
            unsigned short n = length > 299 ? 299 : length;
            return n > 290 ? bytes[n] : read_kernel(bytes + n, 9, 0); }"""
    result = old_runner.load(build(text, "-mcpu=v3"))
    assert result.loaded, result.log


@pytest.mark.parametrize("name", ["check_after_global", "ctx_switch"])
def test_plain_ir_is_unchanged(name):
    path = INPUTS / f"{name}.c"
    assert cfront.compile(path).ir == cfront.compile(path, flags=["-fno-verifier-rules"]).ir


def test_a_jump_table_comes_only_on_request():
    path = INPUTS / "jump_table.c"
    assert "gotox" not in cfront.compile(path, flags=["-mcpu=v4"]).assembly
    assert "gotox" in cfront.compile(path, flags=["-mcpu=v4", "-fjump-tables"]).assembly


@pytest.mark.parametrize(
    "use",
    [
        "return *(flag ? names : others)[which & 1];",
        "names[which & 1] = others[0]; return *names[flag];",
    ],
)
def test_a_table_of_addresses_that_cannot_work_is_an_error(use):
    text = f"""const char *names[] = {{ "a", "b" }}, *others[] = {{ "c", "d" }};
        SEC("tc") int f(void *skb) {{
            {use}
        }}"""
    with pytest.raises(cfront.CompileError, match="no loader fills in an address") as raised:
        build(text)
    assert f":{PRELUDE.count(chr(10)) + 3}:" in str(raised.value)
