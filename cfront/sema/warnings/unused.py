"""The `-Wunused` warnings about declarations."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import FunctionDecl, LabelDecl, TypedefDecl, ValueDecl, VarDecl
from cfront.ast.expressions import Assignment, Increment, Reference
from cfront.ast.node import Decl, Expr
from cfront.sema import messages
from cfront.sema.function_state import FunctionState

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def note_dropped(sema: Sema, expr: Expr) -> None:
    """Counts the mention of a variable that an expression, whose value is dropped, only changes."""
    function = sema.function
    if function is None or not isinstance(expr, (Assignment, Increment)):
        return
    target = expr.target if isinstance(expr, Assignment) else expr.operand
    is_store = isinstance(expr, Assignment) and not expr.operator
    if isinstance(target, Reference) and (is_store or not target.type.qualifiers & types.VOLATILE):
        function.assignments[target.decl] = function.assignments.get(target.decl, 0) + 1


def check_locals(sema: Sema, function: FunctionState) -> None:
    for decl, state in function.locals:
        if decl.referenced and function.assignments.get(decl, 0) != function.mentions.get(decl):
            continue
        is_parameter = isinstance(decl, VarDecl) and decl.is_parameter
        if isinstance(decl, LabelDecl):
            message = messages.UNUSED_LABEL
        elif isinstance(decl, TypedefDecl):
            message = messages.UNUSED_TYPEDEF
        elif decl.referenced:
            message = messages.PARAMETER_ONLY_SET if is_parameter else messages.VARIABLE_ONLY_SET
        else:
            message = messages.UNUSED_PARAMETER if is_parameter else messages.UNUSED_VARIABLE
        if not _is_excused(decl):
            sema.diagnostics.report_under(state, message, decl.loc, decl)


def check_global(sema: Sema, decl: ValueDecl) -> None:
    """For a definition at file scope, once the whole file is read."""
    entity = decl.entity
    if entity.referenced or entity.linkage != "internal" or _is_excused(entity.latest):
        return
    if not _is_in_main_text(sema, decl.loc) and not _is_plain_static_function(decl):
        return
    message = messages.UNUSED_FUNCTION
    if isinstance(decl, VarDecl):
        is_const = decl.type.qualifiers & types.CONST
        message = messages.UNUSED_CONSTANT if is_const else messages.UNUSED_VARIABLE
    sema.diagnostics.report_under(decl.warnings, message, decl.loc, decl)


def _is_excused(decl: Decl) -> bool:
    for attribute in decl.attributes:
        if attribute.name in ("unused", "used", "cleanup", "alias", "constructor", "destructor"):
            return True
    if any([each.has("unused") for each in types.typedefs_of(decl.type)]):
        return True
    type = decl.type.proper
    if isinstance(type, (types.RecordType, types.EnumType)) and type.decl.has("unused"):
        return True
    return decl.invalid


def note_definition(sema: Sema, decl: FunctionDecl) -> None:
    """Keeps a header's function in view of `check_global`, which a cached header would not be."""
    if _is_plain_static_function(decl) and sema.diagnostics.enabled(messages.UNUSED_FUNCTION):
        sema.scopes.note_other_effect()


def _is_plain_static_function(decl: ValueDecl) -> bool:
    return (
        isinstance(decl, FunctionDecl) and not decl.is_inline and decl.entity.linkage == "internal"
    )


def _is_in_main_text(sema: Sema, loc: int) -> bool:
    """Preprocessed source has its headers' text too, under line markers that name them."""
    sources = sema.sources
    file = sources.file(loc)
    return (
        sources.in_main_file(loc)
        and sources.position(loc).file == file.position(len(file.text)).file
    )
