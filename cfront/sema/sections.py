"""Puts definitions in the sections that `#pragma clang section` names."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import ValueDecl, VarDecl
from cfront.ast.node import Attribute
from cfront.ast.places import default_section
from cfront.sema import attributes

if TYPE_CHECKING:
    from cfront.sema.context import Sema

# Holds a tentative definition's section, since a later initialiser may call for another.
_TENTATIVE: Final = "tentative section"


def place(sema: Sema, decl: ValueDecl) -> None:
    """For a definition, once it has any initialiser. A `section` attribute prevails."""
    if not sema.pragmas.sections or (isinstance(decl, VarDecl) and not decl.has_static_storage):
        return
    name = sema.pragmas.sections.get(default_section(decl))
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
