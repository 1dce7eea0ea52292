"""Time `cfront check` on objects against one kernel, beside `bpftool gen min_core_btf`."""

import argparse
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from database import add_compiler_options
from measure import median_seconds, run

BUDGET_SECONDS = 0.5


def check(command: list[str]) -> None:
    """A program that fails on the kernel is a result like any other."""
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, 1) or "cfront: error" in done.stderr:
        sys.exit(done.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernel", help="a kernel's raw BTF")
    parser.add_argument("objects", nargs="+", type=Path, help="BPF objects built with -g")
    parser.add_argument("--repeats", type=int, default=3)
    add_compiler_options(parser)
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for path in options.objects:
            ours = [*options.cfront, "check", str(path), "--btf", options.kernel]
            theirs = ["bpftool", "gen", "min_core_btf", options.kernel, f"{folder}/out", path]
            actions = partial(check, ours), partial(run, theirs, Path.cwd())
            rows.append((*median_seconds(options.repeats, *actions), path.name))
    ours, theirs, _ = zip(*rows, strict=True)
    slow = sorted((row for row in rows if row[0] > BUDGET_SECONDS), reverse=True)
    median = (statistics.median(ours), statistics.median(theirs), f"median of {len(rows)}")
    print("| Object | `cfront check` | `bpftool gen min_core_btf` |\n|---|---|---|")
    for our_time, their_time, name in (median, *(slow or [max(rows)])):
        print(f"| {name} | {1000 * our_time:.0f} ms | {1000 * their_time:.0f} ms |")
    print(f"\n{len(slow)} of {len(rows)} take more than {BUDGET_SECONDS} s")
    return 1 if slow else 0


if __name__ == "__main__":
    sys.exit(main())
