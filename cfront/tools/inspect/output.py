"""What the views share in writing text and JSON."""

from collections.abc import Iterator, Sequence

from cfront.elf.signatures import Signature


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


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def to_json(value: object) -> object:
    """A view's result as JSON data: named tuples become objects, bytes and signatures hex."""
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [to_json(item) for item in value]
    if isinstance(value, bytes):
        return value.hex()
    return str(value) if isinstance(value, Signature) else value
