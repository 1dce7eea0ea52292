"""Time what speed.py does not: `-fsyntax-only`, batches, the library, and growth with size.

The real programs are those of a compilation database that include a vmlinux.h. Figures over
several programs are geometric means of each program's median. The exit status is 1 if a target
is missed.
"""

import argparse
import os
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import workloads
from database import Program, add_compiler_options, read_database
from measure import cost_of, median_seconds, run

import cfront
from cfront.lex import tokens

PATH_FLAGS = ("-I", "-isystem", "-iquote", "-idirafter", "-include")
TO_OBJECT = ("-c", "-o", "out.o")
TO_IR = ("-target", "bpf", "-g", "-S", "-emit-llvm", "-o", "out.ll")
BATCH_SIZE = 50
GROWTH_BASE = 2000


class Row(NamedTuple):
    work: str
    cfront: float
    reference: float  # clang's figure, unless `work` names another
    unit: str = "ms"
    faster: float = 0  # the target: at least this many times faster...
    within: float = 0  # ...or at most this many times the reference

    @property
    def is_missed(self) -> bool:
        ratio = self.cfront / self.reference
        return ratio * self.faster > 1 or 0 < self.within < ratio

    def __str__(self) -> str:
        scale = 1e3 if self.unit == "ms" else 1 / 2**20
        figures = [f"{value * scale:.1f} {self.unit}" for value in (self.cfront, self.reference)]
        if self.faster:
            ratio, target = f"{self.reference / self.cfront:.2f}x faster", f"{self.faster}x faster"
        else:
            ratio = f"{self.cfront / self.reference:.2f}x"
            target = f"at most {self.within}x" if self.within else "none"
        cells = [self.work, *figures, ratio, target + (": MISSED" if self.is_missed else "")]
        return f"| {' | '.join(cells)} |"


def absolute_flags(program: Program) -> list[str]:
    """The program's flags, made to work from any folder."""
    flags, words = [], iter(program.flags)
    for word in words:
        if flag := next((flag for flag in PATH_FLAGS if word.startswith(flag)), None):
            flags += [flag, str(program.directory / (word.removeprefix(flag) or next(words)))]
        else:
            flags.append(word)
    return flags


