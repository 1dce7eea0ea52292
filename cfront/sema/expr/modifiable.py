"""Whether an expression can be assigned to (C17 6.3.2.1), and why not."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import FieldDecl, FunctionDecl, RecordDecl, VarDecl
from cfront.ast.expressions import Call, Cast, Member, Reference, Subscript, as_written, unwrapped
from cfront.ast.node import Decl, Expr
from cfront.ast.types import CONST, ArrayType, FunctionType, IntType, PointerType, Type
from cfront.sema.expr import messages
from cfront.sema.expr.conversions import require_complete

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def require_modifiable(sema: Sema, expr: Expr, loc: int) -> bool:
    type = expr.type
    proper = type.proper
    is_const = type.qualifiers & CONST
    if expr.is_lvalue and not is_const and isinstance(proper, (IntType, PointerType)):
        return True
    if proper is types.ERROR:
        return False
    if isinstance(proper, FunctionType):
        sema.report(messages.FUNCTION_NOT_ASSIGNABLE, loc, type)
    elif not expr.is_lvalue:
        cast = unwrapped(expr)
        if isinstance(cast, Cast) and as_written(cast.operand).is_lvalue:
            sema.report(messages.CAST_NOT_ASSIGNABLE, cast.loc)
        else:
            sema.report(messages.NOT_ASSIGNABLE, loc)
    elif is_const:
        _report_const(sema, expr, loc)
    elif isinstance(proper, ArrayType):
        sema.report(messages.ARRAY_NOT_ASSIGNABLE, loc, type)
    elif require_complete(sema, type, loc, messages.INCOMPLETE_NOT_ASSIGNABLE):
        record = types.as_record(type)
        if record is None or not record.body.has_const_member:
            return True
        _report_const_member(sema, unwrapped(expr), record, loc)
    return False


def _report_const(sema: Sema, expr: Expr, loc: int) -> None:
    """Names each declaration on the way to the object that makes it const."""
    causes: list[Decl] = []
    through_pointer = False
    expr = as_written(expr)
    while isinstance(expr, (Member, Subscript)):
        if isinstance(expr, Member):
            if _is_const(expr.field.type, through_pointer):
                causes.append(expr.field)
            through_pointer = expr.arrow
        expr = as_written(expr.base)
    root = as_written(expr.callee) if isinstance(expr, Call) else expr
    if isinstance(root, Reference) and _is_const(expr.type, through_pointer):
        causes.append(root.decl)
    if not causes:
        sema.report(messages.READ_ONLY, loc)
    elif isinstance(causes[0], FunctionDecl):
        sema.report(messages.ASSIGN_TO_CONST_RESULT, loc, causes[0])
    else:
        sema.report(messages.ASSIGN_TO_CONST, loc, _kind(causes[0]), causes[0], causes[0].type)
    for cause in causes:
        if isinstance(cause, FunctionDecl):
            place = cause.specifiers.loc
            sema.report(messages.CONST_RESULT_HERE, place, cause, cause.signature.result)
        else:
            sema.report(messages.DECLARED_CONST_HERE, cause.loc, _kind(cause), cause)


def _is_const(type: Type, through_pointer: bool) -> bool:
    pointee = types.pointee_of(type) if through_pointer else None
    return bool((pointee or type).qualifiers & CONST)


def _kind(decl: Decl) -> str:
    return "variable" if isinstance(decl, VarDecl) else "non-static data member"


def _report_const_member(sema: Sema, expr: Expr, record: RecordDecl, loc: int) -> None:
    target = "lvalue"
    if isinstance(expr, (Reference, Member)):
        decl = expr.decl if isinstance(expr, Reference) else expr.field
        target = f"{_kind(decl)} '{decl.name}'"
    found: list[FieldDecl] = []
    records = [record]
    for each in records:
        for field in each.body.fields:
            if field.type.qualifiers & CONST:
                found.append(field)
            inner = types.as_record(field.type)
            if inner is not None and inner not in records:
                records.append(inner)
    if not found:
        sema.report(messages.READ_ONLY, loc)
    for field in found:
        nested = "" if field.parent is record else "nested "
        if field is found[0]:
            sema.report(messages.ASSIGN_OVER_CONST_MEMBER, loc, target, nested, field)
        sema.report(messages.DECLARED_CONST_HERE, field.loc, nested + "data member", field)
