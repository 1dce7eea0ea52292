"""Finds comments, which the lexer only jumps over, and warns of those that swallow code."""

from __future__ import annotations

import re
from typing import Final

from cfront.basic.diagnostics import Diagnostics
from cfront.lex import messages
from cfront.lex.lexer import SPLICE

_COMMENT_OR_LITERAL: Final = (
    rf"""(?s)//(?:{SPLICE}|[^\n])*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""
)


def find_comments(text: str) -> list[re.Match[str]]:
    return [match for match in re.finditer(_COMMENT_OR_LITERAL, text) if match[0][0] == "/"]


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
            for opening in re.finditer(r"(?<=...)/\*(?!/)", comment[0], re.DOTALL):
                diagnostics.report(messages.NESTED_COMMENT, start + opening.start())
        elif splice := re.search(rf"{SPLICE}[ \t]*[^/\s]", comment[0]):
            diagnostics.report(messages.MULTI_LINE_COMMENT, start + splice.start())
