"""Starts and ends the process that holds LLVM, for a command that owns its own process."""

import sys


def start_backend() -> None:
    """Forks before the front end is imported, so that LLVM loads beside it."""
    from cfront.backend.process import Worker

    try:
        worker = Worker.fork()
    except OSError:
        return  # the back end tries again when it is needed, and reports a failure then
    try:
        from cfront.backend.client import default_backend

        default_backend().adopt(worker)
    except KeyboardInterrupt:
        worker.close()
        raise


def end_backend() -> None:
    """An idle worker ends with its parent, but one that is still loading would outlive it."""
    if "cfront.backend.client" in sys.modules:
        from cfront.backend.client import default_backend

        default_backend().close()
