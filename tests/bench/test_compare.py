"""bench/compare.py notices each kind of difference, with clang in cfront's place."""

import json
import subprocess
import sys

import pytest
from support.tools import CLANG, ROOT, needs_clang

pytestmark = needs_clang

PROGRAM = """
struct pair { int first, second; } __attribute__((preserve_access_index));
#ifdef REORDER
long other = 2;
#endif
#ifdef WEAK
__attribute__((weak))
#endif
#ifdef TAG
__attribute__((btf_decl_tag("note")))
#endif
int limit = LIMIT;
#ifndef REORDER
long other = 2;
#endif
int read(struct pair *pair) { return pair->MEMBER; }
"""


def compare(folder, flags):
    (folder / "a.c").write_text(PROGRAM)
    (folder / "defaults.h").write_text(
        "#ifndef LIMIT\n#define LIMIT 1\n#endif\n#ifndef MEMBER\n#define MEMBER first\n#endif\n"
    )
    command = "cc -target bpf -O2 -g -include defaults.h -c a.c -o a.o"
    entry = {"directory": str(folder), "file": "a.c", "command": command}
    (folder / "compile_commands.json").write_text(json.dumps([entry]))
    script = [sys.executable, ROOT / "bench/compare.py", folder, "--cfront", f"{CLANG} {flags}"]
    return subprocess.run(script, capture_output=True, text=True)


def test_order_and_type_ids_do_not_matter(tmp_path):
    done = compare(tmp_path, "-DREORDER")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "1 files: 1 same" in done.stdout


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        ("-DWEAK", "symbols: + limit OBJECT WEAK"),
        ("-DLIMIT=5", "values: + limit = 05"),
        ("-DTAG", "BTF: + DECL_TAG note"),
        ("-DMEMBER=second", "relocations: - read: byte_off struct pair::first"),
        ("-DMEMBER=third", "FAILS    a: a.c:"),
    ],
)
def test_difference_is_reported(tmp_path, flags, line):
    done = compare(tmp_path, flags)
    assert done.returncode == 1
    assert line in done.stdout
