"""Sections, symbols and relocations, in both classes and byte orders."""

import pickle

import pytest
from support.elf_samples import compiled, note_file
from support.tools import CLANG, needs_clang

from cfront.elf.errors import ElfError
from cfront.elf.file import ElfFile

SOURCE = "int zero; __attribute__((weak)) extern int other; int *pointer = &other + 2;"


@needs_clang
@pytest.mark.parametrize(
    ("target", "bits", "order", "machine", "addend"),
    [
        ("bpfel", 64, "little", "BPF", None),
        ("bpfeb", 64, "big", "BPF", None),
        ("x86_64", 64, "little", "X86_64", 8),
        ("i386", 32, "little", "386", None),
        ("powerpc", 32, "big", "PPC", 8),
    ],
)
def test_tables(target, bits, order, machine, addend):
    elf = ElfFile(compiled(CLANG, SOURCE, "-target", target))
    assert (elf.bits, elf.byte_order, elf.machine, elf.type) == (bits, order, machine, "REL")
    symbols = {symbol.name: symbol for symbol in elf.symbols}
    zero = symbols["zero"]
    assert (zero.type, zero.binding, zero.size, zero.section.name) == (
        "OBJECT",
        "GLOBAL",
        4,
        ".bss",
    )
    assert elf.data(zero.section) == b""
    assert (symbols["other"].defined, symbols["other"].binding) == (False, "WEAK")
    (relocation,) = elf.relocations(elf.section(".data"))
    assert (relocation.offset, relocation.symbol.name, relocation.addend) == (0, "other", addend)
    assert list(elf.relocation_counts().values()) == [1]
    assert elf.section_data(".absent") is None


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "the file is empty"),
        (b"#!/bin/sh\n", "not an ELF file"),
        (b"\x7fELF", "truncated: the ELF header"),
        (note_file(b"")[:40], "truncated: the ELF header"),
        (note_file(b"")[:-1], "truncated: the section table"),
        (b"\x7fELF\x07" + bytes(60), "damaged ELF header"),
    ],
    ids=range(6),
)
def test_error_names_file_and_cause(data, cause):
    with pytest.raises(ElfError, match=rf"^x\.o: {cause}"):
        ElfFile(data, "x.o").section(".text")


def test_missing_file(tmp_path):
    with pytest.raises(ElfError, match=r"gone\.o: No such file"):
        ElfFile.open(tmp_path / "gone.o")


def test_error_crosses_processes():
    assert str(pickle.loads(pickle.dumps(ElfError("a.o", "cause")))) == "a.o: cause"
