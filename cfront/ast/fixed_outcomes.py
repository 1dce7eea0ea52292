"""Conditions that are not constant, and yet can have only one result."""

from __future__ import annotations

from cfront.ast.arithmetic import ordered
from cfront.ast.expressions import COMPARISONS, Binary, Reference, Unary, as_written, unwrapped
from cfront.ast.node import Expr
from cfront.ast.types import VOLATILE


def is_same_variable(left: Expr, right: Expr) -> bool:
    """Only if reading it twice must give one value."""
    if not (isinstance(left, Reference) and isinstance(right, Reference)):
        return False
    return left.decl is right.decl and left.is_lvalue and not left.type.qualifiers & VOLATILE


def of_mask(expr: Binary) -> bool | None:
    """`x | 4` and `(x & 4) == 1`"""
    if expr.operator == "|":
        return True if expr.left.value or expr.right.value else None
    masked, wanted = _with_constant(expr)
    masked = as_written(masked)
    if expr.operator not in ("==", "!=") or not isinstance(masked, Binary):
        return None
    mask = _with_constant(masked)[1]
    if mask is None or wanted is None or masked.operator not in ("&", "|"):
        return None
    is_possible = wanted == (wanted & mask if masked.operator == "&" else wanted | mask)
    return None if is_possible else expr.operator == "!="


def of_logical(logical: Binary) -> bool | None:
    """`x || !x` and `x != 1 || x != 2`"""
    left, right = as_written(logical.left), as_written(logical.right)
    if _negates(left, right) or _negates(right, left):
        return logical.operator == "||"
    return of_overlap(logical)


def of_overlap(logical: Binary) -> bool | None:
    """Two comparisons of one variable are tried at each number, and on both sides of it."""
    left, right = unwrapped(logical.left), unwrapped(logical.right)
    if not (isinstance(left, Binary) and isinstance(right, Binary)):
        return None
    if left.operator not in COMPARISONS or right.operator not in COMPARISONS:
        return None
    name, first = _with_constant(left)
    other, second = _with_constant(right)
    if first is None or second is None or name.type.proper is not other.type.proper:
        return None
    if not is_same_variable(as_written(name), as_written(other)):
        return None
    truths = {
        (_holds(left, trial - first), _holds(right, trial - second))
        for number in (first, second)
        for trial in (number - 1, number, number + 1)
    }
    results = {all(pair) if logical.operator == "&&" else any(pair) for pair in truths}
    return results.pop() if len(results) == 1 else None


def _with_constant(expr: Binary) -> tuple[Expr, int | None]:
    """One operand, and the value of the other if either is a constant."""
    if expr.right.value is None:
        return expr.right, expr.left.value
    return expr.left, expr.right.value


def _holds(comparison: Binary, excess: int) -> bool:
    """When the variable exceeds the constant by that much."""
    return ordered(comparison.operator, -excess if comparison.right.value is None else excess)


def _negates(negation: Expr, plain: Expr) -> bool:
    if not isinstance(negation, Unary) or negation.operator != "!":
        return False
    return is_same_variable(as_written(negation.operand), plain)
