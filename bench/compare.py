"""Compare cfront's objects with clang's for every program of a compilation database.

Symbols, initial values, BTF and CO-RE relocations must be equal, whatever their ids and order.
Lines with "-" are only in clang's object, and lines with "+" only in cfront's. The exit status is
1 if any program differs in a way that cfront does not intend.
"""

import argparse
import contextlib
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from database import Program, add_compiler_options, first_error, read_database
from loading import Verifier
from object_facts import ObjectFacts, Relocation

from cfront.bpf.fixed_records import is_listed

LINE_WIDTH = 220
QUESTIONS = ("byte_sz", "field_exists", "lshift_u64", "rshift_u64", "type_exists", "type_size")
WARNING = re.compile(r"^.*?:(\d+):\d+: warning: .*?(\[-W[^]]+\])?$", re.MULTILINE)


class CompileFailure(Exception):
    pass


def build(compiler: list[str], program: Program, output: Path) -> bytes:
    """Compile, and return the compiler's messages."""
    command = [*compiler, *program.flags, "-c", program.file, "-o", output]
    done = subprocess.run(command, cwd=program.directory, capture_output=True)
    if done.returncode:
        raise CompileFailure(first_error(done.stderr))
    return done.stderr


def false_alarms(clang: list[str], program: Program, messages: bytes) -> list[str]:
    """cfront's warnings, less those that clang gives for the same line number and group."""
    ours = list(WARNING.finditer(messages.decode(errors="replace")))
    if not ours:
        return []
    command = [*clang, *program.flags, "-fsyntax-only", program.file]
    said = subprocess.run(command, cwd=program.directory, capture_output=True).stderr
    theirs = {match.groups() for match in WARNING.finditer(said.decode(errors="replace"))}
    return [match[0] for match in ours if match.groups() not in theirs]


def planned_relocations(clang: ObjectFacts, cfront: ObjectFacts) -> set[Relocation]:
    """cfront also asks for shifts, sizes and existence, and a copy then relocates each member."""
    extra = cfront.relocations.keys() - clang.relocations.keys()
    questions = {r for r in extra if r.kind in QUESTIONS}
    copying = {r.function for r in questions if r.kind == "field_exists"}
    changed = cfront.relocations.keys() ^ clang.relocations.keys()
    return questions | {r for r in changed if r.kind == "byte_off" and r.function in copying}


def fixed_relocations(clang: ObjectFacts, cfront: ObjectFacts) -> set[Relocation]:
    """A bit-field of a record that a wire format fixes needs none."""
    missing = clang.relocations.keys() - cfront.relocations.keys()
    return {r for r in missing if r.is_bit_field and is_listed(re.split(r"[ :]", r.path)[1])}


def private_variable_relocations(clang: ObjectFacts, cfront: ObjectFacts) -> set[Relocation]:
    """A variable that only its own member stores fill keeps the local layout, or goes away."""
    missing = clang.relocations.keys() - cfront.relocations.keys() - clang.not_on_stack
    functions = {r.function for r in missing & clang.stored_on_stack}
    return {r for r in missing if r.function in functions}


def kept_tags(clang: ObjectFacts, cfront: ObjectFacts) -> set[str]:
    """clang drops the tags of extern variables, and those of a prototype's parameters."""
    externs = {line.split()[1] for line in cfront.types if re.match(r"VAR \S+ linkage=2", line)}
    intended = set()
    for line in cfront.types - clang.types:
        if tag := re.fullmatch(r"DECL_TAG (.*) -> (VAR|FUNC) (\S+)", line):
            on_parameter = tag[2] == "FUNC" and not tag[1].endswith("component=-1")
            if on_parameter or tag[3] in externs:
                intended.add(line)
    return intended


def differences(clang: ObjectFacts, cfront: ObjectFacts) -> dict[str, list[str]]:
    """The unintended differences, by topic."""
    intended = planned_relocations(clang, cfront) | fixed_relocations(clang, cfront)
    intended |= private_variable_relocations(clang, cfront)
    topics = {
        "symbols": (clang.symbols, cfront.symbols),
        "values": (clang.values, cfront.values),
        "BTF": (clang.types, cfront.types - kept_tags(clang, cfront)),
        "relocations": (clang.relocations.keys() - intended, cfront.relocations.keys() - intended),
    }
    return {
        topic: [
            f"{'-' if item in theirs else '+'} {item}"
            for item in sorted(theirs ^ ours, key=lambda item: (len(str(item)) > 100, str(item)))
        ]
        for topic, (theirs, ours) in topics.items()
        if theirs != ours
    }


def is_much_more(ours: int, theirs: int) -> bool:
    return ours > 1.1 * theirs + 10


