"""Write a report as a table of accesses by targets, and its problems as compiler diagnostics."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Final

from cfront.basic.diagnostics import Diagnostic
from cfront.basic.paths import shortened
from cfront.basic.source import Position
from cfront.tools.check import report
from cfront.tools.check.report import Access, Extent, Location, Problem, Report, Result
from cfront.tools.output import counted, escape, table

_MAX_COLUMNS: Final = 8  # with more targets, a row counts its results
_MAX_NAMED_TARGETS: Final = 3
_LABELS: Final = {report.GUARDED: "missing but guarded"}


def table_lines(checked: Report, all_rows: bool = False) -> Iterator[str]:
    """A table for each input. Unless `all_rows`, it lacks the rows that are the same everywhere."""
    shown = [access for access in checked.accesses if all_rows or _differs(access)]
    names = [target.name for target in checked.targets]
    heading = names if len(names) <= _MAX_COLUMNS else [counted(len(names), "target")]
    several_inputs = len({access.input for access in checked.accesses}) > 1
    for source, accesses in groupby(shown, lambda access: access.input):
        if several_inputs:
            yield f"{escape(source)}:"
        rows = [[_place(each.location), _title(each), *_cells(each)] for each in accesses]
        yield from table([["where", "access", *heading], *rows])
        yield ""
    if len(shown) < len(checked.accesses):
        hidden = len(checked.accesses) - len(shown)
        rows_are = "1 row is" if hidden == 1 else f"{hidden} rows are"
        yield f"{rows_are} the same on every target; --all shows every row"


def _differs(access: Access) -> bool:
    return any(each.status != report.SAME or each.severity for each in access.results)


def problem_lines(checked: Report) -> Iterator[str]:
    for target in checked.targets:
        if target.error is not None:
            yield f"cfront: error: {escape(target.error)}"
    for problem in checked.problems:
        yield from _diagnostic(problem)


def diagnostics(checked: Report) -> list[Diagnostic]:
    """What `problem_lines` says, in the compiler's own records."""
    found = [Diagnostic(report.ERROR, target.error) for target in checked.targets if target.error]
    for problem in checked.problems:
        file, line, column, _, text = problem.location
        place = Position(file, line, column or 1) if line else None
        found.append(Diagnostic(problem.severity, _message(problem), place))
        found[-1].source_line = text
    return found


def summary(checked: Report) -> str:
    count = len(checked.accesses)
    failed = [target.name for target in checked.targets if not target.ok]
    verdict = f"fails on {_some_of(failed)}" if failed else "ok"
    if not failed:
        results = [access.results for access in checked.accesses]
        unchecked = sum(any(each.status == report.UNCHECKED for each in row) for row in results)
        doubts = [counted(len(checked.problems), "warning")] if checked.problems else []
        doubts += [f"{unchecked} unchecked"] if unchecked else []
        verdict += f", with {' and '.join(doubts)}" if doubts else ""
    accesses = "1 access" if count == 1 else f"{count} accesses"
    return escape(f"{accesses}, {counted(len(checked.targets), 'target')}: {verdict}")


def _place(location: Location) -> str:
    file = os.path.basename(location.file)
    return f"{file}:{location.line}" if location.line else file


def _title(access: Access) -> str:
    return (
        access.name if access.kind in ("field", "type", "enum") else f"{access.kind} {access.name}"
    )


def _cells(access: Access) -> list[str]:
    if len(access.results) <= _MAX_COLUMNS:
        return [_cell(access.local, result) for result in access.results]
    counts = Counter(result.status for result in access.results)
    statuses = sorted(counts, key=report.STATUSES.index)
    return [", ".join(f"{counts[status]} {_LABELS.get(status, status)}" for status in statuses)]


def _cell(local: Extent | None, result: Result) -> str:
    text = _LABELS.get(result.status, result.status)
    target = result.layout
    if local is not None and target is not None and local != target:
        moved = f"{_position(local)} -> {_position(target)}"
        if result.status == report.MOVED:
            text += f" {moved}"
        elif result.status == report.RESIZED:
            text += f" {_size(local)} -> {_size(target)}"
            text += "" if _position(local) == _position(target) else f", moved {moved}"
    remarks = ", ".join(filter(None, (result.reason, result.severity)))
    return f"{text} ({remarks})" if remarks else text


def _position(layout: Extent) -> str:
    """An enumerator's value, a byte offset, or a bit-field's as byte:bit."""
    if layout.bit_offset is not None:
        return f"{layout.offset}:{layout.bit_offset % 8}"
    return str(layout.value if layout.offset is None else layout.offset)


def _size(layout: Extent) -> str:
    return str(layout.size) if layout.bit_size is None else counted(layout.bit_size, "bit")


def _some_of(names: list[str]) -> str:
    others = len(names) - _MAX_NAMED_TARGETS
    return ", ".join(names[:_MAX_NAMED_TARGETS]) + (f" and {others} more" if others > 0 else "")


def _message(problem: Problem) -> str:
    return f"on {_some_of(problem.targets)}: {problem.message}"


def _diagnostic(problem: Problem) -> Iterator[str]:
    file, line, column, function, text = problem.location
    file = shortened(file)
    place = ":".join([file, *(str(number) for number in (line, column) if number)])
    yield escape(f"{place}: {problem.severity}: {_message(problem)}")
    if text:
        yield f"{line:5} | {escape(text.rstrip().expandtabs())}"
        if column:
            before = text.encode(errors="surrogateescape")[: column - 1].decode(errors="replace")
            yield f"{'':5} | {' ' * len(before.expandtabs())}^"
    if problem.program and problem.program != function:
        yield escape(f"{place}: note: reached from program '{problem.program}'")
