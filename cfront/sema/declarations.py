"""Declares typedefs and functions, and checks declarations that have no declarator."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.attributes import TYPE
from cfront.ast.declarations import (
    EnumDecl,
    FunctionDecl,
    Specifiers,
    StaticAssert,
    TypedefDecl,
    ValueDecl,
    VarDecl,
)
from cfront.ast.evaluate import evaluate_condition
from cfront.ast.expression_text import expression_text
from cfront.ast.expressions import IntegerLiteral, StringLiteral, as_written, start_of
from cfront.ast.node import Attribute, Decl, Expr
from cfront.basic.source import decode
from cfront.sema import (
    attributes,
    declaration_checks,
    declarators,
    messages,
    overloads,
    redeclarations,
    repeats,
    variables,
)
from cfront.sema import specifiers as specifier_rules
from cfront.sema.expr import constants, conversions
from cfront.sema.scopes import Guard
from cfront.sema.syntax import Declarator, ParsedSpecifiers

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def declare(sema: Sema, specifiers: ParsedSpecifiers, declarator: Declarator) -> Decl:
    type = declarators.declared_type(sema, specifiers, declarator)
    if specifiers.storage == "typedef":
        return _declare_typedef(sema, specifiers, declarator, type)
    if isinstance(type.proper, types.FunctionType):
        decl = new_function(sema, specifiers, declarator, type)
        declare_function(sema, decl)
        return decl
    return variables.declare(sema, specifiers, declarator, type)


def new_function(
    sema: Sema, specifiers: ParsedSpecifiers, declarator: Declarator, type: types.Type
) -> FunctionDecl:
    storage = specifiers.storage
    if storage in ("auto", "register") or "_Thread_local" in specifiers.words:
        sema.report(messages.FUNCTION_STORAGE, specifiers.loc)
    elif storage == "static" and not sema.scopes.at_file_scope:
        sema.report(messages.STATIC_LOCAL_FUNCTION, specifiers.loc)
    linkage = "internal" if storage == "static" else "external"
    decl = FunctionDecl(declarator.loc, declarator.name, type, specifiers, linkage)
    decl.is_inline = "inline" in specifiers.words
    signature = decl.signature
    if declarator.outermost is not None:
        decl.parameters = signature.declared if signature.parameters else []
    else:  # declared through a typedef, whose parameters are not this function's
        decl.parameters = [_unnamed_parameter(decl.loc, each) for each in signature.parameters]
    describe(sema, decl, specifiers, declarator)
    if "_Noreturn" in specifiers.words:
        attributes.add(decl, Attribute("noreturn", specifiers.loc))
    return decl


def declare_function(sema: Sema, decl: FunctionDecl) -> None:
    earlier = redeclarations.earlier_declaration(sema, decl.name, True)
    is_overloaded = isinstance(earlier, FunctionDecl) and (
        earlier.overloads or earlier.has("overloadable")
    )
    if is_overloaded or decl.has("overloadable"):
        earlier = overloads.redeclared(sema, decl, earlier)
    if earlier is not None:
        redeclarations.merge_function(sema, decl, earlier)
    if decl.at_file_scope:
        decl.entity.inline_only = _is_inline_only(sema, decl)
    declaration_checks.check_function(sema, decl)
    enter(sema, decl)


def declare_implicit_function(sema: Sema, loc: int, name: str) -> FunctionDecl:
    known = sema.scopes.lookup_local_extern(name)
    if isinstance(known, FunctionDecl):
        return known
    type = types.FunctionType(types.INT, [], prototyped=False)
    decl = FunctionDecl(loc, name, type, Specifiers(loc), "external")
    decl.is_implicit = True
    if name.startswith("__builtin_"):  # a system header or a flag may have silenced the report
        attributes.add(decl, Attribute("error", loc, ("cfront does not know this builtin",)))
    enter(sema, decl)
    return decl


def describe(
    sema: Sema, decl: ValueDecl, specifiers: ParsedSpecifiers, declarator: Declarator
) -> None:
    """Gives a new variable or function what its declaration and the pragmas in force say of it."""
    decl.at_file_scope = sema.scopes.at_file_scope
    decl.asm_label = declarator.asm_label
    decl.warnings = sema.diagnostics.state
    attributes.apply_declared(sema, decl, specifiers, declarator)
    if decl.entity.linkage == "external" and decl.name in sema.pragmas.weak_names:
        attributes.add(decl, Attribute("weak", decl.loc))


def enter(sema: Sema, decl: ValueDecl) -> None:
    """Makes a variable or function visible, once it has been merged with earlier ones."""
    pushed = sema.pragmas.visibilities
    if pushed and decl.entity.linkage == "external":  # yields to an earlier declaration's
        attributes.add(decl, Attribute("visibility", decl.loc, (pushed[-1],)))
    if decl.attributes:
        if decl.entity.linkage != "external" and decl.has("weak"):
            sema.report(messages.WEAK_INTERNAL, decl.loc)
        if decl.entity.linkage == "external" and decl.has("weakref"):
            sema.report(messages.WEAKREF_EXTERNAL, decl.loc)
        if decl.has("alias") and not decl.has("weakref"):
            define(sema, decl)
    if not decl.invalid or sema.scopes.lookup_here(decl.name) is None:
        sema.scopes.declare(decl)
    if decl.entity.linkage and not decl.at_file_scope:
        sema.scopes.declare_local_extern(decl)


def define(sema: Sema, decl: ValueDecl) -> None:
    earlier = decl.entity.definition
    tentative = isinstance(earlier, VarDecl) and earlier.initializer is None
    if earlier is decl and decl.has("alias"):
        sema.report(messages.ALIAS_WITH_BODY, decl.loc, decl)
    elif earlier is not None and not tentative and not _may_be_replaced(earlier):
        sema.report(messages.REDEFINITION, decl.loc, decl.name)
        sema.report(messages.PREVIOUS_DEFINITION, earlier.loc)
    else:
        decl.entity.definition = decl


def without_declarator(sema: Sema, specifiers: ParsedSpecifiers) -> None:
    tag = specifiers.tag
    if types.is_error(specifiers.type):
        return
    specifier_rules.refuse_function_specifiers(sema, specifiers)
    if specifiers.storage == "typedef":
        sema.report(messages.TYPEDEF_WITHOUT_NAME, specifiers.loc)
    elif tag is None or not (tag.name or isinstance(tag, EnumDecl)):
        sema.report(messages.DECLARES_NOTHING, specifiers.loc)
    else:
        if specifiers.storage:
            sema.report(messages.IGNORED_ON_TAG, specifiers.loc, specifiers.storage)
        for parsed in specifiers.attributes:
            if parsed.spec.subjects != TYPE:
                sema.report(messages.ATTRIBUTE_BEFORE_TAG, parsed.loc, parsed.spelling, tag.keyword)


def static_assertion(
    sema: Sema, loc: int, condition: Expr, message: StringLiteral | None
) -> StaticAssert:
    holds = None
    if condition.value is None and types.as_integer(condition.type) is None:
        holds = evaluate_condition(
            conversions.value_of(sema, condition)
        )  # as of a string or a float
    if holds is None:
        holds = (
            constants.integer_constant(sema, condition, messages.STATIC_ASSERT_NOT_CONSTANT) != 0
        )
    if not holds:
        plain = as_written(condition)
        reason = f" due to requirement '{expression_text(plain)}'"
        text = "" if message is None else ": " + decode(message.data)
        sema.report(
            messages.STATIC_ASSERT_FAILED,
            start_of(plain),
            "" if isinstance(plain, IntegerLiteral) else reason,
            text,
        )
    return StaticAssert(loc, condition, message)


def note_local(sema: Sema, decl: Decl) -> None:
    if sema.function is not None:
        sema.function.locals.append((decl, sema.diagnostics.state))
        if types.is_variably_modified(decl.type):
            scope = sema.scopes.current
            scope.guard = Guard(scope.guard, messages.BYPASSES_VLA, decl.loc)


def _declare_typedef(
    sema: Sema, specifiers: ParsedSpecifiers, declarator: Declarator, type: types.Type
) -> TypedefDecl:
    specifier_rules.refuse_function_specifiers(sema, specifiers)
    if sema.scopes.at_file_scope:
        type = variables.without_variable_size(sema, type, declarator.loc)
    decl = TypedefDecl(declarator.loc, declarator.name, type)
    attributes.apply_declared(sema, decl, specifiers, declarator)
    tag = specifiers.tag
    if tag is not None and type is tag.type and not tag.name and not tag.typedef_name:
        tag.typedef_name = decl.name
    transparency = decl.attribute("transparent_union") if decl.own_attributes else None
    if transparency is not None and tag is not None and specifiers.defines_tag:
        attributes.add(tag, transparency)
    earlier = sema.scopes.lookup_here(decl.name)
    if earlier is not None:
        if repeats.repeats_typedef(sema, decl, earlier):
            if sema.scopes.lazy.prevails(decl):
                sema.scopes.declare(decl)
            return decl
        redeclarations.merge_typedef(sema, decl, earlier)
    if not decl.invalid:
        sema.scopes.declare(decl)
        note_local(sema, decl)
    return decl


def _unnamed_parameter(loc: int, type: types.Type) -> VarDecl:
    decl = VarDecl(loc, "", type, Specifiers(loc))
    decl.is_parameter = True
    return decl


def _is_inline_only(sema: Sema, decl: FunctionDecl) -> bool:
    if decl.entity.linkage != "external" or not decl.is_inline:
        return False
    gnu_rules = decl.has("gnu_inline") or sema.options.standard < 1999
    declaration: ValueDecl | None = decl
    while declaration is not None:
        is_inline = "inline" in declaration.specifiers.words
        is_extern = declaration.specifiers.storage == "extern"
        gives_symbol = is_inline and not is_extern if gnu_rules else is_extern or not is_inline
        if gives_symbol and declaration.at_file_scope:
            return False
        declaration = declaration.previous
    return True


def _may_be_replaced(definition: ValueDecl) -> bool:
    """A GNU `extern inline` body is only for inlining, and a real one may follow."""
    return definition.has("gnu_inline") and definition.specifiers.storage == "extern"
