"""Text to tokens.

A regex says where a token ends, but the usual ones are plain to see without it. A file repeats its
spellings over and over, so each distinct one is analysed once, into a `Lexeme`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options
from cfront.basic.patterns import Regex
from cfront.basic.source import is_raw_byte
from cfront.lex import messages
from cfront.lex.keywords import fixed_kinds
from cfront.lex.tokens import (
    AFTER_SPACE,
    CHARACTER,
    IDENTIFIER,
    NUMBER,
    SPACING,
    STRING,
    WORD,
    Token,
)

if TYPE_CHECKING:
    from re import Match

SPLICE: Final = r"\\[ \t]*\n"

# Letters, digits, `_`, `$` and all beyond ASCII. A negated class compiles far faster.
_WORD_PART: Final = r"[^\0-#%-/:-@\[-^`{-\x7f]"
_UCN: Final = r"\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}"
_LEXEMES_KEPT: Final = 1 << 16


def _token_pattern(c23: bool) -> str:
    separator = r"|'\w" if c23 else ""
    return (
        rf"\.?[0-9](?:[eEpP][+-]|{_WORD_PART}|\.{separator})*"
        r'|(?:u8|[uUL])?"[^"\\\n]*+(?:\\.[^"\\\n]*+)*"?'
        rf"|(?:{'u8|' * c23}[uUL])?'(?:[^'\\\n]|\\.)*'?"
        rf"|(?:{_WORD_PART}|{_UCN})+"
        r"|/\*(?s:.*)|->|\+\+|--|&&|\|\||##|<<=?|>>=?|\.\.\.|%:%:|<[:%]|[:%]>|%:"
        r"|[-+*/%&|^<>=!]=|."
    )


_TOKEN: Final = Regex(_token_pattern(False))
_C23_TOKEN: Final = Regex(_token_pattern(True))
_SPLICES: Final = Regex(SPLICE)
_UCNS: Final = Regex(_UCN)


def replace_trigraphs(data: bytes, options: Options) -> bytes:
    """Only strict C before C23 has them."""
    if not options.gnu and options.standard < 2023 and b"??" in data:
        for written, meant in zip(b"=/'()!<>-", b"#\\^[]|{}~", strict=True):
            data = data.replace(b"??" + bytes([written]), bytes([meant]))
    return data


def remove_splices(text: str) -> str:
    if "\\" not in text:
        return text
    joined = text.replace("\\\n", "")
    return _SPLICES.compiled.sub("", text) if "\\" in joined else joined


def code_at(text: str, at: int) -> int:
    """-1 past the end. Compiled, numbers are compared far faster than strings."""
    return ord(text[at]) if at < len(text) else -1


def is_space(code: int) -> bool:
    """A newline is one, and so is NUL."""
    return code == ord(" ") or ord("\t") <= code <= ord("\f") or code == 0


def word_end(text: str, at: int) -> int:
    size = len(text)
    while at < size:
        code = ord(text[at])
        if not (
            ord("a") <= code <= ord("z")
            or code == ord("_")
            or ord("A") <= code <= ord("Z")
            or ord("0") <= code <= ord("9")
            or code == ord("$")
            or code > 127
        ):
            break
        at += 1
    return at


def block_comment_end(text: str, at: int) -> int:
    """For the `/*` at `at`; -1 if nothing closes it."""
    slash = text.find("/", at + 3)  # one character is found many times faster than two
    while slash >= 0 and text[slash - 1] != "*":
        slash = text.find("/", slash + 1)
    return slash + 1 if slash >= 0 else -1


class Lexeme:
    """A spelling, analysed. Its kind is empty if it is no well-formed token."""

    def __init__(self, kind: str, text: str, flags: int) -> None:
        self.kind: Final = kind
        self.text: Final = text
        self.flags: Final = flags


class Lexer:
    def __init__(self, options: Options, diagnostics: Diagnostics) -> None:
        self._diagnostics: Final = diagnostics
        self._kinds: Final = fixed_kinds(options.standard, options.gnu)
        self._token: Final = _C23_TOKEN if options.standard >= 2023 else _TOKEN
        self._lexemes: Final[dict[str, Lexeme]] = {}

    def classify(self, text: str) -> str:
        """The kind of the token that is spelled `text`."""
        return self._kinds.get(text) or _open_kind(text) or text

    def single(self, text: str) -> Lexeme | None:
        """The one well-formed token that is spelled `text`, if there is one."""
        lexeme = self._lexemes.get(text)
        if lexeme is None:
            if self._token_end(text, 0) != len(text):
                return None
            lexeme = self._analyse(text)
        return lexeme if lexeme.kind else None

    def tokenize(self, text: str, loc: int, quiet: bool = False) -> list[Token]:
        """`loc` is where `text` starts. `quiet` holds back complaints about malformed tokens."""
        if "\\" not in text:
            return self._tokenize_joined(text, loc, quiet)
        splices = [match.span() for match in _SPLICES.compiled.finditer(text)]
        if not splices:
            return self._tokenize_joined(text, loc, quiet)
        tokens: list[Token] = []
        passed = removed = 0
        for token in self._tokenize_joined(remove_splices(text), loc, True):
            while passed < len(splices) and splices[passed][0] <= token.loc - loc + removed:
                removed += splices[passed][1] - splices[passed][0]
                passed += 1
            tokens.append(Token(token.kind, token.text, token.loc + removed, token.flags))
            if not quiet and token.kind == token.text and token.text not in self._kinds:
                self._complain(token.text, token.loc + removed)
        return tokens

    def _tokenize_joined(self, text: str, loc: int, quiet: bool) -> list[Token]:
        tokens: list[Token] = []
        lexemes = self._lexemes
        if len(lexemes) > _LEXEMES_KEPT:
            lexemes.clear()
        at, size, spacing = 0, len(text), 0
        while at < size:
            code = ord(text[at])
            if code <= ord(" ") and is_space(code):
                spacing |= SPACING if code == ord("\n") else AFTER_SPACE
                at += 1
            elif code == ord("/") and (end := _comment_end(text, at)) >= 0:
                spacing |= AFTER_SPACE
                at = end
            else:
                end = self._token_end(text, at)
                spelling = text[at:end]
                lexeme = lexemes.get(spelling) or self._analyse(spelling)
                token = Token(lexeme.kind, lexeme.text, loc + at, lexeme.flags | spacing)
                if lexeme.kind:
                    tokens.append(token)
                else:
                    self._recover(token, tokens, quiet)
                at, spacing = end, 0
        return tokens

    def _token_end(self, text: str, at: int) -> int:
        code = ord(text[at])
        if code == ord(",") or code == ord(";") or code == ord("(") or code == ord(")"):
            return at + 1
        end = word_end(text, at)
        if end > at:
            after = code_at(text, end)
            goes_on = _quotes(after)
            if ord("0") <= code <= ord("9"):
                goes_on = goes_on or after == ord(".") or after == ord("+") or after == ord("-")
            if not goes_on:
                return end
        elif not _quotes(code) and _ends_punctuator(code_at(text, at + 1)):
            return at + 1
        match = self._token.compiled.match(text, at)
        assert match is not None
        return match.end()

    def _analyse(self, spelling: str) -> Lexeme:
        text, flags = spelling, 0
        kind = self._kinds.get(text)
        if kind is None:
            if "\\" in text and '"' not in text and "'" not in text:
                text = _UCNS.compiled.sub(_named_character, text)
            kind = _open_kind(text)
            if kind == IDENTIFIER:
                flags |= WORD
        elif text.isidentifier():
            flags |= WORD
        lexeme = self._lexemes[spelling] = Lexeme(kind, kind if kind == text else text, flags)
        return lexeme

    def _recover(self, malformed: Token, tokens: list[Token], quiet: bool) -> None:
        """Malformed text is a token whose kind is its text, unless it is best left out."""
        text, loc = malformed.text, malformed.loc
        if not quiet:
            self._complain(text, loc)
        if text.startswith("/*") and not quiet:
            return
        if not text.isascii() and "'" not in text and '"' not in text:
            # The regex took the stray characters for letters: read on as if they were spaces.
            cleaned = "".join([letter if _is_word("_" + letter) else " " for letter in text])
            if cleaned != text and (not quiet or _is_word("_" + "".join(text.split()))):
                tokens.extend(self._tokenize_joined(cleaned, loc, True))
                return
        tokens.append(Token(text, text, loc, malformed.flags))

    def _complain(self, text: str, loc: int) -> None:
        report = self._diagnostics.report
        body = text.lstrip("uUL8")
        if text.startswith("/*"):
            report(messages.UNTERMINATED_COMMENT, loc)
        elif body == "''":
            report(messages.EMPTY_CHARACTER, loc)
        elif body.startswith(("'", '"')):
            report(messages.UNTERMINATED_LITERAL, loc, "'" if body[0] == "'" else "'\"'")
        elif not text.isascii():
            self._complain_of_unicode(text, loc)

    def _complain_of_unicode(self, text: str, loc: int) -> None:
        report = self._diagnostics.report
        for index, letter in enumerate(text):
            if _is_word("_" + letter if index else letter):
                continue
            if letter.isspace():
                report(messages.UNICODE_SPACE, loc + index)
                continue
            if is_raw_byte(letter):
                report(messages.INVALID_UTF8, loc + index)
            else:
                message = messages.NOT_IN_IDENTIFIER if index else messages.UNEXPECTED_CHARACTER
                report(message, loc + index, ord(letter))
            return


def _quotes(code: int) -> bool:
    return code == ord('"') or code == ord("'") or code == ord("\\")


def _ends_punctuator(code: int) -> bool:
    """True of the usual characters that are never the second of a punctuator."""
    is_letter = ord("A") <= code <= ord("z")
    return is_letter or code <= ord(" ") or code == ord("(") or code == ord(")") or code == ord(";")


def _comment_end(text: str, slash: int) -> int:
    """-1 unless a whole comment starts there."""
    after = code_at(text, slash + 1)
    if after == ord("/"):
        end = text.find("\n", slash)
        return end if end >= 0 else len(text)
    return block_comment_end(text, slash) if after == ord("*") else -1


def _named_character(match: Match[str]) -> str:
    code = int(match[0][2:], 16)
    return chr(code) if 0xA0 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF else "\ufffd"


def _is_word(text: str) -> bool:
    return text.isidentifier() or text.replace("$", "_").isidentifier()


def _open_kind(text: str) -> str:
    """The kind of a token that is no keyword or punctuator; empty if it is malformed."""
    if _is_word(text):
        return IDENTIFIER
    if "0" <= text.removeprefix(".")[:1] <= "9":
        return NUMBER
    body = text.lstrip("uUL8")
    if len(body) < 2 or body[0] not in "\"'" or body[-1] != body[0] or body == "''":
        return ""
    backslashes = len(body) - 1 - len(body[:-1].rstrip("\\"))
    return "" if backslashes % 2 else STRING if body[0] == '"' else CHARACTER
