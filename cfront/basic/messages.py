"""The shape of a row in a stage's table of diagnostics, and the rows that stages share."""

from __future__ import annotations

from typing import Final

IGNORED: Final = "ignored"
NOTE: Final = "note"
WARNING: Final = "warning"
ERROR: Final = "error"
FATAL: Final = "fatal error"


class Message:
    """A diagnostic, declared once. `text` has `{0}`, `{1}`... where the values go.

    A message with a `group` answers to that `-W` name, even when its `severity` is ERROR. `off`
    ones need their group switched on. `own` ones are not clang's, so a bare `-Werror` spares them.
    """

    def __init__(
        self, severity: str, text: str, group: str = "", off: bool = False, own: bool = False
    ) -> None:
        self.severity: Final = severity
        self.text: Final = text
        self.group: Final = group
        self.off: Final = off
        self.own: Final = own


def error(text: str, group: str = "") -> Message:
    return Message(ERROR, text, group)


def fatal(text: str) -> Message:
    return Message(FATAL, text)


def warning(text: str, group: str, off: bool = False, own: bool = False) -> Message:
    return Message(WARNING, text, group, off, own)


def note(text: str) -> Message:
    return Message(NOTE, text)


class Described:
    """A value that knows how it is quoted in a message, as types and declarations do."""

    def describe(self) -> str:
        raise NotImplementedError


# Both the preprocessor and Sema give integer literals their types.
INTEGER_TOO_LARGE: Final = error(
    "integer literal is too large to be represented in any integer type"
)
IMPLICITLY_UNSIGNED: Final = warning(
    "integer literal is too large to be represented in a signed integer type, interpreting as "
    "unsigned",
    "implicitly-unsigned-literal",
)
