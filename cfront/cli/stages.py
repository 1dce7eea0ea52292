"""Imports the stages that a command line needs, before its first job.

Compiled code imports a compiled module directly, where plain Python has to load a library for it.
So this names each compiled module that the plain ones on a compile's way will import.
"""

# ruff: noqa: F401

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.basic.invocation import ASSEMBLY, OBJECT, SYNTAX_ONLY, Invocation

if TYPE_CHECKING:
    from cfront.backend.process import Worker


def load(calls: list[Invocation], worker: Worker | None) -> None:
    import cfront.api.interpreter
    import cfront.api.messages
    import cfront.headers.file_reader

    actions = {call.action for call in calls}
    if actions & {SYNTAX_ONLY, ASSEMBLY, OBJECT}:
        import cfront.analysis.analyze
    if actions & {ASSEMBLY, OBJECT}:
        import cfront.codegen.module
    if any([call.needs_llvm for call in calls]):
        import cfront.backend.errors
        import cfront.backend.llvm_options
        import cfront.backend.parts
        import cfront.backend.remedies
        import cfront.backend.writer.call_chains
        import cfront.backend.writer.finish
    if worker is not None:
        from cfront.backend.client import default_backend

        default_backend().adopt(worker)
        default_backend().may_fork = True
