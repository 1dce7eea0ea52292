"""Copies and initialisers of relocatable records read back as written, on any target layout."""

import struct

import pytest
from support.core import RELOCATABLE, SEC, packet_program, target_btf
from support.kernel import KernelError

import cfront

TYPES = f"""
struct quota {{ long soft, hard; }} {RELOCATABLE};
struct user {{ int id; struct quota quotas[2]; unsigned flag : 1; }} {RELOCATABLE};
struct own {{ int count; struct quota quota; }};
static long (*read_kernel)(void *, int, const void *) = (void *)113;
char terms[] {SEC("license")} = "GPL";
#define APART static __attribute__((noinline, unused))
APART long hard_of(struct quota *q) {{ return q->hard; }}
APART long hard_in(struct quota q) {{ return q.hard; }}
static struct quota behind = {{1, 1}};
static struct quota *const constant_pointer = &behind;
static long (*const constant_function)(struct quota *) = hard_of;
APART void finish(struct quota *q) {{ q->soft = 0; }}
static inline struct quota fetch(struct quota *q) {{ return *q; }}
"""
LAYOUTS = {
    "same": ["soft", "hard"],
    "swapped": ["hard", "soft"],
    "grown": ["extra", "soft", "more", "hard"],
}
MEMORY = {"soft": 11, "hard": 22}
# Each gives 22, where `q` points at MEMORY.
BODIES = {
    "copy": "struct quota mine = *q; return mine.hard;",
    "assignment": "struct quota a, b; b = a = *q; return b.hard + a.soft - 11;",
    "changed copy": "struct quota mine = *q; mine.soft += 11; return mine.soft + q->soft - 11;",
    "initialiser": "struct quota mine = {.soft = 1, .hard = 22}; return mine.hard * mine.soft;",
    "compound literal": "return (struct quota){1, 22}.hard;",
    "argument": "return hard_in(*q);",
    "result": "return fetch(q).hard;",
    "conditional": "struct quota none = {0}; return (q->soft ? *q : none).hard;",
    "statement expression": "return ({ *q; }).hard;",
    "in an own record": "struct own own = {1, *q}; return own.quota.hard;",
    "in an array": "struct quota all[2] = {{1, 2}, *q}; return all[1].hard * all[0].soft;",
    "static": "static struct quota kept = {1, 22}; return kept.hard++;",
    "escaping copy": "struct quota mine = *q; return hard_of(&mine);",
    "escaping initialiser": "struct quota mine = {1, 22}; return hard_of(&mine) * mine.soft;",
    "escaping literal": "return hard_of(&(struct quota){.hard = 22});",
    "copy of an escaping copy": "struct quota a = *q; hard_of(&a); return hard_in(a);",
    "constant copied": "const struct quota a = {1, 22}; struct quota b = a; return hard_of(&b);",
    "member stores": "struct quota mine; mine.hard = 22; return hard_of(&mine);",
    "escaping empty braces": "struct quota mine = {}; return hard_of(&mine) + 22;",
    "cleared again": "struct quota mine = *q; mine = (struct quota){}; return hard_of(&mine) + 22;",
    "address of a member": "struct quota mine = *q; long *hard = &mine.hard; return *hard;",
    "stored conditional": "struct quota a = {1, 22}; *q = q->soft ? a : *q; return q->hard;",
    "escaping zero": "struct quota mine = {.soft = 22}; return hard_of(&mine) + mine.soft;",
    "stored": "*q = (struct quota){2, 11}; return q->soft * q->hard;",
    "stored variable": "struct quota mine = {2, 11}; *q = mine; return q->soft * q->hard;",
    "array": "struct quota all[2] = {{1, 22}, {3, 4}}; return hard_of(all);",
    "own record": "struct own o = {1, {1, 22}}; return hard_of(&o.quota);",
    "own record in memory": "struct own *o = (void *)q; o->quota.hard = 22; return o->quota.hard;",
    "memory to memory": "struct quota *to = (void *)q + 32; *to = *q; return to->hard;",
}


