"""What a client and its worker say to each other over two pipes.

The client sends a random ticket, which makes the worker get ready, and later a list of jobs. The
other pipe is the worker's standard error too, so that one blocking read serves both without a
deadlock: it carries whatever LLVM prints, then the ticket, then the replies.
"""

from __future__ import annotations

import marshal
import os

TICKET_SIZE = 16
CHUNK_SIZE = 1 << 20
_LENGTH_SIZE = 8

# How a job ends. A signal is negative.
BROKEN = 2
SUCCEEDED = 100
KILLED = (-9, -15)  # from outside, which says nothing about the job
REFUSED = 1  # LLVM has reported an error
# LLVM exits with 0 after listing its options. After any other end than these, half a job may be
# left in the pipe, so the worker ends too.
ORDERLY = (SUCCEEDED, 0, REFUSED)


class Job:
    """One run of LLVM."""

    def __init__(self, ir: bytes, output: str, triple: str, cpu: str, level: str) -> None:
        self.ir = ir
        self.output = output
        self.triple = triple
        self.cpu = cpu
        self.level = level
        self.optimize = True
        self.unroll = True
        self.always_picks_instructions = False  # as for -O1, even at level 0
        self.arguments: tuple[str, ...] = ()
        self.directory = os.curdir  # for a listing, LLVM reads files that may have relative names
        self.sequences: tuple[str, ...] = ()  # functions to inline once the optimiser has run
        self.repair = False  # apply the rules of `cfront.verifier` to the optimised IR
        self.linkages: dict[str, str] = {}  # for these symbols, once the optimiser has run
        self.lists_survivors = False  # the variables that the optimiser left
        self.watched: tuple[tuple[str, str], ...] = ()  # for `static_uses.changes`


class Reply:
    def __init__(
        self,
        status: int,
        output: bytes,
        log: str,
        survivors: tuple[str, ...] = (),
        changes: dict[str, bool] | None = None,
    ) -> None:
        self.status = status
        self.output = output
        self.log = log
        self.survivors = survivors
        self.changes = changes or {}


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def read_exactly(descriptor: int, size: int) -> bytes:
    chunks = []
    while size > 0:
        chunks.append(os.read(descriptor, min(size, CHUNK_SIZE)))
        if not chunks[-1]:
            raise EOFError
        size -= len(chunks[-1])
    return b"".join(chunks)


def jobs_message(jobs: list[Job]) -> bytes:
    return _frame([vars(job) for job in jobs])


def read_jobs(descriptor: int) -> list[Job]:
    size = int.from_bytes(read_exactly(descriptor, _LENGTH_SIZE))
    jobs = []
    for fields in marshal.loads(read_exactly(descriptor, size)):
        jobs.append(Job.__new__(Job))
        vars(jobs[-1]).update(fields)
    return jobs


def write_replies(descriptor: int, ticket: bytes, replies: list[Reply]) -> None:
    write_all(descriptor, ticket + _frame([vars(reply) for reply in replies]))


class Inbox:
    """Gathers what comes from a process that runs LLVM."""

    def __init__(self, ticket: bytes) -> None:
        self._ticket = ticket
        self._received = bytearray()
        self._ticket_at = -1

    @property
    def log(self) -> str:
        end = self._ticket_at if self._ticket_at >= 0 else None
        return self._received[:end].decode(errors="surrogateescape")

    def add(self, chunk: bytes) -> list[Reply] | None:
        """Gives the replies once they are whole. What was printed joins the first one's log."""
        received = self._received
        received += chunk
        if self._ticket_at < 0:
            self._ticket_at = received.find(self._ticket, -len(chunk) - TICKET_SIZE)
        start = self._ticket_at + TICKET_SIZE + _LENGTH_SIZE
        if self._ticket_at < 0 or len(received) < start:
            return None
        if len(received) < start + int.from_bytes(received[start - _LENGTH_SIZE : start]):
            return None
        replies = [Reply(**fields) for fields in marshal.loads(memoryview(received)[start:])]
        replies[0].log = self.log + replies[0].log
        return replies


def _frame(items: list[dict[str, object]]) -> bytes:
    data = marshal.dumps(items)
    return len(data).to_bytes(_LENGTH_SIZE) + data
