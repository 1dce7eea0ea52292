"""What the skimmer vouches for, the parser accepts in silence, and with the same meaning."""

import os
import random
import re
import shutil

import pytest

import cfront
from cfront.api.pipeline import Compilation
from cfront.basic.flags import parse_flags
from cfront.basic.render import render
from cfront.headers.file_reader import LARGE_HEADER
from cfront.lex.reader import LONG_FILE

TYPES = """\
#pragma clang attribute push (__attribute__((preserve_access_index)), apply_to = record)

typedef unsigned char u8;

typedef _Bool bool;

typedef void nothing;

struct node;

union cell;

typedef struct node node_t;

typedef u8 uuid[16];

typedef int handler(struct node *, u8);

typedef void (*callback)(const char * const *, void (*)(int, bool), ...);

enum mood {
	CALM = 0,
	CROSS = -7,
};

enum wide {
	HUGE = 18446744073709551615ULL,
	LARGE = 4294967295,
};

enum {
	FIRST = 1,
} __attribute__((mode(byte)));

typedef struct {
	long int counter;
	bool flag: 1;
	long: 32;
} atomic;

struct empty {};

struct node {
	struct node *next;
	const union cell *cells[2];
	uuid id;
	enum mood mood: 4;
	union {
		int left;
		struct {
			u8 right[0];
		} __attribute__((packed));
	};
	struct {
		atomic inner;
	} pairs[2][3];
	enum {
		INNER = 2,
	} state;
	struct {} mark;
	handler *on_event;
	struct node * (*find)(node_t *, enum wide, callback);
	nothing *(*odd)(void);
};

union cell {
	node_t node;
	struct empty empty;
	const volatile double weight;
};

typedef union cell cell_t;

typedef void *maker(u8, void (* const )());

struct first_tagged {
	void __attribute__((btf_type_tag("user"))) *address;
};

struct tagged {
	struct node __attribute__((btf_type_tag("rcu"))) *nodes[2];
	int (* const read)(char __attribute__((btf_type_tag("user"))) *, maker *);
};

#pragma clang attribute pop

/*
 * A helper.
 */
static long (* const helper)(void *map, const struct node *key, u8 flags, ...) = (void *) 12;

static struct first_tagged *(*other)(void) = (void *) 13;

#pragma pack()
"""
# The one spelling above that bpftool does not use.
SKIMMED = TYPES.replace("*(*odd)", "* (*odd)")
USES = """
cell_t cell; enum wide wide = HUGE;
long g(struct tagged *t) { return helper(other(), t->nodes[1], 2); }
int f(struct node *n) { return n->pairs[1][2].inner.flag + n->next->left + INNER + FIRST; }
"""
PADDING = "/*" + " " * LARGE_HEADER + "*/\n"
WORDS = re.compile(r"\w+|\.\.\.|[^\w\s]")
EXTRA_WORDS = (
    "const void restrict 65 0 010 1000000000000 [] * __int128_t long typedef map u8 /*".split()
)


def outcome(header, *flags, before=""):
    options = parse_flags(["-Weverything", *flags]).options
    options.headers = {"types.h": header.encode()}
    compilation = Compilation(options, "main.c", f'{before}\n#include "types.h"\n{USES}'.encode())
    compilation.lists_tags = False
    text = compilation.ir()
    return text and re.sub(r'checksum: "\w+"', "", text), render(compilation.diagnostics.reported)


def assert_agreed(text, before=""):
    expected = outcome(text, "--no-cache", before=before)
    for _ in ("skimmed", "stored"):
        assert outcome(text + PADDING, before=before) == expected
    return expected


def test_the_first_sight_parses_only_what_is_used(project):
    project.write({"types.h": SKIMMED + PADDING})
    parsed = project.parsed('#include "types.h"\natomic a;')
    assert parsed == {"a", "atomic", "bool", "first_tagged"}


