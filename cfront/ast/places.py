"""Where an object lies: behind which pointer, or in which section."""

from __future__ import annotations

from cfront.ast.declarations import ValueDecl, VarDecl
from cfront.ast.evaluate import Address, evaluate
from cfront.ast.expressions import (
    ARRAY_DECAY,
    Cast,
    Initializer,
    Member,
    StringLiteral,
    Subscript,
    Unary,
    Wrapper,
    unwrapped,
)
from cfront.ast.node import Expr
from cfront.ast.types import CONST


def without_casts(expr: Expr) -> Expr:
    """Looks through parentheses and all conversions: written ones, loads and decays too."""
    while isinstance(expr, (Wrapper, Cast)):
        expr = expr.inner if isinstance(expr, Wrapper) else expr.operand
    return expr


def pointer_behind(lvalue: Expr) -> Expr | None:
    """The pointer that is followed last to reach the object, or None for part of a variable."""
    while True:
        lvalue = unwrapped(lvalue)
        if isinstance(lvalue, Member) and not lvalue.arrow:
            lvalue = lvalue.base
            continue
        if isinstance(lvalue, (Member, Subscript)):
            pointer = unwrapped(lvalue.base)
        elif isinstance(lvalue, Unary):
            pointer = unwrapped(lvalue.operand)
        else:
            return None
        if (isinstance(pointer, Cast) and pointer.kind == ARRAY_DECAY) or (
            isinstance(pointer, Unary) and pointer.operator == "&"
        ):
            lvalue = pointer.operand
        else:
            return pointer


def default_section(decl: ValueDecl) -> str:
    """Where a definition goes without an attribute: text, rodata, data or bss."""
    if not isinstance(decl, VarDecl):
        return "text"
    if decl.type.qualifiers & CONST:
        return "rodata"
    return "bss" if decl.initializer is None or _has_only_zero_bytes(decl.initializer) else "data"


def _has_only_zero_bytes(value: Expr) -> bool:
    if isinstance(value, Initializer):
        return all([_has_only_zero_bytes(part) for part in set(value.elements.values())])
    if isinstance(value, StringLiteral):
        return not any(value.data)
    constant = evaluate(value, required=True)
    if isinstance(constant, Address):
        return constant.base is None and constant.offset == 0
    return str(constant) in ("0", "0.0")  # -0.0 has a bit set
