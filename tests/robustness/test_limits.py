"""Past a limit there is one located error, and below it a result, in bounded time and memory."""

import re
import resource
import subprocess
import sys

import pytest

from cfront.basic.limits import NESTING

MEMORY_CAP = 2 << 30
CPU_SECONDS_CAP = 30


def in_function(body):
    return f"struct s {{ struct s *p; int n; }};\nint f(int n, int *a, struct s *p) {{ {body} }}"


def doubling(first, step, count):
    return first + "".join(step.format(n=n + 1, m=n) for n in range(count))


# Each takes a depth.
NESTED = {
    "parentheses": lambda n: in_function(f"return {'(' * n}n{')' * n};"),
    "prefixes": lambda n: in_function(f"return {'~' * n}n;"),
    "casts": lambda n: in_function(f"return {'(long)' * n}n;"),
    "members": lambda n: in_function(f"return p{'->p' * n}->n;"),
    "subscripts": lambda n: in_function(f"return {'a[' * n}0{']' * n};"),
    "calls": lambda n: in_function(f"return {'f(' * n}0{', a, p)' * n};"),
    "assignments": lambda n: in_function(f"return {'n = ' * n}1;"),
    "conditionals": lambda n: in_function(f"return {'n ? ' * n}0{' : 1' * n};"),
    "right operands": lambda n: in_function(f"return {'n && (' * n}n{')' * n};"),
    "blocks": lambda n: in_function(f"{'{' * n}return n;{'}' * n}"),
    "ifs": lambda n: in_function(f"{'if (n--) ' * n}return 1; return 0;"),
    "statement expressions": lambda n: in_function(f"return {'({' * n}n{';})' * n};"),
    "pointers": lambda n: f"int {'*' * n}v;",
    "arrays": lambda n: f"int v{'[1]' * n} = {'{' * n}1{'}' * n};",
    "declarators": lambda n: f"int {'(' * n}v{')' * n};",
    "parameters": lambda n: f"void f{'(void (*)' * (n // 4)}(void){')' * (n // 4)}, *v = f;",
    "records": lambda n: f"{'struct { ' * n}int n;{' } v;' * n}",
    "anonymous records": lambda n: (
        f"struct {{ {'struct { ' * n}int n;{' };' * n} }} v = {{.n = 1}};"
    ),
    "typeof": lambda n: f"{'typeof(' * n}int{')' * n} v;",
    "typedefs of pointers": lambda n: (
        doubling("typedef int t0;", "typedef t{m} *t{n};", n) + f"t{n} v; extern t{n} v;"
    ),
    "typedefs of arrays": lambda n: (
        doubling("typedef int t0;", "typedef t{m} t{n}[1];", n) + f"t{n} v = {{1}};"
    ),
    "records by value": lambda n: (
        doubling("struct s0 { int n; };", "struct s{n} {{ struct s{m} v; }};", n)
        + f"struct s{n} v = {{1}}; void f(struct s{n} *p) {{ *p = v; }}"
    ),
}

HUGE = {
    "doubling macros": doubling("#define M0 1 +\n", "#define M{n} M{m} M{m}\n", 40)
    + "int v = M40 1;",
    "include of itself": '#include "input.c"',
    "array": "char v[1L << 40];",
    "parameter": "struct big { char a[1L << 33]; }; int g(struct big); void *v = g;",
    "range": "char v[1 << 30] = {[0 ... (1 << 30) - 1] = 1};",
    "doubling function types": doubling("typedef int t0;", "typedef void (*t{n})(t{m}, t{m});", 40)
    + "t40 v; long w = v;",
}

LARGE = {
    "zeroed array": "char v[1 << 30];",
    "typedef chain": doubling("typedef int t0;", "typedef t{m} t{n};", 5000) + "t5000 v;",
    "constant chain": doubling("const int c0 = 1;", "const int c{n} = c{m} + 1;", 5000),
    "enumerators": doubling("enum { e0,", "e{n},", 30_000) + "} v = e30000;",
    "members": doubling("struct {", "int m{n};", 20_000) + "} v = {.m20000 = 1};",
    "labels": in_function(doubling("", "l{n}:", 5000) + "return 0;"),
    "strings": "char v[] = " + '"abcdefgh"' * 50_000 + ";",
    "conditional chain": in_function(f"return {'n-- ? 1 : ' * 5000}0;"),
    "constant conditional chain": f"int v = {'0 ? 1 : ' * 5000}2;",
    "commas": in_function(f"return {'n++, ' * 5000}n;"),
    "logical terms": in_function(f"return {'*a++ || ' * 2000}n;"),
    "redeclarations": "int f(int);" * 5000 + "int f(int n) { return n; }",
    "pragmas": '#pragma GCC diagnostic ignored "-Wall"\nint v;\n' * 5000,
    "doubling records": doubling("struct s0 {};", "struct s{n} {{ struct s{m} a, b; }};", 40)
    + "struct s40 v = {}; void f(struct s40 *p) { *p = v; }",
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS_CAP, CPU_SECONDS_CAP))


@pytest.fixture
def capped(tmp_path):
    def compile_to_ir(source):
        (tmp_path / "input.c").write_text(source)
        command = [sys.executable, "-m", "cfront", "-Wall", "-S", "-emit-llvm", "input.c"]
        done = subprocess.run(command, cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stderr[-2000:]
        assert (tmp_path / "input.ll").exists() == (done.returncode == 0)
        return re.findall(
            r"^(?:\S*input.c:\d+:\d+|cfront): (?:fatal )?error: .*", done.stderr, re.M
        )

    return compile_to_ir


@pytest.mark.parametrize("shape", NESTED)
def test_nesting_below_the_limit_compiles(capped, shape):
    assert capped(NESTED[shape](NESTING - 10)) == []


@pytest.mark.parametrize("shape", NESTED)
def test_nesting_past_the_limit_is_refused(capped, shape):
    (error,) = capped(NESTED[shape](200_000 if shape == "parentheses" else 5 * NESTING))
    assert "input.c:" in error
    assert f"maximum of {NESTING}" in error


@pytest.mark.parametrize("shape", HUGE)
def test_huge_input_is_refused(capped, shape):
    (error,) = capped(HUGE[shape])
    assert "input.c:" in error


@pytest.mark.parametrize("shape", LARGE)
def test_large_input_compiles(capped, shape):
    assert capped(LARGE[shape]) == []
