"""Finishes, in the object, the two instructions that can name a symbol.

Data directives only get data relocations. `rN = X ll` is placed as its opcode, its registers, a
mark and `.quad X`; `call X` as its first four bytes and `.long X`. Nothing moves or changes size.
"""

from __future__ import annotations

from typing import Final

from cfront.backend.object_file import ObjectFile, Relocation, Section
from cfront.bpf.instructions import CALL, LOAD_64, LOCAL_CALL

# Fills the offset and the immediate. The offset of a real wide load is always zero.
WIDE_MARK: Final = bytes.fromhex("d1c5a9f38e97")

_R_BPF_64_64: Final = 1
_R_BPF_64_32: Final = 10
_WORD_RELOCATIONS: Final = (3, 4)  # R_BPF_64_ABS32 and R_BPF_64_NODYLD32


def finish_instructions(file: ObjectFile) -> None:
    for section in file.sections:
        wide_loads = _finish_wide_loads(file, section)
        if not wide_loads and not section.is_code:
            continue
        kept = []
        for relocation in file.relocations(section):
            if relocation.offset - 8 in wide_loads:
                relocation.offset -= 8
                relocation.type = _R_BPF_64_64
            elif _is_call(file, section, relocation) and _finish_call(file, section, relocation):
                continue
            kept.append(relocation)
        file.replace_relocations(section, kept)


def _finish_wide_loads(file: ObjectFile, section: Section) -> set[int]:
    """Gives their offsets in the section."""
    offsets = set()
    mark = section.start
    while (mark := file.data.find(WIDE_MARK, mark + 2, section.end)) >= 0:
        start = mark - 2
        if file.data[start] == LOAD_64 and start + 16 <= section.end:
            (value,) = file.read("Q", start + 8)
            file.write("HIII", mark, 0, value & 0xFFFFFFFF, 0, value >> 32)
            offsets.add(start - section.start)
    return offsets


def _is_call(file: ObjectFile, section: Section, relocation: Relocation) -> bool:
    start = section.start + relocation.offset - 4
    return relocation.type in _WORD_RELOCATIONS and file.read("4B", start) == (CALL, 0, 0, 0)


def _finish_call(file: ObjectFile, section: Section, relocation: Relocation) -> bool:
    """Whether the call is complete without its relocation, as a local one in its section is."""
    relocation.offset -= 4
    relocation.type = _R_BPF_64_32
    start = section.start + relocation.offset
    (target,) = file.read("i", start + 4)
    is_complete = file.stands_for(relocation.symbol, section)
    if is_complete:
        target -= relocation.offset
    registers = LOCAL_CALL if file.big_endian else LOCAL_CALL << 4
    file.write("BHi", start + 1, registers, 0, target // 8 - 1)
    return is_complete
