"""Checks of C files, which need no other compiler."""

import json
from pathlib import Path

import pytest

import cfront
from cfront.cli.check import main
from cfront.tools.check import check

SOURCE = """\
enum unit { CPU, DISK };
struct __attribute__((preserve_access_index)) slot { int flag : 2; int MEMBER[2]; };
__attribute__((section("tc"))) int probe(struct slot *slot)
{
    int sum = slot->flag;
    sum += sizeof *slot;
    return sum + slot->MEMBER[DISK];
}
"""
KERNEL = "enum unit { DISK } unit; struct slot { long pad; int low : 3, flag : 2, uses[2]; } slot;"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("src").mkdir()
    Path("src/probe.c").write_text(SOURCE)
    Path("kernel").write_bytes(cfront.compile(KERNEL).object)


def test_relocated_and_frozen_accesses():
    report = check("src/probe.c", "kernel", flags=["-DMEMBER=uses"])
    rows = [row for row in report.accesses if row.kind != "program type"]
    assert [(a.location.line, a.kind, a.name, a.results[0].status) for a in rows] == [
        (5, "field", "struct slot::flag", "moved"),
        (6, "sizeof", "struct slot", "resized"),
        (7, "field", "struct slot::uses[1]", "moved"),
        (7, "enumerator", "enum unit::DISK", "moved"),
    ]
    assert len(rows[0].relocations) > 1
    assert [problem.severity for problem in report.problems] == ["warning", "warning"]


def test_flags_on_the_command_line(capsys):
    assert main(["-D", "MEMBER=users", "src/probe.c", "--btf", "kernel"]) == 1
    assert "has no member 'users'; the nearest is 'uses'" in capsys.readouterr().err


def test_flags_from_a_database(capsys):
    command = "clang -target bpf -O2 -g -DMEMBER=uses -c probe.c -o probe.o"
    entry = {"directory": "src", "file": "probe.c", "command": command}
    Path("compile_commands.json").write_text(json.dumps([entry]))
    assert main(["-p", ".", "--btf", "kernel"]) == 0
    assert "struct slot::uses[1]" in capsys.readouterr().out
    assert not Path("src/probe.o").exists()


def test_a_compile_error(capsys):
    assert main(["src/probe.c", "-DMEMBER=1", "--btf", "kernel"]) == 1
    assert "src/probe.c:2:" in capsys.readouterr().err


@pytest.mark.parametrize(
    "argv",
    [
        "--btf kernel src/probe.c -DMEMBER=uses",
        "-DMEMBER=uses --btf kernel --btf kernel src/probe.c",
        "--btf=kernel -D MEMBER=uses -c -o out.o -- src/probe.c",
        "--btf kernel probe.o",
    ],
)
def test_any_order_of_arguments(argv, capsys):
    Path("probe.o").write_bytes(cfront.compile(SOURCE, defines={"MEMBER": "uses"}).object)
    assert main(argv.split()) == 0
    assert "struct slot::uses[1]" in capsys.readouterr().out


def test_headers_are_found_through_cpath(monkeypatch):
    Path("src/member.h").write_text("#define MEMBER uses\n")
    Path("main.c").write_text("#include <member.h>\n#include <probe.c>\n")
    monkeypatch.setenv("CPATH", "src")
    assert main(["main.c", "--btf", "kernel"]) == 0


def test_the_library_takes_a_list_and_compile_keywords():
    unit = cfront.compile(SOURCE, defines={"MEMBER": "uses"})
    report = check([Path("src/probe.c"), unit, unit.object], "kernel", defines={"MEMBER": "uses"})
    assert {access.input for access in report.accesses} == {"src/probe.c", "<string>", "<bytes>"}
    assert str(report).endswith("1 target: ok, with 4 warnings and 3 unchecked")
    assert json.loads(json.dumps(report.to_json()))["targets"][0]["name"] == "kernel"


def test_wrong_arguments_to_the_library():
    with pytest.raises(TypeError, match="names a file"):
        check(SOURCE, "kernel")
    with pytest.raises(TypeError, match="flags must be a list"):
        check("src/probe.c", "kernel", flags="-DMEMBER=uses")
    with pytest.raises(cfront.ElfError, match=r"gone\.c: No such file"):
        check("gone.c", "kernel")


@pytest.mark.parametrize(("member", "line"), [("users", 7), ("1", 2)])
def test_sarif(member, line, capsys):
    argv = ["src/probe.c", f"-DMEMBER={member}", "-fdiagnostics-format=sarif", "--btf", "kernel"]
    assert main(argv) == 1
    results = json.loads(capsys.readouterr().err)["runs"][0]["results"]
    error = next(result for result in results if result["level"] == "error")
    assert error["locations"][0]["physicalLocation"]["region"]["startLine"] == line
