"""The symbol of an overloadable function, by the Itanium C++ ABI's rules for a plain function."""

from __future__ import annotations

from typing import Final

from cfront.ast import types
from cfront.ast.declarations import FunctionDecl
from cfront.ast.types import (
    ArrayType,
    EnumType,
    FloatType,
    FunctionType,
    IntType,
    PointerType,
    RecordType,
    Type,
)

_LETTERS: Final = {
    "_Bool": "b",
    "char": "c",
    "signed char": "a",
    "unsigned char": "h",
    "short": "s",
    "unsigned short": "t",
    "int": "i",
    "unsigned int": "j",
    "long": "l",
    "unsigned long": "m",
    "long long": "x",
    "unsigned long long": "y",
    "__int128": "n",
    "unsigned __int128": "o",
    "float": "f",
    "double": "d",
    "long double": "e",
}
_QUALIFIERS: Final = ((types.RESTRICT, "r"), (types.VOLATILE, "V"), (types.CONST, "K"))
_DIGITS: Final = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_UNKNOWN: Final = "?"


def mangled_name(decl: FunctionDecl) -> str:
    """Empty if a parameter's type is one that this does not spell."""
    parameters = _Mangler().parameters(decl.signature)[1]
    prefix = "_ZL" if decl.entity.linkage == "internal" else "_Z"
    return "" if _UNKNOWN in parameters else f"{prefix}{len(decl.name)}{decl.name}{parameters}"


class _Mangler:
    """A type comes as its full spelling, and as the one in which repeats refer back."""

    def __init__(self) -> None:
        self._seen: Final[list[str]] = []

    def parameters(self, function: FunctionType) -> tuple[str, str]:
        parts = [self._proper(parameter.proper) for parameter in function.parameters]
        end = "z" if function.variadic else "" if parts else "v"
        return "".join([part[0] for part in parts]) + end, "".join(
            [part[1] for part in parts]
        ) + end

    def _qualified(self, type: Type) -> tuple[str, str]:
        inner = self._proper(type.proper)
        if not type.qualifiers or isinstance(type.proper, ArrayType):
            return inner
        space = f"AS{type.address_space}"
        prefix = f"U{len(space)}{space}" if type.address_space else ""
        prefix += "".join([letter for bit, letter in _QUALIFIERS if type.qualifiers & bit])
        return self._derived(prefix, inner)

    def _proper(self, type: Type) -> tuple[str, str]:
        if isinstance(type, PointerType):
            return self._derived("P", self._qualified(type.pointee))
        if isinstance(type, ArrayType) and not type.variable:
            count = "" if type.count is None else type.count
            return self._derived(f"A{count}_", self._qualified(type.element))
        if isinstance(type, FunctionType):
            result, rest = self._qualified(type.result), self.parameters(type)
            return self._derived("F", (result[0] + rest[0] + "E", result[1] + rest[1] + "E"))
        if isinstance(type, (RecordType, EnumType)) and type.decl.function is None:
            name = type.decl.name or type.decl.typedef_name or _UNKNOWN
            return self._derived(f"{len(name)}{name}", ("", ""))
        letter = "v" if type is types.VOID else _UNKNOWN
        if isinstance(type, (IntType, FloatType)):
            letter = _LETTERS.get(type.name, _UNKNOWN)
        return letter, letter

    def _derived(self, prefix: str, inner: tuple[str, str]) -> tuple[str, str]:
        full = prefix + inner[0]
        if full not in self._seen:
            self._seen.append(full)
            return full, prefix + inner[1]
        number = self._seen.index(full)
        if number > len(_DIGITS):
            return full, _UNKNOWN
        return full, f"S{_DIGITS[number - 1] if number else ''}_"
