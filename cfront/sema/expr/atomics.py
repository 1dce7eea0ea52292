"""The `__sync`, `__atomic` and `__c11_atomic` builtins, whose types follow their first argument."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import builtins, types
from cfront.ast.expressions import Binary, BuiltinCall, IntegerLiteral, start_of
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.types import BOOL, CONST, INT, LONG, AtomicType, PointerType, Type
from cfront.sema.expr import messages
from cfront.sema.expr.arguments import check_count
from cfront.sema.expr.conversions import PASSING, convert_for, failed, value_of, value_type

if TYPE_CHECKING:
    from cfront.sema.context import Sema

# The result, then the parameters after the pointer. V is the value's type, p a pointer to it and P
# a pointer to it that may be const; d is what is added to it, o a memory order, b _Bool, v void.
_SHAPES: Final = {
    (builtins.ATOMIC_LOAD, "n"): "Vo",
    (builtins.ATOMIC_LOAD, "generic"): "vpo",
    (builtins.ATOMIC_STORE, "n"): "vVo",
    (builtins.ATOMIC_STORE, "generic"): "vPo",
    (builtins.ATOMIC_STORE, "init"): "vV",
    (builtins.ATOMIC_STORE, "release"): "v",
    (builtins.ATOMIC_EXCHANGE, "n"): "VVo",
    (builtins.ATOMIC_EXCHANGE, "generic"): "vPpo",
    (builtins.ATOMIC_COMPARE, "n"): "bpVboo",
    (builtins.ATOMIC_COMPARE, "generic"): "bpPboo",
    (builtins.ATOMIC_COMPARE, "strong"): "bpVoo",
    (builtins.ATOMIC_COMPARE, "weak"): "bpVoo",
    (builtins.ATOMIC_COMPARE, "val"): "VVV",
    (builtins.ATOMIC_COMPARE, "bool"): "bVV",
    (builtins.ATOMIC_FLAG, "test_and_set"): "bo",
    (builtins.ATOMIC_FLAG, "clear"): "vo",
}
_ARITHMETIC_SHAPE: Final = "Vdo"

# The orders are relaxed, consume, acquire, release, acq_rel and seq_cst.
_LOAD_ORDERS: Final = (0, 1, 2, 5)
_STORE_ORDERS: Final = (0, 3, 5)
_ALL_ORDERS: Final = (0, 1, 2, 3, 4, 5)


def operation(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    is_sync = call.name.startswith("__sync")
    family = call.builtin.family
    is_arithmetic = family == builtins.ATOMIC_FETCH_OP or family == builtins.ATOMIC_OP_FETCH
    shape = _ARITHMETIC_SHAPE if is_arithmetic else _SHAPES[family, call.builtin.operation]
    if is_sync:
        shape = shape.rstrip("o")
    arguments = call.arguments
    if not check_count(sema, arguments, closing_loc, len(shape), variadic=is_sync):
        return None
    del arguments[len(shape) :]  # a list of variables to protect, which GCC ignores too
    pointer = arguments[0] = value_of(sema, arguments[0])
    target = types.pointee_of(pointer.type)
    if target is None:
        return failed(sema, messages.SYNC_ADDRESS, call.loc, "must be a pointer", pointer.type)
    need = _sync_need(target) if is_sync else _atomic_need(call, target, shape)
    if need:
        message = messages.SYNC_ADDRESS if is_sync else messages.ATOMIC_ADDRESS
        return failed(sema, message, call.loc, need, pointer.type)
    value = value_type(target)
    for index in range(1, len(shape)):
        wanted = _letter_type(shape[index], value, arguments[index])
        arguments[index] = convert_for(sema, arguments[index], wanted, PASSING)
        if types.is_error(arguments[index].type):
            return None
    pointee = types.pointee_of(value)
    if shape == _ARITHMETIC_SHAPE and pointee is not None and call.name.startswith("__c11"):
        size = size_of(pointee)
        stride = IntegerLiteral(call.loc, LONG, size, str(size))
        arguments[1] = Binary(call.loc, LONG, "*", arguments[1], stride)
    _check_orders(sema, call, shape.count("o"))
    call.type = _letter_type(shape[0], value, pointer)
    return call


def _letter_type(letter: str, value: Type, argument: Expr) -> Type:
    if letter == "p" or letter == "P":
        given = types.pointee_of(argument.type)
        kept = 0 if given is None else given.qualifiers & ~(CONST if letter == "p" else 0)
        return PointerType(types.qualified(value, kept))
    if letter == "d" and isinstance(value.proper, PointerType):
        return value if types.pointee_of(argument.type) else LONG
    return {"v": types.VOID, "b": BOOL, "o": INT}.get(letter, value)


def _is_integer_or_pointer(type: Type) -> bool:
    return types.as_integer(type) is not None or isinstance(type.proper, PointerType)


def _sync_need(target: Type) -> str:
    """What the pointer fails to be; empty if it will do."""
    if not _is_integer_or_pointer(target):
        return "must be a pointer to integer or pointer"
    return "cannot be const-qualified" if target.qualifiers & CONST else ""


def _atomic_need(call: BuiltinCall, target: Type, shape: str) -> str:
    family, operation = call.builtin.family, call.builtin.operation
    is_c11 = call.name.startswith("__c11")
    if is_c11 and not isinstance(target.proper, AtomicType):
        return "a pointer to _Atomic type"
    if target.qualifiers & CONST and family != builtins.ATOMIC_LOAD:
        return f"a pointer to non-const {'_Atomic ' if is_c11 else ''}type"
    if family == builtins.ATOMIC_FLAG:
        return ""
    value = value_type(target) if is_c11 else target
    if shape == _ARITHMETIC_SHAPE:
        if operation in ("add", "sub"):
            valid = types.is_scalar(value)
            return "" if valid else "a pointer to integer, pointer or supported floating point type"
        if operation in ("min", "max"):
            valid = types.is_arithmetic(value)
            return "" if valid else "a pointer to integer or supported floating point type"
        return "" if types.as_integer(value) else "a pointer to integer"
    if is_c11 or operation == "generic":
        return "" if types.is_complete(value) else "a pointer to a trivially-copyable type"
    return "" if types.is_scalar(value) else "a pointer to integer or pointer"


def _check_orders(sema: Sema, call: BuiltinCall, count: int) -> None:
    family = call.builtin.family
    for position, order in enumerate(call.arguments[len(call.arguments) - count :]):
        valid: tuple[int, ...] = _ALL_ORDERS
        if family == builtins.ATOMIC_LOAD or position == 1:
            valid = _LOAD_ORDERS
        elif family == builtins.ATOMIC_STORE or call.builtin.operation == "clear":
            valid = _STORE_ORDERS
        if order.value is not None and order.value not in valid:
            which = "" if count == 1 else "failure " if position else "success "
            sema.report(messages.ATOMIC_ORDER, start_of(order), which)