FILL = "((long (*)(void *, int, void *, int))26)(context, 16, &mine, sizeof mine);"
# Each has a record of the local size, which `hard` does not fit once the record has grown.
CRAMPED = {
    "helper": f"struct quota mine; {FILL} return mine.hard;",
    "helper after an initialiser": f"struct quota mine = {{1, 2}}; {FILL} return hard_of(&mine);",
    "copy after a helper": f"struct quota mine; {FILL} struct quota b = mine; return b.hard;",
    "helper in a loop": "struct quota mine; long sum = 0;"
    f" for (int n = 0; n < 2; n++) {{ {FILL} sum += mine.hard; }} return sum / 2;",
    "memcpy": "struct quota mine; __builtin_memcpy(&mine, q, sizeof mine); return mine.hard;",
    "through a pointer": "struct quota a = {1, 2}, *p = &a; __builtin_memcpy(p, q, sizeof a);"
    " return a.hard;",
    "global": "static volatile struct quota kept; kept.hard = 22; return hard_of((void *)&kept);",
    "stored result": "*q = fetch(q); return q->hard;",
}

# Each gives 22, with a record whose address takes a way that is easy to overlook.
HIDDEN = {
    "constant pointer": "behind.hard = 22; return constant_pointer->hard;",
    "constant function": "struct quota a = {1, 11}, b = {1, 11};"
    " return constant_function(&a) + hard_of(&b) + 0 * a.hard;",
    "cleanup": "struct quota a __attribute__((cleanup(finish))) = {1, 22}; return a.hard;",
    "pointer to a pointer": "struct quota a = {1, 22}, *p = &a, **to = &p; return (*to)->hard;",
    "array of pointers": "struct quota a = {1, 22}, *all[2] = {&a, q}; return all[0]->hard;",
    "assembly": 'struct quota a = {1, 22}; asm volatile("" : "+m"(a)); return a.hard;',
    "cast": "struct own o = {1, {1, 22}}; char *p = (char *)&o.quota;"
    " return ((struct own *)(p - 8))->quota.hard;",
    "read and overwritten": "*q = (struct quota){q->hard, q->soft}; return q->soft;",
    "block's variable": "struct quota a = {1, 22};"
    " a = ({ struct quota t = {0}; t.hard = a.hard; t; }); return a.hard;",
}


def run(executor, body, layout, flags=()):
    source = TYPES + packet_program("run", "struct quota *q", body, size=64)
    unit = cfront.compile(source, flags=flags)
    assert not unit.diagnostics
    values = [MEMORY.get(name, 99) for name in layout]
    data = (bytes(16) + struct.pack(f"<{len(values)}q", *values)).ljust(80, b"\x77")
    btf = target_btf(f"struct quota {{ long {', '.join(layout)}; }}")
    return executor.run(unit.object, "run", data, btf=btf)


@pytest.mark.parametrize("name", BODIES)
def test_value_survives(executor, name):
    values = {layout: run(executor, BODIES[name], members) for layout, members in LAYOUTS.items()}
    assert values == dict.fromkeys(LAYOUTS, 22)


@pytest.mark.parametrize("name", HIDDEN)
def test_all_ways_to_an_object_agree_on_its_layout(executor, name):
    assert run(executor, HIDDEN[name], LAYOUTS["swapped"]) == 22


@pytest.mark.parametrize(
    ("body", "checks"),
    [
        ('_Pragma("unroll") for (int n = 0; n < 4; n++) if (fill(&a)) sum += a.hard;', 4),
        ('_Pragma("unroll") for (int n = 0; n < 4; n++) { fill(&a); sum += a.hard; }', 1),
        ("fill(&a); sum = a.hard; fill(&a); sum += a.hard;", 1),
        ("if (fill(&a)) sum = a.hard; if (fill(&a)) sum += a.hard;", 2),
        ("fill(&a); sum = a.hard * 0;", 0),
    ],
)
def test_a_check_is_made_where_no_other_stands_for_it(body, checks):
    source = (
        f"int fill(void *); long f(void) {{ struct quota a; long sum = 0; {body} return sum; }}"
    )
    assert cfront.compile(TYPES + source).assembly.count("|= 1073741823") == checks


