"""Reads the RUN and REQUIRES lines of a C file and runs them, in the manner of LLVM's lit."""

import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from cfront.testing.commands import Command, run_pipeline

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
# What clang's own tests ask for, and cfront always has.
_FEATURES = ("bpf-registered-target", "x86-registered-target")


class ScriptError(Exception):
    """A RUN line is malformed or failed."""

    def __init__(self, line: int, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.line = line
        self.detail = detail


def is_test(text: str) -> bool:
    """Checks count even without a RUN line, so that forgetting it fails rather than passes."""
    return _TEST_LINE.search(text) is not None


class Script:
    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.lines = text.split("\n")

    def missing_requirements(self) -> list[str]:
        """The REQUIRES entries that are neither a program on PATH nor an existing full path."""
        names = [
            name.strip() for _, text in self._directives("REQUIRES") for name in text.split(",")
        ]
        return [name for name in names if not _is_available(name)]

    def run(self, scratch: Path) -> None:
        paths = {"s": self.path, "S": self.path.parent, "t": scratch / "t", "T": scratch}
        values = {name: str(path) for name, path in paths.items()} | {"%": "%"}
        run_lines = list(self._directives("RUN"))
        if not run_lines:
            raise ScriptError(1, "the file has checks but no RUN line")
        for line, text in run_lines:
            try:
                pipelines = _parse(text, values)
            except ValueError as error:
                raise ScriptError(line, f"malformed RUN line: {error}") from None
            for pipeline in pipelines:
                if failure := run_pipeline(pipeline):
                    raise ScriptError(line, f"the RUN line at line {line} failed", failure)

    def _directives(self, keyword: str) -> Iterator[tuple[int, str]]:
        """Each directive's first line and text; one that ends in a backslash goes on."""
        first, text = 0, ""
        for number, line in enumerate(self.lines, 1):
            if found := re.search(rf"\b{keyword}:(.*?)(?:\s\*/)?\s*$", line):
                first = first or number
                text += found[1].removesuffix("\\")
                if not found[1].endswith("\\"):
                    yield first, text
                    first, text = 0, ""
        if first:
            yield first, text + "\\"


def _is_available(name: str) -> bool:
    if Path(name).is_absolute():
        return Path(name).exists()
    return name in _FEATURES or shutil.which(name) is not None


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
