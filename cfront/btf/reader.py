"""Read BTF: find where each type starts, then decode a type only when it is asked for."""

from __future__ import annotations

import struct
import sys
from array import array
from bisect import bisect_right
from typing import Final

from cfront.btf import types
from cfront.btf.types import BtfError, BtfType, Enumerator, Member

MAX_BTF_BYTES: Final = 64 << 20  # a kernel's BTF is about 6 MiB
MAX_TYPES: Final = 0xFFFFF  # the kernel's own limit
MAX_DEPTH: Final = 128  # of a chain of typedefs, qualifiers, pointers or nested records

_HEADER_BYTES: Final = 24
_MAGIC_LITTLE: Final = b"\x9f\xeb"
_MAGIC_BIG: Final = b"\xeb\x9f"
_LAYOUT_HEADER_BYTES: Final = 32  # a header this long also places the layout section
_WITHOUT_KIND_FLAG: Final = bytes(range(128)) * 2
_PLAIN_BYTES: Final = bytes([0, *range(0x20, 0x7F)]).translate(None, b'"\\')
_KNOWN_KINDS: Final = bytes([min(kind, types.UNKNOWN) for kind in range(256)])

# By kind: the 32-bit words of a record's fixed part, and those of each of its `vlen` entries.
_FIXED_WORDS: Final = [0, 4, 3, 6, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 4, 3, 3, 4, 3, 3, 3]
_ENTRY_WORDS: Final = [0, 0, 0, 0, 3, 3, 2, 0, 0, 0, 0, 0, 0, 2, 0, 3, 0, 0, 0, 3, 0]


def is_btf(data: bytes) -> bool:
    """Whether `data` starts as raw BTF does, in either byte order."""
    return data[:2] in (_MAGIC_LITTLE, _MAGIC_BIG)


