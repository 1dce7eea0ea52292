"""Declares and initialises variables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import VarDecl
from cfront.ast.expressions import (
    BracedList,
    Member,
    Reference,
    StringLiteral,
    as_written,
    unwrapped,
)
from cfront.ast.layout import size_of
from cfront.ast.node import Attribute, Expr
from cfront.ast.types import Type
from cfront.basic import limits
from cfront.sema import (
    attributes,
    declaration_checks,
    declarations,
    declarators,
    messages,
    redeclarations,
    sections,
)
from cfront.sema import specifiers as specifier_rules
from cfront.sema.expr import conversions, initializers, string_initializers
from cfront.sema.scopes import Guard
from cfront.sema.syntax import Declarator, ParsedSpecifiers, PointerTo
from cfront.sema.warnings import core_portability

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def declare(
    sema: Sema, specifiers: ParsedSpecifiers, declarator: Declarator, type: Type
) -> VarDecl:
    at_file_scope = sema.scopes.at_file_scope
    storage = specifiers.storage
    is_static = at_file_scope or storage in ("static", "extern")
    linkage = ""
    if at_file_scope or storage == "extern":
        is_internal = storage == "static" or "constexpr" in specifiers.words
        linkage = "internal" if is_internal else "external"
    if is_static:
        type = without_variable_size(sema, type, declarator.loc, "" if at_file_scope else storage)
    elif declarator.has_initializer and types.has_variable_size(type):
        type = declarators.folded_to_constant_size(sema, type, declarator.loc) or type
    decl = VarDecl(declarator.loc, declarator.name, type, specifiers, linkage)
    decl.has_static_storage = is_static
    decl.function = None if sema.function is None else sema.function.decl
    declarations.describe(sema, decl, specifiers, declarator)
    _check_storage(sema, decl, specifiers)
    earlier = redeclarations.earlier_declaration(sema, decl.name, bool(linkage))
    if earlier is not None:
        redeclarations.merge_variable(sema, decl, earlier)
    declarations.enter(sema, decl)
    if not linkage:
        declarations.note_local(sema, decl)
        if earlier is None:
            declaration_checks.check_shadowing(sema, decl)
        if decl.has("cleanup"):
            scope = sema.scopes.current
            scope.guard = Guard(scope.guard, messages.BYPASSES_CLEANUP, decl.loc)
    return decl


def declare_deduced(
    sema: Sema, specifiers: ParsedSpecifiers, declarator: Declarator, source: Expr | None
) -> VarDecl:
    """`__auto_type` and C23's `auto`: the name is not in scope in its own initialiser."""
    type: Type = types.ERROR
    if source is None:
        sema.report(messages.AUTO_TYPE_NEEDS_INITIALIZER, declarator.loc, declarator.name)
    elif isinstance(source, BracedList):
        sema.report(messages.AUTO_TYPE_WITH_BRACES, source.loc)
    else:
        written = unwrapped(source)
        if isinstance(written, Member) and written.field.is_bit_field:
            sema.report(messages.AUTO_TYPE_WITH_BIT_FIELD, source.loc)
        source = conversions.value_of(sema, source)
        type = _deduce(sema, declarator, source)
    type = declarators.derive(sema, specifier_rules.decorated(sema, specifiers, type), declarator)
    decl = declare(sema, specifiers, declarator, type)
    if source is not None:
        initialize(sema, decl, source)
    return decl


def initialize(sema: Sema, decl: VarDecl, source: Expr) -> None:
    if decl.invalid or types.is_error(decl.type):
        return
    if decl.specifiers.storage == "extern":
        if not decl.at_file_scope:
            sema.report(messages.LOCAL_EXTERN_INITIALIZED, decl.loc)
            return
        if not decl.type.qualifiers & types.CONST:
            sema.report(messages.EXTERN_INITIALIZED, decl.loc)
    if types.has_variable_size(decl.type):
        if not isinstance(source, BracedList) or source.items:
            sema.report(messages.VLA_INITIALIZED, source.loc)
            return
    elif not isinstance(decl.type.proper, types.ArrayType) and not _require_complete(sema, decl):
        return
    declarations.define(sema, decl)
    function = sema.function
    if function is not None and (decl.referenced or function.jumps):
        written = as_written(source)
        # `int x = x` is how C asks for no warning.
        if not (
            decl.has_static_storage or (isinstance(written, Reference) and written.decl is decl)
        ):
            function.may_start_unset.append(decl)
    is_constant = decl.has_static_storage or "constexpr" in decl.specifiers.words
    decl.initializer = initializers.initialize(sema, decl.type, source, is_constant, decl.loc)
    if isinstance(decl.initializer, StringLiteral):
        string_initializers.check_terminated(sema, decl.initializer.type, decl.initializer, decl)
    if "constexpr" in decl.specifiers.words:
        _check_exact(sema, decl.type, decl.initializer)
    if not types.is_complete(decl.type):
        decl.type = decl.initializer.type
    _check_size(sema, decl)
    sections.place(sema, decl)
    if decl.at_file_scope:
        core_portability.warn_frozen(sema, decl)


