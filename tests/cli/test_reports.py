"""What build systems ask of a compiler besides objects."""

import json
import shutil
from pathlib import Path

import pytest


def test_header_tree(cfront, folder):
    (folder / "a.h").write_text('#pragma once\n#include "b.h"\n')
    (folder / "b.h").write_text("")
    (folder / "forced.h").write_text("")
    (folder / "main.c").write_text('#include "a.h"\n#include "a.h"\n#include "b.h"\n')
    result = cfront("-H", "-fsyntax-only", "-include", "forced.h", "main.c")
    assert result.errors == ". ./a.h\n.. ./b.h\n. ./b.h\n"


def test_database_entries_can_be_compiled_again(cfront, folder):
    odd = '-DTEXT="a\\b"'
    assert cfront("-MJ", "part", "-MD", "-MF", "x.d", odd, "-c", "good.c", "-o", "x.o").status == 0
    text = f"[{(folder / 'part').read_text().rstrip()[:-1]}]"
    arguments = ["cfront", "--target=bpfel", odd, "-c", "good.c", "-o", "x.o"]
    entry = {"directory": str(folder), "file": "good.c", "output": "x.o", "arguments": arguments}
    assert json.loads(text) == [entry]
    first = (folder / "x.o").read_bytes()
    (folder / "x.o").unlink()
    (folder / "compile_commands.json").write_text(text)
    assert cfront("-p", ".").status == 0
    assert (folder / "x.o").read_bytes() == first


def test_database_entries_never_replace_a_source(cfront, folder):
    assert "also an input" in cfront("-MJ", "bad.c", "-c", "good.c").errors
    assert (folder / "bad.c").read_text() == "#error stop\n"


def test_program_names(cfront):
    assert cfront("--print-prog-name=sh").output == f"{shutil.which('sh')}\n"
    assert cfront("-print-prog-name=no-such-program").output == "no-such-program\n"


@pytest.mark.parametrize("target", ["bpf", "x86_64"])
def test_hardening_flags_change_nothing(cfront, target):
    hardening = """-fcf-protection=full -fcf-protection -fstack-protector-strong -fexceptions
        -fstack-clash-protection -mbranch-protection=standard -mno-omit-leaf-frame-pointer
        -flto=auto -ffat-lto-objects
        -fzero-call-used-regs=used-gpr -mtls-dialect=gnu2 -specs=/usr/lib/rpm/hardened""".split()
    command = ["-target", target, "-S", "-emit-llvm", "-o", "-", "good.c"]
    assert cfront(*hardening, *command) == (0, cfront(*command).output, "")


@pytest.mark.parametrize("flag", ["-D_FORTIFY_SOURCE=2", "-Wp,-D_FORTIFY_SOURCE=3"])
def test_the_c_library_is_not_fortified(cfront, flag):
    """glibc would turn `memset` into a call of its own checking function."""
    assert "_FORTIFY_SOURCE" not in cfront(flag, "-dM", "-E", "good.c").output


@pytest.mark.parametrize(
    ("flag", "hint"),
    [
        ("-ftrivial-auto-var-int=zero", "; did you mean '-ftrivial-auto-var-init=zero'?"),
        ("-mcpuu=v3", "; did you mean '-mcpu=v3'?"),
        ("-fno-ident=x", "; did you mean '-fno-ident'?"),
    ],
)
def test_a_hint_names_a_flag_that_exists(cfront, flag, hint):
    assert cfront(flag, "-c", "good.c").errors.endswith(f"'{flag}'{hint}\n")


def test_no_inline_macro(cfront):
    def macros(*flags):
        return cfront("-O2", *flags, "-E", "-dM", "good.c").output

    assert "__NO_INLINE__" not in macros()
    assert "__NO_INLINE__" in macros("-fno-inline") and "__OPTIMIZE__" in macros("-fno-inline")


def test_an_x86_header_names_the_cure(cfront, folder):
    (folder / "cpu.h").write_text(
        'static inline int id(void) { int a; asm("" : "=a"(a)); return a; }'
    )
    errors = cfront("-fsyntax-only", "-", stdin='#include "cpu.h"').errors
    assert "invalid output constraint '=a' in asm" in errors and "-target x86_64" in errors


@pytest.mark.skipif(not Path("/usr/include/stdio.h").exists(), reason="needs libc's headers")
@pytest.mark.parametrize("flags", [[], ["-I/usr/include/x86_64-linux-gnu"]])
def test_libc_headers_need_no_32_bit_half(cfront, flags):
    source = """#include <stdint.h>
        #include <sys/socket.h>
        #include <netinet/in.h>
        #include <unistd.h>
        _Static_assert(sizeof(struct sockaddr_in) == 16 && sizeof(int64_t) == 8, "");
        #ifdef __SYSCALL_WORDSIZE
        _Static_assert(sizeof(uintptr_t) == 8 && sizeof(ssize_t) == 8, "");
        #endif"""
    assert cfront(*flags, "-fsyntax-only", "-", stdin=source) == (0, "", "")
