"""`__attribute__((...))` and `[[...]]`."""

from __future__ import annotations

from cfront.ast.attributes import UNREAD, AttributeSpec, find_attribute, plain_name
from cfront.ast.node import Expr
from cfront.lex.tokens import AFTER_SPACE, END, IDENTIFIER, WORD, Token
from cfront.parser import expressions, messages
from cfront.parser.cursor import Parser
from cfront.sema import attributes
from cfront.sema import messages as sema_messages
from cfront.sema.syntax import Attributes, ParsedAttribute, Word


def starts_attribute(parser: Parser) -> bool:
    kind = parser.token.kind
    return kind == "__attribute__" or (kind == "[" and parser.peek().kind == "[")


def parse_attributes(parser: Parser) -> Attributes:
    """attributes: ('__attribute__' '((' attribute-list '))' | '[[' attribute-list ']]')*"""
    if not starts_attribute(parser):
        return ()
    found: list[ParsedAttribute] = []
    while starts_attribute(parser):
        is_gnu = parser.accept("__attribute__")
        outer = parser.expect("(" if is_gnu else "[", " after 'attribute'")
        inner = parser.expect(outer.kind, " after '('")
        while True:
            if parser.token.flags & WORD:
                _parse_attribute(parser, is_gnu, found)
            if not parser.accept(","):
                break
        parser.expect(")" if inner.kind == "(" else "]")
        parser.expect(")" if outer.kind == "(" else "]")
    return tuple(found)


def _parse_attribute(parser: Parser, is_gnu: bool, found: list[ParsedAttribute]) -> None:
    """attribute: (word '::')? word ('(' arguments? ')')?"""
    sema = parser.sema
    first = name = parser.advance()
    scope = None if is_gnu else ""
    second = parser.peek()
    if not is_gnu and parser.token.kind == second.kind == ":" and not second.flags & AFTER_SPACE:
        parser.advance()
        parser.advance()
        if not parser.token.flags & WORD:
            raise parser.fail(messages.EXPECTED, parser.token.loc, "identifier")
        scope, name = first.text, parser.advance()
    spec = find_attribute(name.text, scope, sema.target)
    spelling = f"{scope}::{plain_name(name.text)}" if scope else name.text
    if spec is None:
        attributes.report_unknown(sema, scope, name.text, first.loc)
    elif not spec.supported:
        sema.report(sema_messages.UNSUPPORTED_ATTRIBUTE, first.loc, spelling)
    arguments: list[Expr | Word] = []
    if parser.token.kind == "(":
        opening = parser.advance()
        if spec is None or spec.arguments == UNREAD:
            _skip_arguments(parser)
        else:
            arguments = _parse_arguments(parser, spec)
        parser.close(opening)
    if spec is not None and spec.supported:
        found.append(ParsedAttribute(spec, spelling, first.loc, arguments))


def _parse_arguments(parser: Parser, spec: AttributeSpec) -> list[Expr | Word]:
    arguments: list[Expr | Word] = []
    while parser.token.kind != ")" or arguments:
        if spec.arguments[:1] == "w" and not arguments and parser.token.kind == IDENTIFIER:
            word: Token = parser.advance()
            arguments.append(Word(word.loc, word.text))
        else:
            arguments.append(expressions.parse_assignment(parser))
        if not parser.accept(","):
            break
    return arguments


def _skip_arguments(parser: Parser) -> None:
    depth = 0
    while parser.token.kind != END and (depth or parser.token.kind != ")"):
        depth += (parser.token.kind == "(") - (parser.token.kind == ")")
        parser.advance()
