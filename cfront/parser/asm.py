"""GNU `asm`: statements, file-scope blocks and symbol names."""

from __future__ import annotations

from cfront.ast.expressions import StringLiteral
from cfront.ast.statements import Asm, AsmOperand
from cfront.basic.source import decode
from cfront.lex.tokens import IDENTIFIER, STRING
from cfront.parser import expressions, messages, primary
from cfront.parser.cursor import Parser
from cfront.sema import asm as rules
from cfront.sema import jumps


def parse_label(parser: Parser) -> str:
    """asm-label: 'asm' '(' string ')'"""
    return decode(parse_plain(parser).template.data)


def parse_plain(parser: Parser) -> Asm:
    keyword = parser.advance()
    opening = parser.expect("(", " after 'asm'")
    asm = Asm(keyword.loc, _parse_text(parser))
    parser.close(opening)
    rules.check(parser.sema, asm)
    return asm


def parse_statement(parser: Parser) -> Asm:
    """asm: 'asm' qualifier* '(' string operands? operands? (':' clobbers)? (':' labels)? ')'"""
    sema = parser.sema
    keyword = parser.advance()
    qualifiers: list[str] = []
    while parser.token.kind in ("volatile", "inline", "goto"):
        if parser.token.kind in qualifiers:
            sema.report(messages.DUPLICATE_ASM_QUALIFIER, parser.token.loc, parser.token.kind)
        qualifiers.append(parser.advance().kind)
    if parser.token.kind != "(":
        what = "'volatile', 'inline', 'goto', or '('"
        raise parser.fail(messages.EXPECTED, parser.token.loc, what)
    opening = parser.advance()
    asm = Asm(keyword.loc, _parse_text(parser))
    asm.is_volatile = "volatile" in qualifiers
    asm.is_basic = parser.token.kind != ":"
    asm.outputs = _parse_operands(parser)
    asm.inputs = _parse_operands(parser)
    if parser.accept(":") and parser.token.kind == STRING:
        while not asm.clobbers or parser.accept(","):
            asm.clobbers.append(decode(_parse_text(parser).data))
    if "goto" in qualifiers:
        parser.expect(":")
        while not asm.labels or parser.accept(","):
            name = parser.expect(IDENTIFIER)
            asm.labels.append(jumps.jump_target(sema, keyword.loc, name.loc, name.text))
    parser.close(opening)
    rules.check(sema, asm)
    return asm


def _parse_text(parser: Parser) -> StringLiteral:
    if parser.token.kind == STRING and not parser.token.text.startswith('"'):
        raise parser.fail(messages.WIDE_ASM_STRING, parser.token.loc)
    return primary.parse_string(parser, " in 'asm'")


def _parse_operands(parser: Parser) -> list[AsmOperand]:
    """operands: ':' (('[' name ']')? string '(' expression ')' ','?)*"""
    operands: list[AsmOperand] = []
    if not parser.accept(":") or parser.token.kind not in (STRING, "["):
        return operands
    while not operands or parser.accept(","):
        name = ""
        if parser.token.kind == "[":
            bracket = parser.advance()
            name = parser.expect(IDENTIFIER).text
            parser.close(bracket)
        constraint = _parse_text(parser)
        opening = parser.expect("(", " after 'asm operand'")
        expr = expressions.parse_expression(parser)
        parser.close(opening)
        operands.append(AsmOperand(constraint.loc, name, decode(constraint.data), expr))
    return operands
