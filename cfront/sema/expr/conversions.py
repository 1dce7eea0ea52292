"""Implicit conversions: loads, decay, promotions, and conversion as if by assignment (C17 6.3)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import arithmetic, types
from cfront.ast import expressions as nodes
from cfront.ast.compatibility import same_unqualified
from cfront.ast.declarations import FieldDecl, TypeName, VarDecl
from cfront.ast.expressions import (
    Cast,
    ErrorExpr,
    FloatLiteral,
    Reference,
    bit_field_of,
    is_null_pointer,
    start_of,
    unwrapped,
)
from cfront.ast.node import Expr
from cfront.ast.types import (
    BOOL,
    ERROR,
    INT,
    VOID,
    ArrayType,
    AtomicType,
    ComplexType,
    EnumType,
    FloatType,
    FunctionType,
    IntType,
    PointerType,
    RecordType,
    Sugar,
    Type,
    VectorType,
    as_integer,
    unqualified,
)
from cfront.basic.messages import Message
from cfront.basic.source import NOWHERE
from cfront.sema.expr import assignability, messages
from cfront.sema.warnings import address, array_bounds, btf_type_tag, conversion, parentheses

if TYPE_CHECKING:
    from cfront.sema.context import Sema

# Why a value is converted, in the words of a message: `{0}` is its type and `{1}` the wanted one.
# `{2}` is where "incompatible" goes.
ASSIGNING: Final = "assigning to {1} from {2}{0}"
PASSING: Final = "passing {0} to parameter of {2}type {1}"
RETURNING: Final = "returning {0} from a function with {2}result type {1}"
INITIALIZING: Final = "initializing {1} with an expression of {2}type {0}"

_UNSIGNED: Final = {
    "int": types.UNSIGNED_INT,
    "long": types.UNSIGNED_LONG,
    "long long": types.UNSIGNED_LONG_LONG,
    "__int128": types.UNSIGNED_INT128,
}


def failed(sema: Sema, message: Message, loc: int, *values: object) -> Expr:
    """Reports an error, unless one of the types that it names stands for an earlier one."""
    if not any(isinstance(value, Type) and value.proper is ERROR for value in values):
        sema.report(message, loc, *values)
    return ErrorExpr(loc)


def require_complete(sema: Sema, type: Type, loc: int, message: Message, *values: object) -> bool:
    """The message is given the type, then `values`."""
    if types.is_complete(type):
        return True
    sema.report(message, loc, type, *values)
    proper = type.proper
    if isinstance(proper, (RecordType, EnumType)):
        tag = proper.decl
        why = messages.NOT_YET_COMPLETE if tag.being_defined else messages.FORWARD_DECLARATION
        sema.report(why, tag.loc, tag)
    return False


def value_type(type: Type) -> Type:
    """The type of what is loaded from an lvalue of this type."""
    proper = type.proper
    return unqualified(proper.value if isinstance(proper, AtomicType) else type)


def value_of(sema: Sema, expr: Expr) -> Expr:
    """Loads an lvalue, and makes a pointer of an array or function."""
    type = expr.type
    proper = type.proper
    if isinstance(proper, (IntType, PointerType)):
        if not expr.is_lvalue:
            return expr
        if type.qualifiers:
            type = unqualified(type)
    elif isinstance(proper, ArrayType):
        return Cast(expr.loc, types.decayed(type), nodes.ARRAY_DECAY, expr)
    elif isinstance(proper, FunctionType):
        return Cast(expr.loc, PointerType(type), nodes.FUNCTION_DECAY, expr)
    elif isinstance(proper, (ComplexType, VectorType)):
        return failed(sema, messages.UNSUPPORTED_VALUE, expr.loc, type)
    elif not expr.is_lvalue or proper is VOID or proper is ERROR:
        return expr
    elif require_complete(sema, type, expr.loc, messages.INCOMPLETE_TYPE):
        type = value_type(type)
    else:
        return ErrorExpr(expr.loc)
    if not isinstance(expr, Reference):
        btf_type_tag.check_dereference(sema, expr)
    load = Cast(expr.loc, type, nodes.LOAD, expr)
    load.value = expr.value  # a `constexpr` variable has one
    return load


def promoted(sema: Sema, expr: Expr) -> Expr:
    expr = value_of(sema, expr)
    if expr.type.proper is INT:
        return expr
    type = promoted_type(expr, expr.type)
    return expr if type is expr.type else convert(expr, type)


def promoted_type(expr: Expr, type: Type) -> Type:
    """`type` is that of the expression's value."""
    integer = as_integer(type)
    if integer is None:
        return type
    if integer.is_bit_precise:
        return integer
    if integer.rank < INT.rank:
        return INT
    field = bit_field_of(expr)
    if field is not None and field.bit_width <= INT.bits:
        return INT if field.bit_width < INT.bits or integer.signed else types.UNSIGNED_INT
    return type if integer is type.proper else integer


