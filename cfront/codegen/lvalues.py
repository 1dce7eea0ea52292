"""The place that an lvalue names, or that a pointer points at."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import expressions as nodes
from cfront.ast.declarations import FieldDecl, ValueDecl, VarDecl
from cfront.ast.expressions import (
    Binary,
    Cast,
    CompoundLiteral,
    Member,
    Reference,
    StringLiteral,
    Subscript,
    Unary,
    unwrapped,
)
from cfront.ast.layout import alignment_of, size_of
from cfront.ast.node import Expr
from cfront.ast.types import (
    VOID,
    ArrayType,
    PointerType,
    Type,
    has_variable_size,
    pointee_of,
    qualified,
)
from cfront.codegen import aggregates, arithmetic, conversions, data, scalars, symbols, variables
from cfront.codegen.aliasing import is_may_alias
from cfront.codegen.core import members, rooms
from cfront.codegen.place import Place, alignment_at
from cfront.codegen.types import pointer_to
from cfront.ir.values import Value

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState


def emit(fn: FunctionState, expr: Expr) -> Place:
    """A value that is no lvalue, such as a returned struct, is put in a temporary."""
    expr = unwrapped(expr)
    if isinstance(expr, Reference) and isinstance(expr.decl, ValueDecl):
        return _variable(fn, expr, expr.decl)
    if isinstance(expr, Member):
        return _member_expr(fn, expr)
    if isinstance(expr, Subscript):
        return _subscript(fn, expr)
    if isinstance(expr, Unary) and expr.operator == "*":
        return pointee(fn, expr.operand)
    if isinstance(expr, StringLiteral):
        return Place(data.string(fn.module, expr).address, expr.type, alignment_of(expr.type))
    if isinstance(expr, CompoundLiteral) and expr.is_static:
        address = data.static_literal(fn.module, expr).address
        return Place(address, expr.type, alignment_of(expr.type))
    if isinstance(expr, CompoundLiteral):
        variables.bind_lengths(fn, expr.type)
    place = rooms.allocate(fn, expr.type, alignment_of(expr.type), expr)
    if isinstance(expr, nodes.Call):
        variables.begin_call_result(fn, place)
    source = expr.initializer if isinstance(expr, CompoundLiteral) else expr
    aggregates.initialize(fn, place, source)
    return place


def _variable(fn: FunctionState, expr: Reference, decl: ValueDecl) -> Place:
    if isinstance(decl, VarDecl):
        local = fn.variables.get(decl)
        if local is not None:
            return local
    address = symbols.reference(fn.module, decl).address
    address = data.unfoldable(fn, address, decl)
    if decl.has("thread_local"):
        address = fn.intrinsic("llvm.threadlocal.address.p0", "ptr", [address])
    place = Place(address, expr.type, data.variable_alignment(fn.module, decl))
    is_extern = decl.entity.linkage and decl.entity.definition is None
    return place if is_extern else rooms.note(fn, place)


def static_variable_of(expr: Expr) -> VarDecl | None:
    """The variable with static storage that an lvalue is, or is a member or an element of."""
    while True:
        expr = unwrapped(expr)
        if isinstance(expr, Member) and not expr.arrow:
            expr = expr.base
        elif isinstance(expr, Subscript):
            base = unwrapped(expr.base)
            if not (isinstance(base, nodes.Cast) and base.kind == nodes.ARRAY_DECAY):
                return None
            expr = base.operand
        else:
            decl = expr.decl if isinstance(expr, Reference) else None
            return decl if isinstance(decl, VarDecl) and decl.has_static_storage else None


def address_of(fn: FunctionState, operand: Expr) -> Value:
    """The value of `&operand`, or of an array or a function as a pointer."""
    place = emit(fn, operand)
    rooms.check_escape(fn, operand, place)
    return place.pointer


def _member_expr(fn: FunctionState, expr: Member) -> Place:
    base = pointee(fn, expr.base) if expr.arrow else emit(fn, expr.base)
    fn.locate(expr.loc)
    return members.member(fn, expr, base)


def member(fn: FunctionState, base: Place, field: FieldDecl) -> Place:
    offset = fn.types.unit(field).offset if field.is_bit_field else field.bit_offset // 8
    return rooms.note(fn, member_at(base, field, fn.ir.offset(base.pointer, offset), offset))


def member_at(base: Place, field: FieldDecl, pointer: Value, offset: int) -> Place:
    """The place of a member whose address is known, `offset` bytes into `base`."""
    type = qualified(field.type, base.type.qualifiers & ~field.type.qualifiers)
    place = Place(pointer, type, alignment_at(base.alignment, offset))
    record = field.parent
    if field.is_bit_field:
        place.bit_field = field
    elif base.may_alias or record.is_union or is_may_alias(base.type):
        place.may_alias = True
    elif not record.body.has_flexible_array and not isinstance(field.type.proper, ArrayType):
        place.path = (*base.path, field)
    return place


def _subscript(fn: FunctionState, expr: Subscript) -> Place:
    if expr.swapped:
        index = arithmetic.index(fn, expr.index)
        base = pointee(fn, expr.base)
    else:
        base = pointee(fn, expr.base)
        index = arithmetic.index(fn, expr.index)
    fn.locate(expr.loc)
    return members.element(fn, expr, base, index)


def element(fn: FunctionState, first: Place, index: Value, flags: str) -> Place:
    """The place `index` elements after `first`."""
    pointer = arithmetic.advance(fn, first.pointer, first.type, index, flags)
    return element_at(first, index, pointer)


def element_at(first: Place, index: Value, pointer: Value) -> Place:
    stride = alignment_of(first.type) if has_variable_size(first.type) else size_of(first.type)
    distance = stride if index.number is None else stride * index.number
    place = Place(pointer, first.type, alignment_at(first.alignment, distance), first.declared)
    place.may_alias = first.may_alias
    return place


def pointee(fn: FunctionState, expr: Expr) -> Place:
    """Evaluates a pointer, and keeps what its form says about alignment and aliasing."""
    type = pointee_of(expr.type)
    assert type is not None
    expr = unwrapped(expr)
    if isinstance(expr, Cast):
        if expr.kind == nodes.ARRAY_DECAY:
            array = emit(fn, expr.operand)
            return _retyped(array, array.pointer, type)
        if expr.kind in (nodes.POINTER, nodes.NO_OP, nodes.ADDRESS_SPACE):
            inner = pointee_of(expr.operand.type)
            if inner is not None and inner.proper is not VOID:
                return _cast_pointee(fn, expr, type)
    elif isinstance(expr, Unary) and expr.operator == "&":
        return emit(fn, expr.operand)
    elif isinstance(expr, Binary) and expr.operator != "," and _is_short_sum(expr):
        base = pointee(fn, expr.left)
        index = arithmetic.index(fn, expr.right)
        backwards = expr.operator == "-"
        if backwards:
            index = arithmetic.negated(fn, index)
        return element(fn, base, index, arithmetic.index_flags(fn, expr.right.type, backwards))
    return Place(scalars.emit(fn, expr), type, alignment_of(type), False)


def _is_short_sum(expr: Binary) -> bool:
    """A long sum is left to the loop in `arithmetic`, since this one recurses."""
    left: Expr = expr
    for _ in range(16):
        if not isinstance(left, Binary):
            return isinstance(expr.left.type.proper, PointerType)
        left = left.left
    return False


def _cast_pointee(fn: FunctionState, expr: Cast, type: Type) -> Place:
    source = pointee(fn, expr.operand)
    conversions.note_written_type(fn, expr)
    pointer = conversions.to_pointer_type(fn, source.pointer, pointer_to(type))
    if expr.written is None or source.declared:
        return _retyped(source, pointer, type)
    place = Place(pointer, type, alignment_of(type), False)
    place.may_alias = source.may_alias
    return place


def _retyped(source: Place, pointer: Value, type: Type) -> Place:
    place = Place(pointer, type, source.alignment, source.declared)
    place.may_alias = source.may_alias
    return place
