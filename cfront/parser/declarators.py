"""Declarators and parameter lists."""

from __future__ import annotations

from typing import Final

from cfront.lex.tokens import IDENTIFIER, Token
from cfront.parser import attributes, expressions, messages, specifiers
from cfront.parser.cursor import Parser
from cfront.sema import declarators as rules
from cfront.sema.specifiers import QUALIFIERS
from cfront.sema.syntax import (
    ArrayOf,
    Declarator,
    Derivation,
    FunctionReturning,
    PointerTo,
    Word,
)

# Whether a declarator has a name; where it must, the words for a missing one.
NAMED: Final = "identifier or '('"
MEMBER: Final = "member name or ';' after declaration specifiers"
EITHER: Final = "either"
ABSTRACT: Final = "abstract"


def parse_declarator(parser: Parser, naming: str) -> Declarator:
    declarator = Declarator(parser.token.loc)
    depth = parser.depth
    _parse_level(parser, declarator, naming)
    parser.depth = depth
    return declarator


def _parse_level(parser: Parser, declarator: Declarator, naming: str) -> None:
    """declarator: ('*' qualifiers)* (name? attributes | '(' attributes declarator ')') suffix*"""
    pointers: tuple[Derivation, ...] = ()
    while parser.token.kind == "*":
        parser.descend()
        pointer = PointerTo(parser.advance().loc)
        _parse_qualifiers(parser, pointer)
        pointers = (*pointers, pointer)
    token = parser.token
    declarator.loc = token.loc
    if token.kind == IDENTIFIER and naming != ABSTRACT:
        declarator.name = parser.advance().text
    elif token.kind == "(" and (naming in (NAMED, MEMBER) or _starts_nested_declarator(parser)):
        parser.descend()
        group = Derivation(parser.advance().loc)
        group.attributes = attributes.parse_attributes(parser)
        _parse_level(parser, declarator, naming)
        parser.close(token)
        if group.attributes:
            declarator.derivations = (group, *declarator.derivations)
    elif naming in (NAMED, MEMBER):
        if token.kind == "[" and IDENTIFIER in (parser.peek(2).kind, parser.peek(3).kind):
            raise parser.fail(messages.BRACKETS_BEFORE_NAME, token.loc)
        raise parser.fail(messages.EXPECTED, token.loc, naming)
    # The suffix nearest the name applies last.
    while parser.token.kind == "[" or parser.token.kind == "(":
        parser.descend()
        if attributes.starts_attribute(parser):
            declarator.attributes += attributes.parse_attributes(parser)
        else:
            suffix = _parse_array(parser) if parser.token.kind == "[" else _parse_function(parser)
            declarator.derivations = (suffix, *declarator.derivations)
    if pointers:
        declarator.derivations = pointers + declarator.derivations


def _starts_nested_declarator(parser: Parser) -> bool:
    """At a `(` where the name may be missing, tells a grouping from a parameter list."""
    distance = 1
    while parser.peek(distance).kind == "__attribute__":
        distance = parser.past_parentheses(distance + 1)
    token = parser.peek(distance)
    return token.kind not in (")", "...") and not specifiers.starts_specifiers(parser, token)


def _parse_qualifiers(parser: Parser, derivation: Derivation) -> None:
    while True:
        kind = parser.token.kind
        if kind == IDENTIFIER:
            return
        if kind in QUALIFIERS:
            derivation.qualifiers |= QUALIFIERS[parser.advance().kind]
        elif parser.accept("_Atomic"):
            derivation.is_atomic = True
        elif attributes.starts_attribute(parser):
            derivation.attributes += attributes.parse_attributes(parser)
        elif not parser.accept("_Nullable"):
            return


def _parse_array(parser: Parser) -> Derivation:
    """suffix: '[' ('static' | qualifier)* ('*' | assignment-expression)? ']'"""
    opening = parser.advance()
    array = ArrayOf(opening.loc)
    while parser.token.kind in ("static", "_Atomic") or parser.token.kind in QUALIFIERS:
        array.qualifiers |= QUALIFIERS.get(parser.token.kind, 0)
        array.words += (parser.advance().kind,)
    parser.accept("_Nullable")
    if parser.token.kind == "*" and parser.peek().kind == "]":
        array.words += (parser.advance().kind,)
    elif parser.token.kind != "]":
        array.length = expressions.parse_assignment(parser)
    elif "static" in array.words:
        parser.sema.report(messages.STATIC_WITHOUT_SIZE, parser.previous.loc)
    parser.close(opening)
    return array


def _parse_function(parser: Parser) -> Derivation:
    """suffix: '(' (parameter (',' parameter)* (',' '...')? | name (',' name)*)? ')'"""
    sema = parser.sema
    opening = parser.advance()
    function = FunctionReturning(opening.loc, sema.scopes.enter(is_prototype=True))
    is_c23 = sema.options.standard >= 2023
    if parser.token.kind == ")":
        function.prototyped = is_c23
    elif not is_c23 and _starts_name_list(parser, parser.token):
        function.prototyped = False
        while not function.identifiers or parser.accept(","):
            name = parser.expect(IDENTIFIER)
            function.identifiers += (Word(name.loc, name.text),)
    else:
        record, sema.record = sema.record, None
        _parse_parameters(parser, function)
        sema.record = record
    parser.close(opening)
    sema.scopes.leave(function.scope)
    return function


def _starts_name_list(parser: Parser, token: Token) -> bool:
    if token.kind != IDENTIFIER or specifiers.starts_type_name(parser, token):
        return False
    return parser.peek().kind in (",", ")")


def _parse_parameters(parser: Parser, function: FunctionReturning) -> None:
    sema = parser.sema
    while True:
        token = parser.token
        if parser.accept("..."):
            function.variadic = True
            if not function.parameters and sema.options.standard < 2023:
                sema.report(messages.ELLIPSIS_FIRST, token.loc)
            return
        if token.kind not in (IDENTIFIER, "[") and not specifiers.starts_specifiers(parser, token):
            raise parser.fail(messages.EXPECTED, token.loc, "parameter declarator")
        shared = specifiers.parse_specifiers(parser)
        declarator = parse_declarator(parser, EITHER)
        declarator.attributes += attributes.parse_attributes(parser)
        function.parameters.append(rules.parameter(sema, shared, declarator))
        if parser.accept("="):
            sema.report(messages.DEFAULT_ARGUMENT, parser.previous.loc)
            expressions.parse_assignment(parser)
        if not parser.accept(","):
            return
