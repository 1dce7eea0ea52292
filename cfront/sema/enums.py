"""Enumerations: their enumerators' values, and the integer type that holds them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.compatibility import same_unqualified
from cfront.ast.declarations import EnumDecl, EnumeratorDecl, TagDecl, TypeName
from cfront.ast.node import Expr
from cfront.ast.types import IntType
from cfront.sema import attributes, messages, repeats, tags
from cfront.sema.expr import constants
from cfront.sema.syntax import Attributes

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def fix_type(sema: Sema, enum: EnumDecl, base: TypeName) -> None:
    integer = base.type.proper
    if not isinstance(integer, IntType) or integer.is_bit_precise:
        if not types.is_error(integer):
            sema.report(messages.BAD_ENUM_BASE, base.loc, base.type)
    elif enum.integer_type is None:
        enum.fixed_type = types.unqualified(base.type)
        enum.integer_type = integer
        sema.scopes.note_shaped(enum)
    elif enum.fixed_type is None or not same_unqualified(enum.fixed_type, integer):
        sema.report(messages.ENUM_BASE_CHANGED, base.loc)


def add_enumerator(
    sema: Sema, enum: EnumDecl, loc: int, name: str, written: Expr | None, parsed: Attributes
) -> None:
    value = None if written is None else constants.integer_constant(sema, written)
    type: types.Type = types.INT if written is None or value is None else written.type
    if value is None:
        value = enum.enumerators[-1].value + 1 if enum.enumerators else 0
        type = enum.enumerators[-1].type if enum.enumerators else types.INT
    fixed = enum.integer_type
    if fixed is not None:
        if not -(1 << (fixed.bits - 1)) <= value <= fixed.maximum:
            sema.report(messages.ENUMERATOR_TOO_LARGE, loc, enum.fixed_type)
        value, type = fixed.wrap(value), enum.fixed_type or fixed
    elif _holds(types.INT, value):
        type = types.INT
    elif not _holds(types.as_integer(type) or types.INT, value):
        type = types.LONG if _holds(types.LONG, value) else types.UNSIGNED_LONG
    decl = EnumeratorDecl(loc, name, type, enum, value, written)
    enum.enumerators.append(decl)
    if parsed:
        attributes.apply(sema, decl, parsed)
    earlier = sema.scopes.lookup_here(name)
    if earlier is None:
        sema.scopes.declare(decl)
    elif not enum.invalid and not repeats.repeats_enumerator(sema, decl, earlier):
        is_same_kind = isinstance(earlier, EnumeratorDecl)
        message = messages.ENUMERATOR_REDEFINED if is_same_kind else messages.REDEFINITION
        sema.report(message, loc, name)
        sema.report(messages.PREVIOUS_DEFINITION, earlier.loc)


def close_body(sema: Sema, enum: EnumDecl, trailing: Attributes, closing_loc: int) -> TagDecl:
    attributes.apply(sema, enum, trailing)
    if not enum.enumerators:
        sema.report(messages.EMPTY_ENUM, closing_loc)
    for pushed in sema.pragmas.attributes:
        if any(parsed.spec.name == "preserve_access_index" for parsed in pushed.attributes):
            enum.in_relocatable_region = True
    if enum.integer_type is None:
        _choose_type(sema, enum)
    return tags.close_definition(sema, enum)


def _holds(integer: IntType, value: int) -> bool:
    return integer.minimum <= value <= integer.maximum


def _choose_type(sema: Sema, enum: EnumDecl) -> None:
    values = [enumerator.value for enumerator in enum.enumerators] or [0]
    low, high = min(values), max(values)
    smallest = 1 if enum.has("packed") or sema.options.short_enums else 4
    for size in (1, 2, 4, 8):
        best = attributes.sized_integer(size, low < 0)
        if size >= smallest and _holds(best, low) and _holds(best, high):
            break
    else:
        sema.report(messages.ENUM_TOO_LARGE, enum.loc)
    if not (_holds(types.INT, low) and _holds(types.INT, high)):
        for enumerator in enum.enumerators:
            enumerator.type, enumerator.value = best, best.wrap(enumerator.value)
    mode = enum.attribute("mode")
    if mode is not None:
        best = types.as_integer(attributes.with_mode(sema, types.INT, mode)) or best
    enum.integer_type = best
