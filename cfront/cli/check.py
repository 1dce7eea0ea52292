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
from cfront.tools.check.target_kernel import release_of
from cfront.tools.check.targets import RUNNING_KERNEL
from cfront.tools.programs import Built, is_c_source

_LEAST_TARGETS_FOR_BAR = 4


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cfront check",
        usage="%(prog)s FILE... [compile flags] [-p DATABASE] [options] "
        "[--btf PATH... | --load IMAGE...]",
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
    parser.add_argument(
        "--libbpf",
        metavar="VERSION",
        type=_libbpf,
        help="the oldest libbpf that must load the programs",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    loading = parser.add_argument_group("asking the verifier, in place of reading BTF")
    loading.add_argument(
        "--load",
        nargs="+",
        action="extend",
        metavar="IMAGE",
        help="boot each vmlinuz under QEMU, and load every program there",
    )
    loading.add_argument("--kvm", action="store_true", help="use KVM, not emulation")
    loading.add_argument(
        "--timeout", type=float, metavar="SECONDS", help="for a boot or a load (default: 120)"
    )
    loading.add_argument("--log", action="store_true", help="also show each refusal's raw log")
    return parser


def _libbpf(text: str) -> str:
    try:
        release_of(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(error) from None
    return text


def main(argv: list[str]) -> int:
    subcommand.spare_the_collector()
    return 0 if subcommand.reporting(lambda: _check(argv)) else FAILED


def _check(argv: list[str]) -> bool:
    parser = _parser()
    options, words = parser.parse_known_args(argv)
    call = parse_flags(words)
    if options.btf if options.load else options.kvm or options.log or options.timeout:
        parser.error("--kvm, --log and --timeout need --load, which does not go with --btf")
    if options.load and options.libbpf:
        parser.error("--load uses the system's libbpf, or the one that CFRONT_LIBBPF names")
    kernels = options.load or options.btf
    if not call.inputs and kernels:
        words += _take_programs(kernels)
    if kernels is None and not RUNNING_KERNEL.is_dir():
        raise UsageError("the running kernel has no BTF; name a target with --btf")
    try:
        inputs = [_input(source) for source in subcommand.sources(words)]
    except CompileError as error:
        if not call.sarif:
            raise
        _print_sarif(error.diagnostics)
        return False
    if not inputs:
        parser.error("no input file")
    if options.load:
        return _load([Built(each.name, each.data) for each in inputs], options, call.sarif)
    with _progress_bar() as progress:
        jobs = call.jobs or os.cpu_count() or 1
        report = check(
            inputs,
            options.btf or RUNNING_KERNEL,
            libbpf=options.libbpf,
            jobs=jobs,
            progress=progress,
        )
    _print(report, options.all, options.json, call.sarif)
    return report.ok


def _load(inputs: list[Built], options: argparse.Namespace, as_sarif: bool) -> bool:
    from cfront.cli import check_load

    with _progress_bar("Loading programs", at_once=True) as progress:
        trial = check_load.run(inputs, options, progress)
    check_load.show(trial, options, _print_sarif if as_sarif else None)
    return trial.ok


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
def _progress_bar(title: str = "", at_once: bool = False) -> Iterator[Callable[[int, int], None]]:
    """A bar that appears on a terminal `at_once`, or when the first of many targets is done."""
    with ExitStack() as cleanup:
        updates: list[Callable[[int], None]] = []

        def advance(done: int, total: int) -> None:
            is_due = at_once or (done == 1 and total >= _LEAST_TARGETS_FOR_BAR)
            if is_due and not updates and sys.stderr.isatty():
                from rich.console import Console
                from rich.progress import Progress

                bar = cleanup.enter_context(Progress(console=Console(stderr=True), transient=True))
                task = bar.add_task(title or f"Checking {total} targets", total=total)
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
