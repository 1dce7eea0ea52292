"""Opens and closes function definitions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.compatibility import as_passed
from cfront.ast.declarations import Declaration, FunctionDecl, Specifiers, VarDecl
from cfront.ast.flow_graph import FlowGraph, never_returns
from cfront.ast.statements import Asm, Block, Empty, Return
from cfront.sema import declaration_checks, declarations, declarators, jumps, messages, sections
from cfront.sema.expr import conversions
from cfront.sema.function_state import FunctionState
from cfront.sema.syntax import Declarator, FunctionReturning, ParsedSpecifiers
from cfront.sema.warnings import core_portability, deferred, uninitialized, unused

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def open_definition(
    sema: Sema,
    specifiers: ParsedSpecifiers,
    declarator: Declarator,
    old_style: list[Declaration] | None,
) -> FunctionDecl:
    """Declares the function and enters its parameters' scope, which its body shares."""
    signature = declarator.outermost
    assert isinstance(signature, FunctionReturning)
    errors_before = sema.diagnostics.error_count
    if specifiers.storage == "typedef":
        sema.report(messages.TYPEDEF_WITH_BODY, specifiers.loc)
    parameters = None if old_style is None else _old_style_parameters(sema, signature, old_style)
    type = declarators.declared_type(sema, specifiers, declarator)
    if parameters is not None:
        type = _old_style_type(type, parameters)
        sema.report(messages.OLD_STYLE_DEFINITION, declarator.loc)
    decl = declarations.new_function(sema, specifiers, declarator, type)
    if parameters is not None:
        decl.parameters, decl.old_style = parameters, old_style
    declarations.declare_function(sema, decl)
    declarations.define(sema, decl)
    sections.place(sema, decl)
    declaration_checks.check_definition(sema, decl)
    unused.note_definition(sema, decl)
    if len(decl.parameters) != len(decl.signature.parameters):
        sema.report(messages.CONFLICTING_TYPES, decl.loc, decl.name)
    result = decl.signature.result
    if not types.is_void(result):
        conversions.require_complete(sema, result, decl.loc, messages.INCOMPLETE_RESULT)
    sema.function = FunctionState(decl, errors_before)
    signature.scope.is_prototype = False
    sema.scopes.current = signature.scope
    for parameter in decl.parameters:
        _admit_parameter(sema, parameter, sema.function)
    return decl


def close_definition(sema: Sema, body: Block) -> None:
    function = sema.function
    assert function is not None
    decl = function.decl
    decl.body = body
    deferred.report_reachable(sema, body)
    jumps.check_all(sema, function)
    naked = decl.attribute("naked")
    if naked is not None:
        _check_naked(sema, body, naked.loc)
    elif sema.diagnostics.error_count == function.errors_before and not sema.diagnostics.muted:
        # As in clang, flow is not followed once the file has an error that no flag made.
        reported = sema.diagnostics.reported if function.errors_before else []
        if not any(each.is_error and not each.promoted for each in reported):
            _check_ending(sema, decl, body)
            uninitialized.check(sema, function, body)
        unused.check_locals(sema, function)
        core_portability.warn_frozen(sema, decl)
    sema.function = None
    sema.scopes.current = sema.scopes.file


def _admit_parameter(sema: Sema, parameter: VarDecl, function: FunctionState) -> None:
    parameter.function = function.decl
    loc = parameter.loc
    if not conversions.require_complete(sema, parameter.type, loc, messages.INCOMPLETE_VARIABLE):
        parameter.type = types.ERROR
    written = parameter.written_type.proper
    if isinstance(written, types.ArrayType) and "*" in written.bracket_words:
        sema.report(messages.STAR_IN_DEFINITION, loc)
    if parameter.name:
        function.locals.append((parameter, sema.diagnostics.state))
        declaration_checks.check_shadowing(sema, parameter)
    elif sema.options.standard < 2023:
        sema.report(messages.UNNAMED_PARAMETER, loc)


def _old_style_parameters(
    sema: Sema, signature: FunctionReturning, written: list[Declaration]
) -> list[VarDecl]:
    listed = [word.text for word in signature.identifiers]
    for declaration in written:
        for decl in declaration.decls:
            if decl.name not in listed:
                sema.report(messages.NO_SUCH_PARAMETER, decl.loc, decl.name)
    parameters: list[VarDecl] = []
    for word in signature.identifiers:
        found = signature.scope.names.get(word.text)
        if not isinstance(found, VarDecl):
            if sema.options.standard >= 1999:
                sema.report(messages.PARAMETER_NOT_DECLARED, word.loc, word.text)
            found = VarDecl(word.loc, word.text, types.INT, Specifiers(word.loc))
            found.is_parameter = True
            signature.scope.names[word.text] = found
        elif found in parameters:
            sema.report(messages.PARAMETER_REDEFINED, word.loc, word.text)
        elif types.is_void(found.type):
            sema.report(messages.VOID_PARAMETER, found.loc)
            found.type = types.ERROR
        parameters.append(found)
    signature.identifiers = ()
    return parameters


def _old_style_type(type: types.Type, parameters: list[VarDecl]) -> types.Type:
    """Callers pass promoted arguments; the function narrows each to its parameter's own type."""
    passed = [as_passed(parameter.type) for parameter in parameters]
    proper = type.proper
    assert isinstance(proper, types.FunctionType)
    return types.FunctionType(proper.result, passed)


def _check_naked(sema: Sema, body: Block, attribute_loc: int) -> None:
    for item in body.items:
        if not isinstance(item, (Asm, Empty)):
            sema.report(messages.NOT_ASM_IN_NAKED, item.loc)
            sema.report(messages.ATTRIBUTE_IS_HERE, attribute_loc)
            return


def _check_ending(sema: Sema, function: FunctionDecl, body: Block) -> None:
    has_result = not types.is_void(function.signature.result) and function.name != "main"
    if not (has_result or function.has("noreturn")):
        return
    if body.items and isinstance(body.items[-1], Return):
        return
    graph = FlowGraph(body)
    if not graph.reaches_end:
        return
    last_nodes = [stretch.nodes[-1] for stretch in graph.live if stretch.nodes]
    if function.has("noreturn"):
        sema.report(messages.NORETURN_ENDS, body.end)
    elif any(isinstance(node, Return) or never_returns(node) for node in last_nodes):
        sema.report(messages.MAY_NOT_RETURN_VALUE, body.end)
    else:
        sema.report(messages.NEVER_RETURNS_VALUE, body.end)
