"""From a declarator to the type that it declares; parameters and type names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import TypeName, VarDecl
from cfront.ast.evaluate import evaluate
from cfront.ast.expressions import start_of
from cfront.ast.layout import alignment_of, size_of
from cfront.ast.node import Expr
from cfront.ast.types import Type
from cfront.basic import limits
from cfront.sema import attributes, messages, type_attributes
from cfront.sema import specifiers as specifier_rules
from cfront.sema.expr import conversions
from cfront.sema.syntax import ArrayOf, Declarator, FunctionReturning, ParsedSpecifiers, PointerTo

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def declared_type(sema: Sema, specifiers: ParsedSpecifiers, declarator: Declarator) -> Type:
    if specifiers.base == specifier_rules.DEDUCED:
        sema.report(messages.AUTO_TYPE_MISPLACED, specifiers.loc)
    return derive(sema, specifiers.type, declarator)


def derive(sema: Sema, type: Type, declarator: Declarator) -> Type:
    for derivation in declarator.derivations:
        if isinstance(derivation, FunctionReturning):
            type = _function(sema, type, derivation)
        elif types.is_error(type):
            continue
        elif isinstance(derivation, PointerTo):
            type = types.PointerType(type)
            if derivation.qualifiers or derivation.is_atomic:
                type = specifier_rules.qualify(
                    sema, type, derivation.qualifiers, derivation.is_atomic, derivation.loc
                )
        elif isinstance(derivation, ArrayOf):
            type = _array(sema, type, derivation, declarator)
        if derivation.attributes:
            type = type_attributes.apply(sema, type, derivation.attributes)
    if declarator.attributes:
        type = type_attributes.apply(sema, type, declarator.attributes)
    if type.proper.depth > limits.NESTING:
        sema.report(messages.TYPE_TOO_DEEP, declarator.loc, limits.NESTING)
    elif type.proper.parts > limits.TYPE_PARTS:
        sema.report(messages.TYPE_TOO_COMPLEX, declarator.loc, limits.TYPE_PARTS)
    return type


def type_name(sema: Sema, specifiers: ParsedSpecifiers, declarator: Declarator) -> TypeName:
    return TypeName(specifiers, declared_type(sema, specifiers, declarator))


def parameter(sema: Sema, specifiers: ParsedSpecifiers, declarator: Declarator) -> VarDecl:
    if specifiers.storage not in ("", "register"):
        sema.report(messages.PARAMETER_STORAGE, specifiers.loc)
    specifier_rules.refuse_function_specifiers(sema, specifiers)
    written = declared_type(sema, specifiers, declarator)
    decl = VarDecl(declarator.loc, declarator.name, written, specifiers)
    decl.is_parameter = True
    decl.type = types.decayed(written)
    outermost = declarator.outermost
    if isinstance(outermost, ArrayOf):
        decl.type = types.qualified(decl.type, outermost.qualifiers)
    if decl.type.address_space:
        sema.report(messages.AUTOMATIC_IN_ADDRESS_SPACE, decl.loc, "parameter may not be")
    attributes.apply_declared(sema, decl, specifiers, declarator)
    if decl.name:
        earlier = sema.scopes.lookup_here(decl.name)
        if earlier is not None:
            sema.report(messages.PARAMETER_REDEFINED, decl.loc, decl.name)
            sema.report(messages.PREVIOUS_DECLARATION, earlier.loc)
        sema.scopes.declare(decl)
    return decl


def folded_to_constant_size(sema: Sema, type: Type, loc: int) -> Type | None:
    """Where C allows no variable length, clang takes any bound that it can work out."""
    folded = _folded(type)
    if folded is not None and folded is not type:
        sema.report(messages.FOLDED_LENGTH, loc)
    return folded


def _folded(type: Type) -> Type | None:
    if not types.is_variably_modified(type):
        return type
    proper = type.proper
    if isinstance(proper, types.PointerType):
        pointee = _folded(proper.pointee)
        return pointee and types.qualified(types.PointerType(pointee), type.qualifiers)
    assert isinstance(proper, types.ArrayType)
    element = _folded(types.element_of(type))
    if element is None:
        return None
    count = proper.count
    if proper.variable:
        value = None if proper.length is None else evaluate(proper.length)
        if (
            not isinstance(value, int)
            or not 0 <= value * max(size_of(element), 1) <= limits.TYPE_BYTES
        ):
            return None
        count = value
    return types.ArrayType(element, count, proper.length)


def _array(sema: Sema, element: Type, derivation: ArrayOf, declarator: Declarator) -> Type:
    loc = derivation.loc
    if isinstance(element.proper, types.FunctionType):
        sema.report(messages.ARRAY_OF_FUNCTIONS, loc, declarator.name or "type name", element)
        return types.ERROR
    if not conversions.require_complete(sema, element, loc, messages.INCOMPLETE_ELEMENT):
        return types.ERROR
    if element.forced_alignment and size_of(element) % alignment_of(element):
        sema.report(
            messages.MISALIGNED_ELEMENT, loc, element, size_of(element), alignment_of(element)
        )
        return types.ERROR
    if derivation.words and not _check_bracket_words(sema, derivation, declarator):
        return types.ERROR
    if derivation.length is None:
        array: Type = types.ArrayType(element, None, None, "*" in derivation.words)
    else:
        array = _bounded_array(sema, element, derivation.length, declarator.name)
    if isinstance(array, types.ArrayType):
        array.bracket_words = derivation.words
    return array


def _bounded_array(sema: Sema, element: Type, length: Expr, name: str) -> Type:
    length = conversions.value_of(sema, length)
    count = length.value
    if types.is_error(length.type):
        return types.ERROR
    if types.as_integer(length.type) is None:
        sema.report(messages.NON_INTEGER_LENGTH, start_of(length), length.type)
    elif count is None:
        return types.ArrayType(element, None, length, True)
    elif count < 0:
        negative = messages.NEGATIVE_LENGTH if name else messages.NEGATIVE_LENGTH_UNNAMED
        sema.report(negative, start_of(length), name)
    elif count * max(size_of(element), 1) > limits.TYPE_BYTES:
        sema.report(messages.ARRAY_TOO_LARGE, start_of(length), f"{count:,}".replace(",", "'"))
    else:
        return types.ArrayType(element, count, length)
    return types.ERROR


def _check_bracket_words(sema: Sema, derivation: ArrayOf, declarator: Declarator) -> bool:
    in_prototype = sema.scopes.current.is_prototype
    what = "'static'" if "static" in derivation.words else "type qualifier"
    if in_prototype and (derivation.words == ("*",) or derivation is declarator.outermost):
        return True
    if in_prototype:
        sema.report(messages.BRACKET_WORD_INSIDE, derivation.loc, what)
    elif "*" in derivation.words:
        sema.report(messages.STAR_OUTSIDE_PROTOTYPE, derivation.loc)
    else:
        sema.report(messages.BRACKET_WORD_MISPLACED, derivation.loc, what)
    return False


def _function(sema: Sema, result: Type, derivation: FunctionReturning) -> Type:
    if isinstance(result.proper, (types.ArrayType, types.FunctionType)):
        what = "array" if isinstance(result.proper, types.ArrayType) else "function"
        sema.report(messages.BAD_RESULT_TYPE, derivation.loc, what, result)
        result = types.ERROR
    if isinstance(result, types.QualifiedType) and not types.is_void(result):
        _warn_qualified_result(sema, result.added, derivation.loc)
    if derivation.identifiers:
        sema.report(messages.NAMES_OUTSIDE_DEFINITION, derivation.identifiers[0].loc)
    declared = derivation.parameters
    parameters = [decl.type for decl in declared]
    for position, decl in enumerate(declared):
        if not types.is_void(decl.type):
            continue
        if len(declared) > 1 or derivation.variadic:
            sema.report(messages.VOID_NOT_ALONE, decl.loc)
        elif decl.name:
            sema.report(messages.VOID_PARAMETER, decl.loc)
        else:
            if decl.type.qualifiers:
                sema.report(messages.VOID_QUALIFIED, decl.loc)
            parameters = []
            break
        parameters[position] = decl.type = types.ERROR
    function = types.FunctionType(result, parameters, derivation.variadic, derivation.prototyped)
    function.declared = declared
    return function


def _warn_qualified_result(sema: Sema, qualifiers: int, loc: int) -> None:
    words = [word for word, bit in specifier_rules.QUALIFIERS.items() if qualifiers & bit]
    if words:
        plural = ("s", "have") if len(words) > 1 else ("", "has")
        sema.report(messages.RESULT_QUALIFIER, loc, " ".join(words), *plural)
