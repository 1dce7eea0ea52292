"""C's operators and conversions on plain numbers. None stands for a result that C leaves open."""

from __future__ import annotations

import math
import struct
import sys
from typing import Final

from cfront.ast.types import BOOL, FLOAT, FloatType, IntType, Type, as_integer

_DOUBLE_BITS: Final = 53


def integer_operation(operator: str, left: int, right: int, type: IntType) -> int | None:
    """`type` is the result's. Signed overflow wraps, and shift counts are clamped, as in clang."""
    if operator == "+":
        return type.wrap(left + right)
    if operator == "-":
        return type.wrap(left - right)
    if operator == "*":
        return type.wrap(left * right)
    if operator == "|":
        return left | right
    if operator == "&":
        return left & right
    if operator == "^":
        return left ^ right
    if operator == "<<" or operator == ">>":
        count = min(abs(right), type.bits - 1)
        return type.wrap(left << count) if (operator == "<<") == (right >= 0) else left >> count
    if operator == "/" or operator == "%":
        if right == 0:
            return None
        quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
        return type.wrap(quotient if operator == "/" else left - quotient * right)
    return int(ordered(operator, (left > right) - (left < right)))


def ordered(operator: str, sign: int) -> bool:
    """The result of a comparison whose operands' difference has this sign."""
    if sign == 0:
        return operator in ("==", "<=", ">=")
    return operator == "!=" or operator[0] == ("<" if sign < 0 else ">")


def float_operation(operator: str, left: float, right: float, type: Type) -> int | float:
    if operator == "+":
        return rounded(left + right, type)
    if operator == "-":
        return rounded(left - right, type)
    if operator == "*":
        return rounded(left * right, type)
    if operator == "/":
        if right != 0:
            return rounded(left / right, type)
        if left == 0 or math.isnan(left):
            return math.nan
        return math.copysign(math.inf, left) * math.copysign(1.0, right)
    if math.isnan(left) or math.isnan(right):
        return int(operator == "!=")
    return int(ordered(operator, (left > right) - (left < right)))


def is_exact(operator: str, left: float, right: float, result: float) -> bool:
    """Whether arithmetic in doubles lost nothing, so that a wider type gives the same result."""
    from fractions import Fraction

    if not (math.isfinite(left) and math.isfinite(right)) or (operator == "/" and right == 0):
        return True
    a, b = Fraction(left), Fraction(right)
    exact = a / b if operator == "/" else {"+": a + b, "-": a - b, "*": a * b}[operator]
    return exact == result


def is_exact_literal(spelling: str, number: float) -> bool:
    """Whether a double holds all of a floating constant; a doubt counts as no."""
    from decimal import Decimal

    text = spelling.lower().replace("'", "").rstrip("l")
    is_hex = text.startswith("0x")
    digits = text.partition("p" if is_hex else "e")[0].replace(".", "").strip("0x")
    if not sys.float_info.min <= number < math.inf:
        return not digits
    return len(digits) * 4 <= _DOUBLE_BITS if is_hex else Decimal(text) == number


def unary_operation(operator: str, value: int, type: IntType) -> int:
    if operator == "!":
        return int(not value)
    return type.wrap(-value if operator == "-" else ~value if operator == "~" else value)


def rounded(number: float, type: Type) -> float:
    if type.proper is not FLOAT:
        return number
    try:
        return float(struct.unpack("<f", struct.pack("<f", number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)


def integer_to_float(value: int, type: FloatType) -> float:
    # Rounding to odd first keeps the step through a double from rounding twice.
    dropped = abs(value).bit_length() - _DOUBLE_BITS
    if type is FLOAT and dropped > 0 and value & ((1 << dropped) - 1):
        value = (value >> dropped | 1) << dropped
    return rounded(float(value), type)


def float_to_integer(number: float, type: Type) -> int | None:
    """A number out of range gives the nearest one in range, as in clang."""
    integer = as_integer(type)
    if integer is None:
        return None
    if integer is BOOL:
        return int(number != 0)
    if math.isnan(number):
        return 0
    if math.isinf(number):
        return integer.maximum if number > 0 else integer.minimum
    return max(integer.minimum, min(integer.maximum, int(number)))
