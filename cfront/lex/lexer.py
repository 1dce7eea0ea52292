"""Text to tokens.

One regex splits text into chunks, each a token with the gap before it. A file repeats its chunks
over and over, so each distinct one is analysed once, into a `Lexeme`.
"""

from __future__ import annotations

from sys import intern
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
BLOCK_COMMENT: Final = r"/\*[^*]*+\*++(?:[^/*][^*]*+\*++)*/"
# Letters, digits, `_`, `$` and all beyond ASCII. A negated class compiles far faster.
WORD_PART: Final = r"[^\0-#%-/:-@\[-^`{-\x7f]"

_WORD_START: Final = r"[^\0-#%-@\[-^`{-\x7f]"
_UCN: Final = r"\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}"
_COMMENT: Final = rf"{BLOCK_COMMENT}|//[^\n]*+"
_SPACES: Final = " \t\n\f\v\0"
_LEXEMES_KEPT: Final = 1 << 16


def _chunk_pattern(c23: bool) -> str:
    separator = r"|'\w" if c23 else ""
    return (
        rf"[{_SPACES}]*+(?:(?:{_COMMENT})[{_SPACES}]*+)*(?:"
        rf"""{_WORD_START}{WORD_PART}*+(?!["'\\])"""
        r"|[;,(){}\[\]]"
        rf"|\.?[0-9](?:[eEpP][+-]|{WORD_PART}|\.{separator})*"
        r'|(?:u8|[uUL])?"[^"\\\n]*+(?:\\.[^"\\\n]*+)*"?'
        rf"|(?:{'u8|' * c23}[uUL])?'(?:[^'\\\n]|\\.)*'?"
        rf"|(?:{WORD_PART}|{_UCN})+"
        r"|/\*(?s:.*)|->|\+\+|--|&&|\|\||##|<<=?|>>=?|\.\.\.|%:%:|<[:%]|[:%]>|%:"
        r"|[-+*/%&|^<>=!]=|.|\Z)"
    )


_CHUNK: Final = Regex(_chunk_pattern(False))
_C23_CHUNK: Final = Regex(_chunk_pattern(True))
_SPLICES: Final = Regex(SPLICE)
_UCNS: Final = Regex(_UCN)


def replace_trigraphs(data: bytes, options: Options) -> bytes:
    """Only strict C before C23 has them."""
    if not options.gnu and options.standard < 2023 and b"??" in data:
        for written, meant in zip(b"=/'()!<>-", b"#\\^[]|{}~", strict=True):
            data = data.replace(b"??" + bytes([written]), bytes([meant]))
    return data


def remove_splices(text: str) -> str:
    return _SPLICES.compiled.sub("", text) if "\\" in text else text


class Lexeme:
    """A chunk, analysed. Its kind is empty if it is no well-formed token."""

    def __init__(self, kind: str, text: str, flags: int, gap: int, length: int) -> None:
        self.kind: Final = kind
        self.text: Final = text
        self.flags: Final = flags
        self.gap: Final = gap
        self.length: Final = length


class Lexer:
    def __init__(self, options: Options, diagnostics: Diagnostics) -> None:
        self._diagnostics: Final = diagnostics
        self._kinds: Final = fixed_kinds(options.standard, options.gnu)
        self._chunk: Final = (_C23_CHUNK if options.standard >= 2023 else _CHUNK).compiled
        self._lexemes: Final[dict[str, Lexeme]] = {}

    def classify(self, text: str) -> str:
        """The kind of the token that is spelled `text`."""
        return self._kinds.get(text) or _open_kind(text) or text

    def single(self, text: str) -> Lexeme | None:
        """The one well-formed token that is spelled `text`, if there is one."""
        lexeme = self._lexemes.get(text)
        if lexeme is None:
            match = self._chunk.match(text)
            if match is None or match.end() != len(text):
                return None
            lexeme = self._analyse(text)
        return lexeme if lexeme.kind and not lexeme.gap else None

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
        chunks: list[str] = self._chunk.findall(text)
        for chunk in chunks:
            lexeme = lexemes.get(chunk)
            if lexeme is None:
                lexeme = self._analyse(chunk)
            if lexeme.kind:
                tokens.append(Token(lexeme.kind, lexeme.text, loc + lexeme.gap, lexeme.flags))
            elif lexeme.text:
                self._recover(lexeme, loc + lexeme.gap, tokens, quiet)
            loc += lexeme.length
        return tokens

    def _analyse(self, chunk: str) -> Lexeme:
        text = chunk.lstrip(_SPACES)
        gap = len(chunk) - len(text)
        new_line = chunk.find("\n", 0, gap) >= 0
        if text.startswith("/"):
            gap, after_newline = _skip_comments(chunk, gap)
            text, new_line = chunk[gap:], new_line or after_newline
        flags = SPACING if new_line else AFTER_SPACE if gap else 0
        kind = self._kinds.get(text)
        if kind is None:
            if "\\" in text and '"' not in text and "'" not in text:
                text = _UCNS.compiled.sub(_named_character, text)
            kind = _open_kind(text)
            if kind == IDENTIFIER:
                flags |= WORD
        elif text.isidentifier():
            flags |= WORD
        lexeme = self._lexemes[chunk] = Lexeme(kind, intern(text), flags, gap, len(chunk))
        return lexeme

    def _recover(self, lexeme: Lexeme, loc: int, tokens: list[Token], quiet: bool) -> None:
        """Malformed text is a token whose kind is its text, unless it is best left out."""
        text = lexeme.text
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
        tokens.append(Token(text, text, loc, lexeme.flags))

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


def _skip_comments(chunk: str, offset: int) -> tuple[int, bool]:
    """Where the chunk's token starts, and whether a line ends on the way, outside a comment."""
    new_line = False
    while offset < len(chunk):
        if chunk[offset] in _SPACES:
            new_line = new_line or chunk[offset] == "\n"
            offset += 1
        elif chunk.startswith("//", offset):
            end = chunk.find("\n", offset)
            offset = end if end >= 0 else len(chunk)
        elif chunk.startswith("/*", offset) and (end := chunk.find("*/", offset + 2)) >= 0:
            offset = end + 2
        else:
            break
    return offset, new_line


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
