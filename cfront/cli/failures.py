"""What the command does about signals, odd standard streams and its own bugs."""

import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # `signal` only adds enums to it, which take 2 ms to make

FAILED = 1
INTERNAL_ERROR = 70  # EX_SOFTWARE in <sysexits.h>


def interrupt_on_termination() -> None:
    """Makes SIGTERM and SIGHUP unwind as Ctrl-C does, so that outputs are cleaned up."""

    def interrupt(number: int, frame: object) -> None:
        raise KeyboardInterrupt(number)

    for number in (signal.SIGTERM, *([signal.SIGHUP] if os.name == "posix" else [])):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, interrupt)


def hold_interrupts(held: bool) -> None:
    """One that comes while they are held takes effect on their release."""
    if os.name == "posix":
        numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        signal.pthread_sigmask(signal.SIG_BLOCK if held else signal.SIG_UNBLOCK, numbers)


def end_workers() -> None:
    """Waits for LLVM's processes, so that their CPU time counts as this one's."""
    if "cfront.backend.process" in sys.modules:
        sys.modules["cfront.backend.process"].close_all()


def prepare_streams() -> None:
    """Text comes out as UTF-8 in any locale, and a closed stream acts as an empty one."""
    for name in ("stdin", "stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, io.TextIOWrapper(io.BytesIO(), "utf-8", "surrogateescape"))
        else:
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")


def describe(problem: Exception, place: object | None) -> tuple[int, str]:
    """The exit status and the message for an exception. `place` is what was being compiled."""
    if isinstance(problem, MemoryError):
        return FAILED, "out of memory"
    if isinstance(problem, OSError) and problem.strerror:
        return FAILED, problem.strerror + (f": '{problem.filename}'" if problem.filename else "")

    import traceback

    from cfront.backend.errors import InternalError

    frame = traceback.extract_tb(problem.__traceback__)[-1]
    lines = [
        f"internal error{f' while compiling {place}' if place else ''}: {problem}",
        f"This is a bug in cfront ({type(problem).__name__} at "
        f"{os.path.basename(frame.filename)}:{frame.lineno}). Please report it with the input.",
    ]
    if not os.environ.get("CFRONT_TRACEBACK"):
        return INTERNAL_ERROR, "\n".join([*lines, "Set CFRONT_TRACEBACK=1 for the details."])
    lines.append("".join(traceback.format_exception(problem)))
    if isinstance(problem, InternalError):
        lines.append(problem.detail)
    return INTERNAL_ERROR, "\n".join(lines).rstrip()
