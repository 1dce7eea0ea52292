"""A kernel's declarations, kept in the cache: indexing its BTF takes longer than a compile."""

from __future__ import annotations

from array import array
from typing import Final

from cfront.basic.source import decode, encode
from cfront.btf.c_text import CHeader, Declaration, Declarations
from cfront.headers.name_table import NameTable, build_table
from cfront.headers.run import TAG_MARK, join_parts, split_parts, tag_key


class BtfIndex(Declarations):
    """The data is the length of the texts, the texts, then the table. The texts are not copied."""

    def __init__(self, data: bytes) -> None:
        lines, starts = split_parts(data, int.from_bytes(data[:4], "little"))
        self._names: Final = NameTable(lines, array("q", starts))
        self._texts: Final = data
        self._found: Final[dict[bytes, Declaration]] = {}

    def tag(self, name: str) -> Declaration | None:
        return self._find(tag_key(name))

    def ordinary(self, name: str) -> Declaration | None:
        return self._find(encode(name))

    def ordinary_names(self) -> list[str]:
        return [decode(key) for key in self._names.names_with_values() if key[:1] != TAG_MARK]

    def _find(self, key: bytes) -> Declaration | None:
        offset = self._names.get(key)
        if offset is None:
            return None
        if offset not in self._found:
            record = self._texts[int(offset) : self._texts.index(b"\0", int(offset))]
            type_id, kind, defined, text = decode(record).split(" ", 3)
            self._found[offset] = Declaration(int(type_id), kind, text, defined == "1")
        return self._found[offset]


def index_bytes(header: CHeader) -> bytes:
    named = [(tag_key(name), header.tag(name)) for name in header.tag_names()]
    named += [(encode(name), header.ordinary(name)) for name in header.ordinary_names()]
    offsets: dict[Declaration, bytes] = {}
    entries: dict[bytes, bytes] = {}
    texts = bytearray(4)
    for key, declaration in named:
        if declaration is not None:
            if declaration not in offsets:
                offsets[declaration] = str(len(texts)).encode()
                facts = f"{declaration.type_id} {declaration.kind} {int(declaration.defined)}"
                texts += encode(f"{facts} {declaration.text}\0")
            entries[key] = offsets[declaration]
    table = build_table(entries)
    texts[:4] = len(texts).to_bytes(4, "little")
    return bytes(texts) + join_parts([table.lines, table.starts.tobytes()])
