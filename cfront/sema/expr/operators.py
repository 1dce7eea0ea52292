"""Unary and binary operators (C17 6.5.3 to 6.5.14, and the comma)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, Literal

from cfront.ast import types
from cfront.ast.arithmetic import integer_operation, unary_operation
from cfront.ast.compatibility import compatible_unqualified
from cfront.ast.declarations import VarDecl
from cfront.ast.expressions import (
    COMPARISONS,
    Binary,
    ErrorExpr,
    Increment,
    Member,
    Reference,
    TypeQuery,
    Unary,
    as_written,
    is_null_pointer,
    unwrapped,
)
from cfront.ast.node import Expr
from cfront.ast.types import (
    INT,
    VOID,
    FunctionType,
    IntType,
    PointerType,
    Type,
    as_integer,
    is_arithmetic,
    is_scalar,
    pointee_of,
)
from cfront.sema.expr import messages
from cfront.sema.expr.conversions import (
    common_type,
    convert,
    failed,
    promoted,
    require_complete,
    value_of,
    value_type,
)
from cfront.sema.expr.modifiable import require_modifiable
from cfront.sema.warnings import (
    array_bounds,
    compare,
    conversion,
    overflow,
    parentheses,
    sizeof,
    unused_value,
)
from cfront.sema.warnings.btf_type_tag import check_dereference

if TYPE_CHECKING:
    from cfront.ast.expressions import BinaryOperator, UnaryOperator
    from cfront.sema.context import Sema

    PrefixOperator = Literal[UnaryOperator, "__real__", "__imag__"]

_INTEGER_ONLY: Final = frozenset(("%", "&", "|", "^", "<<", ">>"))


def unary(sema: Sema, loc: int, operator: PrefixOperator, operand: Expr) -> Expr:
    if operator == "&":
        return _address_of(sema, loc, operand)
    if operator == "*":
        return _dereference(sema, loc, promoted(sema, operand))
    if operator == "__real__" or operator == "__imag__":
        return failed(sema, messages.UNSUPPORTED_OPERATOR, loc, operator)
    if operator == "!":
        operand = value_of(sema, operand)
        valid = is_scalar(operand.type)
        conversion.check_truth_test(sema, operand)
    else:
        operand = promoted(sema, operand)
        if operator == "~":
            conversion.check_complement(sema, loc, operand)
        valid = isinstance(operand.type.proper, IntType)
        valid = valid or (operator != "~" and is_arithmetic(operand.type))
    if not valid:
        return failed(sema, messages.INVALID_OPERAND, loc, operand.type)
    result = Unary(loc, INT if operator == "!" else operand.type, operator, operand)
    integer = result.type.proper
    if operand.value is not None and isinstance(integer, IntType):
        result.value = unary_operation(operator, operand.value, integer)
    return result


def _address_of(sema: Sema, loc: int, operand: Expr) -> Expr:
    if types.is_error(operand.type):
        return ErrorExpr(loc)
    if not operand.is_lvalue and not isinstance(operand.type.proper, FunctionType):
        return failed(sema, messages.ADDRESS_OF_RVALUE, loc, operand.type)
    whole = unwrapped(operand)
    if isinstance(whole, Member) and whole.field.is_bit_field:
        return failed(sema, messages.ADDRESS_OF, loc, "bit-field")
    while isinstance(whole, Member) and not whole.arrow:
        whole = unwrapped(whole.base)
    decl = whole.decl if isinstance(whole, Reference) else None
    if isinstance(decl, VarDecl) and decl.specifiers.storage == "register":
        return failed(sema, messages.ADDRESS_OF, loc, "register variable")
    if decl is not None and sema.function is not None and sema.function.mentions.get(decl) == 1:
        sema.function.addressed.add(decl)
    return Unary(loc, PointerType(operand.type), "&", operand)


def _dereference(sema: Sema, loc: int, pointer: Expr) -> Expr:
    pointee = pointee_of(pointer.type)
    if pointee is None:
        return failed(sema, messages.NOT_A_POINTER, loc, pointer.type)
    return Unary(loc, pointee, "*", pointer, not isinstance(pointee.proper, FunctionType))


def increment(sema: Sema, loc: int, operator: str, operand: Expr, prefix: bool) -> Expr:
    type = value_type(operand.type)
    if not is_scalar(type):
        verb = "increment" if operator == "++" else "decrement"
        return failed(sema, messages.CANNOT_INCREMENT, loc, verb, operand.type)
    if not (can_step(sema, loc, type) and require_modifiable(sema, operand, loc)):
        return ErrorExpr(loc)
    check_dereference(sema, operand)
    array_bounds.check_bounds(sema, operand)
    if sema.function is not None:
        sema.function.has_new_increment = True
    return Increment(loc, type, operator, operand, prefix)


def can_step(sema: Sema, loc: int, type: Type) -> bool:
    """False, after a report, for a pointer to something of unknown size."""
    pointee = pointee_of(type)
    if pointee is None or pointee.proper is VOID:
        return True
    return require_complete(sema, pointee, loc, messages.INCOMPLETE_ARITHMETIC)


def binary(sema: Sema, loc: int, operator: BinaryOperator, left: Expr, right: Expr) -> Expr:
    if operator == ",":
        unused_value.warn_if_unused(sema, left, messages.UNUSED_COMMA_OPERAND)
        left, right = value_of(sema, left), value_of(sema, right)
        return Binary(loc, right.type, operator, left, right)
    if isinstance(left, (Binary, Unary)) or isinstance(right, Binary):
        parentheses.check_operands(sema, loc, operator, left, right)
    if left.is_lvalue:
        array_bounds.check_bounds(sema, left)
    if right.is_lvalue:
        array_bounds.check_bounds(sema, right)
    if operator == "&&" or operator == "||":
        return _logical(sema, loc, operator, value_of(sema, left), value_of(sema, right))
    first, second = promoted(sema, left), promoted(sema, right)
    type = computation_type(operator, first.type, second.type)
    if type is not None:
        return _arithmetic(sema, loc, operator, type, first, second)
    if types.is_error(first.type) or types.is_error(second.type):
        return ErrorExpr(loc)
    result: Expr | None = None
    if operator in COMPARISONS:
        result = _compare_pointers(sema, loc, operator, first, second)
    elif operator == "+" or operator == "-":
        if operator == "+":
            array_bounds.check_string_sum(sema, loc, left, right)
        result = _pointer_arithmetic(sema, loc, operator, first, second)
    if result is None:
        return failed(sema, messages.INVALID_OPERANDS, loc, left.type, right.type)
    return result


def computation_type(operator: str, left: Type, right: Type) -> Type | None:
    """The type that arithmetic on two promoted operands is done in; None if it cannot be."""
    if isinstance(left.proper, IntType) and isinstance(right.proper, IntType):
        return left if operator == "<<" or operator == ">>" else common_type(left, right)
    if operator not in _INTEGER_ONLY and is_arithmetic(left) and is_arithmetic(right):
        return common_type(left, right)
    return None


def _arithmetic(
    sema: Sema, loc: int, operator: BinaryOperator, type: Type, left: Expr, right: Expr
) -> Expr:
    if operator != "<<" and operator != ">>":
        left, right = convert(left, type), convert(right, type)
    compares = operator in COMPARISONS
    result = Binary(loc, INT if compares else type, operator, left, right)
    integer = type.proper
    if not isinstance(integer, IntType):
        return result
    if left.value is not None and right.value is not None:
        result.value = integer_operation(operator, left.value, right.value, integer)
        if operator == "/" and isinstance(left, TypeQuery) and isinstance(right, TypeQuery):
            sizeof.check_size_division(sema, loc, left, right)
    elif compares:
        compare.check_integers(sema, result, integer)
    if right.value is not None:
        overflow.check_operation(sema, result, operator, left, right.value)
    return result


def _logical(sema: Sema, loc: int, operator: BinaryOperator, left: Expr, right: Expr) -> Expr:
    if not (is_scalar(left.type) and is_scalar(right.type)):
        return failed(sema, messages.INVALID_OPERANDS, loc, left.type, right.type)
    conversion.check_truth_test(sema, left)
    conversion.check_truth_test(sema, right)
    if right.value is not None or left.value is not None:
        conversion.check_logical(sema, loc, operator, left, right)
    result = Binary(loc, INT, operator, left, right)
    if left.value is not None and right.value is not None:
        truths = (left.value != 0, right.value != 0)
        result.value = int(all(truths) if operator == "&&" else any(truths))
    else:
        compare.check_overlap(sema, result)
    return result


def _pointer_arithmetic(
    sema: Sema, loc: int, operator: BinaryOperator, left: Expr, right: Expr
) -> Expr | None:
    first, second = pointee_of(left.type), pointee_of(right.type)
    if first is not None and second is not None and operator == "-":
        if not compatible_unqualified(first, second):
            return failed(sema, messages.POINTERS_NOT_COMPATIBLE, loc, left.type, right.type)
        if first.address_space != second.address_space:
            return failed(sema, messages.DIFFERENT_ADDRESS_SPACES, loc, left.type, right.type)
        pointer = left.type
        type: Type = types.LONG
    elif first is not None and as_integer(right.type) is not None:
        pointer = type = left.type
    elif second is not None and as_integer(left.type) is not None and operator == "+":
        pointer = type = right.type
    else:
        return None
    if not can_step(sema, loc, pointer):
        return ErrorExpr(loc)
    return Binary(loc, type, operator, left, right)


def _compare_pointers(
    sema: Sema, loc: int, operator: BinaryOperator, left: Expr, right: Expr
) -> Expr | None:
    first, second = pointee_of(left.type), pointee_of(right.type)
    equality = operator == "==" or operator == "!="
    if first is not None and second is not None:
        with_void = equality and (first.proper is VOID or second.proper is VOID)
        if not (with_void or compatible_unqualified(first, second)):
            sema.report(messages.DISTINCT_POINTERS, loc, left.type, right.type)
        type = right.type if is_null_pointer(left) else left.type
    else:
        pointer, other = (left, right) if second is None else (right, left)
        if pointee_of(pointer.type) is None or as_integer(other.type) is None:
            return None
        if other.value != 0:
            kind = "" if equality else "ordered "
            written = [
                each.type if each is pointer else as_written(each).type for each in (left, right)
            ]
            sema.report(messages.POINTER_AND_INTEGER, loc, kind, *written)
        elif equality:
            conversion.check_compared_null(sema, other)
        type = pointer.type
    result = Binary(loc, INT, operator, convert(left, type), convert(right, type))
    compare.check_pointers(sema, result, left, right)
    return result
