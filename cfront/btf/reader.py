"""Read BTF: find where each type starts, then decode a type only when it is asked for."""

from __future__ import annotations

import struct
import sys
from array import array
from typing import Final

from cfront.btf import types
from cfront.btf.types import BtfError, BtfType, Enumerator, Member

MAX_BTF_BYTES: Final = 64 << 20  # a kernel's BTF is about 6 MiB
MAX_TYPES: Final = 0xFFFFF  # the kernel's own limit
MAX_DEPTH: Final = 128  # of a chain of typedefs, qualifiers, pointers or nested records

_HEADER_BYTES: Final = 24
_MAGIC_LITTLE: Final = b"\x9f\xeb"
_MAGIC_BIG: Final = b"\xeb\x9f"

# By kind: the 32-bit words of a record's fixed part, and those of each of its `vlen` entries.
_FIXED_WORDS: Final = [0, 4, 3, 6, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 4, 3, 3, 4, 3, 3]
_ENTRY_WORDS: Final = [0, 0, 0, 0, 3, 3, 2, 0, 0, 0, 0, 0, 0, 2, 0, 3, 0, 0, 0, 3]


def is_btf(data: bytes) -> bool:
    """Whether `data` starts as raw BTF does, in either byte order."""
    return data[:2] in (_MAGIC_LITTLE, _MAGIC_BIG)


def _signed(value: int, bits: int) -> int:
    return value - (1 << bits) if value >> (bits - 1) else value


