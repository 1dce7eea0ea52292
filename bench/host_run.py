"""Runs a C program on this x86_64 machine from the LLVM IR that a compiler writes for it."""

import subprocess
from pathlib import Path

from database import first_error


class Failure(Exception):
    """`stage` is "refused" (with a located error), "crashed", "bad IR" or "timed out"."""

    def __init__(self, stage: str, detail: str = "") -> None:
        super().__init__(detail)
        self.stage = stage


def run_through_ir(
    compiler: list[str], clang: list[str], source: Path, flags: list[str], scratch: Path, limit: int
) -> tuple[int, bytes]:
    """The program's exit status and output. clang only turns the IR into an executable."""
    ir, executable = scratch / "program.ll", scratch / "program"
    emit = [*compiler, "-target", "x86_64-pc-linux-gnu", "-w", *flags, "-S", "-emit-llvm"]
    done = subprocess.run([*emit, source, "-o", ir], capture_output=True)
    if done.returncode:
        message = first_error(done.stderr)
        is_located = done.returncode == 1 and message.partition(": ")[0][-1:].isdigit()
        raise Failure("refused" if is_located else "crashed", message)
    link = [*clang, "-w", "-no-pie", "-fverify-intermediate-code"]
    done = subprocess.run([*link, ir, "-lm", "-o", executable], capture_output=True)
    if done.returncode:
        raise Failure("bad IR", first_error(done.stderr))
    try:
        done = subprocess.run(
            [executable],
            cwd=scratch,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=limit,
        )
    except subprocess.TimeoutExpired:
        raise Failure("timed out") from None
    return done.returncode, done.stdout
