"""What `cfront check --load` does: asks the verifiers of several kernels about every program."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cfront.basic.diagnostics import Diagnostic
from cfront.runtime.errors import BpfError, GuestError, LoadError
from cfront.runtime.guest.guest import Guest
from cfront.tools.check.bpf_object import BpfObject
from cfront.tools.output import short_names
from cfront.tools.programs import Built

_IMAGE_PREFIX = re.compile(r"^vmlinuz-")


class Verdict(NamedTuple):
    status: str  # "loaded", "refused", or "unchecked" if the guest failed or libbpf left it out
    steps: int | None = None
    stack: int | None = None


class Row(NamedTuple):
    """One program. `results` has an entry for each kernel."""

    input: str
    program: str
    results: list[Verdict]


class Kernel(NamedTuple):
    name: str
    path: str
    error: str | None  # why its guest failed
    ok: bool


class Problem(NamedTuple):
    """One refusal, and each kernel and program that met it."""

    diagnostic: Diagnostic
    kernels: list[str]
    programs: list[str]
    log: str


class Trial(NamedTuple):
    ok: bool
    kernels: list[Kernel]
    programs: list[Row]
    problems: list[Problem]


def try_loading(
    inputs: Sequence[Built],
    images: Sequence[str],
    progress: Callable[[int, int], None],
    **guest_options: Any,
) -> Trial:
    """`progress` is told how many pairs of a program and a kernel are done, and their total."""
    rows = [{name: Row(built.name, name, []) for name in _program_names(built)} for built in inputs]
    all_rows = [row for each in rows for row in each.values()]
    kernels: list[Kernel] = []
    problems: dict[str, Problem] = {}
    done, total = 0, len(all_rows) * len(images)
    names = short_names([Path(image) for image in images], _IMAGE_PREFIX)
    for image, name in zip(images, names, strict=True):
        error, is_clean = None, True
        progress(done, total)
        try:
            with Guest(image, **guest_options) as guest:
                for built, own_rows in zip(inputs, rows, strict=True):
                    for program, outcome in _outcomes(guest, built, list(own_rows)):
                        if isinstance(outcome, LoadError):
                            _record(problems, outcome, name, program)
                            outcome, is_clean = Verdict("refused"), False
                        if program:
                            own_rows[program].results.append(outcome)
                            progress(done := done + 1, total)
        except GuestError as failure:
            error = str(failure)
        kernels.append(Kernel(name, image, error, is_clean and error is None))
        for row in all_rows:
            row.results.extend([Verdict("unchecked")] * (len(kernels) - len(row.results)))
    return Trial(all(kernel.ok for kernel in kernels), kernels, all_rows, list(problems.values()))


def _program_names(built: Built) -> list[str]:
    functions = BpfObject(built.data, built.name).functions
    return [function.name for function in functions if function.section != ".text"]


def _outcomes(
    guest: Guest, built: Built, names: list[str]
) -> Iterator[tuple[str, Verdict | LoadError]]:
    """Each program's, and under an empty name a refusal that only the whole object meets.

    The verifier judges each program by itself, so if all load together, one load tells all.
    """
    together = _load(guest, built, names)
    if not isinstance(together, LoadError):
        yield from together.items()
        return
    is_explained = False
    for name in names:
        is_known = len(names) == 1 or name == together.program
        alone = together if is_known else _load(guest, built, [name])
        is_explained |= isinstance(alone, LoadError)
        yield name, alone if isinstance(alone, LoadError) else alone[name]
    if not is_explained:
        yield "", together


def _load(guest: Guest, built: Built, names: list[str]) -> dict[str, Verdict] | LoadError:
    try:
        with guest.load(built, programs=names) as loaded:
            # libbpf leaves out a program that belongs to no struct_ops map which it creates.
            return dict.fromkeys(names, Verdict("unchecked")) | {
                name: Verdict("loaded", each.steps, each.stack)
                for name, each in loaded.programs.items()
                if name in names
            }
    except LoadError as refusal:
        return refusal
    except GuestError:
        raise
    except BpfError as error:
        return LoadError([Diagnostic("error", f"{built.name}: {error}")], "", "")


def _record(problems: dict[str, Problem], refusal: LoadError, kernel: str, program: str) -> None:
    (diagnostic,) = refusal.diagnostics
    problem = problems.setdefault(str(diagnostic), Problem(diagnostic, [], [], refusal.log))
    for names, name in ((problem.kernels, kernel), (problem.programs, program)):
        if name and name not in names:
            names.append(name)
