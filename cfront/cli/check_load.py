"""`cfront check --load`: boot kernels, and print what their verifiers say of each program."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from cfront.basic.diagnostics import Diagnostic
from cfront.basic.invocation import UsageError
from cfront.basic.render import printable, render
from cfront.runtime.errors import BpfError
from cfront.runtime.guest.guest import TIMEOUT
from cfront.runtime.trial import Problem, Trial, Verdict, try_loading
from cfront.tools.output import counted, escape, table, to_json
from cfront.tools.programs import Built


def run(
    inputs: list[Built], options: argparse.Namespace, progress: Callable[[int, int], None]
) -> Trial:
    timeout = options.timeout or TIMEOUT
    try:
        return try_loading(inputs, options.load, progress, kvm=options.kvm, timeout=timeout)
    except BpfError as error:
        raise UsageError(str(error)) from None


def show(
    trial: Trial,
    options: argparse.Namespace,
    print_sarif: Callable[[list[Diagnostic]], None] | None,
) -> None:
    if options.json:
        problems = [_problem_json(problem, options.log) for problem in trial.problems]
        print(json.dumps({**to_json(trial._replace(problems=[])), "problems": problems}))
    else:
        sys.stdout.writelines(f"{line}\n" for line in _table_lines(trial))
    sys.stdout.flush()
    failures = [Diagnostic("error", kernel.error) for kernel in trial.kernels if kernel.error]
    if print_sarif:
        print_sarif(failures + [_diagnostic(problem) for problem in trial.problems])
    elif not options.json:
        sys.stderr.writelines(f"{printable(str(failure))}\n" for failure in failures)
        for problem in trial.problems:
            log = printable(problem.log) if options.log else ""
            sys.stderr.write(log + render([_diagnostic(problem)]))
    sys.stderr.flush()
    if not options.json:
        print(_summary(trial))


def _table_lines(trial: Trial) -> Iterator[str]:
    several_inputs = len({row.input for row in trial.programs}) > 1
    for source, rows in groupby(trial.programs, lambda row: row.input):
        if several_inputs:
            yield f"{escape(source)}:"
        heading = ["program", *(kernel.name for kernel in trial.kernels)]
        yield from table([heading, *([row.program, *map(_cell, row.results)] for row in rows)])
        yield ""


def _cell(verdict: Verdict) -> str:
    if verdict.steps is None:
        return verdict.status
    return f"{counted(verdict.steps, 'step')}, stack {verdict.stack}"


def _summary(trial: Trial) -> str:
    failed = [kernel.name for kernel in trial.kernels if not kernel.ok]
    counts = f"{counted(len(trial.programs), 'program')}, {counted(len(trial.kernels), 'kernel')}"
    if failed:
        return escape(f"{counts}: fails on {', '.join(failed)}")
    unchecked = sum(Verdict("unchecked") in row.results for row in trial.programs)
    return f"{counts}: ok{f', with {unchecked} unchecked' if unchecked else ''}"


def _diagnostic(problem: Problem) -> Diagnostic:
    own = problem.diagnostic
    shown = Diagnostic(
        own.severity, f"on {', '.join(problem.kernels)}: {own.message}", own.location
    )
    shown.source_line = own.source_line
    shown.notes.extend(own.notes)
    if problem.programs:
        shown.notes.append(Diagnostic("note", f"refused: {', '.join(problem.programs)}"))
    return shown


def _problem_json(problem: Problem, with_log: bool) -> dict[str, Any]:
    def said(diagnostic: Diagnostic) -> dict[str, Any]:
        return {"message": diagnostic.message, "location": to_json(diagnostic.location)}

    return {
        **said(problem.diagnostic),
        "notes": [said(note) for note in problem.diagnostic.notes],
        "kernels": problem.kernels,
        "programs": problem.programs,
        "log": problem.log if with_log else None,
    }
