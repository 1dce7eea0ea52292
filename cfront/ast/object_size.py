"""`__builtin_object_size` of a pointer whose object can be seen in the expression itself."""

from __future__ import annotations

from cfront.ast.declarations import FieldDecl, VarDecl
from cfront.ast.expressions import (
    ARRAY_DECAY,
    NO_OP,
    POINTER,
    Cast,
    Member,
    Reference,
    StringLiteral,
    Subscript,
    Unary,
    unwrapped,
)
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.types import ArrayType, as_record


def known_object_size(pointer: Expr, mode: int, strictness: int = 0) -> int | None:
    """The bytes up to the end of the whole object, or of the nearest member if `mode` is odd."""
    pointer = unwrapped(pointer)
    while isinstance(pointer, Cast) and pointer.kind in (NO_OP, POINTER):
        pointer = unwrapped(pointer.operand)
    if (isinstance(pointer, Cast) and pointer.kind == ARRAY_DECAY) or (
        isinstance(pointer, Unary) and pointer.operator == "&"
    ):
        return _bytes_left(pointer.operand, 0, mode % 2 == 1, strictness)
    return None


def _bytes_left(lvalue: Expr, offset: int, in_member: bool, strictness: int) -> int | None:
    lvalue = unwrapped(lvalue)
    if isinstance(lvalue, Subscript):
        array, index = unwrapped(lvalue.base), lvalue.index.value
        if index is None or not (isinstance(array, Cast) and array.kind == ARRAY_DECAY):
            return None
        start = offset + index * size_of(lvalue.type)
        return _bytes_left(array.operand, start, in_member, strictness)
    if isinstance(lvalue, Member):
        if not in_member or (lvalue.arrow and may_be_flexible(lvalue.field, strictness)):
            start = offset + lvalue.field.bit_offset // 8
            return None if lvalue.arrow else _bytes_left(lvalue.base, start, False, strictness)
    elif not isinstance(lvalue, StringLiteral) and not _is_fixed_variable(lvalue):
        return None
    size = size_of(lvalue.type)
    return max(size - offset, 0) if size and offset >= 0 else None


def may_be_flexible(field: FieldDecl, strictness: int) -> bool:
    """Whether it is a last array that may run past its end, under `-fstrict-flex-arrays`."""
    is_last = field.parent.is_union or field is field.parent.body.fields[-1]
    array = field.type.proper
    if not is_last or not isinstance(array, ArrayType):
        return False
    return array.count is None or not strictness or array.count < 3 - strictness


def _is_fixed_variable(lvalue: Expr) -> bool:
    if not (isinstance(lvalue, Reference) and isinstance(lvalue.decl, VarDecl)):
        return False
    record = as_record(lvalue.type)
    return record is None or (record.is_defined and not record.body.has_flexible_array)
