"""What reaches BTF: tags, kept types, line records, and no more or less than with full metadata."""

import re

import pytest
from object_facts import ObjectFacts
from support.tools import clang_object, needs, needs_clang, output_of

import cfront
from cfront.btf.ext import BtfExt
from cfront.btf.reader import Btf
from cfront.elf.file import ElfFile

TAGS = """
#define DECL(text) __attribute__((btf_decl_tag(text)))
#define TYPE(text) __attribute__((btf_type_tag(text)))
"""
# The comments say what LLVM's BTF writer does with each record.
REACH = """
struct once { int a; };                          // forward
struct twice { int a; };                         // defined: a second `const` pointer to it
struct plain { int a; };                         // forward, though met twice
struct named { int a; }; typedef struct named named_t;  // defined, as `twice` is
struct tagged { int a; };                        // defined: behind a tagged pointer
struct listed { int a; };                        // defined: in an array of pointers
struct passed { struct deeper *d; };             // defined: in a function's type
struct deeper { int a; };                        // forward
struct key { int a; };                           // defined: by a map
struct value { struct plain *p; };               // defined: by an inner map
struct local { int a; };                         // absent
struct root { int a; } __attribute__((preserve_access_index));
struct all {
  const struct once *once; const struct twice *first, *second; struct plain *a, *b, **c;
  named_t *d, *e; struct tagged __attribute__((btf_type_tag("t"))) *f; struct listed *g[2];
  void (*h)(struct passed *); struct { struct plain *i; } *unnamed; _Atomic int j; float k;
} all;
struct {
  struct key *key; struct { struct value *value; } *values[];
} outer __attribute__((section(".maps")));
const char *text(void *p) { struct local l = {((struct root *)p)->a}; return l.a ? "text" : 0; }
"""


def types(source, **settings):
    return ObjectFacts(cfront.compile(source, **settings).object).types


def lines(data):
    elf = ElfFile(data)
    return BtfExt(elf.section_data(".BTF.ext"), Btf(elf.section_data(".BTF"))).lines


def test_pruning_changes_neither_btf_nor_lines():
    pruned, full = (cfront.compile(REACH, full_debug_info=flag).object for flag in (False, True))
    assert ObjectFacts(pruned).types == ObjectFacts(full).types
    assert lines(pruned) == lines(full)
    assert b"deeper" in pruned and b"local\0" not in pruned


@needs_clang
def test_btf_equals_clangs():
    assert types(REACH) == ObjectFacts(clang_object(REACH)).types


@needs_clang
def test_redeclarations_keep_the_typedef_names_that_clang_keeps():
    source = """
    typedef int old_t; typedef int new_t;
    extern old_t a; new_t a;  old_t b; extern new_t b;  extern old_t c[]; new_t c[2];
    old_t f(old_t); new_t f(new_t x) { return x; }"""
    assert types(source) == ObjectFacts(clang_object(source)).types


def test_type_tags_of_any_declaration_are_kept():
    found = types(
        TAGS
        + """
        extern int TYPE("a") *variable; int *variable;
        int *run(int TYPE("b") *p); int TYPE("c") *run(int *p) { return p; }"""
    )
    assert {
        "VAR variable linkage=1 -> PTR -> TYPE_TAG a -> INT int",
        "FUNC_PROTO -> PTR -> TYPE_TAG c -> INT int {p: PTR -> TYPE_TAG b -> INT int}",
    } <= found


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_tags_that_clang_drops_are_kept(level):
    found = types(
        TAGS
        + """
        typedef int TYPE("via") tagged_t;
        extern int limit DECL("extern");
        int run(tagged_t *p DECL("prototype"));
        int run(tagged_t *p) { return *p + limit; }""",
        flags=[level],
    )
    assert {
        "PTR -> TYPE_TAG via -> TYPEDEF tagged_t",
        "DECL_TAG extern component=-1 -> VAR limit",
        "DECL_TAG prototype -> FUNC run",
    } <= found


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("typedef void opaque; opaque *p;", "TYPEDEF opaque -> void"),
        ("_Complex float z;", "ARRAY count=2 -> FLOAT float"),
        ("enum wide : __int128 { ONE = 1 } e;", "ENUM64 wide: #0 ONE=1"),
    ],
)
def test_types_that_llvm_cannot_write_as_they_are(source, line):
    assert line in types(source)


def test_kept_type_leaves_no_symbol_or_data():
    source = (
        "struct part { int a; }; struct sample { struct part part; }; int f(void) { return 1; }"
    )
    plain = cfront.compile(source).object
    kept = cfront.compile(source, flags=["--keep-type", "sample"]).object
    added = ObjectFacts(kept).types - ObjectFacts(plain).types
    assert {line.split()[1].rstrip(":") for line in added} == {"sample", "part"}
    assert ObjectFacts(kept).symbols == ObjectFacts(plain).symbols
    assert [s.name for s in ElfFile(kept).sections] == [s.name for s in ElfFile(plain).sections]


@pytest.mark.parametrize("name", ["missing", "union sample", "declared"])
def test_type_to_keep_must_be_defined(name):
    with pytest.raises(cfront.CompileError, match=f"no type '{name}' is defined"):
        cfront.compile("struct sample { int a; }; struct declared;", flags=["--keep-type", name])


@pytest.mark.parametrize("start", ["", "\ufeff"], ids=["plain", "byte order mark"])
def test_line_records_have_their_text(tmp_path, start):
    text = 'int f(int n) { return n + sizeof "\\""; }'
    path = tmp_path / "a.c"
    path.write_text(start + text + "\r\n")
    mapped = cfront.compile(path, flags=[f"-fdebug-prefix-map={tmp_path}=/elsewhere"])
    for unit in (cfront.compile(start + text), cfront.compile(path), mapped):
        assert {line.text for line in lines(unit.object)} == {text}
    assert {line.file for line in lines(mapped.object)} == {"/elsewhere/a.c"}


def test_a_far_column_does_not_spill_into_the_line():
    source = "\nint f(int n) {" + " " * 1100 + "return n * 3; }"
    assert {line.line for line in lines(cfront.compile(source).object)} == {2}


def test_long_chains_of_types():
    count = 3000
    source = "typedef int t0; struct s0 { int a; };" + "".join(
        f"typedef t{n} t{n + 1}; struct s{n + 1} {{ struct s{n} *next; }};" for n in range(count)
    )
    ir = cfront.compile(source + f"t{count} a; struct s{count} b;").ir
    assert ir.count("distinct !DICompositeType") == ir.count("DW_TAG_typedef") == count + 1


@needs("opt-22")
def test_metadata_is_numbered_and_printed_as_llvm_would():
    source = (
        TAGS
        + REACH
        + """
    enum state { OFF = -1, ON } state; extern int outside(int n DECL("n"));
    int loop(int n) {
      static int calls; struct inner { int x : 3; } __attribute__((aligned(16))) v = {0};
      for (int i = 0; i < n; i++) again: if (outside((short)v.x)) goto again;
      return calls++;
    }"""
    )
    ir = cfront.compile(source, flags=["-w"]).ir
    printed = output_of("opt-22", "-S", stdin=ir.encode()).decode()
    assert re.findall("^!.*", ir, re.MULTILINE) == re.findall("^!.*", printed, re.MULTILINE)
