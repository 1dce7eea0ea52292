"""Types as LLVM's metadata: in full, or as the bare layouts that CO-RE relocations need."""

from __future__ import annotations

from typing import Final

from cfront.ir import debug
from cfront.ir.debug import DebugType, Member, unwrapped
from cfront.ir.metadata import Metadata
from cfront.ir.values import quote

NULL: Final = "null"

_TAGS: Final = {
    debug.ENUM: "enumeration_type",
    debug.STRUCT: "structure_type",
    debug.UNION: "union_type",
    debug.POINTER: "pointer_type",
    debug.TYPEDEF: "typedef",
    debug.CONST: "const_type",
    debug.VOLATILE: "volatile_type",
    debug.RESTRICT: "restrict_type",
    debug.ATOMIC: "atomic_type",
}


class TypeText:
    """A type gets its reference at once and its text in `finish`, so no chain of types recurses."""

    def __init__(self, metadata: Metadata) -> None:
        self.metadata: Final = metadata
        self._references: Final[dict[DebugType, str]] = {}
        self._unwritten: Final[list[DebugType]] = []

    def reference(self, type: DebugType | None) -> str:
        if type is None:
            return NULL
        reference = self._references.get(type)
        if reference is None:
            reference = self._references[type] = self.metadata.reserve()
            self._unwritten.append(type)
        return reference

    def finish(self) -> None:
        while self._unwritten:
            type = self._unwritten.pop()
            reference = self._references[type]
            self.metadata.define(reference, self.text(type))
            if type.kind == debug.TYPEDEF and type.base is None:
                self.metadata.for_code_generator[reference] = self._void_typedef(type)

    def text(self, type: DebugType) -> str:
        kind = type.kind
        if kind == debug.INTEGER or kind == debug.FLOAT:
            return _basic(self.name(type), type)
        if kind == debug.ENUM:
            return self._enum(type)
        if kind == debug.ARRAY:
            return self._array(type)
        if kind == debug.FUNCTION:
            operands = [self.reference(each) for each in [type.base, *type.parameters]]
            return f"!DISubroutineType(types: {self.metadata.group(operands)})"
        if type.is_record:
            return self.record(type.complete())
        return self._derived(type, self.reference(type.base))

    def name(self, type: DebugType) -> str:
        return type.name

    def annotations(self, kind: str, tags: list[str]) -> str:
        if not tags:
            return ""
        metadata = self.metadata
        pairs = [metadata.group([f'!"{kind}"', "!" + quote(tag)]) for tag in tags]
        return f", annotations: {metadata.group(pairs)}"

    def record(self, record: DebugType) -> str:
        if not record.is_defined:
            return f"{self.head(record)}, flags: DIFlagFwdDecl)"
        members = [self.member(record, member) for member in record.members]
        return (
            f"distinct {self.head(record)}{number_field('size', record.size * 8)}"
            f"{number_field('align', record.alignment * 8)}"
            f", elements: {self.metadata.group(members)}"
            f"{self.annotations('btf_decl_tag', record.tags)})"
        )

    def member(self, record: DebugType, member: Member) -> str:
        return self.metadata.node(
            f"!DIDerivedType(tag: DW_TAG_member{name_field(member.name)}"
            f", scope: {self.reference(record)}{member.place}"
            f", baseType: {self.reference(member.type)}{_extent(member)}"
            f"{self.annotations('btf_decl_tag', member.tags)})"
        )

    def head(self, type: DebugType) -> str:
        scope = "" if type.enclosing is None else f", scope: {self.reference(type.enclosing)}"
        name = name_field(self.name(type))
        return f"!DICompositeType(tag: DW_TAG_{_TAGS[type.kind]}{name}{scope}{type.place}"

    def _derived(self, type: DebugType, base: str) -> str:
        tag_kind = "btf_type_tag" if type.kind == debug.POINTER else "btf_decl_tag"
        name = name_field(self.name(type)) if type.kind == debug.TYPEDEF else ""
        return (
            f"!DIDerivedType(tag: DW_TAG_{_TAGS[type.kind]}{name}{type.place}, baseType: {base}"
            f"{number_field('size', type.size * 8)}{number_field('align', type.alignment * 8)}"
            f"{self.annotations(tag_kind, type.tags)})"
        )

    def _void_typedef(self, type: DebugType) -> str:
        """LLVM's BTF writer asserts on one, so it gets a stand-in that the back end turns back."""
        stand_in = (
            f"!DIBasicType(tag: DW_TAG_unspecified_type, name: {quote(self.name(type))}"
            ", encoding: DW_ATE_unsigned)"
        )
        return self._derived(type, stand_in) if type.tags else stand_in  # which can have no tags

    def _array(self, type: DebugType) -> str:
        metadata = self.metadata
        ranges = metadata.group([metadata.node(f"!DISubrange(count: {n})") for n in type.counts])
        return (
            f"!DICompositeType(tag: DW_TAG_array_type, baseType: {self.reference(type.base)}"
            f"{number_field('size', type.size * 8)}"
            f"{', flags: DIFlagVector' if type.is_vector else ''}, elements: {ranges})"
        )

    def _enum(self, type: DebugType) -> str:
        if not type.is_defined:
            return f"{self.head(type)}, flags: DIFlagFwdDecl)"
        values = [
            self.metadata.node(
                f"!DIEnumerator(name: {quote(each.name)}, value: {each.value}"
                f"{'' if each.is_signed else ', isUnsigned: true'})"
            )
            for each in type.enumerators
        ]
        return (
            f"{self.head(type)}, baseType: {self.reference(type.base)}, size: {type.size * 8}"
            f"{number_field('align', type.alignment * 8)}"
            f", elements: {self.metadata.group(values)})"
        )


