"""Finds comments, which the lexer only jumps over, and warns of those that swallow code."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.basic.diagnostics import Diagnostics
from cfront.basic.patterns import Regex
from cfront.lex import messages
from cfront.lex.lexer import SPLICE

if TYPE_CHECKING:
    from re import Match

_OPENING_INSIDE: Final = Regex(r"(?s)(?<=...)/\*(?!/)")
_SPLICED_CODE: Final = Regex(rf"{SPLICE}[ \t]*[^/\s]")
_COMMENT_OR_LITERAL: Final = Regex(
    rf"""(?s)//(?:{SPLICE}|[^\n])*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""
)


def find_comments(text: str) -> list[Match[str]]:
    return [match for match in _COMMENT_OR_LITERAL.compiled.finditer(text) if match[0][0] == "/"]


def check_comments(text: str, loc: int, diagnostics: Diagnostics) -> None:
    """`-Wcomment`, for whole lines that start at `loc`."""
    if "/" not in text:
        return
    suspect = text.count("/*") > text.count("*/") or ("\\" in text and "//" in text)
    if not suspect or not diagnostics.enabled(messages.NESTED_COMMENT):
        return
    for comment in find_comments(text):
        start = loc + comment.start()
        if comment[0].startswith("/*"):
            for opening in _OPENING_INSIDE.compiled.finditer(comment[0]):
                diagnostics.report(messages.NESTED_COMMENT, start + opening.start())
        elif splice := _SPLICED_CODE.compiled.search(comment[0]):
            diagnostics.report(messages.MULTI_LINE_COMMENT, start + splice.start())
