"""Warnings about the arguments of `memcpy` and its kin, and of functions marked `nonnull`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import types
from cfront.ast.declarations import FunctionDecl
from cfront.ast.expression_text import expression_text
from cfront.ast.expressions import (
    BuiltinCall,
    Call,
    IntegerLiteral,
    TypeQuery,
    Unary,
    as_written,
    is_null_pointer,
    start_of,
)
from cfront.ast.node import Expr
from cfront.ast.object_size import known_object_size
from cfront.basic.source import from_macro
from cfront.sema.expr import formats, messages
from cfront.sema.expr.deferred import warn_if_reached

if TYPE_CHECKING:
    from cfront.sema.context import Sema

_WRITERS: Final = ("memcpy", "mempcpy", "memmove", "memset")
# Where the format is; the values follow it.
_PRINTERS: Final = {"printf": 0, "sprintf": 1, "snprintf": 2}


def check_builtin(sema: Sema, call: BuiltinCall) -> None:
    operation, arguments = call.builtin.operation, call.arguments
    if operation in _PRINTERS:
        formats.check(sema, arguments[_PRINTERS[operation]], arguments[_PRINTERS[operation] + 1 :])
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


def check_attributes(sema: Sema, call: Call, decl: FunctionDecl) -> None:
    arguments = call.arguments
    for attribute in decl.attributes:
        numbers = [each for each in attribute.arguments if isinstance(each, int)]
        if attribute.name == "nonnull":
            for number, argument in enumerate(arguments, 1):
                is_meant = number in numbers or not numbers
                if (
                    is_meant
                    and types.pointee_of(argument.type)
                    and is_null_pointer(as_written(argument))
                ):
                    warn_if_reached(sema, call, messages.NULL_ARGUMENT, start_of(argument))
        elif attribute.name == "format" and attribute.text.strip("_") == "printf":
            text, first = numbers
            if 0 < text < first <= len(arguments) + 1:
                formats.check(sema, arguments[text - 1], arguments[first - 1 :])
