"""`-Wsizeof-*` and `-Wfortify-source`: sizes that do not fit their use."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import types
from cfront.ast.expression_text import expression_text
from cfront.ast.expressions import (
    BuiltinCall,
    IntegerLiteral,
    Reference,
    TypeQuery,
    Unary,
    as_written,
    start_of,
    unwrapped,
)
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.object_size import known_object_size
from cfront.ast.types import ArrayType, pointee_of
from cfront.basic.source import from_macro
from cfront.sema.expr import messages
from cfront.sema.warnings import format_string
from cfront.sema.warnings.deferred import warn_if_reached

if TYPE_CHECKING:
    from cfront.sema.context import Sema

_WRITERS: Final = ("memcpy", "mempcpy", "memmove", "memset")
# Where the format is; the values follow it.
_PRINTERS: Final = {"printf": 0, "sprintf": 1, "snprintf": 2}


def check_builtin(sema: Sema, call: BuiltinCall) -> None:
    operation, arguments = call.builtin.operation, call.arguments
    if operation in _PRINTERS:
        format_string.check(
            sema, arguments[_PRINTERS[operation]], arguments[_PRINTERS[operation] + 1 :]
        )
    if operation in _WRITERS:
        room, size = known_object_size(arguments[0], 0), arguments[2].value
        if room is not None and size is not None and size > room:
            warn_if_reached(sema, call, messages.ALWAYS_OVERFLOWS, call.loc, operation, room, size)
    if operation in _WRITERS or operation == "memcmp":
        length = as_written(arguments[2])
        if isinstance(length, TypeQuery) and length.operator == "sizeof":
            _check_size_of_pointer(sema, call, length)
        elif operation == "memset" and isinstance(length, IntegerLiteral) and length.value == 0:
            _check_transposed(sema, call, length)


def _check_size_of_pointer(sema: Sema, call: BuiltinCall, size: TypeQuery) -> None:
    measured = size.operand
    pointee = types.pointee_of(measured.type)
    if pointee is None or types.is_void(pointee) or not isinstance(measured, Expr):
        return
    measured = as_written(measured)
    text = expression_text(measured)
    count = 1 if call.builtin.operation == "memset" else 2
    if any(expression_text(as_written(each)) == text for each in call.arguments[:count]):
        warning = warn_if_reached(
            sema,
            call,
            messages.SIZE_OF_POINTER_ACCESS,
            measured.loc,
            call.name,
            pointee,
            measured.type,
        )
        if pointee.proper is sema.char:
            warning.add(messages.GIVE_LENGTH, measured.loc)
        else:
            takes_address = isinstance(measured, Unary) and measured.operator == "&"
            remedy = "remove the addressof in" if takes_address else "dereference"
            warning.add(messages.MEASURE_OBJECT, measured.loc, remedy)


def _check_transposed(sema: Sema, call: BuiltinCall, zero: Expr) -> None:
    # Parentheses around the zero say that it is meant.
    is_bare = start_of(call.arguments[2]) == zero.loc and not from_macro(zero.loc)
    if is_bare and call.arguments[1].value != 0:
        sema.report(messages.MEMSET_TRANSPOSED, zero.loc)
        sema.report(messages.PARENTHESIZE_THIRD, zero.loc)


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
