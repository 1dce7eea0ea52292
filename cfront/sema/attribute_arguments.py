"""Checks an attribute's arguments against its row, and gives their values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.attributes import UNREAD
from cfront.ast.declarations import FunctionDecl
from cfront.ast.expressions import Reference, StringLiteral, as_written
from cfront.ast.node import Attribute, Decl, Expr
from cfront.ast.types import is_error
from cfront.basic.source import decode
from cfront.sema import messages
from cfront.sema.syntax import ParsedAttribute, Word

if TYPE_CHECKING:
    from cfront.sema.context import Sema

_KIND_NAMES: Final = {"s": "a string", "i": "an integer constant", "w": "an identifier"}


def check(sema: Sema, parsed: ParsedAttribute) -> Attribute | None:
    spec = parsed.spec
    if spec.arguments == UNREAD:
        return Attribute(spec.name, parsed.loc)
    most, given = len(spec.arguments), len(parsed.arguments)
    if given < most - spec.optional or (given > most and not spec.repeats):
        sema.report(messages.ARGUMENT_COUNT, parsed.loc, parsed.spelling, _count(parsed))
        return None
    values: list[int | str | Decl] = []
    for position, argument in enumerate(parsed.arguments):
        value = _value(sema, parsed, spec.arguments[min(position, most - 1)], argument)
        if value is None:
            return None
        values.append(value)
    return Attribute(spec.name, parsed.loc, tuple(values))


def _count(parsed: ParsedAttribute) -> str:
    most = len(parsed.spec.arguments)
    if most > 1 and not parsed.spec.optional:
        return f"exactly {most} arguments"
    if parsed.spec.optional:
        return f"no more than {most} argument{'' if most == 1 else 's'}"
    return "one argument" if most else "no arguments"


def _value(
    sema: Sema, parsed: ParsedAttribute, kind: str, argument: Expr | Word
) -> int | str | Decl | None:
    if isinstance(argument, Word):
        return argument.text
    if is_error(argument.type):
        return None
    written = as_written(argument)
    if kind == "e":
        if isinstance(written, Reference) and isinstance(written.decl, FunctionDecl):
            return written.decl
        sema.report(messages.CLEANUP_NOT_FUNCTION, argument.loc)
        return None
    if kind == "s" and isinstance(written, StringLiteral) and written.spellings[0][0] == '"':
        return decode(written.data)
    if kind == "i" and argument.value is not None:
        return argument.value
    if kind == "s" and not parsed.spec.name.startswith("btf_"):
        sema.report(messages.STRING_ARGUMENT, argument.loc, parsed.spelling)
        return None
    loc = argument.loc if kind == "s" else parsed.loc
    sema.report(messages.ARGUMENT_KIND, loc, parsed.spelling, _KIND_NAMES[kind])
    return None
