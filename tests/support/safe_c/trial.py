"""Builds a batch of programs with and without optimisation, and compares them in the kernel."""

import random
import re
import struct
from dataclasses import dataclass

import cfront
from support.kernel import Kernel, Run
from support.safe_c.programs import Program, source

SIZE = 25
CPUS = ["v1", "v2", "v3", "v4"]
_INPUT_SETS = 8


@dataclass
class Outcome:
    values: dict[str, list[int]]  # of the programs that load
    refusals: dict[str, str]  # the log of each of the others


class Batch:
    """Its seed decides the programs, the -mcpu, and whether the context is relocatable."""

    def __init__(self, seed: int) -> None:
        self.programs = [Program(seed * SIZE + index) for index in range(SIZE)]
        self.cpu = CPUS[seed % 4]
        self.relocatable = seed % 3 == 2
        rng = random.Random(seed)
        self._inputs = [_random_input(rng) for _ in range(_INPUT_SETS)]

    def source(self, programs: list[Program] | None = None) -> str:
        return source(programs or self.programs, self.relocatable)

    def oracle(self) -> bytes:
        return cfront.compile(self.source(), flags=["-O0", "-DORACLE", "-w"]).object

    def loads_literally(self, kernel: Kernel, name: str) -> bool:
        """Whether the kernel accepts a statement-by-statement translation of one program."""
        text = self.source([each for each in self.programs if each.name == name])
        elf = cfront.compile(text, flags=["-O0", f"-mcpu={self.cpu}", "-w"]).object
        return kernel.load(elf, only=name).loaded

    def optimized(self, *flags: str) -> bytes:
        return cfront.compile(self.source(), flags=[f"-mcpu={self.cpu}", "-w", *flags]).object

    def run(self, kernel: Kernel, elf: bytes, loads_only: bool = False) -> Outcome:
        names = [program.name for program in self.programs]
        refusals = {}
        loaded = None
        while loaded is None:
            try:
                loaded = kernel.guest.load(elf, programs=["prepare", *names])
            except cfront.LoadError as refusal:
                name = re.search(r"prog '(p\d+)': (BPF program load failed|failed)", refusal.log)[1]
                refusals[name] = refusal.log
                names.remove(name)
        inputs = [] if loads_only else self._inputs
        runs = [Run(name, *each) for each in inputs for name in ["prepare", *names]]
        with loaded:
            results = list(loaded.run_all((run.program, run.data, run.context) for run in runs))
        values = {name: [] for name in names}
        for run, result in zip(runs, results, strict=True):
            values.get(run.program, []).append(result.value)
        return Outcome(values, refusals)


def faults(expected: Outcome, found: Outcome) -> dict[str, str]:
    """What is wrong, by program."""
    wrong = {
        name: f"returns {values}, unoptimised {expected.values[name]}"
        for name, values in found.values.items()
        if name in expected.values and values != expected.values[name]
    }
    unchecked = {name: f"the oracle is refused:\n{log}" for name, log in expected.refusals.items()}
    return unchecked | wrong | {name: f"refused:\n{log}" for name, log in found.refusals.items()}


def _random_input(rng: random.Random) -> tuple[bytes, bytes]:
    """A packet that holds `in` and the tables, and a context."""

    def number() -> int:
        small = rng.choice([rng.randrange(6), rng.randrange(18), rng.randrange(110)])
        high = rng.choice([0] * 8 + [1 << 8, 1 << 16, 1 << 32, -8, rng.getrandbits(64)])
        return (small + high) % 2**64

    packet = bytes(14) + struct.pack("<8Q", *[number() for _ in range(8)]) + rng.randbytes(160)
    mark, priority, *control = [number() % 2**32 for _ in range(7)]
    return packet, struct.pack("<8xI20xI12x5I", mark, priority, *control)
