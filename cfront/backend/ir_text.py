"""Strings in LLVM IR."""

from __future__ import annotations

import re

from cfront.basic.source import decode, encode


def quote(text: str) -> str:
    """What goes between the quotation marks. LLVM reads every other byte as itself."""
    for special in '\\"\n\r\0':
        text = text.replace(special, f"\\{ord(special):02X}")
    return text


def unquote(text: str) -> str:
    if "\\" not in text:
        return text
    return decode(re.sub(rb"\\(?:\\|([0-9A-Fa-f]{2}))", _escaped_byte, encode(text)))


def _escaped_byte(match: re.Match[bytes]) -> bytes:
    return bytes([int(match[1], 16)]) if match[1] else b"\\"
