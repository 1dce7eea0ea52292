"""Programs that share their records and an object, with the values that they should return."""

import ctypes
import random
import subprocess
from dataclasses import dataclass

import cfront
from support.contract import programs
from support.contract.programs import MEMORY_BYTES, RECORDS_IN_MEMORY, Program
from support.contract.records import LAYOUTS, Records
from support.tools import clang_object, output_of

SIZE = 10
RELOCATABLE = "__attribute__((preserve_access_index))"
_IS_NEW = "INLINE int is_new(void) { return EXISTS(((struct outer *)0)->g); }\n"


@dataclass(frozen=True)
class Target:
    layout: str
    btf: bytes
    memory: bytes  # the records that each program is given
    values: dict[str, int]  # by program
    has_optional: bool
    has_grown: bool  # whether either record is larger than the programs' own


class Batch:
    def __init__(self, seed, folder):
        self.seed, self._folder = seed, folder
        rng = random.Random(seed)
        self._records = Records.random(rng)
        self.flags = [f"-mcpu={rng.choice(['v1', 'v2', 'v3', 'v3', 'v4'])}"]
        is_linked = rng.random() < 0.2
        self.programs = [Program(f"p{n}", self._records, rng, is_linked) for n in range(SIZE)]
        self._changed = {layout: self._records.changed(layout, rng) for layout in LAYOUTS}

    def definitions(self, layout):
        return self._changed[layout].definitions()

    def sources(self, chosen=None):
        """The main file, then the one to link to it if there is one."""
        chosen = chosen or self.programs
        head = programs.BPF_PRELUDE + self._records.definitions(RELOCATABLE) + programs.SHARED
        main = f"""{head}{_IS_NEW}
char terms[] SEC("license") = "GPL";
const volatile int has_optional = 1, one = 1;
long memory[{SIZE}][MEMORY_BYTES / 8] = {{{{1}}}};
#define MEMORY(name) (void *)memory[#name[1] - '0']
"""
        linked = "".join(program.linked for program in chosen)
        return [main + "".join(p.text for p in chosen), *([head + linked] if linked else [])]

    def cfront_object(self, chosen=None):
        sources = self.sources(chosen)
        return self._link([cfront.compile(text, flags=self.flags).object for text in sources])

    def clang_object(self, chosen=None):
        """None where clang's back end gives up, as it does on some bit-fields."""
        try:
            objects = [clang_object(text, "-w", *self.flags) for text in self.sources(chosen)]
        except AssertionError as failure:
            if "error in backend" not in str(failure):
                raise
            return None
        return self._link(objects)

    def _link(self, objects):
        if len(objects) == 1:
            return objects[0]
        paths = [self._folder / f"{number}.o" for number in range(3)]
        for path, data in zip(paths[1:], objects, strict=True):
            path.write_bytes(data)
        output_of("bpftool", "gen", "object", *paths)
        return paths[0].read_bytes()

    def targets(self):
        """Runs the model: the programs, compiled for this machine against each layout."""
        same_sizes = None
        for layout, records in self._changed.items():
            model = self._model(layout, records)
            memory = ctypes.create_string_buffer(b"\x05" * MEMORY_BYTES, MEMORY_BYTES)
            model.fill(memory)
            values = {
                p.name: model[p.name](ctypes.create_string_buffer(memory.raw), memory)
                for p in self.programs
            }
            sizes = list((ctypes.c_int * 2).in_dll(model, "sizes"))
            same_sizes = same_sizes or sizes
            has_grown = any(size > own for size, own in zip(sizes, same_sizes, strict=True))
            btf = cfront.compile(records.definitions() + "struct outer kept;").object
            yield Target(layout, btf, memory.raw, values, layout != "removed", has_grown)

    def _model(self, layout, records):
        has_optional = layout != "removed"
        fill = "".join(
            f"p[{index}].{leaf.path} = {_initial_value(index, number, leaf.member)};"
            for index in range(RECORDS_IN_MEMORY)
            for number, leaf in enumerate(records.leaves("outer"))
        )
        text = f"""{programs.HOST_PRELUDE}{records.definitions()}{programs.SHARED}
#define IF_PRESENT(...) {"__VA_ARGS__" if has_optional else ""}
#define MEMORY(name) context
_Static_assert({RECORDS_IN_MEMORY} * sizeof(struct outer) <= MEMORY_BYTES, "");
const int has_optional = {has_optional:d}, one = 1;
int sizes[] = {{sizeof(struct inner), sizeof(struct outer)}};
{_IS_NEW}
void fill(struct outer *p) {{ {fill} }}
{"".join(program.text + program.linked for program in self.programs)}"""
        path = self._folder / f"model-{self.seed}-{layout}.so"
        build = ["gcc", "-w", "-shared", "-fPIC", "-nostdlib", "-Wl,-Bsymbolic", "-o", path]
        subprocess.run([*build, "-x", "c", "-"], input=text.encode(), check=True)
        model = ctypes.CDLL(path)
        path.unlink()
        return model


def _initial_value(index, number, member):
    return (index * 37 + number * 11) % (7 if member.bits else 99) + 1
