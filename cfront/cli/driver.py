"""A compile's command line: finds the jobs in it, runs them, and prints what they say in order."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, BinaryIO, TextIO, TypeVar

from cfront.basic.flags import parse_flags
from cfront.basic.invocation import OBJECT, Invocation, UsageError
from cfront.basic.paths import DELETED, InDirectory, is_lost
from cfront.cli import failures, outputs, stages
from cfront.cli.light_imports import OnlyOwnImports

if TYPE_CHECKING:
    from collections.abc import Callable

    from cfront.backend.process import Worker
    from cfront.cli.job import Job, Outcome

_Result = TypeVar("_Result")


class Task:
    def __init__(self, call: Invocation, source: str, directory: str | None) -> None:
        self.call = call
        self.source = source
        self.directory = directory


def compile_all(
    argv: list[str],
    stdin: BinaryIO,
    stdout: BinaryIO,
    stderr: TextIO,
    may_fork: bool,
    worker: Worker | None = None,
) -> int:
    """`worker` has been forked for the first job."""
    try:
        call = _parse(argv)
        if call.question or call.verbose:
            from cfront.cli import about

            if call.question:
                stdout.write(about.answer(call).encode(errors="surrogateescape"))
                return 0
            stderr.write(about.verbose_report(call))
            if not call.inputs and call.database is None:
                return 0
        tasks = _tasks(call) if call.database is None else _database_tasks(call)
        if call.database_entries_file is not None:
            _write_database_entries(call.database_entries_file, tasks)
        with OnlyOwnImports():
            stages.load([task.call for task in tasks], worker)
        return _Session(call, tasks, stdin, stdout, stderr).run(may_fork)
    except UsageError as problem:
        from cfront.basic.render import printable

        stderr.write(f"cfront: error: {printable(str(problem))}\n")
        return failures.FAILED


def _parse(argv: list[str]) -> Invocation:
    call = parse_flags(argv)
    call.options.include_paths += folders_in("CPATH")
    call.options.system_paths += folders_in("C_INCLUDE_PATH")
    return call


def _write_database_entries(path: str, tasks: list[Task]) -> None:
    from cfront.cli.reports import database_entry

    if tasks[0].directory is not None:
        raise UsageError("-MJ cannot be used with -p")
    if path.endswith((".c", ".h")) or outputs.is_one_of(path, [task.source for task in tasks]):
        raise UsageError(f"output file '{path}' is also an input")
    entries = [
        database_entry(task.call, task.source, outputs.product_path(task.call, task.source))
        for task in tasks
    ]
    outputs.write(path, b"".join(entries))


def folders_in(variable: str) -> list[str]:
    listed = os.environ.get(variable)
    return [folder or os.curdir for folder in listed.split(os.pathsep)] if listed else []


def _tasks(call: Invocation, directory: str | None = None) -> list[Task]:
    if not call.inputs:
        raise UsageError("no input files")
    if not call.action:
        raise UsageError("cfront does not link: add -c for an object, or -S, -E or -fsyntax-only")
    sources = list(dict.fromkeys(call.inputs))
    written: dict[str, str] = {}
    for source in sources:
        path = outputs.product_path(call, source) or outputs.rule_path(call, source)
        if path is not None and path != os.devnull and (path != "-" or call.action == OBJECT):
            other = written.setdefault(path, source)
            if other != source and call.output is not None:
                raise UsageError("cannot specify -o when generating multiple output files")
            if other != source:
                raise UsageError(f"'{other}' and '{source}' would both be compiled to '{path}'")
    return [Task(call, source, directory) for source in sources]


def _database_tasks(call: Invocation) -> list[Task]:
    """The command line's inputs choose the entries, and its flags follow each entry's own."""
    from cfront.tools.compile_commands import read_commands

    commands = read_commands(call.database or "", call.inputs)
    if call.output is not None and len(commands) > 1:
        raise UsageError("cannot specify -o when generating multiple output files")
    tasks: list[Task] = []
    for command in commands:
        try:
            with InDirectory(command.directory):
                own = parse_flags(command.arguments)
                merged = _parse(own.flags + call.flags)
            merged.inputs = own.inputs
            if call.output is not None:
                merged.output = _from_anywhere(call.output)
            elif (merged.action, merged.emit_llvm) != (own.action, own.emit_llvm):
                # The entry's files are for its own kind of output.
                merged.output = merged.dependency_file = None
                merged.writes_dependencies = call.writes_dependencies
            tasks += _tasks(merged, command.directory)
        except (UsageError, OSError) as problem:
            raise UsageError(f"in the command for '{command.file}': {problem}") from None
    return tasks


def _from_anywhere(output: str) -> str:
    if output == outputs.STANDARD_STREAM:
        return output
    if is_lost(output):
        raise UsageError(f"unable to write output file '{output}': {DELETED}")
    return os.path.abspath(output)


class _Session:
    def __init__(
        self, call: Invocation, tasks: list[Task], stdin: BinaryIO, stdout: BinaryIO, stderr: TextIO
    ) -> None:
        self._call = call
        self._tasks = tasks
        self._stdout = stdout
        self._stderr = stderr
        self._stdin = stdin if any(task.source == "-" for task in tasks) else None
        self._piped = b""
        terminal = stderr.isatty() and os.environ.get("TERM") != "dumb"
        automatic = terminal and not os.environ.get("NO_COLOR")
        self._color = automatic if call.color is None else call.color
        self._shows_progress = terminal and len(tasks) > 1
        self._reported = 0
        self._status = 0
        self._sarif_results: list[dict[str, object]] = []

    def run(self, may_fork: bool) -> int:
        # Imported before interrupts are released: one could leave a module half loaded.
        from cfront.cli.job import Job

        count = len(self._tasks)
        try:
            if may_fork:
                failures.hold_interrupts(False)
            if self._stdin is not None:
                self._piped = _read_input(self._stdin)
            self._show_progress()
            if may_fork and count > 1:
                from cfront.cli import parallel

                needs_llvm = any(task.call.needs_llvm for task in self._tasks)
                parallel.run_all(count, self._compile, self._report, self._call.jobs, needs_llvm)
            else:
                for index in range(count):
                    self._report(self._compile(index))
        except KeyboardInterrupt:
            for task in self._tasks[self._reported :]:
                self._in_directory(task, Job.discard_outputs)
            raise
        finally:
            self._clear_progress()
        if self._call.sarif or self._sarif_results:
            from cfront import __version__
            from cfront.basic.sarif import document

            self._stderr.write(document(self._sarif_results, __version__))
        return self._status

    def _compile(self, index: int) -> Outcome:
        from cfront.cli.job import Job

        return self._in_directory(self._tasks[index], Job.run)

    def _in_directory(self, task: Task, action: Callable[[Job], _Result]) -> _Result:
        from cfront.cli.job import Job

        job = Job(task.call, task.source, self._color, self._piped, _descriptors(self._stdin))
        if task.directory is None:
            return action(job)
        with InDirectory(task.directory):
            return action(job)

    def _report(self, outcome: Outcome) -> None:
        self._clear_progress()
        self._stderr.write(outcome.messages)
        self._stderr.flush()
        if outcome.standard_output:
            self._stdout.write(outcome.standard_output)
            self._stdout.flush()
        self._sarif_results += outcome.sarif_results
        self._status = max(self._status, outcome.status)
        self._reported += 1
        self._show_progress()

    def _show_progress(self) -> None:
        if self._shows_progress and self._reported < len(self._tasks):
            from cfront.basic.render import printable

            name = printable(os.path.basename(self._tasks[self._reported].source))[:60]
            self._stderr.write(f"[{self._reported + 1}/{len(self._tasks)}] {name}")
            self._stderr.flush()

    def _clear_progress(self) -> None:
        if self._shows_progress:
            self._stderr.write("\r\x1b[K")
            self._stderr.flush()


def _descriptors(stream: BinaryIO | None) -> list[int]:
    try:
        return [] if stream is None else [stream.fileno()]
    except OSError:
        return []  # it is in memory


def _read_input(stdin: BinaryIO) -> bytes:
    from cfront.lex.limits import FILE_BYTES

    return stdin.read(FILE_BYTES + 1)
