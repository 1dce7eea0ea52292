"""Declaration specifiers and type names."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import TypedefDecl, TypeName
from cfront.ast.node import Expr
from cfront.lex.tokens import IDENTIFIER, LINE_START, Token
from cfront.parser import attributes, declarators, expressions, messages, tags
from cfront.parser.cursor import Parser
from cfront.sema import declarators as declarator_rules
from cfront.sema import specifiers as rules
from cfront.sema.expr import availability
from cfront.sema.syntax import Attributes, ParsedSpecifiers

_TYPE_WORDS: Final = frozenset(
    "void char short int long float double signed unsigned _Bool _Complex __int128 __auto_type "
    "const volatile restrict".split()
)
_DECLARATION_WORDS: Final = frozenset(
    "typedef extern static auto register inline _Noreturn _Thread_local constexpr".split()
)
_PLAIN_WORDS: Final = _TYPE_WORDS | _DECLARATION_WORDS
_TYPE_STARTS: Final = _TYPE_WORDS | frozenset(
    "struct union enum typeof typeof_unqual _Atomic _BitInt _Alignas __attribute__".split()
)
_DECLARATION_STARTS: Final = _TYPE_STARTS | _DECLARATION_WORDS


def starts_type_name(parser: Parser, token: Token) -> bool:
    if token.kind == IDENTIFIER:
        return isinstance(parser.sema.lookup(token.text), TypedefDecl)
    return token.kind in _TYPE_STARTS


def starts_specifiers(parser: Parser, token: Token) -> bool:
    return token.kind in _DECLARATION_STARTS or starts_type_name(parser, token)


def parse_specifiers(
    parser: Parser, leading: Attributes = (), type_is_due: bool = False
) -> ParsedSpecifiers:
    """specifiers: (keyword | tag-specifier | typedef-name | typeof | alignas | attributes)*

    With `type_is_due`, an unknown name that stands first must be meant as a type.
    """
    sema = parser.sema
    specifiers = ParsedSpecifiers(parser.token.loc)
    specifiers.attributes = leading
    while True:
        token = parser.token
        kind = token.kind
        if kind == IDENTIFIER:
            if specifiers.has_type or not _parse_typedef_name(parser, specifiers, type_is_due):
                break
        elif kind in _PLAIN_WORDS:
            rules.add_keyword(sema, specifiers, kind, parser.advance().loc)
        elif kind == "struct" or kind == "union" or kind == "enum":
            tags.parse_tag(parser, specifiers)
        elif attributes.starts_attribute(parser):
            specifiers.attributes += attributes.parse_attributes(parser)
        elif not _parse_rare_specifier(parser, specifiers):
            break
    # Attributes with nothing after them but `;` declare nothing, not even an `int`.
    if specifiers.base or specifiers.words or parser.token.kind != ";":
        rules.finish(sema, specifiers, parser.token.loc)
    return specifiers


def parse_type_name(parser: Parser) -> TypeName:
    """type-name: specifiers abstract-declarator"""
    token = parser.token
    if token.kind != IDENTIFIER and not starts_specifiers(parser, token):
        raise parser.fail(messages.EXPECTED, token.loc, "a type")
    parser.descend()
    specifiers = parse_specifiers(parser, type_is_due=True)
    declarator = declarators.parse_declarator(parser, declarators.ABSTRACT)
    parser.depth -= 1
    rules.refuse_storage(parser.sema, specifiers)
    return declarator_rules.type_name(parser.sema, specifiers, declarator)


def parse_type_or_expression(parser: Parser) -> Expr | TypeName:
    """'(' (type-name | expression) ')'"""
    opening = parser.expect("(", f" after '{parser.previous.text}'")
    is_type = starts_type_name(parser, parser.token)
    operand = parse_type_name(parser) if is_type else expressions.parse_expression(parser)
    parser.close(opening)
    return operand


def _parse_typedef_name(parser: Parser, specifiers: ParsedSpecifiers, type_is_due: bool) -> bool:
    sema = parser.sema
    token = parser.token
    decl = sema.lookup(token.text)
    if isinstance(decl, TypedefDecl):
        decl.referenced = True
        if decl.own_attributes:
            availability.check_availability(sema, decl, token.loc)
        type = decl.named_type
        rules.set_base(sema, specifiers, rules.TYPEDEF_NAME, type, token.loc)
    elif type_is_due or _is_meant_as_type(parser, specifiers):
        _parse_unknown_type(parser, specifiers)
        return True
    else:
        return False
    specifiers.words.append(token.text)
    parser.advance()
    return True


def _parse_unknown_type(parser: Parser, specifiers: ParsedSpecifiers) -> None:
    sema = parser.sema
    token = parser.token
    is_first = not specifiers.words
    if is_first and sema.record is not None and not _is_meant_as_type(parser, specifiers):
        raise parser.fail(messages.SPECIFIER_REQUIRED, token.loc)
    starts_statement = is_first and sema.function is not None and sema.record is None
    starts_statement = starts_statement and not sema.scopes.current.is_prototype
    guessed = rules.unknown_type_name(sema, token.text, token.loc, starts_statement)
    rules.set_base(sema, specifiers, rules.TYPEDEF_NAME, guessed, token.loc)
    specifiers.words.append(parser.advance().text)
    # The unknown name stood for a macro or a keyword, and the type itself comes next.
    if parser.token.kind == IDENTIFIER and parser.peek().kind in (IDENTIFIER, "*"):
        parser.advance()


def _is_meant_as_type(parser: Parser, specifiers: ParsedSpecifiers) -> bool:
    """Of an unknown name, which is otherwise a declarator whose type was left out."""
    following = parser.peek()
    if following.kind == "(":
        return parser.peek(2).kind == "*"
    if following.kind == "__attribute__":
        return not specifiers.words and not following.flags & LINE_START
    return following.kind not in (";", ",", "=", "[", ")", ":", "asm", "{")


def _parse_rare_specifier(parser: Parser, specifiers: ParsedSpecifiers) -> bool:
    sema = parser.sema
    token = parser.token
    kind = token.kind
    if kind not in ("typeof", "typeof_unqual", "_Atomic", "_BitInt", "_Alignas"):
        return parser.accept("__extension__") or parser.accept("_Nullable")
    parser.advance()
    if kind == "_Alignas":
        specifiers.alignments += (parse_type_or_expression(parser),)
    elif kind == "_BitInt":
        opening = parser.expect("(")
        specifiers.bits = rules.bit_int_width(sema, expressions.parse_conditional(parser))
        parser.close(opening)
        rules.add_keyword(sema, specifiers, kind, token.loc)
    elif kind != "_Atomic":
        sema.unevaluated += 1
        operand = parse_type_or_expression(parser)
        sema.unevaluated -= 1
        type = rules.type_of(sema, operand, kind == "typeof")
        rules.set_base(sema, specifiers, "typeof", type, token.loc)
    elif parser.token.kind == "(":
        opening = parser.advance()
        type = rules.atomic(sema, parse_type_name(parser).type, token.loc)
        parser.close(opening)
        rules.set_base(sema, specifiers, kind, type, token.loc)
    else:
        rules.add_keyword(sema, specifiers, kind, token.loc)
    return True
