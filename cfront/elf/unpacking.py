"""Take ELF or BTF out of a compressed file, BTFHub's `.btf.tar.xz`, or a bootable kernel."""

import io
import re
import struct
from typing import Final

from cfront.elf.contents import COMPRESSIONS, is_compressed, is_elf_or_btf
from cfront.elf.decompression import DamagedStreamError, decompress
from cfront.elf.errors import ElfError

MAX_UNPACKED_BYTES: Final = 256 << 20  # a distribution's kernel unpacks to about 60 MiB

_BANNER: Final = b"Linux version "
_MAX_STREAMS: Final = 32  # tried in one image
# Magic, version 1 and no flags, in either byte order.
_BTF_STARTS: Final = {b"\x9f\xeb\x01\x00": "<", b"\xeb\x9f\x01\x00": ">"}


def unpack(data: bytes, name: str) -> tuple[bytes, bytes]:
    """The ELF file or raw BTF in `data`, and the unpacked bytes that held it."""
    if is_compressed(data):
        try:
            data = _stream_at(data, 0, name)
        except DamagedStreamError as error:
            raise ElfError(name, f"damaged archive: {error}") from error
    if data.startswith(b"ustar", 257):
        data = _only_member(data, name)
    if is_elf_or_btf(data):
        return data, data
    btf = _largest_btf(data) if _BANNER in data else None
    if btf is not None:
        return btf, data
    kernel = _kernel_in(data, name)
    found = kernel if is_elf_or_btf(kernel) else _largest_btf(kernel)
    if found is None:
        raise ElfError(name, "this kernel was built without BTF (CONFIG_DEBUG_INFO_BTF)")
    return found, kernel


def _stream_at(data: bytes, start: int, name: str) -> bytes:
    method = next(method for mark, method in COMPRESSIONS.items() if data.startswith(mark, start))
    unpacked = decompress(method, memoryview(data)[start:], MAX_UNPACKED_BYTES + 1)
    if len(unpacked) > MAX_UNPACKED_BYTES:
        raise ElfError(name, f"unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB")
    return unpacked


def _kernel_in(image: bytes, name: str) -> bytes:
    """The first compressed stream that holds a kernel, or else an image that is not compressed.

    Each architecture's boot code keeps the stream somewhere else, so it is found by its mark.
    """
    marks = re.finditer(b"|".join(map(re.escape, COMPRESSIONS)), image)
    for _, mark in zip(range(_MAX_STREAMS), marks, strict=False):
        try:
            unpacked = _stream_at(image, mark.start(), name)
        except DamagedStreamError:
            continue
        if _BANNER in unpacked:
            return unpacked
    if _BANNER in image:
        return image
    raise ElfError(name, "not an ELF or BTF file, nor a whole Linux kernel")


def _largest_btf(kernel: bytes) -> bytes | None:
    """The BTF of a kernel that has no section table. Built-in BPF programs bring small ones."""
    spans = []
    for start, order in _BTF_STARTS.items():
        for found in re.finditer(re.escape(start) + b".{20}", kernel, re.DOTALL):
            header, _, type_size, strings_at, string_size = struct.unpack(order + "4x5I", found[0])
            first = found.start() + header + strings_at
            end = first + string_size
            has_strings = kernel.startswith(b"\0", first) and kernel.startswith(b"\0", end - 1)
            if header < 256 and 0 < type_size <= strings_at and has_strings:
                spans.append((end - found.start(), found.start()))
    size, at = max(spans, default=(0, 0))
    return kernel[at : at + size] or None


def _only_member(archive: bytes, name: str) -> bytes:
    import tarfile

    try:
        with tarfile.open(fileobj=io.BytesIO(archive), mode="r:") as tar:
            # A sparse member could be far larger than the archive.
            members = [member for member in tar if member.isfile() and not member.issparse()]
    except tarfile.TarError as error:
        raise ElfError(name, f"damaged archive: {error}") from error
    contents = [archive[each.offset_data : each.offset_data + each.size] for each in members]
    found = [data for data in contents if is_elf_or_btf(data)]
    if len(found) != 1:
        raise ElfError(name, f"the archive holds {len(found)} BTF files instead of one")
    return found[0]
