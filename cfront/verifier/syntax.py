"""The pieces of a line of IR, as LLVM prints it."""

from __future__ import annotations

from typing import Final

_OPENING: Final = "([{<"
_CLOSING: Final = ")]}>"
_CONSTANT_EXPRESSIONS: Final = ("getelementptr ", "inttoptr ", "ptrtoint ", "addrspacecast ")


def split(text: str) -> list[str]:
    """The parts between the commas that no bracket or string encloses."""
    parts = text.split(", ")
    if "(" not in text and "[" not in text and "{" not in text and '"' not in text:
        return parts
    whole: list[str] = []
    pending = ""
    depth = 0
    in_string = False
    for part in parts:
        pending = f"{pending}, {part}" if pending else part
        for index, piece in enumerate(part.split('"')):
            in_string ^= index > 0
            if not in_string:
                depth += piece.count("(") + piece.count("[") + piece.count("{")
                depth -= piece.count(")") + piece.count("]") + piece.count("}")
        if depth == 0 and not in_string:
            whole.append(pending)
            pending = ""
    return whole


def opening_of(text: str, end: int) -> int:
    """Where the bracket that closes at `end` opens."""
    start = text.rfind("(", 0, end)
    if text[end] == ")" and text.find(")", start, end) < 0 and text.find('"', start, end) < 0:
        return max(start, 0)
    depth = 0
    in_string = False
    for index in range(end, -1, -1):
        character = text[index]
        if character == '"':
            in_string = not in_string
        elif not in_string:
            depth += (character in _CLOSING) - (character in _OPENING)
            if depth == 0:
                return index
    return 0


def value_in(typed: str) -> str:
    """The operand at the end of `ptr noundef %p`, which may be a constant expression."""
    if typed.endswith('"'):
        return typed[typed.rindex('"', 0, -1) - 1 :]
    if typed.endswith(")"):
        opening = opening_of(typed, len(typed) - 1)
        starts = [typed.rfind(word, 0, opening) for word in _CONSTANT_EXPRESSIONS]
        return typed[max(0, *starts) :]
    return typed[typed.rfind(" ") + 1 :]


def type_in(typed: str) -> str:
    """The type at the start of a typed operand."""
    if typed[0] in _OPENING:
        depth = 0
        for index, character in enumerate(typed):
            depth += (character in _OPENING) - (character in _CLOSING)
            if depth == 0:
                return typed[: index + 1]
    if " addrspace(" in typed and typed.startswith("ptr addrspace("):
        return typed[: typed.index(")") + 1]
    if typed.startswith('%"'):
        return typed[: typed.index('"', 2) + 1]
    return typed.partition(" ")[0]


def width_of(type: str) -> int:
    """The bits of an integer type, or 0 for any other."""
    return int(type[1:]) if type.startswith("i") and type[1:].isdigit() else 0


def number_of(value: str) -> int | None:
    if value.lstrip("-").isdigit():
        return int(value)
    return 1 if value == "true" else 0 if value == "false" else None


def between(text: str, before: str, after: str) -> str:
    """What follows the first `before` up to the next `after`, or nothing."""
    return text.partition(before)[2].partition(after)[0]


def replaced(text: str, old: str, new: str) -> str:
    """`text` with each whole use of the name `old` changed."""
    pieces = text.split(" " + old)
    result = pieces[0]
    for piece in pieces[1:]:
        is_whole = piece[:1] in ("", ",", " ", ")") and result.count('"') % 2 == 0
        result += f" {new if is_whole else old}{piece}"
    return result
