"""Run random CO-RE programs against changed layouts in the kernel, beside clang.

The host's C, compiled against each layout, says what is right. Odd seeds are loaded without
CAP_PERFMON. The exit status is 1 if cfront breaks the contract of docs/attributes.md.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.cilium import Cilium
from support.contract import trial
from support.contract.batch import SIZE, Batch
from support.kernel import Kernel

import cfront

NOT_COMPILED = "does not compile"


def keep(folder: Path, batch: Batch, verdict: trial.Verdict) -> Path:
    """Writes the one program, with the target's records and the outcome in a comment."""
    main, *linked = batch.sources([verdict.program])
    path = folder / f"{batch.seed}-{verdict.program.name}-{verdict.layout}.c"
    notes = [verdict.kind, " ".join(batch.flags), batch.definitions(verdict.layout), verdict.detail]
    comment = "".join(f"// {line}\n" for note in notes for line in note.splitlines())
    path.write_text(main + comment)
    for text in linked:
        path.with_suffix(".linked.c").write_text(text)
    return path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to keep the programs that show a fault")
    parser.add_argument("--programs", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0, help=f"the first; each has {SIZE} programs")
    parser.add_argument("--cilium", action="store_true", help="load with cilium/ebpf, not libbpf")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    tally: Counter[str] = Counter()
    with Kernel() as runner, tempfile.TemporaryDirectory() as scratch:
        other = options.cilium and trial.through_cilium(Cilium(runner.guest))
        layouts = trial.CILIUM_LAYOUTS if other else trial.LAYOUTS
        for seed in range(options.seed, options.seed + options.programs // SIZE):
            batch = Batch(seed, Path(scratch))
            load = other or trial.through_libbpf(runner, perfmon=seed % 2 == 0)
            try:
                for verdict in trial.verdicts(batch, load, layouts):
                    tally[verdict.kind] += 1
                    if verdict.kind in (*trial.FAULTS, trial.OUTGROWN):
                        print(f"{keep(options.folder, batch, verdict)}: {verdict.kind}", flush=True)
            except cfront.CompileError as error:
                tally[NOT_COMPILED] += 1
                (options.folder / f"{seed}.c").write_text(batch.sources()[0])
                print(f"{options.folder / f'{seed}.c'}: {error}")
    print(f"\n{options.programs} programs, each against each layout:")
    for kind, count in tally.most_common():
        print(f"{count:7}  {kind}")
    return 1 if any(tally[kind] for kind in (*trial.FAULTS, NOT_COMPILED)) else 0


if __name__ == "__main__":
    sys.exit(main())
