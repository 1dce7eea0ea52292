"""The results of builtins that only compute, on arguments that are known."""

from __future__ import annotations

import math
import sys
from typing import Final, assert_never

from cfront.ast import builtins
from cfront.ast.builtins import AlignmentOperation, BitOperation, FloatOperation
from cfront.ast.expressions import BuiltinCall
from cfront.ast.types import FLOAT, IntType, as_integer

_SMALLEST_NORMAL_FLOAT: Final = 2.0**-126


def fold_pure_builtin(call: BuiltinCall, operands: list[int | float | bytes]) -> int | float | None:
    """A pointer operand is given as the bytes that it points to."""
    row = call.builtin.row
    if row[0] == builtins.FLOAT_CONSTANT:
        return {"inf": math.inf, "nan": math.nan}[row[1]]
    if not operands:
        return None
    first, last = operands[0], operands[-1]
    type = call.arguments[0].type
    if isinstance(first, bytes):
        return _string_function(row[1], first, operands[1:])
    if row[0] == builtins.FLOATING and isinstance(first, float) and isinstance(last, float):
        return _float_function(row[1], first, last, type.proper is FLOAT)
    if row[0] == builtins.HINT:
        return first
    integer = as_integer(type)
    if not (isinstance(first, int) and isinstance(last, int) and integer):
        return None
    if row[0] == builtins.ALIGNMENT:
        return _aligned(row[1], first, last, integer)
    if row[0] == builtins.BITS:
        return _bits(row[1], first, last if len(operands) == 2 else None, integer)
    return None


def _aligned(operation: AlignmentOperation, value: int, alignment: int, type: IntType) -> int:
    if operation == "is_aligned":
        return int(not value & (alignment - 1))
    if operation == "align_up":
        return type.wrap((value + alignment - 1) & -alignment)
    if operation == "align_down":
        return type.wrap(value & -alignment)
    assert_never(operation)


def _bits(operation: BitOperation, value: int, second: int | None, type: IntType) -> int | None:
    width = type.bits
    bits = value & ((1 << width) - 1)
    if operation == "abs":
        return type.wrap(abs(value))
    if operation == "bswap":
        return type.wrap(int.from_bytes(bits.to_bytes(type.size, "little"), "big"))
    if operation == "bitreverse":
        return type.wrap(int(bin(bits)[2:].zfill(width)[::-1], 2))
    if operation == "rotateleft" or operation == "rotateright":
        assert second is not None
        count = (second if operation == "rotateleft" else -second) % width
        return type.wrap(bits << count | bits >> (width - count))
    if operation == "min" or operation == "max":
        assert second is not None
        return min(value, second) if operation == "min" else max(value, second)
    if operation == "add_sat" or operation == "sub_sat":
        assert second is not None
        exact = value + second if operation == "add_sat" else value - second
        return max(type.minimum, min(exact, type.maximum))
    if operation == "popcount":
        return bits.bit_count()
    if operation == "parity":
        return bits.bit_count() & 1
    if operation == "clrsb":
        return width - 1 - max(value, ~value).bit_length()
    if operation == "ffs":
        return (bits & -bits).bit_length()
    if operation == "clz":
        return width - bits.bit_length() if bits else second
    if operation == "ctz":
        return (bits & -bits).bit_length() - 1 if bits else second
    assert_never(operation)


def _string_function(operation: str, text: bytes, rest: list[int | float | bytes]) -> int | None:
    if operation == "strlen":
        return text.index(0) if 0 in text else None
    if operation not in ("strcmp", "strncmp", "memcmp", "bcmp"):
        return None
    other, limit = rest[0], rest[-1]
    assert isinstance(other, bytes)
    count = limit if isinstance(limit, int) else sys.maxsize
    for index in range(min(count, len(text), len(other))):
        if text[index] != other[index]:
            return -1 if text[index] < other[index] else 1
        if text[index] == 0 and operation.startswith("str"):
            return 0
    return 0 if count <= min(len(text), len(other)) else None


def _float_function(
    operation: FloatOperation, left: float, right: float, single: bool
) -> int | float:
    if operation == "fabs":
        return abs(left)
    if operation == "copysign":
        return math.copysign(left, right)
    sign = -1 if math.copysign(1.0, left) < 0 else 1
    if operation == "isinf_sign":
        return sign if math.isinf(left) else 0
    smallest = _SMALLEST_NORMAL_FLOAT if single else sys.float_info.min
    answers: dict[FloatOperation, bool] = {
        "isnan": math.isnan(left),
        "isinf": math.isinf(left),
        "isfinite": math.isfinite(left),
        "isnormal": smallest <= abs(left) < math.inf,
        "signbit": sign < 0,
        "isgreater": left > right,
        "isgreaterequal": left >= right,
        "isless": left < right,
        "islessequal": left <= right,
        "islessgreater": left < right or left > right,
        "isunordered": math.isnan(left) or math.isnan(right),
    }
    return int(answers[operation])
