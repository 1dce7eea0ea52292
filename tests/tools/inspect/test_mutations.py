"""Damaged files give a result or a named error. CFRONT_FUZZ_RUNS sets the inputs per test."""

import json
import os
import random
from pathlib import Path

from support.elf_samples import C_TYPES, compiled, note_file, sample_notes
from support.tools import clang_object, needs, needs_clang, output_of

from cfront.btf.types import BtfError
from cfront.elf.errors import ElfError
from cfront.elf.file import ElfFile
from cfront.tools.inspect import (
    Subject,
    btf_view,
    core_view,
    diff_view,
    notes_view,
    signatures_view,
    summary_view,
)
from cfront.tools.output import to_json

RUNS = int(os.environ.get("CFRONT_FUZZ_RUNS", "300"))
EDGES = [
    b"\0",
    b"\1",
    b"\x7f",
    b"\x80",
    b"\xff",
    b"\n",
    b"\x1b",
    b"\xff" * 4,
    bytes(4),
    b"\xff" * 8,
]


def mutated(data, spans, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 4])):
        at = rng.choice(rng.choice(spans))
        other = rng.choice(rng.choice(spans))
        step = bytes([(data[at] + rng.choice([-1, 1])) % 256])
        patch = rng.choice([rng.choice(EDGES), rng.randbytes(1), data[other : other + 4], step])
        data[at : at + len(patch)] = patch
    return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.02 else data)


def printed(module, result):
    json.dumps(to_json(result), allow_nan=False)
    return module.lines(result)


def fuzz(samples, sections, views):
    """Mutates anywhere, but mostly in `sections`, and runs each view on each mutant."""
    prepared = []
    for data in samples:
        chosen = [s for s in ElfFile(data).sections if s.name in sections]
        spans = [range(s.offset, s.offset + s.size) for s in chosen]
        prepared.append((data, [range(len(data)), *spans, *spans], Subject(data)))
    refused = 0
    for seed in range(RUNS):
        rng = random.Random(seed)
        data, spans, original = rng.choice(prepared)
        try:
            subject = Subject(mutated(data, spans, rng), f"seed{seed}")
            text = "".join(line for view in views for line in view(subject, original))
        except (ElfError, BtfError) as error:
            assert str(error).startswith(f"seed{seed}: ")
            refused += 1
        else:
            assert text.replace("\t", "").replace("\n", "").isprintable(), seed
    assert 0 < refused < RUNS


def summary(subject, _):
    return printed(summary_view, summary_view.summary(subject))


def diff(subject, original):
    return printed(diff_view, diff_view.diff(subject, original))


def test_notes():
    samples = [
        note_file(sample_notes(order, bits), bits, order, sections=sections)
        for bits, order, sections in [(64, "<", True), (32, ">", True), (64, ">", False)]
    ]
    fuzz(samples, [".note"], [lambda s, _: printed(notes_view, notes_view.notes(s)), summary])


@needs("gcc")
@needs_clang
def test_dwarf():
    samples = [
        compiled("gcc", C_TYPES, "-gdwarf-2", "-m32"),
        compiled("gcc", C_TYPES, "-gdwarf-4", "-fdebug-types-section"),
        compiled("gcc", C_TYPES, "-gdwarf-5", "-gz"),
        clang_object(C_TYPES, "-mbig-endian"),
    ]
    views = [lambda s, _: printed(signatures_view, signatures_view.signatures(s)), diff]
    fuzz(samples, [".debug_info", ".debug_abbrev", ".debug_types", ".symtab"], views)


@needs_clang
@needs("llvm-strip-22")
def test_btf_views(tmp_path):
    path = tmp_path / "program.o"
    path.write_bytes(clang_object(Path(__file__).with_name("program.bpf.c")))
    output_of("llvm-strip-22", "-g", path)
    views = [
        lambda s, _: btf_view.lines(s),
        lambda s, _: printed(core_view, core_view.core_relocations(s)),
        summary,
        diff,
    ]
    fuzz([path.read_bytes()], [".BTF", ".BTF.ext", ".symtab"], views)
