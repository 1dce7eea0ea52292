"""Diagnostics as text, laid out as clang lays them out."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.basic.diagnostics import Diagnostic
from cfront.basic.messages import ERROR, FATAL, NOTE, WARNING
from cfront.basic.source import Position, decode, encode, is_raw_byte

if TYPE_CHECKING:
    from collections.abc import Iterable

_BOLD: Final = "1"
_GREEN: Final = "0;32"
_CARET: Final = "0;1;32"
_COLORS: Final = {NOTE: "0;1;36", WARNING: "0;1;35", ERROR: "0;1;31", FATAL: "0;1;31"}
_TAB_STOP: Final = 8
_LONGEST_LINE_SHOWN: Final = 4096


def render(diagnostics: Iterable[Diagnostic], color: bool = False, carets: bool = True) -> str:
    """Each diagnostic with its include stack, source line, fix-its and notes."""
    lines: list[str] = []
    last_stack: list[Position] = []
    for diagnostic in diagnostics:
        if diagnostic.included_from != last_stack:
            last_stack = diagnostic.included_from
            lines += [f"In file included from {printable(at.file)}:{at.line}:" for at in last_stack]
        for part in (diagnostic, *diagnostic.notes):
            for shown in (part, *part.expansions):
                lines.append(_headline(shown, color))
                if carets:
                    lines += _snippet(shown, color)
    return "".join([line + "\n" for line in lines])


def summary(diagnostics: Iterable[Diagnostic]) -> str:
    """The line that ends a compile's messages; empty if there were none."""
    kinds = [ERROR if diagnostic.is_error else diagnostic.severity for diagnostic in diagnostics]
    counts = [(kinds.count(kind), kind) for kind in (WARNING, ERROR)]
    parts = [f"{count} {kind}{'s' * (count > 1)}" for count, kind in counts if count]
    return " and ".join(parts) + " generated.\n" if parts else ""


def printable(text: str) -> str:
    """Spells out what a terminal would act on or could not show."""
    if text.isprintable():
        return text
    # In an ASCII locale, a file's name arrives as raw bytes even if it is UTF-8.
    return "".join([_printable_letter(letter) for letter in decode(encode(text))])


def _printable_letter(letter: str) -> str:
    if letter.isprintable() or letter in "\t\n":
        return letter
    if is_raw_byte(letter):
        return f"<{ord(letter) & 0xFF:02X}>"
    return f"<U+{ord(letter):04X}>"


def _paint(text: str, style: str, color: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if color and text else text


def _headline(diagnostic: Diagnostic, color: bool) -> str:
    severity = diagnostic.severity
    place = "" if diagnostic.location is None else printable(f"{diagnostic.location}: ")
    text = printable(diagnostic.message)
    if diagnostic.group:
        text += f" [{'-Werror,' * diagnostic.promoted}-W{diagnostic.group}]"
    return (
        _paint(place, _BOLD, color)
        + _paint(f"{severity}: ", _COLORS[severity], color)
        + _paint(text, _BOLD, color and severity != NOTE)
    )


def _snippet(diagnostic: Diagnostic, color: bool) -> list[str]:
    location, source = diagnostic.location, diagnostic.source_line
    if location is None or not 0 < len(source) <= _LONGEST_LINE_SHOWN:
        return []
    number = f"{location.line:5}"
    gutter = " " * len(number) + " | "
    caret = _screen_column(source, location.column)
    marks = " " * caret + "^"
    replacement = ""
    for fixit in diagnostic.fixits:
        at = fixit.location
        if (at.file, at.line) == (location.file, location.line) and "\n" not in fixit.text:
            start = _screen_column(source, at.column)
            end = _screen_column(source, at.column + fixit.length)
            marks = marks[:start].ljust(start) + "~" * (end - start) + marks[end:]
            if fixit.text:
                replacement = replacement.ljust(start) + printable(fixit.text)
    marks = (marks[:caret] + "^" + marks[caret + 1 :]).rstrip()
    lines = [f"{number} | {_displayed(source)}", gutter + _paint(marks, _CARET, color)]
    return [*lines, gutter + _paint(replacement, _GREEN, color)] if replacement else lines


def _displayed(source: str) -> str:
    return printable(source).expandtabs(_TAB_STOP)


def text_before(source: str, column: int) -> str:
    """The part of a line that precedes a column, which counts bytes."""
    return decode(encode(source)[: column - 1])


def _screen_column(source: str, column: int) -> int:
    before = _displayed(text_before(source, column))
    if before.isascii():
        return len(before)
    from unicodedata import combining, east_asian_width

    return sum([(east_asian_width(c) in "WF") + (not combining(c)) for c in before])
