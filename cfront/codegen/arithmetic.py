"""Arithmetic, shifts and comparisons on values that have been evaluated."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.types import ArrayType, IntType, RecordType, Type, has_variable_size, pointee_of
from cfront.codegen import scalars, variables, wide
from cfront.codegen.relocations import places
from cfront.codegen.types import byte_array, is_signed, without_atomic
from cfront.ir.values import Value, integer, width_of

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState

# The predicates for signed, unsigned and floating operands.
COMPARISONS: Final = {
    "==": ("icmp eq", "icmp eq", "fcmp oeq"),
    "!=": ("icmp ne", "icmp ne", "fcmp une"),
    "<": ("icmp slt", "icmp ult", "fcmp olt"),
    "<=": ("icmp sle", "icmp ule", "fcmp ole"),
    ">": ("icmp sgt", "icmp ugt", "fcmp ogt"),
    ">=": ("icmp sge", "icmp uge", "fcmp oge"),
}
_OPCODES: Final = {
    "+": ("add nsw", "add", "fadd"),
    "-": ("sub nsw", "sub", "fsub"),
    "*": ("mul nsw", "mul", "fmul"),
    "/": ("sdiv", "udiv", "fdiv"),
    "%": ("srem", "urem", "frem"),
    "&": ("and", "and", ""),
    "|": ("or", "or", ""),
    "^": ("xor", "xor", ""),
    "<<": ("shl", "shl", ""),
    ">>": ("ashr", "lshr", ""),
}


def _column(value: Value, type: Type) -> int:
    return 2 if value.type[0] not in "ip" else 0 if is_signed(type) else 1


def compare(fn: FunctionState, operator: str, left: Value, right: Value, type: Type) -> Value:
    if left.type != right.type:
        right = fn.ir.cast("addrspacecast", right, left.type)
    return fn.ir.compare(COMPARISONS[operator][_column(left, type)], left, right)


def apply_at(
    fn: FunctionState,
    expr: Expr,
    operator: str,
    left: Value,
    left_type: Type,
    right: Value,
    right_type: Type,
) -> Value:
    """As `apply`, for an expression that may count in elements of the kernel's size."""
    stride = fn.module.plan.relocations.strides.get(expr)
    if stride is None:
        return apply(fn, operator, left, left_type, right, right_type)
    if left.type[0] != "p":
        left, right, right_type = right, left, left_type
    if right.type[0] == "p":
        size = places.stride_size(fn, expr, stride)
        return _signed_division(fn, "sdiv", _distance(fn, left, right), size)
    count = fn.ir.resize(right, 64, is_signed(right_type))
    return places.advance(fn, expr, stride, left, negated(fn, count) if operator == "-" else count)


def apply(
    fn: FunctionState, operator: str, left: Value, left_type: Type, right: Value, right_type: Type
) -> Value:
    ir = fn.ir
    if left.type[0] == "p":
        return _pointer_operation(fn, operator, left, left_type, right, right_type)
    if right.type[0] == "p":
        return _pointer_operation(fn, operator, right, right_type, left, left_type)
    opcode = _OPCODES[operator][_column(left, left_type)]
    if opcode == "sdiv" or opcode == "srem":
        return _signed_division(fn, opcode, left, right)
    if opcode == "udiv" or opcode == "urem":
        return _unsigned_division(fn, opcode, left, right)
    if operator == "<<" or operator == ">>":
        right = ir.resize(right, width_of(left), False)
    elif fn.module.options.wrapv:
        opcode = opcode.removesuffix(" nsw")
    if _is_too_wide(fn, left):
        if operator == "*" and not _is_power_of_two(right):
            return wide.multiply(ir, left, right)
        if (operator == "<<" or operator == ">>") and right.number is None:
            return wide.shift(ir, opcode, left, right)
    return ir.binary(opcode, left, right)


def _is_too_wide(fn: FunctionState, value: Value) -> bool:
    return value.type == "i128" and fn.module.target.is_bpf


def _unsigned_division(fn: FunctionState, opcode: str, left: Value, right: Value) -> Value:
    if _is_too_wide(fn, left) and not _becomes_multiplication(fn, right):
        return wide.divide(fn.ir, opcode, left, right)
    return fn.ir.binary(opcode, left, right)


def _has_signed_division(fn: FunctionState) -> bool:
    return not fn.module.target.is_bpf or fn.module.options.cpu == "v4"


