"""The function types that the signatures in the table of builtins stand for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import types
from cfront.ast.types import CONST, ArrayType, FunctionType, PointerType, Type, qualified

if TYPE_CHECKING:
    from cfront.sema.context import Sema

_LETTERS: Final[dict[str, Type]] = {
    "v": types.VOID,
    "b": types.BOOL,
    "C": types.UNSIGNED_CHAR,
    "H": types.UNSIGNED_SHORT,
    "i": types.INT,
    "u": types.UNSIGNED_INT,
    "l": types.LONG,
    "L": types.UNSIGNED_LONG,
    "q": types.LONG_LONG,
    "Q": types.UNSIGNED_LONG_LONG,
    "f": types.FLOAT,
    "d": types.DOUBLE,
    "p": types.VOID_POINTER,
    "P": PointerType(qualified(types.VOID, CONST)),
}


def function_type(sema: Sema, signature: str) -> FunctionType:
    result, *parameters = [letter_type(sema, letter) for letter in signature.rstrip(".")]
    return FunctionType(result, parameters, signature.endswith("."))


def letter_type(sema: Sema, letter: str) -> Type:
    if letter == "s" or letter == "S":
        return PointerType(qualified(sema.char, CONST if letter == "S" else 0))
    if letter == "a":
        is_array = isinstance(sema.va_list.proper, ArrayType)
        return types.decayed(sema.va_list) if is_array else PointerType(sema.va_list)
    return sema.long_double if letter == "D" else _LETTERS[letter]
