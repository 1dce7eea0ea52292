"""The mapping in which a misspelt name gets a suggestion."""

from collections.abc import Iterable
from typing import TypeVar

from cfront.basic.suggest import nearest

_Value = TypeVar("_Value")
_MOST_NAMES_LISTED = 8


class Named(dict[str, _Value]):
    def __init__(self, noun: str, entries: Iterable[tuple[str, _Value]]) -> None:
        super().__init__(entries)
        self._noun = noun

    def __missing__(self, name: str) -> _Value:
        if meant := nearest(str(name), self):
            hint = f"; did you mean '{meant}'?"
        else:
            hint = f", only {', '.join(self)}" if 0 < len(self) <= _MOST_NAMES_LISTED else ""
        raise KeyError(f"there is no {self._noun} '{name}'{hint}")
