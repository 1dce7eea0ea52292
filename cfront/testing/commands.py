"""Runs the commands of a RUN line: cfront and FileCheck in this process, others in their own."""

import io
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cfront.basic.invocation import UsageError
from cfront.testing.matching import file_check


@dataclass
class Command:
    words: list[str] = field(default_factory=list)
    redirections: dict[str, Path] = field(default_factory=dict)  # by operator: <, >, >> or 2>
    merges_errors: bool = False


class Outcome(NamedTuple):
    status: int
    output: bytes
    errors: bytes


def run_pipeline(pipeline: list[Command]) -> str:
    """Describe the first command that fails, or return "" when none does."""
    data = b""
    for command in pipeline:
        shown = shlex.join(command.words)
        try:
            succeeded, outcome = _run_command(command, data)
        except (OSError, UsageError) as error:  # not even `not` makes these a success
            return f"$ {shown}\n{error}"
        if not succeeded:
            text = (outcome.errors or outcome.output).decode(errors="replace")
            return f"$ {shown}\n{text}exit status {outcome.status}"
        data = b"" if command.redirections.keys() & {">", ">>"} else outcome.output
    return ""


def _run_command(command: Command, data: bytes) -> tuple[bool, Outcome]:
    negated = command.words[0] == "not" and len(command.words) > 1
    words = command.words[negated:]
    files = command.redirections
    if "<" in files:
        data = files["<"].read_bytes()
    outcome = _IN_PROCESS.get(words[0], _run_program)(words, data)
    if command.merges_errors:
        outcome = outcome._replace(output=outcome.errors + outcome.output)
    for operator, path in files.items():
        if operator != "<":
            with path.open("ab" if operator == ">>" else "wb") as file:
                file.write(outcome.errors if operator == "2>" else outcome.output)
    if not negated:
        return outcome.status == 0, outcome
    # A crash is not the refusal that `not` asks for.
    return outcome.status == 1 if words[0] in _IN_PROCESS else outcome.status > 0, outcome


def _run_program(words: list[str], data: bytes) -> Outcome:
    done = subprocess.run(words, input=data, capture_output=True)
    return Outcome(done.returncode, done.stdout, done.stderr)


def _run_cfront(words: list[str], data: bytes) -> Outcome:
    from cfront.cli.main import run

    output, errors = io.BytesIO(), io.StringIO()
    status = run(words[1:], io.BytesIO(data), output, errors)
    return Outcome(status, output.getvalue(), errors.getvalue().encode(errors="surrogateescape"))


def _run_filecheck(words: list[str], data: bytes) -> Outcome:
    status, errors = file_check(words[1:], data)
    return Outcome(status, b"", errors.encode())


_IN_PROCESS = {"cfront": _run_cfront, "FileCheck": _run_filecheck, "filecheck": _run_filecheck}
