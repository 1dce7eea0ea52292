"""An ELF file of either class and byte order: its sections, segments, symbols and relocations."""

import io
import os
import struct
import zlib
from collections import Counter
from functools import cached_property
from typing import Any, Literal, NamedTuple

from elftools.common.utils import struct_parse
from elftools.elf.constants import SH_FLAGS, SHN_INDICES
from elftools.elf.structs import ELFStructs

from cfront.elf.contents import ELF_MAGIC, read_bytes
from cfront.elf.errors import ElfError, reading

MAX_UNCOMPRESSED_SIZE = 1 << 30
_BITS = {b"\1": 32, b"\2": 64}  # by the class byte, which follows the magic
_BYTE_ORDERS: dict[bytes, Literal["little", "big"]] = {b"\1": "little", b"\2": "big"}
_MANY_SEGMENTS = 0xFFFF  # their number is then in section 0
_SPECIAL_SECTIONS = {"SHN_UNDEF": 0, "SHN_ABS": 0xFFF1, "SHN_COMMON": 0xFFF2}


class Section(NamedTuple):
    """A section header. `type` is a name such as "PROGBITS", or a number in hex."""

    number: int
    name: str
    type: str
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int

    @property
    def executable(self) -> bool:
        return bool(self.flags & SH_FLAGS.SHF_EXECINSTR)


class Segment(NamedTuple):
    """A program header. `size` counts the bytes in the file."""

    type: str
    offset: int
    size: int
    alignment: int


class Symbol(NamedTuple):
    """A symbol. One of type "SECTION" bears the name of its section."""

    name: str
    value: int
    size: int
    type: str  # "FUNC", "OBJECT", "NOTYPE", "SECTION", "FILE", ...
    binding: str  # "LOCAL", "GLOBAL", "WEAK"
    visibility: str  # "DEFAULT", "HIDDEN", ...
    section: Section | None  # None when undefined, absolute or common
    defined: bool


class Relocation(NamedTuple):
    """A relocation. With no `addend`, the addend is in the bytes that it applies to."""

    offset: int
    type: int
    symbol: Symbol
    addend: int | None