def promoted_argument(sema: Sema, expr: Expr) -> Expr:
    """An argument that has no parameter to be converted to."""
    expr = promoted(sema, expr)
    if not require_complete(sema, expr.type, start_of(expr), messages.INCOMPLETE_ARGUMENT):
        return ErrorExpr(expr.loc)
    return convert(expr, types.DOUBLE) if expr.type.proper is types.FLOAT else expr


def common_type(left: Type, right: Type) -> Type:
    """The usual arithmetic conversions, on promoted types."""
    if left is right:
        return left
    first, second = left.proper, right.proper
    if first is second:
        return common_sugar(left, right)
    if isinstance(first, FloatType):
        return right if isinstance(second, FloatType) and second.rank > first.rank else left
    if isinstance(second, FloatType):
        return right
    assert isinstance(first, IntType) and isinstance(second, IntType)
    if (first.bits, first.rank) < (second.bits, second.rank):
        left, right, first, second = right, left, second, first
    if not first.signed or second.signed or first.bits > second.bits:
        return left
    return right if first.rank == second.rank else _UNSIGNED[first.name]


def common_sugar(left: Type, right: Type) -> Type:
    """The outermost spelling that two spellings of one type share."""
    layers = [right]
    while isinstance(right, Sugar):
        right = right.inner
        layers.append(right)
    while isinstance(left, Sugar) and left not in layers:
        left = left.inner
    return left


def convert(expr: Expr, type: Type) -> Expr:
    """Converts a scalar value with no check, and leaves it alone if only the spelling differs."""
    if expr.type.proper is type.proper or same_unqualified(expr.type, type):
        return expr
    return scalar_cast(expr.loc, expr, unqualified(type))


def scalar_cast(loc: int, expr: Expr, type: Type, written: TypeName | None = None) -> Cast:
    cast = Cast(loc, type, _cast_kind(expr, type), expr, written)
    integer = as_integer(type)
    if integer is not None:
        value = expr.value
        if value is not None:
            cast.value = int(value != 0) if integer is BOOL else integer.wrap(value)
        elif written is not None:
            literal = unwrapped(expr)
            if isinstance(literal, FloatLiteral) and literal.type is not types.LONG_DOUBLE_80:
                cast.value = arithmetic.float_to_integer(literal.number, type)
    return cast


def _cast_kind(expr: Expr, type: Type) -> nodes.CastKind:
    source, target = expr.type.proper, type.proper
    if source is target:
        return nodes.NO_OP
    to_boolean = as_integer(target) is BOOL
    if isinstance(target, PointerType):
        if not isinstance(source, PointerType):
            return nodes.NULL_TO_POINTER if expr.value == 0 else nodes.INTEGRAL_TO_POINTER
        if source.pointee.address_space == target.pointee.address_space:
            return nodes.NO_OP if same_unqualified(source, target) else nodes.POINTER
        return nodes.NULL_TO_POINTER if is_null_pointer(expr) else nodes.ADDRESS_SPACE
    if isinstance(source, PointerType):
        return nodes.POINTER_TO_BOOLEAN if to_boolean else nodes.POINTER_TO_INTEGRAL
    if isinstance(target, FloatType):
        return nodes.FLOATING if isinstance(source, FloatType) else nodes.INTEGRAL_TO_FLOATING
    if isinstance(source, FloatType):
        return nodes.FLOATING_TO_BOOLEAN if to_boolean else nodes.FLOATING_TO_INTEGRAL
    return nodes.INTEGRAL_TO_BOOLEAN if to_boolean else nodes.INTEGRAL


