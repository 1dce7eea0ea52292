"""The plan of each input and the relocations of its object, against files. Needs no other tool."""

from pathlib import Path

import pytest

import cfront
from cfront.btf import ext
from cfront.btf.access import type_name
from cfront.btf.reader import Btf
from cfront.elf.file import ElfFile

INPUTS = Path(__file__).with_name("Inputs")
SELF_CONTAINED = [
    path for path in sorted(INPUTS.glob("*.c")) if "vmlinux.h" not in path.read_text()
]


def relocations(data):
    elf = ElfFile(data)
    btf = Btf(elf.section_data(".BTF"))
    return {
        f"{type_name(btf, each.type_id)} {each.access} {ext.RELOCATION_NAMES[each.kind]}"
        for each in ext.BtfExt(elf.section_data(".BTF.ext"), btf).relocations
    }


@pytest.mark.parametrize("path", SELF_CONTAINED, ids=lambda path: path.stem)
def test_plan_and_relocations(golden, path):
    unit = cfront.compile(path, flags=["-w"])
    lines = [f"{d.location.line}: {d.kind} {d.subject}: {d.plan}" for d in unit.decisions]
    lines += [
        f"{a.location.line}: assumes {a.kind} {a.root} {a.member} {a.value}"
        for a in unit.assumptions + [each for each in unit.frozen if each.kind == "stride"]
    ]
    golden(f"{path.stem}.txt", "\n".join([*lines, *sorted(relocations(unit.object)), ""]))


TCP = """struct tcphdr {{ unsigned short source, dest; unsigned seq, ack_seq;
  unsigned short {bits}, window, check, urg_ptr; }} __attribute__((preserve_access_index));
int get(struct tcphdr *tcp) {{ return tcp->syn; }}"""
LITTLE = "res1 : 4, doff : 4, fin : 1, syn : 1, : 6"
BIG = "doff : 4, res1 : 4, : 6, syn : 1, fin : 1"


@pytest.mark.parametrize(
    ("target", "bits", "is_fixed"),
    [
        ("bpfel", LITTLE, True),
        ("bpfeb", BIG, True),
        ("bpfel", BIG, False),
        ("bpfeb", LITTLE, False),
    ],
)
def test_a_record_is_fixed_only_with_the_wire_formats_layout(target, bits, is_fixed):
    assert bool(cfront.compile(TCP.format(bits=bits), target=target).accesses) != is_fixed
