"""A run holds a header with all that it includes, and notices a change to any of them."""

import os
import random
import time

import pytest

from cfront.headers.digests import Digests
from cfront.headers.file_reader import LARGE_HEADER
from cfront.headers.store import Store

TREE = {
    "lib/top.h": "#include <one.h>\n#include <two.h>\nenum { TOP = ONE + TWO };\n",
    "lib/one.h": "#ifndef ONE_H\n#define ONE_H\nenum { ONE = 1 };\nint unused_one();\n#endif\n",
    "lib/two.h": "#include <one.h>\n#define TWO 2\nint unused_two();\n",
}
SOURCE = "#include <top.h>\nint v = TOP;"
FLAGS = ("-Ifirst", "-Ilib")


def value(project, source=SOURCE):
    code, output, errors = project.agreed(source, *FLAGS)
    assert code == 0, errors
    return int(output.split(b"global i32 ")[1].split(b",")[0])


@pytest.fixture
def tree(project):
    project.write(TREE)
    assert value(project) == 3
    return project


def test_a_tree_is_one_entry(tree):
    assert len(tree.entries()) == 1
    assert tree.parsed(SOURCE, *FLAGS) == {"v", "TOP", "ONE"}


def test_an_edit_to_an_included_file_replaces_the_entry(tree):
    tree.write({"lib/two.h": TREE["lib/two.h"].replace("2", "5")})
    assert (value(tree), len(tree.entries())) == (6, 1)


def test_a_new_file_that_hides_an_included_one(tree):
    tree.write({"first/two.h": "#define TWO 7\n"})
    assert value(tree) == 8


def test_an_included_file_that_is_gone(tree):
    os.remove("lib/two.h")
    assert "'two.h' file not found" in tree.agreed(SOURCE, *FLAGS)[2]


def test_a_guard_that_is_set_or_unset_outside(tree):
    assert value(tree, "#include <one.h>\n" + SOURCE) == 3
    assert value(tree, "#define ONE_H\nenum { ONE = 9 };\n" + SOURCE) == 11
    assert "redefinition" in tree.agreed("#include <one.h>\n#undef ONE_H\n" + SOURCE, *FLAGS)[2]


def test_a_file_that_is_only_asked_about(project):
    project.write(
        {"lib/top.h": "#if __has_include(<x.h>)\n#define TOP 1\n#else\nenum{TOP};\n#endif"}
    )
    assert value(project) == 0
    project.write({"first/x.h": ""})
    assert value(project) == 1


def test_the_dependencies_are_all_listed(tree):
    tree.compile(SOURCE, *FLAGS, "-MD", "-MF", "rule")
    assert (tree.folder / "rule").read_text().split()[2:] == list(TREE)


def test_a_warning_costs_only_the_text_around_it(project):
    project.write({**TREE, "lib/noisy.h": "#warning old\nint noisy();\n"})
    project.write({"lib/all.h": "#include <one.h>\n#include <noisy.h>\n#include <top.h>\n"})
    source = "#include <all.h>\nint v = TOP;"
    assert "warning: old" in project.agreed(source, *FLAGS)[2]
    assert project.parsed(source, *FLAGS) == {"v", "TOP", "ONE", "noisy"}


@pytest.mark.parametrize("line", ["#include <one.h>", '#include "large.h"'])
def test_an_edit_to_a_projects_header_spares_a_library_and_a_large_header(project, line):
    project.write({**TREE, "large.h": "int unused_large();" + " " * LARGE_HEADER})
    for number in range(2):
        project.write({"own.h": f"int own{number}();\n{line}\n"})
        parsed = project.parsed('#include "own.h"', *FLAGS)
    assert parsed == {"own1"}


def test_a_large_files_digest_is_remembered_only_once_it_has_settled(project):
    data = bytes(LARGE_HEADER)
    (project.folder / "large.h").write_bytes(data)
    store = Store()
    fresh = Digests(store, time.time(), "").of(data, "large.h", True)
    store.flush()
    assert project.entries() == []
    later = Digests(store, time.time() + 60, "")
    assert later.of(data, "large.h", True) == fresh
    store.flush()
    assert len(project.entries()) == 1
    (project.folder / "large.h").write_bytes(data + b" ")
    assert later.of(data + b" ", "large.h", True) != fresh


LINES = [
    *["#include <h{n}.h>", '#include "h{n}.h"'] * 3,
    *["#undef M{n}\n#define M{n} {k}", "#undef M{n}", "#undef G{n}", "#define M{n} M{m}"],
    *[
        "#ifdef M{n}\n#include <h{m}.h>\n#endif",
        "#if __has_include_next(<h{n}.h>)\n#undef M{m}\n#endif",
    ],
    *["extern char v{n}[];", "extern char v{n}[{n} + 1];", "struct s{n};", "typedef int t{n};"],
    "#if !defined D{n}\n#define D{n}\nstruct s{n} {{ char c[{k} + 1]; long l; }};\n#endif",
    "#ifndef F{n}\n#define F{n} f{n}()\nstatic inline int f{n}(void) {{ extern char v{m}[];"
    " return v{m}[__COUNTER__] + __LINE__ + sizeof __FILE__; }}\n#endif",
    *["#pragma pack({k} )", "#pragma weak v{n}", "#warning w{n}", "#pragma GCC system_header"],
    *['#pragma push_macro("M{n}")', '#pragma pop_macro("M{n}")', "#line 7"],
]


def random_text(generator, after):
    """It includes only headers with numbers above `after`, so that it ends."""
    lines = []
    for line in generator.choices(LINES, k=generator.randrange(7)):
        low = after + 1 if "#include" in line else 0
        if low < 6:
            n, m = generator.randrange(low, 6), generator.randrange(low, 6)
            lines.append(line.format(n=n, m=m, k=generator.choice([1, 2, 4])) + "\n")
    return "".join(lines)


def random_header(generator, number):
    guard = f"#ifndef G{number}\n#define G{number}\n{{}}#endif\n"
    return generator.choice([guard, "#pragma once\n{}", "{}"]).format(
        random_text(generator, number)
    )


def test_random_trees_under_random_edits(project):
    generator = random.Random(1)
    uses = "".join(
        f"#ifdef F{n}\nint u{n}(void) {{ return F{n}; }}\n#endif\n"
        f"#ifdef D{n}\nstruct s{n} r{n};\n#endif\n#if M{n}\nint m{n} = M{n};\n#endif\n"
        for n in range(6)
    )
    project.write({f"lib/h{n}.h": random_header(generator, n) for n in range(6)})
    compiled = 0
    for _ in range(int(os.environ.get("CFRONT_TEST_ROUNDS", 60))):
        folder, number = generator.choice(["lib", "lib", "first"]), generator.randrange(6)
        project.write({f"{folder}/h{number}.h": random_header(generator, number)})
        source = random_text(generator, -1) + "#include <h0.h>\n#include <h1.h>\n" + uses
        compiled += project.agreed(source, *FLAGS, "-H", "-O0")[0] == 0
    assert compiled > 30
