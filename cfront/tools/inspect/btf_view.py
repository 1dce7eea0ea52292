"""--btf: every type, in the text and the JSON of `bpftool btf dump`."""

import json
from typing import Final

from cfront.btf import types
from cfront.btf.reader import Btf
from cfront.btf.types import BtfType, Member
from cfront.tools.output import escape
from cfront.tools.programs import Program
from cfront.tools.subject import Subject

_ANONYMOUS: Final = "(anon)"
_TYPES_AT_ONCE: Final = 1000
_ENCODINGS: Final = {
    0: "(none)",
    types.INT_SIGNED: "SIGNED",
    types.INT_CHAR: "CHAR",
    types.INT_BOOL: "BOOL",
}
_LINKAGES: Final = {types.STATIC: "static", types.GLOBAL: "global", types.EXTERN: "extern"}
_LISTS: Final = {
    **dict.fromkeys(types.RECORDS, ', "members": ['),
    **dict.fromkeys(types.ENUMS, ', "values": ['),
    types.DATASEC: ', "vars": [',
}


def btf_types(program: "Subject | Program") -> list[BtfType]:
    """The file's own types in the order of their ids, without those of its base."""
    btf = Subject.of(program).required_btf()
    return [btf[type_id] for type_id in btf.ids()]


def lines(subject: Subject) -> list[str]:
    """The dump, in strings of many lines each."""
    return _Text(subject.required_btf()).chunks()


def json_text(subject: Subject) -> str:
    """The dump as a JSON list."""
    return f"[{', '.join(_Json(subject.required_btf()).chunks())}]"


class _Writer:
    """A kernel has 300,000 lines, so the commonest are put together from ready pieces."""

    def __init__(self, btf: Btf, separator: str) -> None:
        self._btf = btf
        self._separator = separator
        self._is_plain = btf.has_only_plain_names()
        self._pieces: list[str] = []
        self._numbers = [str(number) for number in range(btf.end_id)]

    def chunks(self) -> list[str]:
        btf, chunks = self._btf, []
        for start in range(btf.first_id, btf.end_id, _TYPES_AT_ONCE):
            pieces = self._pieces = []
            for type_id in range(start, min(start + _TYPES_AT_ONCE, btf.end_id)):
                self.write(btf.decode(type_id))
                pieces.append(self._separator)
            pieces.pop()
            chunks.append("".join(pieces))
        return chunks

    def write(self, t: BtfType) -> None:
        raise NotImplementedError

    def _word(self, label: str, text: str) -> None:
        self._pieces.append(label)
        self._pieces.append(text)

    def _add(self, label: str, number: int) -> None:
        is_ready = 0 <= number < len(self._numbers)
        self._word(label, self._numbers[number] if is_ready else str(number))


class _Text(_Writer):
    def __init__(self, btf: Btf) -> None:
        super().__init__(btf, "\n")
        self._kinds = [f"] {name} '" for name in types.KIND_NAMES]

    def write(self, t: BtfType) -> None:
        self._add("[", t.id)
        self._name(self._kinds[t.kind], t.name)
        if t.kind == types.FUNC:
            self._add("' type_id=", t.type)
            self._word(" linkage=", _linkage(t))
        elif t.kind == types.FUNC_PROTO:
            self._add("' ret_type_id=", t.type)
            self._add(" vlen=", len(t.members))
        else:
            fields = [f"{key}={value}" for key, value in _fields(t).items()]
            self._word("' ", (", " if t.kind == types.VAR else " ").join(fields))
        for member in t.members:
            if t.kind == types.DATASEC:
                self._word("\n\t", _variable_line(member, self._btf[member.type]))
                continue
            self._name("\n\t'", member.name)
            self._add("' type_id=", member.type)
            if t.kind != types.FUNC_PROTO:
                self._add(" bits_offset=", member.bit_offset)
                if member.bit_size:
                    self._add(" bitfield_size=", member.bit_size)
        for entry in t.enumerators:
            self._name("\n\t'", entry.name)
            self._add("' val=", entry.value)
            if t.kind == types.ENUM64:
                self._pieces.append("LL" if t.kind_flag else "ULL")

    def _name(self, label: str, name: str) -> None:
        self._word(label, (name if self._is_plain else escape(name)) or _ANONYMOUS)


