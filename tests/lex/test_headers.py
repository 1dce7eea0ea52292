"""Finding headers, cfront's own headers, and the predefined macros."""

import os

import pytest
from support.preprocess import all_tokens, diagnose, expand, preprocessor
from support.tools import CLANG, needs_clang, needs_libbpf, output_of

from cfront.lex.printer import macro_definitions
from cfront.lex.search import OWN_HEADERS

OWN_NAMES = sorted(name for name in os.listdir(OWN_HEADERS) if name.endswith(".h"))


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    return write


def test_search_order(write):
    for folder in ("quote", "user", "system", "after"):
        write(
            f"{folder}/x.h", f"{folder}\n#if __has_include_next(<x.h>)\n#include_next <x.h>\n#endif"
        )
    flags = ["-idirafter", "after", "-Isystem", "-isystem", "system", "-Iuser", "-Iuser/"]
    assert expand("#include <x.h>", *flags, "-iquote", "quote") == "user system after"
    assert expand('#include "x.h"', *flags, "-iquote", "quote") == "quote user system after"


def test_a_quoted_name_is_first_looked_for_beside_its_file(write):
    write("sub dir/a.h", '#include "b.h"')
    write("sub dir/b.h", "near __FILE__ __INCLUDE_LEVEL__")
    write("b.h", "far")
    assert expand('#include "sub dir/a.h"', "-I.") == 'near "./sub dir/b.h" 2'


def test_a_name_may_come_from_macros():
    source = "#define A <d/x.h>\n#define Q(x) #x\n#include A\n#include Q(y.h)\n#include <d//x.h>"
    assert expand(source, headers={"d/x.h": "x", "y.h": "y"}) == "x y x"


def test_once_knows_a_file_by_any_name(write):
    write("d/a.h", "#pragma once\na")
    assert expand('#include "d/a.h"\n#include "d/../d/a.h"\n#include <a.h>', "-Id") == "a"


@pytest.mark.parametrize(
    ("header", "expected", "reads"),
    [
        ("/* c */\n#ifndef G\n#define G\na\n#endif // c\n", "a a", 2),
        ("#ifndef G\n#define G\na\n#endif\nb", "a b b a b", 3),
        ("b\n#ifndef G\n#define G\na\n#endif", "b a b b a", 3),
        ("#ifndef G\n#define G\na\n#else\nb\n#endif", "a b a", 3),
    ],
)
def test_only_a_true_guard_saves_a_read(header, expected, reads):
    line = '#include "a.h"\n'
    pp = preprocessor(f"{line}{line}#undef G\n{line}", headers={"a.h": header})
    assert " ".join(token.text for token in all_tokens(pp)) == expected
    assert len(pp.entered) == 1 + reads


def test_forced_includes_come_first(write):
    write("a.h", "#define A B\na")
    assert expand("A", "-include", "a.h", "-DB=1") == "a 1"


def test_system_headers_give_no_warnings(write):
    write("s/a.h", '#include "b.h"')
    write("s/b.h", "#undef A B")
    write("c.h", "#pragma GCC system_header\n#undef A B")
    assert not diagnose('#include <a.h>\n#include "c.h"', "-isystem", "s")
    (warning,) = diagnose("#include <a.h>", "-Is")
    assert [at.file for at in warning.included_from] == ["main.c", "s/a.h"]


@pytest.mark.parametrize(
    ("name", "hint"), [('"vmlinux.h"', "--kernel-btf"), ("<bpf/bpf_helpers.h>", "libbpf-dev")]
)
def test_a_missing_header_says_where_to_get_it(name, hint):
    (error,) = diagnose(f"#include {name}", "-nostdinc")
    assert hint in error.notes[0].message


def test_embed(write):
    write("data", "abc")
    write("empty", "")
    assert expand('#embed "data" limit(1 + 1) prefix(0,) __suffix__(,9)') == "0 , 97 , 98 , 9"
    assert expand('#embed "empty" prefix(0,) if_empty(7)') == "7"
    assert expand('__has_embed("data") __has_embed("empty") __has_embed("none")') == "1 2 0"


@needs_libbpf
@pytest.mark.parametrize("target", ["bpf", "x86_64"])
def test_system_and_own_headers_work_with_no_flag(target):
    names = ["linux/bpf.h", *OWN_NAMES]
    source = "".join(f"#include <{name}>\n" for name in names) * 2
    checks = "INT_MAX == 0x7fffffff && UINT64_MAX == -1 && UCHAR_MAX == 255 && DBL_DIG == 15"
    assert expand(f"{source}#if {checks}\nyes\n#endif", "-target", target).endswith("yes")


@needs_clang
@pytest.mark.parametrize("flags", ["-target bpf -ffreestanding", "-target bpf -std=gnu23"])
def test_clang_accepts_the_own_headers(flags):
    source = "".join(f"#include <{name}>\n" for name in OWN_NAMES)
    source += '_Static_assert(sizeof(uintptr_t) == 8 && INT64_MIN == LONG_MIN, "");'
    command = [CLANG, *flags.split(), "-nostdinc", "-I", OWN_HEADERS, "-Werror", "-fsyntax-only"]
    assert output_of(*command, "-xc", "-", stdin=source.encode()) == b""


# The version, and features of clang that cfront does not claim.
NOT_SHARED = (
    *("__VERSION__", "__clang_version__", "__clang_patchlevel__", "__clang_minor__", "__OPENCL"),
    *("__OBJC", "__CONSTANT_CF", "__PRAGMA_REDEFINE", "__FLT16", "FLOAT128", "__SEG_", "__seg_"),
    *("__GCC_ASM_FLAG", "__GCC_HAVE_DWARF2"),
)


@needs_clang
@pytest.mark.parametrize(
    "flags",
    [
        "-target bpf -O2",
        "-target bpfeb -O0 -mcpu=v1 -std=c89",
        "-target bpfel -Os -mcpu=v4 -std=gnu23 -funsigned-char -ffreestanding",
        "-target x86_64-pc-linux-gnu -std=gnu11",
    ],
)
def test_predefined_macros_are_clangs(flags):
    def shared(text):
        return {line for line in text.splitlines() if not any(n in line for n in NOT_SHARED)}

    theirs = output_of(CLANG, *flags.split(), "-dM", "-E", "-").decode()
    assert shared(macro_definitions(preprocessor("", *flags.split()))) == shared(theirs)
