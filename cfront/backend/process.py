"""The client's handle on one worker process: starting it, giving it jobs and ending it."""

from __future__ import annotations

import atexit
import os
import sys
import time

from cfront.backend import protocol
from cfront.backend.protocol import Inbox, Job, Reply

# The command line imports this module before anything else, and `typing` is slow to import.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from subprocess import Popen

CAN_FORK = hasattr(os, "fork")
_SIGTERM = 15
_LONGEST_WAIT = 3600  # in seconds; `poll` refuses a large number
_BOOTSTRAP = (
    "import os, sys; sys.path = sys.argv[1:]; "
    "from cfront.backend.worker import main; main(hasattr(os, 'fork'))"
)

_running: set[Worker] = set()


class Worker:
    """Serves one caller at a time. It ends by itself when the caller's process does."""

    def __init__(self, pipes: list[int], process: int | Popen[bytes], is_lasting: bool) -> None:
        """`pipes` starts with those for requests and replies. Any other is only held open."""
        self._requests, self._replies = pipes[:2]
        self._pipes = {descriptor: _identity(descriptor) for descriptor in pipes}
        self._process = process
        self._is_lasting = is_lasting
        self._is_spent = False
        self._ticket = b""
        _running.add(self)

    @staticmethod
    def fork(is_lasting: bool) -> Worker:
        """The quickest start, for a process that has no threads.

        A worker that is not lasting serves one request, and spares a process for it.
        """
        if not CAN_FORK:
            return Worker.spawn()
        their_input, requests = os.pipe()
        replies, their_output = os.pipe()
        watched, lifeline = os.pipe()
        pid = os.fork()
        if pid == 0:
            try:
                for descriptor in (requests, replies, lifeline):
                    os.close(descriptor)
                for source, standard in ((their_input, 0), (their_output, 1), (their_output, 2)):
                    os.dup2(source, standard)
                from cfront.backend.worker import main

                main(is_lasting, None if is_lasting else watched)
            finally:
                os._exit(protocol.BROKEN)
        for descriptor in (their_input, their_output, watched):
            os.close(descriptor)
        worker = Worker([requests, replies, lifeline], pid, is_lasting)
        worker.get_ready()
        return worker

    @staticmethod
    def spawn() -> Worker:
        """A new interpreter, which is safe to start from any process."""
        from subprocess import STDOUT, Popen

        # Without `site`, an editable install's import hook is missing: name the package's folder.
        root = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
        command = [sys.executable, "-S", "-c", _BOOTSTRAP, *filter(None, sys.path), root]
        their_input, requests = os.pipe()
        replies, their_output = os.pipe()
        try:
            process = Popen(command, stdin=their_input, stdout=their_output, stderr=STDOUT)
        except BaseException:
            os.close(requests)
            os.close(replies)
            raise
        finally:
            os.close(their_input)
            os.close(their_output)
        return Worker([requests, replies], process, CAN_FORK)

    @property
    def is_usable(self) -> bool:
        """Not if the program has closed the pipes, whose numbers may be its own files' by now."""
        is_connected = all(_identity(number) == pipe for number, pipe in self._pipes.items())
        return self in _running and not self._is_spent and is_connected

    def get_ready(self) -> None:
        """Has the worker warm up for a job, without waiting for it."""
        if not self._ticket:
            self._ticket = os.urandom(protocol.TICKET_SIZE)
            self._send(self._ticket)

    def run(
        self, jobs: list[Job], deadline: float | None, meanwhile: Callable[[], None]
    ) -> list[Reply]:
        """Raises TimeoutError at the deadline, and EOFError with the last words of a dead worker.

        The deadline is a value of `time.monotonic`.
        """
        self._is_spent = True
        try:
            self.get_ready()
            self._send(protocol.jobs_message(jobs))
            meanwhile()
            replies = self._receive(deadline)
        except BaseException:
            self.close()
            raise
        self._ticket = b""
        is_orderly = len(replies) == len(jobs) and replies[0].status in protocol.ORDERLY
        self._is_spent = not (self._is_lasting and is_orderly)
        return replies * (len(jobs) // len(replies))  # one death answers for all

    def _receive(self, deadline: float | None) -> list[Reply]:
        inbox = Inbox(self._ticket)
        while True:
            if deadline is not None and not _is_readable(self._replies, deadline):
                raise TimeoutError
            chunk = os.read(self._replies, protocol.CHUNK_SIZE)
            if not chunk:
                break
            if replies := inbox.add(chunk):
                return replies
        status = None if self._is_lasting else self._wait()  # then the worker was the job itself
        if status is None:
            raise EOFError(inbox.log)
        return [Reply(status, b"", inbox.log)]

    def close(self) -> None:
        """Ends the worker, busy or not, and waits until it is gone."""
        if not self._disconnect():
            return
        if not isinstance(self._process, int):
            self._process.terminate()
        elif self._process:
            try:
                os.kill(self._process, _SIGTERM)
            except ProcessLookupError:
                return  # SIGCHLD is ignored, so the system has done the waiting
        self._wait()

    def _send(self, data: bytes) -> None:
        try:
            protocol.write_all(self._requests, data)
        except OSError:
            return  # the other pipe says why the worker is gone

    def _wait(self) -> int | None:
        """Gives the exit status, if it can be known."""
        if not isinstance(self._process, int):
            return self._process.wait()
        pid, self._process = self._process, 0
        try:
            return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) if pid else None
        except ChildProcessError:
            return None

    def _disconnect(self) -> bool:
        try:
            _running.remove(self)
        except KeyError:
            return False
        for number, pipe in self._pipes.items():
            if _identity(number) == pipe:
                os.close(number)
        return True

    def _disown(self) -> None:
        self._disconnect()
        if not isinstance(self._process, int):
            self._process.poll()  # tells Popen that this process has no such child


def _identity(descriptor: int) -> tuple[int, int] | None:
    try:
        status = os.fstat(descriptor)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _is_readable(descriptor: int, deadline: float) -> bool:
    """Waits until it is. Where a pipe cannot be polled, there is no limit."""
    import select

    if not hasattr(select, "poll"):
        return True
    watched = select.poll()
    watched.register(descriptor, select.POLLIN)
    while (left := deadline - time.monotonic()) > 0:
        if watched.poll(min(left, _LONGEST_WAIT) * 1000):
            return True
    return False


def close_all() -> None:
    for worker in list(_running):
        worker.close()


def _disown_all() -> None:
    """A forked process must neither talk to its parent's workers nor keep them alive."""
    for worker in list(_running):
        worker._disown()


atexit.register(close_all)
if CAN_FORK:
    os.register_at_fork(after_in_child=_disown_all)
