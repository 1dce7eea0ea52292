"""A type's layout in terms that do not depend on the compiler, and layouts read from BTF."""

from dataclasses import dataclass
from typing import NamedTuple

from cfront.btf import types
from cfront.btf.reader import MAX_DEPTH, Btf
from cfront.btf.types import BtfType, Member
from cfront.tools.output import counted

RECORDS = ("struct", "union")


class Field(NamedTuple):
    name: str
    bit_offset: int
    bit_size: int  # 0 unless it is a bit-field
    layout: "TypeShape"
    written: str = ""  # the type as declared; BTF does not keep all of it


@dataclass(frozen=True, eq=False)
class TypeShape:
    """Compared by identity: a `ShapePool` makes equal layouts one object."""

    kind: str  # "struct", "union", "enum", "integer", "float", "pointer", "array" or "unknown"
    size: int = 0
    name: str = ""  # the tag of a record or an enum
    signed: bool | None = None  # None where that is the compiler's choice: plain char, enums
    fields: tuple[Field, ...] = ()  # with those of anonymous members in their place
    enumerators: tuple[tuple[str, int], ...] = ()
    element: "TypeShape | None" = None  # never an array: dimensions are multiplied out
    count: int = 0

    def __str__(self) -> str:
        if self.element is not None:
            return f"{self.element}[{self.count}]"
        if self.kind in (*RECORDS, "enum"):
            return f"{self.kind} {self.name or '<anonymous>'} ({counted(self.size, 'byte')})"
        sign = {True: "signed ", False: "unsigned ", None: ""}[self.signed]
        return f"{sign}{8 * self.size}-bit {self.kind}"


class ShapePool:
    """Makes layouts. Those of two files, or of many units, are then equal only if identical."""

    def __init__(self) -> None:
        self._layouts: dict[tuple[object, ...], TypeShape] = {}
        self._depths: dict[TypeShape, int] = {}  # of records, in records held by value

    def add(self, layout: TypeShape) -> TypeShape:
        return self._layouts.setdefault(tuple(vars(layout).values()), layout)

    def integer(self, name: str, size: int, signed: bool) -> TypeShape:
        return self.add(TypeShape("integer", size, signed=None if name == "char" else signed))

    def array(self, element: TypeShape, count: int) -> TypeShape:
        if element.element is not None:
            element, count = element.element, count * element.count
        return self.add(TypeShape("array", element.size * count, element=element, count=count))

    def record(self, kind: str, name: str, size: int, members: list[Field]) -> TypeShape:
        fields: dict[str, Field] = {}
        for member in members:
            if member.name:
                fields[member.name] = member
                continue
            for inner in member.layout.fields:
                fields[inner.name] = inner._replace(bit_offset=member.bit_offset + inner.bit_offset)
        record = self.add(TypeShape(kind, size, name, fields=tuple(fields.values())))
        held = (field.layout.element or field.layout for field in record.fields)
        self._depths[record] = 1 + max((self._depths.get(layout, 0) for layout in held), default=0)
        if self._depths[record] > MAX_DEPTH:  # which would exhaust the stack in a comparison
            raise RecursionError
        return record


class BtfLayouts:
    """The layouts of the types in one file's BTF."""

    def __init__(self, btf: Btf, pool: ShapePool) -> None:
        self._btf = btf
        self._pool = pool
        self._by_id: dict[int, TypeShape] = {}

    def definitions(self) -> dict[str, list[TypeShape]]:
        """Records and enums by tag, and by the name of each typedef of one."""
        found: dict[str, list[TypeShape]] = {}
        for kind in (*types.RECORDS, *types.ENUMS, types.TYPEDEF):
            for type_id in self._btf.ids_of_kind(kind):
                name, target = self._btf[type_id].name, self._btf.strip(type_id)
                # An enum without enumerators is how BTF declares one.
                if name and (target.kind in types.RECORDS or target.enumerators):
                    key = typedef_key(name) if kind == types.TYPEDEF else name
                    found.setdefault(key, []).append(self._layout(type_id))
        return found

    def _layout(self, type_id: int) -> TypeShape:
        if type_id not in self._by_id:
            self._by_id[type_id] = self._build(self._btf.strip(type_id))
        return self._by_id[type_id]

    def _build(self, t: BtfType) -> TypeShape:
        pool = self._pool
        if t.kind in types.RECORDS:
            return pool.record(t.keyword, t.name, t.size, [self._field(m) for m in t.members])
        if t.kind in types.ENUMS:
            enumerators = tuple((e.name, e.value) for e in t.enumerators)
            return pool.add(TypeShape("enum", t.size, t.name, enumerators=enumerators))
        if t.kind == types.ARRAY:
            return pool.array(self._layout(t.type), t.count)
        if t.kind == types.INT:
            return pool.integer(t.name, t.size, bool(t.encoding & types.INT_SIGNED))
        if t.kind == types.PTR:
            return pool.add(TypeShape("pointer", self._btf.pointer_size()))
        return pool.add(TypeShape("float" if t.kind == types.FLOAT else "unknown", t.size))

    def _field(self, member: Member) -> Field:
        offset, width = member.bit_offset, member.bit_size
        t = self._btf.strip(member.type)
        if not width and t.kind == types.INT and t.bit_size != 8 * t.size:
            offset, width = offset + t.bit_offset, t.bit_size  # the older form of a bit-field
        return Field(member.name, offset, width, self._layout(member.type))


def typedef_key(name: str) -> str:
    """Tags and typedef names are apart in C, and so in a table of definitions."""
    return f"typedef {name}"
