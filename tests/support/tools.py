"""Finds the outside programs that tests use, and skips the tests whose programs are missing."""

import shutil
import subprocess
from pathlib import Path

import pytest

import cfront

CLANG = "clang-22"
ROOT = Path(__file__).resolve().parents[2]


def needs(*programs):
    """A mark that skips a test, or a module through `pytestmark`, unless all are on PATH."""
    missing = [program for program in programs if shutil.which(program) is None]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


needs_clang = needs(CLANG)
needs_libbpf = pytest.mark.skipif(
    not Path("/usr/include/bpf/bpf_helpers.h").exists(), reason="needs libbpf's headers"
)


def output_of(*command, stdin=b"", cwd=None):
    """The command's standard output, as bytes. A failure shows its standard error."""
    done = subprocess.run(command, input=stdin, cwd=cwd, capture_output=True)
    assert done.returncode == 0, f"{command}\n{done.stderr.decode(errors='replace')}"
    return done.stdout


def clang_object(source, *flags):
    """The BPF object that clang builds at `-O2 -g` from source text or a Path."""
    command = [CLANG, "-target", "bpf", "-O2", "-g", "-c", "-o", "-", *flags]
    if isinstance(source, Path):
        return output_of(*command, source)
    return output_of(*command, "-x", "c", "-", stdin=source.encode())


def cfront_object(source, *flags):
    """The same from cfront, for tests that are to run without clang."""
    return cfront.compile(source, flags=flags).object