def leave_uninitialized(sema: Sema, decl: VarDecl) -> None:
    if decl.invalid or decl.specifiers.storage == "extern" or decl.is_global_register:
        return
    if "constexpr" in decl.specifiers.words:
        sema.report(messages.CONSTEXPR_UNINITIALIZED, decl.loc, decl.name)
    earlier = decl.entity.definition
    if earlier is None or (isinstance(earlier, VarDecl) and earlier.initializer is None):
        decl.entity.definition = decl
        sections.place(sema, decl)
    if decl.at_file_scope and not types.is_void(decl.type):
        return  # tentative: its type may be completed later
    if isinstance(decl.type.proper, types.ArrayType) and not types.is_complete(decl.type):
        sema.report(messages.UNSIZED_ARRAY, decl.loc)
        decl.type = types.ERROR
    elif _require_complete(sema, decl):
        _check_size(sema, decl)
        if sema.function is not None and not decl.has_static_storage:
            sema.function.may_start_unset.append(decl)


def finish_tentative(sema: Sema, decl: VarDecl) -> None:
    """At the end of the file, for a definition that never got an initialiser."""
    latest = decl.entity.latest
    proper = latest.type.proper
    if isinstance(proper, types.ArrayType) and proper.count is None:
        sema.report(messages.ASSUMED_ONE_ELEMENT, decl.loc)
        latest.type = types.ArrayType(types.element_of(latest.type), 1)
    decl.type = latest.type
    sections.settle_tentative(decl)
    if conversions.require_complete(sema, decl.type, decl.loc, messages.NEVER_COMPLETED):
        _check_size(sema, decl)


def without_variable_size(sema: Sema, type: Type, loc: int, local_storage: str = "") -> Type:
    """For what is not on the stack: at file scope, or with the given storage class in a block."""
    if not types.is_variably_modified(type):
        return type
    is_array = types.has_variable_size(type)
    if local_storage == "static" and not is_array:
        return type
    folded = declarators.folded_to_constant_size(sema, type, loc)
    if folded is not None:
        return folded
    if local_storage:
        what = "'static' storage duration" if local_storage == "static" else "'extern' linkage"
        sema.report(messages.VLA_WITH_STORAGE, loc, what)
    else:
        sema.report(messages.VLA_AT_FILE_SCOPE if is_array else messages.VM_AT_FILE_SCOPE, loc)
    return types.ERROR


def _deduce(sema: Sema, declarator: Declarator, source: Expr) -> Type:
    type = source.type
    for derivation in declarator.derivations:
        pointee = types.pointee_of(type) if isinstance(derivation, PointerTo) else None
        if pointee is None:
            if not types.is_error(source.type):
                sema.report(
                    messages.AUTO_TYPE_MISMATCH, declarator.loc, declarator.name, source.type
                )
            return types.ERROR
        type = pointee
    return type


def _check_storage(sema: Sema, decl: VarDecl, specifiers: ParsedSpecifiers) -> None:
    specifier_rules.refuse_function_specifiers(sema, specifiers)
    is_deduced = specifiers.base == specifier_rules.DEDUCED
    is_automatic = specifiers.storage in ("auto", "register") and not decl.is_global_register
    if decl.at_file_scope and is_automatic and not is_deduced:
        sema.report(messages.FILE_SCOPE_STORAGE, decl.loc)
    if "_Thread_local" in specifiers.words:
        if not decl.has_static_storage:
            sema.report(messages.LOCAL_THREAD_VARIABLE, specifiers.loc)
        elif sema.target.is_bpf:
            sema.report(messages.NO_THREADS, specifiers.loc)
        attributes.add(decl, Attribute("thread_local", specifiers.loc))
    if decl.type.address_space and not decl.has_static_storage:
        sema.report(messages.AUTOMATIC_IN_ADDRESS_SPACE, decl.loc, "automatic variable")


def _require_complete(sema: Sema, decl: VarDecl) -> bool:
    if conversions.require_complete(sema, decl.type, decl.loc, messages.INCOMPLETE_VARIABLE):
        return True
    decl.type = types.ERROR
    return False


def _check_size(sema: Sema, decl: VarDecl) -> None:
    size = size_of(decl.type)
    if size > limits.OBJECT_BYTES:
        sema.report(messages.OBJECT_TOO_LARGE, decl.loc, decl, size, limits.OBJECT_BYTES)


def _check_exact(sema: Sema, type: Type, converted: Expr) -> None:
    """The initialiser of a `constexpr` integer may not change on the way."""
    written = as_written(converted)
    if types.as_integer(type) is None or types.is_error(converted.type):
        return
    if isinstance(written.type.proper, types.FloatType):
        sema.report(messages.CONSTEXPR_TYPE, written.loc, type, written.type)
    elif written.value is not None and written.value != converted.value:
        sema.report(messages.CONSTEXPR_INEXACT, written.loc, written.value, type)
