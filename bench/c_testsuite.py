"""Run each NAME.c of a folder from cfront's x86_64 IR, and compare its output with NAME.c.expected.

That is the layout of c-testsuite's tests/single-exec. The exit status is 1 unless every program
either passes or is refused with a located error.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from database import add_compiler_options
from host_run import Failure, run_through_ir


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only files whose names contain one of these")
    add_compiler_options(parser)
    options = parser.parse_intermixed_args()
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for source in sorted(options.folder.glob("*.c")):
            if options.names and not any(name in source.name for name in options.names):
                continue
            try:
                status, output = run_through_ir(
                    options.cfront, options.clang, source, [], Path(scratch), limit=20
                )
                if (status, output) != (0, source.with_suffix(".c.expected").read_bytes()):
                    raise Failure("wrong", f"exit status {status}, output {output[:60]!r}")
                tally["passed"] += 1
            except Failure as failure:
                tally[failure.stage] += 1
                print(f"{failure.stage:9} {source.name}: {failure}", flush=True)
    print(f"{tally.total()} programs:", ", ".join(f"{n} {text}" for text, n in tally.items()))
    return 0 if tally["passed"] and tally.keys() <= {"passed", "refused"} else 1


if __name__ == "__main__":
    sys.exit(main())
