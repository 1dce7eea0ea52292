"""Python values for the bytes of keys, values, variables and contexts, by their BTF types."""

from __future__ import annotations

import ctypes
import operator
import sys
from collections.abc import Mapping
from typing import Any

from cfront.btf import types
from cfront.btf.reader import Btf
from cfront.btf.types import BtfType, Member
from cfront.views.ctypes_records import (
    FLOATS,
    SIGNED,
    UNSIGNED,
    Bits,
    IntegerKind,
    Record,
    member_names,
    record_class,
)
from cfront.views.layout import LayoutError

_CTYPES_OBJECTS = (ctypes.Structure, ctypes.Union, ctypes.Array, ctypes._SimpleCData)


class Codec:
    """Converts one type; this one leaves bytes as they are.

    Every type also takes bytes. As in a C initialiser, whatever a value leaves out is zero.
    """

    def __init__(self, size: int) -> None:
        self.size = size

    def decode(self, data: bytes) -> Any:
        return data

    def encode(self, value: Any) -> bytes:
        if not isinstance(value, (bytes, bytearray, memoryview, *_CTYPES_OBJECTS)):
            return self._convert(value)
        data = bytes(value)
        if len(data) > self.size:
            raise ValueError(f"expected up to {self.size} bytes, not {len(data)}")
        return data.ljust(self.size, b"\0")

    def _convert(self, value: Any) -> bytes:
        raise TypeError(f"expected {self.size} bytes, not {type(value).__name__}")


class _Integer(Codec):
    def __init__(self, size: int, kind: IntegerKind) -> None:
        super().__init__(size)
        self._kind = kind

    def decode(self, data: bytes) -> int:
        value = int.from_bytes(data, sys.byteorder, signed=self._kind == "signed")
        return bool(value) if self._kind == "bool" else value

    def _convert(self, value: Any) -> bytes:
        number = operator.index(bool(value) if self._kind == "bool" else value)
        try:
            return number.to_bytes(self.size, sys.byteorder, signed=self._kind == "signed")
        except OverflowError:
            raise ValueError(f"{number} does not fit {8 * self.size} {self._kind} bits") from None


class _Text(Codec):
    """An array of char. Only the NULs at its end are dropped, so a key finds its entry again."""

    def decode(self, data: bytes) -> bytes:
        return data.rstrip(b"\0")

    def _convert(self, value: Any) -> bytes:
        return self.encode(value.encode()) if isinstance(value, str) else super()._convert(value)


class ListOf(Codec):
    """An array, or a per-CPU value, whose elements lie `stride` bytes apart."""

    def __init__(self, element: Codec, count: int, stride: int) -> None:
        super().__init__(count * stride)
        self._element, self._count, self._stride = element, count, stride

    def decode(self, data: bytes) -> list[Any]:
        starts = (number * self._stride for number in range(self._count))
        return [self._element.decode(data[at : at + self._element.size]) for at in starts]

    def _convert(self, value: Any) -> bytes:
        if not isinstance(value, list | tuple):
            raise TypeError(f"expected a list of up to {self._count}, not {type(value).__name__}")
        if len(value) > self._count:
            raise ValueError(f"expected a list of up to {self._count}, not {len(value)}")
        parts = (self._element.encode(each).ljust(self._stride, b"\0") for each in value)
        return b"".join(parts).ljust(self.size, b"\0")


class _Float(Codec):
    def decode(self, data: bytes) -> float:
        return float(FLOATS[self.size].from_buffer_copy(data).value)

    def _convert(self, value: Any) -> bytes:
        return bytes(FLOATS[self.size](value))


class _Record(Codec):
    def __init__(self, made: type[Any]) -> None:
        super().__init__(ctypes.sizeof(made))
        self._class = made

    def decode(self, data: bytes) -> Any:
        return self._class.from_buffer_copy(data)

    def _convert(self, value: Any) -> bytes:
        if not isinstance(value, Mapping | tuple):
            name = self._class.__name__
            raise TypeError(
                f"expected a dict, tuple or record for '{name}', not {type(value).__name__}"
            )
        record = self._class()
        _fill(record, value)
        return bytes(record)


