"""What a compile asks of the interpreter while it runs, and gives back afterwards."""

from __future__ import annotations

import gc
import sys
from _thread import allocate_lock
from typing import Final

# Enough for the deepest nesting that the parser and the preprocessor accept.
_RECURSION_LIMIT: Final = 50_000


class _Loan:
    """Both settings are the whole process's, so the compiles that are running share them."""

    def __init__(self) -> None:
        self._lock: Final = allocate_lock()
        self._borrowers = 0
        self._usual_limit = 0
        self._paused_collector = False

    def take(self) -> None:
        with self._lock:
            if not self._borrowers:
                self._usual_limit = sys.getrecursionlimit()
                sys.setrecursionlimit(max(self._usual_limit, _RECURSION_LIMIT))
            if gc.isenabled():
                self._paused_collector = True
                gc.disable()
            self._borrowers += 1

    def give_back(self) -> None:
        with self._lock:
            self._borrowers -= 1
            if not self._borrowers:
                sys.setrecursionlimit(self._usual_limit)
            # The first to finish does this: among busy threads there may never be a last.
            if self._paused_collector:
                self._paused_collector = False
                gc.enable()


_LOAN: Final = _Loan()


class RoomToWork:
    """Allows deep recursion, and pauses the cycle collector: a growing tree has no garbage."""

    def __enter__(self) -> None:
        _LOAN.take()

    def __exit__(self, *problem: object) -> None:
        _LOAN.give_back()
