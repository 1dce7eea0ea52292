"""Actions, output files, Make rules and compilation databases."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from support.tools import needs, output_of

from cfront.api.pipeline import Compilation


def listing():
    return sorted(set(os.listdir()) - {"good.c", "bad.c"})


@pytest.mark.parametrize(
    ("flags", "name", "content"),
    [
        ("-c", "good.o", b"\x7fELF"),
        ("-S", "good.s", b"exit"),
        ("-S -emit-llvm", "good.ll", b"define"),
        ("-S -emit-llvm -O2 -o out", "out", b"ret i32 42"),
        ("-ast-dump -o out", "out", b"answer"),
    ],
)
def test_each_action_writes_its_file(cfront, flags, name, content):
    assert cfront(*flags.split(), "good.c") == (0, "", "")
    assert listing() == [name]
    assert content in Path(name).read_bytes()


def test_ir_is_the_front_ends_unless_it_is_optimised(cfront):
    def has_alloca(*flags):
        source = "int f(int x) { return x; }"
        return "alloca" in cfront("-S", "-emit-llvm", *flags, "-", stdin=source).output

    assert has_alloca()
    assert has_alloca("-O2", "-Xclang", "-disable-llvm-passes")
    assert not has_alloca("-O2")


def test_version_as_configure_scripts_read_it(cfront):
    first = cfront("--version").output.splitlines()[0]
    assert "compatible with clang version 22" in first
    assert re.sub("[A-Za-z ]", "", first).split(".")[0] == "22"


def test_help_lists_flags(cfront):
    assert re.search(r"--keep-type <name> +put a type into BTF", cfront("--help").output)


def test_the_search_list_as_makefiles_read_it(cfront):
    errors = cfront("-v", "-E", "-I.", "-Iabsent", "-").errors
    folders = errors.split("<...> search starts here:\n")[1].split("End of")[0].splitlines()
    assert folders[0] == " ."
    assert all(os.path.isdir(folder[1:]) for folder in folders)
    assert any(Path(folder[1:], "stddef.h").exists() for folder in folders)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-c", "no input files"),
        ("good.c", "add -c"),
        ("-c absent.c", "no such file or directory: 'absent.c'"),
        ("-c a.cpp", "add -x c"),
        ("-c good.c bad.c -o x.o", "cannot specify -o"),
        ("-c good.c sub/good.c", "would both be compiled to 'good.o'"),
        ("-E good.c -o absent/x", "unable to write output file 'absent/x'"),
        ("-E good.c -o .", "unable to write output file '.'"),
    ],
)
def test_usage_errors(cfront, line, message):
    result = cfront(*line.split())
    assert result.status == 1
    assert result.errors.startswith("cfront: error: ")
    assert message in result.errors
    assert listing() == []


def test_a_failure_removes_stale_outputs(cfront):
    Path("bad.o").write_text("old")
    Path("bad.d").write_text("old")
    assert cfront("-c", "-MD", "bad.c").status == 1
    assert listing() == []


@pytest.mark.parametrize("output", ["main.c", "link.c", "a.h"])
@pytest.mark.parametrize("tail", ["", "#error"])
def test_an_output_never_replaces_an_input(cfront, output, tail):
    Path("main.c").write_text(f'#include "a.h"\n{tail}')
    Path("a.h").write_text("int x;")
    Path("link.c").symlink_to("main.c")
    assert cfront("-E", "main.c", "-o", output).status == 1
    assert Path("main.c").read_text().startswith("#include")
    assert Path("a.h").read_text() == "int x;"
    assert Path("link.c").is_symlink()


def test_swapped_arguments_cost_no_source(cfront):
    assert cfront("-c", "-o", "good.c", "good.o").status == 1
    assert Path("good.c").exists()


def test_devices_are_written_in_place(cfront):
    assert cfront("-E", "good.c", "-o", os.devnull).status == 0
    assert cfront("-E", "bad.c", "-o", os.devnull).status == 1
    assert Path(os.devnull).is_char_device()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_an_ordinary_error(cfront):
    result = cfront("-E", "good.c", "-o", "/dev/full")
    assert result.status == 1
    assert "No space left on device" in result.errors


def test_a_bug_says_so_with_its_own_status(cfront, monkeypatch):
    monkeypatch.delenv("CFRONT_TRACEBACK")

    monkeypatch.setattr(Compilation, "object", lambda self: {}["oops"])
    Path("good.o").write_text("old")
    result = cfront("-c", "good.c")
    assert result.status == 70
    assert "internal error while compiling good.c" in result.errors
    assert "Traceback" not in result.errors
    assert listing() == []


def test_make_rules(cfront):
    Path("main.c").write_text('#include "a.h"\n#include <stdbool.h>\n#include "a.h"\n')
    Path("a.h").write_text("#pragma once\n")
    assert cfront("-MM", "main.c").output == "main.o: main.c a.h\n"
    assert cfront("-MM", "-MP", "-MT", "$a", "-MQ", "$b", "main.c").output == (
        "$a $$b: main.c a.h\na.h:\n"
    )
    assert "stdbool.h" in cfront("-M", "main.c").output
    assert cfront("-MM", "-MG", "-", stdin='#include "new.h"').output == "-.o: new.h\n"
    for _ in ("cold", "warm"):
        assert cfront("-c", "-MMD", "main.c", "-o", "x.bpf.o").status == 0
        assert Path("x.bpf.d").read_text() == "x.bpf.o: main.c a.h\n"


@needs("make")
def test_make_reads_odd_names_back(cfront):
    name = "a b#$é'\\ c.h"
    Path(name).write_text("")
    assert cfront("-MM", "-MT", "all", "-MF", "rule", "-include", name, "good.c").status == 0
    Path("Makefile").write_text("include rule\nall: ; $(info $^)\n")
    shown = subprocess.run(["make", "-s"], capture_output=True, text=True, check=True).stdout
    assert shown == f"good.c {name}\n"


@pytest.fixture
def database(folder):
    Path("sub").mkdir()
    Path("sub/a.c").write_text("int a = VALUE;")
    command = "ccache clang -target bpf '-DVALUE=1 + 1' -c a.c -o out.o"
    entries = [
        {"directory": str(folder / "sub"), "file": "a.c", "command": command},
        {"directory": str(folder), "file": "bad.c", "arguments": ["gcc", "-c", "bad.c"]},
    ]
    Path("compile_commands.json").write_text(json.dumps(entries))


def test_a_database_compiles_its_bpf_entries(cfront, database):
    assert cfront("-p", ".") == (0, "", "")
    assert Path("sub/out.o").read_bytes().startswith(b"\x7fELF")


def test_a_database_lends_its_flags_to_another_action(cfront, database):
    assert cfront("-p", "compile_commands.json", "-E", "-P", "sub/a.c").output == "int a = 1 + 1;\n"
    assert os.listdir("sub") == ["a.c"]
    assert "no command that compiles 'good.c'" in cfront("-p", ".", "good.c").errors


@pytest.mark.parametrize("text", ["", "{}", "[1]", '[{"directory": ".", "file": "a.c"}]'])
def test_a_damaged_database_is_named(cfront, text):
    Path("db.json").write_text(text)
    assert "'db.json' is not a compilation database" in cfront("-p", "db.json").errors


@needs("llc-22")
def test_bitcode_feeds_llc(cfront):
    assert cfront("-O2", "-emit-llvm", "-c", "good.c").status == 0
    assert Path("good.bc").read_bytes().startswith(b"BC\xc0\xde")
    assert b"w0 = 42" in output_of("llc-22", "-march=bpf", "good.bc", "-o", "-")


@pytest.mark.parametrize("flags", ["--target=bpf -mcpu=help", "-target bpf --print-supported-cpus"])
def test_build_scripts_can_ask_for_the_instruction_sets(cfront, flags):
    result = cfront(*flags.split())
    assert result.status == 0
    assert "\tv4\n" in result.output


def test_probe_means_v3(cfront):
    assert "__BPF_CPU_VERSION__ 3\n" in cfront("-mcpu=probe", "-dM", "-E", "-").output


def test_imacros_keeps_only_macros_and_leaves_the_cache_sound(cfront):
    filler = "".join(f"struct s{n} {{ int member; }};\n" for n in range(2000))
    Path("inner.h").write_text(f"{filler}typedef int hidden;\n#define N (BASE + 1)\n")
    Path("macros.h").write_text('#include "inner.h"\nnot C at all\n')
    Path("first.h").write_text("enum { M = N };\n")

    def check(flags, source):
        return cfront("-fsyntax-only", "-DBASE=2", *flags.split(), "-", stdin=source)

    for _ in range(2):
        only_macros = 'char hidden[M]; _Static_assert(M == 3, "");'
        assert check("-include first.h -imacros macros.h", only_macros) == (0, "", "")
        assert check("-include inner.h", "hidden x = N;") == (0, "", "")


def test_no_builtin_exempts_only_the_named_function(cfront):
    source = """
        unsigned long strlen(const char *);
        int strcmp(const char *, const char *);
        int f(void) { return strlen("ab") + strcmp("a", "a"); }
    """
    ir = cfront("-O2", "-S", "-emit-llvm", "-fno-builtin-strlen", "-", stdin=source).output
    assert "@strlen(" in ir
    assert "@strcmp(" not in ir


def test_objects_from_two_folders_are_equal_with_bpf2gos_flags(cfront, folder, monkeypatch):
    objects = []
    for place in (folder / "one", folder / "other" / "deeper"):
        place.mkdir(parents=True)
        monkeypatch.chdir(place)
        source = place / "a.c"
        source.write_text("int f(void) { return 1; }\n")
        flags = [f"-fdebug-prefix-map={place}=.", "-fdebug-compilation-dir", ".", "-fno-ident"]
        assert cfront("-mcpu=v1", "-c", str(source), *flags).status == 0
        objects.append(Path("a.o").read_bytes())
    assert objects[0] == objects[1]
    assert b"\0./a.c\0" in objects[0]
    assert b"././a.c" not in objects[0]


def test_header_folders_from_the_environment(cfront, monkeypatch):
    for name in "abcd":
        os.mkdir(name)
    monkeypatch.setenv("CPATH", "b" + os.pathsep)
    monkeypatch.setenv("C_INCLUDE_PATH", "d")
    report = cfront("-nostdinc", "-isystem", "c", "-Ia", "-v", "-E", "-").errors
    assert "here:\n a\n b\n .\n c\n d\nEnd of search list." in report


def test_an_output_never_replaces_a_response_file_or_the_other_output(cfront, folder):
    (folder / "flags").write_text("-S -emit-llvm good.c")
    assert "is also an input" in cfront("@flags", "-o", "flags").errors
    assert (folder / "flags").read_text() == "-S -emit-llvm good.c"
    assert "both the output and" in cfront("@flags", "-o", "out", "-MD", "-MF", "./out").errors


def test_each_response_file_is_relative_to_its_own_command(cfront, folder):
    (folder / "sub").mkdir()
    (folder / "sub/a.c").write_text("int sum = OWN + GIVEN;\n")
    (folder / "sub/own").write_text("-DOWN=1 -c a.c")
    (folder / "given").write_text("-DGIVEN=2 -p .")
    entry = '[{"directory": "sub", "file": "a.c", "command": "cfront @own"}]'
    (folder / "compile_commands.json").write_text(entry)
    assert cfront("@given", "-E", "-P").output == "int sum = 1 + 2;\n"
    assert cfront("explain", "@given", "sub/a.c").status == 0


@pytest.mark.parametrize("maps", [["a/b=X", "a=Y"], ["a=Y", "a/b=X"], ["a/b=X", "a/b=Y"]])
def test_the_longest_macro_prefix_wins_and_then_the_first(cfront, maps):
    flags = [f"-fmacro-prefix-map={each}" for each in maps]
    assert (
        cfront("-E", "-P", *flags, "-", stdin='#line 1 "a/b/f.c"\n__FILE__').output == '"X/f.c"\n'
    )
