"""Explicit casts (C17 6.5.4), with GNU C's casts to a union."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import FieldDecl, RecordBody, RecordDecl, TypeName
from cfront.ast.evaluate import evaluate
from cfront.ast.expressions import (
    NO_OP,
    TO_UNION,
    TO_VOID,
    BitCast,
    BuiltinCall,
    Cast,
    ErrorExpr,
    Member,
    start_of,
    union_initializer,
)
from cfront.ast.layout import lay_out, size_of
from cfront.ast.node import Expr
from cfront.ast.types import (
    BOOL,
    POINTER_SIZE,
    VOID,
    ComplexType,
    EnumType,
    FloatType,
    IntType,
    PointerType,
    RecordType,
    Type,
    VectorType,
)
from cfront.sema.expr import messages
from cfront.sema.expr.conversions import failed, require_complete, scalar_cast, value_of, value_type

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def explicit_cast(sema: Sema, loc: int, type_name: TypeName, operand: Expr) -> Expr:
    operand = value_of(sema, operand)
    type = value_type(type_name.type)
    source, target = operand.type.proper, type.proper
    if source is types.ERROR or target is types.ERROR:
        return ErrorExpr(loc)
    if target is VOID:
        return Cast(loc, type, TO_VOID, operand, type_name)
    if not types.is_scalar(target):
        return _aggregate_cast(sema, loc, type, type_name, operand)
    if not types.is_scalar(source):
        return failed(sema, messages.CAST_FROM_NON_SCALAR, operand.loc, operand.type)
    if isinstance(target, PointerType):
        if isinstance(source, FloatType):
            return failed(sema, messages.CAST_FLOAT_TO_POINTER, operand.loc, operand.type)
        if _is_narrow(source) and evaluate(operand) is None:
            to_void = target.pointee.proper is VOID
            message = messages.CAST_INT_TO_VOID_POINTER if to_void else messages.CAST_INT_TO_POINTER
            sema.report(message, loc, type, operand.type)
    elif isinstance(source, PointerType):
        if isinstance(target, FloatType):
            return failed(sema, messages.CAST_POINTER_TO_FLOAT, start_of(operand), type)
        if _is_narrow(target):
            is_void = source.pointee.proper is VOID
            message = messages.CAST_VOID_POINTER_TO_INT if is_void else messages.CAST_POINTER_TO_INT
            sema.report(message, loc, type, operand.type)
    return scalar_cast(loc, operand, type, type_name)


def bit_cast(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    """The operand is put in a union that has both types, and the other member is read."""
    loc = call.loc
    if len(call.arguments) != 1:
        return failed(sema, messages.BIT_CAST_OPERANDS, closing_loc)
    written, wanted = call.arguments[0].type, call.types[0].type
    for type in (written, wanted):
        if not isinstance(type.proper, (IntType, FloatType, PointerType, EnumType, RecordType)):
            return failed(sema, messages.UNSUPPORTED_BIT_CAST, loc, type)
        if not require_complete(sema, type, loc, messages.CAST_TO_INCOMPLETE):
            return None
    sizes = (size_of(written), size_of(wanted))
    if sizes[0] != sizes[1]:
        return failed(sema, messages.BIT_CAST_SIZE, loc, written, wanted, *sizes)
    operand = value_of(sema, call.arguments[0])
    union = RecordDecl(loc, "union", "")
    union.own_body = RecordBody()
    result = FieldDecl(loc, "to", value_type(wanted), union, 1)
    union.own_body.fields.extend([FieldDecl(loc, "from", operand.type, union, 0), result])
    lay_out(union)
    union.is_defined = True
    read = Member(loc, result.type, Cast(loc, union.type, TO_UNION, operand), result, False, False)
    return BitCast(loc, read, call.types[0], operand)


def _is_narrow(proper: Type) -> bool:
    return isinstance(proper, IntType) and proper is not BOOL and proper.size < POINTER_SIZE


def _aggregate_cast(sema: Sema, loc: int, type: Type, type_name: TypeName, operand: Expr) -> Expr:
    if isinstance(type.proper, (ComplexType, VectorType)):
        return failed(sema, messages.UNSUPPORTED_VALUE, loc, type)
    if not require_complete(sema, type, loc, messages.CAST_TO_INCOMPLETE):
        return ErrorExpr(loc)
    record = types.as_record(type)
    if record is not None and operand.type.proper is record.type:
        return Cast(loc, type, NO_OP, operand, type_name)
    if record is None or not record.is_union:
        return failed(sema, messages.CAST_TO_NON_SCALAR, loc, type)
    cast = Cast(loc, type, TO_UNION, operand, type_name)
    if not union_initializer(cast).elements:
        return failed(sema, messages.CAST_TO_UNION, loc, operand.type)
    return cast
