"""Finishes, in the object, the two instructions that can name a symbol.

Data directives only get data relocations. `rN = X ll` is placed as its opcode, its registers, a
mark and `.quad X`; `call X` as its first four bytes and `.long X`. Nothing moves or changes size.
"""

from __future__ import annotations

from struct import pack_into, unpack_from
from typing import Final

from cfront.backend.writer import elf
from cfront.backend.writer.elf import ObjectFile, Relocation, Section
from cfront.bpf.instructions import CALL, GOTO, JCOND, JMP, LOAD_64, LOCAL_CALL

# Fills the offset and the immediate. The offset of a real wide load is always zero.
WIDE_MARK: Final = bytes.fromhex("d1c5a9f38e97")


def finish_instructions(file: ObjectFile, has_idle_may_goto: bool) -> None:
    """Linux 6.12 refuses a `may_goto` that jumps by 0. Where LLVM may have left one, it goes."""
    for section in file.sections:
        if has_idle_may_goto and section.is_code:
            _replace_idle_may_gotos(section.data)
        wide_loads = _finish_wide_loads(file, section)
        if not wide_loads and not section.is_code:
            continue
        kept = []
        for relocation in section.relocations:
            if relocation.offset - 8 in wide_loads:
                relocation.offset -= 8
                relocation.type = elf.R_WIDE_LOAD
            elif _is_call(section, relocation) and _finish_call(file, section, relocation):
                continue
            kept.append(relocation)
        section.relocations = kept


def _replace_idle_may_gotos(code: bytearray) -> None:
    for start in range(0, len(code), elf.INSTRUCTION_SIZE):
        if code[start] == JMP | JCOND and not any(code[start + 1 : start + elf.INSTRUCTION_SIZE]):
            code[start] = GOTO


def _finish_wide_loads(file: ObjectFile, section: Section) -> set[int]:
    """Gives their offsets in the section."""
    offsets = set()
    data = section.data
    mark = 0
    while (mark := data.find(WIDE_MARK, mark + 2)) >= 0:
        start = mark - 2
        if data[start] == LOAD_64 and start + 16 <= len(data):
            (value,) = unpack_from(file.order + "Q", data, start + 8)
            pack_into(file.order + "HIII", data, mark, 0, value & 0xFFFFFFFF, 0, value >> 32)
            offsets.add(start)
    return offsets


def _is_call(section: Section, relocation: Relocation) -> bool:
    head = section.data[max(relocation.offset - 4, 0) : relocation.offset]
    return relocation.type in (elf.R_WORD, elf.R_UNLOADED_WORD) and head == bytes([CALL, 0, 0, 0])


def _finish_call(file: ObjectFile, section: Section, relocation: Relocation) -> bool:
    """Whether the call is complete without its relocation, as a local one in its section is."""
    target = file.addend(section, relocation)
    relocation.offset -= 4
    relocation.type = elf.R_CALL
    is_complete = relocation.symbol is section.symbol
    section.data[relocation.offset + 1] = LOCAL_CALL if file.big_endian else LOCAL_CALL << 4
    file.set_addend(section, relocation, target - relocation.offset if is_complete else target)
    return is_complete
