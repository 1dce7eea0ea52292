"""A hash table from names to short texts that is read straight from its bytes."""

from __future__ import annotations

from struct import Struct
from typing import TYPE_CHECKING, Final
from zlib import crc32

from cfront.basic.source import decode, encode

if TYPE_CHECKING:
    from collections.abc import Mapping

# Before a tag's name; it cannot start an ordinary one.
TAG_MARK: Final = "."

_SLOTS_PER_NAME: Final = 2
_LOOKUP_COST: Final = 2  # how many names can be read through in the time of one look-up


class Key:
    """A name, made ready to be looked for in many tables."""

    def __init__(self, name: str) -> None:
        self.name: Final = name
        self.line_start: Final = _line_start(name)
        self.hash: Final = crc32(self.line_start)  # the same in every process, as `hash` is not


def _line_start(name: str) -> bytes:
    return encode(name + " ")


def tag_key(name: str) -> Key:
    return Key(TAG_MARK + name)


class NameTable:
    """`lines` is a newline, then "NAME VALUE\\n" for each name.

    `slots` holds where the lines start, in 32 bits, each in the first free slot from its hash on.
    """

    def __init__(self, lines: bytes, slots: bytes) -> None:
        self.lines: Final = lines
        self.slots: Final = slots
        self._slot_count: Final = len(slots) // 4
        self.size: Final = self._slot_count // _SLOTS_PER_NAME

    def get(self, key: Key) -> str | None:
        lines, slot = self.lines, key.hash % self._slot_count
        while start := number_at(self.slots, slot):
            end = start + len(key.line_start)
            if (
                end < len(lines)
                and lines[end - 1] == ord(" ")
                and lines[start:end] == key.line_start
            ):
                start = end
                while lines[end] != ord("\n"):
                    end += 1
                return lines[start:end].decode()
            slot = (slot + 1) % self._slot_count
        return None

    def has(self, name: str) -> bool:
        return self.get(Key(name)) is not None

    def among(self, names: Mapping[str, object]) -> list[str]:
        """Those of the names that are in the table."""
        if self.size > _LOOKUP_COST * len(names):
            return [name for name in names if self.has(name)]
        lines = decode(self.lines).split("\n")
        return [name for name in [line[: line.find(" ")] for line in lines] if name in names]

    def with_values(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for line in decode(self.lines).split("\n"):
            if line and not line.endswith(" "):
                name, _, value = line.partition(" ")
                found[name] = value
        return found


def number_at(data: bytes, place: int) -> int:
    """Of unsigned numbers in 32 bits, little-endian."""
    at = 4 * place
    return ((data[at + 3] * 256 + data[at + 2]) * 256 + data[at + 1]) * 256 + data[at]


def build_table(entries: dict[str, str]) -> NameTable:
    """Values are ASCII, and neither they nor the names hold a space or a newline."""
    count = len(entries) * _SLOTS_PER_NAME + 1
    slots, is_taken = bytearray(4 * count), [False] * count
    put = Struct("<I").pack_into
    pieces = ["\n"]
    start = 1
    for name, value in entries.items():
        line_start = _line_start(name)
        slot = crc32(line_start) % count
        while is_taken[slot]:
            slot = (slot + 1) % count
        is_taken[slot] = True
        put(slots, 4 * slot, start)
        start += len(line_start) + len(value) + 1
        pieces.append(name)
        pieces.append(" ")
        pieces.append(value)
        pieces.append("\n")
    return NameTable(encode("".join(pieces)), bytes(slots))
