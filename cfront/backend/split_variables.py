"""Finds the static variables that LLVM has split, and keeps them whole in another attempt.

The optimiser turns a static record or array into one symbol for each part that is used, such as
`state.0`. BTF gives each part the type of the whole, so the kernel refuses all of that BTF.
"""

from __future__ import annotations

import re
from typing import Final

from cfront.backend.object_file import ObjectFile

_STATIC_AGGREGATE: Final = r"\n@([\w.]+) = internal global [%\[<{]"
_KEPT: Final = r"\n@llvm\.compiler\.used = appending global \[(\d+) x ptr\] \["


def misdescribed(ir: str, data: bytes) -> list[str]:
    """The variables of which the object has a part that is smaller than its type."""
    names = re.findall(_STATIC_AGGREGATE, ir)
    if not any(re.search(re.escape(name.encode()) + rb"\.\d+\0", data) for name in names):
        return []
    from cfront.btf.reader import Btf
    from cfront.btf.types import DATASEC, VAR

    section = ObjectFile(data).section(b".BTF")
    if section is None:
        return []
    btf = Btf(data[section.start : section.end])
    found: set[str] = set()
    for datasec in btf.of_kind(DATASEC):
        for entry in datasec.members:
            variable = btf[entry.type]
            if variable.kind == VAR and entry.bit_size // 8 < (btf.size_of(variable.type) or 0):
                found.add(variable.name.rpartition(".")[0])
    return [name for name in names if name in found]


def keep_whole(ir: str, names: list[str]) -> str:
    items = ", ".join(f"ptr @{name}" for name in names)
    head = "\n@llvm.compiler.used = appending global [{} x ptr] [" + items
    kept = re.search(_KEPT, ir)
    if kept is None:
        return f'{ir}{head.format(len(names))}], section "llvm.metadata"\n'
    return f"{ir[: kept.start()]}{head.format(int(kept[1]) + len(names))}, {ir[kept.end() :]}"
