"""Kernels and modules as distributions pack them."""

import bz2
import gzip
import lzma
import struct
import sys

import lz4.block
import pytest
from lzallright import LZOCompressor
from support.btf_builder import Builder, every_kind

import cfront
from cfront.elf import unpacking
from cfront.elf.contents import read_bytes
from cfront.elf.errors import ElfError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BANNER = b"Linux version 6.9.3 (gcc) #1 SMP\n\0"


def lz4_legacy(data):
    block = lz4.block.compress(data, store_size=False)
    return struct.pack("<II", 0x184C2102, len(block)) + block


def lzop(data):
    block = LZOCompressor().compress(data)
    header = b"\x89LZO\0\r\n\x1a\n" + bytes(24) + b"\4name" + bytes(4)
    return header + struct.pack(">III", len(data), len(block), 0) + block + bytes(4)


PACKERS = {
    "gzip": gzip.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": zstd.compress,
    "lz4": lz4_legacy,
    "bzip2": bz2.compress,
    "lzma": lambda data: lzma.compress(data, lzma.FORMAT_ALONE, preset=9),
    "lzo": lzop,
}


def boot_code(offset, mark):
    """It ends in what only looks like streams, as the code of a decompressor does."""
    return (bytes(offset) + mark).ljust(0x400, b"\0") + b"\x1f\x8b\x08 \x28\xb5\x2f\xfd\xff\xff"


@pytest.fixture(scope="module")
def vmlinux():
    return cfront.compile("struct task { int pid; } task;").object + BANNER


@pytest.fixture
def read(tmp_path):
    def write_and_read(data):
        (tmp_path / "file").write_bytes(data)
        return read_bytes(tmp_path / "file")

    return write_and_read


@pytest.mark.parametrize("method", PACKERS)
def test_each_compression_alone_and_in_an_x86_image(method, vmlinux, read):
    packed = PACKERS[method](vmlinux)
    assert read(packed) == vmlinux
    assert read(boot_code(0x202, b"HdrS") + packed + b"size and signature") == vmlinux
    with pytest.raises(ElfError, match="damaged archive"):
        read(packed[:-20])


@pytest.mark.parametrize("order", "<>")
def test_images_that_are_no_elf_files(order, read):
    btf, small = every_kind(order).data(), Builder(order)
    small.integer()
    image = boot_code(0x38, b"ARM\x64") + BANNER + small.data() + btf + b"\x9f\xeb\x01\x00" * 9
    zboot = boot_code(0, b"MZ\0\0zimg") + zstd.compress(image)
    unified = boot_code(0, b"MZ") + gzip.compress(b"an initrd") + zboot
    assert [read(each) for each in (image, gzip.compress(image), zboot, unified)] == [btf] * 4
    with pytest.raises(ElfError, match="built without BTF"):
        read(boot_code(0x38, b"ARM\x64") + BANNER)


@pytest.mark.parametrize("method", PACKERS)
def test_the_limit(method, read, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(ElfError, match="more than the limit"):
        read(PACKERS[method](bytes(2000)))


def test_kernel_btf_takes_an_image(vmlinux, tmp_path):
    (tmp_path / "vmlinuz").write_bytes(boot_code(0x202, b"HdrS") + zstd.compress(vmlinux))
    source = '#include "vmlinux.h"\n_Static_assert(sizeof(struct task) == 4, "");'
    for _ in ("cold", "warm"):
        assert cfront.compile(source, flags=[f"--kernel-btf={tmp_path}/vmlinuz"]).diagnostics == []
