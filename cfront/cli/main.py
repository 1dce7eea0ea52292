"""The `cfront` command. It imports next to nothing until LLVM has started loading beside it."""

from __future__ import annotations

import gc
import os
import sys

from cfront.cli import failures, light_typing
from cfront.cli.llvm import end_backend, start_backend

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from typing import BinaryIO, NoReturn, TextIO

SUBCOMMANDS = ("check", "explain", "inspect")
_SIGINT, _SIGPIPE = 2, 13


def run(argv: list[str], stdin: BinaryIO, stdout: BinaryIO, stderr: TextIO) -> int:
    """Runs a command line in this process, one input after another; gives its exit status."""
    from cfront.cli import driver

    if not argv or argv[0] not in SUBCOMMANDS:
        return driver.compile_all(argv, stdin, stdout, stderr, may_fork=False)

    import io
    from contextlib import redirect_stderr, redirect_stdout

    text = io.StringIO()
    piped = io.TextIOWrapper(io.BytesIO(stdin.read() if "-" in argv else b""))
    own_stdin, sys.stdin = sys.stdin, piped
    try:
        with redirect_stdout(text), redirect_stderr(stderr):
            status = _subcommand(argv)
    finally:
        sys.stdin = own_stdin
    stdout.write(text.getvalue().encode(errors="surrogateescape"))
    return status


def main() -> NoReturn:
    """Ends the process without tearing the interpreter down, which would only cost time."""
    try:
        status = _main(sys.argv[1:])
    except KeyboardInterrupt as interruption:
        _die_of(interruption.args[0] if interruption.args else _SIGINT)
    except BrokenPipeError:
        _die_of(_SIGPIPE)
    end_backend()
    os._exit(status)


def _main(argv: list[str]) -> int:
    is_subcommand = bool(argv) and argv[0] in SUBCOMMANDS
    if not is_subcommand:
        failures.hold_interrupts(True)  # until the driver knows which outputs to remove
        gc.disable()
        light_typing.install()
        if _is_one_compile_for_llvm(argv):
            start_backend(for_one_compile=True)

    failures.interrupt_on_termination()
    failures.prepare_streams()
    try:
        if is_subcommand:
            status = _subcommand(argv)
        else:
            from cfront.cli import driver

            status = driver.compile_all(argv, sys.stdin.buffer, sys.stdout.buffer, sys.stderr, True)
        failures.hold_interrupts(False)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except Exception as problem:
        status, text = failures.describe(problem, None)
        sys.stderr.write(f"cfront: error: {text}\n")
    sys.stderr.flush()
    return status


def _is_one_compile_for_llvm(argv: list[str]) -> bool:
    """A guess made before the flags are parsed. A wrong one only costs time."""
    if sum(word == "-" or word.endswith(".c") for word in argv) not in (1, 1 + ("-" in argv)):
        return False
    if not {"-E", "-M", "-MM", "-fsyntax-only", "-disable-llvm-passes"}.isdisjoint(argv):
        return False
    optimized = any(word.startswith("-O") and word != "-O0" for word in argv)
    return ("-c" in argv or "-S" in argv) and (optimized or "-emit-llvm" not in argv)


def _subcommand(argv: list[str]) -> int:
    from importlib import import_module

    try:
        return int(import_module(f"cfront.cli.{argv[0]}").main(argv[1:]))
    except SystemExit as request:  # argparse, after `--help` or a usage error
        return request.code if isinstance(request.code, int) else 1


def _die_of(number: int) -> NoReturn:
    """Lets the shell and Make see which signal ended the command."""
    import signal

    end_backend()
    if os.name == "posix":
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    os._exit(128 + number)
