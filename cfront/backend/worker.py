"""The process that holds LLVM. Jobs come on standard input and replies go to standard output.

LLVM ends its process on an error, keeps options in globals, and its BPF passes keep pointers into
one module for the next. So this process at most loads it, and each job runs in a fork of its own,
which also spares every job the freeing of memory. Without `fork`, a worker does a single job.
"""

from __future__ import annotations

import gc
import os
import select
import signal

from cfront.backend import protocol
from cfront.backend.protocol import Job

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from cfront.backend.llvm import Llvm

_REQUESTS = 0
_REPLIES = 1

# A first job spends milliseconds on page faults and one-time set-up. This one takes them instead.
_WARM_UP = b"""
target triple = "bpfel"
@total = global i64 0, section ".data"
define i32 @warm_up(ptr %p, i32 %n) section "tc" !dbg !3 {
entry:
  %slot = alloca i32
  store i32 %n, ptr %slot
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i64, ptr %p, i32 %i
  %value = load i64, ptr %at, !dbg !5
  %result = call i64 inttoptr (i64 1 to ptr)(ptr %slot, i64 %value), !dbg !5
  store i64 %result, ptr @total
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %i, !dbg !5
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "warm_up.c", directory: "", source: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "warm_up", file: !1, line: 1, type: !4, unit: !0,
                            spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocation(line: 1, scope: !3)
"""


def main() -> None:
    """Never returns, since a forked worker must not run on into its parent's code."""
    try:
        gc.disable()
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the client decides what Ctrl-C ends
        if hasattr(os, "fork"):
            signal.pthread_sigmask(signal.SIG_SETMASK, ())  # the client may be holding SIGTERM
            _serve()
        else:
            _do_job(_load(), protocol.read_exactly(_REQUESTS, protocol.TICKET_SIZE))
    except Exception as error:
        os.write(_REPLIES, f"{type(error).__name__}: {error}\n".encode(errors="replace"))
    finally:
        os._exit(protocol.BROKEN)


def _load() -> Llvm:
    from cfront.backend.llvm import Llvm

    return Llvm()


def _serve() -> None:
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    status = protocol.SUCCEEDED
    llvm, is_first = None, True
    while status in protocol.ORDERLY:
        ticket = protocol.read_exactly(_REQUESTS, protocol.TICKET_SIZE)
        # Most workers do one job, and holding LLVM in this process as well would only take memory.
        llvm, is_first = llvm or (None if is_first else _load()), False
        ended, held_by_job = os.pipe()
        pid = os.fork()
        if pid == 0:
            llvm = llvm or _load()
            if not select.select([_REQUESTS], [], [], 0)[0]:
                llvm.compile(Job(_WARM_UP, "object", "bpfel", "v3", "2"))
            _do_job(llvm, ticket)
        os.close(held_by_job)
        status = _wait_for_job(pid, ended)
        os.close(ended)
        if status != protocol.SUCCEEDED:
            protocol.write_reply(_REPLIES, ticket, status, b"")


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


def _do_job(llvm: Llvm, ticket: bytes) -> None:
    job = protocol.read_job(_REQUESTS)
    # LLVM opens the source file, which may be called /dev/stdin.
    os.dup2(os.open(os.devnull, os.O_RDONLY), _REQUESTS)
    if os.access(job.directory, os.X_OK):
        os.chdir(job.directory)
    protocol.write_reply(_REPLIES, ticket, protocol.SUCCEEDED, llvm.compile(job))
    os._exit(protocol.SUCCEEDED)
