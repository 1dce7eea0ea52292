"""A record's layout as plain records."""

from __future__ import annotations

from typing import NamedTuple

from cfront.ast import types
from cfront.ast.declarations import FieldDecl, RecordDecl
from cfront.ast.layout import alignment_of, size_of


class LayoutError(ValueError):
    """The type has no layout, or none that can be expressed in the way asked for."""


class Member(NamedTuple):
    """Offsets count from the start of the outermost record, and bits in memory order.

    For a bit-field, `offset` and `size` cover the bytes that it touches; `bit_width` is None for
    any other member. An anonymous struct or union has no name, and has its own `members`.
    """

    name: str
    type: str
    offset: int
    size: int
    bit_offset: int
    bit_width: int | None
    members: list[Member]

    @property
    def end_bit(self) -> int:
        return self.bit_offset + (self.size * 8 if self.bit_width is None else self.bit_width)


class Hole(NamedTuple):
    """Bits that no member uses, the padding at the end included."""

    bit_offset: int
    bit_width: int


class Layout(NamedTuple):
    type: str
    size: int
    alignment: int
    members: list[Member]
    holes: list[Hole]

    def member(self, name: str) -> Member:
        """Looks into anonymous members too, as C does. Raises KeyError."""
        return {member.name: member for member in _leaves(self.members)}[name]


def layout_of(type: types.Type) -> Layout:
    record = types.as_record(type)
    if record is None:
        raise LayoutError(f"{type.describe()} is not a struct or union")
    if not record.is_defined:
        raise LayoutError(f"{type.describe()} is declared but not defined")
    members = _members(record, 0)
    size = size_of(type)
    return Layout(str(type), size, alignment_of(type), members, _holes(members, size))


def data_fields(record: RecordDecl) -> list[FieldDecl]:
    """Without unnamed bit-fields, which are only padding."""
    fields = record.body.fields
    for field in fields:
        if types.is_error(field.type) or (field.width is not None and not field.is_bit_field):
            raise LayoutError(f"{record.describe()} has an error in member '{field.name}'")
    return [field for field in fields if field.name or not field.is_bit_field]


def _members(record: RecordDecl, base: int) -> list[Member]:
    members = []
    for field in data_fields(record):
        start = base + field.bit_offset
        width = field.bit_width if field.is_bit_field else None
        size = size_of(field.type) if width is None else (start % 8 + width + 7) // 8
        anonymous = None if field.name else types.as_record(field.type)
        inner = [] if anonymous is None else _members(anonymous, start)
        members.append(Member(field.name, str(field.type), start // 8, size, start, width, inner))
    return members


def _leaves(members: list[Member]) -> list[Member]:
    return [leaf for each in members for leaf in ([each] if each.name else _leaves(each.members))]


def _holes(members: list[Member], size: int) -> list[Hole]:
    spans = sorted((member.bit_offset, member.end_bit) for member in _leaves(members))
    holes = []
    used = 0
    for start, end in [*spans, (size * 8, size * 8)]:
        if start > used:
            holes.append(Hole(used, start - used))
        used = max(used, end)
    return holes
