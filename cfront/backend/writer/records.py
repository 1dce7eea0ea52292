"""Takes line records and CO-RE relocations out of LLVM's BTF, which is then dropped."""

from __future__ import annotations

from struct import unpack_from
from typing import Final

from cfront.backend.writer import btf_types
from cfront.backend.writer.elf import CoreRecord, LineRecord, ObjectFile, Section, string_at

COLUMN_BITS: Final = 10
_RECORD_WORDS: Final = 4


def take_records(file: ObjectFile, keeps_dwarf: bool) -> None:
    """Moves them to the sections that they are about."""
    types, extension = file.section(b".BTF"), file.section(b".BTF.ext")
    file.sections = [
        section
        for section in file.sections
        if section is not types
        and section is not extension
        and (keeps_dwarf or not section.name.startswith(b".debug_"))
    ]
    kept = set(file.sections)
    file.symbols = [each for each in file.symbols if each.section is None or each.section in kept]
    if types is None or extension is None:
        return
    start, _, types_size, strings_at, _ = unpack_from(file.order + "5I", types.data, 4)
    strings = bytes(types.data[start + strings_at :])
    names = _type_names(_words(file, types, start, types_size))
    header = unpack_from(file.order + "7I", extension.data, 4)
    owners = {each.offset: each.symbol.section for each in extension.relocations}
    texts: dict[int, bytes] = {}
    for is_core in (False, True):
        table_at: int = header[0] + header[5 if is_core else 3]
        words = _words(file, extension, table_at, header[6 if is_core else 4])
        at = 1
        while at < len(words):
            end = at + 2 + words[at + 1] * _RECORD_WORDS
            for first in range(at + 2, end, _RECORD_WORDS):
                section = owners[table_at + first * 4]
                assert section is not None
                text_at = words[first + (2 if is_core else 1)]
                text = texts.get(text_at)
                if text is None:
                    text = texts[text_at] = string_at(strings, text_at)
                offset, last = words[first], words[first + 3]
                if is_core:
                    number = int(string_at(strings, names[words[first + 1]]))
                    section.core_records.append(CoreRecord(offset, number, text, last))
                else:
                    line, column = last >> COLUMN_BITS, last & (1 << COLUMN_BITS) - 1
                    section.lines.append(LineRecord(offset, text, line, column))
            at = end


def _words(file: ObjectFile, section: Section, start: int, size: int) -> list[int]:
    return list(unpack_from(f"{file.order}{size // 4}I", section.data, start))


def _type_names(words: list[int]) -> list[int]:
    """Where each type's name is, by id."""
    names = [0]
    at = 0
    while at < len(words):
        names.append(words[at])
        at += btf_types.words_in(words[at + 1] >> 24 & 0x1F, words[at + 1] & 0xFFFF)
    return names
