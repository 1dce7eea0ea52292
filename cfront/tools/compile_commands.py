"""Reads a compilation database, the compile_commands.json that build systems write."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from cfront.basic.invocation import UsageError
from cfront.basic.paths import real_path, reason

_LAUNCHERS = ("ccache", "sccache", "distcc")
_BPF_TARGET = re.compile(r"(?:^| )--?(?:target|triple)[ =]bpf")


class Command(NamedTuple):
    """`arguments` are relative to `directory`, and name the input but not the compiler."""

    directory: str
    file: str  # an absolute path
    arguments: list[str]


def read_commands(path: str, files: Sequence[str] = (), any_target: bool = False) -> list[Command]:
    """The commands for `files`, or with no files all those for BPF. Raises UsageError.

    `path` is the database or its folder.
    """
    if os.path.isdir(path):
        path = os.path.join(path, "compile_commands.json")
    entries = [(command, for_bpf or any_target) for command, for_bpf in _load(path)]
    if not files:
        commands = [command for command, for_bpf in entries if for_bpf]
        if not commands:
            raise UsageError(f"'{path}' has no command for a BPF target")
        return commands
    by_file: dict[str, list[Command]] = {}
    for command, for_bpf in entries:
        if for_bpf:
            by_file.setdefault(real_path(command.file), []).append(command)
    for file in files:
        if real_path(file) not in by_file:
            raise UsageError(f"'{path}' has no command that compiles '{file}' for BPF")
    return [command for file in files for command in by_file[real_path(file)]]


def _load(path: str) -> list[tuple[Command, bool]]:
    try:
        with open(path, "rb") as file:
            entries = json.load(file)
        if not isinstance(entries, list):
            raise ValueError("it is not a list of commands")
        return [_entry(entry, os.path.dirname(os.path.abspath(path))) for entry in entries]
    except OSError as problem:
        raise UsageError(f"cannot read '{path}': {reason(problem, path)}") from None
    except (ValueError, RecursionError) as problem:
        raise UsageError(f"'{path}' is not a compilation database: {problem}") from None


def _entry(entry: object, folder: str) -> tuple[Command, bool]:
    """The command, and whether it compiles for BPF."""
    match entry:
        case {"directory": str(directory), "file": str(file), "arguments": list(words)}:
            words = [str(word) for word in words]
        case {"directory": str(directory), "file": str(file), "command": str(line)}:
            words = shlex.split(line)
        case _:
            raise ValueError('an entry lacks "directory", "file", or "arguments" or "command"')
    if words and os.path.basename(words[0]) in _LAUNCHERS:
        del words[0]
    if not words or "\0" in directory + file:
        raise ValueError(f"the entry for {file!r} is malformed")
    directory = os.path.join(folder, directory)
    for_bpf = "cfront" in os.path.basename(words[0]) or bool(_BPF_TARGET.search(" ".join(words)))
    return Command(directory, os.path.normpath(os.path.join(directory, file)), words[1:]), for_bpf
