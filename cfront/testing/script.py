"""Reads a C file's directives, as LLVM's lit does, and runs its RUN lines."""

import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from cfront.testing.commands import Command, run_pipeline
from cfront.testing.features import holds

_TEST_LINE = re.compile(r"\b(?:RUN:|CHECK[-A-Z]*:|expected-(?:error|warning|note|no-diagnostics))")
_TOKEN = re.compile(
    r"""(?P<operator>2>&1|2>|>>|&&|[|;<>])
      | (?P<word>(?:[^\s'"\\|&;<>] | \\. | '[^']*' | "(?:\\.|[^"\\])*")+)
      | \S""",
    re.VERBOSE,
)
_PROGRAMS = {
    "%cfront": ["cfront"],
    "%clang": ["cfront"],
    "%clang_cc1": ["cfront", "-cc1"],
    "%python": [sys.executable],
}
_DIRECTIVE = re.compile(
    r"\b(?:END\.|(RUN|(?:RE)?DEFINE|REQUIRES|UNSUPPORTED|XFAIL|ALLOW_RETRIES):(.*?))(?:\s\*/)?\s*$"
)
_DEFINITION = re.compile(r"\s*(%\{[A-Za-z_][-\w:]*\})\s*=\s*(.*?)\s*")
_BRANCH = r"%\{((?:(?!%if\b|%\}).)*)%\}"
_INNERMOST_IF = re.compile(rf"%if\s([^%]*){_BRANCH}(?:\s*%else\s*{_BRANCH})?(?!\s*%else)")
_LINE_NUMBER = re.compile(r"%\(line *(?:([-+]) *(\d+))?\)")


class ScriptError(Exception):
    """A directive is malformed, or a RUN line failed."""

    def __init__(self, line: int, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.line = line
        self.detail = detail


class CommandFailure(ScriptError):
    """A RUN line failed, which is all that XFAIL expects."""


class Directive(NamedTuple):
    line: int
    keyword: str
    text: str


def is_test(text: str) -> bool:
    """Checks count even without a RUN line, so that forgetting it fails rather than passes."""
    return _TEST_LINE.search(text) is not None


class Script:
    """Each method raises ScriptError for a malformed directive."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.lines = text.split("\n")
        self._directives = _read_directives(self.lines)

    def reason_to_skip(self) -> str:
        if missing := self._conditions("REQUIRES", False):
            return f"needs {missing}"
        unsupported = self._conditions("UNSUPPORTED", True)
        return unsupported and f"unsupported with {unsupported}"

    def reason_to_fail(self) -> str:
        return self._conditions("XFAIL", True)

    def attempts(self) -> int:
        for line, keyword, text in self._directives:
            if keyword == "ALLOW_RETRIES":
                if not text.strip().isdecimal():
                    raise ScriptError(line, "ALLOW_RETRIES takes a number")
                return int(text) + 1
        return 1

    def run(self, scratch: Path) -> None:
        paths = {"s": self.path, "S": self.path.parent, "t": scratch / "t", "T": scratch}
        values = {name: str(path) for name, path in paths.items()} | {"%": "%"}
        if not any(directive.keyword == "RUN" for directive in self._directives):
            raise ScriptError(1, "the file has checks but no RUN line")
        defined: dict[str, str] = {}
        for line, keyword, text in self._directives:
            try:
                if keyword.endswith("DEFINE"):
                    defined = _define(defined, keyword, text)
                text = _substitute(text, defined) if keyword == "RUN" else ""
                pipelines = _parse(text, values) if text.strip() else []
            except ValueError as error:
                raise ScriptError(line, f"malformed {keyword} line: {error}") from None
            for pipeline in pipelines:
                if failure := run_pipeline(pipeline):
                    raise CommandFailure(line, f"the RUN line at line {line} failed", failure)

    def _conditions(self, wanted: str, outcome: bool) -> str:
        """Those of one kind of directive that have this outcome, with commas between."""
        found: list[str] = []
        for line, keyword, text in self._directives:
            for condition in filter(str.strip, text.split(",") if keyword == wanted else []):
                try:
                    if (condition.strip() == "*" or holds(condition)) == outcome:
                        found.append(condition.strip())
                except ValueError as error:
                    raise ScriptError(line, f"malformed {keyword} line: {error}") from None
        return ", ".join(found)


def _read_directives(lines: list[str]) -> list[Directive]:
    """One that ends in a backslash goes on in the next directive of its kind."""
    directives: list[Directive] = []
    for number, line in enumerate(lines, 1):
        if (found := _DIRECTIVE.search(line)) is None:
            continue
        if found[1] is None:
            break
        text = found[2]
        for used in _LINE_NUMBER.finditer(text):
            text = text.replace(used[0], str(number + int(used[1] + used[2] if used[1] else 0)))
        last = directives[-1] if directives else None
        if last is not None and last.keyword == found[1] and last.text.endswith("\\"):
            directives[-1] = last._replace(text=last.text[:-1] + text)
        else:
            directives.append(Directive(number, found[1], text))
    return directives


def _define(defined: dict[str, str], keyword: str, text: str) -> dict[str, str]:
    """The newest name comes first, so its value may use the earlier ones."""
    if (found := _DEFINITION.fullmatch(text)) is None:
        raise ValueError("expected '%{name} = value'")
    name, value = found.groups()
    if keyword == "DEFINE" and name in defined:
        raise ValueError(f"'{name}' is already defined; use REDEFINE")
    if keyword == "REDEFINE" and name not in defined:
        raise ValueError(f"'{name}' is not defined; use DEFINE")
    return {**defined, name: value} if name in defined else {name: value, **defined}


def _substitute(text: str, defined: dict[str, str]) -> str:
    parts = text.split("%%")
    for name, value in defined.items():
        parts = [part.replace(name, value) for part in parts]
    text = "%%".join(parts)
    while found := _INNERMOST_IF.search(text):
        chosen = found[2] if holds(found[1]) else found[3] or ""
        text = text[: found.start()] + chosen + text[found.end() :]
    if left := re.search(r"%(?:if\b|\{[-\w:]*\}?)", text.replace("%%", "")):
        raise ValueError(f"'{left[0]}' is not defined, or not closed")
    return text


def _parse(text: str, values: dict[str, str]) -> list[list[Command]]:
    """Split a RUN line into pipelines. Paths go in after the split, so they need no quoting."""
    pipelines = [[Command()]]
    redirection = ""
    for token in _TOKEN.finditer(text):
        command = pipelines[-1][-1]
        if token["word"]:
            word = shlex.split(token["word"])[0]
            words = _PROGRAMS.get(word) or [re.sub("%([sStT%])", lambda m: values[m[1]], word)]
            if redirection:
                command.redirections[redirection] = Path(words[0])
                redirection = ""
            else:
                command.words += words
        elif redirection or not command.words or not token["operator"]:
            raise ValueError(f"unexpected '{token[0]}'")
        elif token[0] == "2>&1":
            command.merges_errors = True
        elif token[0] == "|":
            pipelines[-1].append(Command())
        elif token[0] in ("&&", ";"):
            pipelines.append([Command()])
        else:
            redirection = token[0]
    if redirection or not pipelines[-1][-1].words:
        raise ValueError("it ends too early")
    return pipelines