class Btf:
    """The types of a raw BTF file or a `.BTF` section. Ids run from 1 to `end_id - 1`; 0 is void.

    Split BTF, such as a module's, continues the ids and strings of `base`. Every method raises
    BtfError on damaged input.
    """

    def __init__(self, data: bytes, path: str = "<btf>", base: Btf | None = None) -> None:
        self.path = path
        self.base = base
        self.big_endian = data[:2] == _MAGIC_BIG
        self.first_id: int = base.end_id if base is not None else 1
        self._first_string: int = base._end_string if base is not None else 0
        type_bytes, strings = _split_sections(data, path)
        self._strings: bytes = strings
        self._end_string: int = self._first_string + len(strings)
        words = array("I", type_bytes)
        if self.big_endian != (sys.byteorder == "big"):
            words.byteswap()
        self._words: array[int] = words
        self._starts: list[int] = _find_starts(words, path, self.first_id)
        self.end_id: int = self.first_id + len(self._starts)
        self._decoded: dict[int, BtfType] = {}
        self._by_name: dict[bytes, list[int]] | None = None
        self._pointer_size = 0
        if base is None and strings[:1] != b"\0":
            raise BtfError(f"{path}: this is split BTF, such as a module's, and needs its base")
        if base is not None and base.big_endian != self.big_endian:
            raise BtfError(f"{path}: byte order differs from that of its base {base.path}")

    def error(self, type_id: int, problem: str) -> BtfError:
        """An error to raise about one type."""
        return BtfError(f"{self.path}: type {type_id}: {problem}")

    def __getitem__(self, type_id: int) -> BtfType:
        found = self._decoded.get(type_id)
        if found is None:
            found = self._decoded[type_id] = self._decode(type_id)
        return found

    def ids(self) -> range:
        """This file's own type ids, without its base's."""
        return range(self.first_id, self.end_id)

    def kind_of(self, type_id: int) -> int:
        """A valid id's kind, without decoding the type."""
        if type_id < self.first_id:
            return self.base.kind_of(type_id) if self.base is not None else types.VOID
        return (self._words[self._starts[type_id - self.first_id] + 1] >> 24) & 0x7F

    def ids_of_kind(self, kind: int) -> list[int]:
        """This file's own types of one kind."""
        words = self._words
        first = self.first_id
        return [
            first + index
            for index, start in enumerate(self._starts)
            if (words[start + 1] >> 24) & 0x7F == kind
        ]

    def find(self, name: str, kind: int | None = None) -> list[int]:
        """The ids of the types called `name`, in rising order, the base's included."""
        if self._by_name is None:
            self._by_name = self._index_names()
        own = self._by_name.get(name.encode("utf-8", "surrogateescape"), [])
        found = [type_id for type_id in own if kind is None or self.kind_of(type_id) == kind]
        return found if self.base is None else self.base.find(name, kind) + found

    def string(self, offset: int) -> str:
        """The string at `offset`. Bytes that are not UTF-8 become lone surrogates."""
        if offset >= self._end_string:
            raise BtfError(f"{self.path}: string offset {offset} is out of range")
        return self._string_bytes(offset).decode("utf-8", "surrogateescape")

    def strip(self, type_id: int) -> BtfType:
        """The type behind any typedefs, qualifiers and type tags."""
        current = self[type_id]
        for _ in range(MAX_DEPTH):
            if current.kind != types.TYPEDEF and current.kind not in types.MODIFIERS:
                return current
            current = self[current.type]
        raise self.too_deep(type_id)

    def too_deep(self, type_id: int) -> BtfError:
        """The error for a walk from `type_id` that went past MAX_DEPTH."""
        return self.error(type_id, f"refers to itself or nests more than {MAX_DEPTH} deep")

    def size_of(self, type_id: int) -> int | None:
        """The size in bytes, or None for void, functions and forward declarations."""
        count = 1
        current = self.strip(type_id)
        for _ in range(MAX_DEPTH):
            if current.kind in types.SIZED:
                return count * current.size
            if current.kind == types.PTR:
                return count * self.pointer_size()
            if current.kind == types.ARRAY:
                count *= current.count
            elif current.kind != types.VAR:
                return None
            current = self.strip(current.type)
        raise self.too_deep(type_id)

    def pointer_size(self) -> int:
        """BTF does not record it: it is the size of `long`, or 8 if there is no such type."""
        if not self._pointer_size:
            self._pointer_size = self._size_of_long()
        return self._pointer_size

    def _size_of_long(self) -> int:
        if self.base is not None:
            return self.base.pointer_size()
        for type_id in self.ids():
            if self.kind_of(type_id) == types.INT:
                integer = self[type_id]
                if integer.size in (4, 8) and integer.name.split().count("long") == 1:
                    return integer.size
        return 8

    def _string_bytes(self, offset: int) -> bytes:
        if self.base is not None and offset < self._first_string:
            return self.base._string_bytes(offset)
        start = offset - self._first_string
        return self._strings[start : self._strings.find(b"\0", start)]

    def _index_names(self) -> dict[bytes, list[int]]:
        by_name: dict[bytes, list[int]] = {}
        words = self._words
        for type_id, start in enumerate(self._starts, self.first_id):
            offset = words[start]
            if offset:
                self._check_name(type_id, offset)
                by_name.setdefault(self._string_bytes(offset), []).append(type_id)
        return by_name

    def _check_name(self, type_id: int, offset: int) -> None:
        if offset >= self._end_string:
            raise self.error(type_id, f"name offset {offset} is out of range")

    def _name(self, type_id: int, offset: int) -> str:
        self._check_name(type_id, offset)
        return self.string(offset)

    def _reference(self, type_id: int, referenced: int) -> int:
        if referenced >= self.end_id:
            raise self.error(type_id, f"refers to type {referenced}, which does not exist")
        return referenced

    def _decode(self, type_id: int) -> BtfType:
        if type_id == 0:
            return BtfType(0, types.VOID, "")
        if type_id < 0 or type_id >= self.end_id:
            raise self.error(type_id, "does not exist")
        if self.base is not None and type_id < self.first_id:
            return self.base[type_id]
        words = self._words
        start = self._starts[type_id - self.first_id]
        info = words[start + 1]
        kind = (info >> 24) & 0x7F
        vlen = info & 0xFFFFFF
        result = BtfType(type_id, kind, self._name(type_id, words[start]), info >> 31 != 0)
        if kind in types.SIZED:
            result.size = words[start + 2]
        elif kind != types.FWD and kind != types.ARRAY:
            result.type = self._reference(type_id, words[start + 2])
        if kind == types.FUNC:
            result.linkage = vlen
        step = _ENTRY_WORDS[kind]
        if step:
            for entry in range(start + 3, start + 3 + vlen * step, step):
                self._decode_entry(result, entry)
        elif _FIXED_WORDS[kind] > 3:
            self._decode_tail(result, start + 3)
        return result

    def _decode_tail(self, result: BtfType, at: int) -> None:
        word = self._words[at]
        if result.kind == types.INT:
            result.encoding = (word >> 24) & 0xF
            result.bit_offset = (word >> 16) & 0xFF
            result.bit_size = word & 0xFF
        elif result.kind == types.ARRAY:
            result.type = self._reference(result.id, word)
            result.index_type = self._reference(result.id, self._words[at + 1])
            result.count = self._words[at + 2]
        elif result.kind == types.VAR:
            result.linkage = word
        else:
            result.component = _signed(word, 32)

    def _decode_entry(self, result: BtfType, at: int) -> None:
        words = self._words
        kind = result.kind
        if kind == types.DATASEC:
            variable = self._reference(result.id, words[at])
            result.members.append(Member("", variable, words[at + 1] * 8, words[at + 2] * 8))
            return
        name = self._name(result.id, words[at])
        if kind in types.ENUMS:
            wide = kind == types.ENUM64
            value = words[at + 1] | (words[at + 2] << 32 if wide else 0)
            if result.kind_flag:
                value = _signed(value, 64 if wide else 32)
            result.enumerators.append(Enumerator(name, value))
            return
        member = Member(name, self._reference(result.id, words[at + 1]))
        if kind != types.FUNC_PROTO:
            place = words[at + 2]
            member.bit_offset = place & 0xFFFFFF if result.kind_flag else place
            member.bit_size = place >> 24 if result.kind_flag else 0
        result.members.append(member)