@pytest.mark.parametrize("name", CRAMPED)
def test_a_member_that_outgrows_its_room_stops_the_load(executor, name):
    assert run(executor, CRAMPED[name], LAYOUTS["swapped"]) == 22
    with pytest.raises(KernelError, match="fp pointer and 1073741823"):
        run(executor, CRAMPED[name], LAYOUTS["grown"])


@pytest.mark.parametrize("flag", ["-O0", "-mcpu=v1", "-mcpu=v4"])
def test_a_member_that_still_fits_is_read(executor, flag):
    assert run(executor, CRAMPED["helper"], ["soft", "hard", "extra"], [flag]) == 22
    with pytest.raises(KernelError, match="fp pointer and 1073741823"):
        run(executor, CRAMPED["helper"], ["soft", "extra", "hard"], [flag])


@pytest.mark.parametrize("members", ["hard", "hard, soft, extra"], ids=["shrunk", "grown"])
@pytest.mark.parametrize("value", ["u->quotas[1]", "(struct quota){.hard = 21}"])
def test_a_resized_member_is_assigned_without_harm_to_the_next(executor, members, value):
    body = f"""u->quotas[1].hard = 21; u->quotas[0] = {value};
               return u->quotas[0].hard + u->quotas[1].hard;"""
    source = f"""
    struct quota {{ long soft, hard; }} {RELOCATABLE};
    struct user {{ struct quota quotas[2]; }} {RELOCATABLE};"""
    unit = cfront.compile(source + packet_program("run", "struct user *u", body))
    btf = target_btf(f"struct user {{ struct quota {{ long {members}; }} quotas[2]; }}")
    assert executor.run(unit.object, "run", bytes(80), btf=btf) == 42


def test_one_view_of_a_union_is_read_after_another_is_written(executor):
    record = "union word {{ unsigned whole; struct {{ unsigned short {}; }}; }}"
    source = f"{record.format('low, high')} {RELOCATABLE};" + packet_program(
        "run", "int *unused", "union word w; w.whole = 22; return w.high;"
    )
    btf = target_btf(record.format("high, low"))
    assert executor.run(cfront.compile(source).object, "run", btf=btf) == 22


@pytest.mark.parametrize(
    "store", ["*q = (struct quota){.hard = 22}", "struct quota v = {}; v.hard = 22; *q = v"]
)
def test_a_reader_of_bytes_finds_each_value_once_at_the_kernels_offset(executor, store):
    body = f"""{store}; asm volatile("" ::: "memory");
               return ((long *)q)[0] + 2 * ((long *)q)[1];"""
    source = f"struct quota {{ long soft, hard; }} {RELOCATABLE};"
    unit = cfront.compile(source + packet_program("run", "struct quota *q", body))
    btf = target_btf("struct quota { long hard, soft; }")
    assert executor.run(unit.object, "run", bytes(80), btf=btf) == 22


@pytest.mark.parametrize("layout", ["same", "swapped"])
def test_variable_filled_by_a_helper_has_the_targets_layout(executor, layout):
    body = """struct quota filled; __builtin_memcpy(&filled, q, sizeof filled);
              struct quota again; read_kernel(&again, sizeof again, &filled);
              struct quota copy = again; return copy.hard;"""
    assert run(executor, body, LAYOUTS[layout]) == 22


@pytest.mark.parametrize("value", ["{22}", "*q"])
def test_record_that_lists_one_member_of_the_targets(executor, value):
    source = f"""
    struct quota {{ long hard; }} {RELOCATABLE};
    static __attribute__((noinline)) long hard_of(struct quota *q) {{ return q->hard; }}"""
    body = f"struct quota mine = {value}; return hard_of(&mine);"
    unit = cfront.compile(source + packet_program("run", "struct quota *q", body))
    data = bytes(16) + struct.pack("<6q", 11, 22, 0, 0, 0, 0)
    btf = target_btf("struct quota { long soft, hard; }")
    assert executor.run(unit.object, "run", data, btf=btf) == 22


