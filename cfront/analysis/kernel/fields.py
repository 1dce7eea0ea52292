"""Finds the locks, kptrs and other fields that the kernel manages, as `btf_find_field` does."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import FieldDecl, RecordDecl
from cfront.ast.node import Decl
from cfront.ast.types import (
    VOLATILE,
    ArrayType,
    PointerType,
    RecordType,
    Sugar,
    Type,
    TypedefType,
    as_record,
    base_element,
    type_tags,
)
from cfront.basic.warning_state import WarningState
from cfront.bpf.maps import FIELD_STRUCTS
from cfront.bpf.tags import FIELD_TAGS


class Field:
    """A member or variable that is a managed field, or `count` of them in arrays and structs.

    `kind` is the name of its struct or type tag. A pointer that has only other type tags is listed
    too, with no kind, since it can spoil the managed fields beside it.
    """

    def __init__(self, decl: Decl, kind: str, count: int, state: WarningState | None) -> None:
        self.decl: Final = decl
        self.kind: Final = kind
        self.count: Final = count
        self.state: Final = state

    @property
    def noun(self) -> str:
        return f"'{self.kind}'" if self.kind in FIELD_TAGS else f"'struct {self.kind}'"


class FieldFinder:
    def __init__(self) -> None:
        self._by_record: Final[dict[RecordDecl, list[Field]]] = {}
        # Each is a member or variable, a field in it that the kernel overlooks, and the reason.
        self.hidden: Final[dict[Decl, tuple[Field, str]]] = {}

    def has_fields(self, type: Type) -> bool:
        """Whether a variable or a value of the type has anything to check."""
        record = as_record(base_element(type))
        if record is None:
            return False
        return record.name in FIELD_STRUCTS or bool(self.in_record(record) or self.hidden)

    def fields_of(self, value: Type) -> list[Field]:
        """The managed fields of a map's value or an allocated object."""
        record = as_record(value)
        return [] if record is None else [each for each in self.in_record(record) if each.kind]

    def in_record(self, record: RecordDecl) -> list[Field]:
        found = self._by_record.get(record)
        if found is None:
            merged: dict[Decl, Field] = {}
            for member in record.body.fields if record.is_defined else []:
                for field in self.in_declaration(member, record.body.warnings):
                    earlier = merged.get(field.decl)
                    count = field.count + (0 if earlier is None else earlier.count)
                    merged[field.decl] = Field(field.decl, field.kind, count, field.state)
            found = self._by_record[record] = list(merged.values())
        return found

    def in_declaration(self, decl: Decl, state: WarningState | None) -> list[Field]:
        element = base_element(decl.type)
        found: list[Field] = []
        if isinstance(element, RecordType) and element.decl.name in FIELD_STRUCTS:
            found = [Field(decl, element.decl.name, 1, state)]
        elif isinstance(element, RecordType):
            found = self.in_record(element.decl)
        elif isinstance(element, PointerType) and isinstance(element.pointee, Sugar):
            tags = [each.tag for each in type_tags(element.pointee) if each.tag]
            kinds = [tag for tag in tags if tag in FIELD_TAGS]
            found = [Field(decl, kinds[0] if kinds else "", 1, state)] if tags else []
        if not found:
            return found
        count, obstacle = _count_and_obstacle(decl, isinstance(element, PointerType))
        managed = [field for field in found if field.kind]
        if obstacle and managed:
            self.hidden[decl] = (Field(decl, managed[0].kind, 1, state), obstacle)
        if obstacle or not count:
            return []
        return [Field(each.decl, each.kind, each.count * count, each.state) for each in found]


def _count_and_obstacle(decl: Decl, is_pointer: bool) -> tuple[int, str]:
    """The number of array elements, and what keeps the kernel from looking at them, if anything."""
    type, count = decl.type, 1
    while isinstance(type, (Sugar, ArrayType)):
        if isinstance(type, TypedefType):
            return 0, f"the typedef '{type.decl.name}'"
        count *= (type.count or 0) if isinstance(type, ArrayType) else 1
        type = type.element if isinstance(type, ArrayType) else type.inner
    if decl.type.qualifiers not in (0, VOLATILE if is_pointer else 0):
        return 0, "its qualifier"
    if isinstance(decl, FieldDecl) and decl.parent.is_union:
        return 0, "the union around it"
    if isinstance(decl, FieldDecl) and is_pointer and decl.bit_offset % 64:
        return 0, "its offset, which is not a multiple of 8"
    return count, ""
