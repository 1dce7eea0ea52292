"""`functools.cache` for the compile path, where importing `functools` would take 2 ms."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from collections.abc import Callable

_Result = TypeVar("_Result")


def cache(function: Callable[..., _Result]) -> Callable[..., _Result]:
    """For a function of positional arguments that has few distinct calls."""
    results: dict[object, _Result] = {}

    def remembered(*arguments: Any) -> _Result:
        if arguments not in results:
            results[arguments] = function(*arguments)
        return results[arguments]

    return remembered
