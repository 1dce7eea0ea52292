"""The fields of an object, found by reflection, so that a new one needs no list to be updated."""

from __future__ import annotations


def field_names(value: object) -> list[str]:
    """The public instance attributes, whether mypyc has compiled the class or not."""
    compiled: tuple[str, ...] | None = getattr(value, "__mypyc_attrs__", None)
    names = list(getattr(value, "__dict__", ())) if compiled is None else list(compiled)
    return [name for name in names if not name.startswith("_")]
