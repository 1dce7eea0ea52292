"""What `check`, `explain` and `inspect` share: inputs with their compile flags, and errors."""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple, TypeVar

import cfront
from cfront.basic.flags import parse_flags
from cfront.basic.invocation import UsageError
from cfront.basic.paths import InDirectory, reason
from cfront.btf.types import BtfError
from cfront.elf.contents import is_elf_or_btf
from cfront.elf.errors import ElfError
from cfront.tools.output import escape
from cfront.tools.programs import Built, build, is_c_source

STANDARD_INPUT = "-"

Result = TypeVar("Result")


class Source(NamedTuple):
    """A file to work on. It and the flags that compile it are relative to any `directory`."""

    path: str
    flags: list[str]
    directory: str | None = None


def sources(words: list[str]) -> list[Source]:
    """The files among the words that a subcommand leaves, or the ones that `-p` chooses."""
    call = parse_flags(words)
    if call.database is None:
        return [Source(path, call.flags) for path in call.inputs]
    from cfront.tools.compile_commands import read_commands

    found: list[Source] = []
    for command in read_commands(call.database, call.inputs):
        with InDirectory(command.directory):  # for its response files
            flags = parse_flags(command.arguments).flags + call.flags
        path = os.path.relpath(command.file, command.directory)
        found.append(Source(path, flags, command.directory))
    return found


def inside(source: Source) -> AbstractContextManager[None]:
    """The context in which to compile a source and to ask its unit for anything."""
    return nullcontext() if source.directory is None else InDirectory(source.directory)


def compiled(source: Source, text: bytes | None = None, all_types: bool = False) -> "cfront.Unit":
    """The unit of a C file, or of `text` from standard input."""
    from cfront.cli.driver import folders_in

    flags = source.flags + [f"-I{folder}" for folder in folders_in("CPATH")]
    flags += [f"-isystem{folder}" for folder in folders_in("C_INCLUDE_PATH")]
    try:
        return cfront.compile(
            Path(source.path) if text is None else text,
            flags=flags,
            name=source.path if text is None else "<stdin>",
            full_debug_info=all_types,
        )
    except OSError as error:
        raise ElfError(source.path, reason(error, source.path)) from error


def built(source: Source, all_types: bool = False) -> Built:
    """An object or BTF file as it is, or the object of a C file."""
    if source.path == STANDARD_INPUT:
        data = sys.stdin.buffer.read()
        if is_elf_or_btf(data):
            return Built("<stdin>", data)
        return build(compiled(source, data, all_types))
    return build(compiled(source, None, all_types) if is_c_source(source.path) else source.path)


def spare_the_collector() -> None:
    """A kernel's types are a million objects that all stay alive: do not keep rescanning them."""
    gc.set_threshold(1_000_000)


def reporting(step: Callable[[], Result]) -> Result | None:
    """What `step` returns, or None once its error is reported."""
    try:
        return step()
    except (ElfError, BtfError, UsageError) as error:
        message = f"cfront: error: {escape(str(error))}"
    except cfront.CompileError as error:
        message = str(error)
    sys.stdout.flush()
    print(message, file=sys.stderr)
    return None
