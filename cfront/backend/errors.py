"""The failure that is not the program's fault."""

from __future__ import annotations


class InternalError(Exception):
    """A bug in cfront or LLVM, or a broken installation. `detail` is LLVM's own account."""

    def __init__(self, cause: str, detail: str = "") -> None:
        super().__init__(cause)
        self.detail = detail
