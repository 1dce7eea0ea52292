"""A hash table from names to short texts that is read straight from its bytes."""

from __future__ import annotations

from array import array
from collections.abc import Mapping
from typing import Final
from zlib import crc32

from cfront.basic.source import decode, encode

_NAMES_PER_BUCKET: Final = 16
_LOOKUP_COST: Final = 2  # how many names can be read through in the time of one look-up


class NameTable:
    """`lines` holds "\\nNAME VALUE" for each name, bucket by bucket; `starts` finds a bucket."""

    def __init__(self, lines: bytes, starts: array[int]) -> None:
        self.lines: Final = lines
        self.starts: Final = starts
        self._buckets: Final = len(starts) - 1
        self.rough_size: Final = self._buckets * _NAMES_PER_BUCKET

    def get(self, name: bytes) -> bytes | None:
        bucket = crc32(name) % self._buckets
        found = self.lines.find(b"\n" + name + b" ", self.starts[bucket], self.starts[bucket + 1])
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

    def names_with_values(self) -> list[bytes]:
        lines = self.lines.split(b"\n")
        return [line[: line.index(b" ")] for line in lines if line and not line.endswith(b" ")]


def build_table(entries: dict[bytes, bytes]) -> NameTable:
    count = len(entries) // _NAMES_PER_BUCKET + 1
    buckets: list[list[bytes]] = [[] for _ in range(count)]
    for name, value in entries.items():
        buckets[crc32(name) % count].extend((b"\n", name, b" ", value))
    texts = [b"".join(bucket) for bucket in buckets]
    starts = array("q", [0])
    total = 0
    for text in texts:
        total += len(text)
        starts.append(total)
    return NameTable(b"".join(texts) + b"\n", starts)
