"""Which records can move, and their parts."""

from __future__ import annotations

from typing import Final

from cfront.analysis.relocations.plan import Path
from cfront.ast.declarations import FieldDecl, RecordDecl
from cfront.ast.layout import size_of
from cfront.ast.types import ArrayType, IntType, Type, as_integer, as_record, base_element
from cfront.basic.target import Target
from cfront.bpf import fixed_records

_MOST_PARTS: Final = 128  # of one copy
_SHORT_ARRAY: Final = 16


class Records:
    def __init__(self, target: Target) -> None:
        self._target: Final = target
        self._fixed: Final[dict[RecordDecl, bool]] = {}
        self._holding: Final[dict[RecordDecl, bool]] = {}

    def moves(self, record: RecordDecl) -> bool:
        return self._target.is_bpf and record.is_relocatable and not self.is_fixed(record)

    def holds(self, type: Type) -> bool:
        """Whether the type is, or contains, a record that moves."""
        record = as_record(base_element(type))
        if record is None or not record.is_defined:
            return False
        known = self._holding.get(record)
        if known is None:
            known = self._holding[record] = self.moves(record) or any(
                [self.holds(field.type) for field in record.body.fields]
            )
        return known

    def may_resize(self, type: Type) -> bool:
        """Whether a member of this type may have another size, to which libbpf fits no access."""
        proper = type.proper
        if as_integer(type) is not None:
            return 1 < size_of(type) <= 8 and not (
                isinstance(proper, IntType) and not proper.signed
            )
        return isinstance(proper, ArrayType) or self.holds(type)

    def is_fixed(self, record: RecordDecl) -> bool:
        known = self._fixed.get(record)
        if known is None:
            name = record.name.partition("___")[0]
            if fixed_records.is_listed(name):
                known = fixed_records.has_layout(name, record.body.size, self._spelled(record, 0))
            else:
                known = (
                    not name and record.enclosing is not None and self.is_fixed(record.enclosing)
                )
            known = self._fixed[record] = known or record.has("preserve_static_offset")
        return known

    def _spelled(self, record: RecordDecl, start: int) -> list[str]:
        members: list[str] = []
        for field in record.body.fields:
            inner = as_record(field.type)
            byte, bit = divmod(start + field.bit_offset, 8)
            if inner is not None and not inner.name:
                members += self._spelled(inner, start + field.bit_offset)
            elif field.is_bit_field and field.name:
                bit = 8 - bit - field.bit_width if self._target.big_endian else bit
                members.append(f"{field.name}@{byte}.{bit}:{field.bit_width}")
            elif field.name and size_of(field.type):
                moves = inner is not None and self.moves(inner)
                members.append("" if moves else f"{field.name}@{byte}+{size_of(field.type)}")
        return members

    def paths(self, type: Type, wanted: set[FieldDecl]) -> list[Path] | None:
        """To each wanted part, and each element of a short array; None if they are too many."""
        proper = type.proper
        count = (proper.count or 0) if isinstance(proper, ArrayType) else 0
        if not self.holds(type) and not 0 < count <= _SHORT_ARRAY:
            return [()] if size_of(type) else []
        found: list[Path] = []
        if isinstance(proper, ArrayType):
            inner = self.paths(proper.element, wanted)
            if inner is None or len(inner) * count > _MOST_PARTS:
                return None
            return [(index, *rest) for index in range(count if inner else 0) for rest in inner]
        record = as_record(type)
        for field in [] if record is None else record.body.fields:
            inner = self.paths(field.type, wanted) if field in wanted else []
            if inner is None or len(found) + len(inner) > _MOST_PARTS:
                return None
            found += [(field, *rest) for rest in inner]
        return found


def fields_in(path: Path) -> list[FieldDecl]:
    return [each for each in path if isinstance(each, FieldDecl)]
