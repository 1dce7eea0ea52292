"""`-Waddress` and its kin: pointers that are plainly null, never null or misaligned."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.expressions import (
    ARRAY_DECAY,
    DECAYS,
    Cast,
    Member,
    Reference,
    Unary,
    is_null_pointer,
    start_of,
    unwrapped,
)
from cfront.ast.layout import alignment_of, declared_alignment
from cfront.ast.node import Decl, Expr
from cfront.ast.types import Type
from cfront.basic.source import from_macro
from cfront.sema.expr import messages
from cfront.sema.warnings.deferred import warn_if_reached

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def named_declaration(expr: Expr) -> Decl | None:
    if isinstance(expr, Reference):
        return expr.decl
    return expr.field if isinstance(expr, Member) else None


def decay_kind(pointer: Expr) -> str:
    """What was turned into this pointer: an array, a function, or nothing."""
    cast = unwrapped(pointer)
    if isinstance(cast, Cast) and cast.kind in DECAYS:
        return "array" if cast.kind == ARRAY_DECAY else "function"
    return ""


def never_null(pointer: Expr) -> Expr | None:
    """The variable, function or member that the pointer is plainly the address of."""
    pointer = unwrapped(pointer)
    if not isinstance(pointer, (Cast, Unary)) or from_macro(pointer.loc):
        return None
    if not (pointer.operator == "&" if isinstance(pointer, Unary) else pointer.kind in DECAYS):
        return None
    named = unwrapped(pointer.operand)
    decl = named_declaration(named)
    if decl is None or decl.has("weak") or decl.has("weakref") or from_macro(named.loc):
        return None
    return named


def check_packed_address(sema: Sema, pointer: Expr, wanted: Type) -> None:
    """For `&p->member` that is converted to a pointer to `wanted`."""
    if not isinstance(pointer, Unary) or pointer.operator != "&":
        return
    member = pointer.operand
    if not isinstance(member, Member) or not (member.arrow or isinstance(member.base, Reference)):
        return
    field, record = member.field, member.field.parent
    if not record.has("packed") or not record.name or field.requested_alignment:
        return
    natural = alignment_of(field.type)
    if natural <= record.body.alignment and field.bit_offset // 8 % natural == 0:
        return
    base = member.base
    if isinstance(base, Reference) and declared_alignment(base.decl) > record.body.alignment:
        return
    if types.is_complete(wanted) and alignment_of(wanted) >= natural:
        message = messages.PACKED_MEMBER_ADDRESS
        warn_if_reached(sema, pointer, message, start_of(member), field, record.name)


def check_null_access(sema: Sema, lvalue: Expr) -> None:
    """For the target of an assignment: `*(int *)0 = 1` is no way to stop a program."""
    if not isinstance(lvalue, Unary) or lvalue.type.qualifiers or sema.options.keep_null_checks:
        return
    pointer = unwrapped(lvalue.operand)
    if isinstance(pointer, Cast) and is_null_pointer(pointer.operand):
        warning = warn_if_reached(sema, lvalue, messages.NULL_DEREFERENCE, lvalue.loc)
        warning.add(messages.USE_TRAP, lvalue.loc)
