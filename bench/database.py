"""What the bench scripts share: compilation databases, and the two compilers' commands."""

import argparse
import shlex
import shutil
import sys
import sysconfig
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from cfront.basic.invocation import UsageError
from cfront.tools.compile_commands import Command, read_commands

# Flags that only name outputs, with the number of values that each takes.
OUTPUT_FLAGS = {"-c": 0, "-o": 1, "-MD": 0, "-MMD": 0, "-MP": 0, "-MF": 1, "-MT": 1, "-MQ": 1}


@dataclass
class Program:
    name: str  # unique in its database, and usable as a file name
    directory: Path
    file: str
    flags: list[str]  # without the compiler, the input and the outputs

    @property
    def path(self) -> Path:
        return self.directory / self.file


def read_database(
    path: Path, patterns: list[str] | None = None, any_target: bool = False
) -> list[Program]:
    """The BPF programs of a compile_commands.json, or those whose names contain a pattern."""
    try:
        programs = [_read_command(command) for command in read_commands(str(path), (), any_target)]
    except UsageError as error:
        sys.exit(str(error))
    seen: Counter[str] = Counter()
    for program in programs:
        seen[program.name] += 1
        if seen[program.name] > 1:
            program.name += f"-{seen[program.name]}"
    return [p for p in programs if not patterns or any(text in p.name for text in patterns)]


def _read_command(command: Command) -> Program:
    directory, file = Path(command.directory), command.file
    words = iter(command.arguments)
    name, flags = Path(file).stem, []
    for word in words:
        if word in OUTPUT_FLAGS:
            values = [next(words) for _ in range(OUTPUT_FLAGS[word])]
            if word == "-o":
                name = Path(values[0]).stem
        elif (directory / word).resolve() == Path(command.file).resolve():
            file = word  # as written, since __FILE__ and BTF's line records hold it
        else:
            flags.append(word)
    return Program(name, directory, file, flags)


def add_compiler_options(parser: argparse.ArgumentParser) -> None:
    installed = shutil.which("cfront", path=sysconfig.get_path("scripts"))
    parser.add_argument(
        "--clang", type=shlex.split, default=["clang-22"], help="the reference (default: clang-22)"
    )
    parser.add_argument(
        "--cfront",
        type=shlex.split,
        default=[installed] if installed else [sys.executable, "-P", "-m", "cfront"],
        help="the command under test (default: this Python's cfront)",
    )


def first_error(stderr: bytes) -> str:
    """The line of a compiler's messages that best says why it failed."""
    lines = stderr.decode(errors="replace").splitlines() or ["no message"]
    return next((line for line in lines if "error:" in line), lines[-1])
