"""The preprocessor's output as text, for `-E` and `-dM`."""

from __future__ import annotations

from typing import Final

from cfront.basic.source import NOWHERE, LineMarker, SourceFile
from cfront.lex.preprocessor import Preprocessor
from cfront.lex.tokens import AFTER_SPACE, END, LINE_START, PRAGMA, PRAGMA_END, Token, quote

_BLANK_LINES_KEPT: Final = 8
_NEVER_JOIN: Final = frozenset("()[]{},;?~")


def read_all(pp: Preprocessor) -> None:
    pp.text_output = True
    while pp.read()[-1].kind != END:
        pass


def macro_definitions(pp: Preprocessor) -> str:
    """Reads the input to its end, and lists the macros that are defined then."""
    read_all(pp)
    macros = [pp.macros[name] for name in sorted(pp.macros)]
    return "".join([f"#define {m.name}{m.definition(pp.lexer)}\n" for m in macros if m.text])


class Printer:
    """Keeps each token on its line. `text()` has what was printed, even after a fatal error."""

    def __init__(self, pp: Preprocessor, line_markers: bool) -> None:
        self._pp: Final = pp
        self._line_markers: Final = line_markers
        self._parts: Final[list[str]] = []
        self._open: Final[list[SourceFile]] = []
        self._files_seen = 0
        self._marker: LineMarker | None = None
        self._line = 1
        self._previous = ""  # the last token on the line that is being written
        pp.text_output = True

    def text(self) -> str:
        self._end_line()
        return "".join(self._parts)

    def print_all(self) -> None:
        in_pragma = False
        while True:
            batch = self._pp.read()
            self._follow_includes()
            file = self._pp.sources.file(batch[0].loc)
            self._return_to(file)
            for token in batch:
                kind = token.kind
                if kind == END:
                    return
                if kind == PRAGMA_END:
                    in_pragma = False
                    self._end_line()
                    continue
                if kind == PRAGMA:
                    in_pragma = True
                    self._end_line()
                if not self._previous or (token.flags & LINE_START and not in_pragma):
                    self._start_line(token)
                elif token.flags & AFTER_SPACE or self._would_join(token.text):
                    self._parts.append(" ")
                self._parts.append(token.text)
                self._previous = token.text

    def _would_join(self, text: str) -> bool:
        previous = self._previous
        if previous in _NEVER_JOIN or text in _NEVER_JOIN:
            return False
        if previous == "." == text:
            return True
        tokens = self._pp.lexer.tokenize(previous + text, NOWHERE, True)
        return not tokens or tokens[0].text != previous

    def _follow_includes(self) -> None:
        """Names every file that was entered, since tools such as ccache read the markers."""
        for file in self._pp.entered[self._files_seen :]:
            if file.included_at != NOWHERE:
                self._return_to(self._pp.sources.file(file.included_at))
            self._mark(file.markers[0], 1, " 1" if self._open else "")
            self._open.append(file)
        self._files_seen = len(self._pp.entered)

    def _return_to(self, file: SourceFile) -> None:
        while len(self._open) > 1 and self._open[-1] is not file:
            loc = self._open.pop().included_at
            parent = self._open[-1]
            if self._pp.sources.file(loc) is parent:
                line = self._pp.sources.position(loc).line + 1
                self._mark(parent.marker_at(loc - parent.base), line, " 2")
            else:  # a file that `-include` named
                self._mark(parent.markers[0], 1, " 2")

    def _start_line(self, token: Token) -> None:
        sources = self._pp.sources
        loc = sources.outermost(token.loc)
        file = sources.spelling_file(loc)
        marker = file.marker_at(loc - file.base)
        position = file.position(loc - file.base)
        self._end_line()
        gap = position.line - self._line
        if marker is not self._marker or not 0 <= gap <= _BLANK_LINES_KEPT:
            self._mark(marker, position.line, "")
        elif self._line_markers:
            self._parts.append("\n" * gap)
        self._line = position.line
        if token.kind != PRAGMA:
            text = file.line_text(loc - file.base)
            indent = len(text) - len(text.lstrip())
            # A `#` that a macro gave must not read as a directive's.
            self._parts.append(" " * max(indent, token.kind == "#"))

    def _end_line(self) -> None:
        if self._previous:
            self._parts.append("\n")
            self._previous = ""
            self._line += 1

    def _mark(self, marker: LineMarker, line: int, flag: str) -> None:
        self._end_line()
        self._marker, self._line = marker, line
        if self._line_markers:
            system = " 3" if marker.is_system else ""
            self._parts.append(f"# {line} {quote(marker.name)}{flag}{system}\n")
