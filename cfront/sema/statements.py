"""Checks on the plain statements: expressions, `if`, loops, `break`, `continue` and `return`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.attributes import STATEMENT
from cfront.ast.declarations import VarDecl
from cfront.ast.expressions import (
    ARRAY_DECAY,
    NO_OP,
    POINTER,
    Binary,
    Cast,
    Member,
    Reference,
    Subscript,
    Unary,
    unwrapped,
)
from cfront.ast.node import Expr, Stmt
from cfront.ast.statements import Break, Continue, Empty, ExprStmt, Return, unlabelled
from cfront.sema import messages
from cfront.sema.expr import conversions
from cfront.sema.syntax import Attributes
from cfront.sema.warnings import unsequenced, unused, unused_value

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def drop_value(sema: Sema, statement: Stmt) -> None:
    """For every statement but the one that gives a statement expression its value."""
    statement = unlabelled(statement)
    if isinstance(statement, ExprStmt):
        statement.expr = for_effect(sema, statement.expr)


def for_effect(sema: Sema, expr: Expr) -> Expr:
    unused_value.warn_if_unused(sema, expr)
    unused.note_dropped(sema, expr)
    if sema.function is not None and sema.function.has_new_increment:
        sema.function.has_new_increment = False
        unsequenced.check(sema, expr)
    return conversions.value_of(sema, expr)  # the load is an access, if it is volatile


def break_statement(sema: Sema, loc: int) -> Stmt:
    assert sema.function is not None
    if not sema.function.loop_depth and not sema.function.switches:
        sema.report(messages.BREAK_MISPLACED, loc)
    return Break(loc)


def continue_statement(sema: Sema, loc: int) -> Stmt:
    assert sema.function is not None
    if not sema.function.loop_depth:
        sema.report(messages.CONTINUE_MISPLACED, loc)
    return Continue(loc)


def return_statement(sema: Sema, loc: int, result: Expr | None) -> Return:
    assert sema.function is not None
    function = sema.function.decl
    wanted = function.signature.result
    if function.has("noreturn"):
        sema.report(messages.NORETURN_RETURNS, loc, function)
    if result is None:
        if not types.is_void(wanted) and not types.is_error(wanted):
            sema.report(messages.RETURN_WITHOUT_VALUE, loc, function)
    elif types.is_void(wanted):
        if not types.is_void(result.type) and not types.is_error(result.type):
            sema.report(messages.VOID_RETURNS_VALUE, loc, function)
        result = conversions.value_of(sema, result)
    elif types.is_complete(wanted):
        result = conversions.convert_for(
            sema, result, types.unqualified(wanted), conversions.RETURNING
        )
        if types.pointee_of(wanted) is not None:
            _warn_if_stack_address(sema, result)
    return Return(loc, result)


def with_attributes(sema: Sema, statement: Stmt, written: Attributes) -> Stmt:
    for parsed in written:
        name = parsed.spec.name
        if not parsed.spec.subjects & STATEMENT:
            sema.report(messages.NOT_FOR_STATEMENTS, parsed.loc, parsed.spelling)
        elif name in ("noinline", "always_inline") and "clang" not in parsed.spelling:
            sema.report(messages.STATEMENT_ATTRIBUTE_IGNORED, parsed.loc, name)
        elif name in ("noinline", "always_inline", "nomerge"):
            statement.call_attributes += (name,)
        elif name in ("likely", "unlikely"):
            statement.likelihood = 1 if name == "likely" else -1
        elif name != "fallthrough":
            continue
        elif not isinstance(statement, Empty):
            sema.report(messages.FALLTHROUGH_NOT_EMPTY, parsed.loc)
        elif sema.function is not None and not sema.function.switches:
            sema.report(messages.FALLTHROUGH_OUTSIDE_SWITCH, parsed.loc)
    return statement


def _warn_if_stack_address(sema: Sema, result: Expr) -> None:
    """Follows a pointer back through casts, offsets, members and elements to its object."""
    expr = unwrapped(result)
    while not isinstance(expr, Reference):
        if isinstance(expr, (Cast, Unary)):
            step = expr.kind if isinstance(expr, Cast) else expr.operator
            if step not in ("&", ARRAY_DECAY, NO_OP, POINTER):
                return
            expr = expr.operand
        elif isinstance(expr, Binary) and expr.operator in ("+", "-"):
            expr = expr.left
        elif isinstance(expr, Subscript) or (isinstance(expr, Member) and not expr.arrow):
            expr = expr.base
        else:
            return
        expr = unwrapped(expr)
    decl = expr.decl
    if isinstance(decl, VarDecl) and not decl.has_static_storage:
        what = "parameter" if decl.is_parameter else "local variable"
        sema.report(messages.RETURNS_STACK_ADDRESS, expr.loc, what, decl)
