"""The `-Wparentheses` family: code that may not group the way that it reads."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import types
from cfront.ast.expressions import (
    COMPARISONS,
    Assignment,
    Binary,
    Conditional,
    Paren,
    StringLiteral,
    Unary,
    as_written,
    bit_field_of,
    is_boolean,
)
from cfront.ast.node import Expr
from cfront.basic.source import from_macro
from cfront.sema.expr import messages

if TYPE_CHECKING:
    from cfront.sema.context import Sema

_BITWISE: Final = ("&", "^", "|")  # from the one that binds tightest
_RELATIONAL: Final = frozenset(("<", ">", "<=", ">="))
_ARITHMETIC: Final = frozenset(("+", "-", "*", "/", "%", "<<", ">>"))


def check_condition(sema: Sema, expr: Expr) -> None:
    if isinstance(expr, Assignment) and expr.operator in ("", "|"):
        sema.report(messages.ASSIGNMENT_AS_CONDITION, expr.loc)
        sema.report(messages.PARENTHESIZE, expr.loc, "assignment")
        sema.report(messages.USE_INEQUALITY if expr.operator else messages.USE_EQUALITY, expr.loc)
        sema.diagnostics.fix(expr.loc, len(expr.operator) + 1, "!=" if expr.operator else "==")
    elif isinstance(expr, Paren) and not from_macro(expr.loc):
        inner = expr.inner
        if isinstance(inner, Binary) and inner.operator == "==":
            left = as_written(inner.left)
            assignable = types.is_scalar(left.type) and not left.type.qualifiers & types.CONST
            if left.is_lvalue and assignable:
                sema.report(messages.EXTRA_PARENTHESES, inner.loc)
                sema.report(messages.REMOVE_PARENTHESES, inner.loc)
                sema.report(messages.USE_ASSIGNMENT, inner.loc)


def check_operands(sema: Sema, loc: int, operator: str, left: Expr, right: Expr) -> None:
    """The operands are as written, before any conversion."""
    if operator in _RELATIONAL and _operator_of(left) in _RELATIONAL:
        sema.report(messages.CHAINED_COMPARISON, loc, _operator_of(left), operator)
    if from_macro(loc):
        return
    if operator in _BITWISE:
        _check_comparison_in_bitwise(sema, loc, operator, left, right)
    if isinstance(left, Unary):
        if left.operator == "!" and (operator in COMPARISONS or operator == "&"):
            _check_not(sema, loc, operator, left, right)
    elif isinstance(left, Binary):
        _check_nested(sema, operator, left)
    if isinstance(right, Binary):
        _check_nested(sema, operator, right)


def _check_nested(sema: Sema, outer: str, operand: Binary) -> None:
    inner = operand.operator
    if outer == "||" and inner == "&&":
        # `a || b && "why"` is how an assertion carries its message.
        if any(isinstance(as_written(e), StringLiteral) for e in (operand.left, operand.right)):
            return
        sema.report(messages.AND_WITHIN_OR, operand.loc)
    elif outer in _BITWISE and inner in _BITWISE[: _BITWISE.index(outer)]:
        sema.report(messages.BITWISE_WITHIN, operand.loc, inner, outer)
    elif outer in ("<<", ">>") and inner in ("+", "-"):
        sema.report(messages.SUM_IN_SHIFT, operand.loc, outer, inner)
    else:
        return
    sema.report(messages.PARENTHESIZE, operand.loc, f"'{inner}' expression")


def _operator_of(expr: Expr) -> str:
    return expr.operator if isinstance(expr, Binary) else ""


def _check_comparison_in_bitwise(
    sema: Sema, loc: int, operator: str, left: Expr, right: Expr
) -> None:
    first, second = _operator_of(left), _operator_of(right)
    if (first in COMPARISONS) == (second in COMPARISONS) or first in _BITWISE or second in _BITWISE:
        return
    comparison = first if first in COMPARISONS else second
    sema.report(messages.COMPARISON_IN_BITWISE, loc, operator, comparison)
    sema.report(messages.PARENTHESIZE, loc, f"'{comparison}' expression")
    sema.report(messages.PARENTHESIZE_FIRST, loc, operator)


def _check_not(sema: Sema, loc: int, operator: str, left: Unary, right: Expr) -> None:
    if _may_be_boolean(right) or _may_be_boolean(left.operand):
        return
    kind = "bitwise operator" if operator == "&" else "comparison"
    sema.report(messages.NOT_ON_LEFT, left.loc, kind)
    sema.report(messages.NOT_ON_LEFT_FIX, left.loc, kind)
    sema.report(messages.NOT_ON_LEFT_SILENCE, left.loc)


def _may_be_boolean(expr: Expr) -> bool:
    """Generous: any operator or bit-field that can pass a truth value on counts."""
    expr = as_written(expr)
    if isinstance(expr, Binary):
        return expr.operator not in _ARITHMETIC
    return is_boolean(expr) or isinstance(expr, Conditional) or bit_field_of(expr) is not None


def check_conditional(sema: Sema, loc: int, condition: Expr) -> None:
    """`a + (b == c) ? x : y`"""
    if not isinstance(condition, Binary) or condition.operator not in _ARITHMETIC:
        return
    if is_boolean(condition.right) and not from_macro(loc):
        sema.report(messages.ARITHMETIC_IN_CONDITION, loc, "?:", condition.operator)
        sema.report(messages.PARENTHESIZE, loc, f"'{condition.operator}' expression")
        sema.report(messages.PARENTHESIZE_FIRST, loc, "'?:'")
