"""Paths and the working directory, which another process may have deleted."""

from __future__ import annotations

import os
from typing import Final

DELETED: Final = "the working directory has been deleted"


def working_directory() -> str:
    """A deleted one has no name but `.`."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return os.curdir


def is_lost(path: str) -> bool:
    """Whether the path is relative to a deleted directory."""
    return not os.path.isabs(path) and working_directory() == os.curdir


def absolute_path(path: str) -> str:
    """A lost path stays relative."""
    return os.path.normpath(path) if is_lost(path) else os.path.abspath(path)


def real_path(path: str) -> str:
    """A lost path stays relative."""
    return os.path.normpath(path) if is_lost(path) else os.path.realpath(path)


def shortened(path: str) -> str:
    """Relative to the working directory, if it lies there."""
    return path.removeprefix(os.path.join(working_directory(), ""))


def reason(problem: OSError, path: str) -> str:
    """Why the path could not be opened."""
    is_missing = isinstance(problem, FileNotFoundError)
    return DELETED if is_missing and is_lost(path) else problem.strerror or str(problem)


class InDirectory:
    """As `contextlib.chdir`, but it can also leave and return to a deleted directory."""

    def __init__(self, path: str) -> None:
        self._path: Final = path
        self._outer: str | int = os.curdir

    def __enter__(self) -> None:
        self._outer = os.open(os.curdir, os.O_RDONLY) if is_lost(os.curdir) else os.getcwd()
        os.chdir(self._path)

    def __exit__(self, *problem: object) -> None:
        outer = self._outer
        os.chdir(outer)
        if isinstance(outer, int):
            os.close(outer)
