"""`cfront check --load`, with the suite's running guests in place of new ones."""

import json
from contextlib import nullcontext
from pathlib import Path

import pytest

import cfront
from cfront.cli.check import main
from cfront.runtime import trial

SOURCE = """\
#define SEC(name) __attribute__((section(name), used))
signed char small;
SEC("tc") int fine(void *context) { volatile long slot = 1; return slot; }
SEC("tc") int wild(unsigned *context) { return *(int *)(long)*context; }
SEC("?tc") int recent(int *context) { return *(volatile signed char *)&small; }
"""


@pytest.fixture
def check(runner, old_runner, monkeypatch, tmp_path, capsys):
    guests = {"vmlinuz-new": runner.guest, "vmlinuz-old": old_runner.guest}

    def boot(image, kvm, timeout):
        name = Path(image).name
        return nullcontext(guests[name]) if name in guests else cfront.Guest(image)

    def run(*words, source=SOURCE):
        Path("a.c").write_text(source)
        return main(["-mcpu=v4", *words]), *capsys.readouterr()

    monkeypatch.setattr(trial, "Guest", boot)
    monkeypatch.chdir(tmp_path)
    return run


def test_table_and_diagnostics(check):
    status, table, errors = check("a.c", "--load", "vmlinuz-old", "vmlinuz-new")
    assert status == 1
    assert [" ".join(line.split()) for line in table.splitlines()] == [
        "program old new",
        "fine 3 steps, stack 8 3 steps, stack 8",
        "wild refused refused",
        "recent refused 3 steps, stack 0",
        "",
        "3 programs, 2 kernels: fails on old, new",
    ]
    first, second = [line for line in errors.splitlines() if "error:" in line]
    assert first.startswith("a.c:4:") and "error: on old, new: " in first
    assert second.startswith("a.c:5:") and "on old: this kernel lacks an instruction" in second
    assert "processed" not in errors


def test_images_of_one_name_are_told_apart(check):
    _, table, _ = check("a.c", "--load", "a/vmlinuz-new", "b/vmlinuz-new")
    assert table.split()[:3] == ["program", "a/vmlinuz-new", "b/vmlinuz-new"]


def test_success_with_the_file_last(check):
    status, table, errors = check(
        "--load", "vmlinuz-new", "a.c", source=SOURCE.replace("*(int *)", "")
    )
    assert (status, errors, table.splitlines()[-1]) == (0, "", "3 programs, 1 kernel: ok")


def test_a_program_that_libbpf_leaves_out(check, runner, monkeypatch):
    """As 1.4 and later do with those of a map in `?.struct_ops`."""
    load = runner.guest.load
    monkeypatch.setattr(
        runner.guest, "load", lambda built, programs: load(built, programs=["fine"])
    )
    status, table, _ = check("a.c", "--load", "vmlinuz-new")
    assert (status, table.splitlines()[-1]) == (0, "3 programs, 1 kernel: ok, with 2 unchecked")


def test_json_with_logs_and_a_kernel_that_does_not_boot(check):
    status, output, _ = check("a.c", "--json", "--log", "--load", "absent", "vmlinuz-new")
    report = json.loads(output)
    assert (status, report["ok"]) == (1, False)
    assert "cannot read the kernel image" in report["kernels"][0]["error"]
    assert [each["status"] for each in report["programs"][0]["results"]] == ["unchecked", "loaded"]
    (problem,) = report["problems"]
    assert (problem["location"]["line"], problem["programs"]) == (4, ["wild"])
    assert "invalid mem access" in problem["log"]


def test_sarif(check):
    _, _, errors = check("a.c", "-fdiagnostics-format=sarif", "--load", "vmlinuz-new")
    (result,) = json.loads(errors)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == 4


@pytest.mark.parametrize("words", [["--kvm"], ["--load", "image", "--btf", "vmlinux"]])
def test_flags_that_do_not_go_together(words, capsys):
    with pytest.raises(SystemExit):
        main(["a.c", *words])
    assert "need --load" in capsys.readouterr().err


def test_a_version_of_libbpf_is_not_ignored(capsys):
    with pytest.raises(SystemExit):
        main(["a.c", "--libbpf", "1.4", "--load", "image"])
    assert "CFRONT_LIBBPF" in capsys.readouterr().err
