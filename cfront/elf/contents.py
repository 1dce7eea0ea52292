"""Read the ELF file or BTF that a path holds, however it is packed."""

import os
from typing import Final

from cfront.btf.reader import is_btf
from cfront.elf.errors import ElfError

ELF_MAGIC: Final = b"\x7fELF"
EFI_MAGIC: Final = b"MZ"  # a unified kernel image has no other mark
START_BYTES: Final = 0x208  # enough to tell every kind of file

# The first bytes of a compressed stream, with as many fixed header bytes as its writers agree on.
COMPRESSIONS: Final = {
    b"\x1f\x8b\x08": "gzip",
    b"\xfd7zXZ\x00": "xz",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x02\x21\x4c\x18": "lz4",
    b"BZh91AY&SY": "bzip2",
    b"\x5d\x00\x00\x00\x04\xff\xff": "lzma",
    b"\x89LZO\x00\r\n\x1a\n": "lzo",
}
# Where a bootable kernel has its mark: x86, EFI zboot, arm64, RISC-V, 32-bit Arm and s390.
_IMAGE_MARKS: Final = (
    (0x202, b"HdrS"),
    (4, b"zimg"),
    (0x38, b"ARM\x64"),
    (0x38, b"RSC\x05"),
    (0x24, b"\x18\x28\x6f\x01"),
    (8, b"\x02\x00\x00\x18\x60\x00\x00\x50"),
)


def is_elf_or_btf(data: bytes) -> bool:
    return data.startswith(ELF_MAGIC) or is_btf(data)


def is_compressed(data: bytes) -> bool:
    return data.startswith(tuple(COMPRESSIONS))


def is_kernel_image(data: bytes) -> bool:
    """Whether `data` starts as a bootable Linux kernel does."""
    return any(data.startswith(mark, offset) for offset, mark in _IMAGE_MARKS)


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """The ELF file or raw BTF at `path`, out of any compression, archive or kernel image.

    Any other file may be endless, and gives only its start.
    """
    return read_with_image(path)[0]


def read_with_image(path: str | os.PathLike[str]) -> tuple[bytes, bytes]:
    """What `read_bytes` gives, and all that was unpacked to find it."""
    name = os.fspath(path)
    try:
        with open(path, "rb") as stream:
            data = stream.read(START_BYTES)
            is_packed = is_compressed(data) or is_kernel_image(data) or data.startswith(EFI_MAGIC)
            if not is_packed and not is_elf_or_btf(data):
                return data, data
            if stream.seekable():
                stream.seek(0)  # spares a copy of what may be a whole kernel
                data = b""
            data += stream.read()
    except OSError as error:
        raise ElfError(name, error.strerror or str(error)) from error
    if is_elf_or_btf(data):
        return data, data
    from cfront.elf.unpacking import unpack

    return unpack(data, name)
