"""Warnings about values that are known while compiling: shifts, divisors, indices, truncations."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import FieldDecl, ValueDecl
from cfront.ast.expression_text import expression_text
from cfront.ast.expressions import (
    ARRAY_DECAY,
    DECAYS,
    Assignment,
    Binary,
    Cast,
    Conditional,
    FloatLiteral,
    IntegerLiteral,
    Member,
    Reference,
    Subscript,
    Unary,
    as_written,
    start_of,
    unwrapped,
)
from cfront.ast.layout import alignment_of, declared_alignment
from cfront.ast.node import Decl, Expr
from cfront.ast.object_size import may_be_flexible
from cfront.ast.types import BOOL, ArrayType, IntType, PointerType, Type, as_integer
from cfront.basic.source import from_macro
from cfront.sema.expr import messages, slips
from cfront.sema.expr.deferred import warn_if_reached

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def check_operation(sema: Sema, result: Expr, operator: str, left: Expr, right: int) -> None:
    """For a binary or compound operator whose right operand is the constant `right`."""
    if operator == "/" or operator == "%":
        if right == 0:
            kind = "division" if operator == "/" else "remainder"
            warn_if_reached(sema, result, messages.DIVISION_BY_ZERO, result.loc, kind)
    elif operator == "<<" or operator == ">>":
        integer = as_integer(result.computation if isinstance(result, Assignment) else result.type)
        assert integer is not None
        if right < 0:
            warn_if_reached(sema, result, messages.SHIFT_NEGATIVE_COUNT, result.loc)
        elif right >= integer.bits:
            warn_if_reached(sema, result, messages.SHIFT_LARGE_COUNT, result.loc)
        elif operator == "<<" and left.value is not None and integer.signed:
            _check_signed_shift(sema, result, left.value, right, integer)


def _check_signed_shift(sema: Sema, result: Expr, value: int, count: int, type: IntType) -> None:
    if sema.options.wrapv:
        return
    shifted = value << count
    if value < 0:
        warn_if_reached(sema, result, messages.SHIFT_NEGATIVE_VALUE, result.loc)
    elif shifted.bit_length() > type.bits:
        needed = shifted.bit_length() + 1
        message = messages.SHIFT_OVERFLOW
        warn_if_reached(sema, result, message, result.loc, shifted, needed, result.type, type.bits)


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
        _check_overflow(sema, written)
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


def _check_overflow(sema: Sema, expr: Binary) -> None:
    left, right, integer = expr.left.value, expr.right.value, as_integer(expr.type)
    if left is None or right is None or integer is None or not integer.signed:
        return
    exact = {"+": left + right, "-": left - right, "*": left * right}.get(expr.operator)
    if exact is not None and exact != expr.value and not sema.options.wrapv:
        digits = f"{expr.value:,}".replace(",", "'")
        warn_if_reached(sema, expr, messages.INTEGER_OVERFLOW, expr.loc, digits, expr.type)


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


def check_bounds(sema: Sema, lvalue: Expr) -> None:
    """For an operand that is read or written; an element's address alone may be anywhere."""
    lvalue = unwrapped(lvalue)
    while isinstance(lvalue, Member) and not lvalue.arrow:
        lvalue = lvalue.base
    if not isinstance(lvalue, Subscript) or isinstance(lvalue.type.proper, ArrayType):
        return
    index, decay = lvalue.index.value, lvalue.base
    if index is None or not isinstance(decay, Cast) or decay.kind != ARRAY_DECAY:
        return
    whole = unwrapped(decay.operand)
    array = whole.type.proper
    if not isinstance(array, ArrayType) or not array.count or 0 <= index < array.count:
        return
    decl = _declaration(whole)
    if decl is None or (isinstance(decl, FieldDecl) and may_be_flexible(decl)):
        return
    message = messages.INDEX_BEFORE_START if index < 0 else messages.INDEX_PAST_END
    warning = warn_if_reached(sema, lvalue, message, start_of(whole), index, whole.type)
    place = decl.specifiers.loc if isinstance(decl, ValueDecl) else decl.loc
    warning.add(messages.ARRAY_HERE, place, decl)


def _declaration(expr: Expr) -> Decl | None:
    if isinstance(expr, Reference):
        return expr.decl
    return expr.field if isinstance(expr, Member) else None


def decay_kind(pointer: Expr) -> str:
    """What was turned into this pointer: an array, a function, or nothing."""
    cast = unwrapped(pointer)
    if isinstance(cast, Cast) and cast.kind in DECAYS:
        return "array" if cast.kind == ARRAY_DECAY else "function"
    return ""


def never_null(pointer: Expr) -> Expr | None:
    """The variable, function or member that the pointer is plainly the address of."""
    pointer = unwrapped(pointer)
    if not isinstance(pointer, (Cast, Unary)) or from_macro(pointer.loc):
        return None
    if not (pointer.operator == "&" if isinstance(pointer, Unary) else pointer.kind in DECAYS):
        return None
    named = unwrapped(pointer.operand)
    decl = _declaration(named)
    if decl is None or decl.has("weak") or decl.has("weakref") or from_macro(named.loc):
        return None
    return named


def check_truth_test(sema: Sema, operand: Expr) -> None:
    if not isinstance(operand.type.proper, PointerType):
        slips.check_shift_as_truth(sema, operand)
        return
    named = never_null(operand)
    if named is not None:
        kind = decay_kind(operand)
        values = (kind and kind + " ", expression_text(named))
        warning = warn_if_reached(sema, operand, messages.ALWAYS_TRUE, named.loc, *values)
        if kind == "function":
            warning.add(messages.PREFIX_WITH_ADDRESS, named.loc)


def check_packed_address(sema: Sema, pointer: Expr, wanted: Type) -> None:
    """For `&p->member` that is converted to a pointer to `wanted`."""
    if not isinstance(pointer, Unary) or pointer.operator != "&":
        return
    member = pointer.operand
    if not isinstance(member, Member) or not (member.arrow or isinstance(member.base, Reference)):
        return
    field, record = member.field, member.field.parent
    if not record.has("packed") or not record.name or field.requested_alignment:
        return
    natural = alignment_of(field.type)
    if natural <= record.body.alignment and field.bit_offset // 8 % natural == 0:
        return
    base = member.base
    if isinstance(base, Reference) and declared_alignment(base.decl) > record.body.alignment:
        return
    if types.is_complete(wanted) and alignment_of(wanted) >= natural:
        message = messages.PACKED_MEMBER_ADDRESS
        warn_if_reached(sema, pointer, message, start_of(member), field, record.name)
