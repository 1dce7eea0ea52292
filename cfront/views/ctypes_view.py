"""ctypes classes with the compiler's layout.

ctypes places bit-fields differently from one Python version and system to the next, so it is
given only whole members and padding. Bit-fields and 128-bit integers are descriptors on top.
"""

from __future__ import annotations

import builtins
import ctypes
from typing import Any, Literal

from cfront.ast import types
from cfront.ast.declarations import FieldDecl, RecordDecl
from cfront.ast.layout import round_up, size_of
from cfront.basic.target import Target
from cfront.views.layout import LayoutError, data_fields

ByteOrder = Literal["little", "big"]

_SIGNED = {1: ctypes.c_int8, 2: ctypes.c_int16, 4: ctypes.c_int32, 8: ctypes.c_int64}
_UNSIGNED = {1: ctypes.c_uint8, 2: ctypes.c_uint16, 4: ctypes.c_uint32, 8: ctypes.c_uint64}
_FLOATS = {4: ctypes.c_float, 8: ctypes.c_double}
_WIDEST = 8
# A member with one of these names would change what ctypes makes of the class.
_RESERVED = ("_fields_", "_pack_", "_layout_", "_align_", "_anonymous_", "_swappedbytes_")


class Bits:
    """An integer member that is no ctypes field. `offset` and `size` cover the bytes it touches."""

    def __init__(self, bit_offset: int, bit_size: int, type: types.IntType, order: ByteOrder):
        self.bit_offset = bit_offset
        self.bit_size = bit_size
        self.offset = bit_offset // 8
        self.size = (bit_offset % 8 + bit_size + 7) // 8
        self._type = type
        self._order: ByteOrder = order
        before = bit_offset % 8
        self._shift = before if order == "little" else self.size * 8 - before - bit_size
        self._mask = (1 << bit_size) - 1

    def moved(self, bits: int) -> Bits:
        return Bits(self.bit_offset + bits, self.bit_size, self._type, self._order)

    def __get__(self, record: ctypes.Structure | None, owner: type) -> Bits | int:
        if record is None:
            return self
        value = self._read(record) >> self._shift & self._mask
        if self._type is types.BOOL:
            return bool(value)
        is_negative = self._type.signed and value >> (self.bit_size - 1)
        return value - (1 << self.bit_size) if is_negative else value

    def __set__(self, record: ctypes.Structure, value: int) -> None:
        bits = (bool(value) if self._type is types.BOOL else value) & self._mask
        whole = self._read(record) & ~(self._mask << self._shift) | bits << self._shift
        data = whole.to_bytes(self.size, self._order)
        ctypes.memmove(ctypes.addressof(record) + self.offset, data, self.size)

    def _read(self, record: ctypes.Structure) -> int:
        data = ctypes.string_at(ctypes.addressof(record) + self.offset, self.size)
        return int.from_bytes(data, self._order)

    def __repr__(self) -> str:
        return f"<Bits bit_offset={self.bit_offset} bit_size={self.bit_size}>"


