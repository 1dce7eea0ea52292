"""Decoders for the notes that "GNU" owns. Each gives lines in llvm-readelf's form, and a value."""

import struct
from typing import NamedTuple

from cfront.elf.file import ElfFile, string_at

_SYSTEMS = ("Linux", "Hurd", "Solaris", "FreeBSD", "NetBSD", "Syllable", "NaCl")
_STACK_SIZE = 1
_NO_COPY_ON_PROTECTED = 2


class _FlagProperty(NamedTuple):
    """A property that is one 32-bit word of flags, named from the lowest bit up."""

    label: str
    flags: tuple[str, ...]


_X86_LEVELS = ("x86-64-baseline", "x86-64-v2", "x86-64-v3", "x86-64-v4")
_X86_FEATURES = ("x86", "x87", "MMX", "XMM", "YMM", "ZMM", "FXSR", "XSAVE", "XSAVEOPT", "XSAVEC")
_X86_PROPERTIES = {
    0xC0000002: _FlagProperty("x86 feature", ("IBT", "SHSTK")),
    0xC0008001: _FlagProperty("x86 feature needed", _X86_FEATURES),
    0xC0008002: _FlagProperty("x86 ISA needed", _X86_LEVELS),
    0xC0010001: _FlagProperty("x86 feature used", _X86_FEATURES),
    0xC0010002: _FlagProperty("x86 ISA used", _X86_LEVELS),
}
_PROPERTIES_BY_MACHINE = {
    "386": _X86_PROPERTIES,
    "X86_64": _X86_PROPERTIES,
    "AARCH64": {0xC0000000: _FlagProperty("aarch64 feature", ("BTI", "PAC", "GCS"))},
    "RISCV": {
        0xC0000000: _FlagProperty(
            "RISC-V feature", ("ZICFILP-unlabeled", "ZICFISS", "ZICFILP-func-sig")
        )
    },
}


def abi_tag(data: bytes, elf: ElfFile) -> tuple[list[str], object]:
    if len(data) < 16:
        return ["    <corrupt GNU_ABI_TAG>"], None
    number, *version = struct.unpack_from(elf.struct_order + "4I", data)
    system = _SYSTEMS[number] if number < len(_SYSTEMS) else "Unknown"
    abi = ".".join(map(str, version))
    return [f"    OS: {system}, ABI: {abi}"], {"os": system, "abi": abi}


def build_id(data: bytes, _elf: ElfFile) -> tuple[list[str], object]:
    return [f"    Build ID: {data.hex()}"], data.hex()


def gold_version(data: bytes, _elf: ElfFile) -> tuple[list[str], object]:
    version = string_at(data, 0)
    return [f"    Version: {version}"], version


def properties(data: bytes, elf: ElfFile) -> tuple[list[str], object]:
    found = []
    position = 0
    while position < len(data):
        if position + 8 > len(data):
            found.append("<corrupted GNU_PROPERTY_TYPE_0>")
            break
        type_, size = struct.unpack_from(elf.struct_order + "II", data, position)
        start = position + 8
        position = start + size + -size % (elf.bits // 8)
        if position > len(data):
            found.append(f"<corrupt type ({type_:#x}) datasz: {size:#x}>")
        else:
            found.append(_property(type_, data[start : start + size], elf))
    first, *others = [f"    {text}" for text in found] or [""]
    return [f"    Properties:{first}", *others, ""], found


def _property(type_: int, data: bytes, elf: ElfFile) -> str:
    value = int.from_bytes(data, elf.byte_order)
    corrupt = f"<corrupt length: {len(data):#x}>"
    if type_ == _STACK_SIZE:
        return f"stack size: {hex(value) if len(data) == elf.bits // 8 else corrupt}"
    if type_ == _NO_COPY_ON_PROTECTED:
        return f"no copy on protected {corrupt}" if data else "no copy on protected"
    known = _PROPERTIES_BY_MACHINE.get(elf.machine, {}).get(type_)
    if known is None:
        return f"<application-specific type {type_:#x}>"
    if len(data) != 4:
        return f"{known.label}: {corrupt}"
    names = [name for bit, name in enumerate(known.flags) if value >> bit & 1]
    if unknown := value >> len(known.flags) << len(known.flags):
        names.append(f"<unknown flags: {unknown:#x}>")
    return f"{known.label}: {', '.join(names) or '<None>'}"
