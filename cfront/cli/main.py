"""The `cfront` command. It imports next to nothing until LLVM has started loading beside it."""

import gc
import os
import sys

from cfront.cli import failures, light_imports

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from typing import BinaryIO, NoReturn, TextIO

    from cfront.backend.process import Worker

SUBCOMMANDS = ("check", "explain", "inspect")
_SIGINT, _SIGPIPE = 2, 13


def run(argv: list[str], stdin: "BinaryIO", stdout: "BinaryIO", stderr: "TextIO") -> int:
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


def main() -> "NoReturn":
    """Ends the process without tearing the interpreter down, which would only cost time."""
    try:
        status = _main(sys.argv[1:])
    except KeyboardInterrupt as interruption:
        _die_of(interruption.args[0] if interruption.args else _SIGINT)
    except BrokenPipeError:
        _die_of(_SIGPIPE)
    failures.end_workers()
    os._exit(status)


def _main(argv: list[str]) -> int:
    is_subcommand = bool(argv) and argv[0] in SUBCOMMANDS
    if not is_subcommand:
        failures.hold_interrupts(True)  # until the driver knows which outputs to remove
        worker = _start_compile(argv)

    failures.interrupt_on_termination()
    failures.prepare_streams()
    try:
        if is_subcommand:
            status = _subcommand(argv)
        else:
            from cfront.cli import driver

            streams = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
            status = driver.compile_all(argv, *streams, may_fork=True, worker=worker)
        failures.hold_interrupts(False)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except Exception as problem:
        status, text = failures.describe(problem, None)
        sys.stderr.write(f"cfront: error: {text}\n")
    sys.stderr.flush()
    return status


def _start_compile(argv: list[str]) -> "Worker | None":
    """Forks before the front end is imported, so that LLVM loads beside it."""
    gc.disable()
    light_imports.install()
    from cfront.backend import heap

    worker = None
    if _is_one_compile_for_llvm(argv):
        from cfront.backend.process import Worker

        try:  # noqa: SIM105, as `contextlib` is slow to import
            worker = Worker.fork(is_lasting=False)
        except OSError:
            pass  # the back end tries again when it is needed, and reports a failure then
    heap.use_huge_pages()
    return worker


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


def _die_of(number: int) -> "NoReturn":
    """Lets the shell and Make see which signal ended the command."""
    import signal

    failures.end_workers()
    if os.name == "posix":
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    os._exit(128 + number)
