"""`-verify`: compares a compile's diagnostics with the `expected-error` comments in its source."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cfront.basic.diagnostics import Diagnostic
from cfront.basic.messages import ERROR, NOTE, WARNING
from cfront.basic.source import Position, SourceFile
from cfront.lex.comments import find_comments
from cfront.lex.lexer import remove_splices

_KINDS = (ERROR, WARNING, "remark", NOTE)
_MARKER = re.compile(r"(?<![\w@-])#([\w-]+)")
_TAIL = re.compile(
    r"(?:@(?P<place>[^\s{]*))?\s*(?P<least>\d{1,9})?(?:(?P<more>\+)|-(?P<most>\d{1,9}))?\s*"
    r"(?P<braces>\{\{+)?"
)
_PLACE = re.compile(r"(?:(?P<file>.+):)?(?:(?P<sign>[+-])?(?P<line>\d{1,9})|\*)")


class _MalformedError(Exception):
    pass


class _Expectation(NamedTuple):
    kind: str
    written_at: Position
    file: str | None  # None matches any, for the line too
    line: int | None
    text: str
    pattern: re.Pattern[str]
    least: int
    most: float

    def matches(self, diagnostic: Diagnostic) -> bool:
        at = diagnostic.location
        if self.file is not None:
            if at is None or self.line not in (None, at.line):
                return False
            if at.file != self.file and not at.file.endswith(os.sep + self.file):
                return False
        return self.pattern.search(diagnostic.message) is not None

    def __str__(self) -> str:
        place = f"File {self.file or '*'} Line {self.line or '*'}"
        if (self.file, self.line) != (self.written_at.file, self.written_at.line):
            place += f" (directive at {self.written_at.file}:{self.written_at.line})"
        return f"{place}: {self.text}"


def verify(
    diagnostics: Sequence[Diagnostic],
    files: Sequence[SourceFile],
    skipped: Sequence[tuple[int, int]],
    prefixes: Sequence[str],
    ignored_kinds: Sequence[str] = (),
) -> list[Diagnostic]:
    """An error for each way in which they differ. Comments in `skipped` ranges do not count."""
    comments = [comment for file in files for comment in _comments(file, skipped, prefixes)]
    expectations, problems = _read_expectations(comments, prefixes)
    seen = [part for diagnostic in diagnostics for part in (diagnostic, *diagnostic.notes)]
    for kind in _KINDS:
        unexplained = [d for d in seen if (ERROR if d.is_error else d.severity) == kind]
        missing = [
            str(expectation)
            for expectation in expectations
            if expectation.kind == kind and not _consume(expectation, unexplained)
        ]
        unexpected = [] if kind in ignored_kinds else [_describe(d) for d in unexplained]
        for lines, what in (
            (missing, "expected but not seen"),
            (unexpected, "seen but not expected"),
        ):
            if lines:
                head = f"'{prefixes[0]}-{kind}' diagnostics {what}:"
                problems.append(Diagnostic(ERROR, "\n  ".join([head, *lines])))
    return problems


def _consume(expectation: _Expectation, diagnostics: list[Diagnostic]) -> bool:
    """Removes the diagnostics that it accounts for; false if they are too few."""
    matching = [diagnostic for diagnostic in diagnostics if expectation.matches(diagnostic)]
    for diagnostic in matching[: int(min(expectation.most, len(matching)))]:
        diagnostics.remove(diagnostic)
    return len(matching) >= expectation.least


def _describe(diagnostic: Diagnostic) -> str:
    at = diagnostic.location
    return f"{f'File {at.file} Line {at.line}' if at else '(frontend)'}: {diagnostic.message}"


def _comments(
    file: SourceFile, skipped: Sequence[tuple[int, int]], prefixes: Sequence[str]
) -> Iterator[tuple[Position, str]]:
    if not any(f"{prefix}-" in file.text for prefix in prefixes) and "// #" not in file.text:
        return
    for match in find_comments(file.text):
        loc = file.base + match.start()
        if not any(start <= loc < end for start, end in skipped):
            yield file.position(match.start()), remove_splices(match[0])


def _read_expectations(
    comments: list[tuple[Position, str]], prefixes: Sequence[str]
) -> tuple[list[_Expectation], list[Diagnostic]]:
    markers = {name: at for at, text in comments for name in _MARKER.findall(text)}
    head = re.compile(
        rf"(?<![\w-])(?:{'|'.join(map(re.escape, prefixes))})-"
        rf"(?:(?P<kind>{'|'.join(_KINDS)})(?P<regex>-re)?|no-diagnostics)(?![\w-])"
    )
    expectations: list[_Expectation] = []
    problems: list[Diagnostic] = []
    expects_none: Position | None = None
    for at, text in comments:
        offset = 0
        while match := head.search(text, offset):
            offset = match.end()
            if not match["kind"]:
                expects_none = at
                continue
            try:
                expectation, offset = _read_expectation(match, at, markers)
                expectations.append(expectation)
            except _MalformedError as problem:
                problems.append(Diagnostic(ERROR, str(problem), at))
    none = f"'{prefixes[0]}-no-diagnostics'"
    if expects_none and expectations:
        text = f"{none} directive cannot be combined with other expected directives"
        problems.append(Diagnostic(ERROR, text, expects_none))
    elif not (expects_none or expectations or problems):
        problems.append(Diagnostic(ERROR, f"no expected directives found: consider use of {none}"))
    return expectations, problems


def _read_expectation(
    head: re.Match[str], at: Position, markers: dict[str, Position]
) -> tuple[_Expectation, int]:
    """Reads `@place count {{text}}`; also gives where it ends."""
    tail = _TAIL.match(head.string, head.end())
    if tail is None or not tail["braces"]:
        raise _MalformedError("cannot find start ('{{') of expected string")
    is_regex = bool(head["regex"])
    opening = "{{" if is_regex else tail["braces"]
    start = tail.start("braces") + len(opening)
    end = _closing(head.string, start, len(opening))
    text = head.string[start:end].replace("\\n", "\n").strip()
    least = int(tail["least"] or 1)
    most = float("inf") if tail["more"] else int(tail["most"] or least)
    if most < least:
        raise _MalformedError("invalid range following '-' in expected string")
    file, line = _place(tail["place"], at, markers)
    pattern = _regex(text) if is_regex else re.compile(re.escape(text))
    return _Expectation(head["kind"], at, file, line, text, pattern, least, most), end


def _closing(text: str, start: int, width: int) -> int:
    depth = 1
    for brace in re.compile(rf"\{{{{{width}}}|\}}{{{width}}}").finditer(text, start):
        depth += 1 if brace[0][0] == "{" else -1
        if not depth:
            return brace.start()
    raise _MalformedError(f"cannot find end ('{'}' * width}') of expected string")


def _regex(text: str) -> re.Pattern[str]:
    """Only the parts in `{{` and `}}` are regular expressions."""
    parts = re.split(r"\{\{(.*?)\}\}", text)
    if len(parts) == 1:
        raise _MalformedError(f"cannot find start of regex ('{{{{') in {text}")
    try:
        return re.compile(
            "".join(f"(?:{part})" if n % 2 else re.escape(part) for n, part in enumerate(parts))
        )
    except re.error as problem:
        raise _MalformedError(f"invalid expected regex: {problem}") from None


def _place(
    place: str | None, at: Position, markers: dict[str, Position]
) -> tuple[str | None, int | None]:
    if place is None:
        return at.file, at.line
    if place.startswith("#"):
        if place[1:] not in markers:
            raise _MalformedError(f"use of undefined marker '{place}'")
        return markers[place[1:]].file, markers[place[1:]].line
    match = _PLACE.fullmatch(place)
    if match is None:
        raise _MalformedError("missing or invalid line number following '@' in expected string")
    if match["file"] == "*" or place == "*":
        return None, None
    file = os.path.normpath(match["file"]) if match["file"] else at.file
    if match["line"] is None:
        return file, None
    return file, at.line + int(match["sign"] + match["line"]) if match["sign"] else int(
        match["line"]
    )
