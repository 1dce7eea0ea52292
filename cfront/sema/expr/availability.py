"""Uses of declarations that are marked deprecated or unavailable."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast.node import Decl
from cfront.sema.expr import messages

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def check_availability(sema: Sema, decl: Decl, loc: int) -> None:
    for name, message in (
        ("unavailable", messages.UNAVAILABLE),
        ("deprecated", messages.DEPRECATED),
    ):
        attribute = decl.attribute(name)
        user = sema.function
        if attribute is not None and (user is None or not user.decl.has(name)):
            reason = f": {attribute.text}" if attribute.arguments and attribute.text else ""
            sema.report(message, loc, f"'{decl.name}'", reason)
            place = attribute.loc if name == "deprecated" else decl.loc
            sema.report(messages.MARKED_HERE, place, f"'{decl.name}'", name)
            return
