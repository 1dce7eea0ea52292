"""The value of the expression in `#if`, computed in 64 bits (C17 6.10.1)."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Final

from cfront.basic.messages import IMPLICITLY_UNSIGNED, Message
from cfront.lex import limits, messages
from cfront.lex.literals import IntegerValue, read_character, read_number
from cfront.lex.tokens import CHARACTER, END, NUMBER, WORD, Token

if TYPE_CHECKING:
    from collections.abc import Callable

    from cfront.lex.preprocessor import Preprocessor

_LEVELS: Final = (
    ",",
    "?",
    "||",
    "&&",
    "|",
    "^",
    "&",
    "== !=",
    "< > <= >=",
    "<< >>",
    "+ -",
    "* / %",
)
_PRECEDENCE: Final = {kind: rank for rank, level in enumerate(_LEVELS) for kind in level.split()}
_ARITHMETIC: Final[dict[str, Callable[[int, int], int]]] = {
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}
_COMPARISONS: Final[dict[str, Callable[[int, int], bool]]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_MODULUS: Final = 1 << 64


class _InvalidError(Exception):
    """The expression is malformed, which has been reported."""


class _Value:
    def __init__(self, number: int, unsigned: bool = False) -> None:
        number %= _MODULUS
        self.number: Final = number if unsigned or number < _MODULUS // 2 else number - _MODULUS
        self.unsigned: Final = unsigned


def evaluate(pp: Preprocessor, tokens: list[Token], end_loc: int) -> int:
    """Expands and evaluates `tokens`; an invalid expression is reported and gives 0."""
    errors = pp.diagnostics.error_count
    tokens = pp.expander.expand_line(tokens, True)
    if pp.diagnostics.error_count != errors:
        return 0
    try:
        return _Evaluator(pp, [*tokens, Token(END, "", end_loc, 0)]).whole()
    except _InvalidError:
        return 0


class _Evaluator:
    """`live` is false in an operand that `&&`, `||` or `?:` does not evaluate."""

    def __init__(self, pp: Preprocessor, tokens: list[Token]) -> None:
        self._pp: Final = pp
        self._tokens: Final = tokens
        self._index = 0

    def whole(self) -> int:
        value = self._expression(_PRECEDENCE["?"], True, 0)
        token = self._take()
        if token.kind != END:
            raise self._invalid(messages.EXPECTED_END, token)
        return value.number

    def _take(self) -> Token:
        self._index += 1
        return self._tokens[self._index - 1]

    def _invalid(self, message: Message, token: Token, word: str = "") -> _InvalidError:
        self._pp.report(message, token.loc, word)
        return _InvalidError()

    def _close(self, kind: str, message: Message, opening: Token) -> None:
        token = self._take()
        if token.kind != kind:
            self._pp.report(message, token.loc, kind)
            raise self._invalid(messages.TO_MATCH, opening, opening.text)

    def _expression(self, weakest: int, live: bool, depth: int) -> _Value:
        left = self._operand(live, depth + 1)
        while True:
            token = self._tokens[self._index]
            kind = token.kind
            rank = _PRECEDENCE.get(kind, -1)
            if rank < 0 and kind not in (END, ")", ":"):
                raise self._invalid(messages.BAD_OPERATOR, token)
            if rank < weakest:
                return left
            self._index += 1
            true = left.number != 0
            if kind == "?":
                first = self._expression(0, live and true, depth + 1)
                self._close(":", messages.EXPECTED, token)
                second = self._expression(rank, live and not true, depth + 1)
                left = _Value((first if true else second).number, first.unsigned or second.unsigned)
            elif kind in ("&&", "||"):
                decided = true == (kind == "||")
                right = self._expression(rank + 1, live and not decided, depth)
                left = _Value(int(true if decided else right.number != 0))
            else:
                left = self._binary(token, left, self._expression(rank + 1, live, depth), live)

    def _binary(self, token: Token, left: _Value, right: _Value, live: bool) -> _Value:
        kind = token.kind
        if kind == ",":
            return right
        if kind == "<<":
            return _Value(left.number << min(right.number % _MODULUS, 64), left.unsigned)
        if kind == ">>":
            return _Value(left.number >> min(right.number % _MODULUS, 63), left.unsigned)
        unsigned = left.unsigned or right.unsigned
        a, b = _Value(left.number, unsigned).number, _Value(right.number, unsigned).number
        if kind in _COMPARISONS:
            return _Value(int(_COMPARISONS[kind](a, b)))
        if kind in _ARITHMETIC:
            return _Value(_ARITHMETIC[kind](a, b), unsigned)
        if not b:
            if live:
                what = "division" if kind == "/" else "remainder"
                raise self._invalid(messages.BY_ZERO, token, what)
            return _Value(0, unsigned)
        quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
        return _Value(quotient if kind == "/" else a - quotient * b, unsigned)

    def _operand(self, live: bool, depth: int) -> _Value:
        token = self._take()
        kind = token.kind
        pp = self._pp
        if depth > limits.CONDITION_DEPTH:
            pp.report(messages.CONDITION_TOO_DEEP, token.loc, limits.CONDITION_DEPTH)
        if kind == NUMBER:
            return self._number(token, live)
        if kind == CHARACTER:
            prefix, number = read_character(token, pp.diagnostics, pp.options.unsigned_char)
            return _Value(number, prefix != "L" and (bool(prefix) or pp.options.unsigned_char))
        if kind in ("true", "false"):
            return _Value(int(kind == "true"))
        if token.flags & WORD:
            if live:
                pp.report(messages.UNDEFINED_IS_ZERO, token.loc, token.text)
            if self._tokens[self._index].kind == "(":
                raise self._invalid(messages.UNDEFINED_FUNCTION_MACRO, token, token.text)
            return _Value(0)
        if kind == "(":
            value = self._expression(0, live, depth)
            self._close(")", messages.EXPECTED_CLOSING, token)
            return value
        if kind not in ("!", "+", "-", "~"):
            missing = kind in (END, ")")
            raise self._invalid(messages.EXPECTED_VALUE if missing else messages.BAD_OPERAND, token)
        value = self._operand(live, depth + 1)
        number = value.number
        if kind == "!":
            return _Value(int(not number))
        return _Value(
            number if kind == "+" else -number if kind == "-" else ~number, value.unsigned
        )

    def _number(self, token: Token, live: bool) -> _Value:
        literal = read_number(token, self._pp.diagnostics)
        if literal is None:
            raise _InvalidError
        if not isinstance(literal, IntegerValue):
            raise self._invalid(messages.FLOAT_IN_CONDITION, token)
        large = literal.value >= _MODULUS // 2
        if live and large and literal.decimal and not literal.unsigned:
            self._pp.report(IMPLICITLY_UNSIGNED, token.loc)
        return _Value(literal.value, literal.unsigned or large)
