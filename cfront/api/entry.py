"""`compile` and `parse`: from the caller's keywords to a unit."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import UnionType
from typing import TypedDict, Unpack

from cfront.api.errors import CompileError
from cfront.api.pipeline import Compilation
from cfront.api.unit import Unit, checked
from cfront.basic.diagnostics import FatalError
from cfront.basic.flags import parse_flags
from cfront.basic.invocation import DEPENDENCIES, PREPROCESS, Invocation, UsageError
from cfront.basic.options import Options
from cfront.basic.source import encode
from cfront.basic.suggest import nearest
from cfront.lex.search import read_source

Source = str | bytes | os.PathLike[str]


class Settings(TypedDict, total=False):
    """The keywords of `compile`, `parse` and `explain`."""

    target: str
    defines: Mapping[str, str | int | None]
    include_paths: Sequence[str | os.PathLike[str]]
    headers: Mapping[str, str | bytes]
    flags: Sequence[str | os.PathLike[str]]
    name: str
    full_debug_info: bool
    timeout: float | None


# What each keyword takes, and its description in an error.
_EXPECTED: dict[str, tuple[type | UnionType, str]] = {
    "target": (str, "a string, such as 'bpfeb'"),
    "defines": (Mapping, "a mapping, such as {'DEBUG': 1}"),
    "include_paths": (Sequence, "a list of folders"),
    "headers": (Mapping, "a mapping, such as {'config.h': '#define N 4'}"),
    "flags": (Sequence, "a list of words, such as ['-O2', '-Wall']"),
    "name": (str, "a string"),
    "full_debug_info": (bool, "True or False"),
    "timeout": (int | float | None, "a number of seconds, or None"),
}


def compile(source: Source, **settings: Unpack[Settings]) -> Unit:
    """Compiles C text, or the file at a `Path`. Raises `CompileError` if there is an error."""
    if "cfront.backend.client" in sys.modules:  # LLVM has been wanted before, so let it warm up
        from cfront.backend.client import default_backend

        default_backend().prepare(may_start=False)
    try:
        return checked(Unit(_parsed(source, settings)))
    except CompileError as error:
        if isinstance(source, str) and source.endswith(".c") and "\n" not in source:
            error.add_note(f"A string is C text. To compile a file, pass Path({source!r}).")
        raise


def parse(source: Source, **settings: Unpack[Settings]) -> Unit:
    """Checks as `-fsyntax-only` does. Errors in the C are only listed in `diagnostics`."""
    compilation = _parsed(source, settings)
    compilation.analyze()
    return Unit(compilation)


def _parsed(source: Source, settings: Settings) -> Compilation:
    options = _options(settings)
    if isinstance(source, os.PathLike):
        name = os.fspath(source)
        data = read_source(name)
    elif isinstance(source, (str, bytes)):
        name, data = "<string>", _bytes(source)
    else:
        raise TypeError(f"the source must be C text or a Path, not {type(source).__name__}")
    compilation = Compilation(options, settings.get("name", name), data)
    main_file = compilation.preprocessor.main_file
    is_renamed = os.path.normpath(main_file.name) != os.path.normpath(name)
    main_file.on_disk &= isinstance(source, os.PathLike) and not is_renamed
    with suppress(FatalError):  # it has been reported
        compilation.check_warning_flags()
    compilation.parse()
    return compilation


def _options(settings: Settings) -> Options:
    _check_keywords(settings)
    flags = [f"--target={settings['target']}"] if "target" in settings else []
    for macro, value in settings.get("defines", {}).items():
        number_or_text = int(value) if isinstance(value, bool) else value
        flags += ["-D", macro if value is None else f"{macro}={number_or_text}"]
    flags += [f"-I{os.fspath(path)}" for path in settings.get("include_paths", ())]
    call = parse_flags([*flags, *[os.fspath(word) for word in settings.get("flags", ())]])
    _check_flags(call)
    options = call.options
    options.full_debug_info |= settings.get("full_debug_info", False)
    options.timeout = settings.get("timeout")
    for name, text in settings.get("headers", {}).items():
        if not isinstance(text, (str, bytes)):
            raise TypeError(f"headers[{name!r}] must be C text, not {type(text).__name__}")
        options.headers[os.path.normpath(name).replace(os.sep, "/")] = _bytes(text)
    return options


def _check_flags(call: Invocation) -> None:
    """Flags that only name an output are let through, so that a build's flags can be reused."""
    if call.inputs:
        raise UsageError(f"'{call.inputs[0]}' is not a flag; the source is the only input")
    for flag, is_given in (
        (call.question, bool(call.question)),
        (call.action, call.action in (PREPROCESS, DEPENDENCIES)),
        ("-p", call.database is not None),
        ("-verify", bool(call.verify)),
    ):
        if is_given:
            raise UsageError(f"'{flag}' is for the command line only")


def _check_keywords(settings: Settings) -> None:
    for keyword, value in settings.items():
        if keyword not in _EXPECTED:
            meant = nearest(keyword, _EXPECTED)
            hint = f"did you mean '{meant}'?" if meant else f"there are {', '.join(_EXPECTED)}"
            raise TypeError(f"unexpected keyword argument '{keyword}'; {hint}")
        wanted, description = _EXPECTED[keyword]
        if not isinstance(value, wanted) or (wanted is Sequence and isinstance(value, str | bytes)):
            raise TypeError(f"{keyword} must be {description}, not {type(value).__name__}")


def _bytes(text: str | bytes) -> bytes:
    return text if isinstance(text, bytes) else encode(text)
