"""Declarations, function definitions and initialisers."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import Declaration, StaticAssert, VarDecl
from cfront.ast.expressions import BracedList, Designator
from cfront.ast.node import Decl, Expr
from cfront.ast.types import ERROR
from cfront.lex.tokens import END, IDENTIFIER, NUMBER
from cfront.parser import (
    asm,
    attributes,
    declarators,
    expressions,
    messages,
    primary,
    specifiers,
    statements,
)
from cfront.parser.cursor import Parser, SyntaxFailure
from cfront.sema import declarations as rules
from cfront.sema import declarators as declarator_rules
from cfront.sema import functions, variables
from cfront.sema import messages as sema_messages
from cfront.sema.specifiers import DEDUCED
from cfront.sema.syntax import Attributes, Declarator, FunctionReturning, ParsedSpecifiers

_MISTAKEN_FOR_EQUALS: Final = frozenset("== != <= >= += -= *= /= %= &= |= ^= <<= >>=".split())


def parse_declaration(parser: Parser, leading: Attributes = ()) -> Declaration:
    """declaration: specifiers (init-declarator (',' init-declarator)*)? | function-definition

    The caller consumes the last token: the `;`, or a function body's `}`.
    """
    shared = specifiers.parse_specifiers(parser, leading)
    decls: list[Decl] = []
    if parser.token.kind == ";":
        rules.without_declarator(parser.sema, shared)
        return Declaration(shared, decls)
    while not decls or parser.accept(","):
        before = attributes.parse_attributes(parser)
        declarator = declarators.parse_declarator(parser, declarators.NAMED)
        declarator.attributes = before + declarator.attributes + attributes.parse_attributes(parser)
        if parser.token.kind == "asm":
            declarator.asm_label = asm.parse_label(parser)
            declarator.attributes += attributes.parse_attributes(parser)
        signature = declarator.outermost
        if (
            not decls
            and isinstance(signature, FunctionReturning)
            and _starts_body(parser, signature)
        ):
            return Declaration(shared, [_parse_definition(parser, shared, declarator, signature)])
        decls.append(_parse_initialized(parser, shared, declarator))
    return Declaration(shared, decls)


def parse_static_assert(parser: Parser) -> StaticAssert:
    """static-assert: '_Static_assert' '(' constant-expression (',' string)? ')'"""
    keyword = parser.advance()
    opening = parser.expect("(")
    condition = expressions.parse_conditional(parser)
    message = None
    if parser.accept(","):
        message = primary.parse_string(parser, " for diagnostic message in static_assert")
    parser.close(opening)
    return rules.static_assertion(parser.sema, keyword.loc, condition, message)


def parse_initializer(parser: Parser) -> Expr:
    return (
        parse_braces(parser) if parser.token.kind == "{" else expressions.parse_assignment(parser)
    )


def parse_braces(parser: Parser) -> BracedList:
    """braces: '{' (designation? initializer ','?)* '}'"""
    parser.descend()
    opening = parser.advance()
    braces = BracedList(opening.loc)
    while parser.token.kind != "}":
        kind = parser.token.kind
        if kind == "." or kind == "[":
            braces.designators[len(braces.items)] = _parse_designation(parser)
        elif kind == IDENTIFIER and parser.peek().kind == ":":  # GNU's old `name: value`
            name = parser.advance()
            parser.sema.report(messages.OLD_FIELD_DESIGNATOR, name.loc)
            braces.designators[len(braces.items)] = [Designator(name.loc, name.text)]
            parser.advance()
        braces.items.append(parse_initializer(parser))
        if not parser.accept(","):
            break
    braces.end = parser.token.loc
    if parser.token.kind == ";" and parser.peek().kind not in (".", "[", "}", NUMBER):
        parser.report_unclosed(opening)  # skipping to a `}` would take the block's own
    else:
        parser.close(opening)
    parser.depth -= 1
    return braces


def parse_designators(parser: Parser, found: list[Designator]) -> None:
    """designators: ('.' name | '[' expression ('...' expression)? ']')*"""
    while parser.token.kind == "." or parser.token.kind == "[":
        opening = parser.advance()
        if opening.kind == ".":
            if parser.token.kind != IDENTIFIER:
                what = "a field designator, such as '.field = 4'"
                raise parser.fail(messages.EXPECTED, parser.token.loc, what)
            name = parser.advance()
            found.append(Designator(name.loc, name.text))
        else:
            index = expressions.parse_conditional(parser)
            last = expressions.parse_conditional(parser) if parser.accept("...") else None
            parser.close(opening)
            found.append(Designator(opening.loc, "", index, last))


def _parse_designation(parser: Parser) -> list[Designator]:
    path: list[Designator] = []
    parse_designators(parser, path)
    if not parser.accept("="):
        if len(path) > 1 or path[0].name:
            raise parser.fail(messages.EXPECTED, parser.token.loc, "'=' or another designator")
        parser.sema.report(messages.DESIGNATOR_WITHOUT_EQUALS, parser.token.loc)
    return path


def _parse_initialized(parser: Parser, shared: ParsedSpecifiers, declarator: Declarator) -> Decl:
    sema = parser.sema
    if shared.base == DEDUCED and shared.storage != "typedef":
        source = parse_initializer(parser) if parser.accept("=") else None
        return variables.declare_deduced(sema, shared, declarator, source)
    declarator.has_initializer = parser.token.kind == "="
    decl = rules.declare(sema, shared, declarator)
    if parser.token.kind in _MISTAKEN_FOR_EQUALS:
        sema.report(messages.NOT_AN_INITIALIZER, parser.token.loc, parser.token.kind)
        sema.diagnostics.fix(parser.token.loc, len(parser.token.text), "=")
        parser.advance()
    elif not parser.accept("="):
        if isinstance(decl, VarDecl):
            variables.leave_uninitialized(sema, decl)
        return decl
    try:
        initializer = parse_initializer(parser)
    except SyntaxFailure:
        decl.type = ERROR
        raise
    if isinstance(decl, VarDecl):
        variables.initialize(sema, decl, initializer)
    else:
        sema.report(sema_messages.ILLEGAL_INITIALIZER, decl.loc)
    return decl


def _starts_body(parser: Parser, signature: FunctionReturning) -> bool:
    token = parser.token
    if token.kind == "{":
        return True
    return bool(signature.identifiers) and specifiers.starts_specifiers(parser, token)


def _parse_definition(
    parser: Parser, shared: ParsedSpecifiers, declarator: Declarator, signature: FunctionReturning
) -> Decl:
    """function-definition: specifiers declarator declaration* block"""
    sema = parser.sema
    if not sema.scopes.at_file_scope:
        raise parser.fail(messages.NESTED_FUNCTION, parser.token.loc)
    old_style = _parse_old_style_parameters(parser, signature) if signature.identifiers else None
    if parser.token.kind != "{":
        raise parser.fail(
            messages.EXPECTED, parser.token.loc, "function body after function declarator"
        )
    decl = functions.open_definition(sema, shared, declarator, old_style)
    functions.close_definition(sema, statements.parse_block_contents(parser))
    return decl


def _parse_old_style_parameters(parser: Parser, signature: FunctionReturning) -> list[Declaration]:
    sema = parser.sema
    sema.scopes.current = signature.scope
    found: list[Declaration] = []
    while parser.token.kind != END and specifiers.starts_specifiers(parser, parser.token):
        shared = specifiers.parse_specifiers(parser)
        decls: list[Decl] = []
        while not decls or parser.accept(","):
            declarator = declarators.parse_declarator(parser, declarators.NAMED)
            declarator.attributes += attributes.parse_attributes(parser)
            decls.append(declarator_rules.parameter(sema, shared, declarator))
        parser.expect_semicolon(" at end of declaration")
        found.append(Declaration(shared, decls))
    sema.scopes.leave(signature.scope)
    return found
