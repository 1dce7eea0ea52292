"""What each pragma does to the state in force."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast.declarations import ValueDecl
from cfront.ast.node import Attribute
from cfront.sema import attributes, messages
from cfront.sema.pragma_state import PragmaState, PushedAttribute

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def pack(sema: Sema, loc: int, action: str, label: str, value: int | None) -> None:
    """`action` is push, pop, or empty to set the value alone."""
    if value not in (None, 0, 1, 2, 4, 8, 16):
        sema.report(messages.PACK_VALUE, loc)
        return
    state = _amend(sema)
    stack = state.pushed_packs
    if action == "push":
        state.pushed_packs = (*stack, (label, state.pack))
    elif action == "pop" and not stack:
        sema.report(messages.PACK_POP_FAILED, loc)
    elif action == "pop":
        for depth in reversed(range(len(stack))):
            if label in ("", stack[depth][0]):
                state.pack, state.pushed_packs = stack[depth][1], stack[:depth]
                break
    if value is not None or not action:
        state.pack = value or 0


def push_warnings(sema: Sema) -> None:
    state = _amend(sema)
    state.pushed_warnings = (*state.pushed_warnings, sema.diagnostics.state)


def pop_warnings(sema: Sema, loc: int) -> None:
    state = _amend(sema)
    if state.pushed_warnings:
        sema.diagnostics.state = state.pushed_warnings[-1]
        state.pushed_warnings = state.pushed_warnings[:-1]
    else:
        sema.report(messages.DIAGNOSTIC_POP_FAILED, loc)


def set_warning(sema: Sema, level: str, group: str) -> None:
    prefix = {"ignored": "no-", "warning": "warning="}.get(level, "error=")
    sema.diagnostics.state = sema.diagnostics.state.with_setting(prefix + group)


def visibility(sema: Sema, loc: int, pushed: str | None) -> None:
    state = _amend(sema)
    if pushed is not None:
        state.visibilities = (*state.visibilities, "hidden" if pushed == "internal" else pushed)
    elif state.visibilities:
        state.visibilities = state.visibilities[:-1]
    else:
        sema.report(messages.VISIBILITY_POP_FAILED, loc)


def section(sema: Sema, kind: str, name: str) -> None:
    """An empty name brings back the usual section."""
    state = _amend(sema)
    state.sections = {key: text for key, text in {**state.sections, kind: name}.items() if text}


def weak(sema: Sema, loc: int, name: str) -> None:
    decl = sema.scopes.lookup_global(name)
    if isinstance(decl, ValueDecl):
        attributes.add(decl.entity.latest, Attribute("weak", loc))
    else:
        state = _amend(sema)
        state.weak_names = state.weak_names | {name}


def weak_alias(sema: Sema, loc: int, name: str, target: str) -> None:
    state = _amend(sema)
    state.weak_aliases = (*state.weak_aliases, (loc, name, target))


def push_attribute(sema: Sema, pushed: PushedAttribute) -> None:
    state = _amend(sema)
    if pushed.opens or state.attributes:
        state.attributes = (*state.attributes, pushed)
    else:
        sema.report(messages.ATTRIBUTE_WITHOUT_PUSH, pushed.loc)


def pop_attribute(sema: Sema, loc: int, space: str) -> None:
    state = _amend(sema)
    stack = state.attributes
    end = len(stack)
    for depth in reversed(range(len(stack))):
        if stack[depth].opens and stack[depth].space == space:
            state.attributes = stack[:depth] + stack[end:]
            return
        if stack[depth].opens:
            end = depth
    sema.report(messages.ATTRIBUTE_POP_FAILED, loc, space + "." if space else "")


def _amend(sema: Sema) -> PragmaState:
    sema.pragmas = sema.pragmas.copy()
    return sema.pragmas