class _Json(_Writer):
    def __init__(self, btf: Btf) -> None:
        super().__init__(btf, ", ")
        self._kinds = [f', "kind": "{name}", "name": "' for name in types.KIND_NAMES]

    def write(self, t: BtfType) -> None:
        self._add('{"id": ', t.id)
        self._name(self._kinds[t.kind], t.name)
        self._pieces.append('"')
        if t.kind == types.FUNC:
            self._add(', "type_id": ', t.type)
            self._word(', "linkage": "', _linkage(t))
            self._pieces.append('"}')
        elif t.kind == types.FUNC_PROTO:
            self._add(', "ret_type_id": ', t.type)
            self._add(', "vlen": ', len(t.members))
            self._entries(t, ', "params": [')
        else:
            for key, value in _fields(t).items():
                self._word(f', "{key}": ', f'"{value}"' if isinstance(value, str) else str(value))
            if t.kind in _LISTS:
                self._entries(t, _LISTS[t.kind])
            else:
                self._pieces.append("}")

    def _entries(self, t: BtfType, opening: str) -> None:
        pieces = self._pieces
        pieces.append(opening)
        for member in t.members:
            if t.kind == types.DATASEC:
                self._add('{"type_id": ', member.type)
                self._add(', "offset": ', member.bit_offset // 8)
                self._add(', "size": ', member.bit_size // 8)
            else:
                self._name('{"name": "', member.name)
                self._add('", "type_id": ', member.type)
                if t.kind != types.FUNC_PROTO:
                    self._add(', "bits_offset": ', member.bit_offset)
                if member.bit_size:
                    self._add(', "bitfield_size": ', member.bit_size)
            pieces.append("}, ")
        for entry in t.enumerators:
            self._name('{"name": "', entry.name)
            self._add('", "val": ', entry.value)
            pieces.append("}, ")
        if t.members or t.enumerators:
            pieces[-1] = "}"
        pieces.append("]}")

    def _name(self, label: str, name: str) -> None:
        self._word(label, (name if self._is_plain else json.dumps(name)[1:-1]) or _ANONYMOUS)


def _linkage(t: BtfType) -> str:
    return _LINKAGES.get(t.linkage, "(unknown)")


def _fields(t: BtfType) -> dict[str, object]:
    kind = t.kind
    if kind == types.VAR:
        return {"type_id": t.type, "linkage": _linkage(t)}
    if kind in types.RECORDS or kind == types.DATASEC:
        return {"size": t.size, "vlen": len(t.members)}
    if kind in types.ENUMS:
        encoding = "SIGNED" if t.kind_flag else "UNSIGNED"
        return {"encoding": encoding, "size": t.size, "vlen": len(t.enumerators)}
    if kind == types.ARRAY:
        return {"type_id": t.type, "index_type_id": t.index_type, "nr_elems": t.count}
    if kind == types.INT:
        return {
            "size": t.size,
            "bits_offset": t.bit_offset,
            "nr_bits": t.bit_size,
            "encoding": _ENCODINGS.get(t.encoding, "UNKN"),
        }
    if kind == types.FLOAT:
        return {"size": t.size}
    if kind == types.FWD:
        return {"fwd_kind": t.keyword}
    if kind == types.DECL_TAG:
        return {"type_id": t.type, "component_idx": t.component}
    return {} if kind == types.UNKNOWN else {"type_id": t.type}


def _variable_line(entry: Member, variable: BtfType) -> str:
    kind = types.KIND_NAMES[variable.kind] if variable.id else "UNKNOWN"
    place = f"offset={entry.bit_offset // 8} size={entry.bit_size // 8}"
    return f"type_id={entry.type} {place} ({kind} '{escape(variable.name) or _ANONYMOUS}')"