def count_costs(version: str, theirs: dict, ours: dict, tally: Counter) -> str:
    """Adds the programs that load from both compilers to the tally, and describes them."""
    both = theirs.keys() & ours.keys()
    tally[f"programs load on {version} from both"] += len(both)
    tally[f"only from clang on {version}"] += len(theirs) - len(both)
    tally[f"only from cfront on {version}"] += len(ours) - len(both)
    their_sum, our_sum = (sum(costs[name].steps for name in both) for costs in (theirs, ours))
    tally[f"clang steps on {version}"] += their_sum
    tally[f"cfront steps on {version}"] += our_sum
    mark = " (SLOWER)" if is_much_more(our_sum, their_sum) else ""
    excess = {name: ours[name].stack - theirs[name].stack for name in sorted(both)}
    tally[f"take more stack on {version}"] += sum(size > 0 for size in excess.values())
    tally[f"take less on {version}"] += sum(size < 0 for size in excess.values())
    mark += "".join(f", {name} +{size} of stack" for name, size in excess.items() if size > 0)
    return f"; {our_sum} steps on {version}, clang {their_sum}{mark}" if both else ""


def compare(program: Program, options: argparse.Namespace, kernels, tally: Counter) -> None:
    reference = options.clang_objects.resolve() / f"{program.name}.o"
    output = options.cfront_objects.resolve() / f"{program.name}.o"
    try:
        if not reference.exists():
            build(options.clang, program, reference)
    except CompileFailure as failure:
        print(f"skipped  {program.name}: clang fails: {failure}")
        tally["skipped"] += 1
        return
    try:
        messages = build(options.cfront, program, output)
    except CompileFailure as failure:
        print(f"FAILS    {program.name}: {failure}")
        tally["fail to compile"] += 1
        return
    clang, cfront = ObjectFacts(reference.read_bytes()), ObjectFacts(output.read_bytes())
    found = differences(clang, cfront)
    notes = f"{cfront.instructions} instructions, clang {clang.instructions}"
    if is_much_more(cfront.instructions, clang.instructions):
        notes += " (LONGER)"
        tally["much longer"] += 1
    for kernel in kernels:
        theirs, ours = kernel.kept_costs(clang, reference), kernel.costs(cfront)
        if lost := theirs.keys() - ours.keys():
            found[f"loading on {kernel.version}"] = kernel.refusal(cfront, min(lost))
        notes += count_costs(kernel.version, theirs, ours, tally)
    tally["differ" if found else "same"] += 1
    tally["clang instructions"] += clang.instructions
    tally["cfront instructions"] += cfront.instructions
    if cfront.relocations != clang.relocations:
        notes += f"; {cfront.relocations.total()} relocations, clang {clang.relocations.total()}"
    print(f"{'DIFFERS' if found else 'same':8} {program.name}: {notes}")
    if options.warnings:
        found["warnings"] = false_alarms(options.clang, program, messages)
    for topic, lines in found.items():
        for line in lines[: options.lines]:
            print(f"    {topic}: {line[:LINE_WIDTH]}")
        if len(lines) > options.lines:
            print(f"    {topic}: and {len(lines) - options.lines} more")


def parse_options(scratch: Path) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="compile_commands.json, or its folder")
    parser.add_argument("names", nargs="*", help="only programs whose names contain one of these")
    parser.add_argument(
        "--load",
        action="append",
        default=[],
        metavar="VERSION",
        help="also load each program under QEMU, and count its steps and stack: 6.1, 6.12, or "
        "that of another vmlinuz-VERSION.* beside those",
    )
    parser.add_argument("--warnings", action="store_true", help="show warnings that clang lacks")
    parser.add_argument("--lines", type=int, default=12, help="lines to show for each topic")
    parser.add_argument(
        "--clang-objects",
        type=Path,
        default=scratch / "clang",
        help="a folder that keeps clang's objects; those already there are reused",
    )
    parser.add_argument(
        "--cfront-objects", type=Path, default=scratch, help="a folder that keeps cfront's objects"
    )
    add_compiler_options(parser)
    return parser.parse_intermixed_args()


def main() -> int:
    tally: Counter[str] = Counter()
    with contextlib.ExitStack() as stack:
        options = parse_options(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        for folder in (options.clang_objects, options.cfront_objects):
            folder.mkdir(parents=True, exist_ok=True)
        kernels = [stack.enter_context(Verifier(version)) for version in options.load]
        programs = read_database(options.database, options.names)
        for program in programs:
            compare(program, options, kernels, tally)
            sys.stdout.flush()
    totals = {
        measure: (tally.pop(f"cfront {measure}", 0), tally.pop(f"clang {measure}", 0))
        for measure in ["instructions", *(f"steps on {version}" for version in options.load)]
    }
    print(f"\n{len(programs)} files:", ", ".join(f"{n} {text}" for text, n in tally.items()))
    for measure, (ours, theirs) in totals.items():
        if theirs:
            print(f"{measure}: cfront {ours}, clang {theirs} ({ours / theirs - 1:+.2%})")
    return 1 if tally["differ"] or tally["fail to compile"] or not tally["same"] else 0


if __name__ == "__main__":
    sys.exit(main())
