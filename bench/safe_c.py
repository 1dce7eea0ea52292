"""Load random programs that are safe as written, and compare their values with -O0's.

Each batch takes the next -mcpu that the kernel has. The exit status is 1 if a program returns
another value, or is refused although it loads at -O0.
"""

import argparse
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.kernel import NEW, OLD, Kernel, find_image
from support.safe_c.trial import SIZE, Batch, Outcome, faults

EXCUSED = "refused, also at -O0"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to keep the programs that show a fault")
    parser.add_argument("--programs", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0, help=f"the first; each has {SIZE} programs")
    parser.add_argument("--kernel", choices=[NEW, OLD], default=NEW)
    parser.add_argument("--loads-only", action="store_true", help="do not run them; much quicker")
    parser.add_argument("--flag", action="append", default=[], help="for the optimised build")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    options.folder.mkdir(parents=True, exist_ok=True)
    tally: Counter[str] = Counter()
    with ExitStack() as stack:
        kernel = newest = stack.enter_context(Kernel(find_image(options.kernel)))
        if options.kernel != NEW and not options.loads_only:
            newest = stack.enter_context(Kernel(find_image(NEW)))
        for seed in range(options.seed, options.seed + options.programs // SIZE):
            batch = Batch(seed)
            batch.cpu = min(batch.cpu, "v3") if options.kernel == OLD else batch.cpu
            expected = Outcome({}, {}) if options.loads_only else batch.run(newest, batch.oracle())
            outcome = batch.run(kernel, batch.optimized(*options.flag), options.loads_only)
            found = faults(expected, outcome)
            for program in [each for each in batch.programs if each.name in found]:
                name = program.name
                kind = "with no oracle" if name in expected.refusals else "wrong"
                kind = "refused" if name in outcome.refusals else kind
                if name in outcome.refusals and not batch.loads_literally(kernel, name):
                    kind = EXCUSED
                tally[kind] += 1
                notes = [f"-mcpu={batch.cpu}", *found[name].splitlines()[-60:]]
                path = options.folder / f"{name}.c"
                path.write_text(batch.source([program]) + "".join(f"// {n}\n" for n in notes))
                print(path, notes[0], kind, flush=True)
    print(f"{options.programs} programs", *[f"{n} {kind}" for kind, n in tally.items()], sep="; ")
    return int(bool(tally.keys() - {EXCUSED}))


if __name__ == "__main__":
    sys.exit(main())
