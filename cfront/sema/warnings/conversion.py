"""`-Wconversion` and its kin: values that change or lose meaning as another type or as a truth."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import EnumDecl, EnumeratorDecl, FieldDecl
from cfront.ast.expression_text import expression_text
from cfront.ast.expressions import (
    Binary,
    Conditional,
    FloatLiteral,
    IntegerLiteral,
    Reference,
    Unary,
    as_written,
    is_boolean,
    start_of,
    unwrapped,
)
from cfront.ast.node import Expr
from cfront.ast.types import BOOL, EnumType, IntType, PointerType, Type, as_integer
from cfront.basic.source import from_macro
from cfront.sema.expr import messages
from cfront.sema.warnings import address, overflow
from cfront.sema.warnings.deferred import warn_if_reached

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def value_width(value: int) -> int:
    return value.bit_length() if value >= 0 else (~value).bit_length() + 1


def check_constant_conversion(sema: Sema, source: Expr, result: Expr, in_braces: bool) -> None:
    integer = as_integer(result.type)
    if integer is None or integer is BOOL:
        return
    value = source.value
    if value is None:
        if isinstance(source, FloatLiteral) and result.type.proper is integer:
            _check_float_literal(sema, source, result, integer)
        return
    written = as_written(source)
    if isinstance(written, Binary):
        overflow.check_constant(sema, written)
    changes = value_width(value) > integer.bits
    if result.value != value and not (in_braces and integer.size == 1):  # a table of bytes
        changes = changes or _is_plain_number(source, integer)
    if changes and not isinstance(written, Conditional):
        values = (written.type, result.type, value, result.value)
        warn_if_reached(sema, result, messages.CONSTANT_CONVERSION, written.loc, *values)


def _is_plain_number(source: Expr, target: IntType) -> bool:
    """A decimal number of a wider signed type is not meant as a pattern of bits."""
    own = source.type.proper
    if (
        not isinstance(source, IntegerLiteral)
        or not isinstance(own, IntType)
        or from_macro(source.loc)
    ):
        return False
    is_decimal = source.spelling[0] in "123456789"
    return is_decimal and own.signed and target.signed and own.bits > target.bits


def _check_float_literal(sema: Sema, literal: FloatLiteral, result: Expr, type: IntType) -> None:
    number = literal.number
    if type.minimum <= number <= type.maximum and number != int(number):
        values = (literal.type, result.type, f"{number:g}", int(number))
        warn_if_reached(sema, result, messages.LITERAL_CONVERSION, literal.loc, *values)


def check_bit_field_value(sema: Sema, source: Expr, value: int, field: FieldDecl, loc: int) -> None:
    integer = as_integer(field.type)
    if integer is None or integer is BOOL or value < 0:
        return
    written = as_written(source)
    spare = integer.bits - field.bit_width
    kept = integer.wrap(value << spare) >> spare
    if kept == value or isinstance(written, Unary):
        return
    if value == 1 and not from_macro(written.loc):
        message = messages.SINGLE_BIT_TRUNCATION
    elif value != 1 and field.bit_width < 32:
        message = messages.BIT_FIELD_TRUNCATION
    else:
        return
    warn_if_reached(sema, source, message, loc or start_of(source), written.type, value, kept)


def check_null(sema: Sema, expr: Expr, pointer: Type) -> None:
    """For a constant zero that is converted to a pointer."""
    written = as_written(expr)
    if _is_character(written) or isinstance(written, (Binary, Reference)):
        sema.report(messages.ZERO_AS_NULL, written.loc, pointer)


def check_compared_null(sema: Sema, zero: Expr) -> None:
    if _is_character(as_written(zero)) and not from_macro(zero.loc):
        sema.report(messages.NUL_COMPARED_TO_POINTER, zero.loc)


def _is_character(expr: Expr) -> bool:
    return isinstance(expr, IntegerLiteral) and expr.spelling.startswith("'")


def check_enum_comparison(sema: Sema, loc: int, left: Expr, right: Expr) -> None:
    first = _named_enum(left)
    second = None if first is None else _named_enum(right)
    if first is not None and second is not None and first.proper is not second.proper:
        sema.report(messages.ENUMS_COMPARED, loc, first, second)


def check_enum_conversion(sema: Sema, expr: Expr, target: Type) -> None:
    source = _named_enum(as_written(expr))
    proper = target.proper
    if (
        source is not None
        and source.proper is not proper
        and isinstance(proper, EnumType)
        and _has_name(proper.decl)
    ):
        sema.report(messages.ENUM_CONVERTED, expr.loc, source, target)


def _named_enum(expr: Expr) -> Type | None:
    """An enumerator counts as a value of its enumeration, though C gives it the type `int`."""
    type = expr.type
    if isinstance(expr, Reference) and isinstance(expr.decl, EnumeratorDecl):
        type = expr.decl.parent.type
    proper = type.proper
    return type if isinstance(proper, EnumType) and _has_name(proper.decl) else None


def _has_name(enum: EnumDecl) -> bool:
    return bool(enum.name or enum.typedef_name)


def check_logical(sema: Sema, loc: int, operator: str, left: Expr, right: Expr) -> None:
    names_enumerator = False
    for operand in (left, right):
        if isinstance(operand, Reference) and operand.value not in (None, 0, 1):
            names_enumerator = names_enumerator or isinstance(operand.decl, EnumeratorDecl)
    if names_enumerator:
        sema.report(messages.ENUMERATOR_AS_TRUTH, loc)
        return
    has_bits = isinstance(left.type.proper, IntType) and left.type.proper is not types.BOOL
    if has_bits and right.value not in (None, 0, 1) and not from_macro(loc):
        sema.report(messages.CONSTANT_LOGICAL_OPERAND, loc, operator)
        sema.report(messages.USE_BITWISE, loc, operator[0])
        sema.diagnostics.fix(loc, 2, operator[0])
        if operator == "&&":
            sema.report(messages.REMOVE_CONSTANT, loc)


def check_truth_test(sema: Sema, operand: Expr) -> None:
    if not isinstance(operand.type.proper, PointerType):
        check_shift_as_truth(sema, operand)
        return
    named = address.never_null(operand)
    if named is not None:
        kind = address.decay_kind(operand)
        values = (kind and kind + " ", expression_text(named))
        warning = warn_if_reached(sema, operand, messages.ALWAYS_TRUE, named.loc, *values)
        if kind == "function":
            warning.add(messages.PREFIX_WITH_ADDRESS, named.loc)


def check_shift_as_truth(sema: Sema, operand: Expr) -> None:
    shift = unwrapped(operand)
    if isinstance(shift, Binary) and shift.operator == "<<" and shift.left.value != 0:
        integer = as_integer(shift.type)
        if integer is not None and integer.signed and shift.value is None:
            sema.report(messages.SHIFT_AS_TRUTH, shift.loc)


def check_complement(sema: Sema, loc: int, operand: Expr) -> None:
    if is_boolean(operand) and operand.value is None:
        sema.report(messages.COMPLEMENT_OF_BOOLEAN, loc)
