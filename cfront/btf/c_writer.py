"""Write one BTF type as a C declaration, character for character as bpftool does."""

from typing import Final

from cfront.btf import types
from cfront.btf.reader import MAX_DEPTH, Btf
from cfront.btf.types import BtfType

MAX_DECLARATORS: Final = 1_000_000  # a kernel's whole header has about 150,000

_MAX_INDENT: Final = 13
_QUALIFIERS: Final = {types.CONST: "const", types.VOLATILE: "volatile", types.RESTRICT: "restrict"}
_DERIVED: Final = types.MODIFIERS | {types.PTR, types.ARRAY, types.FUNC_PROTO}
_SCALARS: Final = frozenset((types.INT, types.FLOAT, types.ENUM, types.ENUM64))

# GCC's vector element types on arm64, which BTF records as integers that no compiler declares.
INTEGER_ALIASES: Final = {
    "__Poly8_t": "unsigned char",
    "__Poly16_t": "unsigned short",
    "__Poly64_t": "unsigned long long",
    "__Poly128_t": "unsigned __int128",
}


def is_forward(declared: BtfType) -> bool:
    """Whether this only announces a tag. BTF writes `enum e;` as an enum without values."""
    return declared.kind == types.FWD or (declared.kind == types.ENUM and not declared.enumerators)


def with_suffix(name: str, use: int) -> str:
    return name if use == 1 else f"{name}___{use}"


class Names:
    """Spells names. BTF may use one name twice, so later uses become `name___2` and so on."""

    def __init__(self) -> None:
        self._tag_counts: dict[str, int] = {}
        self._ordinary_counts: dict[str, int] = {}
        self._spellings: dict[int, str] = {}

    def of_type(self, named: BtfType) -> str:
        spelling = self._spellings.get(named.id)
        if spelling is None:
            counts = self._ordinary_counts if named.kind == types.TYPEDEF else self._tag_counts
            spelling = named.name if is_forward(named) else _numbered(named.name, counts)
            self._spellings[named.id] = spelling
        return spelling

    def of_enumerators(self, enum: BtfType) -> list[str]:
        return [_numbered(entry.name, self._ordinary_counts) for entry in enum.enumerators]


def _numbered(name: str, counts: dict[str, int]) -> str:
    count = counts[name] = counts.get(name, 0) + 1
    return with_suffix(name, count)


def _round_up(value: int, unit: int) -> int:
    return (value + unit - 1) // unit * unit


def _line(level: int) -> str:
    return "\n" + "\t" * min(level, _MAX_INDENT)


