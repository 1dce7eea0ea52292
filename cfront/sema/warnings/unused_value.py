"""`-Wunused-value` and `-Wself-assign`: expressions that have no effect."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import builtins, types
from cfront.ast import expressions as nodes
from cfront.ast.declarations import FunctionDecl
from cfront.ast.expressions import (
    Assignment,
    Binary,
    BuiltinCall,
    Call,
    Cast,
    Conditional,
    Increment,
    Reference,
    StatementExpr,
    Subscript,
    as_written,
    start_of,
    unwrapped,
)
from cfront.ast.fixed_outcomes import is_same_variable
from cfront.ast.node import Expr
from cfront.ast.side_effects import has_side_effects
from cfront.basic.messages import Message
from cfront.basic.source import from_macro
from cfront.sema.expr import messages
from cfront.sema.warnings.deferred import warn_if_reached

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def warn_if_unused(sema: Sema, expr: Expr, message: Message = messages.UNUSED_VALUE) -> None:
    if isinstance(expr, (Assignment, Increment)) or sema.unevaluated:
        return
    unused = _unused_part(expr)
    if unused is None:
        return
    if isinstance(unused, Call):
        _check_call(sema, unused)
    elif from_macro(unused.loc) or from_macro(expr.loc) or from_macro(start_of(unused)):
        return
    elif unused is expr and isinstance(unused, Binary) and unused.operator in nodes.COMPARISONS:
        _report_comparison(sema, unused)
    elif isinstance(unused, Cast) and unused.written and _is_void_pointer(unused.type):
        warn_if_reached(sema, expr, messages.UNUSED_VOID_POINTER, unused.loc)
    else:
        place = start_of(unused) if isinstance(unused, (Conditional, Subscript)) else unused.loc
        warn_if_reached(sema, expr, message, place)


def _is_void_pointer(type: types.Type) -> bool:
    return isinstance(type, types.PointerType) and type.pointee is types.VOID


def _unused_part(expr: Expr) -> Expr | None:
    """The operation whose result is dropped; None where dropping it is a common idiom."""
    while True:
        if types.is_void(expr.type) or types.is_error(expr.type):
            return None
        if expr.type.qualifiers & types.VOLATILE:
            return None
        expr = unwrapped(expr)
        if isinstance(expr, Cast) and expr.written is None:
            expr = expr.operand
        elif isinstance(expr, StatementExpr) and expr.result is not None:
            expr = expr.result
        elif isinstance(expr, Conditional):
            first = None if expr.shared else _unused_part(expr.if_true)
            if first is None or isinstance(first, Call):
                return None
            expr = expr.if_false
        elif isinstance(expr, Binary) and expr.operator == ",":
            if expr.right.value == 0:
                return None
            expr = expr.right
        elif isinstance(expr, Binary) and expr.operator in ("&&", "||"):
            return None if has_side_effects(expr) else expr
        elif isinstance(expr, BuiltinCall):
            return expr if expr.builtin.family == builtins.QUERY and expr.types else None
        else:
            return None if isinstance(expr, (Assignment, Increment)) else expr


def _check_call(sema: Sema, call: Call) -> None:
    callee = as_written(call.callee)
    if not isinstance(callee, Reference) or not callee.decl.own_attributes:
        return
    attribute = callee.decl.attribute("warn_unused_result")
    if attribute is not None:
        reason = f": {attribute.text}" if attribute.arguments else ""
        sema.report(messages.UNUSED_RESULT, call.loc, attribute.name, reason)
        return
    for name in ("pure", "const"):
        if isinstance(callee.decl, FunctionDecl) and callee.decl.has(name):
            if not from_macro(call.loc):
                sema.report(messages.UNUSED_PURE_CALL, call.loc, name)
            return


def _report_comparison(sema: Sema, comparison: Binary) -> None:
    operator = comparison.operator
    kind = {"==": "equality", "!=": "inequality"}.get(operator, "relational")
    sema.report(messages.UNUSED_COMPARISON, comparison.loc, kind)
    if kind != "relational" and as_written(comparison.left).is_lvalue:
        hint = messages.USE_ASSIGNMENT if operator == "==" else messages.USE_OR_ASSIGNMENT
        sema.report(hint, comparison.loc)
        sema.diagnostics.fix(comparison.loc, 2, "=" if operator == "==" else "|=")


def check_self_assignment(sema: Sema, loc: int, target: Expr, source: Expr) -> None:
    if names_same_variable(target, source) and not from_macro(loc) and not sema.unevaluated:
        sema.report(messages.SELF_ASSIGNMENT, loc, target.type)


def names_same_variable(left: Expr, right: Expr) -> bool:
    """Only if neither name comes from a macro."""
    return is_same_variable(left, right) and not (from_macro(left.loc) or from_macro(right.loc))
