"""`cfront check`: check programs against kernels, and print the report as text or JSON."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from cfront import __version__
from cfront.api.errors import CompileError
from cfront.basic.diagnostics import Diagnostic
from cfront.basic.flags import parse_flags
from cfront.basic.invocation import UsageError
from cfront.cli import subcommand
from cfront.cli.failures import FAILED
from cfront.tools.check import Input, Report, check, text
from cfront.tools.check.targets import RUNNING_KERNEL
from cfront.tools.programs import is_c_source

_LEAST_TARGETS_FOR_BAR = 4


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cfront check",
        usage="%(prog)s FILE... [compile flags] [-p DATABASE] [options] [--btf PATH...]",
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
        help="raw BTF, a vmlinux or vmlinuz, a .btf.tar.xz or a folder of them; a module follows "
        f"its kernel (default: {RUNNING_KERNEL})",
    )
    parser.add_argument(
        "--all", action="store_true", help="also show the rows that are the same on every target"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    return parser


def main(argv: list[str]) -> int:
    subcommand.spare_the_collector()
    report = subcommand.reporting(lambda: _check(argv))
    return 0 if report is not None and report.ok else FAILED


def _check(argv: list[str]) -> Report | None:
    parser = _parser()
    options, words = parser.parse_known_args(argv)
    call = parse_flags(words)
    if not call.inputs and options.btf:
        words += _take_programs(options.btf)
    if options.btf is None and not RUNNING_KERNEL.is_dir():
        raise UsageError("the running kernel has no BTF; name a target with --btf")
    try:
        inputs = [_input(source) for source in subcommand.sources(words)]
    except CompileError as error:
        if not call.sarif:
            raise
        _print_sarif(error.diagnostics)
        return None
    if not inputs:
        parser.error("no input file")
    with _progress_bar() as progress:
        jobs = call.jobs or os.cpu_count() or 1
        report = check(inputs, options.btf or RUNNING_KERNEL, jobs=jobs, progress=progress)
    _print(report, options.all, options.json, call.sarif)
    return report


def _input(source: subcommand.Source) -> Input:
    with subcommand.inside(source):
        return Input.of(subcommand.built(source))


def _take_programs(paths: list[str]) -> list[str]:
    """Removes the programs at the end of `--btf KERNEL... PROGRAM...`."""
    programs: list[str] = []
    while len(paths) > 1 and (is_c_source(paths[-1]) or paths[-1].endswith(".o")):
        programs.insert(0, paths.pop())
    return programs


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


def _print(report: Report, all_rows: bool, as_json: bool, as_sarif: bool) -> None:
    if as_json:
        print(json.dumps(report.to_json()))
    else:
        sys.stdout.writelines(f"{line}\n" for line in text.table_lines(report, all_rows))
    sys.stdout.flush()
    if as_sarif:
        _print_sarif(text.diagnostics(report))
    elif not as_json:
        sys.stderr.writelines(f"{line}\n" for line in text.problem_lines(report))
    sys.stderr.flush()
    if not as_json:
        print(text.summary(report))


def _print_sarif(diagnostics: list[Diagnostic]) -> None:
    from cfront.basic import sarif

    sys.stderr.write(sarif.document(sarif.results(diagnostics), __version__))
