"""The compressions that Linux builds kernels and modules with. Libraries load on first use."""

import struct
import sys
from collections.abc import Callable, Iterator
from typing import Any, Final

_LZ4_BLOCK_BYTES: Final = 8 << 20
_LZO_BLOCK_BYTES: Final = 256 << 10


class DamagedStreamError(Exception):
    """The bytes are not a whole stream of their kind."""


def decompress(method: str, data: memoryview, most: int) -> bytes:
    """Up to about `most` bytes of the stream that starts `data`. Whatever follows it is ignored."""
    if method in _BLOCK_READERS:
        return _joined(_BLOCK_READERS[method](data), most)
    decompressor, failure = _decompressor(method)
    try:
        unpacked: bytes = decompressor.decompress(data, most)
    except failure as error:
        raise DamagedStreamError(str(error)) from error
    if not decompressor.eof and len(unpacked) < most:
        raise DamagedStreamError(f"the {method} stream is cut short")
    return unpacked


def _decompressor(method: str) -> tuple[Any, type[Exception]]:
    """One of the standard library's incremental decompressors, and the error that it raises."""
    if method == "gzip":
        import zlib

        return zlib.decompressobj(wbits=16 + zlib.MAX_WBITS), zlib.error
    if method == "bzip2":
        import bz2

        return bz2.BZ2Decompressor(), OSError
    if method == "zstd":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        return zstd.ZstdDecompressor(), zstd.ZstdError
    import lzma

    return lzma.LZMADecompressor(), lzma.LZMAError


def _joined(blocks: Iterator[bytes], most: int) -> bytes:
    parts = []
    try:
        for block in blocks:
            parts.append(block)
            most -= len(block)
            if most <= 0:
                break
    except struct.error as error:
        raise DamagedStreamError("the stream is cut short") from error
    return b"".join(parts)


def _lz4_blocks(data: memoryview) -> Iterator[bytes]:
    """The legacy frame of `lz4 -l`: blocks behind their lengths, the last one short."""
    import lz4.block

    at = 4
    while at < len(data):
        (size,) = struct.unpack_from("<I", data, at)
        try:
            block = lz4.block.decompress(data[at + 4 : at + 4 + size], _LZ4_BLOCK_BYTES)
        except lz4.block.LZ4BlockError as error:
            raise DamagedStreamError("an lz4 block is damaged") from error
        yield block
        if len(block) < _LZ4_BLOCK_BYTES:
            return
        at += 4 + size


def _lzo_blocks(data: memoryview) -> Iterator[bytes]:
    """An lzop file, as the kernel's build writes it: one checksum a block, and no filter."""
    from lzallright import LZOCompressor, LZOError

    (name_size,) = struct.unpack_from("B", data, 33)
    at = 34 + name_size + 4
    while size := struct.unpack_from(">I", data, at)[0]:
        (packed_size,) = struct.unpack_from(">I", data, at + 4)
        block = bytes(data[at + 12 : at + 12 + packed_size])
        if not packed_size <= size <= _LZO_BLOCK_BYTES:
            raise DamagedStreamError("an lzo block has a wrong size")
        try:
            yield block if packed_size == size else LZOCompressor.decompress(block)
        except LZOError as error:
            raise DamagedStreamError("an lzo block is damaged") from error
        at += 12 + packed_size


_BLOCK_READERS: Final[dict[str, Callable[[memoryview], Iterator[bytes]]]] = {
    "lz4": _lz4_blocks,
    "lzo": _lzo_blocks,
}
