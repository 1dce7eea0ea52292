"""Which records can move, and their parts."""

from __future__ import annotations

from typing import Final

from cfront.analysis.relocations.plan import Path
from cfront.ast.declarations import FieldDecl, RecordDecl
from cfront.ast.layout import size_of
from cfront.ast.types import ArrayType, IntType, PointerType, Type, as_record, base_element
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

    def paths(self, type: Type, wanted: set[FieldDecl], split: bool = False) -> list[Path] | None:
        """To each wanted part that holds no record that moves; None if they are too many.

        With `split`, to each element of a short array.
        """
        proper = type.proper
        count = (proper.count or 0) if isinstance(proper, ArrayType) else 0
        if not self.holds(type) and not (split and 0 < count <= _SHORT_ARRAY):
            return [()] if size_of(type) else []
        found: list[Path] = []
        if isinstance(proper, ArrayType):
            inner = self.paths(proper.element, wanted, split)
            if inner is None or len(inner) * count > _MOST_PARTS:
                return None
            return [(index, *rest) for index in range(count if inner else 0) for rest in inner]
        record = as_record(type)
        for field in [] if record is None else record.body.fields:
            inner = self.paths(field.type, wanted, split) if field in wanted else []
            if inner is None or len(found) + len(inner) > _MOST_PARTS:
                return None
            found += [(field, *rest) for rest in inner]
        return found


def occupied_bits(type: Type, given: set[FieldDecl]) -> int:
    """A bit for each bit of the object, in memory order, that lies in one of the given members."""
    proper = type.proper
    record = as_record(type)
    if isinstance(proper, ArrayType) and size_of(type):
        element = occupied_bits(proper.element, given).to_bytes(size_of(proper.element), "little")
        return int.from_bytes(element * (proper.count or 0), "little")
    if record is None:
        return (1 << 8 * size_of(type)) - 1
    bits = 0
    for field in given.intersection(record.body.fields):
        own = (1 << field.bit_width) - 1 if field.is_bit_field else occupied_bits(field.type, given)
        bits |= own << field.bit_offset
    return bits


def path_text(path: Path) -> str:
    """Such as `pair[1].b`."""
    steps = [
        f"[{each}]" if isinstance(each, int) else each.name and f".{each.name}" for each in path
    ]
    return "".join(steps).removeprefix(".")


def fields_in(path: Path) -> list[FieldDecl]:
    return [each for each in path if isinstance(each, FieldDecl)]


def is_resized_by_loader(type: Type) -> bool:
    """Whether libbpf gives a load or a store of such a member the size it has in the kernel."""
    proper = type.proper
    return isinstance(proper, PointerType) or (isinstance(proper, IntType) and not proper.signed)
