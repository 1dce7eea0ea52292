"""`-Wformat`: a printf format against its values. It stops at whatever it does not know."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import types
from cfront.ast.declarations import FunctionDecl
from cfront.ast.expressions import Call, StringLiteral, as_written, is_null_pointer, start_of
from cfront.ast.node import Expr
from cfront.ast.types import IntType, Type, as_integer, pointee_of
from cfront.basic.patterns import Regex
from cfront.basic.source import decode
from cfront.sema.expr import messages
from cfront.sema.warnings.deferred import warn_if_reached

if TYPE_CHECKING:
    from cfront.sema.context import Sema

_CONVERSION: Final = Regex(r"(?s)%[-+ #0']*(\*|\d*)(?:\.(\*|\d*))?(hh|ll|[hlztjL]?)(.?)")
# By length modifier: the type, and how a message names it with and without a sign.
_INTEGERS: Final = {
    "hh": (types.INT, "'char'", "'unsigned char'"),
    "h": (types.INT, "'short'", "'unsigned short'"),
    "": (types.INT, "'int'", "'unsigned int'"),
    "l": (types.LONG, "'long'", "'unsigned long'"),
    "ll": (types.LONG_LONG, "'long long'", "'unsigned long long'"),
    "z": (types.LONG, "'ssize_t' (aka 'long')", "'size_t' (aka 'unsigned long')"),
    "j": (types.LONG, "'intmax_t' (aka 'long')", "'uintmax_t' (aka 'unsigned long')"),
    "t": (types.LONG, "'ptrdiff_t' (aka 'long')", "'unsigned ptrdiff_t' (aka 'unsigned long')"),
}


def check(sema: Sema, format: Expr, values: list[Expr]) -> None:
    literal = as_written(format)
    if not isinstance(literal, StringLiteral) or sema.unevaluated or b"\0" in literal.data:
        return
    used = 0
    for match in _CONVERSION.compiled.finditer(decode(literal.data)):
        width, precision, length, letter = match.groups()
        if letter == "%" or letter == "m":
            continue
        if not letter or letter not in "diouxXcspaAeEfFgG":
            return
        used += (width == "*") + (precision == "*") + 1
        if used > len(values):
            sema.report(messages.FORMAT_TOO_FEW, literal.loc)
            return
        value = values[used - 1]
        wanted = _mismatch(sema, length, letter, value.type)
        if wanted:
            written = as_written(value).type
            shown = written if isinstance(written.proper, IntType) else value.type
            sema.report(messages.FORMAT_TYPE, start_of(value), wanted, types.unqualified(shown))
    if used < len(values):
        sema.report(messages.FORMAT_TOO_MANY, start_of(values[used]))


def _mismatch(sema: Sema, length: str, letter: str, promoted: Type) -> str:
    """The name of the type that the conversion wants, if the value does not have it."""
    if letter in "diouxX" and length in _INTEGERS:
        type, with_sign, without_sign = _INTEGERS[length]
        integer = as_integer(promoted)
        if integer is not None and integer.rank == type.rank:
            return ""
        return with_sign if letter in "di" else without_sign
    if letter in "aAeEfFgG":
        wanted = sema.long_double if length == "L" else types.DOUBLE
        return "" if promoted.proper is wanted else wanted.describe()
    if length:
        return ""
    pointee = pointee_of(promoted)
    if letter == "p":
        return "'void *'" if pointee is None else ""
    if letter == "s":
        character = None if pointee is None else as_integer(pointee)
        return "" if character is not None and character.size == 1 else "'char *'"
    return _mismatch(sema, "", "d", promoted)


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
                check(sema, arguments[text - 1], arguments[first - 1 :])
