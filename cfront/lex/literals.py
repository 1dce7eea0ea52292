"""The values of number, character and string tokens (C17 6.4.4, 6.4.5)."""

from __future__ import annotations

from typing import Final

from cfront.basic.diagnostics import Diagnostics
from cfront.basic.messages import INTEGER_TOO_LARGE
from cfront.basic.patterns import Regex
from cfront.basic.source import encode, from_macro, is_raw_byte
from cfront.lex import messages
from cfront.lex.tokens import Token

_DECIMAL_DIGITS: Final = "0123456789"
_HEX_DIGITS: Final = "0123456789abcdefABCDEF"
_BASE_NAMES: Final = {2: "binary", 8: "octal", 10: "decimal"}
_LONGS: Final = {"": 0, "l": 1, "L": 1, "ll": 2, "LL": 2, "wb": 0, "WB": 0}
_MOST_DIGITS: Final = 1000  # beyond any type, and below what `int` refuses to read

_ESCAPE: Final = Regex(
    r"(?s)(\\(?:[0-7]{1,3}|x[0-9a-fA-F]*|u[0-9a-fA-F]{0,4}|U[0-9a-fA-F]{0,8}|.))"
)
_SIMPLE_ESCAPES: Final = dict(
    zip("abeEfnrtv\\'\"?([{%", b"\a\b\x1b\x1b\f\n\r\t\v\\'\"?([{%", strict=True)
)
_UNIT_BYTES: Final = {"": 1, "u8": 1, "u": 2, "U": 4, "L": 4}


class IntegerValue:
    def __init__(
        self, value: int, decimal: bool, unsigned: bool, longs: int, bit_precise: bool
    ) -> None:
        self.value: Final = value
        self.decimal: Final = decimal
        self.unsigned: Final = unsigned
        self.longs: Final = longs
        self.bit_precise: Final = bit_precise


class FloatValue:
    def __init__(self, number: float, suffix: str) -> None:
        self.number: Final = number
        self.suffix: Final = suffix


def _inside(token: Token, offset: int) -> int:
    return token.loc if from_macro(token.loc) else token.loc + offset


def read_number(token: Token, diagnostics: Diagnostics) -> IntegerValue | FloatValue | None:
    """None if the token is invalid, which includes an integer that needs more than 64 bits."""
    text = token.text
    if len(text) < 19 and text.isascii() and text.isdigit() and (text[0] != "0" or len(text) == 1):
        return IntegerValue(int(text), text != "0", False, 0, False)
    text = text.replace("'", "")
    base, start = 8 if text[0] == "0" else 10, 0
    if len(text) > 2 and text[:2] in ("0x", "0X") and text[2] in _HEX_DIGITS + ".":
        base, start = 16, 2
    elif len(text) > 2 and text[:2] in ("0b", "0B") and text[2] in "01":
        base, start = 2, 2
    elif len(text) > 2 and text[:2] in ("0o", "0O") and text[2] in _DECIMAL_DIGITS:
        start = 2
    suffix = text[start:].lstrip(_HEX_DIGITS if base == 16 else _DECIMAL_DIGITS)
    if base != 2 and suffix.startswith((".", "p", "P") if base == 16 else (".", "e", "E")):
        return _read_float(token, text, base == 16, diagnostics)
    end = len(text) - len(suffix)
    if base != 16:
        rest = text[start:].lstrip(_DECIMAL_DIGITS[:base])
        if rest and rest[0] in _HEX_DIGITS:
            loc = _inside(token, len(text) - len(rest))
            diagnostics.report(messages.INVALID_DIGIT, loc, rest[0], _BASE_NAMES[base])
            return None
    size = suffix[1:] if suffix[:1] in "uU" else suffix[:-1] if suffix[-1] in "uU" else suffix
    if size not in _LONGS:
        diagnostics.report(messages.INVALID_SUFFIX, _inside(token, end), suffix, "integer")
        return None
    digits = text[start:end].lstrip("0") or "0"
    value = int(digits[:_MOST_DIGITS], base)
    bit_precise = size in ("wb", "WB")
    if value >> (128 if bit_precise else 64):
        diagnostics.report(INTEGER_TOO_LARGE, token.loc)
        return None
    return IntegerValue(value, base == 10, size != suffix, _LONGS[size], bit_precise)


def _read_float(
    token: Token, text: str, hexadecimal: bool, diagnostics: Diagnostics
) -> FloatValue | None:
    digits = _HEX_DIGITS if hexadecimal else _DECIMAL_DIGITS
    rest = text[2 * hexadecimal :].lstrip(digits).removeprefix(".").lstrip(digits)
    loc = _inside(token, len(text) - len(rest))
    if rest.startswith(("p", "P") if hexadecimal else ("e", "E")):
        exponent = rest[2:] if rest[1:].startswith(("+", "-")) else rest[1:]
        rest = exponent.lstrip(_DECIMAL_DIGITS)
        if rest == exponent:
            diagnostics.report(messages.NO_EXPONENT_DIGITS, loc)
            return None
    elif hexadecimal:
        diagnostics.report(messages.HEX_FLOAT_NEEDS_EXPONENT, loc)
        return None
    body = text[: len(text) - len(rest)]
    if rest.lower() not in ("", "f", "l"):
        diagnostics.report(messages.INVALID_SUFFIX, _inside(token, len(body)), rest, "floating")
        return None
    try:
        return FloatValue(float.fromhex(body) if hexadecimal else float(body), rest.lower())
    except OverflowError:
        return FloatValue(float("inf"), rest.lower())
    except ValueError:
        diagnostics.report(messages.HEX_FLOAT_NEEDS_DIGITS, token.loc)
        return None


