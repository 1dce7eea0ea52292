"""The `-Wunused` warnings about declarations."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import FunctionDecl, LabelDecl, TypedefDecl, ValueDecl, VarDecl
from cfront.ast.expressions import Assignment, Reference, StatementExpr
from cfront.ast.node import Decl, Expr, descendants
from cfront.ast.statements import Block, ExprStmt
from cfront.basic.messages import Message
from cfront.basic.source import from_macro
from cfront.basic.warning_state import WarningState
from cfront.sema import messages
from cfront.sema.function_state import FunctionState

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def check_locals(sema: Sema, function: FunctionState, body: Block) -> None:
    only_set: set[Decl] = set()
    if sema.diagnostics.enabled(messages.SET_BUT_UNUSED):
        only_set = _only_assigned(function, body)
    for decl, state in function.locals:
        if (decl.referenced and decl not in only_set) or _is_excused(decl):
            continue
        message = messages.SET_BUT_UNUSED if decl.referenced else messages.UNUSED_VARIABLE
        if isinstance(decl, LabelDecl):
            message = messages.UNUSED_LABEL
        elif isinstance(decl, TypedefDecl):
            message = messages.UNUSED_TYPEDEF
        elif isinstance(decl, VarDecl) and decl.is_parameter:
            message = messages.UNUSED_PARAMETER
        _report(sema, message, decl, state)


def check_global(sema: Sema, decl: ValueDecl) -> None:
    """For a definition at file scope, once the whole file is read."""
    entity = decl.entity
    if entity.referenced or entity.linkage != "internal" or _is_excused(entity.latest):
        return
    if decl.warnings is None or not sema.sources.in_main_file(decl.loc):
        return
    if isinstance(decl, FunctionDecl):
        _report(sema, messages.UNUSED_FUNCTION, decl, decl.warnings)
    elif not from_macro(decl.loc):
        is_const = decl.type.qualifiers & types.CONST
        message = messages.UNUSED_CONSTANT if is_const else messages.UNUSED_VARIABLE
        _report(sema, message, decl, decl.warnings)


def _report(sema: Sema, message: Message, decl: Decl, state: WarningState) -> None:
    current = sema.diagnostics.state
    sema.diagnostics.state = state
    sema.report(message, decl.loc, decl)
    sema.diagnostics.state = current


def _is_excused(decl: Decl) -> bool:
    for attribute in decl.attributes:
        if attribute.name in ("unused", "used", "cleanup", "alias", "constructor", "destructor"):
            return True
    type = decl.type
    while isinstance(type, types.Sugar):
        if isinstance(type, types.TypedefType) and type.decl.has("unused"):
            return True
        type = type.inner
    if isinstance(type, (types.RecordType, types.EnumType)) and type.decl.has("unused"):
        return True
    return decl.invalid


def _only_assigned(function: FunctionState, body: Block) -> set[Decl]:
    """The scalar locals whose every mention is the target of an assignment statement."""
    results: set[Expr | None] = set()
    assignments: dict[Decl, int] = {}
    for node in descendants(body):
        if isinstance(node, StatementExpr):
            results.add(node.result)
        elif isinstance(node, ExprStmt) and node.expr not in results:
            expr = node.expr
            if isinstance(expr, Assignment) and not expr.operator:
                target = expr.target
                if isinstance(target, Reference):
                    assignments[target.decl] = assignments.get(target.decl, 0) + 1
    return {
        decl
        for decl, count in assignments.items()
        if count == function.mentions.get(decl)
        and isinstance(decl, VarDecl)
        and not decl.is_parameter
        and not decl.has_static_storage
        and not decl.type.qualifiers
        and types.is_scalar(decl.type)
    }