def test_a_long_header_inside_a_run(project):
    padding = "/*" + " " * LONG_FILE + "*/\n"
    project.write({"types.h": SKIMMED + padding, "outer.h": '#include "types.h"\n'})
    source = '#include "outer.h"\nvoid *f(void) { return other(); }'
    assert project.parsed(source) == {"f", "other", "first_tagged"}
    assert project.agreed(source)[0] == 0
    assert len(project.entries()) == 1
    assert "redefinition of parameter" in project.agreed(source, "-Dflags=map")[2]


def test_the_library_lists_tags_that_were_skimmed(project):
    project.write({"types.h": SKIMMED + PADDING})
    source = '#include "types.h"'
    first_sight = [str(tag) for tag in cfront.parse(source).tags]
    shutil.rmtree(project.cache)
    assert project.compile(source)[0] == 0
    assert [str(tag) for tag in cfront.parse(source).tags] == first_sight
    assert (len(first_sight), len(project.entries())) == (3, 1)


def test_a_helper_that_a_function_has_declared_otherwise(project):
    assert assert_agreed(TYPES, "void early(void) { extern int other; }")[0] is None


def test_what_it_leaves_to_the_parser_joins_the_rest(project):
    assert assert_agreed(TYPES)[0] is not None


def test_macros_and_earlier_declarations_apply(project):
    for before in [
        *["#define next left", "#define u8 uuid", "#define packed aligned(32)", "int CALM;"],
        *["struct node *early;", "union node;", "typedef int u8;", "#pragma pack(1)"],
        "#pragma clang attribute push (__attribute__((deprecated)), apply_to = type_alias)",
    ]:
        assert_agreed(TYPES, before)


@pytest.mark.parametrize("count", [1, 1000])
def test_a_member_that_only_a_later_compile_makes_a_macro(project, count):
    records = "".join(f"struct r{n} {{\n\tint member;\n}};\n\n" for n in range(count))
    project.write({"types.h": records + PADDING})
    source = '#include "types.h"\nint size = sizeof(struct r0);'
    assert b"global i32 4" in project.agreed(source)[1]
    assert b"global i32 4" in project.agreed(source, "-DOTHER")[1]
    assert len(project.entries()) == (1 if count == 1 else 2)
    assert b"global i32 12" in project.agreed(source, "-Dmember=three[3]")[1]


@pytest.mark.parametrize("earlier", ["union node;", "int CALM;", "typedef int u8;"])
def test_a_clash_that_only_a_later_compile_has(project, earlier):
    assert assert_agreed(TYPES)[0] is not None
    assert assert_agreed(TYPES, earlier)[0] is None


@pytest.mark.parametrize(
    "declaration",
    [
        "typedef void (*)(int) odd;",
        "typedef void (*)(int) *odd;",
        "typedef int odd);",
        "static int (*odd)(int u8, u8 next) = (void *) 1;",
        "static int (*odd)(struct unknown *p) = (void *) 1;",
        "static int (*odd)(struct cell *p) = (void *) 1;",
        "static int odd(int n) = (void *) 1;",
        "/* a /* b */\ntypedef int odd;",
    ],
)
def test_near_misses(project, declaration):
    assert assert_agreed(f"{TYPES}\n{declaration}\n\n")[1] != assert_agreed(TYPES)[1]


def test_mutated_declarations(project):
    generator = random.Random(1)
    places = list(WORDS.finditer(SKIMMED))[14:-5]
    words = [place[0] for place in places] + EXTRA_WORDS * 4
    lines = SKIMMED.splitlines(keepends=True)
    valid = 0
    for _ in range(int(os.environ.get("CFRONT_TEST_ROUNDS", 150))):
        place, word = generator.choice(places), generator.choice(words)
        new = generator.choice([word, word, f"{word} {place[0]}", ""])
        text = SKIMMED[: place.start()] + new + SKIMMED[place.end() :]
        if generator.random() < 0.3:
            at = generator.randrange(2, len(lines))
            text = "".join([*lines[:at], generator.choice(lines[2:-1]), *lines[at:]])
        valid += assert_agreed(text)[0] is not None
    assert valid > 10
