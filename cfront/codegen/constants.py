"""Initialisers as LLVM constants. Runs of zeros take no room, however long they are."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import FieldDecl, LabelDecl, RecordDecl, ValueDecl
from cfront.ast.evaluate import Address, constant_aggregate, evaluate
from cfront.ast.expressions import (
    TO_UNION,
    Cast,
    CompoundLiteral,
    Initializer,
    IntegerLiteral,
    StringLiteral,
    signed_float_literal,
    union_initializer,
    unwrapped,
)
from cfront.ast.layout import size_of
from cfront.ast.node import Expr, descendants
from cfront.ast.types import ArrayType, RecordType, Type, is_aggregate, pointee_of
from cfront.codegen import data, floats, symbols
from cfront.codegen.types import byte_array, scalar_type, without_atomic
from cfront.ir.values import Value, escape_bytes, integer

if TYPE_CHECKING:
    from cfront.codegen.context import ModuleState

ZERO: Final = "zeroinitializer"
# From these lengths on, zeros at an array's end and inside it are written as one item.
_LONG_TAIL: Final = 8
_LONG_GAP: Final = 256


class Constant:
    """An aggregate lists its innermost non-zero `parts` by offset; a string has `data` instead."""

    def __init__(self, type: str, text: str, size: int) -> None:
        self.type: Final = type
        self.text: Final = text
        self.size: Final = size
        self.parts: Final[list[tuple[int, Constant]]] = []
        self.data = b""
        self.reshaped = False  # clang gives it a type other than the object's own

    @property
    def is_zero(self) -> bool:
        return self.text in (ZERO, "0", "null")

    @property
    def typed(self) -> str:
        return f"{self.type} {self.text}"


def zero_value(type: str) -> Value:
    if type[0] == "i":
        return integer(int(type[1:]), 0)
    return Value(type, "null" if type[0] == "p" else ZERO)


def zero(module: ModuleState, type: Type) -> Constant:
    lowered = module.types.memory(type)
    return Constant(lowered, zero_value(lowered).text, size_of(type))


def scalar(module: ModuleState, type: Type, value: int | float | Address) -> Value | None:
    """None for an address that is known only when the program runs."""
    lowered = scalar_type(type)
    if isinstance(value, int):
        return integer(int(lowered[1:]), value)
    if isinstance(value, float):
        return floats.constant(lowered, value)
    if value.base is None:
        return pointer_from_number(lowered, value.offset)
    base = _base_address(module, value)
    if base is None:
        return None
    if value.offset:
        base = Value(base.type, f"getelementptr (i8, {base.typed}, i64 {value.offset})")
    if base.type == lowered:
        return base
    conversion = "ptrtoint" if lowered[0] == "i" else "addrspacecast"
    return Value(lowered, f"{conversion} ({base.typed} to {lowered})")


def pointer_from_number(type: str, number: int) -> Value:
    return Value(type, f"inttoptr ({integer(64, number).typed} to {type})" if number else "null")


def _base_address(module: ModuleState, address: Address) -> Value | None:
    base = address.base
    if isinstance(base, StringLiteral):
        return data.string(module, base).address
    if isinstance(base, CompoundLiteral):
        return data.static_literal(module, base).address
    if isinstance(base, LabelDecl):
        return data.label_address(module, base)
    assert isinstance(base, ValueDecl)
    return None if base.has("thread_local") else symbols.reference(module, base).address


def _needs_code(module: ModuleState, expr: Expr, value: Constant) -> bool:
    """Whether a local must get this constant from a store, since data would not hold it."""
    fn, routes = module.function, module.plan.relocations.accesses
    # No loader fills in an address in data, and only optimised code is repaired not to read one.
    if "@" in value.text and module.target.is_bpf and fn and fn.may_stay_unoptimized:
        return True
    # The loader may move a variable's member.
    parts = descendants(expr) if routes and expr.value is None else []
    found = [routes[each] for each in parts if isinstance(each, Expr) and each in routes]
    return any([pointee_of(route.start.type) is None for route in found])


def of(module: ModuleState, expr: Expr, type: Type, required: bool) -> Constant | None:
    """The value that `expr` gives an object of `type`, or None if it is not a constant."""
    if not is_aggregate(type):
        value = _scalar_object(module, expr, type, required)
        return None if value and not required and _needs_code(module, expr, value) else value
    expr = unwrapped(expr)
    if isinstance(expr, Cast) and expr.kind == TO_UNION:
        expr = union_initializer(expr)
    contents = expr if isinstance(expr, (Initializer, StringLiteral)) else None
    known = contents or (constant_aggregate(expr) if required else None)
    if isinstance(known, StringLiteral):
        return string(module, known, type)
    if not isinstance(known, Initializer):
        return None if known is None else of(module, known, type, required)
    elements = _elements(module, known, required)
    proper = without_atomic(type).proper
    if elements is None:
        return None
    if isinstance(proper, RecordType):
        return _record(module, elements, proper.decl, size_of(type), required)
    if isinstance(proper, ArrayType):
        return _array(module, elements, _completed(proper, known), required)
    return None if elements else zero(module, type)


def string(module: ModuleState, expr: StringLiteral, type: Type) -> Constant:
    proper = type.proper
    assert isinstance(proper, ArrayType)
    array = _completed(proper, expr)
    size = size_of(array)
    content = expr.data[:size]
    if not content.strip(b"\0"):
        return zero(module, array)
    if size_of(array.element) > 1:
        wide = _array(module, _characters(module, expr), array, True)
        assert wide is not None
        return wide
    filled = size if size - len(content) < _LONG_GAP else len(content)
    content = content.ljust(filled, b"\0")
    text = Constant(f"[{filled} x i8]", f'c"{escape_bytes(content)}"', filled)
    text.data = content
    return text if filled == size else _packed([(0, text)], size)


def _completed(array: ArrayType, initializer: Expr) -> ArrayType:
    """A flexible array member is as long as its initialiser."""
    if array.count is not None:
        return array
    if isinstance(initializer, Initializer):
        return ArrayType(array.element, max(initializer.elements, default=-1) + 1)
    assert isinstance(initializer, StringLiteral)
    return ArrayType(array.element, len(initializer.data) // size_of(array.element) + 1)


def _scalar_object(module: ModuleState, expr: Expr, type: Type, required: bool) -> Constant | None:
    value: Value | None
    literal = signed_float_literal(expr)
    if literal is not None:
        value = floats.literal(literal[0], literal[1])
    else:
        folded = evaluate(expr, required)
        if isinstance(folded, int):
            size = size_of(type)
            return Constant(f"i{size * 8}", integer(size * 8, folded).text, size)
        value = None if folded is None else scalar(module, type, folded)
    if value is None:
        return None
    is_zero = value.text.strip("0xK") == ""
    return Constant(value.type, ZERO if is_zero else value.text, size_of(type))


def _characters(module: ModuleState, expr: StringLiteral) -> dict[int, Expr]:
    array = expr.type.proper
    assert isinstance(array, ArrayType)
    width = size_of(array.element)
    characters: dict[int, Expr] = {}
    for index in range(min(len(expr.data) // width, array.count or len(expr.data))):
        unit = expr.data[index * width : (index + 1) * width]
        number = int.from_bytes(unit, "big" if module.target.big_endian else "little")
        characters[index] = IntegerLiteral(expr.loc, array.element, number, "")
    return characters


def _elements(module: ModuleState, expr: Initializer, required: bool) -> dict[int, Expr] | None:
    """Those of the braces, over those of the whole value that they amend."""
    if expr.base is None:
        return expr.elements
    base = constant_aggregate(expr.base) if required else None
    earlier: dict[int, Expr] | None = None
    if isinstance(base, StringLiteral):
        earlier = _characters(module, base)
    elif isinstance(base, Initializer):
        earlier = _elements(module, base, required)
    if earlier is None:
        return None
    proper = expr.type.proper
    is_union = isinstance(proper, RecordType) and proper.decl.is_union
    return expr.elements if is_union and expr.elements else {**earlier, **expr.elements}


def _record(
    module: ModuleState, elements: dict[int, Expr], decl: RecordDecl, size: int, required: bool
) -> Constant | None:
    parts: dict[int, Constant] = {}
    bit_bytes: dict[int, int] = {}
    for field in decl.body.fields:
        expr = elements.get(field.index)
        offset = field.bit_offset // 8
        if expr is None and (decl.is_union or (not field.name and field.is_bit_field)):
            continue
        if field.is_bit_field:
            number = 0 if expr is None else evaluate(expr, required)
            if not isinstance(number, int):
                return None
            _place_bits(bit_bytes, field, number, module.target.big_endian)
            continue
        part = zero(module, field.type) if expr is None else of(module, expr, field.type, required)
        if part is None:
            return None
        if part.size:
            parts[offset] = part
            size = max(size, offset + part.size)
    for offset, byte in bit_bytes.items():
        parts[offset] = Constant("i8", integer(8, byte).text, 1)
    placed = [(offset, parts[offset]) for offset in sorted(parts)]
    items = _with_padding(placed, size)
    layout = module.types.record(decl)
    fits = size == decl.body.size and [item.type for item in items] == layout.elements
    if size == decl.body.size and all([item.is_zero for item in items]):
        result = zero(module, decl.type)
    elif fits:
        text = layout.enclose([item.typed for item in items])
        result = _aggregate(layout.name, text, size, placed)
    else:
        result = _packed(placed, size)
    result.reshaped = not fits or any([item.reshaped for item in items])
    return result


def _place_bits(bit_bytes: dict[int, int], field: FieldDecl, number: int, big_endian: bool) -> None:
    first, skipped = divmod(field.bit_offset, 8)
    count = (skipped + field.bit_width + 7) // 8
    bits = number & ((1 << field.bit_width) - 1)
    bits <<= count * 8 - skipped - field.bit_width if big_endian else skipped
    for index, byte in enumerate(bits.to_bytes(count, "big" if big_endian else "little")):
        bit_bytes[first + index] = bit_bytes.get(first + index, 0) | byte


def _array(
    module: ModuleState, elements: dict[int, Expr], array: ArrayType, required: bool
) -> Constant | None:
    blank = zero(module, array.element)
    count = array.count or 0
    runs: list[tuple[int, list[Constant]]] = []  # the first index, and the elements from there
    end = 0
    known: dict[Expr, Constant | None] = {}  # a range of designators repeats one expression
    for index in sorted(elements):
        expr = elements[index]
        item = known.get(expr) or of(module, expr, array.element, required)
        if item is None:
            return None
        known[expr] = item
        if item.is_zero:
            continue
        if not runs or index - end >= _LONG_GAP:
            end = index if index >= _LONG_GAP else 0
            runs.append((end, []))
        runs[-1][1].extend([blank] * (index - end))
        runs[-1][1].append(item)
        end = index + 1
    if not runs:
        return zero(module, array)
    if count - end < _LONG_TAIL:
        runs[-1][1].extend([blank] * (count - end))
    pieces = [(first * blank.size, _run(items)) for first, items in runs]
    whole = pieces[0][1]
    result = whole if whole.size == count * blank.size else _packed(pieces, count * blank.size)
    result.reshaped = count - end >= _LONG_TAIL or any(
        [item.reshaped for _, items in runs for item in items]
    )
    return result


def _run(items: list[Constant]) -> Constant:
    first = items[0]
    parts = [(index * first.size, item) for index, item in enumerate(items)]
    size = first.size * len(items)
    if any([item.type != first.type for item in items]):
        return _packed(parts, size)
    text = "[" + ", ".join([item.typed for item in items]) + "]"
    return _aggregate(f"[{len(items)} x {first.type}]", text, size, parts)


def _with_padding(parts: list[tuple[int, Constant]], size: int) -> list[Constant]:
    items: list[Constant] = []
    end = 0
    for offset, part in parts:
        if offset > end:
            items.append(Constant(byte_array(offset - end), ZERO, offset - end))
        items.append(part)
        end = offset + part.size
    if size > end:
        items.append(Constant(byte_array(size - end), ZERO, size - end))
    return items


def _packed(parts: list[tuple[int, Constant]], size: int) -> Constant:
    items = _with_padding(parts, size)
    type = "<{ " + ", ".join([item.type for item in items]) + " }>"
    return _aggregate(type, "<{ " + ", ".join([item.typed for item in items]) + " }>", size, parts)


def _aggregate(type: str, text: str, size: int, parts: list[tuple[int, Constant]]) -> Constant:
    result = Constant(type, text, size)
    for start, part in parts:  # keeping each level's text would take cubic room
        if part.parts and not part.data:
            result.parts.extend([(start + offset, leaf) for offset, leaf in part.parts])
        elif not part.is_zero:
            result.parts.append((start, part))
    return result
