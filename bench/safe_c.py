"""Load random programs that are safe as written, and compare their values with -O0's.

Each batch takes the next -mcpu. Linux 6.12 runs all of them, and 6.1 those below v4. The exit
status is 1 if a program returns another value, or is refused although it loads at -O0.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.kernel import NEW, OLD, Kernel, find_image
from support.safe_c.trial import SIZE, Batch, faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to keep the programs that show a fault")
    parser.add_argument("--programs", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0, help=f"the first; each has {SIZE} programs")
    parser.add_argument("--flag", action="append", default=[], help="for the optimised build")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    tally: Counter[str] = Counter()
    with Kernel(find_image(NEW)) as new, Kernel(find_image(OLD)) as old:
        for seed in range(options.seed, options.seed + options.programs // SIZE):
            batch = Batch(seed)
            expected = batch.run(new, batch.oracle())
            elf = batch.optimized(*options.flag)
            for version, kernel in [(NEW, new), (OLD, old)][: 1 if batch.cpu == "v4" else 2]:
                outcome = batch.run(kernel, elf)
                found = faults(expected, outcome)
                excused = [n for n in outcome.refusals if not batch.loads_literally(kernel, n)]
                tally[f"tried on {version}"] += SIZE
                tally[f"faults on {version}"] += len(found) - len(excused)
                tally[f"refused on {version}, also at -O0"] += len(excused)
                for program in [each for each in batch.programs if each.name in found]:
                    notes = [f"-mcpu={batch.cpu}", *found[program.name].splitlines()]
                    path = options.folder / f"{program.name}-{version}.c"
                    path.write_text(batch.source([program]) + "".join(f"// {n}\n" for n in notes))
                    print(path, *notes[:2], "also at -O0" * (program.name in excused), flush=True)
    print(", ".join(f"{count} {text}" for text, count in tally.items()))
    return int(any(count for text, count in tally.items() if text.startswith("faults")))


if __name__ == "__main__":
    sys.exit(main())
