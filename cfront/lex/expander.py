"""Macro expansion: finds uses, reads their arguments and rescans what they give (C17 6.10.3)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.basic.source import EXPANSION_SHIFT
from cfront.lex import builtin_macros, limits, messages
from cfront.lex.macros import Definition, Macro
from cfront.lex.substitution import Substitution
from cfront.lex.tokens import PAINTED, SPACING, WORD, Token

if TYPE_CHECKING:
    from cfront.lex.preprocessor import Preprocessor

_BATCH: Final = 4096


class Frame:
    """Tokens that are being scanned: a macro's result, or, with no parent, the input itself."""

    def __init__(self, tokens: list[Token], parent: Frame | None, macro: Macro | None) -> None:
        self.tokens = tokens
        self.index = 0
        self.parent: Final = parent
        self.macro: Final = macro


def painted(token: Token) -> Token:
    return Token(token.kind, token.text, token.loc, token.flags | PAINTED)


class Expander:
    def __init__(self, pp: Preprocessor) -> None:
        self.pp: Final = pp
        self.text: Final = Frame([], None, None)  # the current run of a file's text
        self.in_condition = False  # `defined` is an operator
        self.argument_depth = 0
        # Where the innermost use that is written in a file ends, which is what `__LINE__` gives.
        self.use_end = 0
        self._frame = self.text
        self._spacing = 0  # left by a macro that gave nothing, for the next token
        self._spent = 0
        self._allowed = 0
        self._use_loc = 0

    def expand_text(self) -> list[Token]:
        """Expands a batch of `text`, and always finishes the macro use that it is in."""
        out: list[Token] = []
        self._scan(out)
        return out

    def expand_line(self, tokens: list[Token], is_condition: bool = False) -> list[Token]:
        """Expands tokens that stand alone, as a directive's or an argument's do."""
        frame, in_condition, spacing = self._frame, self.in_condition, self._spacing
        self._frame = Frame(tokens.copy(), None, None)
        self.in_condition, self._spacing = is_condition, 0
        if frame is self.text and not self.argument_depth and tokens:
            self._begin_use(tokens[0].loc)
        out: list[Token] = []
        self._scan(out)
        self._frame, self.in_condition, self._spacing = frame, in_condition, spacing
        return out

    def expand_argument(self, tokens: list[Token]) -> list[Token]:
        pp = self.pp
        for token in tokens:
            if token.flags & WORD and pp.macro(token.text) is not None:
                break
        else:
            return tokens
        if self.argument_depth == limits.ARGUMENT_DEPTH:
            self.pp.report(messages.ARGUMENTS_TOO_DEEP, self._use_loc, limits.ARGUMENT_DEPTH)
        self.argument_depth += 1
        result = self.expand_line(tokens)
        self.argument_depth -= 1
        return result

    def spend(self, tokens: int) -> None:
        """Counts work against the limits on expansion."""
        self._spent += tokens
        if self._spent > self._allowed:
            total = limits.TOTAL_EXPANSION_TOKENS
            limit = total if self._spent > total else limits.EXPANSION_TOKENS
            self.pp.report(messages.EXPANSION_TOO_LARGE, self._use_loc, limit)

    def peek(self) -> Token | None:
        """The next token, unexpanded. A directive or the end of a file hides what follows it."""
        while self._frame.index == len(self._frame.tokens):
            if not self._leave_frame(False):
                return None
        return self._frame.tokens[self._frame.index]

    def skip(self) -> None:
        """Consumes the token that `peek` gave."""
        self._frame.index += 1

    def read_arguments(self, name: Token, most: int) -> list[list[Token]] | None:
        """Reads from `(` to its `)`. Commas after the first `most` arguments do not separate."""
        self.skip()
        current: list[Token] = []
        arguments = [current]
        depth = 0
        while True:
            frame = self._frame
            tokens = frame.tokens
            for index in range(frame.index, len(tokens)):
                token = tokens[index]
                kind = token.kind
                if kind == "(":
                    depth += 1
                elif kind == ")":
                    if not depth:
                        self.spend(index - frame.index)
                        frame.index = index + 1
                        return arguments
                    depth -= 1
                elif kind == "," and not depth and len(arguments) != most:
                    current = []
                    arguments.append(current)
                    continue
                current.append(token)
            self.spend(len(tokens) - frame.index)
            frame.index = len(tokens)
            if frame.macro is not None:
                _paint_all(arguments, frame.macro.name)
            if not self._leave_frame(True):
                self.pp.report(messages.UNTERMINATED_INVOCATION, name.loc)
                return None

    def _begin_use(self, loc: int) -> None:
        self._use_loc = loc
        self._allowed = min(self._spent + limits.EXPANSION_TOKENS, limits.TOTAL_EXPANSION_TOKENS)

    def _leave_frame(self, cross_directives: bool) -> bool:
        """Moves on from a frame that is used up; false if nothing follows it."""
        frame = self._frame
        if frame.parent is None:
            return frame is self.text and self.pp.continue_text(cross_directives)
        if frame.macro is not None and frame.macro.parsed is not None:
            frame.macro.parsed.expanding = False
        self._frame = frame.parent
        return True

    def _scan(self, out: list[Token]) -> None:
        pp = self.pp
        in_condition = self.in_condition
        while True:
            frame = self._frame
            tokens = frame.tokens
            index = frame.index
            stop = len(tokens)
            if frame is self.text:
                stop = min(stop, index + _BATCH - len(out))
            if self._spacing and index < stop:
                token = tokens[index]
                tokens[index] = Token(
                    token.kind, token.text, token.loc, token.flags | self._spacing
                )
                self._spacing = 0
            macro: Macro | None = None
            while index < stop:
                token = tokens[index]
                index += 1
                if token.flags & WORD:
                    macro = pp.macro(token.text)
                    if macro is not None:
                        break
                    if in_condition and token.text == "defined":
                        macro = Macro("defined", 0, "")
                        break
                out.append(token)
            frame.index = index
            if macro is not None:
                if frame is self.text:
                    self._begin_use(token.loc)
                self._use(macro, token, out)
            elif frame.parent is None:
                return
            else:
                self._leave_frame(False)

    def _use(self, macro: Macro, name: Token, out: list[Token]) -> None:
        if name.flags & PAINTED:
            out.append(name)
            return
        if not macro.text:
            builtin_macros.expand(self.pp, name, out)
            return
        definition = macro.definition(self.pp.lexer)
        if definition.expanding:
            out.append(painted(name))
            return
        arguments: list[list[Token]] = []
        end = name.loc
        if definition.function_like:
            following = self.peek()
            if following is None or following.kind != "(":
                out.append(name)
                return
            found = self._arguments_for(macro, definition, name)
            if found is None:
                out.append(painted(name))
                return
            arguments = found
            end = self._frame.tokens[self._frame.index - 1].loc
        if end >> EXPANSION_SHIFT:
            end = self.use_end
        self.use_end = end
        result = Substitution(self, definition, name, arguments).result()
        self.use_end = end
        if result:
            definition.expanding = True
            self._frame = Frame(result, self._frame, macro)
        else:
            self._spacing = name.flags & SPACING

    def _arguments_for(
        self, macro: Macro, definition: Definition, name: Token
    ) -> list[list[Token]] | None:
        """One list for each parameter, but none for variable arguments that were left out."""
        count = len(definition.parameters)
        arguments = self.read_arguments(name, count if definition.variadic else 0)
        if arguments is not None:
            if len(arguments) == 1 and not arguments[0] and count == int(definition.variadic):
                # Strict C reads `F()` as one empty argument, so `, ## __VA_ARGS__` keeps its comma.
                return arguments if count and not self.pp.options.gnu else []
            if count - definition.variadic <= len(arguments) <= count:
                return arguments
            closing = self._frame.tokens[self._frame.index - 1]
            if len(arguments) < count:
                self.pp.report(messages.TOO_FEW_ARGUMENTS, closing.loc)
            else:
                self.pp.report(messages.TOO_MANY_ARGUMENTS, (arguments[count] or [closing])[0].loc)
        self.pp.report(messages.DEFINED_HERE, macro.loc, macro.name)
        return None


def _paint_all(arguments: list[list[Token]], name: str) -> None:
    """A macro's name that was read inside its own expansion stays unexpanded after that ends."""
    for tokens in arguments:
        for index, token in enumerate(tokens):
            if token.text == name:
                tokens[index] = painted(token)
