"""Names the code that is running, since a cache entry is only for the cfront that wrote it."""

from __future__ import annotations

import os
import sys
from typing import Final

import cfront

_COMPILED_MODULE: Final = "cfront._native__mypyc"


def describe_code(package: str) -> str:
    """Changes whenever a file of the package is edited, added or installed again."""
    compiled = sys.modules.get(_COMPILED_MODULE)
    paths = _sources(package) if compiled is None else [compiled.__file__ or package]
    facts = [cfront.__version__, sys.byteorder]
    for path in paths:
        status = os.stat(path)
        facts.append(f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
    return " ".join(facts)


def _sources(package: str) -> list[str]:
    found: list[str] = []
    for folder, folders, names in os.walk(package):
        folders[:] = [name for name in folders if name != "__pycache__"]
        found += [os.path.join(folder, name) for name in names if name.endswith(".py")]
    return sorted(found)


# Taken as the front end is imported: a later edit does not change the code that runs.
WRITER: Final = describe_code(os.path.dirname(cfront.__file__))
