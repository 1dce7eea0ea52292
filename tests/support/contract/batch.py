"""Programs that share an object, with the values that they should return."""

import ctypes
import random
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import cfront
from support.contract import preludes
from support.contract.loaders import Job
from support.contract.programs import ENTRY, MEMORY, Program, renamed
from support.contract.records import LAYOUTS
from support.tools import output_of

SIZE = 10


@dataclass(frozen=True)
class Target:
    """A kernel with one layout of every program's records."""

    layout: str
    btf: bytes
    memories: dict[Program, bytes]  # the records that each is given
    values: dict[Program, int]

    def job(self, elf, programs):
        variables = {renamed(MEMORY, each.seed): self.memories[each] for each in programs}
        variables["has_optional"] = struct.pack("<i", _has_optional(self.layout))
        packets = {renamed(ENTRY, each.seed): self.memories[each] for each in programs}
        return Job(elf, self.btf, variables, packets)


class Batch:
    """The programs with the seeds from `SIZE * number` on. Odd batches lack CAP_PERFMON."""

    def __init__(self, number):
        rng = random.Random(f"batch {number}")
        self.flags = [f"-mcpu={rng.choice(['v1', 'v2', 'v3', 'v3', 'v4'])}"]
        self.has_perfmon, self.is_linked = number % 2 == 0, rng.random() < 0.3
        seeds = range(SIZE * number, SIZE * (number + 1))
        self.programs = [Program(seed, self.has_perfmon, self.is_linked) for seed in seeds]

    def build(self, compiler, programs):
        """`compiler` gives an object for a text and flags."""
        objects = [compiler(text, "-w", *self.flags) for text in sources(programs)]
        return _link(*objects) if len(objects) > 1 else objects[0]

    def targets(self, layouts=LAYOUTS):
        """Runs the model: the programs, compiled for this machine against each layout."""
        model = self._model(layouts)
        for layout in layouts:
            memories, values, types = {}, {}, ""
            for each in self.programs:
                suffix = f"{each.seed}_{layout}"
                memory = ctypes.create_string_buffer(b"\x05" * preludes.MEMORY_BYTES)
                model[renamed("fill_0", suffix)](memory)
                memories[each] = memory.raw[: preludes.MEMORY_BYTES]
                packet = ctypes.create_string_buffer(memory.raw)
                values[each] = model[renamed(ENTRY, suffix)](packet, memory) % 2**32
                kept = "struct outer kept_1; struct list kept_2; inner_0 kept_3;"
                types += renamed(each.targets[layout].definitions() + kept, each.seed)
            yield Target(layout, cfront.compile(types).object, memories, values)

    def _model(self, layouts):
        text = preludes.HOST
        for layout in layouts:
            text += preludes.host_settings(_has_optional(layout))
            text += "".join(renamed(p.model(layout), f"{p.seed}_{layout}") for p in self.programs)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.so")
            build = ["gcc", "-w", "-pipe", "-shared", "-fPIC", "-nostdlib", "-Wl,-Bsymbolic"]
            subprocess.run([*build, "-o", path, "-x", "c", "-"], input=text.encode(), check=True)
            return ctypes.CDLL(path)


def sources(programs):
    """The main file, then the one to link to it if there is one."""
    main, linked = ("".join(renamed(p.files()[n], p.seed) for p in programs) for n in (0, 1))
    return [preludes.BPF + preludes.SETTINGS + main, *([preludes.BPF + linked] if linked else [])]


def _has_optional(layout):
    return layout != "removed"


def _link(*objects):
    with tempfile.TemporaryDirectory() as folder:
        output, *paths = (Path(folder, f"{number}.o") for number in range(len(objects) + 1))
        for path, data in zip(paths, objects, strict=True):
            path.write_bytes(data)
        output_of("bpftool", "gen", "object", output, *paths)
        return output.read_bytes()
