"""What loading and running raise."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cfront.basic.diagnostics import Diagnostic


class BpfError(Exception):
    """libbpf or the kernel could not do what was asked. The text is one sentence."""


class GuestError(BpfError):
    """A guest did not start, hung or died. It has been stopped."""


class LoadError(BpfError):
    """libbpf or the verifier refused an object. As a string it reads like a compiler's error.

    `log` has their own words. `program` is empty if the fault is not one program's.
    """

    def __init__(self, diagnostics: list[Diagnostic], program: str, log: str) -> None:
        super().__init__(diagnostics, program, log)  # so that it can be pickled
        self.diagnostics = diagnostics
        self.program = program
        self.log = log

    def __str__(self) -> str:
        from cfront.basic.render import render

        return render(self.diagnostics).rstrip("\n")
