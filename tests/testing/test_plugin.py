"""The pytest plugin, switched on in small projects of its own."""

import subprocess
import sys

import pytest
from support.tools import ROOT

ECHO = """%python -c 'import sys; print(*sys.argv[1:], sep="\\n")'"""


@pytest.fixture
def run(pytester):
    def run_project(files, setting="cfront_files = *.c"):
        pytester.makeini(f"[pytest]\n{setting}")
        for name, text in files.items():
            path = pytester.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return pytester.runpytest_inprocess("-p", "cfront.testing.plugin")

    return run_project


def test_off_unless_configured(run):
    run({"a.c": "// RUN: false"}, setting="").assert_outcomes()


def test_off_it_imports_no_more_of_cfront():
    code = (
        "import sys, pytest, cfront; before = set(sys.modules); import cfront.testing.plugin;"
        "print(*sorted(set(sys.modules) - before))"
    )
    imported = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert imported.split() == ["cfront.testing", "cfront.testing.plugin"]


def test_inputs_and_plain_c_are_not_tests(run):
    files = {"Inputs/a.c": "// RUN: false", "Inputs/deep/b.c": "// RUN: false", "c.c": "int c;"}
    run(files).assert_outcomes()


PASSING = {
    "numbers": f"// RUN: {ECHO} '!7 = x(!12)' !12 | FileCheck %s\n"
    "// CHECK: ![[#]] = x(![[ID:[0-9]+]])\n// CHECK-NEXT: ![[ID]]",
    "short names": f"// RUN: {ECHO} 7 8 7 | FileCheck %s\n// CHECK: [[#N:]]\n// CHECK: [[#N]]",
    "comments": f"// RUN: {ECHO} a | FileCheck %s --check-prefixes=CHECK,B "
    "--allow-unused-prefixes\n"
    "// CHECK: a\n// COM: CHECK: b",
    "line numbers": f"// RUN: {ECHO} :3: :2: | FileCheck %s\n"
    "// CHECK: :[[@LINE+1]]:\n// CHECK: :[[#@LINE-1]]:",
    "continuation": f"// RUN: {ECHO} 'a | b' \\\n// RUN: | FileCheck --check-prefix=X %s\n"
    "// X: a | b",
    "files": f"// RUN: {ECHO} a > %t && {ECHO} b >> %t\n// RUN: FileCheck %s < %t\n"
    "// CHECK: a\n// CHECK-NEXT: b",
    "block comment": f"/* RUN: {ECHO} 100%% | FileCheck %s */\n// CHECK: 100%{{{{$}}}}",
    "compiler": "// RUN: %clang -target bpf -S -emit-llvm -o - %s | FileCheck %s\n"
    "int answer = 42; // CHECK: @answer = {{.*}} i32 42",
    "not": "// RUN: not %cfront -fsyntax-only %s 2>&1 | FileCheck %s\n"
    "int a = b; // CHECK: :[[@LINE]]:9: error: use of undeclared",
    "verify": "// REQUIRES: x86-registered-target\n// RUN: %clang_cc1 -fsyntax-only -verify %s\n"
    "int a = b; // expected-error {{undeclared}}",
    "define": f"// DEFINE: %{{word}} = a\n// DEFINE: %{{say}} = {ECHO} \\\n// DEFINE: %{{word}}\n"
    "// RUN: %{say} > %t\n// REDEFINE: %{word} = b %(line-1)\n// RUN: %{say} >> %t\n"
    "// RUN: FileCheck %s --input-file=%t\n// CHECK: a\n// CHECK-NEXT: b\n// CHECK-NEXT: 4",
    "if": "// RUN: %if !true %{ false %}\n"
    f"// RUN: {ECHO} %if true %{{ %if absent %{{ x %}} %else %{{ y %}} %}} %else %{{ z %}} "
    "| FileCheck %s --implicit-check-not={{[xz]}}\n// CHECK: y",
    "end": f"// RUN: {ECHO}\n// END.\n// RUN: false",
    "conditions": "// REQUIRES: absent || (true && !absent), target={{bp.*}}\n"
    f"// UNSUPPORTED: absent, true && absent\n// XFAIL: system-plan9\n// RUN: {ECHO}",
    "implicit not": f"// RUN: {ECHO} f call c1 c2 | FileCheck %s -DN=1 --implicit-check-not c\n"
    "// CHECK-LABEL: f\n// CHECK: call\n// CHECK-DAG: c2\n// CHECK-DAG: c[[N]]",
    "saved on Windows": b"\xef\xbb\xbf// RUN: %cfront -E %s | FileCheck %s\r\n"
    b"int a; // caf\xe9\r\n// CHECK: int a;\r\n",
}


