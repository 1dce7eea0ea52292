"""Finds comments, which the lexer only jumps over, and warns of those that swallow code."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.basic.diagnostics import Diagnostics
from cfront.basic.patterns import Regex
from cfront.basic.source import SourceFile
from cfront.lex import messages
from cfront.lex.lexer import SPLICE, code_at
from cfront.lex.reader import is_spliced

if TYPE_CHECKING:
    from re import Match

_OPENING_INSIDE: Final = Regex(r"(?s)(?<=...)/\*(?!/)")
_SPLICED_CODE: Final = Regex(rf"{SPLICE}[ \t]*[^/\s]")
_COMMENT_OR_LITERAL: Final = Regex(
    rf"""(?s)//(?:{SPLICE}|[^\n])*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""
)


def find_comments(text: str) -> list[Match[str]]:
    return [match for match in _COMMENT_OR_LITERAL.compiled.finditer(text) if match[0][0] == "/"]


def check_comments(file: SourceFile, first: int, end: int, diagnostics: Diagnostics) -> None:
    """`-Wcomment`, for the whole lines between two offsets."""
    if first == end or not is_suspect(file.text, first, end):
        return
    if not diagnostics.enabled(messages.NESTED_COMMENT):
        return
    for comment in find_comments(file.text[first:end]):
        start = file.base + first + comment.start()
        if comment[0].startswith("/*"):
            for opening in _OPENING_INSIDE.compiled.finditer(comment[0]):
                diagnostics.report(messages.NESTED_COMMENT, start + opening.start())
        elif splice := _SPLICED_CODE.compiled.search(comment[0]):
            diagnostics.report(messages.MULTI_LINE_COMMENT, start + splice.start())


def is_suspect(text: str, first: int, end: int) -> bool:
    """Whether a `/*` follows an open one, or a `//` line is spliced. It knows of no strings."""
    opening = -1
    slash = text.find("/", first, end)
    while slash >= 0:
        after = code_at(text, slash + 1)
        if after == ord("*"):
            if opening >= 0:
                return True
            opening = slash
        elif slash > opening + 2 and text[slash - 1] == "*":
            opening = -1
        if after == ord("/"):
            newline = text.find("\n", slash, end)
            if newline >= 0 and is_spliced(text, newline):
                return True
        slash = text.find("/", slash + 1, end)
    return False
