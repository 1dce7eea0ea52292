"""The little that a compile reads and patches in the ELF objects that LLVM has just written.

`cfront.elf` is for any file, but importing it would take a third of a compile's time.
"""

from __future__ import annotations

import struct
from typing import Final

_SECTION: Final = "IIQQQQIIQQ"
_SECTION_SIZE: Final = 64
_SIZE_FIELD: Final = 32
_SYMBOL: Final = "IBBHQQ"
_SYMBOL_SIZE: Final = 24
_RELOCATION_SIZE: Final = 16
_SHT_SYMTAB, _SHT_NOBITS, _SHT_REL = 2, 8, 9
_SHF_EXECINSTR: Final = 4
_STT_SECTION: Final = 3


class Section:
    def __init__(self, number: int, header_at: int, header: tuple[int, ...]) -> None:
        self.number: Final = number
        self.header_at: Final = header_at
        self.name, self.type, flags, _, self.start, size, self.link, self.info, _, _ = header
        self.end: Final = self.start + (0 if self.type == _SHT_NOBITS else size)
        self.is_code: Final = bool(flags & _SHF_EXECINSTR)


class Relocation:
    def __init__(self, offset: int, info: int) -> None:
        self.offset = offset
        self.symbol, self.type = divmod(info, 1 << 32)


class ObjectFile:
    def __init__(self, data: bytes) -> None:
        self.data: Final = bytearray(data)
        self.big_endian: Final = data[5] == 2
        self._order: Final = ">" if self.big_endian else "<"
        (table,) = self.read("Q", 0x28)
        # A count that does not fit the file's header is in the first section's.
        count = self.read("H", 0x3C)[0] or self.read("Q", table + _SIZE_FIELD)[0]
        places = enumerate(range(table, table + count * _SECTION_SIZE, _SECTION_SIZE))
        self.sections: Final = [Section(n, at, self.read(_SECTION, at)) for n, at in places]
        self._symbols: Final = next(s for s in self.sections if s.type == _SHT_SYMTAB)
        self._relocations: Final = {s.info: s for s in self.sections if s.type == _SHT_REL}

    def read(self, layout: str, at: int) -> tuple[int, ...]:
        return struct.unpack_from(self._order + layout, self.data, at)

    def write(self, layout: str, at: int, *values: int) -> None:
        struct.pack_into(self._order + layout, self.data, at, *values)

    def string(self, at: int) -> bytes:
        return bytes(self.data[at : self.data.index(0, at)])

    def section(self, name: bytes) -> Section | None:
        # LLVM keeps the names of sections and of symbols in one table.
        strings = self.sections[self._symbols.link].start
        return next((s for s in self.sections if self.string(strings + s.name) == name), None)

    def undefined_symbols(self) -> list[bytes]:
        strings = self.sections[self._symbols.link].start
        rows = self._rows(_SYMBOL, self._symbols)[1:]
        return [self.string(strings + name) for name, _, _, section, _, _ in rows if not section]

    def stands_for(self, symbol: int, section: Section) -> bool:
        """Whether a symbol is the one that stands for the section itself."""
        _, info, _, number, _, _ = self.read(_SYMBOL, self._symbols.start + symbol * _SYMBOL_SIZE)
        return info & 0xF == _STT_SECTION and number == section.number

    def relocations(self, section: Section) -> list[Relocation]:
        table = self._relocations.get(section.number)
        return [Relocation(*row) for row in self._rows("QQ", table)] if table else []

    def replace_relocations(self, section: Section, relocations: list[Relocation]) -> None:
        """There may be fewer than before, but not more."""
        table = self._relocations.get(section.number)
        if table:
            for index, relocation in enumerate(relocations):
                info = relocation.symbol << 32 | relocation.type
                self.write("QQ", table.start + index * _RELOCATION_SIZE, relocation.offset, info)
            self.write("Q", table.header_at + _SIZE_FIELD, len(relocations) * _RELOCATION_SIZE)

    def _rows(self, layout: str, table: Section) -> list[tuple[int, ...]]:
        return list(struct.iter_unpack(self._order + layout, self.data[table.start : table.end]))
