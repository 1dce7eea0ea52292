"""The machines that cfront compiles for. All of them are LP64."""

from __future__ import annotations

from typing import Final


class Target:
    def __init__(self, name: str, triple: str, data_layout: str) -> None:
        self.name: Final = name
        self.triple: Final = triple
        self.data_layout: Final = data_layout
        self.is_bpf: Final = name.startswith("bpf")
        self.big_endian: Final = data_layout.startswith("E")
        # What a bare `__attribute__((aligned))` asks for.
        self.default_alignment: Final = 16

    def __repr__(self) -> str:
        return f"<Target {self.name}>"


_BPF_LAYOUT: Final = "-m:e-p:64:64-i64:64-i128:128-n32:64-S128"

BPFEL: Final = Target("bpfel", "bpfel", "e" + _BPF_LAYOUT)
BPFEB: Final = Target("bpfeb", "bpfeb", "E" + _BPF_LAYOUT)
X86_64: Final = Target(
    "x86_64",
    "x86_64-pc-linux-gnu",
    "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
)