class Classes:
    """Makes one class for each record of a unit."""

    def __init__(self, target: Target) -> None:
        self._order: ByteOrder = "big" if target.big_endian else "little"
        self._records: dict[RecordDecl, type[Any]] = {}

    def of(self, type: types.Type) -> type[Any]:
        if not types.is_complete(type):
            raise LayoutError(f"{type.describe()} is incomplete")
        return self._class(type)

    def _class(self, type: types.Type) -> type[Any]:
        proper = type.proper
        integer = types.as_integer(proper)
        size = size_of(proper)
        if isinstance(proper, types.RecordType):
            if proper.decl not in self._records:
                self._records[proper.decl] = self._record(proper.decl)
            return self._records[proper.decl]
        if isinstance(proper, types.VectorType) or (
            isinstance(proper, types.ArrayType) and not proper.variable
        ):
            array: builtins.type[Any] = self._class(proper.element) * (proper.count or 0)
            return array
        if isinstance(proper, types.AtomicType) and size == size_of(proper.value):
            return self._class(proper.value)
        if integer is types.BOOL:
            return ctypes.c_bool
        if isinstance(proper, types.IntType) and proper.name == "char":
            return ctypes.c_char
        if integer is not None and _is_plain(integer):
            return self._ordered((_SIGNED if integer.signed else _UNSIGNED)[size])
        if isinstance(proper, types.PointerType):  # an address on the target, not in this process
            return self._ordered(_UNSIGNED[size])
        if isinstance(proper, types.FloatType) and size in _FLOATS:
            return self._ordered(_FLOATS[size])
        raise LayoutError(f"ctypes cannot express {type.describe()}")

    def _ordered(self, scalar: Any) -> type[Any]:
        ordered: type[Any] = scalar.__ctype_be__ if self._order == "big" else scalar.__ctype_le__
        return ordered

    def _record(self, record: RecordDecl) -> type[Any]:
        whole: list[tuple[str, type[Any], int]] = []  # name, class and offset
        bits: dict[str, Bits] = {}
        anonymous: list[str] = []
        names: list[str] = []
        for field in data_fields(record):
            name = field.name or f"(anonymous {field.index})"
            names.append(name)
            integer = types.as_integer(field.type)
            if name in _RESERVED or (name.startswith("__") and hasattr(ctypes.Structure, name)):
                raise LayoutError(f"ctypes cannot have a member named '{name}'")
            if integer is not None and (field.is_bit_field or not _is_plain(integer)):
                width = field.bit_width if field.is_bit_field else integer.bits
                bits[name] = Bits(field.bit_offset, width, integer, self._order)
                continue
            member = self._member(field)
            whole.append((name, member, field.bit_offset // 8))
            if not field.name:
                anonymous.append(name)
                inner = [each for each in vars(member).items() if isinstance(each[1], Bits)]
                bits |= {name: each.moved(field.bit_offset) for name, each in inner}
        namespace = {**bits, **_methods(record, names), **_placement(record, whole)}
        base = ctypes.Union if record.is_union else ctypes.Structure
        name = record.name or record.typedef_name or record.keyword
        made = type(name, (base,), {**namespace, "_anonymous_": anonymous})
        offsets_agree = all(vars(made)[name].offset == offset for name, _, offset in whole)
        if not offsets_agree or ctypes.sizeof(made) != record.body.size:
            raise LayoutError(f"ctypes cannot express the layout of {record.describe()}")
        return made

    def _member(self, field: FieldDecl) -> type[Any]:
        try:
            return self._class(field.type)
        except LayoutError as problem:
            where = f"member '{field.name}' of {field.parent.describe()}"
            raise LayoutError(f"{problem}, in {where}") from None


def _is_plain(integer: types.IntType) -> bool:
    return integer.size <= _WIDEST and not integer.is_bit_precise


def _placement(record: RecordDecl, whole: list[tuple[str, type[Any], int]]) -> dict[str, object]:
    """`_fields_` and `_pack_`, with padding only where ctypes would not leave the same gap."""
    size, wanted = record.body.size, min(record.body.alignment, _WIDEST)
    pack = wanted
    while any(offset % min(ctypes.alignment(member), pack) for _, member, offset in whole):
        pack //= 2
    fields: list[tuple[str, type[Any]]] = []
    end = 0
    for name, member, offset in whole:
        if not record.is_union and round_up(end, min(ctypes.alignment(member), pack)) != offset:
            fields.append((f"(padding {end})", ctypes.c_uint8 * (offset - end)))
        fields.append((name, member))
        end = max(end, offset + ctypes.sizeof(member))
    if round_up(end, pack) != size:
        fields.append(
            (f"(padding {end})", ctypes.c_uint8 * (size - (0 if record.is_union else end)))
        )
    natural = max((ctypes.alignment(member) for _, member in fields), default=1)
    if natural < pack:
        fields.append(("(alignment)", _UNSIGNED[pack] * 0))
    # From Python 3.14, `_pack_` must come with this `_layout_`; it matters only to bit-fields.
    return {"_fields_": fields} | ({"_pack_": pack, "_layout_": "ms"} if natural > pack else {})


def _methods(record: RecordDecl, names: list[str]) -> dict[str, object]:
    """They go by the C members, where ctypes' own would go by `_fields_`."""
    reachable = list(record.body.by_name)

    def initialize(self: object, /, *values: object, **named: object) -> None:
        if len(values) > len(names):
            raise TypeError("too many initializers")
        for name in named.keys() - reachable:
            raise TypeError(f"{type(self).__name__} has no member '{name}'")
        for name, value in [*zip(names, values, strict=False), *named.items()]:
            setattr(self, name, value)

    def show(self: object) -> str:
        members = [f"{name}={_plain(getattr(self, name))!r}" for name in reachable]
        return f"{type(self).__name__}({', '.join(members)})"

    return {"__init__": initialize, "__repr__": show}


def _plain(value: object) -> object:
    return [_plain(each) for each in value] if isinstance(value, ctypes.Array) else value
