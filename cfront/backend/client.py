"""The back end as its callers see it: IR goes in, and LLVM runs in other processes."""

from __future__ import annotations

import time

from cfront.backend import process
from cfront.backend.errors import InternalError
from cfront.backend.process import Worker

TYPE_CHECKING = False  # the command imports this module first of all
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal

    from cfront.backend.protocol import Job, Reply
    from cfront.basic.diagnostics import Diagnostics
    from cfront.basic.options import Options
    from cfront.ir.module import Module

    Output = Literal["ir", "bitcode", "assembly", "object"]


class Backend:
    """A pool with one worker for each concurrent caller. Safe from threads and after a fork."""

    def __init__(self) -> None:
        # Only `append` and `pop` touch this. They are atomic, so a fork never finds a lock held.
        self._idle: list[Worker] = []
        self.may_fork = False  # only a process that has no threads may say so

    def adopt(self, worker: Worker) -> None:
        self._idle.append(worker)

    def prepare(self, may_start: bool = True) -> None:
        """Gets a worker ready for the next `run`, without waiting for it."""
        worker = self._take_idle() or (self._start() if may_start else None)
        if worker is not None:
            worker.get_ready()
            self.adopt(worker)

    def run(
        self,
        module: Module,
        options: Options,
        output: Output,
        diagnostics: Diagnostics,
        readable: Callable[[], Module | None] = lambda: None,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> bytes | None:
        """Gives None after reporting errors. Any other failure raises InternalError.

        `readable` gives the module with all its debug metadata, if `module` lacks some. `meanwhile`
        is called whenever LLVM has been given work. Raises TimeoutError after `options.timeout`.
        """
        from cfront.backend.compilation import ModuleCompilation

        timeout = options.timeout
        deadline = None if timeout is None else time.monotonic() + timeout

        def use_the_wait() -> None:
            compilation.read_ahead()
            meanwhile()

        def execute(jobs: list[Job]) -> list[Reply]:
            if process.CAN_FORK:
                return self._execute(jobs, deadline, use_the_wait)
            return [self._execute([job], deadline, use_the_wait)[0] for job in jobs]

        compilation = ModuleCompilation(execute, module, options, diagnostics, readable)
        try:
            return compilation.produce(output)
        except TimeoutError:
            raise TimeoutError(f"LLVM did not finish within {timeout} s") from None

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
            if worker.is_usable:
                return worker
            worker.close()

    def _execute(
        self, jobs: list[Job], deadline: float | None, meanwhile: Callable[[], None]
    ) -> list[Reply]:
        while True:
            idle = self._take_idle()
            worker = idle or self._start()
            try:
                replies = worker.run(jobs, deadline, meanwhile)
            except EOFError as error:
                if idle:
                    continue  # something has killed it since it was last used
                raise InternalError("LLVM's process ended unexpectedly", str(error)) from None
            self.adopt(worker)  # even a spent one, so that it ends while the caller goes on
            return replies

    def _start(self) -> Worker:
        try:
            return Worker.fork(is_lasting=True) if self.may_fork else Worker.spawn()
        except OSError as error:
            raise InternalError(f"cannot start a process for LLVM: {error.strerror}") from None


_DEFAULT = Backend()


def default_backend() -> Backend:
    """The pool that a process shares. It starts no worker until one is needed."""
    return _DEFAULT
