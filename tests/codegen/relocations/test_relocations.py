"""Relocations that would not load as clang makes them, and the records of all of them."""

import struct

import pytest
from support.core import RELOCATABLE, SEC, packet_program, target_btf

import cfront
from cfront.btf import ext
from cfront.btf.access import type_name
from cfront.btf.reader import Btf
from cfront.elf.file import ElfFile

REQUEST = "struct request {{ int op; struct {{ {} }} range, ranges[3]; }}"
NUMBERS = bytes(16) + struct.pack("<16i", *range(16))


@pytest.mark.parametrize(
    ("members", "body", "expected"),
    [
        ("int start, count;", "typeof(r->range) *part = (void *)r + 4; return part->count;", 2),
        ("int count, start;", "typeof(r->range) *part = &r->range; return part->count;", 1),
        ("int count, start;", "int n = 1; return r->ranges[n].start;", 6),
        (
            "int pad, count, start;",
            "typeof(r->range) *part = 0; return __builtin_preserve_field_info(part->start, 0);",
            8,
        ),
        ("int start, count;", "return (int *)&r->ranges[3] - (int *)r;", 9),
        ("int pad, count, start;", "return r[-1].op + 0 * r->op;", 0),
    ],
)
def test_root_has_a_name_and_indices_are_in_range(executor, members, body, expected):
    source = f"{REQUEST.format('int start, count;')} {RELOCATABLE};"
    pointer = "struct request *r"
    if "[-1]" in body:
        body = f"r = (void *)r + 52; {body}"
    unit = cfront.compile(source + packet_program("run", pointer, body, size=64))
    btf = target_btf(REQUEST.format(members))
    assert executor.run(unit.object, "run", NUMBERS, btf=btf) == expected


@pytest.mark.parametrize(
    "body",
    [
        "return g->cells[1][0].y;",
        "return g->cells[1]->y;",
        "return g->cells[0][1].y + 3;",
        "struct grid copy = *g; return copy.cells[1][0].y;",
    ],
)
def test_records_in_two_dimensions(executor, body):
    source = f"struct grid {{ struct cell {{ int x, y; }} cells[2][2]; }} {RELOCATABLE};"
    unit = cfront.compile(source + packet_program("run", "struct grid *g", body, size=64))
    btf = target_btf("struct grid { int pad; struct cell { int y, z, x; } cells[2][2]; }")
    assert executor.run(unit.object, "run", NUMBERS, btf=btf) == 7


def test_element_of_a_record_that_only_a_typedef_names(executor):
    source = f"typedef struct {{ int a, b; }} {RELOCATABLE} pair_t;"
    unit = cfront.compile(source + packet_program("run", "pair_t *p", "return p[2].b;"))
    btf = cfront.compile("typedef struct { int b, c, a; } pair_t; pair_t variable;").object
    assert executor.run(unit.object, "run", NUMBERS, btf=btf) == 6


@pytest.mark.parametrize(("local", "target"), [(70000, 70000), (70000, 80000), (40000, 8)])
def test_offset_beyond_sixteen_bits(executor, local, target):
    source = f"""
    struct journal {{ char body[{local}]; int tail; }} {RELOCATABLE};
    int storage[20001];
    {SEC("tc")} int run(void *context) {{
      *(volatile int *)&storage[{target} / 4] = 22;
      struct journal *journal = (void *)storage;
      return journal->tail;
    }}"""
    btf = target_btf(f"struct journal {{ char body[{target}]; int tail; }}")
    assert executor.run(cfront.compile(source).object, "run", btf=btf) == 22


def test_enumerator_with_the_top_bit_set(executor):
    source = f"""
    enum mask {{ TOP = 0x80000000u }};
    {SEC("tc")} int run(void *context) {{
      return __builtin_preserve_enum_value(*(enum mask *)TOP, 1) >> 28;
    }}"""
    btf = target_btf("enum mask { TOP = 0xc0000000u }")
    assert executor.run(cfront.compile(source).object, "run", btf=btf) == 0xC


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (f"struct s {{ int a; }} {RELOCATABLE}; int f(struct s *p) {{ return p->a; }}", "CO-RE"),
        ("struct s { int a; } v; long f(void) { return __builtin_btf_type_id(v, 0); }", "CO-RE"),
        (f"struct {{ int (*type)[2]; }} table {SEC('.maps')};", "'.maps'"),
        (
            'extern int hz __attribute__((section(".kconfig"))); int f(void) { return hz; }',
            "'.kconfig'",
        ),
        (
            'int call(void) __attribute__((section(".ksyms"))); int f(void) { return call(); }',
            "'.ksyms'",
        ),
    ],
)
def test_code_that_needs_btf_refuses_g0(source, cause):
    with pytest.raises(cfront.CompileError, match=f"{cause}.* needs BTF.*remove -g0"):
        cfront.compile(source, flags=["-g0"])


def test_access_records_equal_the_relocations_in_the_object():
    unit = cfront.compile(f"""
    typedef struct node {{
      int bits : 3, : 2;
      union {{ int narrow; long wide; }};
      short grid[2][3];
      struct node *next;
      int *numbers;
      struct {{ int x, y; }} points[4];
    }} {RELOCATABLE} node_t;
    enum level {{ LOW, HIGH }};
    struct fixed {{ int a, b; }} {RELOCATABLE} __attribute__((preserve_static_offset));
    long f(const node_t *p, struct fixed *fixed, int n) {{
      return p->wide + p->bits + p->grid[1][2] + p->next[1].narrow + p->numbers[3] + fixed->b
        + p->points[2].y + p->points[n].x + (&p->points[1])->x + *(char *)&p[3]
        + __builtin_preserve_access_index(p->grid[0][1])
        + __builtin_preserve_field_info(p->points[3], 1) + __builtin_preserve_type_info(*p, 2)
        + __builtin_btf_type_id(n, 0) + __builtin_preserve_enum_value(*(enum level *)HIGH, 0);
    }}""")
    elf = ElfFile(unit.object)
    btf = Btf(elf.section_data(".BTF"))
    in_object = {
        (type_name(btf, each.type_id), each.access, ext.RELOCATION_NAMES[each.kind])
        for each in ext.BtfExt(elf.section_data(".BTF.ext"), btf).relocations
    }
    recorded = {
        (each.root.removeprefix("const "), each.access, each.kind) for each in unit.accesses
    }
    assert recorded == in_object
    first = unit.accesses[0]
    assert (first.function, first.expression, first.offset) == ("f", "p->wide", 8)
    assert (first.root, first.location.line) == ("const node_t", 13)
