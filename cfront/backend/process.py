"""The client's handle on one worker process: starting it, giving it jobs and ending it."""

from __future__ import annotations

import atexit
import os
import sys

from cfront.backend import protocol
from cfront.backend.protocol import Job, Reply

# The command line imports this module before anything else, and `typing` is slow to import.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import Popen

_CAN_FORK = hasattr(os, "fork")
_SIGTERM = 15
_BOOTSTRAP = "import sys; sys.path = sys.argv[1:]; from cfront.backend.worker import main; main()"

_running: set[Worker] = set()


class Worker:
    """Serves one caller at a time. It ends by itself when the caller's process does."""

    def __init__(self, requests: int, replies: int, process: int | Popen[bytes]) -> None:
        self._requests = requests
        self._replies = replies
        self._process = process
        self._ticket = b""
        _running.add(self)

    @staticmethod
    def fork() -> Worker:
        """The quickest start, for a process that is still small and has no threads."""
        if not _CAN_FORK:
            return Worker.spawn()
        their_input, requests = os.pipe()
        replies, their_output = os.pipe()
        pid = os.fork()
        if pid == 0:
            try:
                os.close(requests)
                os.close(replies)
                for source, standard in ((their_input, 0), (their_output, 1), (their_output, 2)):
                    os.dup2(source, standard)
                from cfront.backend.worker import main

                main()
            finally:
                os._exit(protocol.BROKEN)
        os.close(their_input)
        os.close(their_output)
        worker = Worker(requests, replies, pid)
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
        return Worker(requests, replies, process)

    @property
    def is_running(self) -> bool:
        return self in _running

    def get_ready(self) -> None:
        """Has the worker warm up for a job, without waiting for it."""
        if not self._ticket:
            self._ticket = os.urandom(protocol.TICKET_SIZE)
            try:
                protocol.write_all(self._requests, self._ticket)
            except OSError:
                return  # `run` finds out why the worker is gone

    def run(self, job: Job) -> Reply:
        """Raises EOFError, with the worker's last words, if it has died."""
        reusable = False
        try:
            self.get_ready()
            self._send(job)
            reply = protocol.read_reply(self._replies, self._ticket)
            self._ticket = b""
            reusable = _CAN_FORK and reply.status in protocol.ORDERLY
            return reply
        except EOFError as error:
            if _CAN_FORK or isinstance(self._process, int):
                raise
            return Reply(self._process.wait(), b"", str(error))  # the worker was the job itself
        finally:
            if not reusable:
                self.close()

    def close(self) -> None:
        """Ends the worker, busy or not, and waits until it is gone."""
        if not self._disconnect():
            return
        if isinstance(self._process, int):
            try:
                os.kill(self._process, _SIGTERM)
                os.waitpid(self._process, 0)
            except (ProcessLookupError, ChildProcessError):
                pass  # SIGCHLD is ignored, so the system has done the waiting
        else:
            self._process.terminate()
            self._process.wait()

    def _send(self, job: Job) -> None:
        try:
            protocol.write_job(self._requests, job)
        except OSError:
            return  # the other pipe says why the worker is gone

    def _disconnect(self) -> bool:
        try:
            _running.remove(self)
        except KeyError:
            return False
        os.close(self._requests)
        os.close(self._replies)
        return True

    def _disown(self) -> None:
        self._disconnect()
        if not isinstance(self._process, int):
            self._process.poll()  # tells Popen that this process has no such child


def _close_all() -> None:
    for worker in list(_running):
        worker.close()


def _disown_all() -> None:
    """A forked process must neither talk to its parent's workers nor keep them alive."""
    for worker in list(_running):
        worker._disown()


atexit.register(_close_all)
if _CAN_FORK:
    os.register_at_fork(after_in_child=_disown_all)
