"""The declarations of a file, one at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast.declarations import Declaration, FunctionDecl
from cfront.ast.node import Stmt
from cfront.lex.tokens import END, IDENTIFIER, LINE_START, PRAGMA, Token
from cfront.parser import asm, declarations, messages, pragmas, specifiers
from cfront.parser.cursor import Checkpoint, Parser, SyntaxFailure, TokenList
from cfront.sema.context import Sema

if TYPE_CHECKING:
    from collections.abc import Callable


def new_parser(sema: Sema, read: Callable[[], list[Token]]) -> Parser:
    return Parser(sema, read, pragmas.obey)


def parser_of(sema: Sema, tokens: list[Token]) -> Parser:
    """For a file-scope declaration that was set aside earlier."""
    parser = new_parser(sema, TokenList(tokens[-1].loc).read)
    parser.resume(tokens)
    return parser


def parse_item(parser: Parser) -> Stmt | None:
    """item: pragma | ';' | asm ';' | static-assert ';' | declaration ';' | function-definition

    It reads no token past the item, so that a directive after it has not taken effect yet.
    """
    if parser.token.kind == PRAGMA:
        tokens = parser.take_pragma()
        parser.index -= 1
        pragmas.obey(parser, tokens)
        parser.advance_to_rest()
        return None
    start = parser.index
    parser.errors_before_statement = parser.sema.diagnostics.error_count
    checkpoint = Checkpoint(parser)
    item = None
    try:
        item = _parse_up_to_last_token(parser)
    except SyntaxFailure:
        checkpoint.restore()
        parser.skip_statement(start)
    if parser.token.kind != END:
        parser.advance_to_rest()
    return item


def _parse_up_to_last_token(parser: Parser) -> Stmt | None:
    while parser.accept("__extension__"):
        pass
    token = parser.token
    item: Stmt
    if token.kind == ";":
        return None
    if token.kind == "}":
        parser.sema.report(messages.EXTRANEOUS_BRACE, token.loc)
        return None
    if token.kind == "_Static_assert":
        item, context = declarations.parse_static_assert(parser), " after '_Static_assert'"
    elif token.kind == "asm":
        item, context = asm.parse_plain(parser), " after top-level asm block"
    elif token.kind in (IDENTIFIER, "[", "*", "(") or specifiers.starts_specifiers(parser, token):
        item, context = declarations.parse_declaration(parser), " after top level declarator"
    else:
        raise parser.fail(messages.EXPECTED, token.loc, "identifier or '('")
    if parser.token.kind == ";":
        return item
    last = item.decls[-1] if isinstance(item, Declaration) else None
    if isinstance(last, FunctionDecl) and last.body is not None:
        return item
    if isinstance(last, FunctionDecl) and not parser.token.flags & LINE_START:
        what = "function body after function declarator"
        raise parser.fail(messages.EXPECTED, parser.token.loc, what)
    parser.report_missing_semicolon(context)
    if not parser.token.flags & LINE_START:
        raise SyntaxFailure
    parser.insert_semicolon()
    return item
