"""The results of builtins that only compute, on arguments that are known."""

from __future__ import annotations

import math
import sys
from typing import Final

from cfront.ast import builtins
from cfront.ast.arithmetic import bit_operation
from cfront.ast.expressions import BuiltinCall
from cfront.ast.types import FLOAT, as_integer

_SMALLEST_NORMAL_FLOAT: Final = 2.0**-126


def fold_pure_builtin(call: BuiltinCall, operands: list[int | float | bytes]) -> int | float | None:
    """A pointer operand is given as the bytes that it points to."""
    family, operation = call.builtin.family, call.builtin.operation
    if family == builtins.FLOAT_CONSTANT:
        return math.inf if operation == "inf" else math.nan
    if not operands:
        return None
    first, last = operands[0], operands[-1]
    if isinstance(first, bytes):
        return _string_function(operation, first, operands[1:])
    if isinstance(first, float) and isinstance(last, float):
        return _float_function(operation, first, last, call.arguments[0].type.proper is FLOAT)
    if family == builtins.HINT:
        return first
    integer = as_integer(call.arguments[0].type)
    if family == builtins.BITS and isinstance(first, int) and isinstance(last, int) and integer:
        if first == 0 and len(operands) == 2 and operation in ("clz", "ctz"):
            return last
        return bit_operation(operation, first, last, integer)
    return None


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


def _float_function(operation: str, left: float, right: float, single: bool) -> int | float:
    if operation == "fabs":
        return abs(left)
    if operation == "copysign":
        return math.copysign(left, right)
    sign = -1 if math.copysign(1.0, left) < 0 else 1
    if operation == "isinf_sign":
        return sign if math.isinf(left) else 0
    smallest = _SMALLEST_NORMAL_FLOAT if single else sys.float_info.min
    answers = {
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
