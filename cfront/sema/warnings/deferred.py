"""Warnings about what code does when it runs, which wait until it is known that the code can run.

Macros and `sizeof` tests leave many a bad shift or index in a branch that is never taken.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.flow_graph import FlowGraph
from cfront.ast.node import Expr, Node
from cfront.basic.messages import Message
from cfront.basic.warning_state import WarningState

if TYPE_CHECKING:
    from cfront.sema.context import Sema


class DeferredWarning:
    def __init__(self, subject: Expr, state: WarningState) -> None:
        self.subject: Final = subject
        self.state: Final = state
        self.reports: Final[list[tuple[Message, int, tuple[object, ...]]]] = []

    def add(self, message: Message, loc: int, *values: object) -> None:
        self.reports.append((message, loc, values))


def warn_if_reached(
    sema: Sema, subject: Expr, message: Message, loc: int, *values: object
) -> DeferredWarning:
    """Notes can be added to the result."""
    warning = DeferredWarning(subject, sema.diagnostics.state)
    warning.add(message, loc, *values)
    if not sema.unevaluated and sema.diagnostics.enabled(message):
        sema.deferred_warnings.append(warning)
    return warning


def report_reachable(sema: Sema, root: Node) -> None:
    """Reports the warnings that wait in a function's body or an initialiser, and drops the rest."""
    # While a cached header is read again, what waits belongs to the code that was interrupted.
    if not sema.deferred_warnings or sema.diagnostics.muted:
        return
    waiting = list(sema.deferred_warnings)
    sema.deferred_warnings.clear()
    reached = {node for stretch in FlowGraph(root).live for node in stretch.nodes}
    for warning in waiting:
        if warning.subject in reached:
            for message, loc, values in warning.reports:
                sema.diagnostics.report_under(warning.state, message, loc, *values)
