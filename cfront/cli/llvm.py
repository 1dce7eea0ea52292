"""Starts and ends the process that holds LLVM, for a command that owns its own process."""

import sys


def start_backend(for_one_compile: bool) -> None:
    """Forks before the front end is imported, so that LLVM loads beside it."""
    from cfront.backend.process import Worker

    try:
        worker = Worker.fork(is_lasting=not for_one_compile)
    except OSError:
        return  # the back end tries again when it is needed, and reports a failure then
    try:
        # Each compiled module that plain Python is the first to import costs a library's loading.
        # This one brings in most of the others.
        __import__("cfront.headers.file_reader")
        from cfront.backend.client import default_backend

        default_backend().adopt(worker)
        default_backend().may_fork = True
    except KeyboardInterrupt:
        worker.close()
        raise


def end_backend() -> None:
    """Waits for the workers, so that their CPU time counts as this process's."""
    if "cfront.backend.client" in sys.modules:
        from cfront.backend.client import default_backend

        default_backend().close()
