"""DWARF sections with their relocations, and a cursor that reads DWARF's primitive values."""

from collections.abc import Callable
from typing import Final, Literal, NamedTuple

from cfront.elf.errors import ElfError
from cfront.elf.file import ElfFile, string_at

_NEEDED = {
    ".debug_info",
    ".debug_types",
    ".debug_abbrev",
    ".debug_str",
    ".debug_line_str",
    ".debug_str_offsets",
}
_MAX_LEB_BYTES = 19  # enough for 128 bits

# How to step over a value whose size is not fixed.
LEB: Final = -1
STRING: Final = -2
BLOCK: Final = -3  # behind its length as a LEB; one less for each byte of a length of fixed size


class DamagedDwarf(Exception):
    """What is wrong with the bytes of a debug section."""


class DebugSection(NamedTuple):
    """All sections of one name, joined as a linker would join them."""

    data: bytes
    byte_order: Literal["little", "big"]
    # By position: a symbol's value, and the addend unless that is in `data`.
    relocations: dict[int, tuple[int, int | None]]


def debug_sections(elf: ElfFile) -> dict[str, DebugSection]:
    """The sections that hold entries and their strings, by name."""
    if elf.section(".zdebug_info"):
        raise ElfError(elf.name, "the DWARF is in the obsolete .zdebug format")
    # An object that holds both halves of split DWARF has its types in the .dwo half.
    suffix = ".dwo" if elf.section(".debug_info.dwo") else ""
    names = {name + suffix: name for name in _NEEDED}
    sections = [section for section in elf.sections if section.name in names]
    contents = {section.name: bytearray() for section in sections}
    starts = {}
    for section in sections:
        starts[section.number] = len(contents[section.name])
        contents[section.name] += elf.uncompressed_data(section)
    joined = {
        names[name]: DebugSection(bytes(data), elf.byte_order, {})
        for name, data in contents.items()
    }
    for section in sections if elf.type == "REL" else ():
        relocations = joined[names[section.name]].relocations
        for offset, _, symbol, addend in elf.relocations(section):
            start = starts.get(symbol.section.number, 0) if symbol.section else 0
            relocations[starts[section.number] + offset] = start + symbol.value, addend
    return joined


class Cursor:
    """A position in a section. Reading past the end raises `DamagedDwarf`."""

    def __init__(self, section: DebugSection, position: int = 0) -> None:
        self.data, self._byte_order, self._relocations = section
        self.position = position

    def take(self, size: int) -> bytes:
        start = self.position
        self.position += size
        if self.position > len(self.data):
            raise DamagedDwarf(f"the value at {start:#x} runs past the end of its section")
        return self.data[start : self.position]

    def unsigned(self, size: int) -> int:
        return int.from_bytes(self.take(size), self._byte_order)

    def offset(self, size: int) -> int:
        """An offset into another section.

        Every machine relocates those as symbol plus addend, so the relocation's type is not needed.
        """
        symbol, addend = self._relocations.get(self.position, (0, None))
        stored = self.unsigned(size)
        return symbol + (stored if addend is None else addend)

    def uleb(self) -> int:
        if self.position < len(self.data) and self.data[self.position] < 0x80:
            self.position += 1
            return self.data[self.position - 1]
        value = 0
        for shift in range(0, 7 * _MAX_LEB_BYTES, 7):
            byte = self.take(1)[0]
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        raise DamagedDwarf(f"the number before {self.position:#x} is too long")

    def find_entries(
        self, end: int, layout_of: Callable[[int], tuple[bool, list[int]]]
    ) -> list[int]:
        """The offsets of the wanted entries before `end`, found without decoding any.

        `layout_of` says of an abbreviation's code whether it is wanted, and its values' sizes.
        """
        layouts: dict[int, tuple[bool, list[int]]] = {0: (False, [])}
        found = []
        while self.position < end:
            start, code = self.position, self.uleb()
            if code not in layouts:
                layouts[code] = layout_of(code)
            is_wanted, sizes = layouts[code]
            if is_wanted:
                found.append(start)
            for size in sizes:
                if size == LEB:
                    self.uleb()
                elif size == STRING:
                    self.string()
                else:
                    if size < 0:
                        size = self.uleb() if size == BLOCK else self.unsigned(BLOCK - size)
                    self.position += size
        return found

    def sleb(self) -> int:
        start = self.position
        value = self.uleb()
        sign = 1 << (7 * (self.position - start) - 1)
        return (value ^ sign) - sign

    def string(self) -> str:
        start = self.position
        self.position = self.data.find(b"\0", start) + 1
        if not self.position:
            raise DamagedDwarf(f"the string at {start:#x} runs past the end of its section")
        return string_at(self.data, start)
