"""Primary expressions: names, constants, groups, `_Generic` and the builtins that take types."""

from __future__ import annotations

from cfront.ast.builtins import Builtin, find_builtin
from cfront.ast.declarations import TypedefDecl, TypeName, VarDecl
from cfront.ast.expressions import Designator, ErrorExpr, Paren, StringLiteral
from cfront.ast.node import Expr
from cfront.lex import literals
from cfront.lex.tokens import CHARACTER, IDENTIFIER, NUMBER, STRING, Token
from cfront.parser import declarations, expressions, messages, specifiers, statements
from cfront.parser.cursor import Parser
from cfront.sema import messages as sema_messages
from cfront.sema.expr import builtins, queries
from cfront.sema.expr import primary as rules
from cfront.sema.scopes import Guard


def parse_name(parser: Parser) -> Expr:
    sema = parser.sema
    token = parser.token
    decl = sema.lookup(token.text)
    if isinstance(decl, TypedefDecl):
        raise parser.fail(messages.TYPE_NAME_IN_EXPRESSION, token.loc, token.text)
    parser.advance()
    is_callee = parser.token.kind == "("
    if isinstance(decl, VarDecl) and sema.function is not None:
        mentions = sema.function.mentions
        mentions[decl] = mentions.get(decl, 0) + 1
    elif decl is None and is_callee:
        builtin = find_builtin(token.text, sema.target)
        if builtin is not None:
            return _parse_builtin_call(parser, token, builtin)
    return rules.identifier(sema, token.loc, token.text, is_callee)


def parse_constant(parser: Parser) -> Expr:
    """Every primary expression that starts with neither a name nor `(`."""
    sema = parser.sema
    token = parser.token
    kind = token.kind
    if kind == NUMBER:
        return _number(parser, parser.advance())
    if kind == STRING:
        return parse_string(parser)
    if kind == CHARACTER:
        parser.advance()
        prefix, value = literals.read_character(token, sema.diagnostics, not sema.char.signed)
        return rules.character_literal(sema, token.loc, token.text, prefix, value)
    if kind in ("true", "false", "nullptr"):
        return rules.keyword_constant(sema, parser.advance().loc, kind)
    if kind == "_Generic":
        return _parse_generic(parser)
    raise parser.fail(messages.EXPECTED, token.loc, "expression")


def parse_string(parser: Parser, context: str = "") -> StringLiteral:
    sema = parser.sema
    pieces: list[Token] = []
    while parser.token.kind == STRING:
        pieces.append(parser.advance())
    if not pieces:
        raise parser.fail(messages.EXPECTED, parser.token.loc, "string literal" + context)
    prefix, data = literals.read_string(pieces, sema.diagnostics, sema.target.big_endian)
    return rules.string_literal(sema, pieces[0].loc, [piece.text for piece in pieces], prefix, data)


def parse_group(parser: Parser, opening: Token) -> Expr:
    """group: '(' (expression | block) ')'"""
    sema = parser.sema
    if parser.token.kind != "{":
        inner = expressions.parse_expression(parser)
        parser.close(opening)
        return Paren(opening.loc, inner)
    if sema.function is None:
        raise parser.fail(sema_messages.STATEMENT_EXPRESSION_AT_FILE_SCOPE, opening.loc)
    record, sema.record = sema.record, None
    scope = sema.scopes.enter()
    scope.guard = Guard(scope.guard, sema_messages.ENTERS_STATEMENT_EXPRESSION, opening.loc)
    block = statements.parse_block_contents(parser, gives_value=True)
    sema.scopes.leave(scope)
    sema.record = record
    expr = rules.statement_expression(sema, opening.loc, block)
    parser.advance()
    parser.close(opening)
    return expr


def _number(parser: Parser, token: Token) -> Expr:
    sema = parser.sema
    read = literals.read_number(token, sema.diagnostics)
    if isinstance(read, literals.IntegerValue):
        return rules.integer_literal(
            sema,
            token.loc,
            token.text,
            read.value,
            read.decimal,
            read.unsigned,
            read.longs,
            read.bit_precise,
        )
    if read is None:
        return ErrorExpr(token.loc)
    return rules.float_literal(sema, token.loc, token.text, read.number, read.suffix)


def _parse_argument(parser: Parser) -> Expr | TypeName:
    if specifiers.starts_type_name(parser, parser.token):
        return specifiers.parse_type_name(parser)
    return expressions.parse_assignment(parser)


def _parse_builtin_call(parser: Parser, name: Token, builtin: Builtin) -> Expr:
    """builtin-call: name '(' ((type-name | assignment) ','?)* ')'"""
    opening = parser.advance()
    if name.text == "__builtin_offsetof":
        return _parse_offsetof(parser, name, opening)
    arguments: list[Expr | TypeName] = []
    if parser.token.kind != ")":
        while not arguments or parser.accept(","):
            arguments.append(_parse_argument(parser))
    closing = parser.close(opening)
    return builtins.builtin_call(parser.sema, name.loc, builtin, name.text, arguments, closing.loc)


def _parse_offsetof(parser: Parser, keyword: Token, opening: Token) -> Expr:
    """offsetof: '__builtin_offsetof' '(' type-name ',' name designators ')'"""
    record = specifiers.parse_type_name(parser)
    parser.expect(",")
    name = parser.expect(IDENTIFIER)
    path = [Designator(name.loc, name.text)]
    declarations.parse_designators(parser, path)
    parser.close(opening)
    return queries.offset_of(parser.sema, keyword.loc, record, path)


def _parse_generic(parser: Parser) -> Expr:
    """generic: '_Generic' '(' argument (',' (type-name | 'default') ':' assignment)+ ')'"""
    sema = parser.sema
    keyword = parser.advance()
    opening = parser.expect("(")
    sema.unevaluated += 1
    control = _parse_argument(parser)
    sema.unevaluated -= 1
    associations: list[tuple[TypeName | None, Expr]] = []
    has_default = False
    parser.expect(",")
    while not associations or parser.accept(","):
        is_default = parser.token.kind == "default"
        if is_default and has_default:
            raise parser.fail(messages.DUPLICATE_DEFAULT_ASSOCIATION, parser.token.loc)
        has_default = has_default or is_default
        type_name = None if parser.accept("default") else specifiers.parse_type_name(parser)
        parser.expect(":")
        associations.append((type_name, expressions.parse_assignment(parser)))
    parser.close(opening)
    return rules.generic_selection(sema, keyword.loc, control, associations)
