"""`-Wsign-compare` and `-Wtautological-compare`: mixed signs, and foregone conclusions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import expressions as nodes
from cfront.ast import fixed_outcomes
from cfront.ast.arithmetic import ordered
from cfront.ast.evaluate import evaluate_integer
from cfront.ast.expression_text import expression_text
from cfront.ast.expressions import (
    Assignment,
    Binary,
    Cast,
    Conditional,
    Reference,
    StringLiteral,
    Unary,
    as_written,
    bit_field_of,
    is_null_pointer,
    unwrapped,
)
from cfront.ast.node import Expr
from cfront.ast.types import BOOL, IntType, TypeofType, as_integer
from cfront.basic.source import from_macro
from cfront.sema.expr import messages
from cfront.sema.warnings import conversion
from cfront.sema.warnings.address import decay_kind, never_null
from cfront.sema.warnings.conversion import value_width
from cfront.sema.warnings.deferred import warn_if_reached
from cfront.sema.warnings.unused_value import names_same_variable

if TYPE_CHECKING:
    from cfront.sema.context import Sema

_RANGE_DEPTH: Final = 24


def check_integers(sema: Sema, comparison: Binary, type: IntType) -> None:
    """For a comparison, done in `type`, that is not a constant."""
    left, right = as_written(comparison.left), as_written(comparison.right)
    conversion.check_enum_comparison(sema, comparison.loc, left, right)
    if not from_macro(comparison.loc):
        if right.value is not None:
            _check_range(sema, comparison, type, left, right)
            _check_bitwise(sema, comparison, left, right)
        elif left.value is not None:
            _check_range(sema, comparison, type, right, left)
        elif names_same_variable(left, right):
            result = _spelled(ordered(comparison.operator, 0))
            warn_if_reached(sema, comparison, messages.SELF_COMPARISON, comparison.loc, result)
    if not type.signed and sema.diagnostics.enabled(messages.SIGN_COMPARE):
        _check_signs(sema, comparison, type, left, right)


def _spelled(truth: bool) -> str:
    return "true" if truth else "false"


def _check_range(
    sema: Sema, comparison: Binary, type: IntType, operand: Expr, constant: Expr
) -> None:
    is_first = comparison.right.value is None
    narrow, value = operand.type.proper, (comparison.left if is_first else comparison.right).value
    if not isinstance(narrow, IntType) or value is None or value != constant.value:
        return
    # In an unsigned comparison, a signed operand's negative values come out on top.
    if (narrow.signed and not type.signed) or narrow.wrap(value) == value:
        return
    if operand.is_lvalue and narrow is not BOOL and bit_field_of(operand) is None:
        result = _spelled(ordered(comparison.operator, value if is_first else -value))
        text = f"'{constant.decl.name}' ({value})" if isinstance(constant, Reference) else value
        message = messages.OUT_OF_RANGE_COMPARE
        warn_if_reached(sema, comparison, message, comparison.loc, text, operand.type, result)


def _check_signs(sema: Sema, comparison: Binary, type: IntType, left: Expr, right: Expr) -> None:
    left, right = _behind_typeof(left), _behind_typeof(right)
    first, second = left.type.proper, right.type.proper
    if not (isinstance(first, IntType) and isinstance(second, IntType)):
        return
    if first.signed == second.signed:
        return
    signed, unsigned = (left, right) if first.signed else (right, left)
    if _range(signed, _RANGE_DEPTH)[1]:
        return
    # A negative number converts to one with its top bit set, which a narrower one cannot equal.
    if comparison.operator in ("==", "!=") and _range(unsigned, _RANGE_DEPTH)[0] < type.bits:
        return
    # Against a value at or past the operand's limits, clang speaks of a tautology instead.
    constants = [evaluate_integer(side) for side in (comparison.left, comparison.right)]
    is_limit = 0 in constants or type.maximum in constants
    if None not in constants or (is_limit and comparison.operator not in ("==", "!=")):
        return
    limit = first.maximum if first.signed else second.maximum
    if signed.value is None and any(each is not None and each > limit for each in constants):
        return
    warn_if_reached(sema, comparison, messages.SIGN_COMPARE, comparison.loc, left.type, right.type)


def _behind_typeof(expr: Expr) -> Expr:
    """A macro's `typeof(x) copy = x` is judged by `x`, which may be a constant."""
    type = expr.type
    return as_written(type.operand) if isinstance(type, TypeofType) and type.operand else expr


