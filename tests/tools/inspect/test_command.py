"""Arguments, errors, C files and the text of --signatures."""

import io
import json
import lzma
import subprocess
import sys
from pathlib import Path

import pytest
from support.elf_samples import compiled, note, note_file
from support.tools import ROOT, needs

import cfront

NOTES = note_file(note(b"GNU", 3, b"\xab"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone.o"], "gone.o: No such file or directory"),
        (["new\nline"], r"new\nline: No such file or directory"),
        (["gone.c"], "gone.c: No such file or directory"),
        (["."], ".: Is a directory"),
        ([b""], "0.o: the file is empty"),
        ([b"MZ\x90\0"], "0.o: not an ELF or BTF file"),
        ([NOTES[:-9]], "0.o: truncated: the section table"),
        (["--btf", b"\x9f\xeb\1\0"], "0.o: BTF header is truncated"),
        (["--notes", b"\x9f\xeb\1\0"], "0.o: this view needs an ELF file"),
        (["--btf", NOTES], "0.o: no .BTF section"),
        (["--core", NOTES], "0.o: no .BTF section"),
        (["--signatures", NOTES], "0.o: no DWARF"),
    ],
)
def test_errors(inspect, arguments, message):
    status, out, err = inspect(*arguments)
    assert (status, out) == (1, "")
    assert err.startswith(f"cfront: error: {message}")


def test_a_bad_file_does_not_stop_the_others(inspect):
    status, out, _ = inspect(b"junk", "--notes", NOTES)
    assert (status, "File: 1.o" in out, "Build ID: ab" in out) == (1, True, True)
    status, out, _ = inspect("--json", "--notes", "--summary", b"junk", NOTES)
    assert (status, [list(file) for file in json.loads(out)]) == (1, [["file", "summary", "notes"]])


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--diff", "a"],
        ["--diff", "--btf", "a", "b"],
        ["--bft", "a"],
        ["--type=t", "a"],
        ["a.c", "-fbogus"],
        ["a.c", "-I"],
    ],
)
def test_usage_errors(inspect, arguments):
    with pytest.raises(SystemExit, match="2"):
        inspect(*arguments)


@needs("g++")
def test_signatures(inspect):
    data = compiled(
        "g++", "typedef struct {} *p; p a; struct foo {} b;", "-gdwarf-4", language="c++"
    )
    rows = [line.split() for line in inspect("--signatures", data).out.splitlines()]
    assert rows[0][:4] == ["compile", "unit", "<stdin>:", "signature"]
    assert rows[2] == ["0x715305ce6cfd9ad1", "-", "struct", "<anonymous>"]
    (unit,) = json.loads(inspect("--signatures", "--json", data).out)[0]["signatures"]
    assert (unit["types"][1]["name"], unit["types"][1]["signature"]) == (
        "foo",
        "0xd566dbd2ca5265ff",
    )


def test_c_file_is_compiled_with_its_flags(inspect):
    Path("a.c").write_text("struct task { WIDTH pid; }; struct event { struct task *task; } e;")
    out = inspect("--signatures", "-D", "WIDTH=int", "a.c", "-O1").out
    assert "struct event" in out
    assert "struct task" in out
    assert inspect("--signatures", "a.c", "-DWIDTH=long").out != out
    status, _, err = inspect("--signatures", "a.c")
    assert (status, "a.c:1:15: error: unknown type name 'WIDTH'" in err) == (1, True)


def test_flags_from_a_database(inspect):
    Path("a.c").write_text("WIDTH count;")
    entry = {"directory": ".", "file": "a.c", "command": "cfront -DWIDTH=short -c a.c"}
    Path("compile_commands.json").write_text(json.dumps([entry]))
    assert "INT 'short'" in inspect("-p", ".", "a.c", "--btf").out


@pytest.mark.parametrize("is_compiled", [False, True])
def test_standard_input(inspect, monkeypatch, is_compiled):
    data = cfront.compile("int count;").object if is_compiled else b"int count;"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert "VAR 'count'" in inspect("--btf", "-").out


def test_xz_is_unpacked(inspect):
    assert "Build ID: ab" in inspect("--notes", lzma.compress(NOTES)).out


def test_trouble_with_a_c_file_is_not_drift(inspect):
    assert inspect("--diff", NOTES, "gone.c").status == 2


def test_library_calls_take_paths_bytes_and_units(tmp_path):
    unit = cfront.compile("struct event { int pid; } last;")
    (tmp_path / "a.o").write_bytes(unit.object)
    for program in (unit, unit.object, tmp_path / "a.o", str(tmp_path / "a.o")):
        assert [each.name for each in cfront.inspect.summary(program).globals] == ["last"]
        assert cfront.inspect.diff(program, unit, "event").differences == []


def test_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "long.o").write_bytes(note_file(note(b"other", 9, bytes(8)) * 20_000))
    command = [sys.executable, "-m", "cfront", "inspect", "--notes", tmp_path / "long.o"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout.readline().startswith(b"Displaying notes")
        run.stdout.close()
        assert run.stderr.read() == b""
