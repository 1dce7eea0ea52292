"""csmith's random programs as BPF objects, run in a kernel with the host's C as the model.

The verifier refuses most of what csmith writes, so each program is adapted, for both builds:
loops get a `may_goto`, variable indices are clamped, and global pointers become locals, since a
pointer does not survive being stored in a map.
"""

import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from support.kernel import Kernel, Run

INCLUDE = Path("/usr/include/csmith")
SETTINGS = [[level, f"-mcpu=v{cpu}"] for cpu in (1, 2, 3, 4) for level in ("-O0", "-O2")]

_FITTING = (
    "--concise --no-argc --no-return-structs --no-return-unions --no-arg-structs --no-arg-unions "
    "--max-block-depth 3 --max-array-dim 2 --max-struct-fields 6"
)
_KINDS = ("--no-pointers --max-funcs 3", "--max-funcs 1 --no-unions --no-packed-struct")
# By level: more options, and the length of the functions' text. A shorter one tests little, and a
# longer one seldom fits the stack, least of all where each temporary has a slot.
_SIZES = {
    "-O0": (
        "--max-expr-complexity 3 --max-array-len-per-dim 3 --max-block-size 3",
        range(400, 1800),
    ),
    "-O2": ("--max-expr-complexity 5 --max-array-len-per-dim 4", range(1000, 8000)),
}
_MOST_LOOPS = 3  # the verifier walks each turn of each

_PRELUDE = r"""
#include <limits.h>
#include <stdint.h>
#define STATIC static
#define UNDEFINED(value) (value)
#define FUNC_NAME(name) (safe_##name)
#define LOG_INDEX
#define LOG_EXEC
#define UNSAFE_FLOAT
#include "safe_math.h"

uint64_t checksum;
#define transparent_crc(value, ...) (checksum = (checksum ^ (uint64_t)(value)) * 1099511628211 + 1)
#define platform_main_begin()
#define crc32_gentab()
#ifdef __bpf__
#define main(void) __attribute__((section("syscall"))) program(void *context)
#define platform_main_end(...)
#define COUNT_TURN ({ \
    __label__ spent; \
    asm goto("may_goto %l0" :::: spent); \
    if (0) spent: return 0; \
})
static uint64_t clamped(uint64_t index, uint64_t last)
{
    asm("if %0 > %1 goto +1; goto +1; %0 = 0" : "+r"(index) : "r"(last));
    return index;
}
#else
int printf(const char *, ...);
void exit(int);
static int turns;
#define platform_main_end(...) printf("%lu", checksum)
#define COUNT_TURN (++turns < 1000 || (exit(0), 0))
#define clamped(index, last) (index)
#endif
#define for(...) for (__VA_ARGS__) if (COUNT_TURN, 0); else
"""


@dataclass(frozen=True)
class Outcome:
    """`verdict` is same, wrong, crashed, refused (by the compiler) or unloadable."""

    verdict: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.verdict} {self.detail}".strip()


def program(seed: int, level: str, scratch: Path) -> tuple[str, int] | None:
    """The text and its checksum; None if it is too small or too large, or runs for too long."""
    options, lengths = _SIZES[level]
    command = f"csmith --seed {seed} {_FITTING} {_KINDS[seed % 2]} {options}"
    done = subprocess.run(command.split(), cwd=scratch, text=True, capture_output=True)
    if done.returncode < 0:  # csmith sometimes trips on its own options
        return None
    written = done.stdout
    functions = written[written.index("func_1(void)\n") : written.index("int main")]
    loops = functions.count("for (g_") + functions.count("for (l_") + functions.count("for (p_")
    if len(" ".join(functions.split())) not in lengths or loops > _MOST_LOOPS:
        return None
    text = _PRELUDE + _adapted(written)
    executable = scratch / "model"
    build = ["gcc", "-w", "-I", INCLUDE, "-x", "c", "-", "-o", executable]
    if subprocess.run(build, input=text, text=True, capture_output=True).returncode:
        return None  # csmith sometimes leaves out a struct that it uses
    printed = subprocess.check_output([executable], timeout=60)
    return (text, int(printed)) if printed else None


def _adapted(text: str) -> str:
    text = text.replace('#include "csmith.h"', "").replace("goto ", "if (COUNT_TURN, 1) goto ")
    text = re.sub(r"(?m)^ *if \(print_hash_value\).*", "", text)
    global_pointer = re.compile(r"(?m)^static ([^=(]*\*[^=(]*\bg_\d+.*\n)")
    pointers = "".join(global_pointer.findall(text))
    text = global_pointer.sub("", text)
    text = re.sub(r"func_1\(void\)\n\{", lambda head: f"{head[0]}\n{pointers}", text)
    # Otherwise the optimiser knows each initial value, and works the whole program out.
    text = re.sub(r"(?m)^static (?=[^=(]*\bg_\d+)", "", text)
    counts: dict[str, list[str]] = {}

    def clamp(use: re.Match[str]) -> str:
        indices = re.findall(r"\[(.*?)\]", use[2])
        declared = counts.setdefault(use[1], indices)
        if len(indices) != len(declared):  # an index holds an array's element
            return use[0]
        return use[1] + "".join(
            f"[{index}]" if index.isdigit() else f"[clamped({index}, {count} - 1)]"
            for index, count in zip(indices, declared, strict=True)
        )

    return re.sub(r'(?<!")\b([gl]_\w+)((?:\[[^][]*\])+)', clamp, text)


def outcome(
    kernel: Kernel, compiler: Sequence[str], flags: list[str], source: Path, checksum: int
) -> Outcome:
    command = [*compiler, "-target", "bpf", "-ffreestanding", "-w", "-g", *flags, "-I", INCLUDE]
    done = subprocess.run([*command, "-c", source, "-o", "-"], capture_output=True)
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()
        message = next((line for line in lines if "error:" in line), "")
        is_located = done.returncode == 1 and "internal error" not in message
        return Outcome("refused" if is_located else "crashed", message.partition("error: ")[2])
    result = kernel.load(done.stdout, runs=[Run("program")])
    if not result.loaded:
        lines = re.split(r"\n(?:verification time|processed) ", result.log)[0].splitlines()
        return Outcome("unloadable", lines[-1])
    found = int.from_bytes(result.globals["checksum"], sys.byteorder)
    return Outcome("same") if found == checksum else Outcome("wrong", f"{found}, not {checksum}")
