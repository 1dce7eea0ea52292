"""What the tools share in writing text and JSON."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

from cfront.basic.source import Position


def escape(text: str) -> str:
    """`text` with control characters, and bytes that are not UTF-8, as backslash escapes."""
    if text.isprintable():
        return text
    text = text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def table(rows: Sequence[Sequence[object]], indent: str = "") -> Iterator[str]:
    """Escaped rows in aligned columns."""
    cells = [[escape(str(cell)) for cell in row] for row in rows]
    # One very long cell must not widen every row.
    widths = [min(max(map(len, column)), 48) for column in zip(*cells, strict=True)]
    for row in cells:
        yield indent + "  ".join(map(str.ljust, row, widths)).rstrip()


def short_names(paths: Sequence[PurePath], noise: re.Pattern[str]) -> list[str]:
    """As many of each path's last parts as tell them all apart, less what `noise` matches."""
    for count in range(1, max((len(path.parts) for path in paths), default=0) + 1):
        names = [noise.sub("", "/".join(path.parts[-count:])) for path in paths]
        if len(set(names)) == len(set(paths)):
            return names
    return [str(path) for path in paths]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def to_json(value: Any) -> Any:
    """A result as JSON data: records become objects, and bytes hex."""
    if isinstance(value, Position):
        return {"file": value.file, "line": value.line, "column": value.column}
    if hasattr(value, "_asdict"):
        value = value._asdict()
    elif hasattr(value, "as_dict"):
        value = value.as_dict()
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [to_json(item) for item in value]
    if isinstance(value, bytes):
        return value.hex()
    return value.to_json() if hasattr(value, "to_json") else value
