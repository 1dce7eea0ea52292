"""Mutated BTF must give BtfError or a result. CFRONT_FUZZ_RUNS sets the number of inputs."""

import os
import random
from contextlib import suppress
from pathlib import Path

from support.btf_builder import every_kind, mutate
from support.tools import cfront_object

from cfront.btf.c_text import CHeader
from cfront.btf.reader import Btf
from cfront.btf.types import BtfError
from cfront.elf.errors import ElfError
from cfront.elf.file import ElfFile
from cfront.tools.check import check

RUNS = int(os.environ.get("CFRONT_FUZZ_RUNS", "1500"))
INPUTS = Path(__file__).with_name("Inputs")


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
    shapes = ElfFile(cfront_object(INPUTS / "shapes.c")).section_data(".BTF")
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
    program = cfront_object(INPUTS / "relocations.c")
    kernel = ElfFile(cfront_object(INPUTS / "relocations.c", "-DKERNEL")).section_data(".BTF")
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
