"""--diff: no drift is missed, and no compiler's way of writing a layout counts as drift."""

import json

import pytest
from support.elf_samples import C_TYPES, compiled
from support.tools import CLANG, needs, needs_clang

import cfront
from cfront.elf.file import ElfFile
from cfront.tools.inspect import Subject, diff

pytestmark = needs("gcc")


def btf(source, *flags):
    return ElfFile(cfront.compile(source, flags=flags).object).section_data(".BTF")


def gcc(source, *flags):
    return compiled("gcc", source, "-g", *flags)


def changes(a, b):
    result = diff(Subject(a), Subject(b))
    assert result.compared
    return {d.name: [tuple(change) for change in d.changes] for d in result.differences}


@pytest.mark.parametrize(
    "command",
    [
        "gcc -gdwarf-2",
        "gcc -gdwarf-4 -funsigned-char",
        "gcc -gdwarf-5",
        "gcc -gdwarf-4 -fdebug-types-section",
        "gcc -gdwarf-5 -fdebug-types-section",
        pytest.param(f"{CLANG} -gdwarf-2", marks=needs_clang),
        pytest.param(f"{CLANG} -gdwarf-4", marks=needs_clang),
        pytest.param(f"{CLANG} -gdwarf-5 -target bpfel", marks=needs_clang),
        pytest.param(f"{CLANG} -gdwarf-2 -target bpfeb", marks=needs_clang),
    ],
)
def test_same_source_has_no_difference(command):
    compiler, *flags = command.split()
    result = diff(Subject(btf(C_TYPES)), Subject(compiled(compiler, C_TYPES, *flags)))
    assert (result.differences, result.same_compiler) == ([], False)
    assert result.compared >= 10


DRIFTS = [
    ("int a; int b;", "int b; int a;", ("a", "offset", "byte 0", "byte 4")),
    ("int a;", "int b;", ("a", "removed", "signed 32-bit integer at byte 0", None)),
    (
        "long a; int b;",
        "long a; int b, c;",
        ("c", "added", None, "signed 32-bit integer at byte 12"),
    ),
    ("int a;", "unsigned a;", ("a", "type", "signed 32-bit integer", "unsigned 32-bit integer")),
    ("int a;", "float a;", ("a", "type", "signed 32-bit integer", "32-bit float")),
    ("char a[16];", "char a[32];", ("a", "type", "8-bit integer[16]", "8-bit integer[32]")),
    ("int a : 3, b : 2;", "int a : 4, b : 2;", ("b", "offset", "byte 0 bit 3", "byte 0 bit 4")),
    ("struct { int a, b; };", "struct { int b, a; };", ("b", "offset", "byte 4", "byte 0")),
    (
        "struct { int a, b; } p[2];",
        "struct { int b, a; } p[2];",
        ("p[].a", "offset", "byte 0", "byte 4"),
    ),
    ("enum { A, B } k;", "enum { A, B = 2 } k;", ("k.B", "value", "1", "2")),
    (
        "enum { A = 1L << 32 } k;",
        "enum { A = 1L << 33 } k;",
        ("k.A", "value", "4294967296", "8589934592"),
    ),
]


@pytest.mark.parametrize("first", [btf, gcc])
@pytest.mark.parametrize(("old", "new", "change"), DRIFTS, ids=[row[1] for row in DRIFTS])
def test_drift_names_its_member(first, old, new, change):
    a, b = first(f"struct event {{ {old} }} e;"), gcc(f"struct event {{ {new} }} e;")
    assert change in changes(a, b)["struct event"]


def test_declarations_count_only_within_one_compiler():
    old = "struct event { unsigned pid; struct a *p; } e;"
    new = "typedef unsigned u32; struct event { u32 pid; struct b *p; } e;"
    assert changes(cfront.compile(old).object, gcc(new)) == {}
    assert changes(gcc(old), gcc(new, "-O2")) == {
        "struct event": [
            ("pid", "type", "unsigned int", "u32"),
            ("p", "type", "struct a *", "struct b *"),
        ]
    }


def test_completing_a_pointee_is_no_drift():
    event = "struct event { const struct task *task; } e;"
    assert changes(gcc(event), gcc("struct task { int pid; };" + event)) == {}


def test_typedef_names():
    source = "typedef struct { T a; } plain; typedef struct tag { T a; } alias; plain p; alias a;"
    found = changes(btf(source, "-DT=int"), gcc(source, "-DT=long"))
    assert list(found) == ["struct tag", "typedef plain"]


def test_one_stale_definition_among_several_is_found():
    event = "struct event { int a; } e;"
    stale = "void f(void) { struct event { long a; } old; }"
    assert list(changes(btf(event), gcc(event + stale))) == ["struct event"]


def test_long_pointer_chain():
    chain = "".join(f"struct s{n} {{ const struct s{n + 1} *next; }} v{n};" for n in range(1500))
    assert list(changes(gcc(chain), gcc(chain.replace("s0 {", "s0 { int a;")))) == ["struct s0"]


def test_nesting_limit(inspect):
    def nested(depth, leaf):
        levels = "".join(f"struct s{n + 1} {{ struct s{n} a; }} v{n};" for n in range(depth - 1))
        return gcc(f"struct s0 {{ {leaf} a; }};" + levels)

    assert len(changes(nested(128, "int"), nested(128, "float"))) == 128
    status, _, err = inspect("--diff", nested(129, "int"), nested(129, "float"))
    assert (status, "nests more than 128 deep" in err) == (2, True)


def test_command(inspect):
    a = cfront.compile("struct event { int pid; } e; struct same { int i; } s;").object
    b = gcc("struct event { long pid; } e; struct same { int i; } s;")
    assert inspect("--diff", a, b)[:2] == (
        1,
        "struct event\n"
        "  size 4 bytes -> 8 bytes\n"
        "  pid: type signed 32-bit integer -> signed 64-bit integer\n"
        "2 types in both files, compared by layout: 1 different\n",
    )
    assert inspect("--diff", a, a).status == 0
    assert inspect("--diff", "--type", "struct same", a, b).status == 0
    status, out, _ = inspect("--diff", "--json", "--type", "event", a, b)
    assert (status, json.loads(out)["differences"][0]["changes"][1]["member"]) == (1, "pid")


def test_nothing_to_compare_is_an_error(inspect):
    a = gcc("struct event { int pid; } e;")
    assert inspect("--diff", "--type", "evnet", a, a)[::2] == (
        2,
        "cfront: error: 0.o: no definition of 'evnet' to compare\n",
    )
    status, _, err = inspect("--diff", a, compiled("gcc", "int i;"))
    assert (status, "1.o: no DWARF or BTF" in err) == (2, True)