def means(pairs: list[list[float]]) -> list[float]:
    return [geometric_mean(column) for column in zip(*pairs, strict=True)]


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.compilers = (options.cfront, options.clang)
        self.use_empty_cache()

    def use_empty_cache(self) -> None:
        os.environ["CFRONT_CACHE_DIR"] = tempfile.mkdtemp(dir=self.scratch)

    @cached_property
    def vmlinux_programs(self) -> list[tuple[Program, str]]:
        """Each program that includes a vmlinux.h, with that header's path."""
        found = []
        for program in read_database(self.options.database, self.options.names):
            rule = run([*self.options.clang, *self.arguments(program, "-M")], self.scratch)
            paths = shlex.split(rule.decode().replace("\\\n", ""))
            found += [(program, path) for path in paths if Path(path).name == "vmlinux.h"][:1]
        if not found:
            sys.exit("no program of the database includes a vmlinux.h")
        return found

    @cached_property
    def sample(self) -> list[tuple[Program, str]]:
        """Programs at even steps through the database."""
        programs = self.vmlinux_programs
        count = min(self.options.programs, len(programs))
        return [programs[step * len(programs) // count] for step in range(count)]

    def arguments(self, program: Program, *action: str) -> list[str]:
        return [*absolute_flags(program), str(program.path), *action]

    def command(self, compiler: list[str], *arguments: str) -> Callable[[], object]:
        return partial(run, [*compiler, *arguments], self.scratch)

    def times(self, *actions: Callable[[], object]) -> list[float]:
        return median_seconds(self.options.repeats, *actions)

    def warm_times(self, arguments: list[str]) -> list[float]:
        """The times of cfront and of clang, after cfront has seen the headers."""
        commands = [self.command(compiler, *arguments) for compiler in self.compilers]
        commands[0]()
        return self.times(*commands)

    def write(self, text: str) -> str:
        (self.scratch / "input.c").write_text(text)
        return "input.c"


def syntax_only(bench: Bench) -> Iterator[Row]:
    times = [bench.warm_times(bench.arguments(p, "-fsyntax-only")) for p, _ in bench.sample]
    yield Row("A vmlinux.h program with `-fsyntax-only`", *means(times), faster=3)


def cold_times(bench: Bench, ours: Callable, theirs: Callable) -> list[float]:
    return bench.times(lambda: (bench.use_empty_cache(), ours()), theirs)


def batch(bench: Bench) -> Iterator[Row]:
    """One command has one set of flags, so this takes the programs that share the commonest."""
    groups: dict[tuple[str, ...], dict[str, str]] = {}
    for program, _ in bench.vmlinux_programs:
        groups.setdefault(tuple(absolute_flags(program)), {})[program.path.name] = str(program.path)
    flags = max(groups, key=lambda flags: len(groups[flags]))
    paths = list(groups[flags].values())[:BATCH_SIZE]
    rules = [f"all: {' '.join(f'job{number}' for number in range(len(paths)))}"]
    for number, path in enumerate(paths):
        command = shlex.join([*bench.options.clang, *flags, "-c", path]).replace("$", "$$")
        rules.append(f"job{number}:\n\t{command}")
    (bench.scratch / "Makefile").write_text("\n".join(rules) + "\n")
    ours = bench.command(bench.options.cfront, *flags, "-c", *paths)
    times = cold_times(bench, ours, bench.command(["make", f"-j{os.cpu_count()}"]))
    work = f"{len(paths)} programs in one command, empty cache, against `make -j{os.cpu_count()}`"
    yield Row(work, *times, faster=2)


def library(bench: Bench) -> Iterator[Row]:
    """Each program is timed once: a second time it would not be new to this process."""
    times = []
    for program, header in bench.sample:
        flags, arguments = absolute_flags(program), bench.arguments(program, *TO_OBJECT)
        bench.command(bench.options.cfront, *arguments)()
        if not times:
            assert cfront.compile(f'#include "{header}"\nint warm_up;', flags=flags).object
        build = partial(cfront.compile, program.path, flags=flags)
        ours = median_seconds(1, lambda build=build: build().object)
        times.append(ours + bench.times(bench.command(bench.options.clang, *arguments)))
    yield Row("Library: a new vmlinux.h program to `.object`", *means(times), faster=4)


def snippet(bench: Bench) -> Iterator[Row]:
    arguments = [bench.write(workloads.SNIPPET), *TO_IR]
    commands = [bench.command(compiler, *arguments) for compiler in bench.compilers]
    repeats = 7 * bench.options.repeats
    ours, theirs = median_seconds(repeats, *commands)
    (called,) = median_seconds(repeats, lambda: cfront.compile(workloads.SNIPPET).ir)
    yield Row("Library: a 10-line snippet to `.ir`", called, theirs, faster=10)
    yield Row("Command line: that snippet to IR", ours, theirs, within=2.5)


def llvm_bound(bench: Bench) -> Iterator[Row]:
    arguments = [bench.write(workloads.macro_heavy(10_000)), "-target", "bpf", "-O2", "-g"]
    times = bench.times(*(bench.command(cc, *arguments, *TO_OBJECT) for cc in bench.compilers))
    yield Row("10,000 macro-heavy lines to an object", *times, within=1.25)


def growth(bench: Bench) -> Iterator[Row]:
    for make in workloads.GROWING:
        times, memory = [], []
        for count in (10 * GROWTH_BASE, GROWTH_BASE):
            command = [*bench.options.cfront, bench.write(make(count)), *TO_IR]
            times += bench.times(bench.command(command))
            memory.append(cost_of(command, bench.scratch, with_memory=True).memory)
        what = make.__name__.replace("_", " ")
        work = f"{10 * GROWTH_BASE:,} {what} to IR, against cfront on {GROWTH_BASE:,}"
        yield Row(f"{work}: time", *times, within=11)
        yield Row(f"{work}: memory", *memory, unit="MiB", within=11)


PARTS = {part.__name__: part for part in (syntax_only, batch, library, snippet, llvm_bound, growth)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="compile_commands.json, or its folder")
    parser.add_argument("names", nargs="*", help="only programs whose names contain one of these")
    parser.add_argument("--programs", type=int, default=12, help="how many to time (default: 12)")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each (default: 3)")
    parser.add_argument("--only", action="append", choices=PARTS, help="measure only this part")
    add_compiler_options(parser)
    options = parser.parse_intermixed_args()
    form = "plain Python" if tokens.__file__.endswith(".py") else "compiled by mypyc"
    print(f"cfront ({form}), Python {sys.version.split()[0]}, {os.cpu_count()} cores\n")
    print("| Work | cfront | Reference | Ratio | Target |\n|---|--:|--:|--:|---|")
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for name in options.only or PARTS:
            for row in PARTS[name](bench):
                print(row, flush=True)
                missed |= row.is_missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
