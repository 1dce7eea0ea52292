"""Warnings about operands that are valid but seldom meant: `a && 4`, `"text" + n` and the like."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import EnumDecl, EnumeratorDecl
from cfront.ast.expression_text import expression_text
from cfront.ast.expressions import (
    Binary,
    Cast,
    IntegerLiteral,
    Reference,
    StringLiteral,
    TypeQuery,
    Unary,
    as_written,
    is_boolean,
    is_null_pointer,
    unwrapped,
)
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.types import ArrayType, EnumType, IntType, Type, as_integer, pointee_of
from cfront.basic.source import from_macro
from cfront.sema.expr import messages
from cfront.sema.expr.deferred import warn_if_reached

if TYPE_CHECKING:
    from cfront.sema.context import Sema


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


def check_shift_as_truth(sema: Sema, operand: Expr) -> None:
    shift = unwrapped(operand)
    if isinstance(shift, Binary) and shift.operator == "<<" and shift.left.value != 0:
        integer = as_integer(shift.type)
        if integer is not None and integer.signed and shift.value is None:
            sema.report(messages.SHIFT_AS_TRUTH, shift.loc)


def check_string_sum(sema: Sema, loc: int, left: Expr, right: Expr) -> None:
    for text, number in ((left, right), (right, left)):
        is_literal = isinstance(text, StringLiteral) and text.spellings[0].endswith('"')
        if is_literal and as_integer(number.type) is not None:
            sema.report(messages.STRING_PLUS_INTEGER, loc, number.type)
            sema.report(messages.USE_INDEXING, loc)


def check_size_division(sema: Sema, loc: int, left: TypeQuery, right: TypeQuery) -> None:
    """`sizeof p / sizeof *p`"""
    pointer = left.operand
    array = pointer.type.proper
    if isinstance(array, ArrayType) and isinstance(pointer, Expr):
        _check_element_size(sema, loc, pointer, right)
    pointee = pointee_of(pointer.type)
    if pointee is None or not isinstance(pointer, Expr) or left.operator != "sizeof":
        return
    is_element = pointee.proper is right.operand.type.proper and pointee_of(pointee) is None
    if right.operator == "sizeof" and is_element:
        sema.report(messages.SIZE_OF_POINTER_DIVIDED, loc, expression_text(pointer))
        name = unwrapped(pointer)
        if isinstance(name, Reference):
            sema.report(messages.POINTER_HERE, name.decl.loc, name.decl)


def _check_element_size(sema: Sema, loc: int, array: Expr, divisor: TypeQuery) -> None:
    element = types.element_of(array.type)
    if isinstance(element.proper, ArrayType) or not divisor.value or divisor.operator != "sizeof":
        return
    if size_of(element) not in (1, divisor.value):
        sema.report(messages.WRONG_ELEMENT_SIZE, loc, element, divisor.operand.type)
        name = unwrapped(array)
        if isinstance(name, Reference):
            sema.report(messages.ARRAY_HERE, name.decl.loc, name.decl)
        sema.report(messages.PARENTHESIZE, loc, f"'{expression_text(divisor)}' expression")


def check_null_access(sema: Sema, lvalue: Expr) -> None:
    """For the target of an assignment: `*(int *)0 = 1` is no way to stop a program."""
    if not isinstance(lvalue, Unary) or lvalue.type.qualifiers or sema.options.keep_null_checks:
        return
    pointer = unwrapped(lvalue.operand)
    if isinstance(pointer, Cast) and is_null_pointer(pointer.operand):
        warning = warn_if_reached(sema, lvalue, messages.NULL_DEREFERENCE, lvalue.loc)
        warning.add(messages.USE_TRAP, lvalue.loc)


def check_subscript(sema: Sema, loc: int, index: Expr) -> None:
    if index.type.proper is sema.char and index.value is None:
        sema.report(messages.CHAR_SUBSCRIPT, loc)


def check_complement(sema: Sema, loc: int, operand: Expr) -> None:
    if is_boolean(operand) and operand.value is None:
        sema.report(messages.COMPLEMENT_OF_BOOLEAN, loc)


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
