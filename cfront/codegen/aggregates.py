"""Expressions whose value is a record or an array, and initialisers of any type."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import expressions as nodes
from cfront.ast.builtins import ACCESS_INDEX
from cfront.ast.declarations import RecordDecl
from cfront.ast.expressions import (
    Assignment,
    Binary,
    BuiltinCall,
    Call,
    Cast,
    Conditional,
    Initializer,
    Member,
    StatementExpr,
    literal_braces,
    unwrapped,
)
from cfront.ast.layout import alignment_of, size_of
from cfront.ast.node import Expr
from cfront.ast.types import ArrayType, AtomicType, RecordType, element_of, is_aggregate
from cfront.codegen import (
    access,
    atomics,
    builtins,
    calls,
    conditions,
    constants,
    data,
    lvalues,
    memory,
    messages,
    scalars,
    statements,
    variables,
)
from cfront.codegen.messages import Refusal
from cfront.codegen.place import Place
from cfront.codegen.relocations import copies
from cfront.codegen.types import without_atomic
from cfront.ir.values import integer

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState

# As in clang: an object larger than this is cleared first, if three quarters of it are zero.
_SMALL_OBJECT: Final = 16
_LARGE_VALUE: Final = 128


def emit(fn: FunctionState, expr: Expr) -> Place:
    """A place that holds the value: the object that it is read from, where there is one."""
    expr = unwrapped(expr)
    if isinstance(expr, Cast) and expr.kind in (nodes.LOAD, nodes.NO_OP):
        source = emit(fn, expr.operand)
        is_atomic = expr.kind == nodes.LOAD and isinstance(source.type.proper, AtomicType)
        return atomics.load_object(fn, source) if is_atomic else source
    if isinstance(expr, BuiltinCall) and expr.builtin.family == ACCESS_INDEX:
        return emit(fn, expr.arguments[0])
    if isinstance(expr, Assignment):
        return _assign(fn, expr)
    if isinstance(expr, Binary):
        return emit(fn, scalars.after_commas(fn, expr))
    return lvalues.emit(fn, expr)


def argument(fn: FunctionState, expr: Expr) -> Place:
    """As `emit`, but in the layout of the parameter."""
    if unwrapped(expr) not in fn.module.plan.relocations.copies:
        return emit(fn, expr)
    place = variables.temporary(fn, expr.type)
    initialize(fn, place, expr)
    return place


class _Overwritten(Place):
    """The target of an assignment, which the arms of the value being assigned may still read."""

    def __init__(self, target: Place) -> None:
        super().__init__(target.pointer, target.type, target.alignment)
        self.target: Final = target


def _assign(fn: FunctionState, expr: Assignment) -> Place:
    target = lvalues.emit(fn, expr.target)
    if isinstance(target.type.proper, AtomicType):
        source = emit(fn, expr.source)
        fn.locate(expr.loc)
        atomics.store_object(fn, target, source)
        return source
    _overwrite(fn, target, expr.source)
    return target


def _overwrite(fn: FunctionState, target: Place, expr: Expr) -> None:
    """A large value gets no temporary where it can do without, to spare the BPF stack."""
    plan = fn.module.plan.relocations
    braces = literal_braces(expr)
    expr = unwrapped(expr)
    is_large = size_of(target.type) > _LARGE_VALUE and expr not in plan.copies
    in_place = is_large or expr in plan.in_place
    if in_place and braces is not None:
        if braces not in plan.copies:
            _evaluate_elements(fn, braces)
        initialize(fn, target, braces)
    elif in_place and isinstance(expr, Conditional):
        conditions.conditional(fn, expr, _Overwritten(target))
    elif in_place and isinstance(expr, StatementExpr):
        statements.statement_expression(fn, expr, _Overwritten(target))
    else:
        copies.copy(fn, target, emit(fn, expr), expr)


def _evaluate_elements(fn: FunctionState, braces: Initializer) -> None:
    """Evaluates them ahead, as they may read the object that the braces will overwrite."""
    pending: list[Expr] = [braces]
    while pending:
        expr = pending.pop()
        if expr in fn.evaluated or expr in fn.copied or isinstance(expr, nodes.StringLiteral):
            continue
        if not is_aggregate(expr.type):
            fn.evaluated[expr] = scalars.emit(fn, expr)
        elif isinstance(expr, Initializer):
            pending.extend([expr.elements[key] for key in sorted(expr.elements, reverse=True)])
            pending.extend([] if expr.base is None else [expr.base])
        else:
            place = variables.temporary(fn, expr.type)
            initialize(fn, place, expr)
            fn.copied[expr] = place


def initialize(fn: FunctionState, place: Place, expr: Expr, cleared: bool = False) -> None:
    """Gives a new object of any type its value. A `cleared` one is known to be zero."""
    if not is_aggregate(place.type):
        if not (cleared and _is_zero(expr)):
            access.initialize(fn, place, fn.evaluated.get(expr) or scalars.emit(fn, expr))
        return
    if isinstance(place, _Overwritten):
        _overwrite(fn, place.target, expr)
        return
    earlier = fn.copied.get(expr)
    is_planned = unwrapped(expr) in fn.module.plan.relocations.copies
    if earlier is not None:
        copies.copy(fn, place, earlier, None)
    elif is_planned and not isinstance(expr, Initializer):
        copies.copy(fn, place, emit(fn, expr), expr)
    else:
        construct(fn, place, expr, cleared)


def construct(fn: FunctionState, place: Place, expr: Expr, cleared: bool = False) -> None:
    """Evaluates a record or an array into a place that has the value's own layout."""
    expr = literal_braces(expr) or unwrapped(expr)
    if isinstance(expr, Initializer):
        plan = fn.module.plan.relocations.copies.get(expr)
        if plan is None:
            _braces(fn, place, expr, cleared)
        else:
            copies.initialize(fn, place, plan)
    elif cleared and isinstance(expr, nodes.StringLiteral):
        whole_words = (len(expr.data) + 7) // 8 * 8
        size = min(whole_words, size_of(place.type), size_of(expr.type))
        copies.write(fn, place, emit(fn, expr), size)
    elif isinstance(expr, Call):
        calls.emit(fn, expr, place)
    elif isinstance(expr, Conditional):
        conditions.conditional(fn, expr, place)
    elif isinstance(expr, StatementExpr):
        result = fn.module.plan.relocations.results.get(expr)
        is_whole = fn.ir.is_alloca(place.pointer) and result not in fn.found.bypassed
        if result is not None and is_whole and place.alignment >= alignment_of(result.type):
            fn.variables[result] = Place(place.pointer, result.type, place.alignment)
        statements.statement_expression(fn, expr, place)
    elif isinstance(expr, BuiltinCall) and expr.builtin.family != ACCESS_INDEX:
        builtins.initialize(fn, place, expr)
    elif isinstance(expr, Cast) and expr.kind == nodes.TO_UNION:
        _braces(fn, place, nodes.union_initializer(expr), cleared)
    elif expr.is_lvalue or isinstance(expr, (Cast, Assignment, Binary, Member, BuiltinCall)):
        copies.copy(fn, place, emit(fn, expr), None)
    else:
        raise Refusal(messages.UNSUPPORTED, expr.loc, "aggregate expression")