def convert_for(
    sema: Sema,
    expr: Expr,
    type: Type,
    purpose: str,
    loc: int = NOWHERE,
    parameter: VarDecl | None = None,
) -> Expr:
    """Converts as if by assignment. A problem is reported at `loc`, or at the expression."""
    in_braces = purpose == INITIALIZING and not loc
    if not in_braces:
        array_bounds.check_bounds(sema, expr)
    expr = value_of(sema, expr)
    source, target = expr.type.proper, type.proper
    if source is target and not isinstance(target, PointerType) and expr.value is None:
        return expr
    if source is ERROR or target is ERROR:
        return ErrorExpr(expr.loc)
    if isinstance(target, (ComplexType, VectorType)):
        return failed(sema, messages.UNSUPPORTED_VALUE, expr.loc, type)
    wanted = value_type(type)
    if types.is_arithmetic(source) and types.is_arithmetic(wanted):
        result = convert(expr, wanted)
        conversion.check_constant_conversion(sema, expr, result, in_braces)
        if isinstance(target, EnumType):
            conversion.check_enum_conversion(sema, expr, wanted)
        return result
    problem = assignability.problem_with(expr, wanted)
    if problem is not None:
        _report_conversion(sema, problem, expr, type, purpose, loc or start_of(expr))
        if parameter is not None:
            name = f"'{parameter.name}' " if parameter.name else ""
            sema.report(messages.PARAMETER_HERE, parameter.loc, name)
        if not problem.group:
            return ErrorExpr(expr.loc)
    elif isinstance(source, PointerType) and isinstance(target, PointerType):
        btf_type_tag.check_conversion(sema, expr, type, purpose)
        address.check_packed_address(sema, expr, target.pointee)
    elif expr.value is not None and isinstance(target, PointerType):
        conversion.check_null(sema, expr, wanted)
    return convert(expr, wanted)


def convert_for_bit_field(sema: Sema, expr: Expr, field: FieldDecl, purpose: str, loc: int) -> Expr:
    if expr.value is None:
        return convert_for(sema, expr, field.type, purpose, loc)
    conversion.check_bit_field_value(sema, expr, expr.value, field, loc)
    return convert(value_of(sema, expr), field.type)


def _report_conversion(
    sema: Sema, problem: Message, expr: Expr, type: Type, purpose: str, loc: int
) -> None:
    written = expr.operand if isinstance(expr, Cast) and expr.kind in nodes.FROM_LVALUE else expr
    changes_space = problem in (
        messages.CHANGES_ADDRESS_SPACE,
        messages.CHANGES_NESTED_ADDRESS_SPACE,
    )
    source = (expr if changes_space else written).type.describe()
    adjective = ""
    if problem is messages.INCOMPATIBLE:
        adjective = "incompatible type " if purpose == ASSIGNING else "incompatible "
    elif changes_space and purpose == ASSIGNING:
        purpose = "assigning {0} to {1}"
    phrase = purpose.format(source, type.describe(), adjective)
    sema.report(problem, loc, phrase, assignability.repair_hint(expr, type))


def condition(sema: Sema, expr: Expr) -> Expr:
    """The controlling expression of `if` or a loop."""
    parentheses.check_condition(sema, expr)
    array_bounds.check_bounds(sema, expr)
    expr = value_of(sema, expr)
    if not types.is_scalar(expr.type):
        return failed(sema, messages.SCALAR_REQUIRED, start_of(expr), expr.type)
    conversion.check_truth_test(sema, expr)
    return expr
