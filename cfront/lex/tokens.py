"""Tokens. A punctuator's or keyword's kind is its usual spelling: `<:` is "[", `__asm` "asm"."""

from __future__ import annotations

from typing import Final

IDENTIFIER: Final = "identifier"
NUMBER: Final = "number"
CHARACTER: Final = "character"
STRING: Final = "string"
# Around what follows the word `pragma` in a pragma that the parser acts on. Macros are expanded in
# the operands of all but `diagnostic` and `visibility`.
PRAGMA: Final = "pragma"
PRAGMA_END: Final = "pragma end"
END: Final = "end of file"

# Flags
LINE_START: Final = 1
AFTER_SPACE: Final = 2
WORD: Final = 4  # an identifier or a keyword
PAINTED: Final = 8  # a word that is never to be expanded as a macro
SPACING: Final = LINE_START | AFTER_SPACE


class Token:
    def __init__(self, kind: str, text: str, loc: int, flags: int) -> None:
        self.kind: Final = kind
        self.text: Final = text
        self.loc: Final = loc
        self.flags = flags

    def __repr__(self) -> str:
        return f"<Token {self.text!r}>"


def spell(tokens: list[Token]) -> str:
    """The tokens as text, with one space wherever there was any."""
    text = "".join([" " + t.text if t.flags & AFTER_SPACE else t.text for t in tokens])
    return text.removeprefix(" ")


def quote(text: str) -> str:
    """A string literal that holds `text`."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
