"""Run random CO-RE programs against changed layouts in the kernel, beside clang.

The host's C, compiled against each layout, says what is right. Every other ten programs are loaded
without CAP_PERFMON. The exit status is 1 if cfront breaks the contract of docs/attributes.md.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.contract import loaders, preludes, trial
from support.contract.batch import SIZE, Batch
from support.kernel import Kernel


def keep(folder: Path, batch: Batch, verdict: trial.Verdict) -> Path:
    """Writes the one program, with the outcome and the target's records in a comment."""
    program, layout = verdict.program, verdict.target.layout
    main, linked = program.files()
    conditions = (
        f"{' '.join(batch.flags)}, {'with' if batch.has_perfmon else 'without'} CAP_PERFMON"
    )
    notes = [str(verdict), conditions, program.targets[layout].definitions()]
    comment = "".join(f"// {line}\n" for note in notes for line in note.splitlines())
    (folder / "prelude.h").write_text(preludes.BPF)
    path = folder / f"{program.seed}-{layout}.c"
    path.write_text(f'{comment}#include "prelude.h"\n{preludes.SETTINGS}{main}')
    if linked:
        path.with_suffix(".linked.c").write_text(f'#include "prelude.h"\n{linked}')
    return path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to keep the programs that show a fault")
    parser.add_argument("--programs", type=int, default=3000, help=f"a multiple of {SIZE}")
    parser.add_argument("--seed", type=int, default=0, help=f"the first, a multiple of {SIZE}")
    parser.add_argument("--cilium", action="store_true", help="load with cilium/ebpf, not libbpf")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    tally: Counter[str] = Counter()
    with Kernel() as runner:
        loader = (loaders.Cilium if options.cilium else loaders.Libbpf)(runner.guest)
        for number in range(options.seed // SIZE, (options.seed + options.programs) // SIZE):
            batch = Batch(number)
            for verdict in trial.verdicts(batch, loader):
                tally[verdict.kind] += 1
                if verdict.kind in trial.FAULTS:
                    print(f"{keep(options.folder, batch, verdict)}: {verdict.kind}", flush=True)
    print(f"\n{options.programs} programs, each against each layout:")
    for kind, count in tally.most_common():
        print(f"{count:7}  {kind}")
    return 1 if any(tally[kind] for kind in trial.FAULTS) or not tally[trial.AGREED] else 0


if __name__ == "__main__":
    sys.exit(main())