def _signed_division(fn: FunctionState, opcode: str, left: Value, right: Value) -> Value:
    """Before v4, BPF divides only unsigned numbers, so the signs are taken off and put back."""
    ir = fn.ir
    is_native = _has_signed_division(fn) and not _is_too_wide(fn, left)
    if is_native or _becomes_multiplication(fn, right):
        return ir.binary(opcode, left, right)
    top = width_of(left) - 1
    left_sign, right_sign = ir.with_number("ashr", left, top), ir.with_number("ashr", right, top)
    result = _unsigned_division(
        fn,
        "udiv" if opcode == "sdiv" else "urem",
        _times_sign(fn, left, left_sign),
        _times_sign(fn, right, right_sign),
    )
    sign = ir.binary("xor", left_sign, right_sign) if opcode == "sdiv" else left_sign
    return _times_sign(fn, result, sign)


def _becomes_multiplication(fn: FunctionState, divisor: Value) -> bool:
    """Whether LLVM does the division by shifts and multiplications that BPF has."""
    if not divisor.number or not fn.optimizes_for_speed:
        return False
    return width_of(divisor) <= 32 or _is_power_of_two(divisor)


def _is_power_of_two(value: Value) -> bool:
    return value.number is not None and value.number.bit_count() == 1


def _times_sign(fn: FunctionState, value: Value, sign: Value) -> Value:
    """`sign` is 0 or -1."""
    return fn.ir.binary("sub", fn.ir.binary("xor", value, sign), sign)


def wide_checked_product(
    fn: FunctionState, operands: list[Value], types: list[IntType]
) -> tuple[Value, Value]:
    """Gives the product, and whether it overflows. `types` are the operands' and the result's."""
    ir = fn.ir
    sign = integer(128, 0)
    magnitudes: list[Value] = []
    for position, operand in enumerate(operands):
        value = ir.resize(operand, 128, types[position].signed)
        if types[position].signed:
            own_sign = ir.with_number("ashr", value, 127)
            value, sign = _times_sign(fn, value, own_sign), ir.binary("xor", sign, own_sign)
        magnitudes.append(value)
    product, lost = wide.multiply_checked(ir, magnitudes[0], magnitudes[1])
    result = types[2]
    largest = integer(128, (1 << result.bits - result.signed) - 1)
    if result.signed:
        limit = ir.binary("sub", largest, sign)
    else:
        limit = ir.binary("and", largest, ir.with_number("xor", sign, -1))
    overflowed = ir.binary("or", lost, ir.compare("icmp ugt", product, limit))
    return ir.resize(_times_sign(fn, product, sign), result.bits, False), overflowed


def index(fn: FunctionState, expr: Expr) -> Value:
    return fn.ir.resize(scalars.emit(fn, expr), 64, is_signed(expr.type))


def negated(fn: FunctionState, value: Value) -> Value:
    if value.number is not None:
        return integer(64, -value.number)
    return fn.ir.binary("sub", integer(64, 0), value)


def index_flags(fn: FunctionState, type: Type, backwards: bool) -> str:
    if fn.module.options.wrapv:
        return ""
    return "inbounds " if backwards or is_signed(type) else "inbounds nuw "


def advance(fn: FunctionState, pointer: Value, element: Type, count: Value, flags: str) -> Value:
    if count.number == 0:
        return pointer
    if has_variable_size(element):
        count = fn.ir.binary("mul nsw", count, variables.variable_size(fn, element))
        return fn.ir.element(flags, "i8", pointer, count)
    size = size_of(element)
    if size == 1 or isinstance(element.proper, (RecordType, ArrayType)):
        return fn.ir.element(flags, byte_array(size), pointer, count)
    return fn.ir.element(flags, fn.types.memory(element), pointer, count)


def _pointer_operation(
    fn: FunctionState, operator: str, pointer: Value, type: Type, other: Value, other_type: Type
) -> Value:
    element = pointee_of(without_atomic(type))
    assert element is not None
    if other.type[0] == "p":
        return _difference(fn, pointer, other, element)
    count = fn.ir.resize(other, 64, is_signed(other_type))
    backwards = operator == "-"
    flags = index_flags(fn, other_type, backwards)
    return advance(fn, pointer, element, negated(fn, count) if backwards else count, flags)


def _distance(fn: FunctionState, left: Value, right: Value) -> Value:
    ir = fn.ir
    return ir.binary("sub", ir.cast("ptrtoint", left, "i64"), ir.cast("ptrtoint", right, "i64"))


def _difference(fn: FunctionState, left: Value, right: Value, element: Type) -> Value:
    ir = fn.ir
    distance = _distance(fn, left, right)
    stride = variables.variable_size(fn, element)
    size = stride.number
    if size is None:
        return _signed_division(fn, "sdiv", distance, stride)
    if size <= 1:
        return distance
    if _has_signed_division(fn):
        return ir.binary("sdiv exact", distance, stride)
    # The division is exact, so a shift and the inverse of the odd factor do it.
    shift = (size & -size).bit_length() - 1
    if shift:
        distance = ir.with_number("ashr exact", distance, shift)
    odd = size >> shift
    return distance if odd == 1 else ir.with_number("mul", distance, pow(odd, -1, 1 << 64))
