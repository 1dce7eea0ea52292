"""`-Warray-bounds`, `-Wchar-subscripts` and `-Wstring-plus-int`: doubtful indices."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast.declarations import FieldDecl, ValueDecl
from cfront.ast.expressions import (
    ARRAY_DECAY,
    Cast,
    Member,
    StringLiteral,
    Subscript,
    start_of,
    unwrapped,
)
from cfront.ast.node import Expr
from cfront.ast.object_size import may_be_flexible
from cfront.ast.types import ArrayType, as_integer
from cfront.sema.expr import messages
from cfront.sema.warnings import address
from cfront.sema.warnings.deferred import warn_if_reached

if TYPE_CHECKING:
    from cfront.sema.context import Sema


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
    decl = address.named_declaration(whole)
    strictness = sema.options.strict_flex_arrays
    if decl is None or (isinstance(decl, FieldDecl) and may_be_flexible(decl, strictness)):
        return
    message = messages.INDEX_BEFORE_START if index < 0 else messages.INDEX_PAST_END
    warning = warn_if_reached(sema, lvalue, message, start_of(whole), index, whole.type)
    place = decl.specifiers.loc if isinstance(decl, ValueDecl) else decl.loc
    warning.add(messages.ARRAY_HERE, place, decl)


def check_subscript(sema: Sema, loc: int, index: Expr) -> None:
    if index.type.proper is sema.char and index.value is None:
        sema.report(messages.CHAR_SUBSCRIPT, loc)


def check_string_sum(sema: Sema, loc: int, left: Expr, right: Expr) -> None:
    for text, number in ((left, right), (right, left)):
        is_literal = isinstance(text, StringLiteral) and text.spellings[0].endswith('"')
        if is_literal and as_integer(number.type) is not None:
            sema.report(messages.STRING_PLUS_INTEGER, loc, number.type)
            sema.report(messages.USE_INDEXING, loc)
