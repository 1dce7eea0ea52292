"""--notes, against llvm-readelf."""

import json

import pytest
from support.elf_samples import compiled, note, note_file, sample_notes, words
from support.tools import CLANG, needs, needs_clang, output_of

READELF = "llvm-readelf-22"


def assert_as_readelf(inspect, data):
    status, out, _ = inspect("--notes", data)
    assert (status, out) == (0, output_of(READELF, "--notes", "0.o").decode())
    assert "Owner" in out


@needs(READELF)
@pytest.mark.parametrize("sections", [True, False])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("bits", [32, 64])
def test_every_kind(inspect, bits, order, sections):
    # llvm-readelf reads the numbers in AMD's notes in its host's byte order.
    notes = sample_notes(order, bits, without=b"AMD" if order == ">" else b"")
    assert_as_readelf(inspect, note_file(notes, bits, order, sections=sections))


def test_byte_order_does_not_change_the_contents(inspect):
    little, big = (inspect("--notes", note_file(sample_notes(o), order=o)).out for o in "<>")
    assert little.replace("03 00 00 00\n", "00 00 00 03\n") == big


@needs(READELF)
def test_alignment_of_eight(inspect):
    notes = note(b"owner", 9, b"abc", alignment=8) + note(b"GNU", 3, b"\1" * 12, alignment=8)
    assert_as_readelf(inspect, note_file(notes, alignment=8))


@needs(READELF)
@pytest.mark.parametrize("machine", [183, 243], ids=["aarch64", "riscv"])
def test_machine_properties(inspect, machine):
    assert_as_readelf(
        inspect, note_file(note(b"GNU", 5, words(0xC0000000, 4, 15, 0)), machine=machine)
    )


@needs(READELF)
def test_core_file(inspect):
    notes = b"".join(note(b"CORE", n, b"ab") for n in (1, 2, 3, 4, 6, 0x202, 0x53494749))
    assert_as_readelf(inspect, note_file(notes, type_=4))


@needs_clang
@needs(READELF)
@pytest.mark.parametrize("system", ["amdhsa", "amdpal"])
def test_gpu_kernels(inspect, system):
    source = "kernel void add(global const int *a, global float4 *b, int n) { *b += a[n]; }"
    flags = ["-target", f"amdgcn-amd-{system}", "-mcpu=gfx900", "-nogpulib"]
    assert_as_readelf(inspect, compiled(CLANG, source, *flags, language="cl"))


def test_json_has_values(inspect):
    notes = (
        note(b"AMD", 12, words(1, 2))
        + note(b"AMD", 12, b"x")
        + note(b"AMDGPU", 32, b"\x81\xa1a\x07")
    )
    (group,) = json.loads(inspect("--notes", "--json", note_file(notes)).out)[0]["notes"]
    assert group["section"] == ".note"
    assert [n["value"] for n in group["notes"]] == [[[1, 2]], None, {"a": 7}]
    assert group["notes"][1]["data"] == "78"
    assert "Invalid" in group["notes"][1]["text"][1]


def test_control_characters_are_escaped(inspect):
    notes = note(b"a\x1b[2J\n", 9, b"") + note(b"AMD", 11, b"gfx\r\n\xff\xc2\x9b")
    out = inspect("--notes", note_file(notes)).out
    assert r"a\x1b[2J\n" in out
    assert r"gfx\r\n\xff\x9b" in out


def test_metadata_nested_past_the_limit_prints_as_hex(inspect):
    out = inspect("--notes", note_file(note(b"AMDGPU", 32, b"\x81\x01" * 400 + b"\x01"))).out
    assert "description data: 81 01 81" in out


@pytest.mark.parametrize("notes", [words(4, 4), words(4, 0xFFFFFFFF, 1) + b"GNU\0"], ids=range(2))
def test_note_past_its_section(inspect, notes):
    status, out, err = inspect("--notes", note_file(notes))
    assert (status, out) == (1, "")
    assert "0.o: the note at byte 0 of section .note" in err
