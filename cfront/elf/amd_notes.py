"""Decoders for the notes that "AMD" and "AMDGPU" own.

Each gives lines in llvm-readelf's form, and a value. LLVM's AMDGPUUsage defines the formats.
"""

import struct

from cfront.elf.file import ElfFile, string_at


def code_object_version(data: bytes, elf: ElfFile) -> tuple[list[str], object]:
    title = "AMD HSA Code Object Version"
    if len(data) != 8:
        return _invalid(title)
    major, minor = struct.unpack(elf.struct_order + "II", data)
    return _fields(title, {"Major": major, "Minor": minor})


def hsail_properties(data: bytes, elf: ElfFile) -> tuple[list[str], object]:
    title = "AMD HSA HSAIL Properties"
    if len(data) != 12:
        return _invalid(title)
    labels = ("HSAIL Major", "HSAIL Minor", "Profile", "Machine Model", "Default Float Round")
    values = struct.unpack(elf.struct_order + "IIBBBx", data)
    return _fields(title, dict(zip(labels, values, strict=True)))


def isa_version(data: bytes, elf: ElfFile) -> tuple[list[str], object]:
    title = "AMD HSA ISA Version"
    header = struct.Struct(elf.struct_order + "HHIII")
    if len(data) < header.size:
        return _invalid(title)
    vendor_size, architecture_size, major, minor, stepping = header.unpack_from(data)
    names = data[header.size :]
    if not vendor_size or not architecture_size or vendor_size + architecture_size > len(names):
        return _invalid(title)
    return _fields(
        title,
        {
            "Vendor": string_at(names[:vendor_size], 0),
            "Architecture": string_at(names[: vendor_size + architecture_size], vendor_size),
            "Major": major,
            "Minor": minor,
            "Stepping": stepping,
        },
    )


def hsa_metadata(data: bytes, _elf: ElfFile) -> tuple[list[str], object]:
    text = _text(data)
    return _titled("AMD HSA Metadata", *text.split("\n")), text


def isa_name(data: bytes, _elf: ElfFile) -> tuple[list[str], object]:
    name = _text(data)
    return _titled("AMD HSA ISA Name", name), name


def pal_metadata(data: bytes, elf: ElfFile) -> tuple[list[str], object]:
    title = "AMD PAL Metadata"
    if len(data) % 8:
        return _invalid(title)
    pairs = [list(pair) for pair in struct.iter_unpack(elf.struct_order + "II", data)]
    return _titled(title, "".join(f"[{key}: {value}]" for key, value in pairs)), pairs


def amdgpu_metadata(data: bytes, _elf: ElfFile) -> tuple[list[str], object] | None:
    from cfront.elf import metadata_yaml  # loads msgpack, which no other note needs

    document = metadata_yaml.unpack(data)
    if document is None:
        return None
    return _titled("AMDGPU Metadata", "---", *metadata_yaml.lines(document), "...", ""), document


def _text(data: bytes) -> str:
    return data.rstrip(b"\0").decode("utf-8", "surrogateescape")


def _titled(title: str, first: str, *rest: str) -> list[str]:
    """Only the first line is indented, so that the rest stays valid YAML."""
    return [f"    {title}:", f"        {first}", *rest]


def _invalid(title: str) -> tuple[list[str], object]:
    return _titled(title, f"Invalid {title}"), None


def _fields(title: str, fields: dict[str, object]) -> tuple[list[str], object]:
    text = ", ".join(f"{label}: {value}" for label, value in fields.items())
    value = {label.lower().replace(" ", "_"): value for label, value in fields.items()}
    return _titled(title, f"[{text}]"), value
