"""Output and diagnostics are the same cold, warm and with --no-cache."""

import os
import re

import pytest

import cfront
from cfront.api.pipeline import Compilation
from cfront.backend.client import Backend
from cfront.basic.options import Options

RICH = """
#define TAG(text) __attribute__((btf_decl_tag(text)))
#define MEMBER(name) int member_##name
#define TWO(a, b) typedef int a; typedef long b;
#pragma clang attribute push (__attribute__((preserve_access_index)), apply_to = record)
struct far;
struct never_defined;
typedef struct node { struct node *next; struct far *far; MEMBER(one); } node_t;
struct far { node_t inner; enum mood { CALM, CROSS = 7 } mood; struct never_defined *opaque; };
#pragma clang attribute pop
#pragma pack(push, 1)
struct tight { char c; long l; };
#pragma pack(pop)
struct loose { char c; long l; };
struct __attribute__((aligned(32))) early;
struct early { int n TAG("field"); };
TWO(first_t, second_t)
extern int grown[];
extern int grown[5];
static inline int twice(int n);
static inline int uses_twice(int n) { return twice(n) + __LINE__; }
static inline int twice(int n) {
#pragma unroll
    for (int i = 0; i < 2; i++) n += sizeof grown;
    return n;
}
static inline int counted(void) { return __COUNTER__; }
#define BARRIER() asm volatile("r1 = 0" ::: "r1")
static inline void in_header(void) { BARRIER(); }
inline int only_inline(void) { return 3; }
static int unasked __attribute__((used)) = 4;
int exported(void) { return 5; }
int tentative;
"""

PROGRAMS = {
    "nothing used": "int f(void) { return 0; }",
    "through a pointer": "int f(node_t *n) { return n->far->inner.member_one + CROSS; }",
    "pointer only": "struct far *global;",
    "pragmas": "int sizes[] = {sizeof(struct tight), sizeof(struct loose), sizeof(struct early)};",
    "one macro, two names": "second_t b; first_t a;",
    "inline functions": "int f(int n) { return uses_twice(n) + counted() + __COUNTER__; }",
    "typedef again": "typedef struct node node_t; struct far far; node_t node;",
    "assembly": "void f(void) { BARRIER(); in_header(); }",
    "made external": "extern int only_inline(void);",
    "late body": "struct never_defined { int n; }; int f(struct far *p) { return p->opaque->n; }",
    "shadowed": "int f(void) { struct far { char c; }; int node_t = 1; return twice(node_t); }",
    "redefinition": "struct far { int x; }; typedef char first_t; enum { CALM }; union node *p;",
    "note in a macro": "struct node n = { .member_one = 1, .member_one = 2 }; long twice(int);",
    "misspelt": "secnod_t x; int f(struct far *p) { return p->moood + CROS; }",
    "incomplete": "int f(struct far *p) { return p->opaque->n; }",
}


