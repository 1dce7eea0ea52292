"""A small compile is mostly start-up, so it imports no module that it can do without."""

import subprocess
import sys

import pytest

import cfront
from cfront.basic import patterns

SOURCE = """#include <stdint.h>
__attribute__((section("xdp"))) int f(uint32_t *p) { asm volatile("%0 += 0" : "+r"(p)); return *p; }
"""
SLOW = set("argparse collections contextlib enum functools hashlib re subprocess typing".split())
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


def test_the_stand_in_for_typing_gives_way_to_the_real_one():
    code = f"""import sys
sys.path += {sys.path}
from cfront.cli import light_imports
light_imports.install()
from cfront.ast.builtins import FloatOperation
assert not vars(sys.modules["typing"]).get("__file__")
from typing import Final, get_args
print(Final, "isnan" in get_args(FloatOperation))
"""
    assert python("-c", code) == "typing.Final True\n"
