"""The library call: check objects or C files against kernels, and gather one report."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Final, NamedTuple, Unpack, cast

from cfront.ast.facts import Frozen
from cfront.basic.source import Position
from cfront.btf.types import BtfError
from cfront.elf.errors import ElfError
from cfront.tools.check import report, targets
from cfront.tools.check.bpf_object import BpfObject
from cfront.tools.check.findings import Finding, Need
from cfront.tools.check.frozen import check_frozen
from cfront.tools.check.guards import Guards, Reach
from cfront.tools.check.relocations import check_relocations
from cfront.tools.check.report import Access, Location, Problem, Report, Result, Target
from cfront.tools.check.symbols import check_symbols
from cfront.tools.check.target_kernel import TargetKernel
from cfront.tools.check.targets import TargetFiles
from cfront.tools.programs import AnyPath, Built, Program, build

if TYPE_CHECKING:
    from cfront.api.entry import Settings

_LEAST_TARGETS_IN_PARALLEL: Final = 4  # for fewer, starting processes costs more than it saves
_LARGEST_BATCH: Final = 8


class Input(NamedTuple):
    """An object's bytes and, if it comes from source, the constants that the source froze."""

    name: str
    data: bytes
    frozen: Sequence[Frozen] = ()

    @classmethod
    def of(cls, built: Built) -> "Input":
        frozen = built.unit.frozen if built.unit else []
        return cls(built.name, built.data, [_with_absolute_path(each) for each in frozen])


def _with_absolute_path(constant: Frozen) -> Frozen:
    """The object's line records have absolute paths, and one file should have one name."""
    place = constant.location
    position = Position(os.path.abspath(place.file), place.line, place.column)
    return Frozen(position, constant.kind, constant.root, constant.member, constant.value)


class _Verdict(NamedTuple):
    need: Need
    result: Result
    problem: Problem | None


class _Outcome(NamedTuple):
    """All that one target gave: for each input, a verdict on each need."""

    target: Target
    verdicts: list[list[_Verdict]]


def check(
    program: "Program | Iterable[Program | Input]",
    btf: AnyPath | Iterable[AnyPath] = targets.RUNNING_KERNEL,
    *,
    jobs: int = 1,
    progress: Callable[[int, int], None] | None = None,
    **settings: "Unpack[Settings]",
) -> Report:
    """Check a C file, a unit, an object or its bytes, or a list of them, against kernels.

    `settings` are those of `compile`, for C files.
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
    outcomes: list[_Outcome] = []
    in_parallel = jobs > 1 and len(files) >= _LEAST_TARGETS_IN_PARALLEL
    for outcome in _in_processes(inputs, files, jobs) if in_parallel else _in_turn(inputs, files):
        outcomes.append(outcome)
        if progress is not None:
            progress(len(outcomes), len(files))
    return _gather(inputs, outcomes)


def _in_turn(inputs: list[Input], files: list[TargetFiles]) -> Iterator[_Outcome]:
    objects = [(BpfObject(each.data, each.name), each.frozen) for each in inputs]
    for target_files in files:
        version = error = None
        verdicts = []
        try:
            kernel = targets.load(target_files)
            version = kernel.version
            verdicts = [_judge(subject, frozen, kernel) for subject, frozen in objects]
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


def _check_batch(inputs: list[Input], files: list[TargetFiles]) -> list[_Outcome]:
    return list(_in_turn(inputs, files))


def _in_processes(inputs: list[Input], files: list[TargetFiles], jobs: int) -> Iterator[_Outcome]:
    from concurrent.futures import ProcessPoolExecutor

    for each in inputs:
        BpfObject(each.data, each.name)  # so that a damaged one raises here, not in a worker
    size = min(max(len(files) // (4 * jobs), 1), _LARGEST_BATCH)
    batches = [files[start : start + size] for start in range(0, len(files), size)]
    # Workers ignore Ctrl-C: it is for this process to handle, and the batches are short.
    pool = ProcessPoolExecutor(
        min(jobs, len(batches)), initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    try:
        for outcomes in pool.map(_check_batch, [inputs] * len(batches), batches):
            yield from outcomes
    finally:
        pool.shutdown(cancel_futures=True)


def _judge(subject: BpfObject, frozen: Sequence[Frozen], target: TargetKernel) -> list[_Verdict]:
    guards = Guards(subject, target)
    findings = check_relocations(subject, target.kernel, guards, target.speller)
    findings += check_symbols(subject, target.kernel, guards, target.speller)
    findings += check_frozen(frozen, target.kernel)
    instructions = {fault.instruction for finding in findings for fault in finding.faults}
    reaches = guards.reach({index for index in instructions if index is not None})
    return [_verdict(finding, reaches) for finding in findings]


def _verdict(finding: Finding, reaches: dict[int, Reach]) -> _Verdict:
    problems = []
    loads_as_it_stands = True
    for message, location, index, severity in finding.faults:
        if index is None:
            problems.append(Problem(severity, message, location, "", []))
            loads_as_it_stands = False
        elif index in reaches:
            program, condition = reaches[index]
            if condition:
                severity, message = report.WARNING, f"if {condition}: {message}"
            problems.append(Problem(severity, message, location, program, []))
            loads_as_it_stands &= bool(condition)
    worst = min(problems, key=lambda problem: problem.severity != report.ERROR, default=None)
    # The compiler does not say where a frozen constant ends up, so nothing is known of its guards.
    guardable = finding.need.kind in ("field", "type", "enum", "kfunc", "ksym", "attach")
    guarded = finding.status == report.MISSING and loads_as_it_stands and guardable
    status = report.GUARDED if guarded else finding.status
    return _Verdict(finding.need, Result(status, finding.layout, worst and worst.severity), worst)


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
                    results.append(Result(report.UNCHECKED))
                    continue
                _, result, problem = verdicts[number][row]
                results.append(result)
                if problem is not None:
                    names = problems.setdefault(problem[:3], problem).targets
                    if target.name not in names[-1:]:
                        names.append(target.name)
            kind, name, location, relocations, local = needs[row]
            accesses.append(
                Access(source.name, kind, name, location, list(relocations), local, results)
            )
    kernels = [outcome.target for outcome in outcomes]
    return Report(all(target.ok for target in kernels), kernels, accesses, list(problems.values()))
