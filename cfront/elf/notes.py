"""The notes of an ELF file: finding them, naming their types and choosing their decoders."""

import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cfront.elf import amd_notes, gnu_notes
from cfront.elf.errors import ElfError
from cfront.elf.file import ElfFile, string_at

# A decoder gives a note's contents as lines of text and as plain data, or None if it has none.
Decoder = Callable[[bytes, ElfFile], tuple[list[str], object] | None]


class Note(NamedTuple):
    """One note. A note that is not decoded has no `text`, and a malformed one no `value`."""

    owner: str
    type: int
    type_name: str | None
    size: int
    data: bytes
    text: list[str]
    value: object


class NoteGroup(NamedTuple):
    """The notes of one section, or of one segment if `section` is None."""

    section: str | None
    offset: int
    size: int
    notes: list[Note]


class _NoteType(NamedTuple):
    name: str
    decode: Decoder | None = None


# Type names are llvm-readelf's.
_TYPES_BY_OWNER = {
    "GNU": {
        1: _NoteType("NT_GNU_ABI_TAG (ABI version tag)", gnu_notes.abi_tag),
        2: _NoteType("NT_GNU_HWCAP (DSO-supplied software HWCAP info)"),
        3: _NoteType("NT_GNU_BUILD_ID (unique build ID bitstring)", gnu_notes.build_id),
        4: _NoteType("NT_GNU_GOLD_VERSION (gold version)", gnu_notes.gold_version),
        5: _NoteType("NT_GNU_PROPERTY_TYPE_0 (property note)", gnu_notes.properties),
    },
    "AMD": {
        1: _NoteType(
            "NT_AMD_HSA_CODE_OBJECT_VERSION (AMD HSA Code Object Version)",
            amd_notes.code_object_version,
        ),
        2: _NoteType("NT_AMD_HSA_HSAIL (AMD HSA HSAIL Properties)", amd_notes.hsail_properties),
        3: _NoteType("NT_AMD_HSA_ISA_VERSION (AMD HSA ISA Version)", amd_notes.isa_version),
        10: _NoteType("NT_AMD_HSA_METADATA (AMD HSA Metadata)", amd_notes.hsa_metadata),
        11: _NoteType("NT_AMD_HSA_ISA_NAME (AMD HSA ISA Name)", amd_notes.isa_name),
        12: _NoteType("NT_AMD_PAL_METADATA (AMD PAL Metadata)", amd_notes.pal_metadata),
    },
    "AMDGPU": {32: _NoteType("NT_AMDGPU_METADATA (AMDGPU Metadata)", amd_notes.amdgpu_metadata)},
    "Android": {
        1: _NoteType("NT_ANDROID_TYPE_IDENT"),
        3: _NoteType("NT_ANDROID_TYPE_KUSER"),
        4: _NoteType("NT_ANDROID_TYPE_MEMTAG (Android memory tagging information)"),
    },
    "FreeBSD": {
        1: _NoteType("NT_FREEBSD_ABI_TAG (ABI version tag)"),
        2: _NoteType("NT_FREEBSD_NOINIT_TAG (no .init tag)"),
        3: _NoteType("NT_FREEBSD_ARCH_TAG (architecture tag)"),
        4: _NoteType("NT_FREEBSD_FEATURE_CTL (FreeBSD feature control)"),
    },
}
_GENERIC_TYPES = {
    1: _NoteType("NT_VERSION (version)"),
    2: _NoteType("NT_ARCH (architecture)"),
    0x100: _NoteType("OPEN"),
    0x101: _NoteType("func"),
}
_CORE_TYPES = {
    1: _NoteType("NT_PRSTATUS (prstatus structure)"),
    2: _NoteType("NT_FPREGSET (floating point registers)"),
    3: _NoteType("NT_PRPSINFO (prpsinfo structure)"),
    4: _NoteType("NT_TASKSTRUCT (task structure)"),
    6: _NoteType("NT_AUXV (auxiliary vector)"),
    0x202: _NoteType("NT_X86_XSTATE (x86 XSAVE extended state)"),
    0x46494C45: _NoteType("NT_FILE (mapped files)"),
    0x53494749: _NoteType("NT_SIGINFO (siginfo_t data)"),
}


def read_notes(elf: ElfFile) -> list[NoteGroup]:
    """Every note of every note section, or of the note segments where sections do not tell."""
    places: list[tuple[str | None, int, int, int]]
    # A core file may have sections, but only its segments are sure to cover its notes.
    if len(elf.sections) > 1 and not (elf.type == "CORE" and elf.segments):
        places = [(s.name, s.offset, s.size, s.alignment) for s in elf.sections if s.type == "NOTE"]
    else:
        places = [(None, s.offset, s.size, s.alignment) for s in elf.segments if s.type == "NOTE"]
    groups = []
    for section, offset, size, alignment in places:
        where = "a note segment" if section is None else f"section {section}"
        notes = _split(elf, elf.slice(offset, size, where), 8 if alignment == 8 else 4, where)
        groups.append(NoteGroup(section, offset, size, list(notes)))
    return groups


def _split(elf: ElfFile, data: bytes, alignment: int, where: str) -> Iterator[Note]:
    # pyelftools' own walk assumes 4-byte alignment, and decodes by type whoever the owner is.
    header = struct.Struct(elf.struct_order + "III")
    position = 0
    while position < len(data):
        name_start = position + header.size
        if name_start > len(data):
            raise ElfError(elf.name, f"the note at byte {position} of {where} is cut short")
        name_size, size, type_ = header.unpack_from(data, position)
        name_end = name_start + name_size
        start = name_end + -name_end % alignment
        end = start + size
        if (end if size else name_end) > len(data):
            raise ElfError(elf.name, f"the note at byte {position} of {where} runs past its end")
        yield _note(elf, string_at(data[name_start:name_end], 0), type_, data[start:end])
        position = end + -end % alignment


def _note(elf: ElfFile, owner: str, type_: int, data: bytes) -> Note:
    fallback = _CORE_TYPES if elf.type == "CORE" else _GENERIC_TYPES
    known = _TYPES_BY_OWNER.get(owner, fallback).get(type_)
    decoded = known.decode(data, elf) if known and known.decode else None
    text, value = decoded or ([], None)
    return Note(owner, type_, known.name if known else None, len(data), data, text, value)
