"""The file under inspection, whose ELF tables, BTF and DWARF are each read on first use."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from cfront.btf import distilled
from cfront.btf.ext import BtfExt
from cfront.btf.reader import Btf, is_btf, is_split
from cfront.elf.contents import is_elf_or_btf
from cfront.elf.errors import ElfError
from cfront.tools.programs import AnyPath, Program, build

if TYPE_CHECKING:
    from cfront.elf.dwarf import Unit
    from cfront.elf.file import ElfFile

_KERNEL_BTF = "/sys/kernel/btf/vmlinux"


class Subject:
    """An ELF file or raw BTF. `base` holds the BTF that a kernel module's BTF continues.

    Whatever reads it raises `ElfError` or `BtfError` on a foreign or damaged file.
    """

    def __init__(self, data: bytes, name: str = "<bytes>", base: Subject | None = None) -> None:
        if data and not is_elf_or_btf(data):
            raise ElfError(name, "not an ELF or BTF file")
        self.name = name
        self.elf: ElfFile | None = None
        if not is_btf(data):
            from cfront.elf import file  # pyelftools takes longer to load than raw BTF to read

            self.elf = file.ElfFile(data, name)
        self._data = data
        self._base = base

    @classmethod
    def open(cls, path: AnyPath, flags: Sequence[str] = (), base: Subject | None = None) -> Subject:
        """Read a file. A C file is compiled with `flags` first, and may raise `CompileError`."""
        return cls.of(build(path, flags=flags, full_debug_info=True), base)

    @classmethod
    def of(cls, program: Subject | Program, base: Subject | None = None) -> Subject:
        if isinstance(program, Subject):
            return program
        name, data, _ = build(program, full_debug_info=True)
        if base is None and name != _KERNEL_BTF and name.startswith("/sys/kernel/btf/"):
            base = cls.open(_KERNEL_BTF)
        return cls(data, name, base)

    @property
    def lacks_base(self) -> bool:
        """Whether its BTF is a module's, which cannot be read for want of the kernel's."""
        return is_split(self._btf_data or b"") and self._base_btf is None

    @cached_property
    def btf(self) -> Btf | None:
        data = self._btf_data
        if data is None:
            return None
        if self.lacks_base:
            raise ElfError(self.name, "a module's BTF needs the kernel's: give it with --base-btf")
        btf = Btf(data, self.name, self._base_btf if is_split(data) else None)
        if self._base is not None and btf.base not in (None, self._base.required_btf()):
            distilled.relocate(btf, self._base.required_btf())
        return btf

    @cached_property
    def btf_ext(self) -> BtfExt | None:
        data = self.elf.section_data(".BTF.ext") if self.elf else None
        return None if data is None else BtfExt(data, self.required_btf())

    @cached_property
    def dwarf(self) -> list[Unit]:
        from cfront.elf.dwarf import read_units

        return read_units(self.elf) if self.elf else []

    def required_btf(self) -> Btf:
        if self.btf is None:
            raise ElfError(self.name, "no .BTF section (BPF compilers write it under -g)")
        return self.btf

    def required_elf(self) -> ElfFile:
        if self.elf is None:
            raise ElfError(self.name, "this view needs an ELF file, and this is raw BTF")
        return self.elf

    @cached_property
    def _btf_data(self) -> bytes | None:
        return self.elf.section_data(".BTF") if self.elf else self._data

    @cached_property
    def _base_btf(self) -> Btf | None:
        # A module built out of tree carries the part of the kernel's BTF that it needs.
        if self.elf and (own_base := self.elf.section_data(".BTF.base")):
            return Btf(own_base, self.name)
        return self._base.required_btf() if self._base else None