def _fill(whole: Any, value: Any) -> None:
    """Sets a record's members or an array's elements. ctypes alone would cut a large number."""
    is_array = isinstance(whole, ctypes.Array)
    read, write = (operator.getitem, operator.setitem) if is_array else (getattr, setattr)
    known: Any = range(len(whole)) if is_array else member_names(type(whole))
    if len(value) > len(known) and not isinstance(value, Mapping):
        raise ValueError(f"expected up to {len(known)} values, not {len(value)}")
    for key, part in (
        value.items() if isinstance(value, Mapping) else zip(known, value, strict=False)
    ):
        if key not in known:
            raise TypeError(f"{type(whole).__name__} has no member '{key}'")
        inner = read(whole, key)
        if isinstance(part, str):
            part = part.encode()
        if _is_for_parts(inner, part):
            _fill(inner, part)
            continue
        if isinstance(inner, bytes) and isinstance(part, bytes) and not is_array:
            member = getattr(type(whole), key)  # ctypes would stop at the first NUL
            data = Codec(member.size).encode(part)
            ctypes.memmove(ctypes.addressof(whole) + member.offset, data, len(data))
            continue
        write(whole, key, part)
        if isinstance(part, int) and type(inner) is int and read(whole, key) != part:
            raise ValueError(f"{part} does not fit {'an element' if is_array else repr(key)}")


def _is_for_parts(inner: object, part: object) -> bool:
    if isinstance(part, bytes):  # for an array of u8, such as an address
        return isinstance(inner, ctypes.Array)
    return isinstance(inner, _CTYPES_OBJECTS) and isinstance(part, Mapping | list | tuple)


class Types:
    """The codecs and ctypes classes of one object's BTF."""

    def __init__(self, btf: Btf) -> None:
        self.btf = btf
        self._classes: dict[int, type[Any]] = {}

    def codec(self, type_id: int) -> Codec:
        """A type that ctypes cannot express stays bytes."""
        btf = self.btf
        found, size = btf.strip(type_id), btf.size_of(type_id) or 0
        if kind := _integer_kind(found):
            return _Integer(size, kind)
        if found.kind == types.FLOAT and size in FLOATS:
            return _Float(size)
        if found.kind == types.ARRAY:
            if _is_char(btf.strip(found.type)):
                return _Text(size)
            element = self.codec(found.type)
            return ListOf(element, found.count, element.size)
        try:
            return _Record(self.ctypes(type_id))
        except LayoutError:
            return Codec(size)

    def find(self, name: str) -> int | None:
        """The type with a name such as `struct event`, `event` or `__u32`."""
        keyword, _, word = name.rpartition(" ")
        for each in (*self.btf.find(name), *self.btf.find(word)):
            found = self.btf[each]
            is_type = found.keyword or found.kind in (types.TYPEDEF, types.INT, types.FLOAT)
            is_meant = found.name == name or found.keyword == keyword
            if is_type and is_meant and self.btf.size_of(each) is not None:
                return each
        return None

    def ctypes(self, type_id: int) -> type[Any]:
        """As `Unit.ctypes` gives it. Raises `LayoutError`."""
        found = self.btf.strip(type_id)
        if found.id not in self._classes:
            self._classes[found.id] = self._make_class(found, self.btf[type_id].name)
        return self._classes[found.id]

    def _make_class(self, found: BtfType, typedef_name: str) -> type[Any]:
        size, kind = self.btf.size_of(found.id) or 0, _integer_kind(found)
        if found.kind in types.RECORDS:
            members = [(m.name, self._member(m), m.bit_offset // 8) for m in found.members]
            name = found.name or typedef_name or found.keyword
            return record_class(Record(name, found.kind == types.UNION, size, 1, members))
        if found.kind == types.ARRAY:
            array: type[Any] = self.ctypes(found.type) * found.count
            return array
        if kind == "bool" or _is_char(found):
            return ctypes.c_bool if kind == "bool" else ctypes.c_char
        if kind and size in SIGNED:
            return (SIGNED if kind == "signed" else UNSIGNED)[size]
        if found.kind == types.FLOAT and size in FLOATS:
            return FLOATS[size]
        raise LayoutError(f"ctypes cannot express '{found.name}'")

    def _member(self, member: Member) -> type[Any] | Bits:
        found = self.btf.strip(member.type)
        kind = _integer_kind(found)
        if kind and (member.bit_size or found.size > max(SIGNED)):
            return Bits(member.bit_offset, member.bit_size or 8 * found.size, kind, sys.byteorder)
        return self.ctypes(member.type)


def untyped(size: int) -> Codec:
    """For a map that gives only a size, as those of programs and perf events do."""
    return _Integer(size, "unsigned") if size in UNSIGNED else Codec(size)


def _is_char(found: BtfType) -> bool:
    return found.kind == types.INT and found.name == "char"


def _integer_kind(found: BtfType) -> IntegerKind | None:
    if found.kind == types.INT:
        if found.encoding & types.INT_BOOL:
            return "bool"
        return "signed" if found.encoding & types.INT_SIGNED else "unsigned"
    if found.kind in types.ENUMS:
        return "signed" if found.kind_flag else "unsigned"
    return "unsigned" if found.kind == types.PTR else None
