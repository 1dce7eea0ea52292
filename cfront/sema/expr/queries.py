"""`sizeof`, `_Countof`, `_Alignof` and `offsetof`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import TypeName, VarDecl
from cfront.ast.expressions import (
    Designator,
    ErrorExpr,
    Member,
    OffsetOf,
    Reference,
    TypeQuery,
    start_of,
    unwrapped,
)
from cfront.ast.layout import alignment_of, declared_alignment, size_of
from cfront.ast.node import Expr
from cfront.ast.types import UNSIGNED_LONG, ArrayType, FunctionType, Type
from cfront.sema.expr import messages
from cfront.sema.expr.access import report_unknown_member
from cfront.sema.expr.conversions import convert, failed, require_complete, value_of
from cfront.sema.messages import HERE

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def type_query(sema: Sema, loc: int, operator: str, operand: Expr | TypeName) -> Expr:
    type = operand.type
    if types.is_error(type):
        return ErrorExpr(loc)
    if operator == "_Countof":
        return _count_of(sema, loc, operand)
    is_size = operator == "sizeof"
    named = None if isinstance(operand, TypeName) else unwrapped(operand)
    place = loc if isinstance(operand, TypeName) else operand.loc
    if isinstance(named, Member) and named.field.is_bit_field:
        return failed(sema, messages.QUERY_OF_BIT_FIELD, place, "sizeof" if is_size else "alignof")
    measured = type
    while not is_size and isinstance(measured.proper, ArrayType):
        measured = types.element_of(measured)
    if not types.is_void(measured) and not require_complete(
        sema, measured, place, messages.QUERY_OF_INCOMPLETE, "sizeof" if is_size else "alignof"
    ):
        return ErrorExpr(loc)
    result = TypeQuery(loc, UNSIGNED_LONG, operator, operand)
    if not is_size:
        result.value = _alignment(type, named)
    elif not types.has_variable_size(type):
        result.value = size_of(type)
        if isinstance(named, Reference):
            _check_array_parameter(sema, place, named)
    return result


def _count_of(sema: Sema, loc: int, operand: Expr | TypeName) -> Expr:
    type, array = operand.type, operand.type.proper
    if not isinstance(array, ArrayType):
        return failed(sema, messages.COUNT_OF_NON_ARRAY, loc, type)
    if not require_complete(sema, type, loc, messages.QUERY_OF_INCOMPLETE, "_Countof"):
        return ErrorExpr(loc)
    result = TypeQuery(loc, UNSIGNED_LONG, "_Countof", operand)
    result.value = array.count
    return result


def _alignment(type: Type, named: Expr | None) -> int:
    if isinstance(named, Reference) and isinstance(named.decl, VarDecl):
        return declared_alignment(named.decl)
    if isinstance(named, Member):
        return declared_alignment(named.field)
    return 4 if isinstance(type.proper, FunctionType) else alignment_of(type)


def _check_array_parameter(sema: Sema, loc: int, name: Reference) -> None:
    decl = name.decl
    if isinstance(decl, VarDecl) and decl.is_parameter:
        written = decl.written_type
        if isinstance(written.proper, ArrayType):
            sema.report(messages.SIZEOF_ARRAY_PARAMETER, loc, decl.type, written)
            sema.report(HERE, decl.loc)


def offset_of(sema: Sema, loc: int, type_name: TypeName, path: list[Designator]) -> Expr:
    result = OffsetOf(loc, UNSIGNED_LONG, type_name, path)
    type = type_name.type
    for step in path:
        if step.index is None:
            type = _offset_member(sema, result, type, step)
        else:
            type = _offset_element(sema, result, type, step.loc, value_of(sema, step.index))
        if types.is_error(type):
            return ErrorExpr(loc)
    result.fixed = UNSIGNED_LONG.wrap(result.fixed)
    if not result.variable:
        result.value = result.fixed
    return result


def _offset_member(sema: Sema, offset: OffsetOf, type: Type, step: Designator) -> Type:
    record = types.as_record(type)
    if record is None:
        place = offset.loc if step is offset.path[0] else step.loc
        return failed(sema, messages.OFFSETOF_NOT_RECORD, place, type).type
    if not require_complete(sema, type, offset.loc, messages.OFFSETOF_INCOMPLETE):
        return types.ERROR
    fields = record.member_path(step.name)
    if not fields:
        report_unknown_member(sema, messages.NO_MEMBER, step.loc, step.name, record)
        return types.ERROR
    if fields[-1].is_bit_field:
        sema.report(messages.OFFSETOF_BIT_FIELD, step.loc, step.name)
        sema.report(messages.BIT_FIELD_HERE, fields[-1].loc)
        return types.ERROR
    offset.fixed += sum(field.bit_offset for field in fields) // 8
    return fields[-1].type


def _offset_element(sema: Sema, offset: OffsetOf, type: Type, loc: int, index: Expr) -> Type:
    array = type.proper
    if not isinstance(array, ArrayType):
        return failed(sema, messages.OFFSETOF_NOT_ARRAY, loc, type).type
    if types.as_integer(index.type) is None:
        return failed(sema, messages.SUBSCRIPT_NOT_INTEGER, start_of(index), index.type).type
    if index.value is None:
        offset.variable.append((convert(index, types.LONG), size_of(array.element)))
    else:
        offset.fixed += index.value * size_of(array.element)
    return array.element
