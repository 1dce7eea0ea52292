"""Makes an object's BTF reproducible.

LLVM ends BTF with the forward declarations and type tags of records that it reached only through
members' pointers, and puts them in the order of its own heap addresses. Here they are sorted by who
refers to them, and their names with them. Nothing changes size.
"""

from __future__ import annotations

from typing import Final

from cfront.backend.object_file import ObjectFile

_FWD, _TYPE_TAG = 7, 18
# Pointers, typedefs, qualifiers and type tags: only these can refer to what is sorted.
_WRAPPERS: Final = frozenset((2, 8, 9, 10, 11, _TYPE_TAG))
# After a type's name, kind and target come this many more words, or items of this many words.
_EXTRA_WORDS: Final = {1: 1, 3: 3, 14: 1, 17: 1}
_DATASEC: Final = 15
_ITEM_WORDS: Final = {4: 3, 5: 3, 6: 2, 13: 2, _DATASEC: 3, 19: 3}
# The words that hold strings, in a record of each table of .BTF.ext.
_EXT_STRINGS: Final = ((), (1, 2), (2,))


def sort_trailing_types(file: ObjectFile) -> None:
    section = file.section(b".BTF")
    if section is None:
        return
    header_size, types_at, types_size, strings_at = file.read("4I", section.start + 4)
    body = section.start + header_size
    words = list(file.read(f"{types_size // 4}I", body + types_at))
    starts, kinds, last_string = _index(words)

    first = len(starts)
    while kinds[first - 1] in (_FWD, _TYPE_TAG):
        first -= 1
    targets = [
        words[at + 2] if kind in _WRAPPERS else 0 for at, kind in zip(starts, kinds, strict=True)
    ]
    # What no wrapper refers to is the root of a relocation, and has to keep its id.
    first = max(set(range(first, len(starts))).difference(targets), default=first - 1) + 1
    if len(starts) - first < 2:
        return

    # Going backwards leaves in place a declaration that LLVM wrote right after its pointer.
    new_ids: dict[int, int] = {}
    for target in reversed(targets[:first]):
        while target >= first and target not in new_ids:
            new_ids[target] = first + len(new_ids)
            target = targets[target]
    for at, target in zip(starts, targets, strict=True):
        if target >= first:
            words[at + 2] = new_ids[target]
    trailing = [words[starts[old] : starts[old] + 3] for old in new_ids]

    last_string = max(last_string, _last_ext_string(file), *(words[at] for at in starts[1:first]))
    _sort_names(file, body + strings_at, [row for row in trailing if row[0] > last_string])
    words[starts[first] :] = [word for row in trailing for word in row]
    file.write(f"{len(words)}I", body + types_at, *words)


def _index(words: list[int]) -> tuple[list[int], list[int], int]:
    """Each type's first word and kind, by id, and the last string that a member or the like has."""
    starts, kinds, last_string = [0], [0], 0
    at = 0
    while at < len(words):
        kind, count = words[at + 1] >> 24 & 0x1F, words[at + 1] & 0xFFFF
        starts.append(at)
        kinds.append(kind)
        at += 3 + _EXTRA_WORDS.get(kind, 0)
        if item := _ITEM_WORDS.get(kind):
            if count and kind != _DATASEC:
                last_string = max(last_string, *words[at : at + count * item : item])
            at += count * item
    return starts, kinds, last_string


def _last_ext_string(file: ObjectFile) -> int:
    section = file.section(b".BTF.ext")
    if section is None:
        return 0
    header_size, *tables = file.read("7I", section.start + 4)
    last = 0
    for start, size, fields in zip(tables[::2], tables[1::2], _EXT_STRINGS, strict=True):
        words = file.read(f"{size // 4}I", section.start + header_size + start)
        at = 1
        while at < len(words):
            width = words[0] // 4
            end = at + 2 + words[at + 1] * width
            last = max(last, words[at])
            for field in fields:
                last = max((last, *words[at + 2 + field : end : width]))
            at = end
    return last


def _sort_names(file: ObjectFile, strings: int, rows: list[list[int]]) -> None:
    """The names of `rows` end the string table. They are rewritten in the order of the rows."""
    names = [file.string(strings + row[0]) for row in rows]
    end = min((row[0] for row in rows), default=0)
    offsets: dict[bytes, int] = {}
    for row, name in zip(rows, names, strict=True):
        if name not in offsets:
            offsets[name] = end
            file.data[strings + end : strings + end + len(name) + 1] = name + b"\0"
            end += len(name) + 1
        row[0] = offsets[name]
