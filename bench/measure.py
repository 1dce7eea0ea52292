"""The time and peak memory of commands and calls. Memory is read from Linux's /proc."""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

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


class Cost(NamedTuple):
    wall: float
    cpu: float  # user and system, of the command and all that it waited for
    memory: float  # in bytes; 0 unless it was asked for


class CommandError(Exception):
    pass


def cost_of(command: list, cwd: Path, with_memory: bool = False) -> Cost:
    """Raises CommandError if it fails. Watching the memory slows a short command down."""
    peak = 0
    with tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=cwd, stdout=messages, stderr=messages) as process:
            while True:
                pid, status, usage = os.wait4(process.pid, os.WNOHANG if with_memory else 0)
                wall = time.perf_counter() - start
                if pid:
                    break
                peak = max(peak, _proportional_bytes(str(process.pid)))
                time.sleep(min(0.001 + wall / 100, 0.05))
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            messages.seek(0)
            raise CommandError(f"{command[0]}: {first_error(messages.read())}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, peak)


def _proportional_bytes(pid: str) -> int:
    """Of a process and its descendants. A page that several of them share counts once."""
    total = 0
    with contextlib.suppress(FileNotFoundError, ProcessLookupError, IndexError):  # it has ended
        sizes = Path("/proc", pid, "smaps_rollup").read_text()
        total = int(sizes.split("\nPss:")[1].split()[0]) << 10
        for thread in Path("/proc", pid, "task").iterdir():
            total += sum(map(_proportional_bytes, (thread / "children").read_text().split()))
    return total