@pytest.mark.parametrize("flags", [(), ("-c",)], ids=["ir", "object"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_programs(project, name, flags):
    project.header("rich.h", RICH)
    code, output, errors = project.agreed(f'#include "rich.h"\n{PROGRAMS[name]}', "-Wall", *flags)
    assert len(project.entries()) == 1
    assert (code, bool(output)) == ((1, False) if "error" in errors else (0, True))


def test_section_pragma_holds_where_the_declaration_stands(project):
    project.header(
        "placed.h",
        """#pragma clang section data = ".data.header"
        static int inside = 1;
        #pragma clang section data = ""
        __attribute__((internal_linkage)) int outside = 2;
        #pragma clang section bss = ".bss.left"
        """,
    )
    source = """#include "placed.h"
        #pragma clang section data = ".data.main"
        int own = 3, cleared;
        int f(void) { return inside++ + outside++; }"""
    text = project.agreed(source, "-O0")[1].decode()
    assert dict(re.findall(r'^@(\w+) = .* section "(.*?)"', text, re.MULTILINE)) == {
        "inside": ".data.header",
        "own": ".data.main",
        "cleared": ".bss.left",
    }
    assert "@outside = internal global i32 2" in text


def test_static_initializer_of_a_header_is_planned_alike(project):
    project.header(
        "quota.h",
        """struct quota { long soft, hard; } __attribute__((preserve_access_index));
        static struct quota defaults = {1, 2};
        static inline struct quota *fallback(void) { return &defaults; }""",
    )
    source = '#include "quota.h"\nlong f(void) { return fallback()->hard; }'
    assert "preserve.struct" not in str(project.agreed(source))


def test_a_warm_compile_parses_only_what_it_needs(project):
    project.header("rich.h", RICH)
    source = b'#include "rich.h"\nint f(struct node *n) { return n->member_one; }'
    for expected in (True, False):
        compilation = Compilation(Options(), "main.c", source)
        assert compilation.parse()
        tags = compilation.sema.scopes.file.tags
        assert ("rich_7" in tags, tags["far"].own_body is not None) == (expected, expected)


def test_an_error_in_an_unused_declaration_is_reported(project):
    project.header("bad.h", "struct unused { nonsense n; };")
    assert "unknown type name 'nonsense'" in project.agreed('#include "bad.h"')[2]


def test_an_error_that_only_the_surroundings_cause(project):
    project.header("a.h", "typedef int clash;")
    assert project.agreed('#include "a.h"')[0] == 0
    assert "redefinition" in project.agreed('int clash;\n#include "a.h"')[2]


def test_a_header_that_depends_on_earlier_declarations(project):
    project.header("a.h", '_Static_assert(sizeof(word) == 4, "narrow");')
    assert project.agreed('typedef int word;\n#include "a.h"')[0] == 0
    assert "narrow" in project.agreed('typedef long word;\n#include "a.h"')[2]
    assert "undeclared" in project.agreed('#include "a.h"')[2]


def test_two_headers_that_declare_the_same_names(project):
    project.header("a.h", "struct s; extern int v[]; int g(); struct s *make(void);")
    project.header("b.h", "struct s { int n; }; extern int v[3]; int g(int);")
    source = '#include "a.h"\n{}\n#include "b.h"\n'
    source += "int f(void) {{ return make()->n + sizeof v + g(); }}"
    for between in ("", "struct s *early; int *first = v;"):
        assert "too few arguments" in project.agreed(source.format(between))[2]


def test_warnings_follow_the_flags(project):
    project.header("a.h", "static inline void idle(void) { int unused; }")
    assert project.agreed('#include "a.h"')[2] == ""
    assert "unused variable" in project.agreed('#include "a.h"', "-Wall")[2]
    assert project.agreed('#include "a.h"', "-Wall", "-Werror")[0] == 1
    assert project.agreed('#include "a.h"')[2] == ""


def test_system_headers_warn_on_request(project):
    project.header("a.h", "static inline void idle(void) { int unused; }")
    flags = ["-isystem", ".", "-Wall"]
    assert project.agreed("#include <a.h>", *flags)[2] == ""
    flags.append("-Wsystem-headers")
    assert "unused variable" in project.agreed("#include <a.h>", *flags)[2]
    assert project.agreed("#include <a.h>", *flags, "-Wno-system-headers")[2] == ""


def test_a_preprocessor_warning_is_repeated(project):
    project.header("a.h", "#warning old header\n")
    assert "old header" in project.agreed('#include "a.h"')[2]


def test_a_static_that_only_a_header_uses_is_used(project):
    project.header("a.h", "static int hook(void); static inline int idle(void) { return hook(); }")
    assert project.agreed('#include "a.h"\nstatic int hook(void) { return 1; }', "-Wall")[2] == ""


@pytest.mark.parametrize(
    ("header", "before", "size"),
    [
        ("#ifdef WIDE\nlong v[2];\n#else\nlong v[1];\n#endif\n", "#define WIDE", 2),
        ("#if 0\n#elif WIDE\nlong v[2];\n#else\nlong v[1];\n#endif\n", "#define WIDE 1", 2),
        ("long v[1];", "#define long char", 1),
        ("#define C(a) a##DE\n#if C(WI)\nint v[3];\n#endif\n", "#define WIDE 1", 3),
        ("long v[1 + __COUNTER__];", "#if __COUNTER__\n#endif", 2),
        ("struct p { char c; long l; }; char v[sizeof(struct p)];", "#pragma pack(1)", 9),
    ],
)
def test_what_comes_before_the_include_applies(project, header, before, size):
    project.header("a.h", header)
    plain = project.agreed('\n#include "a.h"')[1]
    changed = project.agreed(f'{before}\n#include "a.h"')[1]
    assert f"global [{size} x ".encode() in changed
    assert changed != plain


def test_unrelated_macros_and_declarations_share_the_entry(project):
    project.header("a.h", "")
    project.agreed('#include "a.h"')
    project.agreed('#define OTHER 1\nint other;\n#include "a.h"', "-DMORE", "-O1")
    assert len(project.entries()) == 1


def test_a_macro_that_is_never_reached_shares_the_entry(project):
    project.header("a.h", "/* NOTE */\n#define IDLE INNER\n#if 0\nSKIPPED\n#endif\n")
    project.agreed('#include "a.h"')
    project.agreed('#include "a.h"', "-DNOTE", "-DINNER", "-DSKIPPED")
    assert len(project.entries()) == 1


def test_entries_are_stored_while_llvm_works(project, monkeypatch):
    project.header("a.h", "")
    run, counts = Backend.run, []

    def spy(backend, *arguments):
        def meanwhile():
            counts.append(len(project.entries()))
            arguments[-1]()
            counts.append(len(project.entries()))

        return run(backend, *arguments[:-1], meanwhile)

    monkeypatch.setattr(Backend, "run", spy)
    assert project.compile('#include "a.h"\nint v;', "-c")[0] == 0
    assert counts == [0, 1]


def test_a_compile_that_fails_before_llvm_stores_its_headers(project):
    project.header("a.h", "")
    assert project.compile('#include "a.h"\nnonsense', "-c")[0] == 1
    assert len(project.entries()) == 1


def test_guards_and_undefinitions_are_replayed(project):
    project.header("inner.h", "#pragma once\n#undef GONE\n#define ADDED 2\n")
    project.header("body.h", "")
    body = (project.folder / "body.h").read_text()
    (project.folder / "a.h").write_text(f'#ifndef A\n#define A\n{body}#include "inner.h"\n#endif\n')
    includes = '#define GONE\n#include "a.h"\n#include "a.h"\n#include "inner.h"\n'
    assert project.agreed(includes + "#if defined GONE || ADDED != 2\n#error\n#endif")[0] == 0
    assert len(project.entries()) == 1


def test_an_include_inside_a_declaration(project):
    (project.folder / "list.h").write_text("".join(f"ITEM_{n},\n" for n in range(900)))
    assert b"i32 899" in project.agreed('enum {\n#include "list.h"\n};\nint last = ITEM_899;')[1]


def test_an_edit_that_keeps_size_and_time_is_noticed(project):
    project.header("a.h", "enum { VALUE = 1 };")
    source = '#include "a.h"\nint v = VALUE;'
    project.agreed(source)
    status = os.stat("a.h")
    project.header("a.h", "enum { VALUE = 2 };")
    os.utime("a.h", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert b"global i32 2" in project.agreed(source)[1]


def test_another_target_is_noticed(project):
    project.header("a.h", '_Static_assert(sizeof(long double) == 8, "not BPF");')
    assert project.agreed('#include "a.h"')[0] == 0
    assert "not BPF" in project.agreed('#include "a.h"', "-target", "x86_64")[2]


def test_a_long_chain_of_records_by_value(project):
    links = [f"struct link_{n + 1} {{ struct link_{n} inner; }};" for n in range(1000)]
    project.header("a.h", "\n".join(["struct link_0 { int n; };", *links]))
    assert b"i32 4" in project.agreed('#include "a.h"\nint size = sizeof(struct link_1000);')[1]


def test_a_chain_of_declarations_that_is_longer_than_the_stack(project):
    value = "(" * 20 + "N{}" + ")" * 20
    links = [f"enum {{ N{n + 1} = {value.format(n)} + 1 }};" for n in range(600)]
    project.header("a.h", "\n".join(["enum { N0 };", *links]))
    assert b"i32 600" in project.agreed('#include "a.h"\nint last = N600;')[1]


@pytest.mark.parametrize("declared", ["extern const int limit;", "const int limit;"])
def test_a_constant_that_is_defined_after_the_header(project, declared):
    body = "return __builtin_choose_expr(__builtin_constant_p(limit), 11, 22);"
    project.header("a.h", f"{declared}\nstatic inline int is_known(void) {{ {body} }}\n")
    source = '#include "a.h"\nconst int limit = 3;\nint f(void) { return is_known(); }'
    assert b"ret i32 22" in project.agreed(source)[1]


@pytest.mark.parametrize("in_header", [False, True])
@pytest.mark.parametrize(
    ("declared", "operand", "later", "result"),
    [
        ("int hook(void);", "!hook", "int hook(void) __attribute__((weak));", 11),
        ("extern int v;", "&v == 0", "#pragma weak v", 11),
        ("extern int v; static int *const p = &v;", "!p", "#pragma weak v", 11),
        ("const int v = 3;", "v", "#pragma weak v", 11),
        ("static const int v, *const p = &v;", "*p", "static const int v = 3;", 22),
        (
            "unsigned long strlen(const char *);",
            'strlen("ab")',
            "unsigned long strlen(const char *s) { return 0; }",
            11,
        ),
    ],
)
def test_what_a_later_declaration_adds_to_a_symbol(
    project, declared, operand, later, result, in_header
):
    body = f"return __builtin_choose_expr(__builtin_constant_p({operand}), 11, 22);"
    text = f"{declared}\nstatic inline int is_known(void) {{ {body} }}\n"
    project.header("a.h", text + f"{later}\n" * in_header)
    source = '#include "a.h"\n' + f"{later}\n" * (not in_header)
    source += f"int f(void) {{ (void)({operand}); return is_known(); }}"
    assert f"ret i32 {result}".encode() in project.agreed(source)[1]


def test_a_variable_whose_type_is_completed_after_the_header(project):
    body = "return __builtin_object_size(&object, 0);"
    project.header(
        "a.h", f"extern struct late object;\nstatic inline int size(void) {{ {body} }}\n"
    )
    source = '#include "a.h"\nstruct late { int a[5]; };\nint f(void) { return size(); }'
    assert b"llvm.objectsize" in project.agreed(source)[1]


def test_a_header_in_memory_with_the_path_of_one_on_disk(project):
    source = '#include "inc/a.h"\n#include <a.h>\nint n = N;'
    settings = {"include_paths": ["inc"], "headers": {"inc/a.h": "int held;\n"}}
    for value in ("7", "7 + 70"):
        project.write({"inc/a.h": f"#define N {value}\n"})
        ir = cfront.compile(source, **settings).ir
    assert "i32 77" in ir


def test_an_empty_macro_after_a_declaration_from_another_cached_header(project):
    project.header("inner.h", "#define ONE 1\nstatic inline int one(void) { return ONE; }\n")
    project.header(
        "rest.h",
        "static inline int first(void) { return one(); }\n"
        "#define LOG(text)\n"
        'static inline int second(void) { LOG("x"); return 2; }\n',
    )
    outer = '#include "inner.h"\n' + (project.folder / "rest.h").read_text()
    (project.folder / "outer.h").write_text(outer)
    assert project.compile('#include "inner.h"\n')[0] == 0
    assert project.agreed('#include "outer.h"\nint f(void) { return second(); }\n')[0] == 0


@pytest.mark.parametrize(
    ("header", "lenient", "complaint"),
    [
        ("static inline int f(void) { return 2147483647 + 1; }", "-fwrapv", "overflow"),
        (
            "static inline void f(void) { *(int *)0 = 1; }",
            "-fno-delete-null-pointer-checks",
            "null pointer",
        ),
        ("int main(char);", "-ffreestanding", "'main'"),
    ],
)
def test_a_flag_that_silences_a_check_is_noticed(project, header, lenient, complaint):
    project.header("a.h", header)
    assert project.agreed('#include "a.h"', "-fno-builtin", lenient)[2] == ""
    assert complaint in project.agreed('#include "a.h"', "-fno-builtin")[2]


def test_a_macro_that_is_no_longer_the_systems(project):
    (project.folder / "lib").mkdir()
    (project.folder / "lib/half.h").write_text("#define HALF(n) (n / 0)\n")
    project.header("a.h", "static inline int f(int n) { return HALF(n); }")
    source = '#include <half.h>\n#include "a.h"'
    assert project.agreed(source, "-isystem", "lib")[2] == ""
    assert "division by zero" in project.agreed(source, "-I", "lib")[2]


def test_a_system_header_pops_a_macro_that_was_pushed_outside(project):
    project.header("a.h", '#pragma pop_macro("N")\n')
    project.agreed("#define N 2\n#include <a.h>", "-isystem", ".")
    source = '#define N 1\n#pragma push_macro("N")\n#undef N\n#define N 2\n#include <a.h>\n'
    assert b"global i32 1" in project.agreed(source + "int v = N;", "-isystem", ".")[1]


def test_pragma_once_in_a_header_that_was_first_imported(project):
    project.header("a.h", "#pragma once\n")
    project.agreed('#import "a.h"')
    assert project.agreed('#include "a.h"\n#include "a.h"')[0] == 0


def test_a_line_directive_before_the_run(project):
    (project.folder / "empty.h").write_text("")
    project.header("a.h", "enum { HERE = __LINE__ };")
    start = '#ifdef MOVED\n#line 1000\n#endif\n#include "empty.h"\n'
    (project.folder / "a.h").write_text(start + (project.folder / "a.h").read_text())
    source = '#include "a.h"\nint v = HERE;'
    assert b"global i32 15" in project.agreed(source)[1]
    assert b"global i32 1012" in project.agreed(source, "-DMOVED")[1]
