"""The metadata nodes of C types."""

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
from cfront.codegen.debug.reach import (
    CONTAINER,
    NAMED_RECORD,
    POINTER,
    UNNAMED_RECORD,
    WRAPPER,
    Reach,
    Shape,
)
from cfront.ir.metadata import Metadata
from cfront.ir.values import quote

NULL: Final = "null"  # stands for `void`, and for the `...` of a function type

# Innermost first.
_QUALIFIER_TAGS: Final = ((RESTRICT, "restrict"), (VOLATILE, "volatile"), (CONST, "const"))


class TypeNodes:
    """A record's node is only reserved at first, so a long chain of records never recurses.

    When `pruned`, types have no place, scope or alignment, and only the records that BTF may define
    get a body. Of any other record nothing is read but its name and keyword.
    """

    def __init__(
        self, metadata: Metadata, files: Files, options: Options, for_object: bool
    ) -> None:
        self._metadata: Final = metadata
        self._files: Final = files
        self._for_object: Final = for_object
        self.pruned: Final = for_object and not options.full_debug_info
        self._bool_name: Final = "bool" if options.standard >= 2023 else "_Bool"
        self._reach: Final = Reach()
        self._nodes: Final[dict[Type, str]] = {VOID: NULL}
        self._unfinished: Final[dict[str, RecordDecl]] = {}
        self.enums: Final[list[str]] = []
        self.subprograms: Final[dict[FunctionDecl, str]] = {}

    def node(self, type: Type) -> str:
        qualifiers = 0
        while isinstance(type, Sugar) and not isinstance(type, TypedefType):
            if isinstance(type, QualifiedType):
                qualifiers |= type.added
            type = type.inner
        node = self._nodes.get(type) or self._build_with_operands(type)
        if qualifiers:
            for bit, word in _QUALIFIER_TAGS:
                if qualifiers & bit:
                    node = self._derived(f"DW_TAG_{word}_type", node, "", WRAPPER)
        return node

    def root(self, type: Type) -> str:
        """The node of a type that BTF will hold, because a symbol or a relocation has it."""
        node = self.node(type)
        self._reach.add_root(node)
        return node

    def map_root(self, type: Type) -> str:
        """In a map definition, and in those nested in it, BTF defines what members point to."""
        pending = [type]
        seen: set[RecordDecl] = set()
        while pending:
            proper = pending.pop().proper
            if isinstance(proper, (PointerType, ArrayType)):
                pending += _operands(proper)
            elif isinstance(proper, RecordType) and proper.decl.is_defined:
                if proper.decl in seen:
                    continue
                seen.add(proper.decl)
                for field in described_fields(proper.decl):
                    self.root(field.type)
                    if not isinstance(field.type.proper, PointerType):
                        pending.append(field.type)
        return self.root(type)

    def name_field(self, name: str) -> str:
        return f", name: {quote(name)}" if name else ""

    def place_fields(self, decl: Decl) -> str:
        return "" if self.pruned else self._files.place(decl.loc).file_and_line

    def alignment_field(self, alignment: int) -> str:
        return "" if self.pruned else _number_field("align", alignment * 8)

    def tags_field(self, decl: Decl) -> str:
        if not decl.attributes:
            return ""
        return self._annotations("btf_decl_tag", [tag for tag in decl.tags if tag])

    def finish(self) -> None:
        """Fills in the node of every record that has been mentioned."""
        reach = self._reach
        while reach.new_records:
            node = reach.new_records.pop()
            record = self._unfinished.pop(node)
            self._define(node, record, record.is_defined)
            if record.is_defined:
                for field in described_fields(record):
                    reach.add_member(self.node(field.type))
        while self._unfinished:
            node, record = self._unfinished.popitem()
            self._define(node, record, record.is_defined and not self.pruned)

    def _build_with_operands(self, wanted: Type) -> str:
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

    def _build(self, type: Type) -> str:
        if isinstance(type, PointerType):
            return self._pointer(type)
        if isinstance(type, TypedefType):
            decl = type.decl
            tag = f"DW_TAG_typedef{self.name_field(decl.name)}{self.place_fields(decl)}"
            rest = self.alignment_field(type.forced_alignment) + self.tags_field(decl)
            base = self.node(type.inner)
            if base == NULL and self._for_object:  # llvmlite's BTF writer asserts against that
                base = self._derived("DW_TAG_volatile_type", NULL, "", WRAPPER)
            return self._derived(tag, base, rest, WRAPPER)
        if isinstance(type, RecordType):
            node = self._metadata.reserve()
            self._unfinished[node] = type.decl
            self._reach.shapes[node] = Shape(NAMED_RECORD if type.decl.name else UNNAMED_RECORD, [])
            return node
        if isinstance(type, ArrayType):
            counts, element = _dimensions(type)
            return self._array(type, element, counts, "")
        if isinstance(type, FunctionType):
            return self._function(type)
        if isinstance(type, EnumType):
            return self._enum(type.decl)
        if isinstance(type, AtomicType):
            return self._derived("DW_TAG_atomic_type", self.node(type.value), "", WRAPPER)
        if isinstance(type, VectorType):
            return self._array(type, type.element, [type.count], ", flags: DIFlagVector")
        if isinstance(type, ComplexType):  # BTF has no such kind, but C gives it this layout
            return self._array(type, type.element, [2], "")
        assert isinstance(type, (IntType, FloatType))
        name = self._bool_name if type is BOOL else type.name
        return self._metadata.node(
            f'!DIBasicType(name: "{name}", size: {type.size * 8}, encoding: {_encoding(type)})'
        )

    def _derived(self, tag: str, base: str, rest: str, kind: int) -> str:
        node = self._metadata.node(f"!DIDerivedType(tag: {tag}, baseType: {base}{rest})")
        self._reach.shapes[node] = Shape(kind, [base])
        return node

    def _pointer(self, type: PointerType) -> str:
        tags = [tagged.tag for tagged in type_tags(type.pointee) if tagged.tag]
        rest = ", size: 64" + self._annotations("btf_type_tag", tags)
        kind = WRAPPER if tags else POINTER
        return self._derived("DW_TAG_pointer_type", self.node(type.pointee), rest, kind)

    def _array(self, type: Type, element: Type, counts: list[int], flags: str) -> str:
        metadata = self._metadata
        base = self.node(element)
        ranges = metadata.group([metadata.node(f"!DISubrange(count: {n})") for n in counts])
        node = metadata.node(
            f"!DICompositeType(tag: DW_TAG_array_type, baseType: {base}"
            f"{_number_field('size', size_of(type) * 8)}{flags}, elements: {ranges})"
        )
        self._reach.shapes[node] = Shape(CONTAINER, [base])
        return node

    def _function(self, type: FunctionType) -> str:
        operands = [self.node(type.result)]
        if type.prototyped:
            operands += [self.node(parameter) for parameter in type.parameters]
        if type.variadic or not type.prototyped:
            operands.append(NULL)
        node = self._metadata.node(f"!DISubroutineType(types: {self._metadata.group(operands)})")
        self._reach.shapes[node] = Shape(CONTAINER, operands)
        return node

    def _enum(self, decl: EnumDecl) -> str:
        metadata = self._metadata
        head = self._composite_head("enumeration", decl)
        integer = decl.integer_type
        if integer is None:
            return metadata.node(f"{head}, flags: DIFlagFwdDecl)")
        # BTF has no wider values, and LLVM stops at a wider type.
        base = integer if integer.size <= 8 else LONG if integer.signed else UNSIGNED_LONG
        values: list[str] = []
        for enumerator in decl.enumerators:
            signed = (as_integer(enumerator.type) or integer).signed
            value = f"{base.wrap(enumerator.value)}{'' if signed else ', isUnsigned: true'}"
            name = quote(enumerator.name)
            values.append(metadata.node(f"!DIEnumerator(name: {name}, value: {value})"))
        node = metadata.node(
            f"{head}, baseType: {self.node(base)}, size: {integer.size * 8}"
            f"{self.alignment_field(decl.requested_alignment)}"
            f", elements: {metadata.group(values)})"
        )
        self.enums.append(node)
        return node

    def _define(self, node: str, record: RecordDecl, with_body: bool) -> None:
        keyword = "union" if record.is_union else "structure"
        if not with_body:
            head = self._composite_head(keyword, record)
            self._metadata.define(node, f"{head}, flags: DIFlagFwdDecl)")
            return
        members: list[str] = []
        unit_start = -1
        for field in described_fields(record):
            unit_start = _storage_unit(field, unit_start)
            members.append(self._member(node, field, unit_start))
        self._metadata.define(
            node,
            f"distinct {self._composite_head(keyword, record)}"
            f"{_number_field('size', record.body.size * 8)}"
            f"{self.alignment_field(_required_alignment(record.type))}"
            f", elements: {self._metadata.group(members)}{self.tags_field(record)})",
        )

    def _member(self, parent: str, field: FieldDecl, unit_start: int) -> str:
        text = f"!DIDerivedType(tag: DW_TAG_member{self.name_field(field.name)}"
        if not self.pruned:
            text += f", scope: {parent}{self.place_fields(field)}"
        text += f", baseType: {self.node(field.type)}"
        offset = _number_field("offset", field.bit_offset)
        if field.is_bit_field:
            text += f", size: {field.bit_width}{offset}"
            text += f", flags: DIFlagBitField, extraData: i64 {unit_start}"
        else:
            text += _number_field("size", size_of(field.type) * 8)
            if not self.pruned:
                alignment = field.requested_alignment or _required_alignment(field.type)
                text += self.alignment_field(alignment)
            text += offset
        return self._metadata.node(f"{text}{self.tags_field(field)})")

    def _composite_head(self, keyword: str, decl: TagDecl) -> str:
        head = f"!DICompositeType(tag: DW_TAG_{keyword}_type{self.name_field(decl.name)}"
        if self.pruned:
            return head
        if isinstance(decl, RecordDecl):
            decl.load()
        if decl.enclosing is not None and not decl.name:
            head += f", scope: {self.node(decl.enclosing.type)}"
        elif decl.function in self.subprograms:
            head += f", scope: {self.subprograms[decl.function]}"
        return head + self.place_fields(decl)

    def _annotations(self, kind: str, tags: list[str]) -> str:
        if not tags:
            return ""
        metadata = self._metadata
        pairs = [metadata.group([f'!"{kind}"', "!" + quote(tag)]) for tag in tags]
        return f", annotations: {metadata.group(pairs)}"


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
        return "DW_ATE_float"
    if type is BOOL:
        return "DW_ATE_boolean"
    sign = "DW_ATE_signed" if type.signed else "DW_ATE_unsigned"
    return sign + "_char" if type.name.endswith("char") else sign


def _number_field(name: str, number: int) -> str:
    return f", {name}: {number}" if number else ""