class CWriter:
    """Turns types into text. `enumerators` collects every enumerator name that it writes."""

    def __init__(self, btf: Btf, names: Names) -> None:
        self.enumerators: list[str] = []
        self._btf = btf
        self._names = names
        self._alignments: dict[int, int] = {}
        self._depth = 0
        self._declarators = 0

    def definition(self, declared: BtfType) -> str:
        """The file-scope declaration of a record, enum, typedef or aliased integer."""
        if declared.kind == types.INT:
            return f"typedef {INTEGER_ALIASES[declared.name]} {declared.name};"
        if declared.kind != types.TYPEDEF:
            return self._body(declared, 0) + ";"
        name = self._names.of_type(declared)
        if declared.type == 0 and name == "__gnuc_va_list":  # old GCCs wrote it as void
            return "typedef __builtin_va_list __gnuc_va_list;"
        return f"typedef {self._declaration(declared.type, name, 0)};"

    def forward(self, record: BtfType) -> str:
        return self._tag(record) + ";"

    def kfunc(self, function: BtfType, fastcall: bool) -> str:
        prototype = self._declaration(function.type, function.name, 0)
        return f"extern {'__bpf_fastcall ' if fastcall else ''}{prototype} __weak __ksym;"

    def _tag(self, tagged: BtfType) -> str:
        return f"{tagged.keyword} {self._names.of_type(tagged)}" if tagged.name else tagged.keyword

    def _body(self, tagged: BtfType, level: int) -> str:
        if tagged.kind in types.RECORDS:
            return self._tag(tagged) + self._record_body(tagged, level)
        if tagged.enumerators:
            return self._tag(tagged) + self._enum_body(tagged, level)
        return self._tag(tagged)

    def _enum_body(self, enum: BtfType, level: int) -> str:
        names = self._names.of_enumerators(enum)
        self.enumerators += names
        suffix = "" if enum.kind == types.ENUM else "LL" if enum.kind_flag else "ULL"
        parts = [" {"]
        for name, entry in zip(names, enum.enumerators, strict=True):
            parts.append(f"{_line(level + 1)}{name} = {entry.value}{suffix},")
        parts.append(_line(level) + "}")
        if enum.size == 1:
            parts.append(" __attribute__((mode(byte)))")
        elif enum.size == 8 and self._btf.pointer_size() == 8:
            values_are_wide = enum.kind == types.ENUM64 and any(
                entry.value >> 32 for entry in enum.enumerators
            )
            if not values_are_wide:
                parts.append(" __attribute__((mode(word)))")
        return "".join(parts)

    def _record_body(self, record: BtfType, level: int) -> str:
        packed = record.kind == types.STRUCT and self._natural_alignment(record, 0) == 0
        parts = [" {"]
        end = 0
        after_bit_field = False
        for member in record.members:
            if end < member.bit_offset:
                alignment = 1 if packed else self._alignment(member.type, 0)
                between = after_bit_field and member.bit_size != 0
                parts += self._padding(record, end, member.bit_offset, alignment, between, level)
            width = f": {member.bit_size}" if member.bit_size else ""
            declaration = self._declaration(member.type, member.name, level + 1)
            parts.append(f"{_line(level + 1)}{declaration}{width};")
            end = member.bit_offset + (member.bit_size or 8 * (self._btf.size_of(member.type) or 0))
            after_bit_field = member.bit_size != 0
        if record.kind == types.STRUCT and end < record.size * 8:
            alignment = self._alignment(record.id, 0)
            parts += self._padding(record, end, record.size * 8, alignment, False, level)
        parts.append(_line(level) + "}" if record.members or record.size else "}")
        if packed:
            parts.append(" __attribute__((packed))")
        return "".join(parts)

    def _padding(
        self, record: BtfType, start: int, end: int, alignment: int, between: bool, level: int
    ) -> list[str]:
        """Unnamed bit-fields for the gap from bit `start` to `end`, unless C leaves it anyway.

        `alignment` is that of what follows; `between` says that both neighbours are bit-fields.
        """
        units = [(self._btf.pointer_size() * 8, "long"), (32, "int"), (16, "short"), (8, "char")]
        fitting = [unit for unit in units if _round_up(start, unit[0]) <= end]
        bits, name = fitting[0] if fitting else units[-1]
        fields: list[str] = []
        boundary = _round_up(start, bits)
        if start < boundary <= end:
            if between:
                fields.append(f"{name}: {boundary - start};")
            elif boundary == end:
                if _round_up(start, max(alignment, 1) * 8) != end:
                    fields.append(f"{name}: 0;")
            elif end - boundary <= boundary - start:
                fields.append(f"{name}: 0;")
            start = boundary
        whole, rest = divmod(end - start, bits)
        self._count_declarators(record.id, whole)
        fields += [f"{name}: {bits};"] * whole
        if rest:
            holding = [unit[1] for unit in units if unit[0] >= rest]
            fields.append(f"{holding[-1]}: {rest};")
        return [_line(level + 1) + field for field in fields]

    def _alignment(self, type_id: int, depth: int) -> int:
        """BTF has no alignments: this is the one that explains the offsets, or 0 if unsized."""
        alignment = self._alignments.get(type_id)
        if alignment is not None:
            return alignment
        if depth > MAX_DEPTH:
            raise self._btf.too_deep(type_id)
        stripped = self._btf.strip(type_id)
        if stripped.kind in _SCALARS:
            alignment = min(stripped.size, self._btf.pointer_size())
        elif stripped.kind == types.ARRAY:
            alignment = self._alignment(stripped.type, depth + 1)
        elif stripped.kind in types.RECORDS:
            alignment = self._natural_alignment(stripped, depth + 1) or 1
        else:
            alignment = self._btf.pointer_size() if stripped.kind == types.PTR else 0
        self._alignments[type_id] = alignment
        return alignment

    def _natural_alignment(self, record: BtfType, depth: int) -> int:
        """The strictest alignment among the members, or 0 if the record must be packed."""
        strictest = 1
        for member in record.members:
            alignment = self._alignment(member.type, depth)
            if alignment and not member.bit_size and member.bit_offset % (8 * alignment):
                return 0
            strictest = max(strictest, alignment)
        return 0 if record.size % strictest else strictest

    def _count_declarators(self, type_id: int, count: int) -> None:
        self._declarators += count
        if self._declarators > MAX_DECLARATORS:
            raise self._btf.error(type_id, f"its C text needs over {MAX_DECLARATORS} declarators")

    def _declaration(self, type_id: int, name: str, level: int) -> str:
        """`name` declared with a type: `const char *name[2]`."""
        self._count_declarators(type_id, 1)
        derivations: list[BtfType] = []  # outermost first
        base = self._btf[type_id]
        while base.kind in _DERIVED:
            derivations.append(base)
            base = self._btf[base.type]
            if len(derivations) > MAX_DEPTH:
                raise self._btf.too_deep(type_id)
        depth = self._depth
        self._depth += len(derivations) + 1
        if self._depth > MAX_DEPTH:
            raise self._btf.too_deep(type_id)
        text = _take_qualifiers(derivations) + self._specifier(base, level)
        text += self._declarator(derivations, name, level, " ")
        self._depth = depth
        return text

    def _specifier(self, base: BtfType, level: int) -> str:
        if base.kind == types.TYPEDEF:
            return self._names.of_type(base)
        if base.keyword:
            return self._tag(base) if base.name else self._body(base, level)
        if base.kind == types.INT or base.kind == types.FLOAT:
            return base.name
        if base.kind != types.VOID:
            raise self._btf.error(base.id, f"a {types.KIND_NAMES[base.kind]} is used as a type")
        return "void"

    def _declarator(self, derivations: list[BtfType], name: str, level: int, gap: str) -> str:
        """Uses up `derivations` from the end. `gap` goes before a star or the name."""
        text = ""
        while derivations:
            derived = derivations.pop()
            if derived.kind == types.ARRAY or derived.kind == types.FUNC_PROTO:
                return text + self._suffixed(derived, derivations, name, level, gap)
            if derived.kind == types.PTR:
                text += gap + "*"
            elif derived.kind == types.TYPE_TAG:
                text += _take_qualifiers(derivations) + _tag_attribute(derived)
            else:
                text += " " + _QUALIFIERS[derived.kind]
            gap = "" if derived.kind == types.PTR else " "
        return text + gap + name if name else text

    def _suffixed(
        self, derived: BtfType, derivations: list[BtfType], name: str, level: int, gap: str
    ) -> str:
        """An array or function declarator. Qualifiers on either mean nothing, and are dropped."""
        while derivations and derivations[-1].kind in types.MODIFIERS:
            derivations.pop()
        lead = gap if name else ""
        if not derivations:
            inner = lead + name
        elif derived.kind == types.FUNC_PROTO:
            inner = f" ({self._declarator(derivations, name, level, '')})"
        elif derivations[-1].kind == types.ARRAY:
            inner = lead + self._declarator(derivations, name, level, "")
        else:
            inner = f"{lead}({self._declarator(derivations, name, level, '')})"
        if derived.kind == types.ARRAY:
            return f"{inner}[{derived.count}]"
        parameters = [self._declaration(each.type, each.name, level) for each in derived.members]
        if len(parameters) > 1 and derived.members[-1].type == 0:
            parameters[-1] = "..."
        return f"{inner}({', '.join(parameters) or 'void'})"


def _take_qualifiers(derivations: list[BtfType]) -> str:
    text = ""
    while derivations and derivations[-1].kind in _QUALIFIERS:
        text += _QUALIFIERS[derivations.pop().kind] + " "
    return text


def _tag_attribute(tag: BtfType) -> str:
    if tag.kind_flag:
        return f" __attribute__(({tag.name}))"
    escaped = tag.name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f' __attribute__((btf_type_tag("{escaped}")))'
