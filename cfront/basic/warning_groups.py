"""Which `-W` groups hold which others."""

from __future__ import annotations

from typing import Final

_MEMBERS: Final[dict[str, tuple[str, ...]]] = {
    "all": ("most", "parentheses", "switch"),
    "most": ("unused", "uninitialized", "return-type", "unknown-pragmas", "missing-braces"),
    "extra": ("unused-parameter", "sign-compare"),
    "unused": ("unused-variable", "unused-function", "unused-label", "unused-value"),
}


def covers(group: str, member: str) -> bool:
    if group in (member, "everything"):
        return True
    return any(covers(inner, member) for inner in _MEMBERS.get(group, ()))


def is_known_group(group: str) -> bool:
    return any(group == outer or group in members for outer, members in _MEMBERS.items())
