"""C types as debug information describes them."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import EnumDecl, FieldDecl, FunctionDecl, RecordDecl, TagDecl
from cfront.ast.layout import alignment_of, size_of
from cfront.ast.node import Decl
from cfront.ast.types import (
    BOOL,
    CONST,
    LONG,
    RESTRICT,
    UNSIGNED_LONG,
    VOID,
    VOLATILE,
    ArrayType,
    AtomicType,
    ComplexType,
    EnumType,
    FloatType,
    FunctionType,
    IntType,
    PointerType,
    QualifiedType,
    RecordType,
    Sugar,
    Type,
    TypedefType,
    VectorType,
    as_integer,
    type_tags,
)
from cfront.basic.options import Options
from cfront.codegen.debug.files import Files
from cfront.ir import debug
from cfront.ir.debug import DebugType, Enumerator, Member, RecordSource

# Innermost first.
_QUALIFIERS: Final = ((RESTRICT, debug.RESTRICT), (VOLATILE, debug.VOLATILE), (CONST, debug.CONST))


class TypeNodes(RecordSource):
    """Of a record, nothing is read but its name and keyword until something needs its body.

    When `pruned`, types have no place, scope or alignment.
    """

    def __init__(self, files: Files, options: Options, pruned: bool) -> None:
        self._files: Final = files
        self._pruned: Final = pruned
        self._bool_name: Final = "bool" if options.standard >= 2023 else "_Bool"
        self._nodes: Final[dict[Type, DebugType | None]] = {VOID: None}
        self._uniqued: Final[dict[object, DebugType]] = {}
        self._records: Final[dict[DebugType, RecordDecl]] = {}
        self.enums: Final[list[DebugType]] = []
        self.subprograms: Final[dict[FunctionDecl, str]] = {}

    def node(self, type: Type) -> DebugType | None:
        """None for `void`."""
        qualifiers = 0
        while isinstance(type, Sugar) and not isinstance(type, TypedefType):
            if isinstance(type, QualifiedType):
                qualifiers |= type.added
            type = type.inner
        node = self._nodes.get(type) or self._build_with_operands(type)
        if qualifiers:
            for bit, kind in _QUALIFIERS:
                if qualifiers & bit:
                    node = self._wrapper(kind, node)
        return node

    def place_fields(self, decl: Decl) -> str:
        return "" if self._pruned else self._files.place(decl.loc).file_and_line

    def fill(self, record: DebugType) -> None:
        decl = self._records[record]
        if not self._pruned:
            decl.load()
            self._place_tag(record, decl)
        if not record.is_defined:
            return
        record.size = decl.body.size
        record.tags = tags_of(decl)
        record.alignment = 0 if self._pruned else _required_alignment(decl.type)
        unit_start = -1
        for field in described_fields(decl):
            type = self.node(field.type)
            assert type is not None
            size = field.bit_width if field.is_bit_field else size_of(field.type) * 8
            member = Member(field.name, type, field.bit_offset, size)
            member.unit_start = unit_start = _storage_unit(field, unit_start)
            if field.attributes:
                member.tags = tags_of(field)
            if not self._pruned:
                member.place = self.place_fields(field)
                member.alignment = field.requested_alignment or _required_alignment(field.type)
            record.members.append(member)

    def _build_with_operands(self, wanted: Type) -> DebugType | None:
        """Builds from the inside out, since a chain of typedefs can be long."""
        nodes = self._nodes
        pending = [wanted]
        while pending:
            type = pending[-1]
            depth = len(pending)
            for operand in _operands(type):
                while isinstance(operand, Sugar) and not isinstance(operand, TypedefType):
                    operand = operand.inner
                if operand not in nodes:
                    pending.append(operand)
            if len(pending) == depth and pending.pop() not in nodes:
                nodes[type] = self._build(type)
        return nodes[wanted]

    def _build(self, type: Type) -> DebugType:
        if isinstance(type, PointerType):
            node = DebugType(debug.POINTER, "", self.node(type.pointee), 8)
            node.tags = _usable([tagged.tag for tagged in type_tags(type.pointee)])
            return self._unique(node, tuple(node.tags))
        if isinstance(type, TypedefType):
            node = DebugType(debug.TYPEDEF, type.decl.name, self.node(type.inner), 0)
            node.tags = tags_of(type.decl)
            node.place = self.place_fields(type.decl)
            node.alignment = 0 if self._pruned else type.forced_alignment
            return self._unique(node, (node.name, node.place, node.alignment, tuple(node.tags)))
        if isinstance(type, RecordType):
            decl = type.decl
            node = DebugType(debug.UNION if decl.is_union else debug.STRUCT, decl.name, None, 0)
            node.is_defined = decl.is_defined
            node.source = self
            self._records[node] = decl
            return node
        if isinstance(type, ArrayType):
            counts, element = _dimensions(type)
            return self._array(type, element, counts)
        if isinstance(type, FunctionType):
            return self._function(type)
        if isinstance(type, EnumType):
            return self._enum(type.decl)
        if isinstance(type, AtomicType):
            return self._wrapper(debug.ATOMIC, self.node(type.value))
        if isinstance(type, VectorType):
            return self._array(type, type.element, [type.count])
        if isinstance(type, ComplexType):  # BTF has no such kind, but C gives it this layout
            return self._array(type, type.element, [2])
        assert isinstance(type, (IntType, FloatType))
        kind = debug.FLOAT if isinstance(type, FloatType) else debug.INTEGER
        node = DebugType(kind, self._bool_name if type is BOOL else type.name, None, type.size)
        node.encoding = _encoding(type)
        return self._unique(node, (node.name, node.size, node.encoding))

    def _unique(self, node: DebugType, details: object) -> DebugType:
        return self._uniqued.setdefault((node.kind, node.base, details), node)

    def _wrapper(self, kind: int, base: DebugType | None) -> DebugType:
        known = self._uniqued.get((kind, base, None))
        return known or self._unique(DebugType(kind, "", base, 0), None)

    def _array(self, type: Type, element: Type, counts: list[int]) -> DebugType:
        node = DebugType(debug.ARRAY, "", self.node(element), size_of(type))
        node.counts = counts
        node.is_vector = isinstance(type, VectorType)
        return self._unique(node, (tuple(counts), node.is_vector))

    def _function(self, type: FunctionType) -> DebugType:
        node = DebugType(debug.FUNCTION, "", self.node(type.result), 0)
        if type.prototyped:
            node.parameters = [self.node(parameter) for parameter in type.parameters]
        if type.variadic or not type.prototyped:
            node.parameters.append(None)
        return self._unique(node, tuple(node.parameters))

    def _enum(self, decl: EnumDecl) -> DebugType:
        integer = decl.integer_type
        if integer is None:
            node = DebugType(debug.ENUM, decl.name, None, 0)
            node.is_defined = False
        else:
            # BTF has no wider values, and LLVM stops at a wider type.
            base = integer if integer.size <= 8 else LONG if integer.signed else UNSIGNED_LONG
            node = DebugType(debug.ENUM, decl.name, self.node(base), integer.size)
            for each in decl.enumerators:
                is_signed = (as_integer(each.type) or integer).signed
                node.enumerators.append(Enumerator(each.name, base.wrap(each.value), is_signed))
            self.enums.append(node)
        if not self._pruned:
            node.alignment = decl.requested_alignment
            self._place_tag(node, decl)
        return node

    def _place_tag(self, node: DebugType, decl: TagDecl) -> None:
        if decl.enclosing is not None and not decl.name:
            node.enclosing = self.node(decl.enclosing.type)
        elif decl.function in self.subprograms:
            node.place = f", scope: {self.subprograms[decl.function]}"
        node.place += self.place_fields(decl)


def tags_of(decl: Decl) -> list[str]:
    return _usable(list(decl.tags)) if decl.attributes else []


def _usable(tags: list[str]) -> list[str]:
    """A BTF string ends at a zero, and the kernel refuses an empty tag."""
    return [text for text in [tag.partition("\0")[0] for tag in tags] if text]


def described_fields(record: RecordDecl) -> list[FieldDecl]:
    """The members that metadata lists, and that access strings count: no unnamed bit-fields."""
    return [field for field in record.body.fields if field.name or field.bit_width < 0]


def _operands(type: Type) -> list[Type]:
    if isinstance(type, PointerType):
        return [type.pointee]
    if isinstance(type, TypedefType):
        return [type.inner]
    if isinstance(type, ArrayType):
        return [_dimensions(type)[1]]
    if isinstance(type, FunctionType):
        return [type.result, *type.parameters]
    return []


def _dimensions(array: ArrayType) -> tuple[list[int], Type]:
    """One node holds all dimensions that are written together. -1 is an unknown count."""
    counts: list[int] = []
    element: Type = array
    while isinstance(element, ArrayType):
        counts.append(-1 if element.count is None else element.count)
        element = element.element
    return counts, element


def _storage_unit(field: FieldDecl, previous: int) -> int:
    """Where the run of bit-fields that holds this one starts, in bits; -1 for another member."""
    if not field.is_bit_field:
        return -1
    end = field.bit_offset + field.bit_width
    if previous < 0 or (field.bit_offset % 8 == 0 and end - previous > 64):
        return field.bit_offset // 8 * 8
    return previous


def _required_alignment(type: Type) -> int:
    """The alignment of a type that has one from an attribute, or else 0."""
    while not type.forced_alignment:
        proper = type.proper
        if isinstance(proper, ArrayType):
            type = proper.element
        elif isinstance(proper, (RecordType, EnumType)) and proper.decl.requested_alignment:
            break
        else:
            return 0
    return alignment_of(type)


def _encoding(type: IntType | FloatType) -> str:
    if isinstance(type, FloatType):
        return "float"
    if type is BOOL:
        return "boolean"
    sign = "signed" if type.signed else "unsigned"
    return sign + "_char" if type.name.endswith("char") else sign
