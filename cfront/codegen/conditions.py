"""Truth values and branches: comparisons, `!`, `&&`, `||` and `?:`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import expressions as nodes
from cfront.ast.evaluate import deciding_operands, evaluate, evaluate_condition
from cfront.ast.expressions import Binary, Cast, Conditional, Unary, unwrapped
from cfront.ast.node import Expr
from cfront.ast.types import BOOL, is_aggregate, is_void
from cfront.codegen import aggregates, arithmetic, conversions, scalars
from cfront.ir.values import FALSE, NOTHING, TRUE, Value

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState
    from cfront.codegen.place import Place


def truth(fn: FunctionState, expr: Expr) -> Value:
    """Whether a scalar is not zero, as an `i1`."""
    if expr.value is not None:
        return TRUE if expr.value else FALSE
    expr = unwrapped(expr)
    if isinstance(expr, Binary):
        if expr.operator in arithmetic.COMPARISONS:
            return comparison(fn, expr, scalars.emit(fn, expr.left))
        if expr.operator == "&&" or expr.operator == "||":
            return _logical(fn, expr)
    elif isinstance(expr, Unary) and expr.operator == "!":
        return fn.ir.binary("xor", truth(fn, expr.operand), TRUE)
    elif isinstance(expr, Cast) and _keeps_truth(expr):
        return truth(fn, expr.operand)
    return conversions.to_boolean(fn, scalars.emit(fn, expr))


def _keeps_truth(expr: Cast) -> bool:
    return expr.kind != nodes.LOAD and BOOL in (expr.type.proper, expr.operand.type.proper)


def comparison(fn: FunctionState, expr: Binary, left: Value) -> Value:
    right = scalars.emit(fn, expr.right)
    fn.locate(expr.loc)
    return arithmetic.compare(fn, expr.operator, left, right, expr.left.type)


def _short_circuit(
    fn: FunctionState, operands: list[Expr], is_or: bool, out: str, odds: int = 0
) -> None:
    """Goes to `out` at the first operand that decides the answer, and else falls through."""
    for operand in operands:
        onward = fn.ir.new_name("or" if is_or else "and")
        branch(fn, operand, out if is_or else onward, onward if is_or else out, odds)
        fn.ir.start(onward)


def _logical(fn: FunctionState, expr: Binary) -> Value:
    ir = fn.ir
    is_or = expr.operator == "||"
    operands, decided = deciding_operands(expr)
    early = TRUE if is_or else FALSE
    last = None if decided or not operands else operands.pop()
    if not operands:
        return truth(fn, last) if last is not None else TRUE if decided == is_or else FALSE
    out, end = ir.new_name("short"), ir.new_name("logic")
    _short_circuit(fn, operands, is_or, out)
    late = early if last is None else truth(fn, last)
    ir.ensure_block()
    incoming = [(early, out), (late, ir.block)]
    ir.jump(end)
    ir.start(out)
    ir.start(end)
    return ir.phi(incoming)


def branch(fn: FunctionState, expr: Expr, yes: str, no: str, odds: int = 0) -> None:
    """`odds` is positive if the expression is likely to be true, and negative if it is unlikely."""
    ir = fn.ir
    expr = unwrapped(expr)
    while isinstance(expr, Unary) and expr.operator == "!":
        expr = unwrapped(expr.operand)
        yes, no, odds = no, yes, -odds
    if isinstance(expr, Binary) and (expr.operator == "&&" or expr.operator == "||"):
        is_or = expr.operator == "||"
        operands, decided = deciding_operands(expr)
        last = None if decided or not operands else operands.pop()
        # Only a likely `&&` or an unlikely `||` says something of each operand.
        each = odds if (odds < 0) == is_or else 0
        _short_circuit(fn, operands, is_or, yes if is_or else no, each)
        if last is None:
            ir.jump(yes if decided == is_or else no)
        else:
            branch(fn, last, yes, no, odds)
    elif isinstance(expr, Conditional) and _has_two_ways(expr):
        first, second = ir.new_name("true"), ir.new_name("false")
        branch(fn, expr.condition, first, second)
        ir.start(first)
        branch(fn, expr.if_true, yes, no, odds)
        ir.start(second)
        branch(fn, expr.if_false, yes, no, odds)
    else:
        ir.branch(expected(fn, truth(fn, expr), odds), yes, no)


def expected(fn: FunctionState, condition: Value, odds: int) -> Value:
    if not odds or not fn.module.optimizing:
        return condition
    return fn.intrinsic("llvm.expect.i1", "i1", [condition, TRUE if odds > 0 else FALSE])


def _has_two_ways(expr: Conditional) -> bool:
    return expr.shared is None and evaluate_condition(expr.condition) is None


def conditional(fn: FunctionState, first: Conditional, target: Place | None) -> Value:
    """An aggregate result goes to `target`. A chain down the last operand shares one join."""
    ir = fn.ir
    end = ir.new_name("chosen")
    incoming: list[tuple[Value, str]] = []
    expr: Expr = first
    value: Value | None = None
    is_wanted = fn.unused is not first and not is_void(first.type) and not is_aggregate(first.type)
    while isinstance(expr, Conditional) and value is None:
        test = expr.condition
        if expr.shared is not None:
            fn.evaluated[expr.shared] = scalars.emit(fn, test)
            test = expr.shared
        known = evaluate_condition(expr.condition)
        if known is not None:
            expr = unwrapped(expr.if_true if known else expr.if_false)
        elif is_wanted and _is_constant(expr.if_true) and _is_constant(expr.if_false):
            chosen = truth(fn, test)
            yes, no = scalars.emit(fn, expr.if_true), scalars.emit(fn, expr.if_false)
            value = ir.select(chosen, yes, no)
        else:
            taken, other = ir.new_name("true"), ir.new_name("false")
            branch(fn, test, taken, other)
            ir.start(taken)
            _join(fn, _arm(fn, expr.if_true, is_wanted, target), end, incoming)
            ir.start(other)
            expr = unwrapped(expr.if_false)
    value = value or _arm(fn, expr, is_wanted, target)
    if not incoming:
        return value
    _join(fn, value, end, incoming)
    ir.start(end)
    return NOTHING if value is NOTHING else ir.phi(incoming)


def _is_constant(expr: Expr) -> bool:
    return not isinstance(unwrapped(expr), Conditional) and evaluate(expr) is not None


def _arm(fn: FunctionState, expr: Expr, is_wanted: bool, target: Place | None) -> Value:
    if target is not None:
        aggregates.initialize(fn, target, expr)
    elif not is_wanted:
        scalars.discard(fn, expr)
    else:
        return scalars.emit(fn, expr)
    return NOTHING


def _join(fn: FunctionState, value: Value, end: str, incoming: list[tuple[Value, str]]) -> None:
    fn.ir.ensure_block()
    incoming.append((value, fn.ir.block))
    fn.ir.jump(end)
