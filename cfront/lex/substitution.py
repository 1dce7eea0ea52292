"""One use of a macro: its body with the arguments put in, and `#`, `##` and `__VA_OPT__` done."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.basic.source import VIA_ARGUMENT
from cfront.lex import messages
from cfront.lex.macros import OPTIONAL, PASTE, PLAIN, STRINGIZE, Definition
from cfront.lex.tokens import AFTER_SPACE, CHARACTER, LINE_START, SPACING, STRING, Token

if TYPE_CHECKING:
    from cfront.lex.expander import Expander

# How many characters of a pasted or stringized token count as one token against the limits.
_TOKEN_WIDTH: Final = 8


class Substitution:
    def __init__(
        self, expander: Expander, definition: Definition, name: Token, arguments: list[list[Token]]
    ) -> None:
        self._expander: Final = expander
        self._definition: Final = definition
        self._name: Final = name
        self._arguments: Final = arguments
        self._expanded: Final[list[list[Token] | None]] = [None] * len(arguments)
        self._origin: Final = expander.pp.sources.add_expansion(name.text, name.loc)

    def result(self) -> list[Token]:
        size = len(self._definition.body)
        self._expander.spend(size + 1)
        out = self._fill(0, size)
        if out:
            out[0] = _spaced(out[0], self._name.flags)
        return out

    def _fill(self, index: int, stop: int) -> list[Token]:
        body, roles, origin = self._definition.body, self._definition.roles, self._origin
        out: list[Token] = []
        operand_start = 0  # where the left operand of a `##` would start in `out`
        spacing = 0  # left by an empty argument
        while index < stop:
            token = body[index]
            role = roles[index]
            if role == PLAIN:
                operand_start = len(out)
                out.append(Token(token.kind, token.text, token.loc | origin, token.flags | spacing))
                spacing = 0
                index += 1
                continue
            start = index + 1 if role == PASTE else index
            while roles[start] == PASTE:
                start += 1
            end = self._operand_end(start)
            piece = self._operand(start, role == PASTE or (end < stop and roles[end] == PASTE))
            if role != PASTE:
                operand_start = len(out)
                spacing |= token.flags & AFTER_SPACE
            elif self._is_comma_before_rest(index) and len(out) > operand_start:
                # GNU: `, ## __VA_ARGS__` pastes nothing, and loses its comma if they are left out.
                if roles[start] == len(self._arguments):
                    out.pop()
                spacing = piece[0].flags & AFTER_SPACE if piece else 0
            elif piece and len(out) > operand_start and self._paste(out, piece[0], token):
                self._append(out, piece, 1)
                piece = []
            if piece:
                first = len(out)
                self._append(out, piece, 0)
                out[first] = _spaced(out[first], spacing)
                spacing = 0
            index = end
        return out

    def _append(self, out: list[Token], piece: list[Token], start: int) -> None:
        self._expander.spend(len(piece))
        out.extend(piece[start:] if start else piece)

    def _is_comma_before_rest(self, paste: int) -> bool:
        definition = self._definition
        return (
            definition.variadic
            and definition.body[paste - 1].kind == ","
            and definition.roles[paste + 1] == len(definition.parameters) - 1
        )

    def _operand_end(self, index: int) -> int:
        roles = self._definition.roles
        if roles[index] == STRINGIZE:
            index += 1
        return (self._definition.optional_ends[index] if roles[index] == OPTIONAL else index) + 1

    def _operand(self, index: int, unexpanded: bool) -> list[Token]:
        definition = self._definition
        role = definition.roles[index]
        if role >= len(self._arguments):
            return []
        if role >= 0:
            return _via_argument(self._arguments[role]) if unexpanded else self._expansion(role)
        token = definition.body[index]
        if role == PLAIN:
            return [Token(token.kind, token.text, token.loc | self._origin, token.flags)]
        if role == STRINGIZE:
            text = _stringize(self._operand(index + 1, True))
            self._expander.spend(len(text) // _TOKEN_WIDTH)
            return [Token(STRING, text, token.loc | self._origin, 0)]
        rest = len(definition.parameters) - 1
        if rest == len(self._arguments) or not self._expansion(rest):
            return []
        return self._fill(index + 2, definition.optional_ends[index])

    def _expansion(self, parameter: int) -> list[Token]:
        tokens = self._expanded[parameter]
        if tokens is None:
            tokens = _via_argument(self._expander.expand_argument(self._arguments[parameter]))
            self._expanded[parameter] = tokens
        return tokens

    def _paste(self, out: list[Token], right: Token, operator: Token) -> bool:
        left = out[-1]
        text = left.text + right.text
        loc = operator.loc | self._origin
        self._expander.spend(len(text) // _TOKEN_WIDTH)
        lexeme = self._expander.pp.lexer.single(text)
        if lexeme is None:
            self._expander.pp.report(messages.INVALID_PASTE, loc, text)
            return False
        out[-1] = Token(lexeme.kind, lexeme.text, loc, lexeme.flags | left.flags & SPACING)
        return True


def _spaced(token: Token, flags: int) -> Token:
    """The token with the spacing that `flags` has."""
    if token.flags & SPACING == flags & SPACING:
        return token
    return Token(token.kind, token.text, token.loc, token.flags & ~SPACING | flags & SPACING)


def _via_argument(tokens: list[Token]) -> list[Token]:
    return [
        token
        if token.loc & VIA_ARGUMENT
        else Token(token.kind, token.text, token.loc | VIA_ARGUMENT, token.flags & ~LINE_START)
        for token in tokens
    ]


def _stringize(tokens: list[Token]) -> str:
    parts: list[str] = []
    for token in tokens:
        if parts and token.flags & AFTER_SPACE:
            parts.append(" ")
        if token.kind in (STRING, CHARACTER) or '"' in token.text:
            parts.append(token.text.replace("\\", "\\\\").replace('"', '\\"'))
        else:
            parts.append(token.text)
    text = "".join(parts)
    if (len(text) - len(text.rstrip("\\"))) % 2:
        text = text[:-1]  # a lone backslash would escape the closing quote
    return f'"{text}"'
