"""`compile` and `parse`: from the caller's keywords to a unit."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TypedDict, Unpack

from cfront.api.pipeline import Compilation
from cfront.api.unit import Unit
from cfront.basic.flags import parse_flags
from cfront.basic.source import encode

Source = str | bytes | os.PathLike[str]


class Settings(TypedDict, total=False):
    name: str
    target: str
    defines: Mapping[str, str | int | None]
    include_paths: Sequence[str | os.PathLike[str]]
    headers: Mapping[str, str | bytes]
    flags: Sequence[str]
    full_debug_info: bool


def compile(source: Source, **settings: Unpack[Settings]) -> Unit:
    """Compiles C text, or the file at a path. Raises `CompileError` if there is an error."""
    unit = parse(source, **settings)
    unit.check()
    return unit


def parse(source: Source, **settings: Unpack[Settings]) -> Unit:
    """As `compile`, but errors are only listed in the unit's `diagnostics`."""
    flags = [f"--target={settings['target']}"] if "target" in settings else []
    for macro, value in settings.get("defines", {}).items():
        flags.append(f"-D{macro}" if value is None else f"-D{macro}={value}")
    flags += [f"-I{os.fspath(path)}" for path in settings.get("include_paths", ())]
    options = parse_flags([*flags, *settings.get("flags", ())]).options
    options.full_debug_info = options.full_debug_info or settings.get("full_debug_info", False)
    options.headers = {name: _bytes(text) for name, text in settings.get("headers", {}).items()}
    if isinstance(source, (str, bytes)):
        name, data = "<string>", _bytes(source)
    else:
        name = os.fspath(source)
        with open(name, "rb") as file:
            data = file.read()
    compilation = Compilation(options, settings.get("name", name), data)
    compilation.preprocessor.main_file.on_disk = not isinstance(source, (str, bytes))
    compilation.parse()
    return Unit(compilation)


def _bytes(text: str | bytes) -> bytes:
    return text if isinstance(text, bytes) else encode(text)
