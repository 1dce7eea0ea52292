"""--btf: every type, in the text and the JSON of `bpftool btf dump`."""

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


def btf_types(program: "Subject | Program") -> list[BtfType]:
    """The file's own types in the order of their ids, without those of its base."""
    btf = Subject.of(program).required_btf()
    return [btf[type_id] for type_id in btf.ids()]


def lines(subject: Subject) -> list[str]:
    """The dump, in strings of many lines each."""
    btf = subject.required_btf()
    writer = _Writer(btf)
    starts = range(btf.first_id, btf.end_id, _TYPES_AT_ONCE)
    return [writer.text_of(start, min(start + _TYPES_AT_ONCE, btf.end_id)) for start in starts]


class _Writer:
    """A kernel has 300,000 lines, so the commonest are put together from ready pieces."""

    def __init__(self, btf: Btf) -> None:
        self._btf = btf
        self._is_plain = btf.has_only_plain_names()
        self._kinds = [f"] {name} '" for name in types.KIND_NAMES]
        self._pieces: list[str] = []

    def text_of(self, start: int, end: int) -> str:
        pieces = self._pieces = []
        for type_id in range(start, end):
            t = self._btf.decode(type_id)
            pieces.append("[" if type_id == start else "\n[")
            pieces.append(str(type_id))
            pieces.append(self._kinds[t.kind])
            pieces.append(self._shown(t.name))
            if t.kind == types.FUNC:
                self._add("' type_id=", t.type)
                pieces.append(" linkage=")
                pieces.append(_LINKAGES.get(t.linkage, "(unknown)"))
            elif t.kind == types.FUNC_PROTO:
                self._add("' ret_type_id=", t.type)
                self._add(" vlen=", len(t.members))
            else:
                fields = [f"{key}={value}" for key, value in _fields(t).items()]
                pieces.append("' " + (", " if t.kind == types.VAR else " ").join(fields))
            self._add_entries(t)
        return "".join(pieces)

    def _add_entries(self, t: BtfType) -> None:
        pieces = self._pieces
        for member in t.members:
            if t.kind == types.DATASEC:
                pieces.append("\n\t" + _variable_line(member, self._btf[member.type]))
                continue
            pieces.append("\n\t'")
            pieces.append(self._shown(member.name))
            self._add("' type_id=", member.type)
            if t.kind != types.FUNC_PROTO:
                self._add(" bits_offset=", member.bit_offset)
                if member.bit_size:
                    self._add(" bitfield_size=", member.bit_size)
        for entry in t.enumerators:
            pieces.append("\n\t'")
            pieces.append(self._shown(entry.name))
            self._add("' val=", entry.value)
            if t.kind == types.ENUM64:
                pieces.append("LL" if t.kind_flag else "ULL")

    def _add(self, label: str, number: int) -> None:
        self._pieces.append(label)
        self._pieces.append(str(number))

    def _shown(self, name: str) -> str:
        return (name if self._is_plain else escape(name)) or _ANONYMOUS


def records(subject: Subject) -> list[dict[str, object]]:
    return [_record(t) for t in btf_types(subject)]


def _record(t: BtfType) -> dict[str, object]:
    kind = types.KIND_NAMES[t.kind]
    return {"id": t.id, "kind": kind, "name": t.name or _ANONYMOUS, **_fields(t), **_entries(t)}


def _fields(t: BtfType) -> dict[str, object]:
    kind = t.kind
    if kind in (types.FUNC, types.VAR):
        return {"type_id": t.type, "linkage": _LINKAGES.get(t.linkage, "(unknown)")}
    if kind == types.FUNC_PROTO:
        return {"ret_type_id": t.type, "vlen": len(t.members)}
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


def _entries(t: BtfType) -> dict[str, object]:
    if t.kind == types.FUNC_PROTO:
        return {"params": [{"name": m.name or _ANONYMOUS, "type_id": m.type} for m in t.members]}
    if t.kind in types.RECORDS:
        return {"members": [_member_record(m) for m in t.members]}
    if t.kind in types.ENUMS:
        return {"values": [{"name": e.name or _ANONYMOUS, "val": e.value} for e in t.enumerators]}
    if t.kind == types.DATASEC:
        variables = [
            {"type_id": m.type, "offset": m.bit_offset // 8, "size": m.bit_size // 8}
            for m in t.members
        ]
        return {"vars": variables}
    return {}


def _member_record(m: Member) -> dict[str, object]:
    record: dict[str, object] = {"name": m.name or _ANONYMOUS, "type_id": m.type}
    record["bits_offset"] = m.bit_offset
    if m.bit_size:
        record["bitfield_size"] = m.bit_size
    return record
