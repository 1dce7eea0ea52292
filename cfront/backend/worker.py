"""The process that holds LLVM. Jobs come on standard input and replies go to standard output.

LLVM ends its process on an error, keeps options in globals, and its BPF passes keep pointers into
one module for the next. So no process runs two jobs, which also spares each the freeing of memory.
A lasting worker forks for each request; any other serves one request itself. The jobs of a request
that has several run in forks, as many at a time as there are processors.
"""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` imports `enum`
import gc
import os
import select

from cfront.backend import heap, protocol
from cfront.backend.protocol import Inbox, Job, Reply

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from cfront.backend.llvm import Llvm

_REQUESTS = 0
_REPLIES = 1
_ERRORS = 2

# A first job spends over 1 ms on page faults and one-time set-up. This one takes them instead.
_WARM_UP = b'target triple = "bpfel"\ndefine i32 @warm_up(i32 %n) {\nret i32 %n\n}'


def main(is_lasting: bool, lifeline: int | None = None) -> None:
    """Never returns, since a forked worker must not run on into its parent's code.

    `lifeline` is a pipe that only the client holds open, and never writes to.
    """
    try:
        gc.disable()
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the client decides what Ctrl-C ends
        if hasattr(os, "fork"):
            import resource

            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, ())  # the client may be holding SIGTERM
        if lifeline is not None:
            _end_with(lifeline)
        if is_lasting:
            _serve()
        else:
            _answer(None, protocol.read_exactly(_REQUESTS, protocol.TICKET_SIZE))
    except Exception as error:
        os.write(_REPLIES, f"{type(error).__name__}: {error}\n".encode(errors="replace"))
    finally:
        os._exit(protocol.BROKEN)


def _load() -> Llvm:
    from cfront.backend.llvm import Llvm

    return Llvm()


def _serve() -> None:
    status = protocol.SUCCEEDED
    llvm, is_first = None, True
    while status in protocol.ORDERLY:
        ticket = protocol.read_exactly(_REQUESTS, protocol.TICKET_SIZE)
        # Most workers do one job, and holding LLVM in this process as well would only take memory.
        llvm, is_first = llvm or (None if is_first else _load()), False
        ended, held_by_job = os.pipe()
        pid = os.fork()
        if pid == 0:
            _answer(llvm, ticket)
        os.close(held_by_job)
        status = _wait_for_job(pid, ended)
        os.close(ended)
        if status != protocol.SUCCEEDED:
            protocol.write_replies(_REPLIES, ticket, [Reply(status, b"", "")])


def _wait_for_job(pid: int, ended: int) -> int:
    """Gives the job's exit status. The job is killed if the client hangs up or says stop."""
    signal.signal(signal.SIGTERM, lambda *_: os.kill(pid, signal.SIGKILL))
    watched = select.poll()
    watched.register(_REQUESTS, select.POLLHUP)
    watched.register(ended, select.POLLHUP)
    if ended not in dict(watched.poll()):
        os.kill(pid, signal.SIGKILL)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    return status


def _answer(llvm: Llvm | None, ticket: bytes) -> None:
    """Serves one request, and ends the process."""
    heap.use_huge_pages()
    llvm = llvm or _load()
    if hasattr(os, "fork") and not select.select([_REQUESTS], [], [], 0)[0]:
        llvm.compile(Job(_WARM_UP, "object", "bpfel", "v3", "2"))
    jobs = protocol.read_jobs(_REQUESTS)
    # LLVM opens the source file, which may be called /dev/stdin.
    os.dup2(os.open(os.devnull, os.O_RDONLY), _REQUESTS)
    if os.access(jobs[0].directory, os.X_OK):
        os.chdir(jobs[0].directory)
    replies = [llvm.compile(jobs[0])] if len(jobs) == 1 else _run_in_forks(llvm, jobs, ticket)
    protocol.write_replies(_REPLIES, ticket, replies)
    os._exit(protocol.SUCCEEDED)


def _end_with(pipe: int) -> None:
    """Has Linux end this process, even within LLVM, once the silent pipe's other end is closed."""
    import fcntl

    signal.signal(signal.SIGIO, signal.SIG_DFL)
    fcntl.fcntl(pipe, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([pipe], [], [], 0)[0]:
        os._exit(protocol.BROKEN)


class _Fork:
    def __init__(self, llvm: Llvm, job: Job, ticket: bytes, others: list[_Fork]) -> None:
        self.output, their_output = os.pipe()
        watched, self._lifeline = os.pipe()
        self._inbox = Inbox(ticket)
        self.reply: Reply | None = None
        self._pid = os.fork()
        if self._pid == 0:
            for fork in (self, *others):
                os.close(fork._lifeline)
            _end_with(watched)
            os.dup2(their_output, _REPLIES)
            os.dup2(their_output, _ERRORS)
            protocol.write_replies(_REPLIES, ticket, [llvm.compile(job)])
            os._exit(protocol.SUCCEEDED)
        os.close(their_output)
        os.close(watched)

    def fileno(self) -> int:
        return self.output

    def read(self) -> bool:
        """False once the process has ended, and `reply` is set."""
        chunk = os.read(self.output, protocol.CHUNK_SIZE)
        if chunk:
            replies = self._inbox.add(chunk)
            self.reply = replies[0] if replies else None
            return True
        status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        self.reply = self.reply or Reply(status, b"", self._inbox.log)
        os.close(self.output)
        os.close(self._lifeline)
        return False


def _run_in_forks(llvm: Llvm, jobs: list[Job], ticket: bytes) -> list[Reply]:
    width = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    started: list[_Fork] = []
    running: list[_Fork] = []
    while running or len(started) < len(jobs):
        # The last few start early, so that no processor is idle while another has a whole job left.
        while (left := len(jobs) - len(started)) and min(left, len(running)) < (width or 1):
            started.append(_Fork(llvm, jobs[len(started)], ticket, running))
            running.append(started[-1])
        for fork in select.select(running, [], [])[0]:
            if not fork.read():
                running.remove(fork)
    return [fork.reply for fork in started if fork.reply]
