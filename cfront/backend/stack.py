"""Explains a frame that is over the stack limit, from LLVM's remarks on frame layout."""

from __future__ import annotations

import re
from typing import Final

from cfront.backend import messages
from cfront.backend.places import Places
from cfront.basic.diagnostics import Diagnostics
from cfront.basic.source import NOWHERE

# With these, LLVM describes every frame instead of stopping at the first large one.
LAYOUT_ARGUMENTS: Final = (
    "-bpf-stack-size=2147483647",
    "-pass-remarks-analysis=stack-frame-layout",
)

_SLOTS_SHOWN: Final = 4
_FRAME: Final = r"^Function: (.*)((?:\n(?:Offset: |    ).*)*)"
_SLOT: Final = r"\nOffset: \[SP-(\d+)\], Type: (\w+).*Size: (\d+)((?:\n    .*)*)"
_VARIABLE: Final = r"\n    (.*?) @ (.*):(\d+)"


class _Slot:
    """Variables whose lives do not overlap may share one."""

    def __init__(self, depth: str, kind: str, size: str, variables: str) -> None:
        self.depth: Final = int(depth)
        self.is_spill: Final = kind == "Spill"
        self.size: Final = int(size)
        found = re.findall(_VARIABLE, variables)
        self.variables: Final = {name: (file, int(line)) for name, file, line in found}

    def describe(self) -> str:
        names = " and ".join(f"'{name}'" for name in self.variables) or "an unnamed value"
        return f"{names} ({self.size} bytes{', shared' if len(self.variables) > 1 else ''})"


def report_large_frames(log: str, limit: int, places: Places, diagnostics: Diagnostics) -> None:
    for function, layout in re.findall(_FRAME, log, re.MULTILINE):
        slots = [_Slot(*fields) for fields in re.findall(_SLOT, layout)]
        if any(slot.depth > limit for slot in slots):
            _report(function, slots, limit, places, diagnostics)


def _report(
    function: str, slots: list[_Slot], limit: int, places: Places, diagnostics: Diagnostics
) -> None:
    values = [slot for slot in slots if not slot.is_spill]
    largest = sorted(values, key=lambda slot: -slot.size)[:_SLOTS_SHOWN]
    detail = f"; the largest variables: {', '.join(map(_Slot.describe, largest))}" if values else ""
    if spilled := sum(slot.size for slot in slots if slot.is_spill):
        detail += f"; saved registers take {spilled} bytes"
    needed = max(slot.depth for slot in slots)
    diagnostics.report(
        messages.STACK_LIMIT, places.definition(function), function, needed, limit, detail
    )
    for slot in largest:
        for name, (file, line) in slot.variables.items():
            diagnostics.report(messages.STACK_VARIABLE, places.at(file, line, word=name), name)
    if not places.module.has_debug_info:
        diagnostics.report(messages.STACK_NAMES_NEED_DEBUG_INFO, NOWHERE)
    diagnostics.report(messages.STACK_ADVICE, NOWHERE)
