"""Floating constants, spelled exactly."""

from __future__ import annotations

import math
import struct
from typing import Final

from cfront.ast.expressions import FloatLiteral
from cfront.codegen.types import scalar_type
from cfront.ir.values import Value

_EXTENDED: Final = "x86_fp80"
_BIAS: Final = 16383
_PRECISION: Final = 64
_TOP_BIT: Final = 1 << (_PRECISION - 1)
_NOT_FINITE: Final = 0x7FFF
# Beyond these powers of ten or of two, every literal is infinite or zero.
_EXPONENT_LIMIT: Final = 20000


def constant(type: str, number: float) -> Value:
    if type != _EXTENDED:
        return Value(type, "0x" + struct.pack(">d", number).hex().upper())
    negative = math.copysign(1, number) < 0
    if not math.isfinite(number):
        quiet = _TOP_BIT >> 1 if math.isnan(number) else 0
        return _extended(negative, _NOT_FINITE, _TOP_BIT | quiet)
    numerator, denominator = abs(number).as_integer_ratio()
    return _nearest_extended(negative, numerator, denominator)


def literal(expr: FloatLiteral, negated: bool = False) -> Value:
    """An x86 `long double` is read again from its spelling, since it outdoes a Python float."""
    type = scalar_type(expr.type)
    if type != _EXTENDED:
        return constant(type, -expr.number if negated else expr.number)
    text = expr.spelling.lower().replace("'", "").removesuffix("l")
    is_hex = text.startswith("0x")
    digits, _, written_power = text.removeprefix("0x").partition("p" if is_hex else "e")
    whole, _, fraction = digits.partition(".")
    power = max(-_EXPONENT_LIMIT, min(int(written_power or "0"), _EXPONENT_LIMIT))
    power -= len(fraction) * (4 if is_hex else 1)
    mantissa = int(whole + fraction, 16 if is_hex else 10)
    scale: int = (2 if is_hex else 10) ** abs(power)
    if power < 0:
        return _nearest_extended(negated, mantissa, scale)
    return _nearest_extended(negated, mantissa * scale, 1)


def _nearest_extended(negative: bool, numerator: int, denominator: int) -> Value:
    if numerator == 0:
        return _extended(negative, 0, 0)
    exponent = numerator.bit_length() - denominator.bit_length()
    if numerator << max(-exponent, 0) < denominator << max(exponent, 0):
        exponent -= 1
    exponent = max(exponent, 1 - _BIAS)
    shift = _PRECISION - 1 - exponent
    denominator <<= max(-shift, 0)
    mantissa, rest = divmod(numerator << max(shift, 0), denominator)
    if 2 * rest + (mantissa & 1) > denominator:
        mantissa += 1
    if mantissa >> _PRECISION:
        mantissa, exponent = mantissa >> 1, exponent + 1
    if exponent > _BIAS:
        return _extended(negative, _NOT_FINITE, _TOP_BIT)
    return _extended(negative, exponent + _BIAS if mantissa & _TOP_BIT else 0, mantissa)


def _extended(negative: bool, exponent: int, mantissa: int) -> Value:
    return Value(_EXTENDED, f"0xK{exponent | negative << 15:04X}{mantissa:016X}")
