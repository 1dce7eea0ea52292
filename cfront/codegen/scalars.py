"""Expressions whose value is a number, a pointer or nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import expressions as nodes
from cfront.ast.declarations import TypeName, ValueDecl
from cfront.ast.evaluate import Address, folded_read
from cfront.ast.expressions import (
    Assignment,
    Binary,
    BuiltinCall,
    Call,
    Cast,
    Conditional,
    ConditionValue,
    FloatLiteral,
    Increment,
    Initializer,
    LabelAddress,
    OffsetOf,
    Reference,
    StatementExpr,
    TypeQuery,
    Unary,
    unwrapped,
)
from cfront.ast.node import Expr
from cfront.ast.types import BOOL, INT, AtomicType, FunctionType, Type, is_aggregate, is_void
from cfront.codegen import (
    access,
    aggregates,
    arithmetic,
    atomics,
    builtins,
    calls,
    conditions,
    constants,
    conversions,
    data,
    floats,
    lvalues,
    statements,
    symbols,
    variables,
    verifier_marks,
)
from cfront.codegen.relocations import chains
from cfront.codegen.types import is_signed, scalar_type, without_atomic
from cfront.ir.values import NOTHING, Value, integer

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState
    from cfront.codegen.place import Place


def emit(fn: FunctionState, expr: Expr) -> Value:
    if expr.value is not None:
        return _known(fn, expr, expr.value)
    expr = unwrapped(expr)
    if isinstance(expr, Cast):
        return _cast(fn, expr)
    if isinstance(expr, Binary):
        return _binary(fn, expr)
    if isinstance(expr, Assignment):
        return _assignment(fn, expr)
    if isinstance(expr, Call):
        return verifier_marks.of_result(fn, nodes.named_callee(expr), calls.emit(fn, expr, None))
    if isinstance(expr, Unary) and expr.operator != "*":
        return _unary(fn, expr)
    if isinstance(expr, StatementExpr):
        return statements.statement_expression(fn, expr, None)
    if isinstance(expr, BuiltinCall):
        return builtins.emit(fn, expr)
    if isinstance(expr, Conditional):
        return conditions.conditional(fn, expr, None)
    if isinstance(expr, Increment):
        return _increment(fn, expr)
    return _rare(fn, expr)


def discard(fn: FunctionState, expr: Expr) -> None:
    """Evaluates an expression of any type for its side effects."""
    if expr.value is not None:
        return
    fn.unused = whole = unwrapped(expr)
    if isinstance(whole, Binary) and whole.operator == ",":
        discard(fn, after_commas(fn, whole))
    elif expr.is_lvalue or isinstance(expr.type.proper, FunctionType):
        lvalues.emit(fn, expr)
    elif is_aggregate(expr.type):
        aggregates.emit(fn, expr)
    else:
        emit(fn, expr)


def _known(fn: FunctionState, expr: Expr, number: int) -> Value:
    if fn.module.debug is not None:
        written = nodes.as_written(expr)
        if isinstance(written, Reference):
            fn.module.debug.folded_reference(written.decl, number)
    type = scalar_type(expr.type)
    if type[0] == "p":
        return constants.pointer_from_number(type, number)
    return integer(int(type[1:]), number)


def _rare(fn: FunctionState, expr: Expr) -> Value:
    if isinstance(expr, FloatLiteral):
        return floats.literal(expr)
    if isinstance(expr, ConditionValue):
        return fn.evaluated[expr]
    if isinstance(expr, LabelAddress):
        return data.label_address(fn.module, expr.label)
    if isinstance(expr, Initializer):
        inner = expr.elements.get(0)
        return constants.zero_value(scalar_type(expr.type)) if inner is None else emit(fn, inner)
    if isinstance(expr, TypeQuery):
        if isinstance(expr.operand, TypeName):
            variables.bind_lengths(fn, expr.operand.type)
        else:
            discard(fn, expr.operand)
        if expr.operator == "_Countof":
            return variables.element_count(fn, expr.operand.type)
        return variables.variable_size(fn, expr.operand.type)
    if isinstance(expr, OffsetOf):
        total = integer(64, expr.fixed)
        for index, stride in expr.variable:
            distance = fn.ir.with_number("mul", arithmetic.index(fn, index), stride)
            total = fn.ir.binary("add", total, distance)
        return total
    # What is left is a member of a value, such as `f().x`, or `*p` where `p` is a `void *`.
    assert isinstance(expr, (nodes.Member, nodes.Subscript, Unary)), expr
    place = lvalues.emit(fn, expr)
    return NOTHING if is_void(expr.type) else access.load(fn, place)


def _cast(fn: FunctionState, expr: Cast) -> Value:
    kind = expr.kind
    operand = expr.operand
    if kind == nodes.LOAD and not is_void(expr.type):
        return _read(fn, expr)
    if kind == nodes.ARRAY_DECAY or kind == nodes.FUNCTION_DECAY:
        return lvalues.address_of(fn, operand)
    conversions.note_written_type(fn, expr)
    if is_void(expr.type):
        discard(fn, operand)
        return NOTHING
    if expr.type.proper is BOOL:
        return conditions.truth(fn, operand)
    return conversions.convert(fn, emit(fn, operand), operand.type, expr.type)


def _read(fn: FunctionState, expr: Cast) -> Value:
    folded = folded_read(expr)
    if isinstance(folded, int):
        return _known(fn, expr, folded)
    value = None if folded is None else constants.scalar(fn.module, expr.type, folded)
    if value is None:
        place = lvalues.emit(fn, expr.operand)
        variable = lvalues.static_variable_of(expr.operand)
        if variable is not None and variable not in fn.variables and not place.volatile:
            symbols.note_plain_use(fn.module, variable)
            if isinstance(unwrapped(expr.operand), Reference):
                return verifier_marks.of_variable(fn, variable, access.load(fn, place))
        return access.load(fn, place)
    base = folded.base if isinstance(folded, Address) else None
    return (
        data.unfoldable(fn, value, base)
        if isinstance(base, (ValueDecl, nodes.CompoundLiteral))
        else value
    )


def _unary(fn: FunctionState, expr: Unary) -> Value:
    operator = expr.operator
    if operator == "&":
        return lvalues.address_of(fn, expr.operand)
    if operator == "!":
        return fn.ir.resize(conditions.truth(fn, expr), 32, False)
    value = emit(fn, expr.operand)
    if operator == "+":
        return value
    if operator == "~":
        return fn.ir.with_number("xor", value, -1)
    if value.type[0] != "i":
        return fn.ir.compute(value.type, f"fneg {value.typed}")
    return arithmetic.apply(fn, "-", constants.zero_value(value.type), expr.type, value, expr.type)


def _binary(fn: FunctionState, expr: Binary) -> Value:
    if expr.operator == "&&" or expr.operator == "||":
        return fn.ir.resize(conditions.truth(fn, expr), 32, False)
    if expr.operator == ",":
        return emit(fn, after_commas(fn, expr))
    # Operators wait here while the loop goes down to their leftmost operand.
    waiting: list[Binary] = []
    left: Expr = expr
    while (
        isinstance(left, Binary) and left.value is None and left.operator not in ("&&", "||", ",")
    ):
        waiting.append(left)
        left = left.left
    value = emit(fn, left)
    for outer in reversed(waiting):
        if outer.operator in arithmetic.COMPARISONS:
            value = fn.ir.resize(conditions.comparison(fn, outer, value), 32, False)
        else:
            right = emit(fn, outer.right)
            value = arithmetic.apply_at(
                fn, outer, outer.operator, value, outer.left.type, right, outer.right.type
            )
    return value


def after_commas(fn: FunctionState, expr: Binary) -> Expr:
    """Evaluates all operands of a run of commas but the last, and gives that one."""
    earlier: list[Expr] = []
    left = expr.left
    while isinstance(left, Binary) and left.operator == ",":
        earlier.append(left.right)
        left = left.left
    discard(fn, left)
    for operand in reversed(earlier):
        discard(fn, operand)
    return expr.right


def _assignment(fn: FunctionState, expr: Assignment) -> Value:
    is_used = fn.unused is not expr
    source = emit(fn, expr.source)
    place = lvalues.emit(fn, expr.target)
    fn.locate(expr.loc)
    if not expr.operator:
        return access.store(fn, place, source)
    change = Change(expr, expr.operator, expr.computation, source, expr.source.type)
    return _modify(fn, place, change, is_used)[1]


def _increment(fn: FunctionState, expr: Increment) -> Value:
    is_used = fn.unused is not expr
    place = lvalues.emit(fn, expr.operand)
    fn.locate(expr.loc)
    type = without_atomic(place.type)
    lowered = scalar_type(type)
    step = 1 if expr.operator == "++" else -1
    if lowered[0] == "p":
        change = Change(expr, "+", type, integer(32, step), INT)
    elif lowered[0] != "i":
        change = Change(expr, "+", type, floats.constant(lowered, step), type)
    elif lowered == "i1":
        change = Change(expr, "+", INT, integer(32, step), INT)
    else:
        change = Change(expr, "+", type, integer(int(lowered[1:]), step), type)
        change.wraps = int(lowered[1:]) < 32 or not is_signed(type)
    old, new = _modify(fn, place, change, is_used)
    return new if expr.prefix else old


class Change:
    """What a compound assignment or an increment does to its target."""

    def __init__(
        self, expr: Expr, operator: str, computation: Type, operand: Value, type: Type
    ) -> None:
        self.expr = expr
        self.operator = operator
        self.computation = computation
        self.operand = operand
        self.operand_type = type
        self.wraps = False  # an addition in a type too narrow for C to let it overflow

    def applied(self, fn: FunctionState, old: Value, type: Type) -> Value:
        if self.wraps:
            return fn.ir.binary("add", old, self.operand)
        left = conversions.convert(fn, old, type, self.computation)
        result = arithmetic.apply_at(
            fn, self.expr, self.operator, left, self.computation, self.operand, self.operand_type
        )
        return conversions.convert(fn, result, self.computation, type)


def _modify(fn: FunctionState, place: Place, change: Change, is_used: bool) -> tuple[Value, Value]:
    """Gives the old and the new value."""
    if isinstance(place.type.proper, AtomicType):
        chains.keep(fn, place.witness)
        return atomics.modify(fn, place, change, is_used)
    old = access.load(fn, place)
    return old, access.store(fn, place, change.applied(fn, old, place.type))
