"""A small compile is mostly start-up, so it imports no module that it can do without."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import cfront
from cfront.basic import patterns
from cfront.cli import light_imports

SOURCE = """#include <stdint.h>
__attribute__((section("xdp"))) int f(uint32_t *p) { asm volatile("%0 += 0" : "+r"(p)); return *p; }
"""
SLOW = set(
    "argparse collections contextlib enum functools hashlib re subprocess typing".split()
    + "bisect ctypes importlib operator struct".split()
)
# `-S` keeps out what `site` and `.pth` files import.
START = """import os, sys
sys.path += {path}
leave = os._exit
def report(status):
    if os.getpid() == own:
        print(*[name for name, m in sys.modules.items() if vars(m).get("__file__")], flush=True)
    leave(status)
own, os._exit = os.getpid(), report
from cfront.cli import light_imports
light_imports.install()
from cfront.basic import patterns
patterns._STORED.update({stored})  # as a build does
from cfront.cli.main import main
main()
"""


def python(*arguments, **options):
    command = [sys.executable, "-S", "-P", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


@pytest.mark.parametrize("action", ["-c", "-fsyntax-only"])
def test_a_compile_imports_no_slow_module(tmp_path, action):
    (tmp_path / "a.c").write_text(SOURCE)
    assert cfront.compile(SOURCE).object
    code = START.format(path=sys.path, stored=patterns.stored_form())
    (tmp_path / "start.py").write_text(code)
    imported = python("start.py", action, "a.c", cwd=tmp_path).split()
    assert "cfront.cli.job" in imported
    assert SLOW & set(imported) == set()


def test_a_compile_loads_one_library_for_all_its_compiled_modules(tmp_path):
    """Else name the module in `cli/stages.py`."""
    (tmp_path / "a.c").write_text("int f(void) { return 1; }")
    audit = """import sys
sys.addaudithook(lambda event, values: event == "import" and values[1] and print(values[0]))
"""
    (tmp_path / "start.py").write_text(audit + START.format(path=sys.path, stored={}))
    *loaded, imported = python("start.py", "-c", "a.c", cwd=tmp_path).splitlines()
    assert "cfront.backend.compilation" in imported.split()
    own = {name for name in loaded if name.startswith("cfront.")}
    # START itself imports the patterns.
    assert own <= {"cfront._native__mypyc", "cfront.basic.patterns", "cfront.cli.driver"}


def test_the_worker_imports_nothing_of_the_front_end():
    """Else it loads the large library. `SHARED` in setup.py lists what both sides may import."""
    code = f"import sys; sys.path += {sys.path}; import cfront.backend.llvm; print(*sys.modules)"
    names = python("-c", code).split()
    own = ("cfront.backend", "cfront.verifier", "cfront._rules")
    others = {name for name in names if name.startswith("cfront.") and not name.startswith(own)}
    assert others == {"cfront.bpf", "cfront.bpf.load_stop"}
    assert "ctypes" not in names


def with_stand_ins(code):
    start = f"import sys; sys.path += {sys.path}; from cfront.cli import light_imports"
    return python("-c", f"{start}; light_imports.install()\n{code}")


def test_the_stand_in_for_typing_gives_way_to_the_real_one():
    code = """with light_imports.OnlyOwnImports():
    from cfront.ast.builtins import FloatOperation
assert not vars(sys.modules["typing"]).get("__file__")
from typing import Final, get_args
print(Final, "isnan" in get_args(FloatOperation))
"""
    assert with_stand_ins(code) == "typing.Final True\n"


@pytest.mark.parametrize(
    "code",
    [
        "from bisect import *; print(bisect([1, 2], 1))",
        "import math, fractions; print(math.floor(fractions.Fraction(3, 2)))",
        "import importlib.machinery; print(len(importlib.machinery.BYTECODE_SUFFIXES))",
        "import importlib.util; print(int(importlib.util.find_spec('json').has_location))",
        "from importlib import import_module; print(import_module('struct').calcsize('b'))",
    ],
)
def test_other_code_gets_the_real_modules(code):
    assert with_stand_ins(code) == "1\n"


@pytest.mark.parametrize("name", light_imports.PACKAGES)
def test_a_package_that_is_not_read_holds_no_code(name):
    tree = ast.parse(Path(cfront.__path__[0], *name.split("."), "__init__.py").read_text())
    assert ast.get_docstring(tree) and len(tree.body) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_heap_gives_memory_back():
    code = """from cfront.backend import heap
heap.use_huge_pages()
for _ in range(10):
    numbers = [str(number) for number in range(300_000)]
    assert numbers[-1] == "299999"
    del numbers
print(next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1])
"""
    assert int(with_stand_ins(code)) < 100_000  # in KiB; one round takes 20,000
