"""ctypes classes with the compiler's layout."""

from __future__ import annotations

import builtins
import ctypes
from typing import Any

from cfront.ast import types
from cfront.ast.declarations import FieldDecl, RecordDecl
from cfront.ast.layout import size_of
from cfront.basic.target import Target
from cfront.views.ctypes_records import (
    FLOATS,
    SIGNED,
    UNSIGNED,
    WIDEST,
    Bits,
    ByteOrder,
    IntegerKind,
    Record,
    record_class,
)
from cfront.views.layout import LayoutError, data_fields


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
            return self._ordered((SIGNED if integer.signed else UNSIGNED)[size])
        if isinstance(proper, types.PointerType):  # an address on the target, not in this process
            return self._ordered(UNSIGNED[size])
        if isinstance(proper, types.FloatType) and size in FLOATS:
            return self._ordered(FLOATS[size])
        raise LayoutError(f"ctypes cannot express {type.describe()}")

    def _ordered(self, scalar: Any) -> type[Any]:
        ordered: type[Any] = scalar.__ctype_be__ if self._order == "big" else scalar.__ctype_le__
        return ordered

    def _record(self, record: RecordDecl) -> type[Any]:
        members = [(f.name, self._member(f), f.bit_offset // 8) for f in data_fields(record)]
        name, body = record.name or record.typedef_name or record.keyword, record.body
        return record_class(Record(name, record.is_union, body.size, body.alignment, members))

    def _member(self, field: FieldDecl) -> type[Any] | Bits:
        integer = types.as_integer(field.type)
        if integer is not None and (field.is_bit_field or not _is_plain(integer)):
            width = field.bit_width if field.is_bit_field else integer.bits
            kind: IntegerKind = "signed" if integer.signed else "unsigned"
            return Bits(
                field.bit_offset, width, "bool" if integer is types.BOOL else kind, self._order
            )
        try:
            return self._class(field.type)
        except LayoutError as problem:
            where = f"member '{field.name}' of {field.parent.describe()}"
            raise LayoutError(f"{problem}, in {where}") from None


def _is_plain(integer: types.IntType) -> bool:
    return integer.size <= WIDEST and not integer.is_bit_precise
