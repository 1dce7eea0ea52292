"""What a compile asks of the interpreter while it runs, and gives back afterwards."""

from __future__ import annotations

import gc
import sys
from _thread import allocate_lock
from typing import Final

# Enough for the deepest nesting that the parser and the preprocessor accept.
_RECURSION_LIMIT: Final = 50_000


class _RecursionLoan:
    """The limit is the whole process's, so the last of the running compiles restores it."""

    def __init__(self) -> None:
        self._lock: Final = allocate_lock()
        self._borrowers = 0
        self._usual = 0

    def take(self) -> None:
        with self._lock:
            if not self._borrowers:
                self._usual = sys.getrecursionlimit()
                sys.setrecursionlimit(max(self._usual, _RECURSION_LIMIT))
            self._borrowers += 1

    def give_back(self) -> None:
        with self._lock:
            self._borrowers -= 1
            if not self._borrowers:
                sys.setrecursionlimit(self._usual)


_LOAN: Final = _RecursionLoan()


class RoomToWork:
    """Allows deep recursion, and pauses the cycle collector: a growing tree has no garbage."""

    def __enter__(self) -> None:
        _LOAN.take()
        self._was_collecting = gc.isenabled()
        gc.disable()

    def __exit__(self, *problem: object) -> None:
        if self._was_collecting:
            gc.enable()
        _LOAN.give_back()
