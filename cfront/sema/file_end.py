"""What Sema can only decide once the whole file is read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast.declarations import Declaration, ValueDecl, VarDecl
from cfront.sema import messages, unused, variables

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def finish(sema: Sema) -> None:
    for pushed in sema.pragmas.attributes:
        if pushed.opens:
            sema.report(messages.ATTRIBUTE_NEVER_POPPED, pushed.loc)
    definitions = [
        decl
        for item in sema.unit.items
        if isinstance(item, Declaration)
        for decl in item.decls
        if isinstance(decl, ValueDecl) and decl.entity.definition is decl
    ]
    for decl in definitions:
        if isinstance(decl, VarDecl) and decl.initializer is None:
            variables.finish_tentative(sema, decl)
        _resolve_alias(sema, decl)
    if sema.diagnostics.error_count == 0:
        for decl in definitions:
            unused.check_global(sema, decl)


def _resolve_alias(sema: Sema, decl: ValueDecl) -> None:
    alias = decl.attribute("alias")
    if alias is None:
        return
    target = sema.scopes.lookup_global(alias.text)
    if isinstance(target, ValueDecl):
        target.entity.referenced = True
