"""Puts definitions in the sections that `#pragma clang section` names."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import ValueDecl, VarDecl
from cfront.ast.evaluate import Address, evaluate
from cfront.ast.expressions import Initializer, StringLiteral
from cfront.ast.node import Attribute, Expr
from cfront.ast.types import CONST
from cfront.sema import attributes

if TYPE_CHECKING:
    from cfront.sema.context import Sema

# Holds a tentative definition's section, since a later initialiser may call for another.
_TENTATIVE: Final = "tentative section"


def place(sema: Sema, decl: ValueDecl) -> None:
    """For a definition, once it has any initialiser. A `section` attribute prevails."""
    if not sema.pragmas.sections or (isinstance(decl, VarDecl) and not decl.has_static_storage):
        return
    name = sema.pragmas.sections.get(_kind(decl))
    if name is not None and not decl.has("thread_local"):
        is_tentative = isinstance(decl, VarDecl) and decl.at_file_scope and decl.initializer is None
        attributes.add(
            decl, Attribute(_TENTATIVE if is_tentative else "section", decl.loc, (name,))
        )


def settle_tentative(decl: VarDecl) -> None:
    held = decl.attribute(_TENTATIVE)
    if held is not None:
        for each in (decl, decl.entity.latest):
            attributes.add(each, Attribute("section", held.loc, held.arguments))


def _kind(decl: ValueDecl) -> str:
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
