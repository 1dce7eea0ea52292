"""Walks one file by logical lines, and tells directives from text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.basic.patterns import Regex
from cfront.basic.source import SourceFile
from cfront.lex.lexer import BLOCK_COMMENT, SPLICE, WORD_PART, remove_splices

if TYPE_CHECKING:
    from re import Match

_SLICE: Final = 1 << 14

_LINE_COMMENT: Final = rf"//[^\n\\]*+(?:(?:{SPLICE}|\\)[^\n\\]*+)*"
_GAP: Final = rf"(?:[ \t\f\v]++|{BLOCK_COMMENT}|{SPLICE})*"
_WORD: Final = rf"{WORD_PART}*+(?:{SPLICE}{WORD_PART}++)*"
# Blank lines, then one logical line. Groups: that line; a directive's name; the word after it.
_LINE: Final = Regex(
    rf"(?:[ \t\n\f\v\0]++|{BLOCK_COMMENT}|{_LINE_COMMENT}|{SPLICE})*"
    rf"((?:(?:#|%:){_GAP}({_WORD}){_GAP}({_WORD}))?"
    rf"""(?:[^\n\\/"']++|{SPLICE}|{BLOCK_COMMENT}|{_LINE_COMMENT}|/\*(?s:.*)|[\\/]"""
    rf"""|"(?:[^"\\\n]++|{SPLICE}|\\.)*"?"""
    rf"""|(?<=[0-9a-fA-F])'(?=\w[^'])|'(?:[^'\\\n]|{SPLICE}|\\.)*'?)*)"""
)


class Directive:
    """`text` is all that follows the name, as written, and `word` the word it starts with."""

    def __init__(self, match: Match[str], base: int) -> None:
        start = match.start(3)
        self.name: Final = remove_splices(match[2])
        self.loc: Final = base + match.start(2)
        self.word: Final = remove_splices(match[3])
        self.text: Final = match.string[start : match.end()]
        self.text_loc: Final = base + start

    @property
    def end_loc(self) -> int:
        return self.text_loc + len(self.text)


class Conditional:
    """An open `#if`. `guard` names the macro if it is an `#ifndef` that starts its file."""

    def __init__(self, loc: int, guard: str) -> None:
        self.loc: Final = loc
        self.guard = guard
        self.taken = False
        self.seen_else = False


class Reader:
    def __init__(self, file: SourceFile, search_index: int) -> None:
        self.file: Final = file
        self.search_index: Final = search_index  # where `#include_next` goes on from
        self.offset = 0
        self.conditionals: Final[list[Conditional]] = []
        self.items_read = 0  # directives and runs of text
        self.guard = ""  # the macro whose `#ifndef` encloses the whole file
        self.resumes = True  # it is at the start of the file, or just after an `#include`
        self.stop = -1  # if it lies ahead, a run of text does not go past it
        self.text_loc = 0  # where the last run of text starts

    def ends_at(self, offset: int) -> bool:
        """Whether only white space and comments follow."""
        return self._line(offset).start(1) == len(self.file.text)

    def next_item(self, stop_at_directive: bool) -> Directive | str:
        """A directive, or a run of whole lines of text. The run is empty if there is no more."""
        line = self._line(self.offset)
        if line.start(2) >= 0:
            if stop_at_directive:
                return ""
            self.offset = line.end()
            self.items_read += 1
            return Directive(line, self.file.base)
        start = line.start(1)
        self.offset = self._run_end(line.end())
        self.text_loc = self.file.base + start
        self.items_read += 1
        return self.file.text[start : self.offset]

    def skip_to_directive(self) -> Directive | None:
        while self.offset < len(self.file.text):
            line = self._line(self.offset)
            self.offset = line.end()
            if line.start(2) >= 0:
                return Directive(line, self.file.base)
            self.offset = self._run_end(self.offset)
        return None

    def _line(self, offset: int) -> Match[str]:
        line = _LINE.compiled.match(self.file.text, offset)
        assert line is not None  # every part of the pattern is optional
        return line

    def _run_end(self, start: int) -> int:
        """The end of a logical line at or after `start`, with no directive in between."""
        text = self.file.text
        limit = self.stop if start <= self.stop < start + _SLICE else start + _SLICE
        # A search for one character is many times quicker than one for two, so it goes first.
        for mark in ("#", "%:"):
            found = text.find(mark[0], start, limit)
            found = found if found < 0 else text.find(mark, found, limit)
            if found >= 0:
                limit = found
        end = text.rfind("\n", start, limit)
        if end <= start:
            return start
        slash = text.find("/", start, end)
        comment = slash if slash < 0 else text.rfind("/*", slash, end)
        in_comment = comment >= 0 and text.find("*/", comment + 2, end) < 0
        backslash = text.rfind("\\", start, end)
        if not in_comment and (backslash < 0 or text[backslash + 1 : end].strip(" \t")):
            return end
        while start < end:
            line = self._line(start)
            if line.start(2) >= 0:
                break
            start = line.end()
        return start
