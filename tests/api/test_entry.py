"""`compile` and `parse`: their keywords, their errors, and their independence of one another."""

import gc
import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.tools import ROOT

import cfront
from cfront.btf.reader import Btf
from cfront.elf.file import ElfFile

RELOCATED = """
struct s { int a, b; } __attribute__((preserve_access_index));
int get(struct s *p) { return p->b + sizeof *p; }
"""


def test_every_exported_name_loads_and_import_is_cheap():
    script = """
import sys, cfront
assert {name for name in sys.modules if name.startswith("cfront")} == {"cfront"}
assert cfront.parse("int x;").lookup("x")
assert cfront.compile("int x;").ir
assert not {"ctypes", "pycparser", "llvmlite", "cfront.backend.client"} & sys.modules.keys()
assert all(getattr(cfront, name) for name in cfront.__all__)
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_keywords(tmp_path):
    (tmp_path / "disk.h").write_text("#define DISK 1000")
    unit = cfront.compile(
        '#include <disk.h>\n#include "sub/memory.h"\nint v = DISK + MEMORY + A + B + C + D + E;',
        target="bpfeb",
        defines={"A": 10, "B": "2 * 10", "C": None, "D": False},
        include_paths=[tmp_path],
        headers={"./sub/memory.h": '#include "beside.h"', "sub/beside.h": b"#define MEMORY 100"},
        flags=["-DE=4"],
        name="given.c",
    )
    assert "global i32 1135" in unit.ir
    assert repr(unit) == "<Unit given.c for bpfeb>"
    assert unit.object[:6] == b"\x7fELF\x02\x02"


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"define": {}}, TypeError, "did you mean 'defines'"),
        ({"cflags_extra": []}, TypeError, "there are target, defines"),
        ({"flags": "-O2 -g"}, TypeError, "flags must be a list of words"),
        ({"include_paths": "include"}, TypeError, "include_paths must be a list"),
        ({"defines": ["A=1"]}, TypeError, "defines must be a mapping"),
        ({"headers": {"a.h": Path("a.h")}}, TypeError, "must be C text"),
        ({"flags": ["-fsyntax-onyl"]}, cfront.UsageError, "did you mean '-fsyntax-only'"),
        ({"flags": ["other.c"]}, cfront.UsageError, "'other.c' is not a flag"),
        ({"flags": ["-E"]}, cfront.UsageError, "command line only"),
        ({"flags": ["-p", "build"]}, cfront.UsageError, "'-p' is for the command line only"),
        ({"flags": ["-verify"]}, cfront.UsageError, "'-verify' is for the command line only"),
        ({"target": "mips"}, cfront.UsageError, "mips"),
    ],
)
def test_bad_settings(settings, error, message):
    with pytest.raises(error, match=message):
        cfront.parse("int x;", **settings)


def test_a_misspelt_warning_flag():
    (warning,) = cfront.parse("int x;", flags=["-Wshadw"]).diagnostics
    assert "did you mean '-Wshadow'" in warning.message


def test_bad_sources(tmp_path):
    with pytest.raises(TypeError, match="C text or a Path, not NoneType"):
        cfront.parse(None)
    with pytest.raises(FileNotFoundError):
        cfront.parse(tmp_path / "absent.c")
    with pytest.raises(cfront.CompileError) as caught:
        cfront.compile("probe.bpf.c")
    assert "pass Path('probe.bpf.c')" in caught.value.__notes__[0]


def test_compile_error_reads_like_the_command_line_and_pickles():
    with pytest.raises(cfront.CompileError) as caught:
        cfront.compile("int count;\nint f(void) { return cont; }", name="a.c")
    (error,) = caught.value.diagnostics
    assert (error.severity, error.location) == ("error", cfront.Position("a.c", 2, 22))
    assert str(caught.value).startswith("a.c:2:22: error: use of undeclared identifier 'cont'")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    "fault",
    [
        "int f(void) { return missing + ; }",
        "struct open { unknown_t x; int",
        'int f(int early) {\n#include "absent.h"\n}',
        "int f(void) { int early; return " + "(" * 5000,
    ],
    ids=["expression", "record", "fatal", "limit"],
)
def test_a_unit_with_errors_stays_usable(fault):
    unit = cfront.parse('long early __attribute__((btf_decl_tag("t")));\n' + fault)
    errors = unit.diagnostics
    assert any(each.is_error for each in errors)
    assert "early" in [node.name for node in unit.ast.walk("VarDecl")]
    assert all(repr(node) for node in unit.ast.walk())
    assert unit.lookup("early").type.size == unit.type("typeof(early)").size == 8
    assert [tag.text for tag in unit.tags] == ["t"]
    assert unit.to_pycparser().ext[0].name == "early"
    for output in ("ir", "object", "accesses", "frozen"):
        with pytest.raises(cfront.CompileError):
            getattr(unit, output)
    assert unit.diagnostics == errors


def test_an_error_in_llvm_leaves_the_ir(tmp_path):
    path = tmp_path / "stack.c"
    path.write_text("int f(int i) { volatile char big[600]; big[i] = 1; return big[0]; }")
    unit = cfront.compile(path)
    for _ in range(2):
        with pytest.raises(cfront.CompileError, match="stack"):
            _ = unit.object
    assert len(unit.diagnostics) == 1
    assert "alloca [600 x i8]" in unit.ir


def test_outputs_and_facts():
    unit = cfront.compile(RELOCATED, name="a.c")
    assert "llvm.preserve.struct.access.index" in unit.ir
    assert "optnone" not in unit.ir
    assert "alloca" not in unit.optimized_ir
    assert "exit" in unit.assembly
    (access,) = unit.accesses
    assert (access.root, access.access, access.offset) == ("struct s", "0:1", 4)
    (frozen,) = unit.frozen
    assert (frozen.kind, frozen.root, frozen.value) == ("sizeof", "struct s", 8)
    assert pickle.loads(pickle.dumps([access, frozen])) == [access, frozen]
    assert access != cfront.compile("\n" + RELOCATED, name="a.c").accesses[0]


def test_check_and_inspect_take_what_compile_gives(tmp_path):
    unit = cfront.compile(RELOCATED)
    (tmp_path / "target.o").write_bytes(cfront.compile("struct s { int b, a; } v;").object)
    report = cfront.check(unit, tmp_path / "target.o")
    assert {each.kind: each.results[0].status for each in report.accesses} == {
        "field": "moved",
        "sizeof": "same",
    }
    summary = cfront.inspect.summary(cfront.inspect.Subject(unit.object, "a.o"))
    assert [function.name for function in summary.functions] == ["get"]


@pytest.mark.parametrize("name", ["struct event", "event", "event_t"])
def test_keep_type_finds_a_type_in_a_header(name):
    header = {"e.h": "typedef struct event { int pid; } event_t;"}
    unit = cfront.compile('#include "e.h"', headers=header, flags=["--keep-type", name])
    assert Btf(ElfFile(unit.object, "a.o").section_data(".BTF"), "a.o").find("event")


FIRST_USE_IN_THREADS = """
import sys, cfront
from concurrent.futures import ThreadPoolExecutor
sys.setswitchinterval(1e-6)
with ThreadPoolExecutor(8) as pool:
    print(len(set(pool.map(lambda _: cfront.compile("int f(void) { return 1; }").ir, range(8)))))
"""


def test_threads_may_be_the_first_to_use_the_library():
    done = subprocess.run(
        [sys.executable, "-c", FIRST_USE_IN_THREADS], capture_output=True, cwd=ROOT
    )
    assert (done.returncode, done.stdout) == (0, b"1\n"), done.stderr


def test_threads_get_what_one_thread_gets():
    def build(number):
        unit = cfront.compile(RELOCATED + "int n = N;", defines={"N": number})
        return unit.ir, unit.object if number % 8 == 0 else None

    expected = [build(number) for number in range(32)]
    limit = sys.getrecursionlimit()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(build, range(32))) == expected
    assert gc.isenabled()
    assert sys.getrecursionlimit() == limit


def test_compiles_leave_nothing_behind():
    def bytes_kept_after(numbers):
        for number in numbers:
            source = f"struct s{number} {{ int m{number}; }} v{number};"
            assert cfront.compile(source).ir
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    bytes_kept_after(range(5))
    tracemalloc.start()
    try:
        before = bytes_kept_after(range(5, 25))
        after = bytes_kept_after(range(25, 125))
    finally:
        tracemalloc.stop()
    assert after - before < 20_000  # one unit alone takes more
