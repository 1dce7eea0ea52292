"""--btf: every type, in the text and the JSON of `bpftool btf dump`."""

from collections.abc import Iterator
from typing import Final

from cfront.btf import types
from cfront.btf.reader import Btf
from cfront.btf.types import BtfType, Member
from cfront.tools.output import escape
from cfront.tools.programs import Program
from cfront.tools.subject import Subject

_ANONYMOUS: Final = "(anon)"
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


def lines(subject: Subject) -> Iterator[str]:
    """One string for each type; its members are further lines within the string."""
    btf = subject.required_btf()
    for t in btf_types(subject):
        fields = (", " if t.kind == types.VAR else " ").join(
            [f"{key}={value}" for key, value in _fields(t).items()]
        )
        text = f"[{t.id}] {types.KIND_NAMES[t.kind]} '{escape(t.name) or _ANONYMOUS}' {fields}"
        yield "\n\t".join([text, *_entry_lines(btf, t)]) if t.members or t.enumerators else text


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


def _entry_lines(btf: Btf, t: BtfType) -> list[str]:
    if t.kind == types.FUNC_PROTO:
        return [f"'{escape(m.name) or _ANONYMOUS}' type_id={m.type}" for m in t.members]
    if t.kind in types.RECORDS:
        return [
            f"'{escape(m.name) or _ANONYMOUS}' type_id={m.type} bits_offset={m.bit_offset}"
            + (f" bitfield_size={m.bit_size}" if m.bit_size else "")
            for m in t.members
        ]
    if t.kind == types.DATASEC:
        return [_variable_line(m, btf[m.type]) for m in t.members]
    suffix = "" if t.kind == types.ENUM else "LL" if t.kind_flag else "ULL"
    return [f"'{escape(e.name) or _ANONYMOUS}' val={e.value}{suffix}" for e in t.enumerators]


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
