"""Operands, and the spelling of names and strings in LLVM IR."""

from __future__ import annotations

from typing import Final

_ESCAPES: Final = {
    byte: f"\\{byte:02X}" for byte in range(256) if not 32 <= byte < 127 or byte in b'"\\'
}
_NAME_CHARACTERS: Final = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"


class Value:
    """An operand. `number` is set for an integer constant, as a signed number of its width."""

    def __init__(self, type: str, text: str, number: int | None = None) -> None:
        self.type: Final = type
        self.text: Final = text
        self.number: Final = number

    @property
    def typed(self) -> str:
        return f"{self.type} {self.text}"


NOTHING: Final = Value("void", "")
TRUE: Final = Value("i1", "true", -1)
FALSE: Final = Value("i1", "false", 0)


def integer(bits: int, number: int) -> Value:
    """The constant of that width, with `number` wrapped into it."""
    if bits == 1:
        return TRUE if number & 1 else FALSE
    if number.bit_length() >= bits:
        half = 1 << (bits - 1)
        number = (number + half) % (half * 2) - half
    return Value(f"i{bits}", str(number), number)


def width_of(value: Value) -> int:
    return int(value.type[1:])


def escape_bytes(data: bytes) -> str:
    """What goes between the quotes of a string."""
    return data.decode("latin-1").translate(_ESCAPES)


def quote(text: str) -> str:
    return f'"{escape_bytes(text.encode("utf-8", "surrogateescape"))}"'


def identifier(sigil: str, name: str) -> str:
    """`@name` or `%name`, in quotes where it needs them."""
    if name.strip(_NAME_CHARACTERS) or name[0].isdigit():
        return sigil + quote(name)
    return sigil + name
