"""Mutate the C files in some folders, and look for faults and for disagreement with clang.

A fault is an exception, a compile that takes too long, IR that LLVM does not verify, or an abort.
"""

import argparse
import re
import signal
import sys
import traceback
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.c_mutation import clang_error, first_error, mutants

SECONDS_ALLOWED = 20
LARGEST_SEED = 6000


def too_slow(*_):
    raise TimeoutError


def outcome(source, flags):
    """cfront's first error, and the fault if there was one."""
    signal.alarm(SECONDS_ALLOWED)
    try:
        return first_error(source, flags), None
    except Exception as fault:
        frame = traceback.extract_tb(fault.__traceback__)[-1]
        detail = getattr(fault, "detail", "")
        return None, f"{Path(frame.filename).name}:{frame.lineno} {fault!r} {detail}"
    finally:
        signal.alarm(0)


def kind_of(text):
    """The message without the names and numbers in it."""
    return re.sub(r"'[^']*'|[%@!][\w.]+|\b\d+\b", "_", text)[:250]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--target", default="bpf")
    parser.add_argument("--flag", action="append", default=[], help="as in --flag=-O0")
    parser.add_argument("--no-clang", action="store_true", help="look for faults only")
    parser.add_argument("--keep", type=Path, help="a folder for one example of each finding")
    options = parser.parse_args()
    signal.signal(signal.SIGALRM, too_slow)

    flags = ["-target", options.target, "-g", "-Wall", "-Wextra", *options.flag]
    paths = sorted(path for folder in options.folders for path in folder.rglob("*.c"))
    texts = [path.read_text("latin-1") for path in paths]
    seeds = [text for text in texts if len(text) < LARGEST_SEED and "#include" not in text]
    seeds = [text for text in seeds if clang_error(text, flags) is None]
    findings = defaultdict(list)
    accepted = faults = differences = 0
    for source in mutants(seeds, options.count, options.seed):
        ours, fault = outcome(source, flags)
        accepted += ours is None and fault is None
        theirs = ours if options.no_clang else clang_error(source, flags)
        if fault is not None:
            faults += 1
            findings[f"fault: {kind_of(fault)}"].append((source, fault))
        elif (ours is None) != (theirs is None):
            differences += 1
            who, what = ("cfront", str(ours)) if ours else ("clang", theirs)
            findings[f"only {who} refuses: {kind_of(what)}"].append((source, what))

    for number, (kind, examples) in enumerate(sorted(findings.items())):
        source, detail = min(examples, key=lambda example: len(example[0]))
        print(f"{number}: {len(examples)} x {kind.partition(':')[0]}: {detail[:500]}")
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
            (options.keep / f"{number}.c").write_text(source)
    print(f"{options.count} mutants of {len(seeds)} programs: {accepted} accepted, {faults} faults")
    if not options.no_clang:
        print(f"accept or refuse agrees with clang on {1 - differences / options.count:.2%}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
