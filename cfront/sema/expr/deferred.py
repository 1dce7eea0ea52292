"""Warnings about what code does when it runs, which wait until it is known that the code can run.

Macros and `sizeof` tests leave many a bad shift or index in a branch that is never taken.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import builtins
from cfront.ast.declarations import StaticAssert, TagDecl, TypeName
from cfront.ast.evaluate import evaluate, evaluate_condition
from cfront.ast.expressions import (
    Binary,
    BuiltinCall,
    Call,
    Conditional,
    Reference,
    TypeQuery,
    as_written,
)
from cfront.ast.node import Expr, Node, present
from cfront.ast.side_effects import UNEVALUATED_FAMILIES
from cfront.ast.statements import (
    Block,
    Break,
    Case,
    Continue,
    ExprStmt,
    Goto,
    If,
    Labelled,
    Loop,
    Return,
    Switch,
)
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
    reached: set[Node] = set()
    pending = [root]
    while pending:
        node = pending.pop()
        if node not in reached:
            reached.add(node)
            pending.extend(_live_children(node))
    state = sema.diagnostics.state
    for warning in waiting:
        if warning.subject in reached:
            sema.diagnostics.state = warning.state
            for message, loc, values in warning.reports:
                sema.report(message, loc, *values)
    sema.diagnostics.state = state


def _live_children(node: Node) -> list[Node]:
    """Leaves out whatever may be dead, so that doubt means silence."""
    if isinstance(node, (TypeQuery, TypeName, TagDecl, StaticAssert)):
        return []
    if isinstance(node, BuiltinCall) and node.builtin.family in UNEVALUATED_FAMILIES:
        return []
    if isinstance(node, Conditional):
        return _branches(node.condition, node.if_true, node.if_false)
    if isinstance(node, If):
        return _branches(node.condition, node.then, node.otherwise)
    if isinstance(node, Binary) and node.operator in ("&&", "||"):
        decided = _outcome(node.left) == (node.operator == "||")
        return [node.left] if decided else node.children()
    if isinstance(node, Loop) and node.keyword != "do" and node.condition is not None:
        if _outcome(node.condition) is False:
            return present(node.setup, node.condition)
    elif isinstance(node, Switch) and evaluate(node.condition) is not None:
        return [node.condition]
    elif isinstance(node, Case):
        return [node.body]
    elif isinstance(node, Block):
        return _live_statements(node)
    return node.children()


def _branches(condition: Expr, if_true: Node, if_false: Node | None) -> list[Node]:
    truth = _outcome(condition)
    return present(condition, None if truth is False else if_true, None if truth else if_false)


def _outcome(condition: Expr) -> bool | None:
    """Also knows that `x && 0` is false."""
    written = as_written(condition)
    if isinstance(written, Binary) and written.operator in ("&&", "||"):
        deciding = written.operator == "||"
        first = as_written(written.left)
        for operand in (written.right, first.right if isinstance(first, Binary) else first):
            if evaluate_condition(operand) == deciding:
                return deciding
        return None if written.value is None else written.value != 0
    return evaluate_condition(condition)


def _live_statements(block: Block) -> list[Node]:
    found: list[Node] = []
    live = True
    for item in block.items:
        if live or isinstance(item, Labelled):
            found.append(item)
            live = not _may_stop(item)
    return found


def _may_stop(statement: Node | None) -> bool:
    """Whether the code after the statement may be dead."""
    while True:
        if isinstance(statement, Labelled):
            statement = statement.body
        elif isinstance(statement, Block):
            return any(_may_stop(item) for item in statement.items)
        elif isinstance(statement, If):
            truth = _outcome(statement.condition)
            if truth is not False and _may_stop(statement.then) == bool(truth):
                return bool(truth)
            statement = None if truth else statement.otherwise
        elif isinstance(statement, Loop):
            endless = statement.condition is None or _outcome(statement.condition)
            return bool(endless) or (statement.keyword == "do" and _may_stop(statement.body))
        elif isinstance(statement, ExprStmt):
            return _never_returns(as_written(statement.expr))
        else:
            return isinstance(statement, (Break, Continue, Goto, Return))


def _never_returns(expr: Expr) -> bool:
    if isinstance(expr, Call):
        callee = as_written(expr.callee)
        return isinstance(callee, Reference) and callee.decl.has("noreturn")
    return isinstance(expr, BuiltinCall) and expr.builtin.family == builtins.CONTROL