def test_a_member_beyond_a_variable_stops_the_load(runner):
    source = TYPES + packet_program("run", "struct quota *q", CRAMPED["memcpy"])
    btf = target_btf("struct quota { long soft, gap[20], hard; }")
    outcome = runner.load(cfront.compile(source).object, btf=btf)
    assert not outcome.loaded
    assert "return mine.hard;" in outcome.log


def test_nested_members_and_bit_fields_are_copied(executor):
    body = "struct user mine = *u; return mine.quotas[1].soft + mine.flag;"
    unit = cfront.compile(TYPES + packet_program("run", "struct user *u", body))
    btf = target_btf(
        "struct user { unsigned : 9, flag : 1; struct quota { long hard, soft; } quotas[2]; }"
    )
    data = bytes(16) + struct.pack("<5q", 1 << 9, 0, 0, 0, 21) + bytes(8)
    assert executor.run(unit.object, "run", data, btf=btf) == 22


def test_an_array_is_copied_out_of_a_context(executor):
    source = f"""
    struct __sk_buff {{ unsigned len, cb[5]; }} {RELOCATABLE};
    {SEC("tc")} int run(struct __sk_buff *context) {{
      context->cb[1] = 22;
      asm volatile("" ::: "memory");
      struct __sk_buff copy = *context;
      return copy.cb[1] + copy.cb[3];
    }}"""
    assert executor.run(cfront.compile(source).object, "run") == 22


def test_a_static_with_the_local_layout_has_btf_that_the_kernel_accepts(runner):
    body = "static struct quota kept = {1, 22}; kept.soft += q->soft; return kept.hard++;"
    unit = cfront.compile(TYPES + packet_program("run", "struct quota *q", body))
    outcome = runner.load(unit.object, btf=target_btf("struct quota { long soft, hard; }"))
    assert outcome.loaded
    assert "Error loading .BTF" not in outcome.log
    assert "run.kept.1" in outcome.globals


def test_a_global_functions_parameter_is_accessed_with_nothing_added():
    unit = cfront.compile(TYPES + "long f(struct quota *q) { return q->hard; }")
    assert " asm " not in unit.ir


def test_a_variable_that_only_its_cleanup_sees_needs_no_relocation():
    body = "struct quota a __attribute__((cleanup(finish))) = {n, 22}; return a.soft;"
    assert not cfront.compile(TYPES + f"long f(long n) {{ {body} }}").accesses


def test_braces_stop_the_load_for_a_member_that_has_widened_past_its_room(executor):
    body = "o->in = (struct small){.b = o->after + 5}; return o->in.b;"
    source = f"""struct small {{ unsigned a, b; }} {RELOCATABLE};
                 struct own {{ struct small in; int after; }};"""
    elf = cfront.compile(source + packet_program("run", "struct own *o", body)).object
    same = target_btf("struct small { unsigned b, a; }")
    assert executor.run(elf, "run", bytes(80), btf=same) == 5
    wide = target_btf("struct __attribute__((packed)) small { unsigned a; unsigned long b; }")
    with pytest.raises(KernelError, match="fp pointer and 1073741823"):
        executor.run(elf, "run", bytes(80), btf=wide)


def test_a_copy_relocates_only_what_is_read():
    unit = cfront.compile(TYPES + f"long f(struct quota *q) {{ {BODIES['copy']} }}")
    assert {(access.root, access.access) for access in unit.accesses} == {("struct quota", "0:1")}


def test_a_member_whose_existence_is_tested_may_be_missing(executor):
    body = """struct quota mine = *q; q->hard = 0;
              return __builtin_preserve_field_info(q->soft, 2) ? mine.soft : mine.hard;"""
    assert run(executor, body, ["hard"]) == 22
