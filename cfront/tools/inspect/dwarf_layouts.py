"""Layouts read from DWARF."""

from cfront.elf.dwarf import RECORD_KINDS, Entry, Unit, member_offset
from cfront.tools.inspect.layouts import Field, ShapePool, TypeShape, typedef_key

_QUALIFIERS = {
    "const_type": "const",
    "volatile_type": "volatile",
    "restrict_type": "restrict",
    "atomic_type": "_Atomic",
}
_POINTERS = {"pointer_type": "*", "reference_type": "&", "rvalue_reference_type": "&&"}
_FLOAT_ENCODINGS = {3, 4}  # DW_ATE_complex_float, DW_ATE_float
_SIGNED_ENCODINGS = {5, 6}  # DW_ATE_signed, DW_ATE_signed_char
_MAX_WRITTEN_LENGTH = 1000  # function types can double in length with each level


class DwarfLayouts:
    """The layouts of the types in one file's DWARF."""

    def __init__(self, units: list[Unit], big_endian: bool, pool: ShapePool) -> None:
        self._units = units
        self._big_endian = big_endian
        self._pool = pool
        self._layouts: dict[Entry, TypeShape] = {}
        self._spellings: dict[Entry | None, str] = {None: "void"}
        # An entry that has each layout, for its signature.
        self.origins: dict[TypeShape, tuple[Unit, Entry]] = {}

    def definitions(self) -> dict[str, list[TypeShape]]:
        """Records and enums by tag, and by the name of each typedef of one."""
        found: dict[str, list[TypeShape]] = {}
        for unit in self._units:
            for entry in unit.entries:
                if not (entry.tag == "typedef" or entry.is_record_definition) or not entry.name:
                    continue
                target = _strip(entry)
                if target is not None and target.is_record_definition:
                    name, layout = entry.qualified_name, self._layout(target)
                    found.setdefault(name if target is entry else typedef_key(name), []).append(
                        layout
                    )
                    self.origins.setdefault(layout, (unit, target))
        return found

    def _layout(self, entry: Entry | None) -> TypeShape:
        entry = _strip(entry)
        if entry is None:
            return self._pool.add(TypeShape("unknown"))
        if entry not in self._layouts:
            self._layouts[entry] = self._build(entry)
        return self._layouts[entry]

    def _build(self, entry: Entry) -> TypeShape:
        pool, size = self._pool, entry.number("byte_size") or 0
        if entry.tag == "enumeration_type":
            values = tuple((e.name, e.number("const_value") or 0) for e in entry.children)
            return pool.add(TypeShape("enum", size, entry.qualified_name, enumerators=values))
        if entry.is_record_definition:
            kind = "union" if entry.tag == "union_type" else "struct"
            members = [self._field(child) for child in entry.children if _takes_space(child)]
            return pool.record(kind, entry.qualified_name, size, members)
        if entry.tag == "array_type":
            layout = self._layout(entry.reference("type"))
            for count in _dimensions(entry):
                layout = pool.array(layout, count)
            return layout
        if entry.tag in _POINTERS:
            return pool.add(TypeShape("pointer", size or self._units[0].address_size))
        if entry.tag != "base_type":
            return pool.add(TypeShape("unknown"))
        if entry.number("encoding") in _FLOAT_ENCODINGS:
            return pool.add(TypeShape("float", size))
        return pool.integer(entry.name, size, entry.number("encoding") in _SIGNED_ENCODINGS)

    def _field(self, member: Entry) -> Field:
        type_ = member.reference("type")
        layout, width = self._layout(type_), member.number("bit_size") or 0
        location = member.attributes.get("data_member_location")
        start = member_offset(location) if isinstance(location, bytes) else location
        offset = 8 * start if isinstance(start, int) else member.number("data_bit_offset") or 0
        # Before DWARF 4's data_bit_offset: counted from the top bit of the unit that holds it.
        from_top = member.number("bit_offset")
        if from_top is not None:
            if from_top >= 1 << 63:  # clang stores a negative one as unsigned
                from_top -= 1 << 64
            unit_bits = 8 * (member.number("byte_size") or layout.size)
            offset += from_top if self._big_endian else unit_bits - from_top - width
        return Field(member.name, offset, width, layout, self._written(type_))

    def _written(self, entry: Entry | None) -> str:
        """A type's spelling, to be read from right to left. It is not always valid C."""
        if entry is not None and entry not in self._spellings:
            self._spellings[entry] = self._spell(entry)[:_MAX_WRITTEN_LENGTH]
        return self._spellings[entry]

    def _spell(self, entry: Entry) -> str:
        if signed := entry.reference("signature"):
            return self._written(signed)
        if entry.tag in RECORD_KINDS:
            return f"{RECORD_KINDS[entry.tag]} {entry.qualified_name or '<anonymous>'}"
        if entry.name:
            return entry.name
        target = entry.reference("type")
        inner = self._written(target)
        if entry.tag in _QUALIFIERS:
            qualifier = _QUALIFIERS[entry.tag]
            return f"{inner}{qualifier}" if inner.endswith("*") else f"{qualifier} {inner}"
        if entry.tag in _POINTERS:
            return f"{inner} {_POINTERS[entry.tag]}"
        if entry.tag == "array_type":
            return inner + "".join(f"[{count}]" for count in _dimensions(entry))
        parameters = [
            self._written(child.reference("type")) if child.tag == "formal_parameter" else "..."
            for child in entry.children
        ]
        return f"{inner} ({', '.join(parameters)})"


def _strip(entry: Entry | None) -> Entry | None:
    """The type behind typedefs, qualifiers and stand-ins for type units; None for void."""
    if entry is None:
        return None
    if entry.tag == "typedef" or entry.tag in _QUALIFIERS:
        return _strip(entry.reference("type"))
    return _strip(entry.reference("signature")) or entry


def _takes_space(child: Entry) -> bool:
    """Whether a record's child is a member that is not static, or a base class."""
    return child.tag in ("member", "inheritance") and "declaration" not in child.attributes


def _dimensions(array: Entry) -> list[int]:
    """A flexible array counts as empty, as in BTF."""
    counts = []
    for subrange in array.children:
        last = subrange.number("upper_bound")
        # g++ gives a zero-length array the upper bound -1, stored as unsigned.
        if last is None or last in (0xFFFFFFFF, 0xFFFFFFFFFFFFFFFF):
            last = -1
        counts.append(subrange.number("count") or last + 1)
    return counts
