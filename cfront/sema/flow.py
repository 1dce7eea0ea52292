"""Warnings that follow the flow of control. Where it is not sure, it says nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import Declaration, FunctionDecl, VarDecl
from cfront.ast.evaluate import evaluate
from cfront.ast.expressions import (
    LOAD,
    TO_VOID,
    Assignment,
    Binary,
    BuiltinCall,
    Call,
    Cast,
    Conditional,
    Increment,
    Reference,
    StatementExpr,
    TypeQuery,
    as_written,
    unwrapped,
)
from cfront.ast.node import Decl, Expr, Node, Stmt, descendants
from cfront.ast.statements import (
    Asm,
    Block,
    Break,
    Case,
    ComputedGoto,
    Continue,
    ExprStmt,
    Goto,
    If,
    Label,
    Labelled,
    Loop,
    Return,
    Switch,
)
from cfront.sema import messages

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def check_ending(sema: Sema, function: FunctionDecl, body: Block) -> None:
    result = function.signature.result
    if types.is_void(result) or function.name == "main":
        return
    if body.items and isinstance(body.items[-1], Return):
        return
    walk = _Walk()
    if walk.completes(body, True):
        message = messages.MAY_NOT_RETURN_VALUE if walk.returns else messages.NEVER_RETURNS_VALUE
        sema.report(message, body.end)


class _Walk:
    def __init__(self) -> None:
        self.returns = False
        self.breaks = False
        self.in_live_switch = False
        self.jumped_to: set[Decl] = set()

    def completes(self, statement: Stmt, live: bool) -> bool:
        """Whether control surely can reach the statement's end; `live` if it reaches the start."""
        while isinstance(statement, Labelled):
            if isinstance(statement, Case):
                live = live or self.in_live_switch
            elif isinstance(statement, Label):
                live = live or statement.decl in self.jumped_to
            statement = statement.body
        if isinstance(statement, Block):
            for item in statement.items:
                live = self.completes(item, live)
            return live
        if isinstance(statement, If):
            return self._branches(statement, live)
        if isinstance(statement, (Loop, Switch)):
            return self._breakable(statement, live)
        if live and isinstance(statement, Goto):
            self.jumped_to.add(statement.label)
        self.returns = self.returns or (live and isinstance(statement, Return))
        self.breaks = self.breaks or (live and isinstance(statement, Break))
        if isinstance(statement, (Return, Break, Continue, Goto, ComputedGoto)):
            return False
        return live and not _may_stop(statement)

    def _branches(self, first: If, live: bool) -> bool:
        completes = False
        statement: Stmt | None = first
        while isinstance(statement, If):
            known = evaluate(statement.condition)
            live = live and not _may_stop(statement.condition)
            completes = self.completes(statement.then, live and known != 0) or completes
            live = live and (known is None or known == 0)
            statement = statement.otherwise
        return (live if statement is None else self.completes(statement, live)) or completes

    def _breakable(self, statement: Loop | Switch, live: bool) -> bool:
        outer = self.breaks, self.in_live_switch
        self.breaks = False
        condition = statement.condition
        known = 1 if condition is None else evaluate(condition)
        if isinstance(statement, Switch):
            self.in_live_switch = live and known is None
            is_enum = isinstance(as_written(statement.condition).type.proper, types.EnumType)
            skipped = self.in_live_switch and statement.default is None and not is_enum
            completes = self.completes(statement.body, False) or skipped
        elif statement.keyword == "do":
            completes = self.completes(statement.body, live) and (known is None or known == 0)
        else:
            self.completes(statement.body, live and known != 0)
            completes = live and (known is None or known == 0)
        completes = completes or self.breaks
        self.breaks, self.in_live_switch = outer
        return completes


def _may_stop(root: Node) -> bool:
    """Whether something inside may keep control from passing."""
    for node in descendants(root):
        if isinstance(node, (Return, Goto, Loop)):
            return True
        if isinstance(node, BuiltinCall) and node.name.endswith(("unreachable", "trap", "abort")):
            return True
        if isinstance(node, Call):
            callee = as_written(node.callee)
            if isinstance(callee, Reference) and callee.decl.has("noreturn"):
                return True
            if isinstance(callee, Reference) and callee.decl.name in ("exit", "_exit", "abort"):
                return True
    return False


def check_uninitialized(sema: Sema, body: Block) -> None:
    """Looks at the straight run of statements that starts a function."""
    if not sema.diagnostics.enabled(messages.UNINITIALIZED):
        return
    unset: set[Decl] = set()
    for item in body.items:
        straight = isinstance(item, (Declaration, ExprStmt, Return))
        examined = item.condition if isinstance(item, If) else item
        if not straight and not isinstance(item, If):
            return
        if unset and not _check_reads(sema, examined, unset):
            return
        if not straight or isinstance(item, Return):
            return
        for decl in item.decls if isinstance(item, Declaration) else []:
            if isinstance(decl, VarDecl) and decl.initializer is None and not decl.attributes:
                is_plain = not decl.has_static_storage and not decl.type.qualifiers
                if is_plain and types.is_scalar(decl.type):
                    unset.add(decl)


def _check_reads(sema: Sema, root: Node, unset: set[Decl]) -> bool:
    """Reports each variable that is surely read first; gives whether control surely passes."""
    nodes = descendants(root)
    reads: set[Expr] = set()
    is_simple = True
    for node in nodes:
        if isinstance(node, Increment) or (isinstance(node, Cast) and node.kind == LOAD):
            reads.add(unwrapped(node.operand))
        elif isinstance(node, Assignment) and node.operator:
            reads.add(unwrapped(node.target))
        is_simple = is_simple and not _may_skip_operand(node)
    references = [node for node in nodes if isinstance(node, Reference) and node.decl in unset]
    for reference in references:
        if not is_simple or reference not in reads:
            unset.discard(reference.decl)
    for reference in references:
        if reference.decl in unset:
            unset.remove(reference.decl)
            sema.report(messages.UNINITIALIZED, reference.loc, reference.decl)
            sema.report(messages.INITIALIZE_TO_SILENCE, reference.decl.loc, reference.decl)
    return not _may_stop(root)


def _may_skip_operand(node: Node) -> bool:
    if isinstance(node, Binary):
        return node.operator in ("&&", "||")
    if isinstance(node, Cast):
        return node.kind == TO_VOID
    return isinstance(node, (Conditional, StatementExpr, TypeQuery, BuiltinCall, Asm))
