"""What a client and its worker say to each other over two pipes.

The client sends a random ticket, which makes the worker get ready, and later one job. The other
pipe is the worker's standard error too, so that one blocking read serves both without a deadlock:
it carries whatever LLVM prints, then the ticket, then the reply.
"""

from __future__ import annotations

import marshal
import os

# In the IR of every CO-RE relocation. LLVM gives one the form that loaders expect only if it picks
# instructions as for -O1 or more, and not in an `optnone` function.
RELOCATION_MARK = "!llvm.preserve.access.index"

TICKET_SIZE = 16
_LENGTH_SIZE = 8
_CHUNK_SIZE = 1 << 16

# How a job ends. A signal is negative.
BROKEN = 2
SUCCEEDED = 100
# LLVM exits with 0 after listing its options and with 1 after an error. After any other end, half
# a job may be left in the pipe, so the worker ends too.
ORDERLY = (SUCCEEDED, 0, 1)


class Job:
    """One run of LLVM."""

    def __init__(
        self,
        ir: bytes,
        output: str,
        triple: str,
        cpu: str,
        level: str,
        optimize: bool = True,
        unroll: bool = True,
        arguments: tuple[str, ...] = (),
        directory: str = os.curdir,
        repair: bool = False,
    ) -> None:
        self.ir = ir
        self.output = output
        self.triple = triple
        self.cpu = cpu
        self.level = level
        self.optimize = optimize
        self.unroll = unroll
        self.arguments = arguments
        # LLVM copies source lines into BTF, from files that may have relative names.
        self.directory = directory
        self.repair = repair  # apply the rules of `cfront.verifier` to the optimised IR


class Reply:
    def __init__(self, status: int, output: bytes, log: str) -> None:
        self.status = status
        self.output = output
        self.log = log


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def read_exactly(descriptor: int, size: int, start: bytes = b"") -> bytes:
    """Reads until `start` has grown to at least `size` bytes."""
    chunks = [start]
    size -= len(start)
    while size > 0:
        chunks.append(os.read(descriptor, min(size, _CHUNK_SIZE)))
        if not chunks[-1]:
            raise EOFError
        size -= len(chunks[-1])
    return b"".join(chunks)


def write_job(descriptor: int, job: Job) -> None:
    write_all(descriptor, _frame(marshal.dumps(vars(job))))


def read_job(descriptor: int) -> Job:
    return Job(**marshal.loads(_read_frame(descriptor, b"")))


def write_reply(descriptor: int, ticket: bytes, status: int, output: bytes) -> None:
    write_all(descriptor, ticket + _frame(marshal.dumps((status, output))))


def read_reply(descriptor: int, ticket: bytes) -> Reply:
    """Raises EOFError, with what was printed, if the worker ends first."""
    received = bytearray()
    end = -1
    while end < 0:
        chunk = os.read(descriptor, _CHUNK_SIZE)
        if not chunk:
            raise EOFError(received.decode(errors="replace"))
        received += chunk
        end = received.find(ticket, -len(chunk) - TICKET_SIZE)
    status, output = marshal.loads(_read_frame(descriptor, bytes(received[end + TICKET_SIZE :])))
    return Reply(status, output, received[:end].decode(errors="surrogateescape"))


def _frame(data: bytes) -> bytes:
    return len(data).to_bytes(_LENGTH_SIZE) + data


def _read_frame(descriptor: int, start: bytes) -> bytes:
    start = read_exactly(descriptor, _LENGTH_SIZE, start)
    return read_exactly(descriptor, int.from_bytes(start[:_LENGTH_SIZE]), start[_LENGTH_SIZE:])
