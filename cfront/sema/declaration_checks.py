"""Checks of a new function or variable against what its name stands for elsewhere."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import builtins, types
from cfront.ast.compatibility import compatible
from cfront.ast.declarations import FunctionDecl, ValueDecl, VarDecl
from cfront.ast.types import Type
from cfront.sema import messages
from cfront.sema.expr.signatures import function_type
from cfront.sema.scopes import Scope

if TYPE_CHECKING:
    from cfront.sema.context import Sema

_MAIN_PARAMETERS: Final = (
    ("first", "argument count", "int"),
    ("second", "argument array", "char **"),
    ("third", "environment", "char **"),
)


def check_function(sema: Sema, decl: FunctionDecl) -> None:
    if decl.name == "main":
        if sema.options.hosted and decl.at_file_scope:
            _check_main(sema, decl)
    elif (
        decl.previous is None and decl.entity.linkage == "external" and not decl.has("overloadable")
    ):
        _check_library_type(sema, decl)


def _check_main(sema: Sema, decl: FunctionDecl) -> None:
    signature, start = decl.signature, decl.specifiers.loc
    if decl.specifiers.storage == "static":
        sema.report(messages.MAIN_STATIC, start)
    if "inline" in decl.specifiers.words:
        sema.report(messages.MAIN_INLINE, start)
    if signature.result.proper not in (types.INT, types.ERROR):
        sema.report(messages.MAIN_RESULT, start)
        sema.report(messages.MAIN_RESULT_FIX, start)
    parameters = signature.parameters if decl.old_style is None else []
    errors = sema.diagnostics.error_count
    if len(parameters) > len(_MAIN_PARAMETERS):
        sema.report(messages.MAIN_PARAMETER_COUNT, decl.loc, len(parameters))
    for type, words in zip(parameters, _MAIN_PARAMETERS, strict=False):
        fits = type.proper is types.INT if words[2] == "int" else _is_string_list(sema, type)
        if not fits and not types.is_error(type):
            sema.report(messages.MAIN_PARAMETER, decl.loc, *words)
    if len(parameters) == 1 and sema.diagnostics.error_count == errors:
        sema.report(messages.MAIN_ONE_PARAMETER, decl.loc)


def _is_string_list(sema: Sema, type: Type) -> bool:
    string = types.pointee_of(type)
    character = None if string is None else types.pointee_of(string)
    return character is not None and character.proper is sema.char


def _check_library_type(sema: Sema, decl: FunctionDecl) -> None:
    if builtins.header_of(decl.name) is None or not sema.options.is_builtin(decl.name):
        return
    builtin = builtins.find_builtin(decl.name, sema.target)
    assert builtin is not None
    wanted = function_type(sema, builtin.signature)
    if decl.signature.prototyped and not compatible(wanted, decl.signature):
        sema.report(messages.LIBRARY_REDECLARED, decl.loc, decl)
        sema.report(messages.BUILTIN_TYPE, decl.loc, decl, wanted)


def check_definition(sema: Sema, decl: FunctionDecl) -> None:
    if decl.name.startswith("__builtin_") and builtins.find_builtin(decl.name, sema.target):
        sema.report(messages.BUILTIN_DEFINED, decl.loc, decl)
    is_exported = decl.entity.linkage == "external" and not decl.is_inline and decl.name != "main"
    if is_exported and decl.previous is None and not decl.invalid:
        sema.report(messages.MISSING_PROTOTYPE, decl.loc, decl)
        sema.report(messages.DECLARE_STATIC, decl.specifiers.loc)


def check_shadowing(sema: Sema, decl: VarDecl) -> None:
    """For a parameter or local variable of the current scope."""
    if not sema.diagnostics.enabled(messages.SHADOWS):
        return
    scope: Scope | None = sema.scopes.current.parent
    while scope is not None and scope.parent is not None and decl.name not in scope.names:
        scope = scope.parent
    is_global = scope is None or scope is sema.scopes.file
    outer = (
        sema.scopes.lookup_global(decl.name)
        if scope is None or is_global
        else scope.names[decl.name]
    )
    if not isinstance(outer, VarDecl) or outer.invalid:
        return
    if is_global or outer.has_static_storage or not decl.has_static_storage:
        what = "variable in the global scope" if is_global else "local variable"
        sema.report(messages.SHADOWS, decl.loc, what)
        sema.report(messages.PREVIOUS_DECLARATION, outer.loc)


def check_sections(sema: Sema, definitions: list[ValueDecl]) -> None:
    """A section holds code, constants or variables, and never a mix."""
    first: dict[str, ValueDecl] = {}
    for decl in definitions:
        section = decl.attribute("section")
        if section is None or decl.invalid or types.is_error(decl.type) or decl.has("alias"):
            continue
        earlier = first.setdefault(section.text, decl)
        if _section_kind(earlier) != _section_kind(decl):
            sema.report(messages.SECTION_CONFLICT, decl.loc, decl, earlier)
            sema.report(messages.HERE, earlier.loc)


def _section_kind(decl: ValueDecl) -> str:
    if isinstance(decl, FunctionDecl):
        return "code"
    return "constant" if decl.type.qualifiers & types.CONST else "variable"
