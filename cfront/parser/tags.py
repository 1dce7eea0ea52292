"""Struct, union and enum specifiers."""

from __future__ import annotations

from cfront.ast.declarations import Declaration, EnumDecl, RecordDecl, TagDecl, TypeName
from cfront.ast.node import Decl, Expr, Stmt
from cfront.ast.types import ERROR
from cfront.lex.tokens import END, IDENTIFIER
from cfront.parser import attributes, declarations, declarators, expressions, messages, specifiers
from cfront.parser.cursor import Checkpoint, Parser, SyntaxFailure
from cfront.sema import enums, records, tags
from cfront.sema import specifiers as rules
from cfront.sema.syntax import Attributes, Declarator, ParsedSpecifiers


def parse_tag(parser: Parser, outer: ParsedSpecifiers) -> None:
    """tag-specifier: ('struct' | 'union' | 'enum') attributes name? (':' type-name)? body?"""
    sema = parser.sema
    keyword = parser.advance()
    written = attributes.parse_attributes(parser)
    name, loc = "", keyword.loc
    if parser.token.kind == IDENTIFIER:
        token = parser.advance()
        name, loc = token.text, token.loc
    base = _parse_enum_base(parser) if keyword.kind == "enum" else None
    if parser.token.kind == "{":
        tag = tags.open_definition(sema, loc, keyword.kind, name, written)
    elif name:
        stands_alone = parser.token.kind == ";" and sema.record is None
        tag = tags.mention(sema, loc, keyword.kind, name, written, stands_alone)
    else:
        if keyword.kind == "enum":
            raise parser.fail(messages.EXPECTED, parser.token.loc, "identifier or '{'")
        raise parser.fail(messages.ANONYMOUS_WITHOUT_BODY, keyword.loc, keyword.kind)
    if base is not None and isinstance(tag, EnumDecl):
        enums.fix_type(sema, tag, base)
    if parser.token.kind == "{":
        outer.defines_tag = True
        tag = _parse_body(parser, tag)
    outer.tag, outer.tag_loc, outer.tag_attributes = tag, loc, tag.own_attributes
    rules.set_base(sema, outer, keyword.kind, ERROR if tag.invalid else tag.type, keyword.loc)


def _parse_enum_base(parser: Parser) -> TypeName | None:
    if parser.token.kind != ":" or not specifiers.starts_type_name(parser, parser.peek()):
        return None
    parser.advance()
    base = specifiers.parse_specifiers(parser)
    return TypeName(base, base.type)


def _parse_body(parser: Parser, tag: TagDecl) -> TagDecl:
    parser.descend()
    opening = parser.advance()
    if isinstance(tag, RecordDecl):
        records.open_body(parser.sema, tag)
        _parse_members(parser, tag)
        parser.close(opening)
        tag = records.close_body(parser.sema, tag, _parse_trailing_attributes(parser))
    else:
        assert isinstance(tag, EnumDecl)
        _parse_enumerators(parser, tag)
        closing = parser.close(opening)
        tag = enums.close_body(parser.sema, tag, _parse_trailing_attributes(parser), closing.loc)
    parser.depth -= 1
    if parser.token.kind != ";" and _starts_another_declaration(parser):
        parser.report_missing_semicolon(f" after {tag.keyword}")
        parser.insert_semicolon()
    return tag


def _starts_another_declaration(parser: Parser) -> bool:
    distance = 0
    while parser.peek(distance).kind in ("static", "extern", "typedef", "inline", "const"):
        distance += 1
    token = parser.peek(distance)
    if token.kind != IDENTIFIER:
        return token.kind in (
            END,
            "struct",
            "union",
            "enum",
            "void",
            "char",
            "int",
            "long",
            "unsigned",
        )
    if parser.peek(distance + 1).kind not in (IDENTIFIER, "*"):
        return False
    return specifiers.starts_type_name(parser, token)


def _parse_trailing_attributes(parser: Parser) -> Attributes:
    return attributes.parse_attributes(parser) if parser.token.kind == "__attribute__" else ()


def _parse_members(parser: Parser, record: RecordDecl) -> None:
    checkpoint = Checkpoint(parser)
    members = record.body.members
    while parser.token.kind != "}" and parser.token.kind != END:
        if parser.accept(";"):
            continue
        start = parser.index
        try:
            members.append(_parse_member(parser, record))
        except SyntaxFailure:
            checkpoint.restore()
            if parser.skip_statement(start):
                parser.advance()


def _parse_member(parser: Parser, record: RecordDecl) -> Stmt:
    """member: static-assert ';' | specifiers (member-declarator (',' member-declarator)*)? ';'"""
    sema = parser.sema
    if parser.token.kind == "_Static_assert":
        assertion = declarations.parse_static_assert(parser)
        parser.expect_semicolon(" after '_Static_assert'")
        return assertion
    token = parser.token
    may_start = token.kind in (IDENTIFIER, "__extension__", "[")
    if not may_start and not specifiers.starts_specifiers(parser, token):
        raise parser.fail(messages.SPECIFIER_REQUIRED, token.loc)
    shared = specifiers.parse_specifiers(parser, type_is_due=True)
    if shared.words:
        rules.refuse_storage(sema, shared)
    fields: list[Decl] = []
    if parser.token.kind == ";":
        unnamed = records.add_unnamed_member(sema, record, shared)
        fields = [] if unnamed is None else [unnamed]
    else:
        fields.append(_parse_field(parser, record, shared))
        while parser.accept(","):
            fields.append(_parse_field(parser, record, shared))
    if parser.token.kind == "}":
        sema.report(messages.MISSING_LAST_SEMICOLON, parser.end_of_previous())
    else:
        parser.expect_semicolon(" at end of declaration list")
    return Declaration(shared, fields)


def _parse_field(parser: Parser, record: RecordDecl, shared: ParsedSpecifiers) -> Decl:
    """member-declarator: attributes (declarator | declarator? ':' width) attributes"""
    before = attributes.parse_attributes(parser)
    if parser.token.kind == ":":
        declarator = Declarator(parser.token.loc)
    else:
        declarator = declarators.parse_declarator(parser, declarators.MEMBER)
    declarator.attributes = before + declarator.attributes
    width: Expr | None = None
    if parser.token.kind != ";":
        declarator.attributes += attributes.parse_attributes(parser)
        width = expressions.parse_conditional(parser) if parser.accept(":") else None
        declarator.attributes += attributes.parse_attributes(parser)
    return records.add_member(parser.sema, record, shared, declarator, width)


def _parse_enumerators(parser: Parser, enum: EnumDecl) -> None:
    """enumerators: (name attributes ('=' constant-expression)? ','?)*"""
    checkpoint = Checkpoint(parser)
    while parser.token.kind != "}" and parser.token.kind != END:
        try:
            name = parser.expect(IDENTIFIER)
            written = attributes.parse_attributes(parser)
            value = expressions.parse_conditional(parser) if parser.accept("=") else None
            enums.add_enumerator(parser.sema, enum, name.loc, name.text, value, written)
            if parser.token.kind == IDENTIFIER:
                parser.sema.report(messages.MISSING_ENUM_COMMA, parser.end_of_previous())
                parser.sema.diagnostics.fix(parser.end_of_previous(), 0, ",")
            elif parser.token.kind != "}" and not parser.accept(","):
                what = (
                    "'}' or ','"
                    if value
                    else "'= constant-expression' or end of enumerator definition"
                )
                raise parser.fail(messages.EXPECTED, parser.token.loc, what)
        except SyntaxFailure:
            checkpoint.restore()
            while parser.token.kind not in ("}", END) and parser.advance().kind != ",":
                pass
