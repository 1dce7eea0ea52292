"""A kernel's declarations, kept in the cache: indexing its BTF takes longer than a compile."""

from __future__ import annotations

from typing import Final

from cfront.basic.source import decode, encode
from cfront.btf.c_text import CHeader, Declaration, Declarations
from cfront.headers.name_table import TAG_MARK, Key, NameTable, build_table, tag_key


class BtfIndex(Declarations):
    """Its parts are the declarations' texts, and a table of where each name's text starts."""

    def __init__(self, parts: list[bytes]) -> None:
        self._texts: Final = parts[0]
        self._names: Final = NameTable(parts[1], parts[2])
        self._found: Final[dict[str, Declaration]] = {}

    def tag(self, name: str) -> Declaration | None:
        return self._find(tag_key(name))

    def ordinary(self, name: str) -> Declaration | None:
        return self._find(Key(name))

    def ordinary_names(self) -> list[str]:
        return [name for name in self._names.with_values() if not name.startswith(TAG_MARK)]

    def _find(self, key: Key) -> Declaration | None:
        offset = self._names.get(key)
        if offset is None:
            return None
        if offset not in self._found:
            record = self._texts[int(offset) : self._texts.index(b"\0", int(offset))]
            type_id, kind, defined, text = decode(record).split(" ", 3)
            self._found[offset] = Declaration(int(type_id), kind, text, defined == "1")
        return self._found[offset]


def index_parts(header: CHeader) -> list[bytes]:
    named = [(TAG_MARK + name, header.tag(name)) for name in header.tag_names()]
    named += [(name, header.ordinary(name)) for name in header.ordinary_names()]
    offsets: dict[Declaration, str] = {}
    entries: dict[str, str] = {}
    texts = bytearray()
    for key, declaration in named:
        if declaration is not None:
            if declaration not in offsets:
                offsets[declaration] = str(len(texts))
                facts = f"{declaration.type_id} {declaration.kind} {int(declaration.defined)}"
                texts += encode(f"{facts} {declaration.text}\0")
            entries[key] = offsets[declaration]
    table = build_table(entries)
    return [bytes(texts), table.lines, table.slots]
