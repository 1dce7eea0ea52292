"""LLVM types for C types, and the access units of bit-fields."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import FieldDecl, RecordDecl
from cfront.ast.layout import alignment_of, round_up, size_of
from cfront.ast.types import (
    BOOL,
    ArrayType,
    AtomicType,
    ComplexType,
    EnumType,
    FloatType,
    FunctionType,
    IntType,
    PointerType,
    RecordType,
    Type,
    VectorType,
    as_record,
)
from cfront.basic.target import Target
from cfront.ir.values import identifier

_FLOAT_TYPES: Final = {4: "float", 8: "double", 16: "x86_fp80"}
_REGISTER_SIZE: Final = 8
_WIDEST_ALIGNMENT: Final = 16


def is_signed(type: Type) -> bool:
    proper = type.proper
    if isinstance(proper, IntType):
        return proper.signed
    if isinstance(proper, EnumType):
        return proper.decl.integer_type is not None and proper.decl.integer_type.signed
    return isinstance(proper, AtomicType) and is_signed(proper.value)


def without_atomic(type: Type) -> Type:
    proper = type.proper
    return proper.value if isinstance(proper, AtomicType) else type


def pointer_to(pointee: Type) -> str:
    space = pointee.address_space
    return f"ptr addrspace({space})" if space else "ptr"


def pointer_suffix(type: str) -> str:
    """How a pointer type is spelled in an intrinsic's name."""
    return "p" + (type[len("ptr addrspace(") : -1] or "0")


def scalar_type(type: Type) -> str:
    """The type of a scalar's value: `_Bool` is `i1` here."""
    proper = type.proper
    if isinstance(proper, IntType):
        return f"i{proper.bits}"
    if isinstance(proper, PointerType):
        return pointer_to(proper.pointee)
    if isinstance(proper, EnumType):
        return "i32" if proper.decl.integer_type is None else f"i{proper.decl.integer_type.bits}"
    if isinstance(proper, FloatType):
        return _FLOAT_TYPES[proper.size]
    return scalar_type(proper.value) if isinstance(proper, AtomicType) else "void"


def byte_array(count: int) -> str:
    return "i8" if count == 1 else f"[{count} x i8]"


def _natural_size(size: int) -> int:
    """How many bytes LLVM sets aside for an integer of `size` bytes."""
    return round_up(size, min(1 << (size - 1).bit_length(), _WIDEST_ALIGNMENT))


class AccessUnit:
    """The bytes that are loaded and stored to reach a bit-field; `offset` is in the record."""

    def __init__(self, offset: int, size: int) -> None:
        self.offset: Final = offset
        self.size: Final = size


class _Element:
    def __init__(self, offset: int, size: int, alignment: int, type: str) -> None:
        self.offset: Final = offset
        self.size: Final = size
        self.alignment: Final = alignment  # LLVM's, which knows nothing of C's attributes
        self.type: Final = type
        self.fields: Final[list[FieldDecl]] = []


class RecordLayout:
    """A record's LLVM type. `index` gives the element at which each member of a struct starts."""

    def __init__(self, name: str) -> None:
        self.name: Final = name
        self.elements: Final[list[str]] = []
        self.index: Final[dict[FieldDecl, int]] = {}
        self.packed = False
        self.alignment = 1

    def enclose(self, items: list[str]) -> str:
        text = "{ " + ", ".join(items) + " }" if items else "{}"
        return f"<{text}>" if self.packed else text


