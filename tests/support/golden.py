"""Expected results that are kept in files, so that a test needs no outside program to run."""

from pathlib import Path

import pytest


class Golden:
    """Compares a text with the file `name` in the folder `Expected` beside the test."""

    def __init__(self, folder: Path, refresh: bool):
        self._folder = folder / "Expected"
        self._refresh = refresh

    def __call__(self, name: str, text: str) -> None:
        path = self._folder / name
        if self._refresh:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        elif not path.exists():
            pytest.fail(f"{path} is missing; write it with --refresh, and read it")
        assert text == path.read_text(encoding="utf-8"), f"differs from {path}; see --refresh"