@pytest.mark.parametrize("case", PASSING)
def test_passes(run, case):
    run({"a folder/a.c": PASSING[case]}).assert_outcomes(passed=1)


FAILING = {
    "check": (f"// RUN: {ECHO} a | FileCheck %s\n// CHECK: a\n// CHECK: b", 3),
    "check-not": (f"// RUN: {ECHO} a b | FileCheck %s\n// CHECK: a\n// CHECK-NOT: b", 3),
    "after RUN in a name": (
        f"// RUN: {ECHO} a | FileCheck %s\n// CHECK: a\nint s = TASK_RUNNING; // CHECK: b",
        3,
    ),
    "unused prefix": (f"\n// RUN: {ECHO} a | FileCheck %s --check-prefixes=A,B\n// A: a", 2),
    "arithmetic": (
        f"\n// RUN: {ECHO} 1 2 | FileCheck %s\n// CHECK: [[#ID:]]\n// CHECK: [[#ID+1]]",
        2,
    ),
    "no checks": (f"\n// RUN: {ECHO} a | FileCheck %s", 2),
    "early in a pipe": (f"\n// RUN: %python -c 'exit(3)' | {ECHO}", 2),
    "not of a success": (f"\n// RUN: not {ECHO}", 2),
    "not of a missing program": ("\n// RUN: not no-such-program", 2),
    "unknown option": (f"\n// RUN: {ECHO} a | not FileCheck --no-such-option %s", 2),
    "implicit not": (
        f"\n// RUN: {ECHO} a 'c b' | FileCheck %s --implicit-check-not=c\n"
        "// CHECK: a\n// CHECK-NEXT: b",
        2,
    ),
    "undefined name": (f"\n// RUN: {ECHO} %{{word}}", 2),
    "defined twice": (f"// DEFINE: %{{a}} = 1\n// DEFINE: %{{a}} = 2\n// RUN: {ECHO}", 2),
    "open condition": (f"\n// UNSUPPORTED: (true\n// RUN: {ECHO}", 2),
    "malformed under XFAIL": (f"// XFAIL: *\n// RUN: {ECHO} |", 2),
    "open quote": (f"\n// RUN: {ECHO} 'a", 2),
    "open pipe": (f"\n// RUN: {ECHO} |", 2),
    "open continuation": (f"\n// RUN: {ECHO} \\", 2),
    "no RUN line": ("int a; // expected-error {{a}}", 1),
    "compile error": ("// RUN: %cfront -fsyntax-only %s\n\nint a = b;", 3),
    "verify": ("// RUN: %clang_cc1 -fsyntax-only -verify %s\n\nint a; // expected-error {{a}}", 3),
}


@pytest.mark.parametrize("case", FAILING)
def test_fails_at_the_line(run, case):
    text, line = FAILING[case]
    result = run({"a.c": text})
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([f"a.c:{line}: *"])
    assert f"{line} | {text.splitlines()[line - 1]}" in result.stdout.str()


def test_missing_requirement_skips(run):
    run({"a.c": "// REQUIRES: no-such-program\n// RUN: false"}).assert_outcomes(skipped=1)


def test_unsupported_skips(run):
    run({"a.c": "// UNSUPPORTED: absent, target=bpf\n// RUN: false"}).assert_outcomes(skipped=1)


def test_xfail_expects_a_failure_and_refuses_a_success(run):
    files = {"a.c": "// XFAIL: *\n// RUN: false", "b.c": f"// XFAIL: true\n// RUN: {ECHO}"}
    run(files).assert_outcomes(xfailed=1, failed=1)


@pytest.mark.parametrize(("retries", "outcome"), [(0, "failed"), (1, "passed")])
def test_retries(run, retries, outcome):
    once = "import os; exit(0 if os.path.isdir('seen') else os.mkdir('seen') or 1)"
    text = f'// ALLOW_RETRIES: {retries}\n// RUN: %python -c "{once}"'
    run({"a.c": text}).assert_outcomes(**{outcome: 1})


def test_a_match_is_shown_at_its_line_and_column(run):
    result = run({"a.c": f"// RUN: {ECHO} a b 'c d' | FileCheck %s\n// CHECK: a\n// CHECK-NOT: d"})
    assert "<stdin>:3:3\nc d\n  ^\n" in result.stdout.str()


def test_an_unknown_flag_is_named(run):
    result = run({"a.c": f"// RUN: {ECHO} a | FileCheck --check-prefx=A %s"})
    assert "'--check-prefx=A'; did you mean '--check-prefix'?" in result.stdout.str()
