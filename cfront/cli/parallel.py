"""Compiles several inputs at once, in forked processes that each take one job after another."""

from __future__ import annotations

import gc
import marshal
import os
import select
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from cfront.backend import heap
from cfront.basic.fields import field_names
from cfront.cli import failures
from cfront.cli.job import Outcome

_INDEX_BYTES = 4


class _Process:
    def __init__(
        self, compile_one: Callable[[int], Outcome], needs_llvm: bool, others: list[_Process]
    ) -> None:
        their_input, self._requests = os.pipe()
        replies, their_output = os.pipe()
        self._replies = os.fdopen(replies, "rb")
        self.index = 0
        self._pid = os.fork()
        if self._pid == 0:
            for process in (self, *others):
                process.disconnect()
            _serve(their_input, their_output, compile_one, needs_llvm)
        os.close(their_input)
        os.close(their_output)

    def fileno(self) -> int:
        return self._replies.fileno()

    def start(self, index: int) -> None:
        self.index = index
        os.write(self._requests, index.to_bytes(_INDEX_BYTES))

    def outcome(self) -> Outcome | None:
        """None if the process has died."""
        try:
            return Outcome(**marshal.load(self._replies))
        except EOFError:
            return None

    def disconnect(self) -> None:
        os.close(self._requests)
        self._replies.close()

    def end(self, busy: bool) -> None:
        self.disconnect()
        if busy:
            os.kill(self._pid, signal.SIGTERM)
        try:
            os.waitpid(self._pid, 0)
        except ChildProcessError:
            return  # SIGCHLD is ignored, so the system has done the waiting


def run_all(
    count: int,
    compile_one: Callable[[int], Outcome],
    report: Callable[[Outcome], None],
    most: int,
    needs_llvm: bool,
) -> None:
    """Reports the outcomes of jobs 0 to `count` in that order. `most` 0 uses every processor."""
    heap.restore_arenas()
    gc.freeze()  # the modules that are loaded by now need no scanning between jobs
    if not hasattr(os, "fork"):
        for index in range(count):
            report(compile_one(index))
            gc.collect()
        return
    failures.end_workers()
    width = most or _processors()
    idle: list[_Process] = []
    busy: list[_Process] = []
    finished: dict[int, Outcome] = {}
    started = reported = 0
    try:
        while reported < count:
            while started < count and len(busy) < width:
                # Mid-fork, an interrupt would lose the child, or unwind this loop inside it.
                failures.hold_interrupts(True)
                try:
                    busy.append(idle.pop() if idle else _Process(compile_one, needs_llvm, busy))
                finally:
                    failures.hold_interrupts(False)
                busy[-1].start(started)
                started += 1
            while reported in finished:
                report(finished.pop(reported))
                reported += 1
            for process in select.select(busy, [], [])[0] if busy else []:
                outcome = process.outcome()
                busy.remove(process)
                if outcome is None:
                    process.end(busy=False)
                    text = f"cfront: error: the process for input {process.index + 1} was killed\n"
                    outcome = Outcome(failures.FAILED, b"", text, [])
                else:
                    idle.append(process)
                finished[process.index] = outcome
    finally:
        for process in idle + busy:
            process.end(process in busy)


def _processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker() -> None:
    from cfront.backend.client import default_backend
    from cfront.backend.errors import InternalError

    default_backend().may_fork = True
    with suppress(InternalError):  # the back end tries again when it is needed, and reports it then
        default_backend().prepare()


def _serve(
    requests: int, replies: int, compile_one: Callable[[int], Outcome], needs_llvm: bool
) -> NoReturn:
    try:
        # Ctrl-C reaches the parent too, which then ends this process: once is enough.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        failures.hold_interrupts(False)
        if needs_llvm:
            _start_worker()
        with os.fdopen(replies, "wb") as pipe:
            while request := os.read(requests, _INDEX_BYTES):
                outcome = compile_one(int.from_bytes(request))
                marshal.dump({name: getattr(outcome, name) for name in field_names(outcome)}, pipe)
                pipe.flush()
                gc.collect()
    finally:
        try:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            failures.end_workers()
        finally:
            os._exit(0)
