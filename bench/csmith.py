"""Compare the checksums that csmith's random programs print when built by cfront and by clang.

The folder keeps each seed's program and clang's checksum for later runs. A program that does not
end within a second under clang is passed over, and does not count.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from database import add_compiler_options
from host_run import Failure, run_through_ir


def reference_output(seed: int, source: Path, options: argparse.Namespace, scratch: Path) -> bytes:
    """What clang's build prints, or nothing if the program is unusable."""
    expected = source.with_suffix(".c.expected")
    if not expected.exists():
        source.write_bytes(subprocess.check_output(["csmith", "--seed", str(seed)], cwd=scratch))
        try:
            _, output = run_through_ir(
                options.clang, options.clang, source, options.flags, scratch, limit=1
            )
        except Failure as failure:
            if failure.stage != "timed out":
                sys.exit(f"clang cannot build {source}: {failure}")
            output = b""
        expected.write_bytes(output)
    return expected.read_bytes()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=500, help="programs to compare (default: 500)")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--include", default="/usr/include/csmith", help="where csmith.h is")
    add_compiler_options(parser)
    options = parser.parse_args()
    options.flags = ["-I", options.include]
    options.folder.mkdir(parents=True, exist_ok=True)
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for seed in itertools.count(options.first_seed):
            if tally.total() >= options.count:
                break
            source = options.folder / f"{seed}.c"
            if not (expected := reference_output(seed, source, options, scratch)):
                continue
            try:
                _, output = run_through_ir(
                    options.cfront, options.clang, source, options.flags, scratch, limit=20
                )
                if output != expected:
                    raise Failure("wrong", f"{output[:40]!r}, clang {expected!r}")
                tally["same"] += 1
            except Failure as failure:
                tally[failure.stage] += 1
                print(f"{failure.stage:9} {source}: {failure}", flush=True)
    print(f"{tally.total()} programs:", ", ".join(f"{n} {text}" for text, n in tally.items()))
    return 0 if tally.keys() == {"same"} else 1


if __name__ == "__main__":
    sys.exit(main())
