"""FileCheck, on the `filecheck` package: its flags, exact places, and `--implicit-check-not`."""

import argparse
import dataclasses
import io
import re
from pathlib import Path
from typing import Any, NoReturn

from filecheck.compiler import compile_uops
from filecheck.error import ParseError
from filecheck.finput import FInput
from filecheck.matcher import Matcher
from filecheck.ops import CheckOp
from filecheck.options import Options
from filecheck.parser import Parser, pattern_for_opts

from cfront.basic.invocation import UsageError
from cfront.basic.suggest import nearest

_LINE_REFERENCE = re.compile(r"\[\[#? *@LINE *(?:([-+]) *(\d+))? *\]\]")
# The filecheck package captures a number only under a name of two letters or more.
_SHORT_NAME = re.compile(r"(\[\[#(?:%[^],]*,)?\$?[A-Za-z])(?=:|\]\])")
_SWITCHES = (
    "strict-whitespace", "match-full-lines", "enable-var-scope", "allow-empty",
    "allow-unused-prefixes",
)  # fmt: skip
_WITH_VALUE = ("check-prefix", "check-prefixes", "comment-prefixes", "implicit-check-not")
_WITH_VALUE_IGNORED = ("dump-input",)
_FLAGS = (*_SWITCHES, *_WITH_VALUE, *_WITH_VALUE_IGNORED, "input-file")


class _Flags(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"FileCheck: {message}")


class _Input(FInput):
    """The text under test. `matched` holds the spans that checks have taken, in order."""

    def __init__(self, name: str, content: str) -> None:
        super().__init__(name, content)
        self.matched: list[tuple[int, int]] = []

    def advance_range(self) -> None:
        label_start = self.range.end
        super().advance_range()  # type: ignore[no-untyped-call]
        self.matched.append((label_start, self.range.start))

    def print_line(self, pos_override: int | None = None, end_pos: int | None = None) -> str:
        text = self.content
        place = self.range.start if pos_override is None else pos_override
        if text.startswith("\n", place) and place + 1 < len(text):
            place += 1
        start = text.rfind("\n", 0, place) + 1
        line = text[start:].partition("\n")[0]
        number, column = text.count("\n", 0, place) + 1, place - start
        width = min((end_pos or 0) - place, len(line) - column)
        name = "<stdin>" if self.fname == "-" else self.fname
        return f"{name}:{number}:{column + 1}\n{line}\n{' ' * column}{'^' * max(width, 1)}"


class _Matcher(Matcher):
    file: _Input
    _previous = ""

    def capture_results(self, match: re.Match[str], capture: Any, op: CheckOp) -> None:
        start, end = match.span()
        if op.name == "NEXT":  # its match begins with the text that was passed over
            own = self.pattern(dataclasses.replace(op, name="CHECK"))
            start = (own.search(self.file.content, start, end) or match).start()
        elif op.name == self._previous == "DAG":  # a group is one span
            first, last = self.file.matched.pop()
            start, end = min(start, first), max(end, last)
        self.file.matched.append((start, end))
        self._previous = op.name
        super().capture_results(match, capture, op)

    def pattern(self, op: CheckOp) -> re.Pattern[str]:
        return compile_uops(op, self.ctx.live_variables, self.opts)[0]

    def find_unmatched(self, op: CheckOp) -> re.Match[str] | None:
        """The first match of `op` in text that no check took."""
        text, pattern, position = self.file.content, self.pattern(op), 0
        for start, end in [*self.file.matched, (len(text), 0)]:
            if found := pattern.search(text, position, start):
                return found
            position = end
        return None