class TypeLowering:
    def __init__(self, target: Target) -> None:
        self._target: Final = target
        self._layouts: Final[dict[RecordDecl, RecordLayout]] = {}
        self._names: Final[set[str]] = set()
        self._units: Final[dict[FieldDecl, AccessUnit]] = {}

    def definitions(self) -> list[str]:
        return [
            f"{layout.name} = type {layout.enclose(layout.elements)}"
            for layout in self._layouts.values()
        ]

    def memory(self, type: Type) -> str:
        """The type of an object. Whatever has no size is a byte, since LLVM needs one."""
        proper = type.proper
        if isinstance(proper, IntType):
            return f"i{proper.size * 8}"
        if isinstance(proper, PointerType):
            return pointer_to(proper.pointee)
        if isinstance(proper, RecordType):
            return self.record(proper.decl).name if proper.decl.is_defined else "i8"
        if isinstance(proper, ArrayType):
            return f"[{proper.count or 0} x {self.memory(proper.element)}]"
        if isinstance(proper, EnumType):
            return self.memory(proper.decl.integer_type or BOOL)
        if isinstance(proper, FloatType):
            return _FLOAT_TYPES[proper.size]
        if isinstance(proper, ComplexType):
            return f"[2 x {self.memory(proper.element)}]"
        if isinstance(proper, VectorType):
            return f"<{proper.count} x {self.memory(proper.element)}>"
        if isinstance(proper, AtomicType):
            padding = size_of(proper) - size_of(proper.value)
            value = self.memory(proper.value)
            return f"{{ {value}, [{padding} x i8] }}" if padding else value
        return "ptr" if isinstance(proper, FunctionType) else "i8"

    def record(self, decl: RecordDecl) -> RecordLayout:
        layout = self._layouts.get(decl)
        if layout is None:
            name = f"{decl.keyword}.{decl.name or decl.typedef_name or 'anon'}"
            if name in self._names:
                name += f".{len(self._names)}"
            self._names.add(name)
            layout = RecordLayout(identifier("%", name))
            elements = self._elements(decl)
            if decl.is_union and elements:
                elements = [_union_storage(elements, decl.body.size)]
            _fill(layout, elements, decl.body.size)
            self._layouts[decl] = layout
        return layout

    def unit(self, field: FieldDecl) -> AccessUnit:
        if field not in self._units:
            self._choose_units(field.parent)
        return self._units[field]

    def _alignment(self, type: Type) -> int:
        proper = type.proper
        if isinstance(proper, RecordType):
            return self.record(proper.decl).alignment
        if isinstance(proper, (ArrayType, ComplexType)):
            return self._alignment(proper.element)
        if isinstance(proper, AtomicType):
            return self._alignment(proper.value)
        if isinstance(proper, (IntType, EnumType)):
            return min(size_of(proper), _WIDEST_ALIGNMENT)
        return alignment_of(proper)

    def _elements(self, decl: RecordDecl) -> list[_Element]:
        elements: list[_Element] = []
        last_unit: AccessUnit | None = None
        for field in decl.body.fields:
            if field.bit_width < 0:
                size, alignment = size_of(field.type), self._alignment(field.type)
                elements.append(
                    _Element(field.bit_offset // 8, size, alignment, self.memory(field.type))
                )
            elif field.bit_width == 0:
                continue
            elif self.unit(field) is not last_unit:
                last_unit = self.unit(field)
                elements.append(_unit_element(last_unit))
            elements[-1].fields.append(field)
        return elements

    def _choose_units(self, decl: RecordDecl) -> None:
        """Groups bit-fields as clang does: the verifier cares how wide each access is."""
        body = decl.body
        fields = body.fields
        position = 0
        while position < len(fields):
            field = fields[position]
            if field.bit_width <= 0:
                position += 1
            elif decl.is_union:
                size = (field.bit_width + 7) // 8
                natural = _natural_size(size)
                self._units[field] = AccessUnit(0, natural if natural <= body.size else size)
                position += 1
            else:
                end, size = self._widest_unit(decl, position)
                unit = AccessUnit(field.bit_offset // 8, size)
                for member in fields[position:end]:
                    self._units[member] = unit
                position = end

    def _widest_unit(self, decl: RecordDecl, first: int) -> tuple[int, int]:
        """Gives the index after the last field that shares a unit with `first`, and its size."""
        fields = decl.body.fields
        start = fields[first].bit_offset // 8
        best = (first, 0)
        end = first
        while True:
            end += 1
            while end < len(fields) and fields[end].bit_width > 0 and fields[end].bit_offset % 8:
                end += 1
            last = fields[end - 1]
            size = (last.bit_offset + last.bit_width + 7) // 8 - start
            if best[0] == first:
                best = (end, size)
            elif size > _REGISTER_SIZE:
                return best
            natural = _natural_size(size)
            alignment = min(natural, _WIDEST_ALIGNMENT)
            if self._target.is_bpf and (alignment > decl.body.alignment or start % alignment):
                return best
            if start + natural <= _next_used_offset(decl, end):
                best = (end, natural)
            if end == len(fields) or fields[end].bit_width <= 0:
                return best


def _next_used_offset(decl: RecordDecl, position: int) -> int:
    fields = decl.body.fields
    for index in range(position, len(fields)):
        field = fields[index]
        record = as_record(field.type)
        if field.bit_width != 0 and (record is None or record.body.fields):
            return field.bit_offset // 8
    return decl.body.size


def _unit_element(unit: AccessUnit) -> _Element:
    if _natural_size(unit.size) != unit.size:
        return _Element(unit.offset, unit.size, 1, byte_array(unit.size))
    return _Element(unit.offset, unit.size, min(unit.size, _WIDEST_ALIGNMENT), f"i{unit.size * 8}")


def _union_storage(elements: list[_Element], size: int) -> _Element:
    best = elements[0]
    for element in elements:
        if (element.alignment, element.size) > (best.alignment, best.size):
            best = element
    return best if best.size <= size else _Element(0, size, 1, byte_array(size))


def _fill(layout: RecordLayout, elements: list[_Element], size: int) -> None:
    alignment = max([element.alignment for element in elements], default=1)
    layout.packed = size % alignment != 0 or any(
        [element.offset % element.alignment != 0 for element in elements]
    )
    layout.alignment = 1 if layout.packed else alignment
    end = 0
    for element in elements:
        if element.offset != round_up(end, 1 if layout.packed else element.alignment):
            layout.elements.append(byte_array(element.offset - end))
        for field in element.fields:
            layout.index[field] = len(layout.elements)
        layout.elements.append(element.type)
        end = element.offset + element.size
    if size != round_up(end, layout.alignment):
        layout.elements.append(byte_array(size - end))
