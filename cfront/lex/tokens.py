"""Tokens. The kind of a punctuator or keyword is its usual spelling: `<:` is "[", `__asm__` "asm"."""

from __future__ import annotations

from typing import Final

IDENTIFIER: Final = "identifier"
NUMBER: Final = "number"
CHARACTER: Final = "character"
STRING: Final = "string"
# Around the unexpanded tokens of a pragma that the parser acts on.
PRAGMA: Final = "pragma"
PRAGMA_END: Final = "pragma end"
END: Final = "end of file"

# Flags
LINE_START: Final = 1
AFTER_SPACE: Final = 2
WORD: Final = 4  # an identifier or a keyword


class Token:
    def __init__(self, kind: str, text: str, loc: int, flags: int) -> None:
        self.kind: Final = kind
        self.text: Final = text
        self.loc: Final = loc
        self.flags = flags

    def __repr__(self) -> str:
        return f"<Token {self.text!r}>"
