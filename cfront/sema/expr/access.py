"""Members and array elements (C17 6.5.2.1 and 6.5.2.3)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import FieldDecl, RecordDecl
from cfront.ast.expressions import ErrorExpr, Member, Subscript, start_of
from cfront.ast.node import Expr
from cfront.ast.types import FunctionType, RecordType, Type, as_integer, as_record, pointee_of
from cfront.basic.messages import Message
from cfront.basic.suggest import nearest
from cfront.sema.expr import messages
from cfront.sema.expr.availability import check_availability
from cfront.sema.expr.conversions import failed, require_complete, value_of
from cfront.sema.warnings import array_bounds

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def member(sema: Sema, loc: int, base: Expr, name: str, name_loc: int, arrow: bool) -> Expr:
    owner: Type | None = base.type
    if arrow:
        base = value_of(sema, base)
        owner = pointee_of(base.type)
    proper = None if owner is None else owner.proper
    if owner is None or not isinstance(proper, RecordType):
        return _report_base(sema, loc, base.type, arrow)
    record = proper.decl
    if not record.is_defined:
        require_complete(sema, owner, loc, messages.INCOMPLETE_DEFINITION)
        return ErrorExpr(loc)
    field = record.body.by_name.get(name)
    if field is None:
        report_unknown_member(sema, messages.NO_MEMBER, name_loc, name, record)
        return ErrorExpr(loc)
    if field.own_attributes:
        check_availability(sema, field, name_loc)
    if field.parent is record:
        return select(name_loc, base, owner, field, arrow)
    for step in record.member_path(name):
        base = select(name_loc, base, owner, step, arrow)
        owner, arrow = base.type, False
    return base


def select(loc: int, base: Expr, owner: Type, field: FieldDecl, arrow: bool) -> Expr:
    """A direct member, which takes on the qualifiers of its `owner`."""
    type = field.type
    if owner.qualifiers:
        type = types.qualified(type, owner.qualifiers & ~type.qualifiers)
    return Member(loc, type, base, field, arrow, arrow or base.is_lvalue)


def _report_base(sema: Sema, loc: int, type: Type, arrow: bool) -> Expr:
    pointee = pointee_of(type)
    if arrow and pointee is None:
        if as_record(type) is None:
            return failed(sema, messages.ARROW_NEEDS_POINTER, loc, type, "")
        sema.report(messages.ARROW_NEEDS_POINTER, loc, type, "; did you mean to use '.'?")
        sema.diagnostics.fix(loc, 2, ".")
    elif not arrow and pointee is not None and as_record(pointee) is not None:
        sema.report(messages.DOT_ON_POINTER, loc, type)
        sema.diagnostics.fix(loc, 1, "->")
    else:
        return failed(sema, messages.NOT_A_RECORD, loc, pointee if arrow else type)
    return ErrorExpr(loc)


def report_unknown_member(
    sema: Sema, message: Message, loc: int, name: str, record: RecordDecl
) -> FieldDecl | None:
    """Gives the member that the message suggests instead."""
    if record.invalid:
        return None
    meant = nearest(name, record.body.by_name)
    sema.report(message, loc, name, record, "" if meant is None else f"; did you mean '{meant}'?")
    if meant is None:
        return None
    sema.diagnostics.fix(loc, len(name), meant)
    return record.body.by_name[meant]


def subscript(sema: Sema, loc: int, left: Expr, right: Expr) -> Expr:
    base, index = value_of(sema, left), value_of(sema, right)
    if types.is_error(base.type) or types.is_error(index.type):
        return ErrorExpr(loc)
    swapped = pointee_of(base.type) is None
    if swapped:
        base, index = index, base
    element = pointee_of(base.type)
    if element is None:
        return failed(sema, messages.NOT_SUBSCRIPTABLE, loc)
    if as_integer(index.type) is None:
        return failed(sema, messages.SUBSCRIPT_NOT_INTEGER, loc)
    if isinstance(element.proper, FunctionType):
        return failed(sema, messages.SUBSCRIPT_OF_FUNCTION, start_of(base), element)
    is_void = types.is_void(element)
    if not is_void and not require_complete(sema, element, loc, messages.SUBSCRIPT_OF_INCOMPLETE):
        return ErrorExpr(loc)
    array_bounds.check_subscript(sema, loc, index)
    return Subscript(base.loc, element, base, index, swapped)
