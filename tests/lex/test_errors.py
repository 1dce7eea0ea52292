"""The preprocessor's messages, and its limits."""

import random
import re
import subprocess

import pytest
from support.preprocess import diagnose, preprocessor, printed
from support.tools import CLANG, needs_clang

from cfront.api.interpreter import TunedInterpreter
from cfront.basic.diagnostics import FatalError
from cfront.lex import limits
from cfront.lex.printer import read_all

MISTAKES = [
    "#define",
    "#define 1",
    "#define defined",
    "#define F(",
    "#define F(a",
    "#define F(a,)",
    "#define F(a b)",
    "#define F(a,a)",
    "#define F(1)",
    "#define F(...,a)",
    "#define F(a) #b",
    "#define F ## a",
    "#define F(a) a ##",
    "#define F(...) __VA_OPT__ x",
    "#define F(...) __VA_OPT__(## a)",
    "#define A 1\n#define A  1 // same\n#define A 2",
    "#define A(x) x\n#define A(y) y",
    "#undef __LINE__",
    "#undef A B",
    "#define F(a,b)\nF(1)",
    "#define F(a)\nF(1,2)",
    "#define F()\nF(1)",
    "#define F(a)\nF(1",
    '#define F(a)\nF(\n#include "x.h"\n',
    "#define F(a,b) a##b\nF(+,-) F(/,/)",
    "#if\n#endif",
    "#if 1 +\n#endif",
    "#if (1\n#endif",
    "#if 1)\n#endif",
    "#if 1 2\n#endif",
    "#if 1 ? 2\n#endif",
    '#if "a"\n#endif',
    "#if 1.0\n#endif",
    "#if 1 % 0\n#endif",
    "#if F(1)\n#endif",
    "#if defined\n#endif",
    "#if defined(A\n#endif",
    "#if A || 1 || B\n#endif",
    "#ifdef\n#endif",
    "#if 1\n#else x\n#else\n#elif 1\n#endif",
    "#if 0\n#endif x",
    "#endif\n#else\n#elif 1",
    "#if 1\n#if 0",
    "#nonsense",
    "#if 1\n#elsif 1\n#endif",
    "#if 0\n#elsif 1\n#endif",
    "#error don't  /* go */",
    "#warning careful",
    "#include",
    '#include ""',
    "#include <no/such.h>",
    "#include <stddef.h> x",
    "#line x",
    "#line 0x1",
    "#line 1 x",
    '#pragma message("hi " "there")',
    '#pragma GCC error "stop"',
    "#pragma once",
    '#pragma pop_macro("A")',
    "#define A bad\n#pragma GCC poison bad\nA\nbad",
    "_Pragma(1)",
    "a /* b",
    '/* a\n/* b */ "/* /*" /*/* /*/\n#if 0\n/* /* */\n#endif',
    "// a \\\nb\n// c \\\n// d",
    "#define A /* b",
    "a \"b\nc 'd",
]


def messages_of_cfront(source):
    found = diagnose(source, "-Wundef", "-Wall")
    return [(str(each.location.line), each.severity, each.message) for each in found]


def messages_of_clang(source):
    command = [CLANG, "-target", "bpf", "-Wundef", "-Wall", "-E", "-"]
    said = subprocess.run(command, input=source, capture_output=True, text=True).stderr
    return re.findall(r"^<stdin>:(\d+):\d+: (.*(?:error|warning)): (.*?)(?: \[-W.*)?$", said, re.M)


@pytest.mark.parametrize(
    "messages_of", [messages_of_cfront, pytest.param(messages_of_clang, marks=needs_clang)]
)
def test_messages_and_lines_are_clangs(messages_of, golden):
    lines = []
    for source in MISTAKES:
        found = messages_of(source + "\n")
        assert found, source
        lines += [f"{source!r}\n", *(f"    {': '.join(parts)}\n" for parts in found)]
    golden("mistakes.txt", "".join(lines))


def test_a_missing_architecture_is_one_error_with_the_flag():
    source = '#define R _Pragma("GCC error \\"Must specify an arch via __TARGET_ARCH_xxx\\"")\nR R'
    (diagnostic,) = diagnose(source)
    assert "-D__TARGET_ARCH_x86" in diagnostic.message
    assert diagnostic.location.line == 2


