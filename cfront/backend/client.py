"""The back end as its callers see it: IR goes in, and LLVM runs in other processes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, Literal

from cfront.backend.compilation import ModuleCompilation
from cfront.backend.errors import InternalError
from cfront.backend.process import Worker
from cfront.backend.protocol import Job, Reply
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.options import Options

Output = Literal["ir", "bitcode", "assembly", "object"]


class Backend:
    """A pool with one worker for each concurrent caller. Safe from threads and after a fork."""

    def __init__(self) -> None:
        # Only `append` and `pop` touch this. They are atomic, so a fork never finds a lock held.
        self._idle: Final[list[Worker]] = []

    def adopt(self, worker: Worker) -> None:
        self._idle.append(worker)

    def prepare(self, may_start: bool = True) -> None:
        """Gets a worker ready for the next `run`, without waiting for it."""
        worker = self._take_idle() or (_spawn() if may_start else None)
        if worker is not None:
            worker.get_ready()
            self.adopt(worker)

    def run(
        self,
        ir: str,
        options: Options,
        output: Output,
        diagnostics: Diagnostics,
        detailed_ir: Callable[[], str | None] = lambda: None,
    ) -> bytes | None:
        """Gives None after reporting errors. Any other failure raises InternalError.

        `detailed_ir` gives the module with debug records for its local variables, if `ir` lacks
        them. It is called only to name the variables of a frame that is too large.
        """
        compilation = ModuleCompilation(self._execute, ir, options, diagnostics, detailed_ir)
        return compilation.produce(output)

    def close(self) -> None:
        """Ends the idle workers. The next `run` starts another."""
        while worker := self._take_idle():
            worker.close()

    def _take_idle(self) -> Worker | None:
        while True:
            try:
                worker = self._idle.pop()
            except IndexError:
                return None
            if worker.is_running:
                return worker

    def _execute(self, job: Job) -> Reply:
        while True:
            idle = self._take_idle()
            worker = idle or _spawn()
            try:
                reply = worker.run(job)
            except EOFError as error:
                if idle:
                    continue  # something has killed it since it was last used
                raise InternalError("LLVM's process ended unexpectedly", str(error)) from None
            self.adopt(worker)
            return reply


def _spawn() -> Worker:
    try:
        return Worker.spawn()
    except OSError as error:
        raise InternalError(f"cannot start a process for LLVM: {error.strerror}") from None


_DEFAULT: Final = Backend()


def default_backend() -> Backend:
    """The pool that a process shares. It starts no worker until one is needed."""
    return _DEFAULT
