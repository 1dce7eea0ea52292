"""What the library raises."""

from __future__ import annotations

from cfront.basic.diagnostics import Diagnostic
from cfront.basic.render import render


class CompileError(Exception):
    """`diagnostics` has the warnings too. As a string it is what the command line prints."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics)  # so that it can be pickled, as process pools do
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return render(self.diagnostics).rstrip("\n")
