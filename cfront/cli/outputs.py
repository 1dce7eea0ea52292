"""Output files: their names, Make rules, and writing them whole or not at all."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from cfront.basic.invocation import (
    ASSEMBLY,
    DEPENDENCIES,
    OBJECT,
    SYNTAX_ONLY,
    Invocation,
    UsageError,
    quote_for_make,
)
from cfront.basic.paths import real_path, reason
from cfront.basic.source import encode

if TYPE_CHECKING:
    from collections.abc import Iterable

STANDARD_STREAM = "-"
_RULE_WIDTH = 75


def _renamed(path: str, suffix: str) -> str:
    return os.path.splitext(os.path.basename(path))[0] + suffix


def product_path(call: Invocation, source: str) -> str | None:
    """Where the action's result goes, if it has one besides a Make rule."""
    action = call.action
    if action in (SYNTAX_ONLY, DEPENDENCIES):
        return None
    if call.output is not None:
        return call.output
    if action == OBJECT:
        return _renamed(source, ".bc" if call.emit_llvm else ".o")
    if action == ASSEMBLY and source != STANDARD_STREAM:
        return _renamed(source, ".ll" if call.emit_llvm else ".s")
    return STANDARD_STREAM


def rule_path(call: Invocation, source: str) -> str | None:
    if not call.writes_dependencies:
        return None
    if call.dependency_file is not None:
        return call.dependency_file
    if call.action == DEPENDENCIES:
        return call.output or STANDARD_STREAM
    return os.path.splitext(call.output)[0] + ".d" if call.output else _renamed(source, ".d")


def make_rule(call: Invocation, source: str, headers: dict[str, bool]) -> bytes:
    """`headers` says of each path whether it is a system header."""
    named = call.output if call.action != DEPENDENCIES else None
    targets = call.dependency_targets or [quote_for_make(named or _renamed(source, ".o"))]
    paths = [path for path, system in headers.items() if call.system_dependencies or not system]
    first = [] if source == STANDARD_STREAM else [source]
    names = list(dict.fromkeys(quote_for_make(path.removeprefix("./")) for path in first + paths))
    lines = [" ".join(targets) + ":"]
    for name in names:
        if len(lines[-1]) + len(name) + 3 > _RULE_WIDTH:
            lines[-1] += " \\"
            lines.append(" ")
        lines[-1] += " " + name
    if call.phony_dependencies:
        lines += [f"{name}:" for name in names[len(first) :]]
    return encode("\n".join(lines) + "\n")


def _is_ordinary(path: str) -> bool:
    """Whether the path may be replaced or removed, which a device or a pipe may not."""
    if path == STANDARD_STREAM or path.startswith(("/dev/std", "/dev/fd/", "/proc/")):
        return False
    return os.path.isfile(path) or not os.path.exists(path)


def is_one_of(path: str, inputs: Iterable[str | int]) -> bool:
    identity = _identity(path) if _is_ordinary(path) else None
    return identity is not None and any(_identity(other) == identity for other in inputs)


def _identity(file: str | int) -> tuple[int, int] | None:
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def collide(first: str | None, second: str | None) -> bool:
    """Whether writing one would replace the other."""
    if first is None or second is None:
        return False
    return _is_ordinary(first) and real_path(first) == real_path(second)


def write(path: str, data: bytes) -> None:
    """A reader of `path` sees the old contents or the new, never a part."""
    final = real_path(path) if os.path.islink(path) and _is_ordinary(path) else path
    draft = final
    if _is_ordinary(path):
        draft = os.path.join(os.path.dirname(final), f".cfront-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "wb" if draft == final else "xb") as file:
            file.write(data)
        if draft != final:
            os.replace(draft, final)
    except BrokenPipeError:
        raise
    except OSError as problem:
        raise UsageError(f"unable to write output file '{path}': {reason(problem, path)}") from None
    finally:
        if draft != final:
            discard(draft)


def discard(path: str) -> None:
    """Removes an output that is partial or out of date."""
    if _is_ordinary(path):
        try:
            os.remove(path)
        except OSError:
            return  # it is absent, or not ours to remove
