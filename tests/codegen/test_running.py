"""Runs the self-checking programs in Inputs/, on the host and in the kernel."""

import platform
import sys
from pathlib import Path

import pytest
from support.tools import output_of

import cfront

INPUTS = Path(__file__).parent / "Inputs"
PORTABLE = ["builtins", "cleanups", "constants", "division", "memory", "records", "wide"]
# In a process of its own, which wrong code may crash. libgcc divides 128-bit numbers.
RUN_MAIN = """
import ctypes, sys
from llvmlite import binding as llvm
llvm.initialize_native_target()
llvm.initialize_native_asmprinter()
llvm.initialize_native_asmparser()
llvm.load_library_permanently("libgcc_s.so.1")
machine = llvm.Target.from_default_triple().create_target_machine(opt=0, jit=True)
engine = llvm.create_mcjit_compiler(llvm.parse_assembly(sys.stdin.read()), machine)
engine.finalize_object()
engine.run_static_constructors()
ctypes.CDLL(None).exit(ctypes.CFUNCTYPE(ctypes.c_int)(engine.get_function_address("main"))())
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86_64 host")
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("name", [*PORTABLE, "loop_headers", "host"])
def test_on_the_host(name, level):
    unit = cfront.compile(INPUTS / f"{name}.c", target="x86_64", flags=[level])
    assert output_of(sys.executable, "-c", RUN_MAIN, stdin=unit.ir.encode()) == b"0\n"


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        *[(name, "-mcpu=v3") for name in PORTABLE],
        ("constants", "-O0"),
        ("constants", "-O0 -mcpu=v4"),
        ("constants", "-mcpu=v4"),
        ("division", "-mcpu=v1"),
        ("division", "-mcpu=v4"),
        ("division", "-Oz"),
        ("memory", "-Oz"),
    ],
)
def test_in_the_kernel(executor, name, flags):
    unit = cfront.compile(INPUTS / f"{name}.c", flags=flags.split())
    assert executor.run(unit.object, "program") == 0


@pytest.mark.parametrize("flags", ["-O0", "-mcpu=v4"])
def test_listing_of_constants(flags):
    """A listing comes from a module of its own, which LLVM would misread in the same ways."""
    assert "before ll" in cfront.compile(INPUTS / "constants.c", flags=[flags]).assembly


def test_unoptimised_values_share_stack_slots(executor):
    """Each comparison is a branch, and with a slot for each value the frame would be too large."""
    source = 'long n = 50; __attribute__((section("syscall"))) int program(void *context) {'
    source += "int sum = 0;" + "".join(f"sum += n > {limit};" for limit in range(80))
    assert (
        executor.run(cfront.compile(source + "return sum; }", flags=["-O0"]).object, "program")
        == 50
    )


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_local_table_holds_its_addresses(executor, level):
    source = """long first = 3, second = 4;
        __attribute__((section("syscall"))) int program(void *context) {
            long *table[] = { &first, &second, &first };
            struct { long *at; const char *text; } entry = { &second, "a" };
            return *table[0] + *table[1] + *entry.at + entry.text[0];
        }"""
    assert executor.run(cfront.compile(source, flags=[level]).object, "program") == 108


def test_atomic_subtraction_of_32_bits_before_v3(executor):
    source = """
        int left = 50, taken = 8;
        __attribute__((section("syscall"))) int program(void *context) {
            __sync_fetch_and_sub(&left, taken);
            return left;
        }
    """
    assert executor.run(cfront.compile(source, flags=["-mcpu=v1"]).object, "program") == 42


@pytest.mark.parametrize(
    "declaration",
    [
        "{ struct key key;",
        "{ if (!seen[0]) goto set; struct key key = {}; set:",
        "switch (seen[0]) { struct key key; case 0:",
    ],
)
def test_padding_of_a_key_is_zero(executor, declaration):
    """The stack is dirtied first, so that a key left as it was found would show."""
    source = """
        struct key { char kind; long cookie; unsigned flag : 1; union { char a; int b; }; };
        static long (*const read)(void *, unsigned, const void *) = (void *)113;
        char LICENSE[] __attribute__((section("license"))) = "GPL";
        unsigned long seen[3];

        static __attribute__((noinline)) void dirty(void) {
            volatile long stack[8];
            for (int i = 0; i < 8; i++) stack[i] = -1;
        }
        static __attribute__((noinline)) void pass(void) {
            DECLARATION
                key.kind = 1, key.cookie = 2, key.flag = 0, key.a = 0;
                read(seen, sizeof key, &key);
            }
        }
        __attribute__((section("syscall"))) int program(void *context) {
            dirty();
            pass();
            return seen[0] == 1 && seen[1] == 2 && seen[2] == 0;
        }
    """
    unit = cfront.compile(source.replace("DECLARATION", declaration))
    assert executor.run(unit.object, "program") == 1
