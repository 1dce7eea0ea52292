"""Spares a compile the import of `typing`, which takes a tenth of a small one's time.

cfront's modules import a few of its names for mypy's sake alone. The command, which owns its
process, puts a stand-in with those names in `sys.modules`. Any other name, or any use from outside
cfront, loads the real module in its place.
"""

from __future__ import annotations

import sys
from types import GenericAlias, ModuleType

# Compiled modules have no frames, so the import system's is the nearest.
_OWN_CALLERS = ("cfront", "importlib._bootstrap", "_frozen_importlib")


class _Hint:
    """Any annotation. Subscripting it gives an alias that the real `get_args` can also read."""

    def __class_getitem__(cls, arguments: object) -> object:
        flat: list[object] = []
        for each in arguments if isinstance(arguments, tuple) else [arguments]:
            flat += _get_args(each) if getattr(each, "__origin__", None) is cls else [each]
        return GenericAlias(cls, tuple(flat))


def _get_args(hint: object) -> tuple[object, ...]:
    return getattr(hint, "__args__", ())


def _assert_never(value: object) -> None:
    raise AssertionError(f"Expected code to be unreachable, but got: {value!r}")


_NAMES = {
    **dict.fromkeys(("Any", "BinaryIO", "Final", "Literal", "NoReturn", "TextIO"), _Hint),
    "TYPE_CHECKING": False,
    "TypeVar": lambda *names, **bounds: _Hint,
    "assert_never": _assert_never,
    "get_args": _get_args,
}


def install() -> None:
    stand_in = ModuleType("typing")

    def attribute(name: str) -> object:
        if name == "__path__":  # `from typing import ...` asks whether it is a package
            raise AttributeError(name)
        if sys.modules.get("typing") is stand_in:
            caller = sys._getframe(1).f_globals.get("__name__", "")
            if name in _NAMES and caller.startswith(_OWN_CALLERS):
                return _NAMES[name]
            del sys.modules["typing"]
        return getattr(__import__("typing"), name)

    vars(stand_in)["__getattr__"] = attribute
    sys.modules.setdefault("typing", stand_in)