def is_split(data: bytes) -> bool:
    """Whether raw BTF continues a base. Only a base's strings start with the empty one."""
    try:
        return _split_sections(data, "")[1][:1] != b"\0"
    except BtfError:
        return False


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
        type_bytes, strings, layout = _split_sections(data, path)
        self._strings: bytes = strings
        # Slicing text is several times quicker than decoding each name.
        self._ascii: str = strings.decode() if strings.isascii() else ""
        self._end_string: int = self._first_string + len(strings)
        words = array("I", type_bytes)
        if self.big_endian != (sys.byteorder == "big"):
            words.byteswap()
        self._words: array[int] = words
        self._type_bytes: bytes = type_bytes
        # One byte for each word: where that word is a type's `info`, the byte holds its kind.
        high_bytes = type_bytes[0 if self.big_endian else 3 :: 4].translate(_WITHOUT_KIND_FLAG)
        self._layout: bytes = layout
        if base is not None and len(base._layout) > len(layout):
            self._layout = base._layout
        self._starts: list[int] = _find_starts(words, high_bytes, self._layout, path, self.first_id)
        kinds = bytes([high_bytes[start + 1] for start in self._starts])
        self._kinds: bytes = kinds.translate(_KNOWN_KINDS)
        self.end_id: int = self.first_id + len(self._starts)
        self._decoded: dict[int, BtfType] = {}
        self._names: dict[int, dict[str, list[int]]] = {}
        self._pointer_size = 0
        self._string_base = base
        self._base_ids: list[int] = []  # after `move_onto`: by each id of the first base
        if base is None and strings[:1] != b"\0":
            raise BtfError(f"{path}: this is split BTF, such as a module's, and needs its base")
        if base is not None and base.big_endian != self.big_endian:
            raise BtfError(f"{path}: byte order differs from that of its base {base.path}")

    def move_onto(self, base: Btf, base_ids: list[int]) -> None:
        """Continue another base. `base_ids` gives its type for each id of the present one."""
        self.end_id += base.end_id - self.first_id
        self.first_id = base.end_id
        self.base = base
        self._base_ids = base_ids
        self._decoded = {}
        self._names = {}
        self._pointer_size = 0

    def error(self, type_id: int, problem: str) -> BtfError:
        """An error to raise about one type."""
        return BtfError(f"{self.path}: type {type_id}: {problem}")

    def __getitem__(self, type_id: int) -> BtfType:
        found = self._decoded.get(type_id)
        if found is None:
            found = self._decoded[type_id] = self.decode(type_id)
        return found

    def ids(self) -> range:
        """This file's own type ids, without its base's."""
        return range(self.first_id, self.end_id)

    def kind_of(self, type_id: int) -> int:
        """A valid id's kind, without decoding the type."""
        if type_id < self.first_id:
            return self.base.kind_of(type_id) if self.base is not None else types.VOID
        return self._kinds[type_id - self.first_id]

    def ids_of_kind(self, kind: int) -> list[int]:
        """This file's own types of one kind."""
        found: list[int] = []
        index = self._kinds.find(kind)
        while index >= 0:
            found.append(self.first_id + index)
            index = self._kinds.find(kind, index + 1)
        return found

    def of_kind(self, kind: int) -> list[BtfType]:
        return [self[type_id] for type_id in self.ids_of_kind(kind)]

    def name_of(self, type_id: int) -> str:
        """A valid id's name, without decoding the type."""
        if type_id < self.first_id:
            return self.base.name_of(type_id) if self.base is not None else ""
        return self._name(type_id, self._words[self._starts[type_id - self.first_id]])

    def wrapped_by(self, type_id: int) -> int:
        """The `type` of a valid pointer, array, typedef, qualifier or tag, without decoding it."""
        if self.base is not None and type_id < self.first_id:
            return self.base.wrapped_by(type_id)
        at = self._starts[type_id - self.first_id] + (
            3 if self.kind_of(type_id) == types.ARRAY else 2
        )
        return self._reference(type_id, self._words[at])

    def enumerator_names(self, type_id: int) -> list[str]:
        """The names in one of this file's own enums, without decoding the type."""
        words = self._words
        start = self._starts[type_id - self.first_id]
        step = _ENTRY_WORDS[self.kind_of(type_id)]
        end = start + 3 + step * (words[start + 1] & 0xFFFFFF)
        return [self._name(type_id, offset) for offset in words[start + 3 : end : step]]

    def names(self, kind: int) -> dict[str, list[int]]:
        """This file's own named types of one kind: the ids under each name."""
        table = self._names.get(kind)
        if table is None:
            table = {}
            for type_id in self.ids_of_kind(kind):
                name = self.name_of(type_id)
                if name in table:
                    table[name].append(type_id)
                elif name:
                    table[name] = [type_id]
            self._names[kind] = table
        return table

    def find(self, name: str, kind: int | None = None) -> list[int]:
        """The ids of the types called `name`, in rising order, the base's included."""
        found = self.base.find(name, kind) if self.base is not None else []
        for wanted in range(1, types.ENUM64 + 1) if kind is None else range(kind, kind + 1):
            found += self.names(wanted).get(name, [])
        return sorted(found)

    def referrers(self, type_id: int) -> list[int]:
        """The types of a file with no base that refer to `type_id`, each as often as it does."""
        found: list[int] = []
        # Searching the bytes leaves only a few candidates to decode.
        pattern = type_id.to_bytes(4, "big" if self.big_endian else "little")
        previous = 0
        at = self._type_bytes.find(pattern)
        while at >= 0:
            candidate = self.first_id + bisect_right(self._starts, at // 4) - 1
            if at % 4 == 0 and candidate != previous:
                found += [candidate] * self[candidate].references().count(type_id)
                previous = candidate
            at = self._type_bytes.find(pattern, at + 1)
        return found

    def string(self, offset: int) -> str:
        """The string at `offset`. Bytes that are not UTF-8 become lone surrogates."""
        if offset >= self._end_string:
            raise BtfError(f"{self.path}: string offset {offset} is out of range")
        if self._string_base is not None and offset < self._first_string:
            return self._string_base.string(offset)
        start = offset - self._first_string
        if self._ascii:
            return self._ascii[start : self._ascii.find("\0", start)]
        end = self._strings.find(0, start)
        return self._strings[start:end].decode("utf-8", "surrogateescape")

    def has_only_plain_names(self) -> bool:
        """Whether all strings, the base's too, are ASCII that needs no escape in C or JSON."""
        base = self._string_base
        is_plain = not self._strings.translate(None, _PLAIN_BYTES)
        return is_plain and (base is None or base.has_only_plain_names())

    def has_string(self, text: str) -> bool:
        """Whether anything in this file is called `text`, without decoding any type."""
        # With the final NUL in the pattern, the search could not skip ahead.
        start = b"\0" + text.encode("utf-8", "surrogateescape")
        at = self._strings.find(start)
        while at >= 0 and self._strings[at + len(start) : at + len(start) + 1] != b"\0":
            at = self._strings.find(start, at + 1)
        return at >= 0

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
        for type_id in self.ids_of_kind(types.INT):
            integer = self[type_id]
            if integer.size in (4, 8) and integer.name.split().count("long") == 1:
                return integer.size
        return 8

    def _name(self, type_id: int, offset: int) -> str:
        if offset >= self._end_string:
            raise self.error(type_id, f"name offset {offset} is out of range")
        return self.string(offset) if offset else ""

    def _reference(self, type_id: int, referenced: int) -> int:
        if self._base_ids:
            if referenced < len(self._base_ids):
                return self._base_ids[referenced]
            referenced += self.first_id - len(self._base_ids)
        if referenced >= self.end_id:
            raise self.error(type_id, f"refers to type {referenced}, which does not exist")
        return referenced

    def decode(self, type_id: int) -> BtfType:
        """The type, as `btf[type_id]` gives it but not kept: for one pass over all of them."""
        if type_id == 0:
            return BtfType(0, types.VOID, "")
        if type_id < 0 or type_id >= self.end_id:
            raise self.error(type_id, "does not exist")
        if self.base is not None and type_id < self.first_id:
            return self.base[type_id]
        words = self._words
        start = self._starts[type_id - self.first_id]
        info = words[start + 1]
        kind = self.kind_of(type_id)
        vlen = info & 0xFFFFFF
        result = BtfType(type_id, kind, self._name(type_id, words[start]), info >> 31 != 0)
        if kind in types.SIZED:
            result.size = words[start + 2]
        elif kind != types.FWD and kind != types.ARRAY and kind != types.UNKNOWN:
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


def _split_sections(data: bytes, path: str) -> tuple[bytes, bytes, bytes]:
    """Check the header, and return the type, string and layout sections. The last may be empty."""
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
    layout = b""
    if header >= _LAYOUT_HEADER_BYTES:
        layout_at, layout_size = struct.unpack_from(order + "2I", data, _HEADER_BYTES)
        layout = data[header + layout_at : header + layout_at + layout_size]
    return data[header + type_at : header + type_at + type_size], strings, layout


def _find_starts(
    words: array[int], high_bytes: bytes, layout: bytes, path: str, first_id: int
) -> list[int]:
    """The index in `words` of each type record. `layout` tells the size of unknown kinds."""
    starts: list[int] = []
    fixed_words = _FIXED_WORDS[: types.UNKNOWN]
    entry_words = _ENTRY_WORDS[: types.UNKNOWN]
    for row in range(4 * types.UNKNOWN, len(layout) - 3, 4):
        if layout[row] % 4 or layout[row + 1] % 4:
            break
        fixed_words.append(3 + layout[row] // 4)
        entry_words.append(layout[row + 1] // 4)
    kind_count = len(fixed_words)
    at = 0
    end = len(words)
    while at + 3 <= end:
        kind = high_bytes[at + 1]
        if kind == 0 or kind >= kind_count:
            raise BtfError(f"{path}: type {first_id + len(starts)}: unknown kind {kind}")
        starts.append(at)
        step = entry_words[kind]
        if step:
            info: int = words[at + 1]
            at += step * (info & 0xFFFFFF)
        at += fixed_words[kind]
    if at != end:
        cut_id = first_id + len(starts) - (1 if at > end else 0)
        raise BtfError(f"{path}: type {cut_id}: runs past the end of the type section")
    if len(starts) > MAX_TYPES:
        raise BtfError(f"{path}: BTF has more than the limit of {MAX_TYPES} types")
    return starts
