"""Read `.BTF.ext`: function info, line info and CO-RE relocations, by code section."""

from __future__ import annotations

import struct
import sys
from array import array
from bisect import bisect_right
from typing import Final, NamedTuple

from cfront.btf.reader import Btf
from cfront.btf.types import BtfError

FIELD_BYTE_OFFSET: Final = 0
FIELD_BYTE_SIZE: Final = 1
FIELD_EXISTS: Final = 2
FIELD_SIGNED: Final = 3
FIELD_LSHIFT_U64: Final = 4
FIELD_RSHIFT_U64: Final = 5
TYPE_ID_LOCAL: Final = 6
TYPE_ID_TARGET: Final = 7
TYPE_EXISTS: Final = 8
TYPE_SIZE: Final = 9
ENUMVAL_EXISTS: Final = 10
ENUMVAL_VALUE: Final = 11
TYPE_MATCHES: Final = 12

# As libbpf's log and llvm-objdump spell them.
RELOCATION_NAMES: Final = (
    "byte_off", "byte_sz", "field_exists", "signed", "lshift_u64", "rshift_u64", "local_type_id",
    "target_type_id", "type_exists", "type_size", "enumval_exists", "enumval_value", "type_matches",
)  # fmt: skip

FIELD_KINDS: Final = frozenset(range(FIELD_RSHIFT_U64 + 1))
ENUMVAL_KINDS: Final = frozenset((ENUMVAL_EXISTS, ENUMVAL_VALUE))
EXISTENCE_KINDS: Final = frozenset((FIELD_EXISTS, TYPE_EXISTS, TYPE_MATCHES, ENUMVAL_EXISTS))

_COLUMN_BITS: Final = 10

LineRow = tuple[int, int, int, int]  # the offset, two strings' offsets, and the line and column


class FuncInfo(NamedTuple):
    section: str
    offset: int  # in bytes from the start of the section, here and below
    type_id: int


class LineInfo(NamedTuple):
    section: str
    offset: int
    file: str
    line: int
    column: int
    text: str


class CoreRelocation(NamedTuple):
    section: str
    offset: int
    type_id: int
    access: str  # such as "0:2:1"
    kind: int


class _Lines:
    """One section's line records. There may be 100,000, so they stay in columns."""

    def __init__(self, columns: list[array[int]]) -> None:
        self._offsets, self._files, self._texts, self._places = columns
        self.count: int = len(self._offsets)
        self._order: list[int] | None = None  # the records that have a line, by offset
        self._ordered_offsets: list[int] = []

    def row(self, number: int) -> LineRow:
        return self._offsets[number], self._files[number], self._texts[number], self._places[number]

    def over(self, start: int, end: int) -> list[LineRow]:
        if self._order is None:
            places, offsets = self._places.tolist(), self._offsets.tolist()
            self._order = [at for at in range(self.count) if places[at] >> _COLUMN_BITS]
            self._order.sort(key=offsets.__getitem__)
            self._ordered_offsets = [offsets[at] for at in self._order]
        last = bisect_right(self._ordered_offsets, end)
        first = last if start == end else bisect_right(self._ordered_offsets, start, 0, last)
        return [self.row(self._order[at]) for at in range(max(first - 1, 0), last)]


class BtfExt:
    """The three tables of a `.BTF.ext` section, in file order. Its strings are in `btf`."""

    def __init__(self, data: bytes, btf: Btf) -> None:
        self.btf = btf
        self._data = data
        self._order = ">" if btf.big_endian else "<"
        magic, version, _, self._header_size = self._unpack("HBBI", 0, len(data))
        if magic != 0xEB9F or version != 1 or not 24 <= self._header_size <= len(data):
            raise self._error("has a damaged header")
        self.functions = [
            FuncInfo(section, offset, type_id)
            for section, columns in self._table(0, 2)
            for offset, type_id in zip(*columns, strict=True)
        ]
        self._lines = [(section, _Lines(columns)) for section, columns in self._table(1, 4)]
        self._lines_by_section = dict(self._lines)
        self.relocations: list[CoreRelocation] = []
        for section, columns in self._table(2, 4):
            for offset, type_id, access, kind in zip(*columns, strict=True):
                if kind > TYPE_MATCHES:
                    raise btf.error(type_id, f"unknown relocation kind {kind}")
                record = (section, offset, type_id, btf.string(access), kind)
                self.relocations.append(CoreRelocation._make(record))
        self._sorted_functions = sorted(self.functions)

    @property
    def lines(self) -> list[LineInfo]:
        return [
            self.line_of(section, lines.row(number))
            for section, lines in self._lines
            for number in range(lines.count)
        ]

    def function_at(self, section: str, offset: int) -> str:
        """The name of the function that holds an instruction, or nothing if none is known."""
        functions = self._sorted_functions
        index = bisect_right(functions, (section, offset + 1)) - 1
        if index < 0 or functions[index].section != section:
            return ""
        return self.btf[functions[index].type_id].name

    def line_at(self, section: str, offset: int) -> LineInfo | None:
        """The last line record at or before an instruction, skipping those for line 0."""
        rows = self.rows_over(section, offset, offset)
        return self.line_of(section, rows[0]) if rows else None

    def rows_over(self, section: str, start: int, end: int) -> list[LineRow]:
        """The line records of the instructions from `start` to `end`, both included, undecoded."""
        lines = self._lines_by_section.get(section)
        return [] if lines is None else lines.over(start, end)

    def line_of(self, section: str, row: LineRow) -> LineInfo:
        offset, file, text, place = row
        line, column = divmod(place, 1 << _COLUMN_BITS)
        return LineInfo(section, offset, self.btf.string(file), line, column, self.btf.string(text))

    def _error(self, problem: str) -> BtfError:
        return BtfError(f"{self.btf.path}: .BTF.ext {problem}")

    def _unpack(self, layout: str, at: int, end: int) -> tuple[int, ...]:
        if at + struct.calcsize(layout) > min(end, len(self._data)):
            raise self._error("is truncated")
        return struct.unpack_from(self._order + layout, self._data, at)

    def _table(self, number: int, words: int) -> list[tuple[str, list[array[int]]]]:
        """One table: each section's name, and a column for each of its records' first `words`."""
        if self._header_size < 16 + 8 * number:  # older headers have no CO-RE table
            return []
        offset, size = self._unpack("II", 8 + 8 * number, self._header_size)
        if size == 0:
            return []
        at = self._header_size + offset
        end = at + size
        (record_size,) = self._unpack("I", at, end)
        if record_size < 4 * words or record_size % 4:
            raise self._error(f"has records of {record_size} bytes")
        at += 4
        sections = []
        while at < end:
            name_offset, count = self._unpack("II", at, end)
            start, at = at + 8, at + 8 + count * record_size
            if at > min(end, len(self._data)):
                raise self._error("is truncated")
            records = array("I", self._data[start:at])
            if self.btf.big_endian != (sys.byteorder == "big"):
                records.byteswap()
            columns = [records[word :: record_size // 4] for word in range(words)]
            sections.append((self.btf.string(name_offset), columns))
        return sections
