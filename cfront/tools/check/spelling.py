"""Suggest the name that a kernel has in place of one that it lacks."""

from bisect import bisect_left
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import Final

from cfront.btf.reader import Btf

_LEAST_LIKENESS: Final = 0.7  # among all of a kernel's names, something is always a little alike
_NEIGHBOURS: Final = 8


def nearest(name: str, names: Iterable[str], least_likeness: float = 0) -> str:
    """A remark that names the most similar of `names`, or nothing if none is similar enough."""
    matcher = SequenceMatcher(b=name)
    ceilings = []
    for other in set(names) - {name}:
        matcher.set_seq1(other)
        ceilings.append((matcher.quick_ratio(), other))
    best = (least_likeness, "")
    for ceiling, other in sorted(ceilings, reverse=True):
        if ceiling < best[0]:  # spares the slow comparison for nearly all
            break
        matcher.set_seq1(other)
        best = max(best, (matcher.ratio(), other))
    return f"; the nearest is '{best[1]}'" if best[1] else ""


class Speller:
    """Searches a kernel's tens of thousands of names, among those that start or end alike."""

    def __init__(self, btf: Btf) -> None:
        self._btf = btf
        self._sorted: dict[tuple[int, str], tuple[list[str], list[str]]] = {}

    def nearest(self, name: str, kind: int, prefix: str = "") -> str:
        """With a `prefix`, only names that have it count, and without it."""
        if (kind, prefix) not in self._sorted:
            names = [
                each[len(prefix) :] for each in self._btf.names(kind) if each.startswith(prefix)
            ]
            self._sorted[kind, prefix] = sorted(names), sorted(each[::-1] for each in names)
        forwards, backwards = self._sorted[kind, prefix]
        similar = _around(name, forwards) + [each[::-1] for each in _around(name[::-1], backwards)]
        return nearest(name, similar, _LEAST_LIKENESS)


def _around(name: str, names: list[str]) -> list[str]:
    position = bisect_left(names, name)
    return names[max(position - _NEIGHBOURS, 0) : position + _NEIGHBOURS]