class ElfFile:
    """An ELF file held in memory. Tables are parsed on first use; any fault is an `ElfError`."""

    def __init__(self, data: bytes, name: str = "<bytes>") -> None:
        self.name = name
        self._data = data
        if not data.startswith(ELF_MAGIC):
            raise ElfError(name, "not an ELF file" if data else "the file is empty")
        header = self.slice(0, 64 if data[4:5] == b"\2" else 52, "the ELF header")
        if data[4:5] not in _BITS or data[5:6] not in _BYTE_ORDERS:
            raise ElfError(name, "damaged ELF header (unknown class or byte order)")
        self.bits, self.byte_order = _BITS[data[4:5]], _BYTE_ORDERS[data[5:6]]
        self.struct_order = "<" if self.byte_order == "little" else ">"
        # pyelftools' layouts without its ELFFile, which takes as long again to import.
        self._layouts = ELFStructs(self.byte_order == "little", self.bits)
        self._layouts.create_basic_structs()
        self._header = self._table(header, self._layouts.Elf_Ehdr)[0]
        self._layouts.create_advanced_structs(self._header["e_type"], self._header["e_machine"])
        self.machine = _constant(self._header["e_machine"])  # "BPF", "X86_64", "AMDGPU", ...
        self.type = _constant(self._header["e_type"])  # "REL", "EXEC", "DYN", "CORE"
        self._has_mips_relocations = self.machine == "MIPS" and self.bits == 64
        self._symbol_tables: dict[int, list[Symbol]] = {}

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "ElfFile":
        return cls(read_bytes(path), os.fspath(path))

    def slice(self, offset: int, size: int, what: str) -> bytes:
        """`size` bytes at `offset`; `what` names them if the file is too short."""
        if offset + size > len(self._data):
            raise ElfError(
                self.name,
                f"truncated: {what} ends at byte {offset + size}, "
                f"but the file has {len(self._data)}",
            )
        return self._data[offset : offset + size]

    @cached_property
    def sections(self) -> list[Section]:
        """Every section by number, the null section included."""
        start, layout = self._header["e_shoff"], self._layouts.Elf_Shdr
        if start == 0:
            return []
        what = "the section table"
        # A count or a name table's number too large for the ELF header is in section 0.
        first = self._table(self.slice(start, layout.sizeof(), what), layout)[0]
        count = self._header["e_shnum"] or first["sh_size"]
        headers = self._table(self.slice(start, count * layout.sizeof(), what), layout)
        names_at = self._header["e_shstrndx"]
        if names_at == SHN_INDICES.SHN_XINDEX:
            names_at = first["sh_link"]
        if names_at >= count:
            raise ElfError(self.name, f"the section names are in missing section {names_at}")
        table = headers[names_at]
        names = self.slice(table["sh_offset"], table["sh_size"], "the table of section names")
        return [
            Section(
                number,
                string_at(names, header["sh_name"]),
                _constant(header["sh_type"]),
                header["sh_flags"],
                header["sh_addr"],
                header["sh_offset"],
                header["sh_size"],
                header["sh_link"],
                header["sh_info"],
                header["sh_addralign"],
            )
            for number, header in enumerate(headers)
        ]

    @cached_property
    def segments(self) -> list[Segment]:
        layout = self._layouts.Elf_Phdr
        count = self._header["e_phnum"]
        if count == _MANY_SEGMENTS and self.sections:
            count = self.sections[0].info
        size = count * layout.sizeof()
        headers = self._table(
            self.slice(self._header["e_phoff"], size, "the segment table"), layout
        )
        return [
            Segment(_constant(h["p_type"]), h["p_offset"], h["p_filesz"], h["p_align"])
            for h in headers
        ]

    def section(self, name: str) -> Section | None:
        """The first section called `name`."""
        return next((section for section in self.sections if section.name == name), None)

    def data(self, section: Section) -> bytes:
        """The bytes that the file stores for `section`: none for .bss and its like."""
        if section.type == "NOBITS":
            return b""
        return self.slice(section.offset, section.size, f"section {section.name}")

    def uncompressed_data(self, section: Section) -> bytes:
        """The contents of a debug section, which compilers and linkers may compress."""
        data = self.data(section)
        if not section.flags & SH_FLAGS.SHF_COMPRESSED:
            return data
        with reading(self.name, f"compressed section {section.name}"):
            stream = io.BytesIO(data)
            header = struct_parse(self._layouts.Elf_Chdr, stream)
            if header["ch_type"] != "ELFCOMPRESS_ZLIB":
                raise ElfError(self.name, f"section {section.name} is compressed, but not by zlib")
            if not 0 < header["ch_size"] <= MAX_UNCOMPRESSED_SIZE:
                limit = MAX_UNCOMPRESSED_SIZE >> 20
                raise ElfError(
                    self.name, f"section {section.name} unpacks to 0 or over {limit} MiB"
                )
            return zlib.decompressobj().decompress(stream.read(), header["ch_size"])

    def section_data(self, name: str) -> bytes | None:
        """The bytes of the first section called `name`, or None if there is none."""
        section = self.section(name)
        return None if section is None else self.data(section)

    @property
    def symbols(self) -> list[Symbol]:
        """The symbol table by number, the null symbol included; empty in a stripped file."""
        table = next((section for section in self.sections if section.type == "SYMTAB"), None)
        return [] if table is None else self._symbols_in(table)

    def relocations(self, section: Section) -> list[Relocation]:
        """The relocations that apply to `section`."""
        found = []
        for table in self._relocation_tables.get(section.number, ()):
            symbols = self._symbols_in(self._linked(table))
            layout, data = self._relocation_layout(table), self.data(table)
            for offset, info, *rest in layout.iter_unpack(
                data[: len(data) - len(data) % layout.size]
            ):
                if self._has_mips_relocations:
                    number, kind = info, rest.pop(0)
                else:
                    number, kind = divmod(info, 1 << (32 if self.bits == 64 else 8))
                if number >= len(symbols):
                    raise ElfError(self.name, f"{table.name} refers to missing symbol {number}")
                found.append(Relocation(offset, kind, symbols[number], rest[0] if rest else None))
        return found

    def relocation_counts(self) -> dict[str, int]:
        """The number of relocations by the name of their table, without parsing them."""
        counts: Counter[str] = Counter()
        for tables in self._relocation_tables.values():
            for table in tables:
                counts[table.name] += table.size // self._relocation_layout(table).size
        return dict(counts)

    def _relocation_layout(self, table: Section) -> struct.Struct:
        """pyelftools' own takes twenty times as long, and debug sections have very many."""
        word = "Q" if self.bits == 64 else "I"
        info = "I3xB" if self._has_mips_relocations else word
        addend = word.lower() if table.type == "RELA" else ""
        return struct.Struct(self.struct_order + word + info + addend)

    @cached_property
    def _relocation_tables(self) -> dict[int, list[Section]]:
        tables: dict[int, list[Section]] = {}
        for section in self.sections:
            if section.type in ("REL", "RELA"):
                tables.setdefault(section.info, []).append(section)
        return tables

    def _symbols_in(self, table: Section) -> list[Symbol]:
        if table.number not in self._symbol_tables:
            names = self.data(self._linked(table))
            entries = self._table(self.data(table), self._layouts.Elf_Sym)
            self._symbol_tables[table.number] = [
                self._symbol(entry, names, position) for position, entry in enumerate(entries)
            ]
        return self._symbol_tables[table.number]

    def _symbol(self, entry: Any, names: bytes, position: int) -> Symbol:
        number = _SPECIAL_SECTIONS.get(entry["st_shndx"], entry["st_shndx"])
        ordinary = number < SHN_INDICES.SHN_LORESERVE
        if number == SHN_INDICES.SHN_XINDEX:
            word = self._large_section_numbers[4 * position : 4 * position + 4]
            number, ordinary = int.from_bytes(word, self.byte_order), True
        section = self.sections[number] if ordinary and 0 < number < len(self.sections) else None
        kind = _constant(entry["st_info"]["type"])
        return Symbol(
            section.name if section and kind == "SECTION" else string_at(names, entry["st_name"]),
            entry["st_value"],
            entry["st_size"],
            kind,
            _constant(entry["st_info"]["bind"]),
            _constant(entry["st_other"]["visibility"]),
            section,
            defined=number != 0,
        )

    @cached_property
    def _large_section_numbers(self) -> bytes:
        """A word for each symbol, in files with more sections than a symbol's own field counts."""
        return b"".join(self.data(s) for s in self.sections if s.type == "SYMTAB_SHNDX")

    def _linked(self, section: Section) -> Section:
        if section.link >= len(self.sections):
            raise ElfError(self.name, f"{section.name} links to missing section {section.link}")
        return self.sections[section.link]

    def _table(self, data: bytes, layout: Any) -> list[Any]:
        """The whole entries in `data`, each parsed by pyelftools' `layout`."""
        stream = io.BytesIO(data)
        with reading(self.name, "table"):
            return [struct_parse(layout, stream) for _ in range(len(data) // layout.sizeof())]


def string_at(table: bytes, offset: int) -> str:
    """The text from `offset` to the next NUL. Bytes that are not UTF-8 survive as surrogates."""
    end = table.find(b"\0", offset)
    return table[offset : end if end >= 0 else None].decode("utf-8", "surrogateescape")


def _constant(value: str | int) -> str:
    """pyelftools' name for a constant without its prefix: "SHT_NOTE" becomes "NOTE"."""
    return value.partition("_")[2] if isinstance(value, str) else hex(value)
