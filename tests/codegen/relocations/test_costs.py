"""A correction costs no load, inlining or unrolling that clang's code has."""

import re
from pathlib import Path

import pytest
from support.contract.loaders import Job, Libbpf
from support.core import RELOCATABLE, SEC
from support.tools import cfront_object, clang_object, needs

import cfront

SOURCE = Path(__file__).with_name("Inputs") / "as_from_clang.c"
TYPES = f"""
struct pair {{ int a, b; unsigned bits : 5; }} {RELOCATABLE};
static long (*read_kernel)(void *, int, const void *) = (void *)113;
int take(void *);
"""


@needs("clang-22", "gcc", "setpriv")
def test_what_loads_from_clang_without_perfmon_does_from_cfront(runner):
    names = "copy_loop bit_loop no_result copy constant_literal unused_distance".split()
    names += ["tested_braces", "tested_copy", "tested_volatile", "either"]
    packets, btf = {f"run_{name}": bytes(64) for name in names}, cfront_object(SOURCE, "-DTARGET")
    jobs = [
        Job(compiler(SOURCE, "-DBYSTANDER", f"-mcpu={cpu}"), btf, {}, packets)
        for compiler in (clang_object, cfront_object)
        for cpu in ("v1", "v3")
    ]
    for outcomes in Libbpf(runner.guest).run(jobs, perfmon=False):
        values = {name: each.value or each.log for name, each in outcomes.items()}
        assert values == dict.fromkeys(packets, 7)


def test_a_step_that_is_spelled_twice_keeps_its_test_against_the_packet(runner):
    source = f"""{TYPES} {SEC("tc")} int twice(unsigned *context) {{
        struct pair *p = (void *)(long)context[19], *end = (void *)(long)context[20];
        unsigned long n = *context & 1;
        return p + n + 1 > end ? 0 : p[n].b + 7; }}"""
    elf = cfront.compile(source).object
    assert runner.run(elf, "twice", btf=elf) == 7


def test_a_correction_does_not_keep_an_unused_argument():
    source = """
    static __attribute__((noinline)) int fill(struct pair *p, long unused) { return p->b = 1; }
    int f(void) { struct pair p; return fill(&p, 12345) + take(&p); }"""
    assembly = cfront.compile(TYPES + source).assembly
    assert "call fill" in assembly and "= 12345" not in assembly


@pytest.mark.parametrize(("use", "slots"), [("first.a", 1), ("take(first.rest)", 2)])
def test_records_that_are_read_whole_share_a_slot_unless_a_pointer_may_remain(use, slots):
    read = "({ struct big r; read_kernel(&r, sizeof r, p); r; })"
    source = f"""{TYPES} struct big {{ long a, rest[19]; }} {RELOCATABLE};
        long f(void *p) {{ long sum = {use.replace("first", read)}; return sum + {read}.a; }}"""
    depths = re.findall(r"\+= -(\d+)", cfront.compile(source).assembly)
    assert max(map(int, depths)) // 160 == slots


@pytest.mark.parametrize(("kind", "assumed"), [(0, ["sizeof"]), (2, [])])
def test_a_copied_member_of_which_only_the_offset_is_asked_is_left_to_check(kind, assumed):
    unit = cfront.compile(f"""{TYPES} int f(struct pair *to, struct pair *from) {{
        *to = *from; return __builtin_preserve_field_info(to->b, {kind}); }}""")
    assert [each.kind for each in unit.assumptions] == assumed


def test_a_wrapper_that_fills_a_record_is_inlined():
    source = """
    static int wrapper(int n) { struct pair p = {n, n + 1, n + 2}; p.b++; return take(&p); }
    int f(int n) { return wrapper(n) + wrapper(n * 3); }"""
    assert "call wrapper" not in cfront.compile(TYPES + source).assembly


def test_a_function_with_no_result_leaves_no_stack_address_in_r0():
    source = "void f(void) { struct pair p; take(&p); p.bits = 1; take(&p); }"
    lines = [line.strip() for line in cfront.compile(TYPES + source).assembly.splitlines()]
    before_exit = [line for line in lines[: lines.index("exit")] if line[:1] in ("r", "w", "c")]
    assert before_exit[-1] == "r0 = 0"


@pytest.mark.parametrize(("qualifier", "reads"), [("", 0), ("volatile", 1)])
def test_a_fetch_goes_with_its_use_unless_it_is_volatile(qualifier, reads):
    source = f"int f({qualifier} struct pair *p) {{ struct pair q = *p; return q.b * 0; }}"
    assembly = cfront.compile(TYPES + source).assembly
    assert min(assembly.count("= *(u32 *)"), 1) == reads


@pytest.mark.parametrize(
    ("section", "plan", "assumed"),
    [("tc", "12 bytes", ["sizeof"]), ("kprobe", "12 bytes, then b if it has grown", [])],
)
def test_only_a_privileged_copy_names_a_member_for_another_program(section, plan, assumed):
    unit = cfront.compile(f"""{TYPES} struct pair *to, *from;
        {SEC(section)} int copy(void *context) {{ *to = *from; return 0; }}
        {SEC(section)} int read(void *context) {{ return to->b; }}""")
    assert [each.plan for each in unit.decisions if each.kind == "copy"] == [plan]
    assert [each.kind for each in unit.assumptions] == assumed


@pytest.mark.parametrize(("size", "assumed"), [(4, []), (8, ["sizeof"])])
def test_a_helper_that_reads_past_a_copied_member_is_left_to_check(size, assumed):
    unit = cfront.compile(f"""{TYPES} long f(struct pair *to, struct pair *from) {{
        long both; *to = *from; return read_kernel(&both, {size}, &to->a) ?: both; }}""")
    assert [each.kind for each in unit.assumptions] == assumed
