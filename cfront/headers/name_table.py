"""A hash table from names to short texts that is read straight from its bytes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.basic.source import decode, encode

if TYPE_CHECKING:
    from collections.abc import Mapping

# Before a tag's name; it cannot start an ordinary one.
TAG_MARK: Final = "."

_NAMES_PER_BUCKET: Final = 16
_LOOKUP_COST: Final = 3  # how many names can be read through in the time of one look-up


class Key:
    """A name, made ready to be looked for in many tables."""

    def __init__(self, name: str) -> None:
        self.name: Final = name
        self.hash: Final = _hash(name)
        self.line_start: Final = encode(f"\n{name} ")


def tag_key(name: str) -> Key:
    return Key(TAG_MARK + name)


def _hash(name: str) -> int:
    """The same in every process, as `hash` is not. A few letters spread real names well enough."""
    size = len(name)
    if size < 3:
        return size
    ends = ((ord(name[size - 1]) * 61 + ord(name[size - 2])) * 61 + ord(name[size - 3])) * 61
    middle = (ord(name[size >> 2]) * 67 + ord(name[size >> 1])) * 67 + ord(name[size * 3 >> 2])
    return ends + middle * 29 + ord(name[1]) * 7919 + size * 1009


class NameTable:
    """`lines` holds "\\nNAME VALUE" for each name, bucket by bucket; `starts` finds a bucket."""

    def __init__(self, lines: bytes, starts: bytes) -> None:
        self.lines: Final = lines
        self.starts: Final = starts
        self._buckets: Final = len(starts) // 4 - 1
        self.rough_size: Final = self._buckets * _NAMES_PER_BUCKET

    def get(self, key: Key) -> str | None:
        bucket = key.hash % self._buckets
        found = self.lines.find(key.line_start, self._start(bucket), self._start(bucket + 1))
        if found < 0:
            return None
        start = found + len(key.line_start)
        return self.lines[start : self.lines.find(b"\n", start)].decode()

    def has(self, name: str) -> bool:
        return self.get(Key(name)) is not None

    def among(self, names: Mapping[str, object]) -> list[str]:
        """Those of the names that are in the table."""
        if self.rough_size > _LOOKUP_COST * len(names):
            return [name for name in names if self.has(name)]
        lines = decode(self.lines).split("\n")
        return [name for name in [line.partition(" ")[0] for line in lines] if name in names]

    def with_values(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for line in decode(self.lines).split("\n"):
            if line and not line.endswith(" "):
                name, _, value = line.partition(" ")
                found[name] = value
        return found

    def _start(self, bucket: int) -> int:
        starts, at = self.starts, 4 * bucket
        return starts[at] | starts[at + 1] << 8 | starts[at + 2] << 16 | starts[at + 3] << 24


def build_table(entries: dict[str, str]) -> NameTable:
    count = len(entries) // _NAMES_PER_BUCKET | 1
    buckets: list[list[str]] = [[] for _ in range(count)]
    for name, value in entries.items():
        buckets[_hash(name) % count].append(f"\n{name} {value}")
    texts = [encode("".join(bucket)) for bucket in buckets]
    starts = [bytes(4)]
    total = 0
    for text in texts:
        total += len(text)
        starts.append(total.to_bytes(4, "little"))
    texts.append(b"\n")
    return NameTable(b"".join(texts), b"".join(starts))
