"""The default view: programs, maps, globals, tags, relocation counts and notes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cfront.bpf.maps import MAP_TYPES
from cfront.btf import types
from cfront.btf.access import type_name
from cfront.btf.ext import RELOCATION_NAMES
from cfront.btf.map_definitions import read_definition
from cfront.btf.reader import Btf
from cfront.btf.types import BtfType
from cfront.elf.file import Symbol
from cfront.elf.notes import read_notes
from cfront.tools.inspect.notes_view import type_label
from cfront.tools.output import counted, table
from cfront.tools.programs import Program
from cfront.tools.subject import Subject

_MAX_ROWS = 25  # of each list in the text
_MAP_SECTIONS = (".maps", "maps")


class Function(NamedTuple):
    name: str
    section: str
    size: int


class Map(NamedTuple):
    """What a map's BTF says of it; None where it says nothing."""

    name: str
    type: str | None
    max_entries: int | None
    key: str | None
    value: str | None


class Global(NamedTuple):
    name: str
    section: str
    size: int
    type: str | None


class Tag(NamedTuple):
    kind: str  # "decl" or "type"
    text: str
    owner: str


class NoteHeading(NamedTuple):
    owner: str
    type: str
    size: int


class Summary(NamedTuple):
    format: str
    btf_types: int | None  # None for a module's BTF without its base
    programs: list[Function]
    functions: list[Function]
    maps: list[Map]
    globals: list[Global]
    externs: list[str]
    tags: list[Tag]
    relocations: dict[str, int]  # by relocation section
    core_relocations: dict[str, int]  # by kind
    notes: list[NoteHeading]


def summary(program: "Subject | Program") -> Summary:
    """An overview of the file. Raw BTF has only types and tags."""
    subject = Subject.of(program)
    elf = subject.elf
    btf, ext = (None, None) if subject.lacks_base else (subject.btf, subject.btf_ext)
    symbols = elf.symbols if elf else []
    core = Counter(RELOCATION_NAMES[r.kind] for r in (ext.relocations if ext else ()))
    notes = [note for group in (read_notes(elf) if elf else ()) for note in group.notes]
    result = Summary(
        f"ELF{elf.bits} {elf.byte_order}-endian {elf.machine} {elf.type}" if elf else "raw BTF",
        None if subject.lacks_base else len(btf.ids() if btf else ()),
        programs=[],
        functions=[],
        maps=[],
        globals=[],
        externs=[symbol.name for symbol in symbols if symbol.name and not symbol.defined],
        tags=list(_tags(btf)) if btf else [],
        relocations=elf.relocation_counts() if elf else {},
        core_relocations=dict(core),
        notes=[NoteHeading(note.owner, type_label(note), note.size) for note in notes],
    )
    _add_definitions(result, symbols, btf, is_bpf=elf is not None and elf.machine == "BPF")
    return result


def _add_definitions(result: Summary, symbols: list[Symbol], btf: Btf | None, is_bpf: bool) -> None:
    variables = {btf[i].name: btf[i].type for i in btf.ids_of_kind(types.VAR)} if btf else {}
    for symbol in symbols:
        if symbol.section is None:
            continue
        name, section = symbol.name, symbol.section.name
        type_id = variables.get(name)
        if symbol.type == "FUNC":
            is_program = is_bpf and section != ".text"
            listed = result.programs if is_program else result.functions
            listed.append(Function(name, section, symbol.size))
        elif symbol.type == "OBJECT" and is_bpf and section in _MAP_SECTIONS:
            described = _map(btf, name, type_id) if btf and type_id else None
            result.maps.append(described or Map(name, None, None, None, None))
        elif symbol.type in ("OBJECT", "TLS"):
            written = type_name(btf, type_id) if btf and type_id else None
            result.globals.append(Global(name, section, symbol.size, written))


def _map(btf: Btf, name: str, type_id: int) -> Map:
    numbers, pointees, _, _ = read_definition(btf, type_id)

    def part(key: str) -> str | None:
        if key in pointees:
            return type_name(btf, pointees[key])
        size = numbers.get(f"{key}_size")
        return None if size is None else counted(size, "byte")

    number, kind = numbers.get("type"), None
    if number is not None:
        kind = MAP_TYPES[number] if 0 <= number < len(MAP_TYPES) else str(number)
    return Map(name, kind, numbers.get("max_entries"), part("key"), part("value"))


def _tags(btf: Btf) -> Iterator[Tag]:
    for type_id in btf.ids_of_kind(types.DECL_TAG):
        tag = btf[type_id]
        yield Tag("decl", tag.name, _tag_owner(btf, tag))
    for type_id in btf.ids_of_kind(types.TYPE_TAG):
        yield Tag("type", btf[type_id].name, f"pointer to {type_name(btf, type_id)}")


def _tag_owner(btf: Btf, tag: BtfType) -> str:
    owner = btf[tag.type]
    noun = {types.FUNC: "function", types.VAR: "variable", types.TYPEDEF: "typedef"}.get(owner.kind)
    text = f"{noun} {owner.name}" if noun else type_name(btf, owner.id)
    if tag.component == -1:
        return text
    is_function = owner.kind == types.FUNC
    parts = btf[owner.type].members if is_function else owner.members
    if not 0 <= tag.component < len(parts):
        raise btf.error(tag.id, f"tags component {tag.component}, which {text} does not have")
    part = parts[tag.component].name or tag.component
    return f"{'parameter' if is_function else 'member'} {part} of {text}"


def lines(result: Summary) -> Iterator[str]:
    if result.btf_types is None:
        yield f"{result.format}, with a module's BTF that needs --base-btf"
    else:
        yield f"{result.format}, {counted(result.btf_types, 'BTF type')}"
    yield from _part(
        "programs",
        [(p.name, p.section, counted(p.size // 8, "instruction")) for p in result.programs],
    )
    yield from _part(
        "functions", [(f.name, f.section, counted(f.size, "byte")) for f in result.functions]
    )
    yield from _part("maps", [(m.name, m.type or "", _map_details(m)) for m in result.maps])
    yield from _part(
        "globals",
        [(g.name, g.section, counted(g.size, "byte"), g.type or "") for g in result.globals],
    )
    yield from _part("externs", [(name,) for name in result.externs])
    yield from _part("tags", [(t.kind, f'"{t.text}"', t.owner) for t in result.tags])
    for title, counts in (
        ("relocations", result.relocations),
        ("CO-RE relocations", result.core_relocations),
    ):
        yield from _part(title, list(counts.items()), sum(counts.values()))
    yield from _part("notes", [(n.owner, n.type, counted(n.size, "byte")) for n in result.notes])


def _map_details(map_: Map) -> str:
    details = {"max_entries": map_.max_entries, "key": map_.key, "value": map_.value}
    return ", ".join(f"{key} {value}" for key, value in details.items() if value is not None)


def _part(title: str, rows: Sequence[Sequence[object]], total: int | None = None) -> Iterator[str]:
    if rows:
        yield f"{title} ({len(rows) if total is None else total})"
        yield from table(rows[:_MAX_ROWS], "  ")
    if len(rows) > _MAX_ROWS:
        yield f"  ... and {len(rows) - _MAX_ROWS} more; --json lists all"
