"""Diagnostics about a compile as a whole."""

from __future__ import annotations

from typing import Final

from cfront.basic.messages import error, warning

UNKNOWN_WARNING: Final = warning("unknown warning option '-W{0}'{1}", "unknown-warning-option")
OBJECTS_ARE_BPF_ONLY: Final = error(
    "cfront makes objects for BPF only; for {0}, use -S or -S -emit-llvm"
)
