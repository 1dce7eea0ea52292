"""Diagnostics as plain data, and the collector that every stage reports to."""

from __future__ import annotations

from typing import Final

from cfront.basic.messages import (
    ERROR,
    FATAL,
    IGNORED,
    NOTE,
    Described,
    Message,
    fatal,
    note,
)
from cfront.basic.source import (
    EXPANSION_SHIFT,
    NOWHERE,
    SPELLING_MASK,
    Position,
    Sources,
    from_macro,
)
from cfront.basic.warning_state import WarningState

TOO_MANY_ERRORS: Final = fatal("too many errors emitted, stopping now [-ferror-limit=]")
EXPANDED_FROM: Final = note("expanded from macro '{0}'")

_MACRO_NOTES_SHOWN: Final = 6


class FixIt:
    """Replace `length` bytes at `location` with `text`."""

    def __init__(self, location: Position, length: int, text: str) -> None:
        self.location: Final = location
        self.length: Final = length
        self.text: Final = text

    def __repr__(self) -> str:
        return f"<FixIt {self.location} {self.length} {self.text!r}>"

    def __reduce__(self) -> tuple[object, ...]:
        return FixIt, (self.location, self.length, self.text)


class Diagnostic:
    """One error, warning or note. It holds text and numbers only, nothing of the compile."""

    def __init__(self, severity: str, message: str, location: Position | None = None) -> None:
        self.severity: Final = severity
        self.message: Final = message
        self.location: Final = location
        self.group = ""
        self.promoted = False  # a warning that a flag or pragma made an error
        self.source_line = ""
        self.included_from: Final[list[Position]] = []  # outermost first
        self.expansions: Final[list[Diagnostic]] = []  # "expanded from macro" notes
        self.notes: Final[list[Diagnostic]] = []
        self.fixits: Final[list[FixIt]] = []

    @property
    def is_error(self) -> bool:
        return self.severity in (ERROR, FATAL)

    def __str__(self) -> str:
        return f"{self.location or 'cfront'}: {self.severity}: {self.message}"

    def __repr__(self) -> str:
        return f"<Diagnostic {self}>"

    def __reduce__(self) -> tuple[object, ...]:
        details = (self.group, self.promoted, self.source_line)
        lists = (self.included_from, self.expansions, self.notes, self.fixits)
        return _unpickled, (self.severity, self.message, self.location, details, lists)


def _unpickled(
    severity: str,
    message: str,
    location: Position | None,
    details: tuple[str, bool, str],
    lists: tuple[list[Position], list[Diagnostic], list[Diagnostic], list[FixIt]],
) -> Diagnostic:
    """Pickle's usual way would set attributes that mypyc makes read-only."""
    result = Diagnostic(severity, message, location)
    result.group, result.promoted, result.source_line = details
    result.included_from.extend(lists[0])
    result.expansions.extend(lists[1])
    result.notes.extend(lists[2])
    result.fixits.extend(lists[3])
    return result


class FatalError(Exception):
    """Ends the compile; its diagnostic has been reported."""


class Diagnostics:
    def __init__(self, sources: Sources, state: WarningState, error_limit: int) -> None:
        self.sources: Final = sources
        self.state = state
        self.error_limit: Final = error_limit
        self.reported: Final[list[Diagnostic]] = []
        self.error_count = 0
        # Set while a declaration that has been checked before is read again.
        self.muted = False
        self.working_on = NOWHERE  # set by the stages after the parser, to place a bug in cfront
        self._last: Diagnostic | None = None

    def enabled(self, message: Message) -> bool:
        """Lets a check that costs time skip its work."""
        return not self.muted and self.state.severity(message) != IGNORED

    def report(self, message: Message, loc: int, *values: object) -> None:
        """A note attaches to the last diagnostic, and is dropped if that one was."""
        if message.severity == NOTE:
            if self._last is not None:
                self._last.notes.append(self._build(NOTE, message, loc, values))
            return
        self._last = None
        if message.group and (not self.enabled(message) or self._is_hidden_in_system(message, loc)):
            return
        severity = self.state.severity(message)
        if severity == ERROR and 0 < self.error_limit <= self.error_count:
            self.report(TOO_MANY_ERRORS, NOWHERE)
        self._last = self._build(severity, message, loc, values)
        self.reported.append(self._last)
        if self._last.is_error:
            self.error_count += 1
        if severity == FATAL:
            raise FatalError

    def report_under(
        self, state: WarningState | None, message: Message, loc: int, *values: object
    ) -> None:
        """Reports late, under the `-W` settings that held where the code was written."""
        current = self.state
        self.state = state or current
        self.report(message, loc, *values)
        self.state = current

    def fix(self, loc: int, length: int, text: str) -> None:
        """Attaches a fix-it to the last diagnostic or note."""
        if self._last is not None and not from_macro(loc):
            owner = self._last.notes[-1] if self._last.notes else self._last
            owner.fixits.append(FixIt(self.sources.position(loc), length, text))

    def _is_hidden_in_system(self, message: Message, loc: int) -> bool:
        if self.state.shows_system_headers and not message.own:
            return False
        if message.severity == ERROR:
            return self.sources.in_system_header(loc)
        return self.sources.in_system_header(loc) or self.sources.spelled_in_system_header(loc)

    def _build(
        self, severity: str, message: Message, loc: int, values: tuple[object, ...]
    ) -> Diagnostic:
        words = [value.describe() if isinstance(value, Described) else value for value in values]
        sources = self.sources
        result = self._at(severity, message.text.format(*words), sources.outermost(loc))
        result.group = message.group
        result.promoted = severity != message.severity and severity == ERROR
        chain: list[int] = []
        while loc >> EXPANSION_SHIFT:
            chain.append(loc)
            loc = sources.expansion_sites[loc >> EXPANSION_SHIFT]
        if len(chain) > _MACRO_NOTES_SHOWN:
            del chain[_MACRO_NOTES_SHOWN // 2 : -_MACRO_NOTES_SHOWN // 2]
        for step in reversed(chain):
            text = EXPANDED_FROM.text.format(sources.expansion_names[step >> EXPANSION_SHIFT])
            result.expansions.append(self._at(NOTE, text, step & SPELLING_MASK))
        return result

    def _at(self, severity: str, text: str, loc: int) -> Diagnostic:
        if loc == NOWHERE:
            return Diagnostic(severity, text)
        file = self.sources.spelling_file(loc)
        result = Diagnostic(severity, text, file.position(loc - file.base))
        result.source_line = file.line_text(loc - file.base)
        while file.included_at != NOWHERE:
            result.included_from.insert(0, self.sources.position(file.included_at))
            file = self.sources.file(file.included_at)
        return result
