"""Time each view of `cfront inspect` beside the tool that people would otherwise use."""

import argparse
import sys
from functools import partial
from pathlib import Path

from database import add_compiler_options
from measure import median_seconds, run

BPFTOOL = ["bpftool", "btf", "dump", "file"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("object", help="a BPF object built with -g")
    parser.add_argument("kernel", help="a kernel as an ELF file with BTF")
    parser.add_argument("--repeats", type=int, default=5)
    add_compiler_options(parser)
    options = parser.parse_args()
    small, kernel = options.object, options.kernel
    rows = [
        ("object", [small], ["llvm-readelf-22", "--sections", "--symbols", small]),
        ("object", ["--btf", small], [*BPFTOOL, small]),
        ("object", ["--core", small], ["llvm-objdump-22", "-dr", small]),
        ("object", ["--notes", small], ["llvm-readelf-22", "--notes", small]),
        ("object", ["--signatures", small], ["llvm-dwarfdump-22", "--debug-info", small]),
        ("object", ["--diff", small, small], None),
        ("kernel", [kernel], ["llvm-readelf-22", "--sections", "--symbols", kernel]),
        ("kernel", ["--btf", kernel], [*BPFTOOL, kernel]),
        ("kernel", ["--btf", "--json", kernel], [*BPFTOOL, kernel, "--json"]),
        ("kernel", ["--notes", kernel], ["llvm-readelf-22", "--notes", kernel]),
        ("kernel", ["--diff", kernel, kernel], None),
    ]
    print("| Input | View | cfront | Beside it |\n|---|---|---|---|")
    for label, arguments, other in rows:
        commands = [[*options.cfront, "inspect", *arguments], *([other] if other else [])]
        actions = [partial(run, command, Path.cwd()) for command in commands]
        ours, *theirs = (f"{1000 * s:.0f} ms" for s in median_seconds(options.repeats, *actions))
        view = " ".join(argument for argument in arguments if argument.startswith("--"))
        beside = f"{other[0]}: {theirs[0]}" if other else ""
        print(f"| {label} | {f'`{view}`' if view else 'summary'} | {ours} | {beside} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
