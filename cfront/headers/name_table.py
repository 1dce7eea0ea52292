"""A hash table from names to short texts that is read straight from its bytes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Final
from zlib import crc32

from cfront.basic.source import decode, encode

# Before a tag's name; it cannot start an ordinary one.
TAG_MARK: Final = "."

_NAMES_PER_BUCKET: Final = 32
_LOOKUP_COST: Final = 2  # how many names can be read through in the time of one look-up


def tag_key(name: str) -> bytes:
    return encode(TAG_MARK + name)


class NameTable:
    """`lines` holds "\\nNAME VALUE" for each name, bucket by bucket; `starts` finds a bucket."""

    def __init__(self, lines: bytes, starts: bytes) -> None:
        self.lines: Final = lines
        self.starts: Final = starts
        self._buckets: Final = len(starts) // 4 - 1
        self.rough_size: Final = self._buckets * _NAMES_PER_BUCKET

    def get(self, name: bytes) -> bytes | None:
        bucket = crc32(name) % self._buckets
        found = self.lines.find(b"\n" + name + b" ", self._start(bucket), self._start(bucket + 1))
        if found < 0:
            return None
        start = found + len(name) + 2
        return self.lines[start : self.lines.index(b"\n", start)]

    def among(self, names: Mapping[str, object]) -> list[str]:
        """Those of the names that are in the table."""
        if self.rough_size > _LOOKUP_COST * len(names):
            return [name for name in names if self.get(encode(name)) is not None]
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


def build_table(entries: dict[bytes, bytes], words: Iterable[bytes] = ()) -> NameTable:
    """`words` that are not among the entries get an empty value."""
    bare = [word for word in words if word not in entries]
    count = (len(entries) + len(bare)) // _NAMES_PER_BUCKET + 1
    valued: list[list[bytes]] = [[b""] for _ in range(count)]
    plain: list[list[bytes]] = [[] for _ in range(count)]
    for name, value in entries.items():
        valued[crc32(name) % count].append(name + b" " + value)
    for word in bare:
        plain[crc32(word) % count].append(word)
    texts: list[bytes] = []
    starts = [bytes(4)]
    total = 0
    for bucket in range(count):
        text = b"\n".join(valued[bucket])
        if plain[bucket]:
            text += b"\n" + b" \n".join(plain[bucket]) + b" "
        texts.append(text)
        total += len(text)
        starts.append(total.to_bytes(4, "little"))
    texts.append(b"\n")
    return NameTable(b"".join(texts), b"".join(starts))
