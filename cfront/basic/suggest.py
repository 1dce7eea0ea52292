"""The nearest known name, for "did you mean"."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable


def nearest(name: str, candidates: Iterable[str], most_edits: int = 1000) -> str | None:
    """Allows one edit for every three letters; a tie goes to the first in alphabetical order."""
    best: str | None = None
    limit = min(len(name) // 3, most_edits)
    letters = set(name)
    for candidate in candidates:
        if abs(len(candidate) - len(name)) > limit or len(letters.difference(candidate)) > limit:
            continue
        distance = _edit_distance(name, candidate, limit)
        if 0 < distance <= limit and (best is None or distance < limit or candidate < best):
            best, limit = candidate, distance
    return best


def _edit_distance(left: str, right: str, limit: int) -> int:
    row = list(range(len(right) + 1))
    for index, letter in enumerate(left):
        diagonal, row[0] = row[0], index + 1
        for column, other in enumerate(right):
            cost = min(diagonal + (letter != other), row[column] + 1, row[column + 1] + 1)
            diagonal, row[column + 1] = row[column + 1], cost
        if min(row) > limit:
            return limit + 1
    return row[-1]
