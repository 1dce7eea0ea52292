"""`cfront check`: check programs against kernels, and print the report as text or JSON."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager

import cfront
from cfront.basic.flags import parse_flags
from cfront.basic.invocation import Invocation, UsageError
from cfront.btf.types import BtfError
from cfront.cli.failures import FAILED
from cfront.elf.errors import ElfError
from cfront.tools.check import Input, Report, check, text
from cfront.tools.check.targets import RUNNING_KERNEL
from cfront.tools.inspect.output import escape, to_json

_LEAST_TARGETS_FOR_BAR = 4


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cfront check",
        usage="%(prog)s FILE... [compile flags] [-p DATABASE] [-j JOBS] [--json] [--btf PATH...]",
        description="Check that BPF objects or C files find what they need in kernels.",
        epilog="With -p, flags come from a compile_commands.json, and so do the files if none is "
        "named. -j limits the processes that share the targets. The exit status is 1 for an error.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "--btf",
        nargs="+",
        action="extend",
        metavar="PATH",
        help="raw BTF, an ELF file with BTF, a .btf.tar.xz or a folder of them; a module follows "
        f"its kernel (default: {RUNNING_KERNEL})",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    return parser


def main(argv: list[str]) -> int:
    parser = _parser()
    options, words = parser.parse_known_args(argv)
    try:
        call = parse_flags(words)
        if not call.inputs and call.database is None:
            parser.error("no input file (files go before --btf)")
        if options.btf is None and not RUNNING_KERNEL.is_dir():
            raise UsageError("the running kernel has no BTF; name a target with --btf")
        inputs = list(_inputs(call, words))
        with _progress_bar() as progress:
            jobs = call.jobs or os.cpu_count() or 1
            report = check(inputs, options.btf or RUNNING_KERNEL, jobs=jobs, progress=progress)
    except (ElfError, BtfError, UsageError) as error:
        print(f"cfront: error: {escape(str(error))}", file=sys.stderr)
        return FAILED
    except cfront.CompileError as error:
        print(str(error).rstrip(), file=sys.stderr)
        return FAILED
    _print(report, options.json)
    return 0 if report.ok else FAILED


def _inputs(call: Invocation, words: list[str]) -> Iterator[Input]:
    flags = _without(words, call.inputs)
    if call.database is None:
        yield from (Input.open(path, flags) for path in call.inputs)
        return
    from cfront.tools.compile_commands import read_commands

    for command in read_commands(call.database, call.inputs):
        with chdir(command.directory):
            own_flags = _without(command.arguments, parse_flags(command.arguments).inputs)
            source = Input.open(os.path.relpath(command.file), own_flags + flags)
        yield source


def _without(words: list[str], inputs: list[str]) -> list[str]:
    return [word for word in words if word not in inputs]


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    """A bar that appears on a terminal once the first of many targets is done."""
    with ExitStack() as cleanup:
        updates: list[Callable[[int], None]] = []

        def advance(done: int, total: int) -> None:
            if done == 1 and total >= _LEAST_TARGETS_FOR_BAR and sys.stderr.isatty():
                from rich.console import Console
                from rich.progress import Progress

                bar = cleanup.enter_context(Progress(console=Console(stderr=True), transient=True))
                task = bar.add_task(f"Checking {total} targets", total=total)
                updates.append(lambda completed: bar.update(task, completed=completed))
            for update in updates:
                update(done)

        yield advance


def _print(report: Report, as_json: bool) -> None:
    if as_json:
        print(json.dumps(to_json(report)))
        return
    sys.stdout.writelines(f"{line}\n" for line in text.table_lines(report))
    sys.stdout.flush()
    sys.stderr.writelines(f"{line}\n" for line in text.problem_lines(report))
    sys.stderr.flush()
    print(text.summary(report))
