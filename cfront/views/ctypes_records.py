"""ctypes classes for records whose layout is given.

ctypes places bit-fields differently from one Python version and system to the next, so it is
given only whole members and padding. Bit-fields and 128-bit integers are descriptors on top.
"""

from __future__ import annotations

import ctypes
from typing import Any, Literal, NamedTuple

from cfront.ast.layout import round_up
from cfront.views.layout import LayoutError

ByteOrder = Literal["little", "big"]
IntegerKind = Literal["signed", "unsigned", "bool"]

SIGNED = {1: ctypes.c_int8, 2: ctypes.c_int16, 4: ctypes.c_int32, 8: ctypes.c_int64}
UNSIGNED = {1: ctypes.c_uint8, 2: ctypes.c_uint16, 4: ctypes.c_uint32, 8: ctypes.c_uint64}
FLOATS = {4: ctypes.c_float, 8: ctypes.c_double}
WIDEST = 8
# A member with one of these names would change what ctypes makes of the class.
_RESERVED = ("_fields_", "_pack_", "_layout_", "_align_", "_anonymous_", "_swappedbytes_")


class Bits:
    """An integer member that is no ctypes field. `offset` and `size` cover the bytes it touches."""

    def __init__(self, bit_offset: int, bit_size: int, kind: IntegerKind, order: ByteOrder):
        self.bit_offset = bit_offset
        self.bit_size = bit_size
        self.offset = bit_offset // 8
        self.size = (bit_offset % 8 + bit_size + 7) // 8
        self._kind: IntegerKind = kind
        self._order: ByteOrder = order
        before = bit_offset % 8
        self._shift = before if order == "little" else self.size * 8 - before - bit_size
        self._mask = (1 << bit_size) - 1

    def moved(self, bits: int) -> Bits:
        return Bits(self.bit_offset + bits, self.bit_size, self._kind, self._order)

    def __get__(self, record: ctypes.Structure | None, owner: type) -> Bits | int:
        if record is None:
            return self
        value = self._read(record) >> self._shift & self._mask
        if self._kind == "bool":
            return bool(value)
        is_negative = self._kind == "signed" and value >> (self.bit_size - 1)
        return value - (1 << self.bit_size) if is_negative else value

    def __set__(self, record: ctypes.Structure, value: int) -> None:
        bits = (bool(value) if self._kind == "bool" else value) & self._mask
        whole = self._read(record) & ~(self._mask << self._shift) | bits << self._shift
        data = whole.to_bytes(self.size, self._order)
        ctypes.memmove(ctypes.addressof(record) + self.offset, data, self.size)

    def _read(self, record: ctypes.Structure) -> int:
        data = ctypes.string_at(ctypes.addressof(record) + self.offset, self.size)
        return int.from_bytes(data, self._order)

    def __repr__(self) -> str:
        return f"<Bits bit_offset={self.bit_offset} bit_size={self.bit_size}>"


class Record(NamedTuple):
    """A struct or union. Each member has a name, empty if it is anonymous, and a byte offset."""

    name: str
    is_union: bool
    size: int
    alignment: int
    members: list[tuple[str, type[Any] | Bits, int]]


def record_class(record: Record) -> type[Any]:
    """Its instances are equal if their bytes are. Raises `LayoutError`."""
    whole: list[tuple[str, type[Any], int]] = []  # name, class and offset
    bits: dict[str, Bits] = {}
    anonymous: list[str] = []
    names: list[str] = []
    reachable: list[str] = []
    for index, (written, member, offset) in enumerate(record.members):
        name = written or f"(anonymous {index})"
        names.append(name)
        reachable += [name] if written else member_names(member)
        if name in _RESERVED or (name.startswith("__") and hasattr(ctypes.Structure, name)):
            raise LayoutError(f"ctypes cannot have a member named '{name}'")
        if isinstance(member, Bits):
            bits[name] = member
            continue
        whole.append((name, member, offset))
        if not written:
            anonymous.append(name)
            inner = [each for each in vars(member).items() if isinstance(each[1], Bits)]
            bits |= {name: each.moved(8 * offset) for name, each in inner}
    namespace = {**bits, **_methods(names, reachable), **_placement(record, whole)}
    base = ctypes.Union if record.is_union else ctypes.Structure
    made = type(
        record.name, (base,), namespace | {"_anonymous_": anonymous, "(members)": reachable}
    )
    offsets_agree = all(vars(made)[name].offset == offset for name, _, offset in whole)
    if not offsets_agree or ctypes.sizeof(made) != record.size:
        raise LayoutError(f"ctypes cannot express the layout of '{record.name}'")
    return made


def member_names(made: object) -> list[str]:
    """The members of a class from `record_class`, with those of its anonymous members."""
    names: list[str] = vars(made)["(members)"]
    return names


def _placement(record: Record, whole: list[tuple[str, type[Any], int]]) -> dict[str, object]:
    """`_fields_` and `_pack_`, with padding only where ctypes would not leave the same gap."""
    size, wanted = record.size, min(record.alignment, WIDEST)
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
        fields.append(("(alignment)", UNSIGNED[pack] * 0))
    # From Python 3.14, `_pack_` must come with this `_layout_`; it matters only to bit-fields.
    return {"_fields_": fields} | ({"_pack_": pack, "_layout_": "ms"} if natural > pack else {})


def _methods(names: list[str], reachable: list[str]) -> dict[str, object]:
    """They go by the C members, where ctypes' own would go by `_fields_`."""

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

    def equals(self: ctypes.Structure, other: ctypes.Structure) -> object:
        return bytes(self) == bytes(other) if type(other) is type(self) else NotImplemented

    def hash_bytes(self: ctypes.Structure) -> int:
        return hash(bytes(self))

    return {"__init__": initialize, "__repr__": show, "__eq__": equals, "__hash__": hash_bytes}


def _plain(value: object) -> object:
    return [_plain(each) for each in value] if isinstance(value, ctypes.Array) else value
