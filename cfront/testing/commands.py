"""Runs the commands of a RUN line: cfront and FileCheck in this process, others in their own."""

import io
import re
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from filecheck.finput import FInput
from filecheck.matcher import Matcher
from filecheck.options import parse_argv_options
from filecheck.parser import Parser, pattern_for_opts

_LINE_REFERENCE = re.compile(r"\[\[#? *@LINE *(?:([-+]) *(\d+))? *\]\]")


@dataclass
class Command:
    words: list[str] = field(default_factory=list)
    redirections: dict[str, Path] = field(default_factory=dict)  # by operator: <, >, >> or 2>
    merges_errors: bool = False


class Outcome(NamedTuple):
    status: int
    output: bytes
    errors: bytes


class UsageError(Exception):
    """A command could not start, which not even `not` makes a success."""


def run_pipeline(pipeline: list[Command]) -> str:
    """Describe the first command that fails, or return "" when none does."""
    data = b""
    for command in pipeline:
        shown = shlex.join(command.words)
        try:
            succeeded, outcome = _run_command(command, data)
        except (OSError, UsageError) as error:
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
    try:
        options = parse_argv_options(list(words))
    except RuntimeError as error:
        raise UsageError(error) from None
    if options.input_file != "-":
        data = Path(options.input_file).read_bytes()
    text = FInput.canonicalize_line_ends(data.decode(errors="replace"))
    checks = Path(options.match_filename).read_text(encoding="utf-8", errors="replace")
    parser = Parser(options, io.StringIO(_fill_line_numbers(checks)), *pattern_for_opts(options))
    matcher = Matcher(options, FInput(options.input_file, text), parser)
    matcher.stderr = errors = io.StringIO()
    status = matcher.run()
    return Outcome(status, b"", errors.getvalue().encode())


def _fill_line_numbers(checks: str) -> str:
    """Replace [[@LINE+1]] and its kin, of which the filecheck package reads only one spelling."""
    lines = checks.split("\n")
    for index, line in enumerate(lines):
        for found in _LINE_REFERENCE.finditer(line):
            offset = int(found[1] + found[2]) if found[1] else 0
            lines[index] = lines[index].replace(found[0], str(index + 1 + offset))
    return "\n".join(lines)


_IN_PROCESS = {"cfront": _run_cfront, "FileCheck": _run_filecheck, "filecheck": _run_filecheck}