def file_check(arguments: list[str], data: bytes) -> tuple[int, str]:
    """The exit status and the messages. Raises UsageError and OSError."""
    given = _read_flags(arguments)
    options, excluded = _options(given), given.implicit_check_not
    if options.input_file != "-":
        data = Path(options.input_file).read_bytes()
    text = _Input(options.input_file, FInput.canonicalize_line_ends(data.decode(errors="replace")))
    checks = Path(options.match_filename).read_text(encoding="utf-8", errors="replace")
    checks = _SHORT_NAME.sub(r"\1_", _fill_line_numbers(checks))
    if len(options.check_prefixes) > 1 and not given.allow_unused_prefixes:
        _require_each_prefix(options, checks)
    matcher = _Matcher(options, text, _parser(options, checks))
    matcher.stderr = errors = io.StringIO()
    try:
        status = matcher.run()
    except NotImplementedError:
        raise UsageError("FileCheck: arithmetic on a variable is not supported") from None
    for pattern in excluded if status == 0 else []:
        try:
            op = next(_parser(options, f"{options.check_prefixes[0]}-NOT: {pattern}"))
        except ParseError as error:
            raise UsageError(f"FileCheck: in --implicit-check-not: {error.message}") from None
        if found := matcher.find_unmatched(op):
            place = text.print_line(*found.span())
            return 1, f"error: --implicit-check-not: '{pattern}' is in the input at {place}\n"
    return status, errors.getvalue()


def _parser(options: Options, checks: str) -> Parser:
    """The package's own pattern for comments takes `TASK_RUNNING` for a RUN line."""
    check = pattern_for_opts(options)[0]
    markers = "|".join(map(re.escape, options.comment_prefixes))
    comment = re.compile(rf"(?<![\w-])(?:{markers}):.*{check.pattern}")
    return Parser(options, io.StringIO(checks), check, comment)


def _require_each_prefix(options: Options, checks: str) -> None:
    """A misspelt prefix would check nothing."""
    used = {found[2] for found in pattern_for_opts(options)[0].finditer(checks)}
    for prefix in options.check_prefixes:
        if prefix not in used:
            raise UsageError(f"FileCheck: no check has the prefix '{prefix}'")


def _read_flags(arguments: list[str]) -> argparse.Namespace:
    flags = _Flags(add_help=False, allow_abbrev=False)
    flags.add_argument("check_file")
    flags.add_argument("-D", action="append", default=[])
    flags.add_argument("--input-file", "-input-file", default="-")
    for name in _SWITCHES:
        flags.add_argument(f"--{name}", f"-{name}", action="store_true")
    for name in _WITH_VALUE + _WITH_VALUE_IGNORED:
        flags.add_argument(f"--{name}", f"-{name}", action="append", default=[])
    given, unknown = flags.parse_known_args(arguments)
    if unknown:
        meant = nearest(unknown[0].lstrip("-").partition("=")[0], list(_FLAGS))
        known = ", ".join(f"--{name}" for name in _FLAGS)
        hint = f"did you mean '--{meant}'?" if meant else f"its flags are -D, {known}"
        flags.error(f"unknown argument '{unknown[0]}'; {hint}")
    return given


def _options(given: argparse.Namespace) -> Options:
    return Options(
        given.check_file,
        given.input_file,
        (",".join(given.check_prefix + given.check_prefixes) or "CHECK").split(","),
        (",".join(given.comment_prefixes) or "COM,RUN,DEFINE,REDEFINE").split(","),
        strict_whitespace=given.strict_whitespace,
        enable_var_scope=given.enable_var_scope,
        match_full_lines=given.match_full_lines,
        allow_empty=given.allow_empty,
        variables=dict(setting.partition("=")[::2] for setting in given.D),
    )


def _fill_line_numbers(checks: str) -> str:
    """Replace [[@LINE+1]] and its kin, of which the filecheck package reads only one spelling."""
    lines = checks.split("\n")
    for index, line in enumerate(lines):
        for found in _LINE_REFERENCE.finditer(line):
            offset = int(found[1] + found[2]) if found[1] else 0
            lines[index] = lines[index].replace(found[0], str(index + 1 + offset))
    return "\n".join(lines)
