"""Labels, and the checks on where a jump may land."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import LabelDecl
from cfront.ast.expressions import ErrorExpr, LabelAddress, as_written
from cfront.ast.node import Expr
from cfront.ast.statements import ComputedGoto, Goto, Label
from cfront.basic.messages import Message
from cfront.sema import attributes, messages
from cfront.sema.expr import conversions
from cfront.sema.function_state import FunctionState, Jump
from cfront.sema.scopes import Guard, Scope
from cfront.sema.syntax import Attributes

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def declare_local_label(sema: Sema, loc: int, name: str) -> None:
    scope = sema.scopes.current
    if scope.labels is None:
        scope.labels = {}
    scope.labels[name] = _new_label(sema, loc, name)


def define_label(sema: Sema, loc: int, name: str, written: Attributes) -> Label:
    label = _find_label(sema, loc, name)
    if label.is_defined:
        sema.report(messages.LABEL_REDEFINED, loc, name)
        sema.report(messages.PREVIOUS_DEFINITION, label.loc)
    label.loc = loc
    label.is_defined = True
    attributes.apply(sema, label, written)
    _function(sema).label_guards[label] = sema.scopes.current.guard
    return Label(loc, label)


def jump_target(sema: Sema, jump_loc: int, loc: int, name: str) -> LabelDecl:
    label = _find_label(sema, loc, name)
    label.referenced = True
    _function(sema).jumps.append(Jump(jump_loc, label, sema.scopes.current.guard))
    return label


def label_address(sema: Sema, loc: int, name_loc: int, name: str) -> Expr:
    if sema.function is None:
        sema.report(messages.LABEL_OUTSIDE_FUNCTION, loc)
        return ErrorExpr(loc)
    label = _find_label(sema, name_loc, name)
    label.referenced = label.address_taken = True
    return LabelAddress(loc, label)


def computed_goto(sema: Sema, loc: int, address: Expr) -> Goto | ComputedGoto:
    target = as_written(address)
    if isinstance(target, LabelAddress):  # as in clang, a jump with one target is a plain one
        return Goto(loc, jump_target(sema, loc, target.loc, target.label.name))
    _function(sema).computed_gotos.setdefault(sema.scopes.current.guard, loc)
    wanted = types.PointerType(types.qualified(types.VOID, types.CONST))
    return ComputedGoto(loc, conversions.convert_for(sema, address, wanted, conversions.PASSING))


def check_entry(
    sema: Sema, source: Guard | None, target: Guard | None, message: Message, loc: int
) -> None:
    """A jump may leave guarded stretches, but not enter one."""
    if target is source or target is None:
        return
    inside: set[Guard] = set()
    while source is not None:
        inside.add(source)
        source = source.outer
    if target not in inside:
        sema.report(message, loc)
    while target is not None and target not in inside:
        sema.report(target.reason, target.loc)
        target = target.outer


def check_all(sema: Sema, function: FunctionState) -> None:
    labels = [decl for decl, _ in function.locals if isinstance(decl, LabelDecl)]
    for label in labels:
        if not label.is_defined:
            sema.report(messages.UNDECLARED_LABEL, label.loc, label.name)
    for jump in function.jumps:
        target = function.label_guards.get(jump.label)
        check_entry(sema, jump.guard, target, messages.BAD_GOTO, jump.loc)
    targets = {function.label_guards.get(each): each for each in labels if each.address_taken}
    for source, loc in function.computed_gotos.items():
        if not targets:
            sema.report(messages.NO_LABEL_ADDRESSES, loc)
        for target, label in targets.items():
            # Such a jump cannot stop on its way to run a cleanup.
            if _nearest_cleanup(source) is not _nearest_cleanup(target):
                sema.report(messages.BAD_COMPUTED_GOTO, loc)
                sema.report(messages.POSSIBLE_TARGET, label.loc)
                break

            check_entry(sema, source, target, messages.BAD_COMPUTED_GOTO, loc)


def _nearest_cleanup(guard: Guard | None) -> Guard | None:
    while guard is not None and guard.reason is not messages.BYPASSES_CLEANUP:
        guard = guard.outer
    return guard


def _function(sema: Sema) -> FunctionState:
    assert sema.function is not None
    return sema.function


def _new_label(sema: Sema, loc: int, name: str) -> LabelDecl:
    label = LabelDecl(loc, name)
    _function(sema).locals.append((label, sema.diagnostics.state))
    return label


def _find_label(sema: Sema, loc: int, name: str) -> LabelDecl:
    scope: Scope | None = sema.scopes.current
    while scope is not None:
        if scope.labels is not None and name in scope.labels:
            return scope.labels[name]
        scope = scope.parent
    labels = _function(sema).labels
    if name not in labels:
        labels[name] = _new_label(sema, loc, name)
    return labels[name]
