"""A static record or array stays whole where its parts would have BTF that the kernel refuses."""

import pytest

import cfront
from cfront.elf.file import ElfFile

SOURCE = """
static struct { int a; long b; } pair;
static int numbers[3] = {1, 2, 3};
static struct { int only; } single;
__attribute__((section("tc"))) int run(int *context) {
  static long counts[2];
  pair.a += 3, pair.b += 4, numbers[1]++, single.only += 5, counts[1] += 7;
  return pair.a + pair.b + numbers[1] + single.only + counts[1];
}
"""


@pytest.mark.parametrize("kept", ["", "static int other __attribute__((used));"])
def test_the_kernel_accepts_the_btf(runner, kept):
    data = cfront.compile(SOURCE + kept).object
    assert {"pair", "numbers", "run.counts", "single.0"} <= {s.name for s in ElfFile(data).symbols}
    assert "Error loading .BTF" not in runner.load(data).log
    assert runner.run(data, "run") == 22
