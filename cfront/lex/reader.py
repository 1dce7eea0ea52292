"""Walks one file by logical lines, and tells directives from text."""

from __future__ import annotations

from typing import Final

from cfront.basic.source import SourceFile
from cfront.lex.lexer import block_comment_end, code_at, is_space, remove_splices, word_end

# A file of this many characters is read a paragraph at a time, so that any of them can be skimmed.
LONG_FILE: Final = 128 << 10

_SLICE: Final = 1 << 14


class Directive:
    """`text` is all that follows the name, as written, and `word` the word it starts with."""

    def __init__(self, source: str, name_start: int, base: int) -> None:
        name_end = _spliced_word_end(source, name_start)
        start = _gap_end(source, name_end)
        first_word_end = _spliced_word_end(source, start)
        self.name: Final = remove_splices(source[name_start:name_end])
        self.loc: Final = base + name_start
        self.word: Final = remove_splices(source[start:first_word_end])
        self.text: Final = source[start : _line_end(source, first_word_end)]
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
        self.text_loc = 0  # where the last run of text starts

    def ends_at(self, offset: int) -> bool:
        """Whether only white space and comments follow."""
        return offset >= self.file.size or blank_end(self.file.text, offset) == self.file.size

    def next_item(self, stop_at_directive: bool) -> Directive | str:
        """A directive, or a run of whole lines of text. The run is empty if there is no more."""
        if self.offset >= self.file.size:
            return ""
        text = self.file.text
        start = blank_end(text, self.offset)
        name_start = _name_start(text, start)
        if name_start >= 0 and stop_at_directive:
            return ""
        self.items_read += 1
        if name_start >= 0:
            return self._take_directive(name_start)
        self.offset = self._run_end(_line_end(text, start))
        self.text_loc = self.file.base + start
        return text[start : self.offset]

    def skip_to_directive(self) -> Directive | None:
        text = self.file.text
        while self.offset < len(text):
            start = blank_end(text, self.offset)
            name_start = _name_start(text, start)
            if name_start >= 0:
                return self._take_directive(name_start)
            self.offset = self._run_end(_line_end(text, start))
        return None

    def _take_directive(self, name_start: int) -> Directive:
        directive = Directive(self.file.text, name_start, self.file.base)
        self.offset = directive.end_loc - self.file.base
        return directive

    def _run_end(self, start: int) -> int:
        """The end of a logical line at or after `start`, with no directive in between."""
        text = self.file.text
        limit = start + _SLICE
        if len(text) >= LONG_FILE and (blank := text.find("\n\n", start, limit)) >= 0:
            limit = blank + 1
        number_sign = text.find("#", start, limit)
        limit = limit if number_sign < 0 else number_sign
        # A search for one character is many times quicker than one for two, so it goes first.
        percent = text.find("%", start, limit)
        digraph = percent if percent < 0 else text.find("%:", percent, limit)
        limit = limit if digraph < 0 else digraph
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
            line = blank_end(text, start)
            if _name_start(text, line) >= 0:
                break
            start = _line_end(text, line)
        return start


def blank_end(text: str, at: int) -> int:
    """Past white space, comments and splices, over any number of lines."""
    while True:
        at = _gap_end(text, at)
        code = code_at(text, at)
        if is_space(code):
            at += 1
        elif code == ord("/") and code_at(text, at + 1) == ord("/"):
            at = _line_comment_end(text, at)
        else:
            return at


def is_spliced(text: str, newline: int) -> bool:
    """Whether a backslash joins the line that ends there to the next."""
    at = newline - 1
    while at > 0 and (text[at] == " " or text[at] == "\t"):
        at -= 1
    return text[at] == "\\"


def _gap_end(text: str, at: int) -> int:
    """Past spaces, block comments and splices, within a logical line."""
    while True:
        code = code_at(text, at)
        end = -1
        if code == ord(" ") or (ord("\t") <= code <= ord("\f") and code != ord("\n")):
            end = at + 1
        elif code == ord("\\"):
            end = _splice_end(text, at)
        elif code == ord("/") and code_at(text, at + 1) == ord("*"):
            end = block_comment_end(text, at)
        if end < 0:
            return at
        at = end


def _name_start(text: str, line: int) -> int:
    """Of the directive whose `#` is at `line`; -1 if there is none."""
    code = code_at(text, line)
    if code == ord("%") and code_at(text, line + 1) == ord(":"):
        return _gap_end(text, line + 2)
    return _gap_end(text, line + 1) if code == ord("#") else -1


def _spliced_word_end(text: str, at: int) -> int:
    end = word_end(text, at)
    while code_at(text, end) == ord("\\"):
        rest = _splice_end(text, end)
        if rest < 0 or word_end(text, rest) == rest:
            break
        end = word_end(text, rest)
    return end


def _line_end(text: str, at: int) -> int:
    """The newline that ends the logical line, or the end of the text."""
    size = len(text)
    while at < size:
        code = ord(text[at])
        if code == ord("\n"):
            break
        if code == ord("\\"):
            at = max(_splice_end(text, at), at + 1)
        elif code == ord("/") and code_at(text, at + 1) == ord("/"):
            return _line_comment_end(text, at)
        elif code == ord("/") and code_at(text, at + 1) == ord("*"):
            end = block_comment_end(text, at)
            at = end if end >= 0 else size
        elif code == ord('"') or (code == ord("'") and not _separates_digits(text, at)):
            at = _literal_end(text, at)
        else:
            at += 1
    return at


def _splice_end(text: str, backslash: int) -> int:
    """-1 unless only spaces lie between the backslash and a newline."""
    at = backslash + 1
    while code_at(text, at) == ord(" ") or code_at(text, at) == ord("\t"):
        at += 1
    return at + 1 if code_at(text, at) == ord("\n") else -1


def _line_comment_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    while end >= 0 and is_spliced(text, end):
        end = text.find("\n", end + 1)
    return end if end >= 0 else len(text)


def _separates_digits(text: str, quote: int) -> bool:
    follows_digit = quote > 0 and text[quote - 1] in "0123456789abcdefABCDEF"
    if not follows_digit or quote + 2 >= len(text):
        return False
    return (text[quote + 1].isalnum() or text[quote + 1] == "_") and text[quote + 2] != "'"


def _literal_end(text: str, at: int) -> int:
    """One that is not closed ends with its line."""
    quote, size = ord(text[at]), len(text)
    at += 1
    while at < size:
        code = ord(text[at])
        if code == quote:
            return at + 1
        if code == ord("\n"):
            return at
        at = max(_splice_end(text, at), at + 2) if code == ord("\\") else at + 1
    return size