def test_diagnostic_pragmas_count_when_only_preprocessing():
    pragmas = ["push", 'ignored "-W#warnings"', "pop"]
    pp = preprocessor("".join(f"#pragma GCC diagnostic {p}\n#warning w\n" for p in pragmas))
    read_all(pp)
    assert [warning.location.line for warning in pp.diagnostics.reported] == [2, 6]


def doubling(first, step):
    return f"#define M0 {first}\n" + "".join(step(n) for n in range(1, 41)) + "M40"


TOO_MUCH = {
    "tokens": (doubling("x", lambda n: f"#define M{n} M{n - 1} M{n - 1}\n"), "exceeds the limit"),
    "nothing": (doubling("", lambda n: f"#define M{n} M{n - 1} M{n - 1}\n"), "exceeds the limit"),
    "arguments": ("#define D(x) x x\n" + "D(" * 40 + "x" + ")" * 40, "exceeds the limit"),
    "pasting": (
        "#define P(x) x##x\n#define D(x) P(x)\n" + "D(" * 40 + "x" + ")" * 40,
        "exceeds the limit",
    ),
    "brackets": ("#if " + "(" * 200_000 + "\n#endif", "nested deeper"),
    "operators": ("#if " + "!" * 10_000 + "1\n#endif", "nested deeper"),
    "choices": ("#if " + "1 ? 1 : " * 10_000 + "1\n#endif", "nested deeper"),
    "includes": ('#include "self.h"', "nested too deeply"),
    "inclusions": ('#include "0.h"', "exceed the limit"),
}


@pytest.fixture
def deep_stack():
    with TunedInterpreter():
        yield


@pytest.mark.parametrize("name", TOO_MUCH)
def test_past_a_limit_there_is_one_located_error(name, monkeypatch, deep_stack):
    monkeypatch.setitem(vars(limits), "EXPANSION_TOKENS", 20_000)
    monkeypatch.setitem(vars(limits), "INCLUSIONS", 500)
    headers = {f"{n}.h": f'#include "{n + 1}.h"\n' * 2 * (n < 40) for n in range(41)}
    headers["self.h"] = '#include "self.h"\n' * 2
    source, words = TOO_MUCH[name]
    (diagnostic,) = diagnose(source, headers=headers)
    assert words in diagnostic.message
    assert diagnostic.location


def test_arguments_nest_up_to_the_limit(deep_stack):
    def nested(depth):
        return "#define I(x) x\n" + "I(" * depth + "1" + ")" * depth

    assert not diagnose(nested(limits.ARGUMENT_DEPTH))
    assert "nested deeper" in diagnose(nested(limits.ARGUMENT_DEPTH + 2))[0].message


def test_long_flat_input_needs_no_stack():
    chain = "".join(f"#define M{n} M{n + 1}\n" for n in range(3000)) + "M0\n"
    branches = "#if 0\n" + "#elif 0\n" * 3000 + "#elif " + "1 + " * 5000 + "1\nyes\n#endif"
    assert printed(chain + branches).split() == ["M3000", "yes"]


PIECES = (
    *("\n#define F(a,...) ", "\n#define G(a) ", "\n#define A ", "\n#undef ", "\n#if ", "\n#else"),
    *("\n#endif", "\n#include ", "\n#pragma ", "\n#line ", "\n#embed ", "\n#", "\n", "\n", " "),
    *("F(", "G(", "F", "A", "a", "a", "(", ")", ")", ",", "#", "##", "__VA_ARGS__", "__VA_OPT__("),
    *("1", "0x", "'", '"', '"h.h"', "'\\", "/*", "*/", "//", "\\\n", "\\", "<", ">", "?", ":", "-"),
    *("defined", "_Pragma(", '"pack A"', "unroll ", "__has_include(", "__has_attribute(", "limit("),
    *("__LINE__", "é", "\udce9", "\u00a0", "\\u00e9", "\0", "GCC poison ", "message", "%:", "L"),
)


def test_random_input_never_crashes():
    generator = random.Random(1)
    finished = 0
    for _ in range(2000):
        source = "".join(generator.choices(PIECES, k=generator.randrange(40)))
        diagnose(source, headers={"h.h": "A F("})
        try:
            printed(source, headers={"h.h": "A F("}, line_markers=True)
        except FatalError:
            continue
        finished += 1
    assert finished > 1000
