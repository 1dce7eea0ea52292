"""Turns C files into pytest items, and shows their failures at a line of the file."""

import contextlib
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from cfront.testing.script import CommandFailure, Script, ScriptError, is_test


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    patterns = parent.config.getini("cfront_files")
    if not any(file_path.match(pattern) for pattern in patterns):
        return None
    if file_path.parent.name == "Inputs" or "Inputs" in parent.nodeid.split("/"):
        return None
    return CFile.from_parent(parent, path=file_path)


class CFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        text = self.path.read_text(encoding="utf-8-sig", errors="replace")
        if is_test(text):
            yield CTest.from_parent(self, name="RUN", script=Script(self.path, text))


class CTest(pytest.Item):
    """All the RUN lines of one file; they run in order, since they may share files."""

    def __init__(self, *, script: Script, **options: Any) -> None:
        super().__init__(**options)
        self.script = script
        self._malformed: ScriptError | None = None  # fails this test, and not the collection
        try:
            if reason := script.reason_to_skip():
                self.add_marker(pytest.mark.skip(reason=reason))
            if reason := script.reason_to_fail():
                self.add_marker(
                    pytest.mark.xfail(reason=f"XFAIL: {reason}", raises=CommandFailure, strict=True)
                )
        except ScriptError as error:
            self._malformed = error

    def runtest(self) -> None:
        if self._malformed is not None:
            raise self._malformed
        for _ in range(self.script.attempts() - 1):
            with contextlib.suppress(CommandFailure):
                return self._run_once()
        return self._run_once()

    def _run_once(self) -> None:
        with tempfile.TemporaryDirectory(prefix="cfront-test-") as folder:
            self.script.run(Path(folder))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        error = excinfo.value
        if not isinstance(error, ScriptError):
            return super().repr_failure(excinfo, style)
        # FileCheck, -verify and the compiler each name the line that they object to.
        named = re.search(rf"{re.escape(str(self.path))}(?::| Line )(\d+)", error.detail)
        line = int(named[1]) if named else error.line
        shown = "".join(self.script.lines[line - 1 : line])
        return f"{self.location[0]}:{line}: {error}\n{line:5} | {shown}\n\n{error.detail}"

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name
