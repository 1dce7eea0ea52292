"""Regular expressions that were compiled when cfront was built.

Importing `re` and compiling the lexer's patterns would take a sixth of a small compile. So setup.py
stores what `re` hands to its engine, `_sre`. Without that file, `re` compiles each on first use.
"""

from __future__ import annotations

import marshal
import os
import sys
from typing import TYPE_CHECKING, Any, Final

import cfront

if TYPE_CHECKING:
    import re

_STORED_NAME: Final = f"patterns.{sys.implementation.cache_tag}.bin"

_ENGINE: Final[Any] = __import__("_sre")
_SOURCES: Final[list[str]] = []


class Regex:
    """Make it when its module is imported, so that the build finds it."""

    def __init__(self, source: str) -> None:
        self._source: Final = source
        self._compiled: re.Pattern[str] | None = None
        _SOURCES.append(source)

    @property
    def compiled(self) -> re.Pattern[str]:
        if self._compiled is None:
            self._compiled = revived(self._source, _STORED)
        return self._compiled


def revived(source: str, stored: dict[str, bytes]) -> re.Pattern[str]:
    arguments = stored.get(f"{_ENGINE.MAGIC} {source}")
    if arguments is None:
        from re import compile

        return compile(source)
    pattern: re.Pattern[str] = _ENGINE.compile(source, *marshal.loads(arguments))
    return pattern


def stored_form() -> dict[str, bytes]:
    """The engine's arguments for each `Regex` made so far, by the engine's version and source."""
    from unittest import mock

    compiler: Any = __import__("re._compiler")._compiler
    stored: dict[str, bytes] = {}
    for source in _SOURCES:
        with mock.patch.object(_ENGINE, "compile") as engine:
            compiler.compile(source)
        _, flags, code, *groups = engine.call_args.args
        arguments: Any = (int(flags), [int(word) for word in code], *groups)
        stored[f"{_ENGINE.MAGIC} {source}"] = marshal.dumps(arguments)
    return stored


def store(folder: str, modules: list[str]) -> None:
    """Writes the modules' patterns into the folder of the package that is being built."""
    for module in modules:
        __import__(module)
    with open(os.path.join(folder, _STORED_NAME), "wb") as file:
        marshal.dump(stored_form(), file)


def _read_stored() -> dict[str, bytes]:
    try:
        with open(os.path.join(os.path.dirname(cfront.__file__), _STORED_NAME), "rb") as file:
            stored: dict[str, bytes] = marshal.loads(file.read())
    except OSError:
        return {}
    return stored


_STORED: Final = _read_stored()
