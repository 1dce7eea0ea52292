"""What a compile asks of the interpreter while it runs, and gives back afterwards."""

from __future__ import annotations

import gc
import sys
from _thread import allocate_lock
from typing import Final

# Enough for the deepest nesting that the parser and the preprocessor accept.
_RECURSION_LIMIT: Final = 50_000


class _SharedSettings:
    """Both settings are the whole process's, so the compiles that are running share them."""

    def __init__(self) -> None:
        self._lock: Final = allocate_lock()
        self._compiles = 0
        self._usual_limit = 0
        self._paused_collector = False

    def apply(self) -> None:
        with self._lock:
            if not self._compiles:
                self._usual_limit = sys.getrecursionlimit()
                sys.setrecursionlimit(max(self._usual_limit, _RECURSION_LIMIT))
            if gc.isenabled():
                self._paused_collector = True
                gc.disable()
            self._compiles += 1

    def restore(self) -> None:
        with self._lock:
            self._compiles -= 1
            if not self._compiles:
                sys.setrecursionlimit(self._usual_limit)
            # The first to finish does this: among busy threads there may never be a last.
            if self._paused_collector:
                self._paused_collector = False
                gc.enable()


_SETTINGS: Final = _SharedSettings()


class TunedInterpreter:
    """Allows deep recursion, and pauses the cycle collector: a growing tree has no garbage."""

    def __enter__(self) -> None:
        _SETTINGS.apply()

    def __exit__(self, *problem: object) -> None:
        _SETTINGS.restore()
