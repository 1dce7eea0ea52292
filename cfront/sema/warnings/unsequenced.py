"""`-Wunsequenced`: a variable that one expression changes twice, or changes and reads."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.expressions import (
    Assignment,
    Binary,
    Call,
    Cast,
    Increment,
    Member,
    Reference,
    Subscript,
    Unary,
    Wrapper,
    unwrapped,
)
from cfront.ast.node import Expr
from cfront.sema.expr import messages
from cfront.sema.warnings.deferred import warn_if_reached

if TYPE_CHECKING:
    from cfront.sema.context import Sema

_OPERATORS: Final = (Assignment, Binary, Call, Cast, Increment, Member, Subscript, Unary, Wrapper)
# Only this many nodes around an increment are looked at.
_REACH: Final = 256


def check(sema: Sema, root: Expr) -> None:
    """For a full expression that holds an increment. It looks past no sequence point."""
    nodes: list[tuple[Expr, bool]] = []
    pending = [(root, False)]
    while pending and len(nodes) < _REACH:
        expr, in_call = pending.pop()
        nodes.append((expr, in_call))
        is_sequenced = isinstance(expr, Binary) and expr.operator in ("&&", "||", ",")
        is_address = isinstance(expr, Unary) and expr.operator == "&"
        if isinstance(expr, _OPERATORS) and not is_sequenced and not is_address:
            in_call = in_call or isinstance(expr, Call)
            pending.extend(
                [(each, in_call) for each in reversed(expr.children()) if isinstance(each, Expr)]
            )
    changes = [(each, in_call) for each, in_call in nodes if isinstance(each, Increment)]
    stored = [
        unwrapped(each.target)
        for each, _ in nodes
        if isinstance(each, Assignment) and not each.operator
    ]
    for change, in_call in changes:
        name = unwrapped(change.operand)
        if not isinstance(name, Reference):
            continue
        for other, _ in nodes:
            if other is name or not isinstance(other, Reference) or other.decl is not name.decl:
                continue
            # A call's arguments are done with before its result is stored.
            if in_call and other in stored:
                continue
            twice = other in stored or any(unwrapped(each.operand) is other for each, _ in changes)
            message = messages.UNSEQUENCED_CHANGES if twice else messages.UNSEQUENCED_ACCESS
            warn_if_reached(sema, change, message, change.loc, name.decl)
            return
