"""`-Wshift-*`, `-Wdivision-by-zero` and `-Winteger-overflow`: constants that no result fits."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast.expressions import Assignment, Binary
from cfront.ast.node import Expr
from cfront.ast.types import IntType, as_integer
from cfront.sema.expr import messages
from cfront.sema.warnings.deferred import warn_if_reached

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def check_operation(sema: Sema, result: Expr, operator: str, left: Expr, right: int) -> None:
    """For a binary or compound operator whose right operand is the constant `right`."""
    if operator == "/" or operator == "%":
        if right == 0:
            kind = "division" if operator == "/" else "remainder"
            warn_if_reached(sema, result, messages.DIVISION_BY_ZERO, result.loc, kind)
    elif operator == "<<" or operator == ">>":
        integer = as_integer(result.computation if isinstance(result, Assignment) else result.type)
        assert integer is not None
        if right < 0:
            warn_if_reached(sema, result, messages.SHIFT_NEGATIVE_COUNT, result.loc)
        elif right >= integer.bits:
            warn_if_reached(sema, result, messages.SHIFT_LARGE_COUNT, result.loc)
        elif operator == "<<" and left.value is not None and integer.signed:
            _check_signed_shift(sema, result, left.value, right, integer)


def _check_signed_shift(sema: Sema, result: Expr, value: int, count: int, type: IntType) -> None:
    if sema.options.wrapv:
        return
    shifted = value << count
    if value < 0:
        warn_if_reached(sema, result, messages.SHIFT_NEGATIVE_VALUE, result.loc)
    elif shifted.bit_length() > type.bits:
        needed = shifted.bit_length() + 1
        message = messages.SHIFT_OVERFLOW
        warn_if_reached(sema, result, message, result.loc, shifted, needed, result.type, type.bits)


def check_constant(sema: Sema, expr: Binary) -> None:
    left, right, integer = expr.left.value, expr.right.value, as_integer(expr.type)
    if left is None or right is None or integer is None or not integer.signed:
        return
    exact = {"+": left + right, "-": left - right, "*": left * right}.get(expr.operator)
    if exact is not None and exact != expr.value and not sema.options.wrapv:
        digits = f"{expr.value:,}".replace(",", "'")
        warn_if_reached(sema, expr, messages.INTEGER_OVERFLOW, expr.loc, digits, expr.type)
