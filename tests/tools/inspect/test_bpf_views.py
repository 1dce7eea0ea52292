"""--btf, --core and the summary."""

import json
import struct
from pathlib import Path

import pytest
from support.btf_builder import every_kind
from support.elf_samples import note, note_file, words
from support.tools import cfront_object, needs, output_of

from cfront.elf.file import ElfFile
from cfront.tools.inspect import Subject, btf_types, core_relocations, summary

PROGRAM = Path(__file__).with_name("program.bpf.c")


@pytest.fixture(scope="module", params=["-mlittle-endian", "-mbig-endian"])
def program(request):
    return cfront_object(PROGRAM, request.param)


def test_btf_text(inspect, golden):
    golden("every_kind.txt", inspect("--btf", every_kind().data()).out)


@needs("bpftool")
@pytest.mark.parametrize("raw", [False, True])
def test_btf_equals_bpftools(inspect, program, raw):
    data = ElfFile(program).section_data(".BTF") if raw else program
    text = inspect("--btf", data).out
    expected = output_of("bpftool", "btf", "dump", "file", "0.o").decode()
    assert text == expected.replace('"hi"\n', '"hi"\\n')
    expected = json.loads(output_of("bpftool", "-j", "btf", "dump", "file", "0.o"))["types"]
    assert json.loads(inspect("--btf", "--json", data).out)[0]["btf"] == expected


def test_sample_has_every_kind(program):
    assert {t.kind for t in btf_types(Subject(program))} == set(range(1, 20))


def test_module_btf_continues_its_base(inspect, program):
    count = len(btf_types(Subject(program)))
    module = struct.pack("<HBB5I", 0xEB9F, 1, 0, 24, 0, 12, 12, 0) + words(0, 2 << 24, 1)
    assert "--base-btf" in inspect("--btf", module).err
    assert inspect(module)[:2] == (0, "raw BTF, with a module's BTF that needs --base-btf\n")
    if ElfFile(program).byte_order == "little":
        out = inspect("--btf", module, "--base-btf", program).out
        assert out == f"[{count + 1}] PTR '(anon)' type_id=1\n"
    else:
        assert "byte order differs" in inspect("--btf", module, "--base-btf", program).err


def test_core(inspect, program):
    found = core_relocations(Subject(program))
    assert {(a.function, a.line, a.kind, a.root, a.path) for a in found} == {
        ("weight", 35, "byte_off", "struct task", "loads[2].weight"),
        ("on_switch", 38, "enumval_exists", "enum state", "STOPPED"),
        ("on_switch", 41, "type_size", "struct task", ""),
    }
    row = next(line for line in inspect("--core", program).out.splitlines() if "weight" in line)
    assert (
        " ".join(row.split())
        == f"weight 0 byte_off struct task loads[2].weight 0:2:0:2:0 {PROGRAM}:35"
    )


def test_summary(program):
    found = summary(Subject(program))
    assert [p[:2] for p in found.programs] == [("on_switch", "tp/sched")]
    assert [f.name for f in found.functions] == ["weight"]
    assert found.maps == [("tasks", "hash", 64, "u32", "struct task")]
    assert found.globals == [("limit", ".rodata", 4, "const volatile u32")]
    assert found.externs == ["helper"]
    assert set(found.tags) == {
        ("decl", "key", "member pid of struct task"),
        ("decl", "trusted", "parameter task of function weight"),
        ("decl", 'say "hi"\n', "variable limit"),
        ("type", "user", "pointer to char"),
    }
    assert found.core_relocations == {"byte_off": 1, "enumval_exists": 1, "type_size": 1}
    assert found.relocations[".reltp/sched"] == 2


def test_summary_text(inspect, program):
    out = inspect(program).out
    assert "\nmaps (1)\n  tasks  hash  max_entries 64, key u32, value struct task\n" in out
    assert r'"say "hi"\n"' in out
    assert "GNU  NT_GNU_BUILD_ID" in inspect(note_file(note(b"GNU", 3, b"1"))).out


def test_summary_stays_short(inspect):
    data = cfront_object("".join(f"int g{n};" for n in range(100)))
    assert "... and 75 more" in inspect(data).out
    assert len(json.loads(inspect("--json", data).out)[0]["summary"]["globals"]) == 100
