"""The place that an lvalue names, or that a pointer points at."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import expressions as nodes
from cfront.ast.declarations import FieldDecl, RecordDecl, ValueDecl, VarDecl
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
    CONST,
    VOID,
    ArrayType,
    PointerType,
    Type,
    as_record,
    has_variable_size,
    is_aggregate,
    pointee_of,
    qualified,
)
from cfront.codegen import aggregates, arithmetic, conversions, data, scalars, symbols, variables
from cfront.codegen.aliasing import is_may_alias
from cfront.codegen.place import Place, alignment_at
from cfront.codegen.relocations import chains, copies, places
from cfront.codegen.types import pointer_to
from cfront.ir.values import Value

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState


def emit(fn: FunctionState, expr: Expr) -> Place:
    """A value that is no lvalue, such as a returned struct, is put in a temporary."""
    expr = unwrapped(expr)
    if isinstance(expr, Reference) and isinstance(expr.decl, ValueDecl):
        return _variable(fn, expr, expr.decl)
    if isinstance(expr, (Member, Subscript)):
        return _part(fn, expr)
    if isinstance(expr, Unary) and expr.operator == "*":
        return pointee(fn, expr.operand)
    if isinstance(expr, StringLiteral):
        return Place(data.string(fn.module, expr).address, expr.type, alignment_of(expr.type))
    if isinstance(expr, CompoundLiteral) and expr.is_static:
        address = data.static_literal(fn.module, expr).address
        return Place(address, expr.type, alignment_of(expr.type))
    if isinstance(expr, CompoundLiteral):
        variables.bind_lengths(fn, expr.type)
    place = variables.slot(fn, expr.type, alignment_of(expr.type), expr.loc)
    if isinstance(expr, nodes.Call) or expr in fn.module.plan.relocations.brief:
        variables.begin_call_result(fn, place)
    if isinstance(expr, CompoundLiteral):
        aggregates.initialize(fn, place, expr.initializer)
    elif is_aggregate(expr.type):
        aggregates.construct(fn, place, expr)
    else:
        aggregates.initialize(fn, place, expr)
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
    return Place(address, expr.type, data.variable_alignment(fn.module, decl))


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
    return _as_bytes(fn, _addressed(fn, operand)).pointer


def _as_bytes(fn: FunctionState, place: Place) -> Place:
    """libbpf refuses a relocation inside one access to a record member that has been resized."""
    is_record = place.origin and place.origin[1].hides_base and as_record(place.type)
    return copies.unfolded(fn, place, size_of(place.type)) if is_record else place


def _addressed(fn: FunctionState, operand: Expr) -> Place:
    place = emit(fn, operand)
    chains.keep(fn, place.witness)
    checks = fn.module.plan.relocations.escapes.get(unwrapped(operand))
    if checks is not None:
        fn.relocating = operand
        copies.check(fn, checks)
    return place


def _part(fn: FunctionState, expr: Member | Subscript) -> Place:
    plan = fn.module.plan.relocations
    route = plan.accesses.get(expr)
    if route is not None:
        return places.access(fn, expr, route)
    place = _member_expr(fn, expr) if isinstance(expr, Member) else _subscript(fn, expr)
    step = plan.witnesses.get(expr)
    if step is not None:
        places.witness(fn, expr, step, place)
    return place


def _with_static_offset(fn: FunctionState, place: Place, record: RecordDecl | None) -> Place:
    """Asks LLVM to keep offsets inside loads and stores, if the record has the attribute."""
    if record is None or not record.has("preserve_static_offset") or place.pointer.type != "ptr":
        return place
    marked = fn.intrinsic("llvm.preserve.static.offset", "ptr", [place.pointer])
    return Place(marked, place.type, place.alignment, place.declared)


def _member_expr(fn: FunctionState, expr: Member) -> Place:
    base = pointee(fn, expr.base) if expr.arrow else emit(fn, expr.base)
    fn.locate(expr.loc)
    return member(fn, _with_static_offset(fn, base, expr.field.parent), expr.field)


def member(fn: FunctionState, base: Place, field: FieldDecl) -> Place:
    offset = fn.types.unit(field).offset if field.is_bit_field else field.bit_offset // 8
    return member_at(base, field, fn.ir.offset(base.pointer, offset), offset)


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
    stride = fn.module.plan.relocations.strides.get(expr)
    if stride is not None:
        pointer = places.advance(fn, expr, stride, base.pointer, index)
        return element_at(base, index, pointer)
    base = _with_static_offset(fn, base, as_record(expr.type))
    return element(fn, base, index, arithmetic.index_flags(fn, expr.index.type, False))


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
            array = _addressed(fn, expr.operand)
            return retyped(array, array.pointer, type)
        if expr.kind in (nodes.POINTER, nodes.NO_OP, nodes.ADDRESS_SPACE):
            inner = pointee_of(expr.operand.type)
            if inner is not None and inner.proper is not VOID:
                return _cast_pointee(fn, expr, type)
    elif isinstance(expr, Unary) and expr.operator == "&":
        return _addressed(fn, expr.operand)
    elif isinstance(expr, Binary) and expr.operator != "," and _is_short_sum(fn, expr):
        base = pointee(fn, expr.left)
        index = arithmetic.index(fn, expr.right)
        backwards = expr.operator == "-"
        if backwards:
            index = arithmetic.negated(fn, index)
        return element(fn, base, index, arithmetic.index_flags(fn, expr.right.type, backwards))
    return Place(scalars.emit(fn, expr), type, alignment_of(type), False)


def _is_short_sum(fn: FunctionState, expr: Binary) -> bool:
    """A long sum is left to the loop in `arithmetic`, since this one recurses."""
    if expr in fn.module.plan.relocations.strides:
        return False
    left: Expr = expr
    for _ in range(16):
        if not isinstance(left, Binary):
            return isinstance(expr.left.type.proper, PointerType)
        left = left.left
    return False


def _cast_pointee(fn: FunctionState, expr: Cast, type: Type) -> Place:
    source = pointee(fn, expr.operand)
    if type.qualifiers & CONST:  # that refusal is welcome where a store would pass its end
        source = _as_bytes(fn, source)
    conversions.note_written_type(fn, expr)
    pointer = conversions.to_pointer_type(fn, source.pointer, pointer_to(type))
    if expr.written is None or source.declared:
        return retyped(source, pointer, type)
    place = Place(pointer, type, alignment_of(type), False)
    place.may_alias = source.may_alias
    return place


def retyped(source: Place, pointer: Value, type: Type) -> Place:
    place = Place(pointer, type, source.alignment, source.declared)
    place.may_alias = source.may_alias
    return place
