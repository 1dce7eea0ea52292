"""Run csmith's random programs as BPF objects in a QEMU guest, and compare their checksums with
those of the host's gcc.

The programs take turns at -O0 and -O2 and at -mcpu=v1 to v4. Only one that ran counts. Where
cfront or the kernel refuses one, clang gets it too, and it is a fault if clang's object gives the
checksum. The folder keeps each program that showed a fault.

With --ir, csmith's unrestricted programs run on the host from x86_64 IR, with clang as the model.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from database import add_compiler_options
from host_run import Failure, run_through_ir

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from support import csmith
from support.kernel import Kernel, find_image

import cfront

PATIENCE_SECONDS = 90  # also for the boot, on a busy machine


class Trials:
    """A guest that is replaced when the verifier keeps it busy for too long."""

    def __init__(self) -> None:
        self._kernel: Kernel | None = None

    def outcome(self, *trial) -> csmith.Outcome:
        self._kernel = self._kernel or Kernel(cfront.Guest(find_image(), timeout=PATIENCE_SECONDS))
        try:
            return csmith.outcome(self._kernel, *trial)
        except cfront.BpfError as error:
            self.close()
            return csmith.Outcome("unloadable", str(error).splitlines()[0])

    def close(self) -> None:
        if self._kernel is not None:
            self._kernel.guest.close()
            self._kernel = None


def in_the_kernel(options: argparse.Namespace, scratch: Path) -> bool:
    tallies: dict[str, Counter[str]] = {" ".join(flags): Counter() for flags in csmith.SETTINGS}
    ran: Counter[str] = Counter()
    source = scratch / "program.c"
    is_sound = True
    with closing(Trials()) as trials, suppress(KeyboardInterrupt):
        for seed in itertools.count(options.first_seed):
            if ran.total() >= options.count:
                break
            setting = min(tallies, key=ran.__getitem__)
            if not (made := csmith.program(seed, setting.split()[0], scratch)):
                continue
            text, checksum = made
            source.write_text(text)
            ours = trials.outcome(options.cfront, setting.split(), source, checksum)
            verdict = ours.verdict
            ran[setting] += verdict in ("same", "wrong")
            if verdict != "same":
                theirs = trials.outcome(options.clang, setting.split(), source, checksum)
                if verdict in ("refused", "unloadable") and theirs.verdict != "same":
                    verdict = "beyond both"
                else:
                    is_sound = False
                    kept = options.folder / f"{seed}.c"
                    kept.write_text(f"/* {setting}: checksum is {checksum} */\n{text}")
                if verdict != "beyond both" or options.verbose:
                    print(f"{seed} {setting}: {ours} (clang: {theirs})", flush=True)
            tallies[setting][verdict] += 1
            if options.verbose and verdict == "same" and ran.total() % 50 == 0:
                print(f"{ran.total()} have run", flush=True)
    for name, tally in [*tallies.items(), ("in all", sum(tallies.values(), Counter()))]:
        print(f"{name:13}", _summary(tally))
    return is_sound and ran.total() >= options.count


def _summary(tally: Counter[str]) -> str:
    counts = ", ".join(f"{count} {verdict}" for verdict, count in tally.most_common())
    return f"{tally.total()} programs: {counts}"


def reference_output(seed: int, source: Path, options: argparse.Namespace, scratch: Path) -> bytes:
    """What clang's build prints, or nothing if it does not end within a second."""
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


def from_ir(options: argparse.Namespace, scratch: Path) -> bool:
    """The folder keeps each program and clang's checksum for later runs."""
    tally: Counter[str] = Counter()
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
    print(_summary(tally))
    return tally.keys() == {"same"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=1000, help="programs to run (default: 1000)")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--ir", action="store_true", help="run on the host, from x86_64 IR")
    parser.add_argument("--verbose", action="store_true", help="say why each program was refused")
    add_compiler_options(parser)
    options = parser.parse_args()
    options.flags = ["-I", str(csmith.INCLUDE)]
    options.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        return 0 if (from_ir if options.ir else in_the_kernel)(options, Path(scratch)) else 1


if __name__ == "__main__":
    sys.exit(main())
