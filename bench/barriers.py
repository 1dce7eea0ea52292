"""Count the programs that still load once their barriers against the optimiser are taken out.

A barrier is `barrier_var`, or an empty `asm` that passes a variable through a register, in a source
file or in a header beside it. A file counts if one is left after preprocessing, and of its programs
those that load from clang as written.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from compare import CompileFailure, build
from database import Program, add_compiler_options, read_database
from loading import Verifier
from object_facts import ObjectFacts

BARRIER = re.compile(
    r'(?:__)?asm(?:__)?\s*(?:(?:__)?volatile(?:__)?\s*)?\(\s*""\s*:\s*(?:\[\w+\]\s*)?"[+=]r"[^;\n]*\)'
    r"|(?<!define )\bbarrier_var\([^;\n]*\)"
)
INCLUDE = re.compile(r'#\s*include\s*"([\w.-]+)"')


def without_barriers(program: Program, folder: Path) -> Program | None:
    """The same program in a copy of its files, or None if they have no barrier."""
    count = 0
    pending = [program.path.name]
    while pending:
        original, copy = program.path.with_name(name := pending.pop()), folder / name
        if original.exists() and not copy.exists():
            text, found = BARRIER.subn("((void)0)", original.read_text(errors="replace"))
            copy.write_text(text)
            count += found
            pending += INCLUDE.findall(text)
    flags = [*program.flags, "-w", "-iquote", str(program.path.parent)]
    return replace(program, file=str(folder / program.path.name), flags=flags) if count else None


def barriers_in(compiler: list[str], program: Program) -> int:
    command = [*compiler, *program.flags, "-E", program.file]
    done = subprocess.run(command, cwd=program.directory, capture_output=True, errors="replace")
    return len(BARRIER.findall(done.stdout))


def built(compiler: list[str], program: Program, folder: Path) -> ObjectFacts:
    build(compiler, program, folder / "object.o")
    return ObjectFacts((folder / "object.o").read_bytes())


def count(program: Program, options: argparse.Namespace, kernel: Verifier, folder: Path) -> Counter:
    bare = without_barriers(program, folder)
    if not bare or barriers_in(options.clang, bare) == barriers_in(options.clang, program):
        return Counter()
    written = kernel.costs(built(options.clang, program, folder)).keys()
    if not written:
        return Counter()
    theirs = written & kernel.costs(built(options.clang, bare, folder)).keys()
    facts = built(options.cfront, bare, folder)
    ours = written & kernel.costs(facts).keys()
    print(f"{program.name}: of {len(written)}, clang {len(theirs)}, cfront {len(ours)}", flush=True)
    for name in sorted(written - ours):
        print(f"    {name}:", *kernel.refusal(facts, name)[-8:], sep="\n        ")
    return Counter(files=1, programs=len(written), clang=len(theirs), cfront=len(ours))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="compile_commands.json, or its folder")
    parser.add_argument("names", nargs="*", help="only programs whose names contain one of these")
    add_compiler_options(parser)
    options = parser.parse_intermixed_args()
    tally: Counter[str] = Counter()
    with Verifier("6.12") as kernel:
        for program in read_database(options.database, options.names):
            with tempfile.TemporaryDirectory() as folder:
                try:
                    tally += count(program, options, kernel, Path(folder))
                except CompileFailure as failure:
                    print(f"{program.name}: does not compile: {failure}")
    print(", ".join(f"{text} {number}" for text, number in tally.items()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
