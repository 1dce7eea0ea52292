"""In a deleted working directory, only what needs that directory fails."""

import json
import os

import pytest

from cfront import check, compile, parse

HEADER = "#pragma once\nstruct s { int a; } __attribute__((preserve_access_index));\n"
SOURCE = '#include "s.h"\n__attribute__((section("xdp"))) int f(struct s *p) { return p->a; }\n'
DELETED = "the working directory has been deleted"


@pytest.fixture(autouse=True)
def deleted(folder, monkeypatch):
    (folder / "s.h").write_text(HEADER)
    (folder / "a.c").write_text(SOURCE)
    (folder / "b.c").write_text("struct s { long b; } other;")
    entry = {"directory": str(folder), "file": "a.c", "command": "cfront -c a.c -o listed.o"}
    (folder / "compile_commands.json").write_text(json.dumps([entry]))
    (folder / "gone").mkdir()
    monkeypatch.chdir(folder / "gone")
    (folder / "gone").rmdir()


def test_absolute_paths(cfront, folder):
    source, output, kernel = (str(folder / name) for name in ("a.c", "a.o", "b.o"))
    assert cfront("-c", "-Iinclude", "-MD", source, "-o", output) == (0, "", "")
    assert "s.h" in (folder / "a.d").read_text()
    assert "define" in cfront("-S", "-emit-llvm", source, "-o", "-").output
    assert "exit" in cfront("-S", source, "-o", "-").output
    assert cfront("-c", str(folder / "b.c"), "-o", kernel).status == 0
    assert f"{source}:2:" in cfront("check", source, "--btf", kernel).errors


def test_a_compilation_database(cfront, folder):
    before = os.stat(".")
    assert cfront("-p", str(folder)) == (0, "", "")
    assert (folder / "listed.o").exists()
    assert "struct s" in cfront("explain", "-p", str(folder)).output
    assert os.path.samestat(os.stat("."), before)


def test_source_text(folder):
    settings = {"headers": {"s.h": HEADER}, "include_paths": ["include"]}
    assert parse(SOURCE, **settings).diagnostics == []
    (folder / "b.o").write_bytes(compile(folder / "b.c").object)
    report = check(compile(SOURCE, **settings), folder / "b.o")
    assert report.accesses[0].results[0].status == "missing"


def test_sarif_names_a_relative_file(cfront):
    result = cfront("-fsyntax-only", "-fdiagnostics-format=sarif", "../bad.c")
    assert json.loads(result.errors)["runs"][0]["results"][0]["message"]["text"] == "stop"


@pytest.mark.parametrize(
    "command",
    [
        "-c a.c",
        "-c {}/a.c",
        "-c {}/a.c -MD",
        "-c {0}/a.c -o {0}/a.o -MJ {0}/a.json",
        "@flags",
        "-p .",
        "-p {} -o a.o",
        "explain a.c",
    ],
)
def test_what_needs_the_directory(cfront, folder, command):
    result = cfront(*[word.format(folder) for word in command.split()])
    assert result.status != 0
    assert DELETED in result.errors and result.errors.count("\n") == 1
