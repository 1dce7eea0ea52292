"""Mutated BTF must give BtfError or a result. CFRONT_FUZZ_RUNS sets the number of inputs."""

import os
import random
from contextlib import suppress
from pathlib import Path

from support.btf_builder import every_kind
from support.tools import clang_object, needs_clang

from cfront.btf.c_text import CHeader
from cfront.btf.reader import Btf
from cfront.btf.types import BtfError
from cfront.elf.errors import ElfError
from cfront.elf.file import ElfFile
from cfront.tools.check import check

pytestmark = needs_clang

RUNS = int(os.environ.get("CFRONT_FUZZ_RUNS", "1500"))
INPUTS = Path(__file__).with_name("Inputs")


def mutate(rng, data, start=0, size=None):
    """Small numbers in aligned words make ids, kinds and counts that pass the first checks."""
    result = bytearray(data)
    for _ in range(rng.choice((1, 1, 2, 4))):
        at = start + rng.randrange(size or len(data))
        choice = rng.random()
        if choice < 0.6:
            at -= (at - start) % 4
            result[at + rng.choice((0, 0, 3)) % (len(data) - at)] = rng.randrange(40)
        elif choice < 0.9:
            result[at] ^= 1 << rng.randrange(8)
        else:
            result[at] = rng.choice((0, 0x7F, 0x80, 0xFF))
    return bytes(result)


def read_everything(data):
    btf = Btf(data)
    header = CHeader(btf)
    for type_id in btf.ids():
        with suppress(BtfError):
            btf.size_of(type_id)
            names = [btf[type_id].name, *(entry.name for entry in btf[type_id].enumerators)]
            for name in names:
                header.tag(name), header.ordinary(name), header.ordinary(f"{name}___2")
    header.text()


def test_reader_and_c_text():
    shapes = ElfFile(clang_object(INPUTS / "shapes.c")).section_data(".BTF")
    samples = [every_kind("<").data(), every_kind(">").data(), shapes]
    rng = random.Random(1)
    refused = 0
    for _ in range(RUNS):
        try:
            read_everything(mutate(rng, rng.choice(samples)))
        except BtfError:
            refused += 1
    assert 0.1 < refused / RUNS < 0.9


def test_objects_and_targets(tmp_path):
    program = clang_object(INPUTS / "relocations.c")
    kernel = ElfFile(clang_object(INPUTS / "relocations.c", "-DKERNEL")).section_data(".BTF")
    elf = ElfFile(program)
    parts = [elf.section(name) for name in (".BTF", ".BTF.ext", ".text", "tc", ".reltc", ".symtab")]
    target = tmp_path / "kernel.btf"
    rng = random.Random(2)
    runs, refused = RUNS // 5, 0
    for _ in range(runs):
        part = rng.choice([*parts, None])
        target.write_bytes(kernel if part else mutate(rng, kernel))
        try:
            report = check(
                mutate(rng, program, part.offset, part.size) if part else program, target
            )
            refused += report.targets[0].error is not None
        except (BtfError, ElfError):
            refused += 1
    assert 0.02 < refused / runs < 0.9
