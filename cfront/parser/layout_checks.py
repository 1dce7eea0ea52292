"""Warnings about statements whose layout suggests another meaning than they have."""

from __future__ import annotations

from typing import Final

from cfront.ast.node import Stmt
from cfront.ast.statements import If, Loop, Switch
from cfront.basic.source import from_macro
from cfront.lex.tokens import IDENTIFIER, LINE_START, Token
from cfront.parser import messages
from cfront.parser.cursor import Parser

_TAB_STOP: Final = 8


def check_empty_body(parser: Parser, keyword: Token) -> None:
    """For a `;` that stands right after the `)` of a statement's header."""
    closing, token = parser.previous, parser.token
    # Only where nothing, not even an empty macro, can stand between the two.
    if token.kind != ";" or not 0 < token.loc - closing.loc <= 2:
        return
    if token.flags & LINE_START or from_macro(token.loc):
        return
    following = parser.peek()
    is_loop = keyword.kind in ("for", "while")
    if following.kind == "else" or (is_loop and not _looks_like_body(parser, keyword, following)):
        return
    what = f"{keyword.kind} {'loop' if is_loop else 'statement'}"
    parser.sema.report(messages.EMPTY_BODY, token.loc, what)
    parser.sema.report(messages.SEMICOLON_ON_OWN_LINE, token.loc)


def _looks_like_body(parser: Parser, keyword: Token, token: Token) -> bool:
    if not keyword.flags & LINE_START or token.kind in ("}", "while") or from_macro(token.loc):
        return False
    sources = parser.sema.sources
    is_deeper = sources.position(token.loc).column > sources.position(keyword.loc).column
    return token.kind == "{" or is_deeper


def check_dangling_else(parser: Parser, body: Stmt) -> None:
    """For the body of an `if` that has no `else` of its own."""
    while isinstance(body, Switch) or (isinstance(body, Loop) and body.keyword != "do"):
        body = body.body
    if isinstance(body, If) and body.otherwise is not None:
        parser.sema.report(messages.DANGLING_ELSE, body.else_loc)


def check_indentation(parser: Parser, word: str, header: Token, body: Token) -> None:
    """After a body without braces, which starts with `body`, of what starts with `header`."""
    sema, token = parser.sema, parser.token
    if body.kind == "{" or token.kind in (";", "}", "else") or parser.held_pragmas:
        return
    if not token.flags & body.flags & LINE_START:
        return
    if not sema.diagnostics.enabled(messages.MISLEADING_INDENTATION):
        return
    if from_macro(header.loc) or from_macro(body.loc) or from_macro(token.loc):
        return
    file = sema.sources.file(header.loc)
    if file is not sema.sources.file(token.loc):
        return
    indents = [_indent(parser, each) for each in (header, body, token)]
    has_directive = "#" in file.text[header.loc - file.base : token.loc - file.base]
    is_label = token.kind == IDENTIFIER and parser.peek().kind == ":"
    if indents[0] < indents[1] == indents[2] and not has_directive and not is_label:
        sema.report(messages.MISLEADING_INDENTATION, token.loc, word)
        sema.report(messages.PREVIOUS_STATEMENT, header.loc)


def _indent(parser: Parser, token: Token) -> int:
    file = parser.sema.sources.file(token.loc)
    offset = token.loc - file.base
    return len(file.text[file.line_start(offset) : offset].expandtabs(_TAB_STOP))
