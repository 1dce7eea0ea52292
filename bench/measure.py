"""Wall-clock time and peak memory of commands and calls. Memory is read from Linux's /proc."""

import contextlib
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from database import first_error


def run(command: list, cwd: Path) -> bytes:
    done = subprocess.run(command, cwd=cwd, capture_output=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))}\n{first_error(done.stderr)}")
    return done.stdout


def median_seconds(repeats: int, *actions: Callable[[], object]) -> list[float]:
    """Each action's median time. They take turns, so that noise falls on all alike."""
    times: list[list[float]] = [[] for _ in actions]
    for _ in range(repeats):
        for action, taken in zip(actions, times, strict=True):
            start = time.perf_counter()
            action()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def peak_bytes(command: list, cwd: Path) -> int:
    """The highest sum of resident memory over a process and its descendants, sampled each ms.

    Pages that they share count once for each process.
    """
    peak = 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=cwd, **quiet) as process:
        while process.poll() is None:
            peak = max(peak, _resident_pages(str(process.pid)))
            time.sleep(0.001)
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))}\nexit status {process.returncode}")
    return peak * os.sysconf("SC_PAGE_SIZE")


def _resident_pages(pid: str) -> int:
    pages = 0
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
        pages = int(Path("/proc", pid, "statm").read_text().split()[1])
        for thread in Path("/proc", pid, "task").iterdir():
            pages += sum(map(_resident_pages, (thread / "children").read_text().split()))
    return pages