def read_character(token: Token, diagnostics: Diagnostics, unsigned_char: bool) -> tuple[str, int]:
    """The prefix and the value."""
    prefix = token.text[: token.text.index("'")]
    size = _UNIT_BYTES[prefix]
    units = _code_units(token, len(prefix), size, diagnostics) or [0]
    value = units[0]
    if len(units) > 1:
        body = token.text[len(prefix) + 1 : -1]
        if len(body) == 1 or _ESCAPE.compiled.fullmatch(body) or (size == 1 and not body.isascii()):
            diagnostics.report(messages.CHARACTER_TOO_LARGE, token.loc)
        elif prefix:
            kind = "wide" if prefix == "L" else "Unicode"
            diagnostics.report(messages.WIDE_MULTI_CHARACTER, token.loc, kind)
        else:
            diagnostics.report(messages.MULTI_CHARACTER, token.loc)
            if len(units) > 4:
                diagnostics.report(messages.CHARACTER_TOO_LONG, token.loc)
            return prefix, int.from_bytes(bytes(units[-4:]).rjust(4, b"\0"), "big", signed=True)
    signed = prefix == "L" or not (prefix or unsigned_char)
    bits = 8 * size
    return prefix, value - (1 << bits) if signed and value >> (bits - 1) else value


def read_string(
    tokens: list[Token], diagnostics: Diagnostics, big_endian: bool
) -> tuple[str, bytes]:
    """The prefix, and the bytes of adjacent literals joined, without the terminating zero."""
    prefix = ""
    for token in tokens:
        own = token.text[: token.text.index('"')]
        if own and prefix and own != prefix:
            diagnostics.report(messages.MIXED_STRINGS, token.loc)
        prefix = prefix or own
    size = _UNIT_BYTES[prefix]
    parts: list[bytes] = []
    for token in tokens:
        opening = token.text.index('"')
        if size == 1 and "\\" not in token.text:
            parts.append(encode(token.text[opening + 1 : -1]))
        else:
            for unit in _code_units(token, opening, size, diagnostics):
                parts.append(unit.to_bytes(size, "big" if big_endian else "little"))
    return prefix, b"".join(parts)


def _code_units(token: Token, opening: int, size: int, diagnostics: Diagnostics) -> list[int]:
    units: list[int] = []
    offset = opening + 1
    pieces: list[str] = _ESCAPE.compiled.split(token.text[offset:-1])
    for index, piece in enumerate(pieces):
        loc = _inside(token, offset)
        if index % 2:
            units.extend(_escape(piece, size, loc, diagnostics))
        elif size > 1 and any(is_raw_byte(letter) for letter in piece):
            kind = "string" if token.text[-1] == '"' else "character"
            diagnostics.report(messages.BAD_WIDE_ENCODING, loc, kind)
        else:
            units.extend(_encoded(piece, size))
        offset += len(piece)
    return units


def _encoded(text: str, size: int) -> list[int]:
    if size == 1:
        return list(encode(text))
    data = text.encode("utf-16-be" if size == 2 else "utf-32-be")
    return [int.from_bytes(data[at : at + size], "big") for at in range(0, len(data), size)]


def _escape(text: str, size: int, loc: int, diagnostics: Diagnostics) -> list[int]:
    letter = text[1]
    if letter in _SIMPLE_ESCAPES:
        return [_SIMPLE_ESCAPES[letter]]
    if letter not in "01234567xuU":
        diagnostics.report(messages.UNKNOWN_ESCAPE, loc, letter)
        return _encoded(letter, size) if size == 1 or not is_raw_byte(letter) else []
    if letter in "xuU" and len(text) == 2:
        diagnostics.report(messages.ESCAPE_WITHOUT_DIGITS, loc, letter)
        return []
    value = int(text[2:], 16) if letter in "xuU" else int(text[1:], 8)
    if letter not in "uU":
        if value >> (8 * size):
            diagnostics.report(
                messages.ESCAPE_OUT_OF_RANGE, loc, "hex" if letter == "x" else "octal"
            )
        return [value % (1 << 8 * size)]
    if len(text) != (6 if letter == "u" else 10):
        diagnostics.report(messages.INCOMPLETE_UCN, loc)
    elif 0xD800 <= value <= 0xDFFF or value > 0x10FFFF:
        diagnostics.report(messages.INVALID_UCN, loc)
    else:
        return _encoded(chr(value), size)
    return []
