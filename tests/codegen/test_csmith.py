"""A seeded part of bench/csmith.py: random programs give the host's checksum in the kernel."""

import sys

import pytest
from support import csmith
from support.tools import needs

SEEDS = {
    "-O0": [4, 7, 38, 17],
    "-O2": [27, 1166, 37, 28],
}  # each fits BPF; the odd ones have pointers


@needs("csmith", "gcc")
@pytest.mark.parametrize("turn", range(len(csmith.SETTINGS)))
def test_checksum(runner, tmp_path, turn):
    flags = csmith.SETTINGS[turn]
    level = flags[0]
    text, checksum = csmith.program(SEEDS[level][turn // 2], level, tmp_path)
    source = tmp_path / "program.c"
    source.write_text(text)
    compiler = [sys.executable, "-m", "cfront"]
    assert csmith.outcome(runner, compiler, flags, source, checksum) == csmith.Outcome("same")