def _split_sections(data: bytes, path: str) -> tuple[bytes, bytes]:
    """Check the header, and return the type section and the string section."""
    if not is_btf(data):
        raise BtfError(f"{path}: not BTF: wrong magic number")
    if len(data) > MAX_BTF_BYTES:
        raise BtfError(f"{path}: BTF is larger than the limit of {MAX_BTF_BYTES >> 20} MiB")
    if len(data) < _HEADER_BYTES:
        raise BtfError(f"{path}: BTF header is truncated")
    if data[2] != 1:
        raise BtfError(f"{path}: BTF version {data[2]} is not supported")
    order = ">" if data[:2] == _MAGIC_BIG else "<"
    header, type_at, type_size, string_at, string_size = struct.unpack_from(order + "5I", data, 4)
    if header < _HEADER_BYTES or type_size % 4:
        raise BtfError(f"{path}: BTF header is damaged")
    if header + max(type_at + type_size, string_at + string_size) > len(data):
        raise BtfError(f"{path}: BTF is truncated")
    strings = data[header + string_at : header + string_at + string_size]
    if strings[-1:] not in (b"", b"\0"):
        raise BtfError(f"{path}: BTF's last string is not terminated")
    return data[header + type_at : header + type_at + type_size], strings


def _find_starts(words: array[int], path: str, first_id: int) -> list[int]:
    """The index in `words` of each type record."""
    starts: list[int] = []
    fixed_words = _FIXED_WORDS
    entry_words = _ENTRY_WORDS
    at = 0
    end = len(words)
    while at + 3 <= end:
        info = words[at + 1]
        kind = (info >> 24) & 0x7F
        if kind == 0 or kind > types.ENUM64:
            raise BtfError(f"{path}: type {first_id + len(starts)}: unknown kind {kind}")
        starts.append(at)
        at += fixed_words[kind] + entry_words[kind] * (info & 0xFFFFFF)
    if at != end:
        cut_id = first_id + len(starts) - (1 if at > end else 0)
        raise BtfError(f"{path}: type {cut_id}: runs past the end of the type section")
    if len(starts) > MAX_TYPES:
        raise BtfError(f"{path}: BTF has more than the limit of {MAX_TYPES} types")
    return starts