class LayoutText(TypeText):
    """Sizes and offsets alone. A type's name is its position in `numbered`.

    LLVM's table of BTF strings is searched from its start for every name, and these have few.
    A struct has members only if an access steps through it. A union always has, since a copy out
    of a context is made through them.
    """

    def __init__(self, metadata: Metadata, numbered: list[DebugType]) -> None:
        super().__init__(metadata)
        self._numbered: Final = numbered
        self._roots: Final[dict[DebugType, str]] = {}
        self._entered: Final[set[DebugType]] = set()
        self._member_types: Final[dict[DebugType, str]] = {}

    def root(self, type: DebugType) -> str:
        """The node for a relocation's attachment, from which the type can be found again."""
        reference = self._roots.get(type)
        if reference is not None:
            return reference
        inner = unwrapped(type)
        while inner is not None and (inner.kind == debug.ARRAY or inner.kind == debug.POINTER):
            inner = unwrapped(inner.base)
        if inner is not None:
            self._entered.add(inner)
        named: DebugType | None = type
        while named is not None and named.kind > debug.TYPEDEF:
            named = named.base
        reference = self.reference(type)
        if named is not None and debug.ARRAY <= named.kind <= debug.POINTER:
            reference = self.metadata.node(
                f'!DIDerivedType(tag: DW_TAG_typedef, name: "{self.name(named)}"'
                f", baseType: {reference})"
            )
        self._roots[type] = reference
        return reference

    def name(self, type: DebugType) -> str:
        self._numbered.append(type)
        return str(len(self._numbered) - 1)

    def annotations(self, kind: str, tags: list[str]) -> str:
        return ""

    def head(self, type: DebugType) -> str:
        return f'!DICompositeType(tag: DW_TAG_{_TAGS[type.kind]}, name: "{self.name(type)}"'

    def text(self, type: DebugType) -> str:
        if type.kind == debug.FUNCTION:
            return "!DISubroutineType(types: !{null})"
        if type.kind == debug.STRUCT and type not in self._entered:
            size = number_field("size", type.complete().size * 8)
            return (
                f"distinct !DICompositeType(tag: DW_TAG_{_TAGS[type.kind]}{size}, elements: !{{}})"
            )
        return super().text(type)

    def member(self, record: DebugType, member: Member) -> str:
        base = self._member_types.get(member.type)
        if base is None:
            base = self._member_types[member.type] = self._member_type(member.type)
        return f"!DIDerivedType(tag: DW_TAG_member, baseType: {base}{_extent(member)})"

    def _member_type(self, written: DebugType) -> str:
        """An access can go on into a record or an array; of any other type the sign is enough."""
        type = unwrapped(written)
        assert type is not None
        if type.is_record or type.kind == debug.ARRAY:
            return self.reference(type)
        if type.kind == debug.POINTER:
            return self.metadata.node(
                "!DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)"
            )
        return self.metadata.node(_basic("", type.base or type))


def name_field(name: str) -> str:
    return f", name: {quote(name)}" if name else ""


def number_field(name: str, number: int) -> str:
    return f", {name}: {number}" if number else ""


def _basic(name: str, type: DebugType) -> str:
    return f'!DIBasicType(name: "{name}", size: {type.size * 8}, encoding: DW_ATE_{type.encoding})'


def _extent(member: Member) -> str:
    offset = number_field("offset", member.offset)
    if member.is_bit_field:
        flags = f", flags: DIFlagBitField, extraData: i64 {member.unit_start}"
        return f", size: {member.size}{offset}{flags}"
    return number_field("size", member.size) + number_field("align", member.alignment * 8) + offset
