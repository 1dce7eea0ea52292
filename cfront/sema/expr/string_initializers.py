"""Arrays that are initialised by a string literal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast.compatibility import compatible_unqualified
from cfront.ast.expressions import IntegerLiteral, StringLiteral
from cfront.ast.layout import size_of
from cfront.ast.node import Decl, Expr
from cfront.ast.types import (
    CHAR,
    INT,
    UNSIGNED_INT,
    UNSIGNED_SHORT,
    ArrayType,
    IntType,
    Type,
    as_integer,
    element_of,
)
from cfront.sema.expr import messages
from cfront.sema.expr.conversions import failed

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def _is_character(type: Type) -> bool:
    proper = type.proper
    return isinstance(proper, IntType) and proper.rank == CHAR.rank


def fits(type: Type, text: StringLiteral) -> bool:
    """Whether the type is an array of the string's kind of character."""
    if not isinstance(type.proper, ArrayType):
        return False
    element, unit = element_of(type), element_of(text.type)
    return _is_character(element) if _is_character(unit) else compatible_unqualified(element, unit)


def fitted(sema: Sema, type: Type, text: StringLiteral, owner: Decl | None) -> StringLiteral:
    array = type.proper
    assert isinstance(array, ArrayType)
    length = len(text.data) // size_of(array.element)
    if array.count is None:
        type = ArrayType(element_of(type), length + 1)
    elif length > array.count:
        sema.report(messages.STRING_TOO_LONG, text.loc)
    elif owner is not None:
        check_terminated(sema, type, text, owner)
    return StringLiteral(text.loc, type, text.data, text.spellings)


def check_terminated(sema: Sema, type: Type, text: StringLiteral, owner: Decl) -> None:
    size = len(text.data)
    fills = size == size_of(type) and _is_character(element_of(type))
    if fills and size and not text.data.endswith(b"\0") and not owner.has("nonstring"):
        sema.report(messages.STRING_UNTERMINATED, text.loc, size, size + 1)


def refuse(sema: Sema, type: Type, source: Expr, loc: int) -> Expr:
    """Says why an array cannot be initialised by this expression."""
    element = element_of(type)
    narrow = _is_character(element)
    if not narrow and element.proper not in (INT, UNSIGNED_INT, UNSIGNED_SHORT):
        return failed(sema, messages.ARRAY_NEEDS_LIST, loc, "")
    if not isinstance(source, StringLiteral):
        alternative = " or string literal" if narrow else " or wide string literal"
        return failed(sema, messages.ARRAY_NEEDS_LIST, loc, alternative)
    if narrow:
        return failed(sema, messages.STRING_KIND, loc, "char", "wide")
    kind = "non-wide" if _is_character(element_of(source.type)) else "incompatible wide"
    return failed(sema, messages.STRING_KIND, loc, "wide char", kind)


def characters(sema: Sema, text: StringLiteral) -> dict[int, Expr]:
    """The string as separate elements, for a designator that overrides one of them."""
    unit = as_integer(element_of(text.type))
    assert unit is not None
    data = text.data[: size_of(text.type)]
    elements: dict[int, Expr] = {}
    for index in range(len(data) // unit.size):
        piece = data[index * unit.size : (index + 1) * unit.size]
        value = unit.wrap(int.from_bytes(piece, "big" if sema.target.big_endian else "little"))
        elements[index] = IntegerLiteral(text.loc, unit, value, str(value))
    return elements
