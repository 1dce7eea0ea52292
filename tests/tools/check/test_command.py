import json
import re
from pathlib import Path

import pytest

import cfront
from cfront.cli.check import main

SOURCE = """\
struct __attribute__((preserve_access_index)) task { int pid, state; unsigned uid; int nice, f:1; };
static long (*const read)(void *, int, const void *) = (void *)113;
__attribute__((section("tc"))) int probe(struct task *task)
{
	int sum = task->pid, state;
	sum += task->uid;
	sum += task->nice;
	sum += __builtin_preserve_field_info(task->f, 0) * __builtin_preserve_field_info(task->f, 4);
	read(&state, 4, &task->state);
	return sum + state;
}
"""
OLD = "struct task { int pid, state; unsigned uid; int nice, f : 1; } task;"
NEW = "struct task { int pid, __state; unsigned long uid; short nice, more : 2, f : 1; } task;"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("probe.c").write_text(SOURCE)
    Path("probe.o").write_bytes(cfront.compile(Path("probe.c")).object)
    Path("old.btf").write_bytes(cfront.compile(OLD).object)
    Path("new.btf").write_bytes(cfront.compile(NEW).object)


@pytest.mark.parametrize("options", [[], ["--all"]])
def test_table_and_diagnostics(options, capsys, golden):
    assert main(["probe.o", *options, "--btf", "old.btf", "new.btf"]) == 1
    out, err = capsys.readouterr()
    golden(f"table{''.join(options)}.txt", out)
    assert "probe.c:7:15: error: on new: 'struct task::nice' has 2 bytes instead of 4" in err
    assert err.endswith(
        "probe.c:9:2: error: on new: 'struct task' has no member 'state'; "
        "the nearest is '__state'\n"
        "    9 |         read(&state, 4, &task->state);\n"
        "      |         ^\n"
    )


def test_success(capsys):
    assert main(["probe.o", "--btf", "old.btf"]) == 0
    out, err = capsys.readouterr()
    assert out.endswith("7 accesses, 1 target: ok, with 2 unchecked\n") and not err


def test_many_targets_are_counted(capsys):
    assert main(["probe.o", "-j2", "--btf", *["old.btf"] * 7, "--btf", "new.btf", "new.btf"]) == 1
    assert re.search("struct task::state +7 same, 2 missing\n", capsys.readouterr().out)


def test_json(capsys):
    assert main(["probe.o", "--json", "--btf", "new.btf"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert list(report) == ["ok", "targets", "accesses", "problems"]
    assert report["targets"] == [
        {
            "name": "new",
            "path": "new.btf",
            "modules": 0,
            "version": None,
            "error": None,
            "ok": False,
        }
    ]
    bit_field = report["accesses"][4]
    assert sorted(bit_field["relocations"]) == ["byte_off", "lshift_u64"]
    assert bit_field["results"] == [
        {
            "status": "moved",
            "layout": {"offset": 18, "size": None, "bit_offset": 146, "bit_size": 1, "value": None},
            "severity": None,
            "reason": None,
        }
    ]
    problem = report["problems"][1]
    assert (problem["location"]["line"], problem["program"], problem["targets"]) == (
        9,
        "probe",
        ["new"],
    )


def test_an_offset_too_large_for_a_load_is_refused_despite_any_guard(capsys):
    Path("far.btf").write_bytes(
        cfront.compile("struct task { char pad[40000]; int pid; } task;").object
    )
    assert main(["probe.o", "--btf", "far.btf"]) == 1
    out, err = capsys.readouterr()
    assert re.search(r"struct task::pid +refused \(error\)", out)
    assert "offset 40000 is too large for a load or store" in err


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["nothing.o", "--btf", "old.btf"], "nothing.o: No such file"),
        (["probe.o", "--btf", "nothing"], "nothing: No such file"),
        (["probe.o", "--frobnicate", "--btf", "old.btf"], "--frobnicate"),
    ],
)
def test_bad_arguments(argv, message, capsys):
    assert main(argv) == 1
    assert message in capsys.readouterr().err