def _is_zero(expr: Expr) -> bool:
    return expr.value == 0 or (isinstance(expr, Cast) and expr.kind == nodes.NULL_TO_POINTER)


def _nonzero_bytes(expr: Expr) -> int:
    if isinstance(expr, Initializer) and expr.base is None:
        return sum([_nonzero_bytes(element) for element in expr.elements.values()])
    return 0 if _is_zero(expr) else size_of(expr.type)


def _braces(fn: FunctionState, place: Place, expr: Initializer, cleared: bool) -> None:
    proper = without_atomic(place.type).proper
    size = size_of(place.type)
    filled = cleared or expr.base is not None
    if expr.base is not None:
        initialize(fn, place, expr.base, cleared)
        cleared = False
    elif not cleared and (
        not expr.elements or (size > _SMALL_OBJECT and _nonzero_bytes(expr) * 4 <= size)
    ):
        memory.clear(fn, place, integer(64, size))
        cleared = filled = True
    if isinstance(proper, RecordType):
        _members(fn, place, expr, proper.decl, cleared, filled)
    elif isinstance(proper, ArrayType):
        if filled or not _copy_table(fn, place, expr):
            _elements(fn, place, expr, cleared, filled)
    elif expr.elements:
        raise Refusal(messages.UNSUPPORTED, expr.loc, "initializer")


def _copy_table(fn: FunctionState, place: Place, expr: Initializer) -> bool:
    """Copies a constant array from read-only data, where the optimiser can then read it instead."""
    given = (max(expr.elements) + 1) * size_of(element_of(place.type))
    if given <= _SMALL_OBJECT:
        return False
    value = constants.of(fn.module, expr, place.type, False)
    if value is not None:
        table = data.private(fn.module, "constinit", value, alignment_of(place.type))
        source = Place(table.address, place.type, alignment_of(place.type))
        memory.copy(fn, place, source, integer(64, size_of(place.type)))
    return value is not None


def _members(
    fn: FunctionState,
    place: Place,
    expr: Initializer,
    record: RecordDecl,
    cleared: bool,
    filled: bool,
) -> None:
    """Unless the place is `filled` already, what lies between the members given is cleared."""
    end = 0
    for index in sorted(expr.elements):
        field = record.body.fields[index]
        if field.is_bit_field:
            unit = fn.types.unit(field)
            start = after = unit.offset + unit.size
        else:
            start = field.bit_offset // 8
            after = start + size_of(field.type)
        if not filled:
            memory.clear_range(fn, place, end, start)
        end = max(end, after)
        initialize(fn, lvalues.member(fn, place, field), expr.elements[index], cleared)
    if not filled:
        memory.clear_range(fn, place, end, size_of(place.type))


def _elements(
    fn: FunctionState, place: Place, expr: Initializer, cleared: bool, filled: bool
) -> None:
    first = Place(place.pointer, element_of(place.type), place.alignment)
    first.may_alias = place.may_alias
    stride = size_of(first.type)
    end = 0
    for index in sorted(expr.elements):
        item = expr.elements[index]
        if not filled:
            memory.clear_range(fn, place, end, index * stride)
        end = (index + 1) * stride
        if not (cleared and _is_zero(item)):
            element = lvalues.element(fn, first, integer(64, index), "inbounds ")
            initialize(fn, element, item, cleared)
    if not filled:
        memory.clear_range(fn, place, end, size_of(place.type))
