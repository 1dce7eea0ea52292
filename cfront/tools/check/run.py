"""The library call: check objects or C files against kernels, and gather one report."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Final, NamedTuple, Unpack, cast

from cfront.btf.types import BtfError
from cfront.elf.errors import ElfError
from cfront.tools.check import report, targets
from cfront.tools.check.inputs import Input
from cfront.tools.check.report import Access, Location, Problem, Report, Result, Target
from cfront.tools.check.target_kernel import Release, release_of
from cfront.tools.check.targets import TargetFiles
from cfront.tools.check.verdicts import Verdict, judge
from cfront.tools.programs import AnyPath, Built, Program, build

if TYPE_CHECKING:
    from cfront.api.entry import Settings

_LEAST_TARGETS_IN_PARALLEL: Final = 4  # for fewer, starting processes costs more than it saves
_LARGEST_BATCH: Final = 8


class _Outcome(NamedTuple):
    """All that one target gave: for each input, a verdict on each need."""

    target: Target
    verdicts: list[list[Verdict]]


def check(
    program: "Program | Iterable[Program | Input]",
    btf: AnyPath | Iterable[AnyPath] = targets.RUNNING_KERNEL,
    *,
    libbpf: str | None = None,
    jobs: int = 1,
    progress: Callable[[int, int], None] | None = None,
    **settings: "Unpack[Settings]",
) -> Report:
    """Check a C file, a unit, an object or its bytes, or a list of them, against kernels.

    `settings` are those of `compile`, for C files. `libbpf` is the oldest release that must load
    the programs, such as "1.4"; without it, what 1.1 refuses is a warning.
    With `jobs` above 1, many targets are shared among that many processes. `progress` is told how
    many targets are done, and their total. A program or a folder that cannot be read raises
    `ElfError` or `BtfError`; a target that cannot be read is reported in its `Target.error`.
    """
    is_list = isinstance(program, Iterable) and not isinstance(program, str | bytes | Built)
    programs = cast("Iterable[Program | Input]", program if is_list else [program])
    inputs = [
        each if isinstance(each, Input) else Input.of(build(each, **settings)) for each in programs
    ]
    if isinstance(btf, bytes):
        raise TypeError("btf must be a path or a list of paths, not bytes")
    files = targets.find_targets([btf] if isinstance(btf, str | os.PathLike) else btf)
    if not files:
        raise ValueError("no target to check against")
    release = None if libbpf is None else release_of(libbpf)
    outcomes: list[_Outcome] = []
    in_parallel = jobs > 1 and hasattr(os, "fork") and len(files) >= _LEAST_TARGETS_IN_PARALLEL
    for outcome in (
        _in_processes(inputs, files, release, jobs)
        if in_parallel
        else _in_turn(inputs, files, release)
    ):
        outcomes.append(outcome)
        if progress is not None:
            progress(len(outcomes), len(files))
    return _gather(inputs, outcomes)


def _in_turn(
    inputs: list[Input], files: list[TargetFiles], libbpf: Release | None
) -> Iterator[_Outcome]:
    objects = [(each, each.read()) for each in inputs]
    for target_files in files:
        version = error = None
        verdicts = []
        try:
            kernel = targets.load(target_files, libbpf)
            version = kernel.version
            verdicts = [judge(source, subject, kernel) for source, subject in objects]
        except (ElfError, BtfError) as failure:
            error = str(failure)
        failed = any(each.result.severity == report.ERROR for row in verdicts for each in row)
        target = Target(
            target_files.name,
            str(target_files.path),
            len(target_files.named_modules) + len(target_files.found_modules),
            None if version is None else str(version),
            error,
            ok=error is None and not failed,
        )
        yield _Outcome(target, verdicts)


def _check_batch(
    inputs: list[Input], libbpf: Release | None, files: list[TargetFiles]
) -> list[_Outcome]:
    return list(_in_turn(inputs, files, libbpf))


def _in_processes(
    inputs: list[Input], files: list[TargetFiles], libbpf: Release | None, jobs: int
) -> Iterator[_Outcome]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    for each in inputs:
        each.read()  # so that a damaged one raises here, not in a worker
    size = min(max(len(files) // (4 * jobs), 1), _LARGEST_BATCH)
    batches = [files[start : start + size] for start in range(0, len(files), size)]
    # Workers ignore Ctrl-C: it is for this process to handle, and the batches are short.
    # They are forked, since every other start imports the caller's script and runs it again.
    pool = ProcessPoolExecutor(
        min(jobs, len(batches)),
        get_context("fork"),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    try:
        for outcomes in pool.map(partial(_check_batch, inputs, libbpf), batches):
            yield from outcomes
    finally:
        pool.shutdown(cancel_futures=True)


def _gather(inputs: list[Input], outcomes: list[_Outcome]) -> Report:
    readable = [outcome for outcome in outcomes if outcome.target.error is None]
    accesses: list[Access] = []
    problems: dict[tuple[str, str, Location], Problem] = {}
    for number, source in enumerate(inputs if readable else ()):
        needs = [verdict.need for verdict in readable[0].verdicts[number]]
        for row in sorted(range(len(needs)), key=lambda row: needs[row].location[:3]):
            results = []
            for target, verdicts in outcomes:
                if target.error is not None:
                    results.append(Result(report.UNCHECKED, reason="unreadable"))
                    continue
                _, result, problem = verdicts[number][row]
                results.append(result)
                if problem is not None:
                    names = problems.setdefault(problem[:3], problem).targets
                    if target.name not in names:
                        names.append(target.name)
            kind, name, location, relocations, local = needs[row]
            accesses.append(
                Access(source.name, kind, name, location, list(relocations), local, results)
            )
    kernels = [outcome.target for outcome in outcomes]
    return Report(all(target.ok for target in kernels), kernels, accesses, list(problems.values()))