def _range(expr: Expr, depth: int) -> tuple[int, bool]:
    """How many bits an integer is likely to need, and whether it is likely not to be negative."""
    expr = unwrapped(expr)
    loaded = Cast(expr.loc, expr.type, nodes.LOAD, expr) if expr.is_lvalue else expr
    value = evaluate_integer(loaded)
    if value is not None:
        return value_width(value), value >= 0
    integer = as_integer(expr.type)
    if integer is None or not depth:
        return 0, True
    if isinstance(expr, Cast) and expr.written is None and as_integer(expr.operand.type):
        width, positive = _range(expr.operand, depth - 1)
        if width < integer.bits:
            return width, positive or not integer.signed
    elif isinstance(expr, Binary):
        return _binary_range(expr, integer, depth - 1)
    elif isinstance(expr, Conditional):
        return _joined(_range(expr.if_true, depth - 1), _range(expr.if_false, depth - 1))
    elif isinstance(expr, Assignment) and not expr.operator:
        return _range(expr.source, depth - 1)
    elif isinstance(expr, Unary) and expr.operator != "*":
        return (1, True) if expr.operator == "!" else _range(expr.operand, depth - 1)
    elif isinstance(expr, (nodes.Increment, Assignment, nodes.ConditionValue)):
        return 0, True
    field = bit_field_of(expr)
    return integer.bits if field is None else field.bit_width, not integer.signed


def _joined(left: tuple[int, bool], right: tuple[int, bool]) -> tuple[int, bool]:
    return max(left[0], right[0]), left[1] and right[1]


def _binary_range(expr: Binary, type: IntType, depth: int) -> tuple[int, bool]:
    operator = expr.operator
    if operator in nodes.COMPARISONS or operator in ("&&", "||"):
        return 1, True
    if as_integer(expr.left.type) is None:
        return type.bits, not type.signed
    left, right = _range(expr.left, depth), _range(expr.right, depth)
    if operator == ",":
        return right
    if operator == "&":
        return min(left[0], right[0]), left[1] or right[1]
    if operator == "%":
        return min(left[0], right[0]), left[1]
    if operator == "<<":
        return type.bits, expr.left.value == 1 or not type.signed
    if operator == ">>" or operator == "/":
        return 0, left[1]
    return _joined(left, right)


def check_pointers(sema: Sema, comparison: Binary, left: Expr, right: Expr) -> None:
    """`left` and `right` are the operands before they were given one type."""
    if from_macro(comparison.loc):
        return
    pointer, other = (right, left) if is_null_pointer(left) else (left, right)
    if not is_null_pointer(other):
        if any(isinstance(as_written(each), StringLiteral) for each in (left, right)):
            warn_if_reached(sema, comparison, messages.STRING_COMPARISON, comparison.loc)
        return
    found = never_null(pointer) if comparison.operator in ("==", "!=") else None
    if found is not None:
        differs = comparison.operator == "!="
        kind = decay_kind(pointer) or "address of"
        values = (kind, expression_text(found), "not " if differs else "", _spelled(differs))
        place = found.loc
        warning = warn_if_reached(sema, comparison, messages.NEVER_NULL, place, *values)
        if kind == "function":
            warning.add(messages.PREFIX_WITH_ADDRESS, place)


def _plain_number(expr: Expr) -> int | None:
    """A macro's number may be another one in another build."""
    expr = as_written(expr)
    is_number = isinstance(expr, nodes.IntegerLiteral) and expr.spelling[0].isdigit()
    return expr.value if is_number and not from_macro(expr.loc) else None


def _check_bitwise(sema: Sema, comparison: Binary, left: Expr, right: Expr) -> None:
    """`(x & 4) == 1`"""
    if not isinstance(left, Binary) or None in (_plain_number(left.right), _plain_number(right)):
        return
    always = fixed_outcomes.of_mask(comparison)
    if always is not None:
        result = _spelled(always)
        warn_if_reached(sema, comparison, messages.BITWISE_COMPARISON, comparison.loc, result)


def check_overlap(sema: Sema, logical: Binary) -> None:
    """`x != 1 || x != 2`"""
    left, right = unwrapped(logical.left), unwrapped(logical.right)
    if not (isinstance(left, Binary) and isinstance(right, Binary)) or from_macro(logical.loc):
        return
    if not (_plain_number(left.right) and _plain_number(right.right)):
        return
    if not names_same_variable(as_written(left.left), as_written(right.left)):
        return
    always = fixed_outcomes.of_overlap(logical)
    if always is not None and as_written(left.right).type is as_written(right.right).type:
        values = ("" if always else "non-", _spelled(always))
        warn_if_reached(sema, logical, messages.OVERLAPPING_COMPARISONS, logical.loc, *values)
