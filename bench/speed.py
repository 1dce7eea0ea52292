"""Print cfront's wall time, CPU time and peak memory against clang's, by class of program.

Each database is a project. A class's figure is the geometric mean of its programs' medians. The
exit status is 1 if a target is missed, or if cfront fails on a program that clang compiles.
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from database import Program, add_compiler_options, read_database
from measure import CommandError, Cost, cost_of

LARGE_SECONDS = 0.35
# A run this long is not slowed by having its memory watched, so it counts as a timed one.
LONG_SECONDS = 2.0


class Class(NamedTuple):
    title: str
    target: float  # how many times faster than clang, in wall time
    least: float = 0  # the same for its worst program


LARGE = Class(f"Large: clang takes over {LARGE_SECONDS} s", 2, 1)
VMLINUX = Class("Smaller, with vmlinux.h", 3.5)
UAPI = Class("Smaller, with uapi and libc headers", 1)
KERNEL = Class("The kernel's own headers, to IR", 1.5)
FIRST = Class("The first compile, with an empty cache", 1)


class Result(NamedTuple):
    project: str
    name: str
    kind: Class
    ours: Cost
    theirs: Cost

    @property
    def speed(self) -> float:
        return self.theirs.wall / self.ours.wall


def sample(programs: list[Program], count: int) -> list[Program]:
    """Programs at even steps through the database; all of them for a count of 0."""
    count = min(count or len(programs), len(programs))
    return [programs[step * len(programs) // count] for step in range(count)]


def classify(flags: list[str], headers: list[str], clang_seconds: float) -> Class:
    names = {Path(path).name for path in headers}
    if "-emit-llvm" in flags and "kconfig.h" in names:
        return KERNEL
    if clang_seconds > LARGE_SECONDS:
        return LARGE
    return VMLINUX if any(name.startswith("vmlinux") for name in names) else UAPI


def measure(
    project: str, program: Program, options: argparse.Namespace, scratch: Path
) -> list[Result]:
    """The program's warm and first compiles; none if clang fails. Raises CommandError."""
    arguments = [*program.flags, "-c", program.file, "-o", scratch / "out"]
    ours, theirs = [*options.cfront, *arguments], [*options.clang, *arguments]
    cache = scratch / "cache"
    os.environ["CFRONT_CACHE_DIR"] = str(cache)

    def first(with_memory: bool) -> Cost:
        shutil.rmtree(cache, ignore_errors=True)
        return cost_of(ours, program.directory, with_memory)

    def warm(with_memory: bool) -> Cost:
        return cost_of(ours, program.directory, with_memory)

    def clang(with_memory: bool) -> Cost:
        return cost_of(theirs, program.directory, with_memory)

    try:
        reference = cost_of([*theirs, "-MD", "-MF", scratch / "rule"], program.directory, True)
    except CommandError as error:
        print(f"left out {project}/{program.name}: {error}", file=sys.stderr)
        return []
    watched = [reference, first(True), warm(True)]
    rounds = [watched] if reference.wall > LONG_SECONDS else []
    while not rounds or (
        len(rounds) < options.repeats
        and sum(cost.wall for costs in rounds for cost in costs) < options.seconds
    ):
        rounds.append([clang(False), first(False), warm(False)])
    by_clang, by_first, by_warm = (
        Cost(median(c.wall for c in costs), median(c.cpu for c in costs), peak.memory)
        for peak, *costs in zip(watched, *rounds, strict=True)
    )
    kind = classify(program.flags, (scratch / "rule").read_text().split(), by_clang.wall)
    return [
        Result(project, program.name, kind, by_warm, by_clang),
        Result(project, program.name, FIRST, by_first, by_clang),
    ]


def speed_of(results: list[Result]) -> float:
    return geometric_mean(result.speed for result in results)


def is_missed(kind: Class, results: list[Result]) -> bool:
    return speed_of(results) < kind.target or min(r.speed for r in results) < kind.least


def cells(results: list[Result]) -> list[str]:
    """The count, the speed, each cost for cfront and for clang, and the worst program."""
    costs = [
        " / ".join(
            f"{geometric_mean(getattr(cost, field) or 1 for cost in side) * scale:,.0f}"
            for side in ([r.ours for r in results], [r.theirs for r in results])
        )
        for field, scale in (("wall", 1e3), ("cpu", 1e3), ("memory", 2**-20))
    ]
    worst = min(results, key=lambda result: result.speed)
    place = f"{worst.speed:.2f}x, {worst.project}/{worst.name}"
    return [str(len(results)), f"{speed_of(results):.2f}x", *costs, place]


def report(results: list[Result]) -> tuple[str, bool]:
    """The tables by class and by project, and whether a target is missed."""
    columns = "Programs | Speed | Wall, ms | CPU, ms | Peak, MiB | Worst"
    lines = [f"| Class | {columns} | Target |", "|---|--:|--:|--:|--:|--:|---|---|"]
    missed = False
    for kind in (LARGE, VMLINUX, UAPI, KERNEL, FIRST):
        if members := [result for result in results if result.kind is kind]:
            target = f"{kind.target}x" + (f", none below {kind.least}x" if kind.least else "")
            if is_missed(kind, members):
                missed, target = True, target + ": MISSED"
            lines.append(f"| {' | '.join([kind.title, *cells(members), target])} |")
    lines += ["", f"| Project | {columns} | First compile |", "|---|--:|--:|--:|--:|--:|---|--:|"]
    for project in dict.fromkeys(result.project for result in results):
        own = [result for result in results if result.project == project]
        warm = [result for result in own if result.kind is not FIRST]
        first = speed_of([result for result in own if result.kind is FIRST])
        lines.append(f"| {' | '.join([project, *cells(warm), f'{first:.2f}x'])} |")
    lines += ["", "Speed is clang's wall time over cfront's. Each pair is cfront / clang."]
    return "\n".join(lines), missed


def parse_options(argv: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("databases", nargs="+", type=Path, help="compile_commands.json files, or their folders")
    add("--programs", type=int, default=5, help="of each database; 0 for all (default: 5)")
    add("--match", action="append", help="only programs whose names contain this")
    add("--repeats", type=int, default=3, help="the most timed rounds of each (default: 3)")
    add("--seconds", type=float, default=3, help="no more rounds after this long (default: 3)")
    add("--verbose", action="store_true", help="print each program's figures as they come")
    add_compiler_options(parser)
    return parser.parse_args(argv)


def main(argv: list[str] | None = None) -> int:
    options = parse_options(argv)
    results: list[Result] = []
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for database in options.databases:
            project = (database if database.is_dir() else database.parent).resolve().name
            programs = read_database(database, options.match, any_target=True)
            for program in sample(programs, options.programs):
                try:
                    found = measure(project, program, options, Path(scratch))
                except CommandError as error:
                    print(f"FAILED {project}/{program.name}: {error}", file=sys.stderr)
                    failed, found = True, []
                for result in found if options.verbose else []:
                    print(result.kind.title, *cells([result])[2:], sep=" | ", file=sys.stderr)
                results += found
    text, missed = report(results)
    print(text)
    return int(missed or failed or not results)


if __name__ == "__main__":
    sys.exit(main())
