"""Take BTF out of an xz file: BTFHub's `.btf.tar.xz`, or a compressed kernel or module."""

import io
import lzma
import tarfile

from cfront.btf.reader import MAX_BTF_BYTES
from cfront.elf.errors import ElfError
from cfront.elf.file import is_elf_or_btf


def unpack(path: str) -> bytes:
    try:
        with lzma.open(path) as stream:
            data = stream.read(MAX_BTF_BYTES + 1)
        if len(data) > MAX_BTF_BYTES:
            limit = MAX_BTF_BYTES >> 20
            raise ElfError(path, f"unpacks to more than the limit of {limit} MiB")
        return data if is_elf_or_btf(data) else _only_member(path, data)
    except (OSError, EOFError, lzma.LZMAError, tarfile.TarError) as error:
        raise ElfError(path, f"damaged archive: {error}") from error


def _only_member(path: str, archive: bytes) -> bytes:
    with tarfile.open(fileobj=io.BytesIO(archive), mode="r:") as tar:
        # A sparse member could be far larger than the archive.
        members = [member for member in tar if member.isfile() and not member.issparse()]
    contents = [archive[each.offset_data : each.offset_data + each.size] for each in members]
    found = [data for data in contents if is_elf_or_btf(data)]
    if len(found) != 1:
        raise ElfError(path, f"the archive holds {len(found)} BTF files instead of one")
    return found[0]
