"""The token cursor that the grammar's modules share, with its error recovery."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.basic import limits
from cfront.basic.messages import Message
from cfront.basic.source import NOWHERE, from_macro
from cfront.lex.tokens import END, IDENTIFIER, LINE_START, PRAGMA, PRAGMA_END, Token
from cfront.parser import messages
from cfront.sema.context import Sema

if TYPE_CHECKING:
    from collections.abc import Callable

_CLOSERS: Final = {"(": ")", "[": "]", "{": "}", "?": ":"}
_UNREAD: Final = Token("unread", "", NOWHERE, 0)


class SyntaxFailure(Exception):
    """Unwinds to the nearest place that can recover; the error has been reported."""


class Parser:
    """Keeps the tokens of the current file-scope declaration, for recovery and for the cache.

    A pragma can stand between any two tokens. It is held aside and takes effect when the token
    after it is consumed, by which time Sema is done with what came before.
    """

    def __init__(
        self,
        sema: Sema,
        read: Callable[[], list[Token]],
        obey: Callable[[Parser, list[Token]], None],
    ) -> None:
        self.sema: Final = sema
        self.read: Final = read
        self.obey: Final = obey
        self.tokens: list[Token] = []
        self.index = 0
        self.token = _UNREAD
        self.previous = _UNREAD
        self.held_pragmas: list[list[Token]] = []
        self.depth = 0

        self.errors_before_statement = 0

    def resume(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.index = 0
        self.token = tokens[0]

    def advance(self) -> Token:
        token = self.token
        if self.held_pragmas:
            self.obey_held_pragmas()
        self.previous = token
        self.index += 1
        if self.index >= len(self.tokens):
            self.tokens.extend(self.read())
        self.token = self.tokens[self.index]
        while self.token.kind == PRAGMA:
            self.held_pragmas.append(self.take_pragma())
            self.token = self._at(self.index)
        return token

    def advance_to_rest(self) -> None:
        """Consumes a file-scope declaration's last token without asking for more."""
        self.obey_held_pragmas()
        self.previous = self.token
        self.index += 1
        self.token = self.tokens[self.index] if self.index < len(self.tokens) else _UNREAD

    def take_pragma(self) -> list[Token]:
        """Gives the tokens after PRAGMA, PRAGMA_END included, and leaves `index` past them."""
        start = self.index + 1
        self.index = self._past_pragma(self.index)
        return self.tokens[start : self.index]

    def obey_held_pragmas(self) -> None:
        while self.held_pragmas:
            self.obey(self, self.held_pragmas.pop(0))

    def peek(self, distance: int = 1) -> Token:
        index = self.index
        for _ in range(distance):
            index += 1
            while self._at(index).kind == PRAGMA:
                index = self._past_pragma(index)
        return self._at(index)

    def past_parentheses(self, distance: int) -> int:
        """How far ahead the token after the parentheses that open `distance` ahead is."""
        index = self.index + distance
        depth = 0
        while True:
            kind = self._at(index).kind
            depth += (kind == "(") - (kind == ")")
            index += 1
            if depth <= 0 or kind == END:
                return index - self.index

    def accept(self, kind: str) -> bool:
        if self.token.kind != kind:
            return False
        self.advance()
        return True

    def expect(self, kind: str, context: str = "") -> Token:
        if self.token.kind != kind:
            what = "identifier" if kind == IDENTIFIER else f"'{kind}'"
            raise self.fail(messages.EXPECTED, self.token.loc, what + context)
        return self.advance()

    def close(self, opening: Token) -> Token:
        """Consumes the bracket that matches `opening`."""
        closer = _CLOSERS[opening.kind]
        if self.token.kind == closer:
            return self.advance()
        if self.token.kind == ";" and closer in ")]" and self.peek().kind == closer:
            self.sema.report(messages.UNEXPECTED_SEMICOLON, self.token.loc, closer)
            self.sema.diagnostics.fix(self.advance().loc, 1, "")
            return self.advance()
        self.report_unclosed(opening)
        raise SyntaxFailure

    def report_unclosed(self, opening: Token) -> None:
        if self.token.kind == END or not self._follows_error():
            self.sema.report(messages.EXPECTED, self.token.loc, f"'{_CLOSERS[opening.kind]}'")
            self.sema.report(messages.TO_MATCH, opening.loc, opening.kind)

    def _follows_error(self) -> bool:
        """After an unknown name, say, the rest of a statement seldom parses as it was meant."""
        sema = self.sema
        in_statement = sema.function is not None and sema.record is None
        return in_statement and sema.diagnostics.error_count > self.errors_before_statement

    def expect_semicolon(self, context: str) -> None:
        if self.token.kind == ";":
            self.advance()
        elif self.token.kind in (")", "]") and self.peek().kind == ";":
            self.sema.report(messages.EXTRANEOUS, self.token.loc, self.token.kind)
            self.sema.diagnostics.fix(self.token.loc, 1, "")
            self.advance()
            self.advance()
        else:
            if self.token.flags & LINE_START or not self._follows_error():
                self.report_missing_semicolon(context)
            if not self.token.flags & LINE_START and self.token.kind != "}":
                raise SyntaxFailure

    def report_missing_semicolon(self, context: str) -> None:
        loc = self.end_of_previous()
        self.sema.report(messages.EXPECTED, loc, "';'" + context)
        self.sema.diagnostics.fix(loc, 0, ";")

    def insert_semicolon(self) -> None:
        """Goes on as if the missing one had been there."""
        self.token = Token(";", ";", self.end_of_previous(), 0)
        self.tokens.insert(self.index, self.token)

    def end_of_previous(self) -> int:
        token = self.previous
        return token.loc if from_macro(token.loc) else token.loc + len(token.text)

    def fail(self, message: Message, loc: int, *values: object) -> SyntaxFailure:
        if self.token.kind == "<<" and self.token.flags & LINE_START and self.peek().kind == "<<":
            message = messages.CONFLICT_MARKER
        self.sema.report(message, loc, *values)
        return SyntaxFailure()

    def descend(self) -> None:
        """The caller takes one off `depth` when it is done; recovery restores it."""
        self.depth += 1
        if self.depth > limits.NESTING:
            self.sema.report(messages.TOO_DEEP, self.token.loc, limits.NESTING)

    def skip_statement(self, start: int) -> bool:
        """Skips to the last token of what began at `start`; false if the block ends first."""
        depth = 0
        for token in self.tokens[start : self.index]:
            depth = max(0, depth + (token.kind == "{") - (token.kind == "}"))
        while self.token.kind != END:
            kind = self.token.kind
            if depth == 0 and kind in (";", "}"):
                return kind == ";"
            depth += (kind == "{") - (kind == "}")
            if depth == 0 and kind == "}" and self.peek().flags & LINE_START:
                return True
            self.advance()
        return False

    def skip_parenthesized(self, opening_index: int) -> bool:
        """Skips past the `)` of the `(` at that index, unless a statement plainly starts first."""
        depth = 0
        for token in self.tokens[opening_index : self.index]:
            depth += (token.kind == "(") - (token.kind == ")")
        while depth > 0 and self.token.kind not in (END, ";", "{", "}"):
            depth += (self.token.kind == "(") - (self.token.kind == ")")
            self.advance()
        return depth == 0

    def _at(self, index: int) -> Token:
        while index >= len(self.tokens):
            self.tokens.extend(self.read())
        return self.tokens[index]

    def _past_pragma(self, index: int) -> int:
        while self._at(index).kind not in (PRAGMA_END, END):
            index += 1
        return index + 1


class Checkpoint:
    """What recovery must put back after a `SyntaxFailure` has unwound past its owners."""

    def __init__(self, parser: Parser) -> None:
        sema = parser.sema
        self._parser: Final = parser
        self._depth: Final = parser.depth
        self._scope: Final = sema.scopes.current
        self._record: Final = sema.record
        self._unevaluated: Final = sema.unevaluated
        self._function: Final = sema.function
        self._loops: Final = 0 if sema.function is None else sema.function.loop_depth
        self._switches: Final = 0 if sema.function is None else len(sema.function.switches)

    def restore(self) -> None:
        sema = self._parser.sema
        self._parser.depth = self._depth
        sema.scopes.current = self._scope
        sema.record = self._record
        sema.unevaluated = self._unevaluated
        sema.function = self._function
        if self._function is not None:
            self._function.loop_depth = self._loops
            del self._function.switches[self._switches :]


class TokenList:
    """A `read` for a parser that is given all its tokens at once."""

    def __init__(self, end_loc: int) -> None:
        self._end: Final = Token(END, "", end_loc, LINE_START)

    def read(self) -> list[Token]:
        return [self._end]
