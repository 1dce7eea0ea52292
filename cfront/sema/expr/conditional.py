"""The conditional operator (C17 6.5.15), and GNU C's `a ?: b`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import builtins, types
from cfront.ast.compatibility import compatible_unqualified, composite, same_unqualified
from cfront.ast.evaluate import evaluate_integer
from cfront.ast.expressions import (
    TO_VOID,
    BuiltinCall,
    Cast,
    Conditional,
    ConditionValue,
    ErrorExpr,
    is_null_pointer,
    unwrapped,
)
from cfront.ast.node import Expr
from cfront.ast.types import VOID, PointerType, Type, as_integer, pointee_of, qualified, unqualified
from cfront.sema.expr import messages
from cfront.sema.expr.conversions import (
    common_sugar,
    common_type,
    convert,
    failed,
    promoted,
    value_of,
)
from cfront.sema.warnings import conversion, parentheses

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def conditional(
    sema: Sema, loc: int, condition: Expr, if_true: Expr | None, if_false: Expr
) -> Expr:
    parentheses.check_conditional(sema, loc, condition)
    shared: ConditionValue | None = None
    if if_true is None:
        condition = promoted(sema, condition)
        if_true = shared = ConditionValue(condition.loc, condition.type)
        shared.value = condition.value
    else:
        condition = value_of(sema, condition)
        conversion.check_truth_test(sema, condition)
    if not types.is_scalar(condition.type):
        return failed(sema, messages.CAST_TO_NON_SCALAR, loc, condition.type)
    if_true, if_false = promoted(sema, if_true), promoted(sema, if_false)
    type = _result_type(sema, loc, if_true, if_false)
    if types.is_error(type):
        return ErrorExpr(loc)
    if_true, if_false = _arm(if_true, type), _arm(if_false, type)
    result = Conditional(loc, type, condition, if_true, if_false)
    result.shared = shared
    if condition.value is not None and if_true.value is not None and if_false.value is not None:
        result.value = if_true.value if condition.value else if_false.value
    elif condition.value and _asks_if_constant(condition) and as_integer(type) is not None:
        result.value = evaluate_integer(result)  # as in GCC, the other arm may then be anything
    return result


def _asks_if_constant(condition: Expr) -> bool:
    call = unwrapped(condition)
    return isinstance(call, BuiltinCall) and call.builtin.family == builtins.CONSTANT_P


def _arm(expr: Expr, type: Type) -> Expr:
    if type is VOID and not types.is_void(expr.type):
        return Cast(expr.loc, VOID, TO_VOID, expr)
    return convert(expr, type)


def _result_type(sema: Sema, loc: int, if_true: Expr, if_false: Expr) -> Type:
    left, right = if_true.type, if_false.type
    if types.is_arithmetic(left) and types.is_arithmetic(right):
        return common_type(left, right)
    if types.is_error(left) or types.is_error(right):
        return types.ERROR
    if types.is_void(left) or types.is_void(right):
        return VOID
    if left.proper is right.proper:
        return unqualified(common_sugar(left, right))
    first, second = pointee_of(left), pointee_of(right)
    if first is not None and is_null_pointer(if_false):
        return left
    if second is not None and is_null_pointer(if_true):
        return right
    if first is not None and second is not None:
        if first.address_space == second.address_space:
            return _common_pointer(sema, loc, left, right, first, second)
        sema.report(messages.ARMS_ADDRESS_SPACES, loc, left, right)
    elif (first or second) and (as_integer(left) or as_integer(right)):
        sema.report(messages.ARMS_POINTER_AND_INTEGER, loc, left, right)
        return right if first is None else left
    else:
        sema.report(messages.ARMS_INCOMPATIBLE, loc, left, right)
    return types.ERROR


def _common_pointer(
    sema: Sema, loc: int, left: Type, right: Type, first: Type, second: Type
) -> Type:
    qualifiers = first.qualifiers | second.qualifiers
    if same_unqualified(left, right):
        return left
    if types.is_void(first) or types.is_void(second):
        return PointerType(qualified(VOID, qualifiers))
    if compatible_unqualified(first, second):
        pointee = composite(first, second)
        return PointerType(qualified(pointee, qualifiers & ~pointee.qualifiers))
    sema.report(messages.ARMS_POINTER_MISMATCH, loc, left, right)
    return PointerType(qualified(VOID, first.address_space << types.ADDRESS_SPACE_SHIFT))
