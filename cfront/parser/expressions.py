"""Expressions, from the comma down to the postfix operators."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, Literal

from cfront.ast.declarations import TypeName
from cfront.ast.node import Expr
from cfront.lex.tokens import IDENTIFIER, Token
from cfront.parser import declarations, messages, primary, specifiers
from cfront.parser.cursor import Parser
from cfront.sema import jumps
from cfront.sema.expr import access, assignment, calls, casts, conditional, operators, queries
from cfront.sema.expr import primary as primary_rules

if TYPE_CHECKING:
    from cfront.ast.expressions import ArithmeticOperator, BinaryOperator

_LEVELS: Final[list[list[BinaryOperator]]] = [
    ["||"], ["&&"], ["|"], ["^"], ["&"], ["==", "!="], ["<", ">", "<=", ">="], ["<<", ">>"],
    ["+", "-"], ["*", "/", "%"],
]  # fmt: skip
# Each of these tables is keyed by the kind of a token.
_BINARY: Final[dict[str, tuple[int, BinaryOperator]]] = {
    each: (level, each) for level, listed in enumerate(_LEVELS, start=1) for each in listed
}
_ASSIGNMENTS: Final[dict[str, ArithmeticOperator | Literal[""]]] = {
    "=": "", "+=": "+", "-=": "-", "*=": "*", "/=": "/", "%=": "%", "&=": "&", "|=": "|",
    "^=": "^", "<<=": "<<", ">>=": ">>",
}  # fmt: skip
_PREFIXES: Final[dict[str, operators.PrefixOperator]] = {
    "+": "+", "-": "-", "~": "~", "!": "!", "&": "&", "*": "*", "__real__": "__real__",
    "__imag__": "__imag__",
}  # fmt: skip
_QUERIES: Final = frozenset(("sizeof", "_Countof", "_Alignof", "__alignof__"))
_POSTFIXES: Final = frozenset("( [ . -> ++ --".split())


def parse_expression(parser: Parser) -> Expr:
    """expression: assignment (',' assignment)*"""
    expr = parse_assignment(parser)
    while parser.token.kind == ",":
        loc = parser.advance().loc
        expr = operators.binary(parser.sema, loc, ",", expr, parse_assignment(parser))
    return expr


def parse_assignment(parser: Parser) -> Expr:
    """assignment: conditional (assignment-operator assignment)?"""
    target = parse_conditional(parser)
    if parser.token.kind not in _ASSIGNMENTS:
        return target
    operator = parser.advance()
    parser.descend()
    source = parse_assignment(parser)
    parser.depth -= 1
    return assignment.assign(parser.sema, operator.loc, _ASSIGNMENTS[operator.kind], target, source)


def parse_conditional(parser: Parser) -> Expr:
    """conditional: binary ('?' expression? ':' conditional)?"""
    expr = _parse_binary(parser, 1)
    if parser.token.kind != "?":
        return expr
    arms: list[tuple[int, Expr, Expr | None]] = []
    parser.descend()
    while parser.token.kind == "?":
        question = parser.advance()
        arms.append(
            (question.loc, expr, None if parser.token.kind == ":" else parse_expression(parser))
        )
        parser.close(question)
        expr = _parse_binary(parser, 1)
    parser.depth -= 1
    for loc, condition, if_true in reversed(arms):
        expr = conditional.conditional(parser.sema, loc, condition, if_true, expr)
    return expr


def _parse_binary(parser: Parser, lowest: int) -> Expr:
    left = _parse_unary(parser)
    while True:
        entry = _BINARY.get(parser.token.kind)
        if entry is None or entry[0] < lowest:
            return left
        loc = parser.advance().loc
        right = _parse_binary(parser, entry[0] + 1)
        left = operators.binary(parser.sema, loc, entry[1], left, right)


def _parse_unary(parser: Parser) -> Expr:
    """unary: prefix-operator unary | '(' type-name ')' unary | query | '&&' name | postfix"""
    sema = parser.sema
    token = parser.token
    kind = token.kind
    depth = parser.depth
    parser.descend()
    if kind == IDENTIFIER:
        expr = _parse_postfix(parser, primary.parse_name(parser))
    elif kind == "(":
        expr = _parse_cast_or_group(parser)
    elif kind in _PREFIXES:
        parser.advance()
        expr = operators.unary(sema, token.loc, _PREFIXES[kind], _parse_unary(parser))
    elif kind in _QUERIES:
        expr = _parse_query(parser)
    elif kind == "++" or kind == "--":
        parser.advance()
        expr = operators.increment(sema, token.loc, kind, _parse_unary(parser), True)
    elif kind == "&&":
        parser.advance()
        name = parser.expect(IDENTIFIER)
        expr = jumps.label_address(sema, token.loc, name.loc, name.text)
    elif parser.accept("__extension__"):
        expr = _parse_unary(parser)
    else:
        expr = _parse_postfix(parser, primary.parse_constant(parser))
    parser.depth = depth
    return expr


def _parse_cast_or_group(parser: Parser) -> Expr:
    opening = parser.advance()
    if not specifiers.starts_type_name(parser, parser.token):
        return _parse_postfix(parser, primary.parse_group(parser, opening))
    type_name = specifiers.parse_type_name(parser)
    parser.close(opening)
    if parser.token.kind == "{":
        return _parse_compound_literal(parser, opening, type_name)
    return casts.explicit_cast(parser.sema, opening.loc, type_name, _parse_unary(parser))


def _parse_compound_literal(parser: Parser, opening: Token, type_name: TypeName) -> Expr:
    braces = declarations.parse_braces(parser)
    literal = primary_rules.compound_literal(parser.sema, opening.loc, type_name, braces)
    return _parse_postfix(parser, literal)


def _parse_query(parser: Parser) -> Expr:
    """query: ('sizeof' | '_Countof' | '_Alignof') ('(' type-name ')' | unary)"""
    sema = parser.sema
    keyword = parser.advance()
    sema.unevaluated += 1
    operand: Expr | TypeName
    if parser.token.kind == "(" and specifiers.starts_type_name(parser, parser.peek()):
        opening = parser.advance()
        operand = type_name = specifiers.parse_type_name(parser)
        parser.close(opening)
        if parser.token.kind == "{":
            operand = _parse_compound_literal(parser, opening, type_name)
    elif specifiers.starts_type_name(parser, parser.token):
        raise parser.fail(messages.PARENTHESES_AROUND_TYPE, parser.end_of_previous(), keyword.text)
    else:
        operand = _parse_unary(parser)
    sema.unevaluated -= 1
    return queries.type_query(sema, keyword.loc, keyword.kind, operand)


def _parse_postfix(parser: Parser, expr: Expr) -> Expr:
    """postfix: primary ('(' arguments ')' | '[' index ']' | ('.' | '->') name | '++' | '--')*"""
    sema = parser.sema
    while parser.token.kind in _POSTFIXES:
        operator = parser.advance()
        kind = operator.kind
        if kind == "->" or kind == ".":
            name = parser.expect(IDENTIFIER)
            expr = access.member(sema, operator.loc, expr, name.text, name.loc, kind == "->")
        elif kind == "(":
            arguments: list[Expr] = []
            if parser.token.kind != ")":
                while not arguments or parser.accept(","):
                    arguments.append(parse_assignment(parser))
            expr = calls.call(sema, operator.loc, expr, arguments, parser.close(operator).loc)
        elif kind == "[":
            index = parse_expression(parser)
            parser.close(operator)
            expr = access.subscript(sema, operator.loc, expr, index)
        else:
            expr = operators.increment(sema, operator.loc, kind, expr, False)
        parser.descend()
    return expr
