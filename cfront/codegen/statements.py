"""Statements, but for those that the plan says nothing reaches."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import Declaration, LabelDecl
from cfront.ast.evaluate import chosen_case, evaluate_condition, evaluate_integer
from cfront.ast.expressions import Binary, StatementExpr, as_written
from cfront.ast.node import Stmt
from cfront.ast.statements import (
    Asm,
    Block,
    Break,
    Case,
    ComputedGoto,
    Continue,
    Empty,
    ExprStmt,
    Goto,
    If,
    Label,
    Labelled,
    Loop,
    Return,
    Switch,
)
from cfront.ast.types import is_void
from cfront.codegen import access, aggregates, assembly, conditions, scalars, variables
from cfront.ir.values import NOTHING, Value, integer, width_of

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState
    from cfront.codegen.place import Place
    from cfront.codegen.scopes import Cleanup, Target

_INDIRECT_GOTO: Final = "indirect"
# A case range of this many values or more is tested by a comparison.
_LONG_RANGE: Final = 64
_USUAL_COPIES: Final = 8
_MOST_COPIES: Final = 256
_WEIGHTS: Final = (1 << 31) - 1  # the most that those of one switch add up to


class SwitchState:
    def __init__(self, bits: int, default: str) -> None:
        self.bits: Final = bits
        self.default = default
        self.is_constant = False  # then only the `chosen` case gets a block
        self.chosen: Case | None = None
        self.cases: Final[list[str]] = []
        self.ranges: Final[list[tuple[Case, str]]] = []
        self.odds: Final = [0]  # of the default, and then of each of `cases`


def emit_all(fn: FunctionState, items: list[Stmt]) -> None:
    for item in items:
        emit(fn, item)
        variables.clear_padding_after(fn, item)


def emit(fn: FunctionState, stmt: Stmt) -> None:
    stmt = _after_labels(fn, stmt)
    call_results, outer_attributes = len(fn.call_results), fn.call_attributes
    if stmt.call_attributes:
        fn.call_attributes += stmt.call_attributes
    is_reached = stmt not in fn.unreached
    if isinstance(stmt, Declaration):
        variables.declare(fn, stmt, is_reached)
    elif is_reached and isinstance(stmt, Block):
        outer, label_seen = fn.scopes.innermost, _open_block(fn, stmt.loc)
        emit_all(fn, stmt.items)
        _close_block(fn, stmt.end, outer, label_seen)
    elif is_reached:
        fn.locate(stmt.loc)
        _emit_reached(fn, stmt)
    fn.call_attributes = outer_attributes
    variables.end_call_results(fn, call_results)


def _emit_reached(fn: FunctionState, stmt: Stmt) -> None:
    if isinstance(stmt, ExprStmt):
        scalars.discard(fn, stmt.expr)
    elif isinstance(stmt, If):
        _if(fn, stmt)
    elif isinstance(stmt, Return):
        _return(fn, stmt)
    elif isinstance(stmt, Loop):
        _loop(fn, stmt)
    elif isinstance(stmt, Switch):
        _switch(fn, stmt)
    elif isinstance(stmt, (Break, Continue)):
        target = fn.break_target if isinstance(stmt, Break) else fn.continue_target
        assert target is not None
        fn.scopes.jump(target)
    elif isinstance(stmt, Goto):
        fn.scopes.jump(label_target(fn, stmt.label))
    elif isinstance(stmt, Asm):
        assembly.emit(fn, stmt)
    elif isinstance(stmt, ComputedGoto):
        address = scalars.emit(fn, stmt.address)
        fn.ir.ensure_block()
        fn.computed_gotos.append((address, fn.ir.block))
        fn.ir.jump(_INDIRECT_GOTO)


def _open_block(fn: FunctionState, loc: int) -> bool:
    if fn.debug is not None:
        fn.debug.push_block(loc)
    label_seen = fn.label_seen
    fn.label_seen = False
    return label_seen


def _close_block(fn: FunctionState, loc: int, outer: Cleanup | None, label_seen: bool) -> None:
    if fn.debug is not None:
        fn.debug.pop_block()
    if fn.scopes.innermost is not outer:
        fn.locate(loc)
        fn.scopes.leave(outer)
    fn.label_seen = fn.label_seen or label_seen


def statement_expression(fn: FunctionState, expr: StatementExpr, target: Place | None) -> Value:
    """An aggregate result goes to `target`."""
    block = expr.block
    result = expr.result
    location = fn.ir.location
    is_unused = fn.unused is expr
    outer, label_seen = fn.scopes.innermost, _open_block(fn, block.loc)
    value = NOTHING
    saved: Place | None = None
    if result is None:
        emit_all(fn, block.items)
    else:
        last = len(block.items) - 1
        while isinstance(block.items[last], Empty):
            last -= 1
        emit_all(fn, block.items[:last])
        fn.locate(_after_labels(fn, block.items[last]).loc)
        if target is not None:
            aggregates.initialize(fn, target, result)
        elif is_unused or is_void(expr.type):
            scalars.discard(fn, result)
        else:
            value = scalars.emit(fn, result)
            # Where other jumps share the cleanups, the value's block does not dominate their end.
            if fn.scopes.has_jumps(outer):
                saved = variables.temporary(fn, expr.type)
                access.initialize(fn, saved, value)
    _close_block(fn, block.end, outer, label_seen)
    fn.ir.location = location
    return value if saved is None else access.plain_load(fn, saved)


def label_target(fn: FunctionState, label: LabelDecl) -> Target:
    target = fn.labels.get(label)
    if target is None:
        target = fn.labels[label] = fn.scopes.forward_target("label")
    return target


def _after_labels(fn: FunctionState, stmt: Stmt) -> Stmt:
    """Starts the blocks of a run of labels, and gives the statement that they mark."""
    ir = fn.ir
    case_block = ""
    while isinstance(stmt, Labelled):
        if isinstance(stmt, Label):
            target = label_target(fn, stmt.decl)
            fn.scopes.place(target)
            ir.start(target.label)
            fn.label_seen = True
            if fn.debug is not None:
                ir.lines.append(fn.debug.label(stmt.decl, stmt.loc))
        elif isinstance(stmt, Case) and _is_reachable(fn, stmt):
            if not case_block or ir.block != case_block:
                case_block = ir.new_name("case")
                ir.start(case_block)
            _add_case(fn, stmt, case_block)
        stmt = stmt.body
    return stmt


def _is_reachable(fn: FunctionState, case: Case) -> bool:
    return fn.switch is not None and (not fn.switch.is_constant or case is fn.switch.chosen)


def _add_case(fn: FunctionState, case: Case, label: str) -> None:
    switch = fn.switch
    assert switch is not None
    if case.first is None:
        switch.default, switch.odds[0] = label, case.likelihood
    elif case.high - case.low >= _LONG_RANGE:
        switch.ranges.append((case, label))
    else:
        for number in range(case.low, case.high + 1):
            switch.cases.append(f"    {integer(switch.bits, number).typed}, label %{label}\n")
            switch.odds.append(case.likelihood)


def _switch(fn: FunctionState, stmt: Switch) -> None:
    ir = fn.ir
    value = scalars.emit(fn, stmt.condition)
    end = fn.scopes.target("switched")
    ir.ensure_block()
    line, location = len(ir.lines), ir.location
    ir.terminate("")
    outer_switch, outer_break = fn.switch, fn.break_target
    switch = fn.switch = SwitchState(width_of(value), end.label)
    switch.is_constant, switch.chosen = chosen_case(stmt)
    fn.break_target = end
    emit(fn, stmt.body)
    fn.switch, fn.break_target = outer_switch, outer_break
    is_left = bool(ir.block) or end.is_used or switch.default == end.label
    ir.jump(end.label)
    ir.location = location
    for case, label in switch.ranges:
        test = ir.new_name("range")
        ir.start(test)
        distance = ir.with_number("sub", value, case.low)
        inside = ir.compare("icmp ule", distance, integer(switch.bits, case.high - case.low))
        ir.branch(inside, label, switch.default)
        switch.default = test
    ir.lines[line] = (
        f"  switch {value.typed}, label %{switch.default} [\n{''.join(switch.cases)}  ]{location}"
        + _weights(fn, switch.odds)
    )
    if is_left:
        ir.start(end.label)


def _weights(fn: FunctionState, odds: list[int]) -> str:
    """As in clang, an unlikely case has no weight, and a likely one more than a plain one."""
    if not any(odds) or not fn.module.optimizing:
        return ""
    likely = _WEIGHTS // max(len(odds) - odds.count(-1), 1)
    weights = {1: likely, 0: likely // (odds.count(0) + 1), -1: 0}
    listed = [f"i32 {weights[each]}" for each in odds]
    return ", !prof " + fn.module.metadata.group(['!"branch_weights"', *listed])


def _if(fn: FunctionState, first: If) -> None:
    ir = fn.ir
    end = ir.new_name("endif")
    joined = False
    stmt: Stmt | None = first
    while isinstance(stmt, If) and (stmt is first or not stmt.call_attributes):
        otherwise = stmt.otherwise
        known = evaluate_condition(stmt.condition)
        skipped = None if known is None else otherwise if known else stmt.then
        if known is not None and (skipped is None or skipped in fn.unreached):
            stmt = stmt.then if known else otherwise
            continue
        then = ir.new_name("then")
        rest = end if otherwise is None else ir.new_name("else")
        fn.locate(stmt.condition.loc)
        odds = stmt.then.likelihood - (0 if otherwise is None else otherwise.likelihood)
        conditions.branch(fn, stmt.condition, then, rest, odds)
        ir.start(then)
        emit(fn, stmt.then)
        joined = joined or otherwise is None or bool(ir.block)
        ir.jump(end)
        if otherwise is not None:
            ir.start(rest)
        stmt = otherwise
    if stmt is not None:
        emit(fn, stmt)
    if joined:
        ir.start(end)


def _loop(fn: FunctionState, stmt: Loop) -> None:
    ir, scopes = fn.ir, fn.scopes
    end = scopes.target("done")
    outer = scopes.innermost
    has_scope = isinstance(stmt.setup, Declaration)
    label_seen = _open_block(fn, stmt.loc) if has_scope else False
    if stmt.setup is not None:
        emit(fn, stmt.setup)
    condition = stmt.condition
    known = True if condition is None else evaluate_condition(condition)
    head = ir.new_name("loop")
    latch = scopes.target("next")
    outer_break, outer_continue = fn.break_target, fn.continue_target
    fn.break_target, fn.continue_target = end, latch
    ir.start(head)
    if condition is not None and not known and stmt.keyword != "do":
        body = ir.new_name("body")
        leave = end.label if scopes.is_current(end) else ir.new_name("leave")
        fn.locate(condition.loc)
        goes_on = conditions.truth(fn, condition)
        ir.branch(conditions.expected(fn, goes_on, stmt.body.likelihood), body, leave)
        end.is_used = True
        if leave != end.label:
            ir.start(leave)
            scopes.jump(end)
        ir.start(body)
    _loop_body(fn, stmt)
    if latch.is_used or stmt.step is not None or (stmt.keyword == "do" and known is None):
        ir.start(latch.label)
    if stmt.step is not None:
        fn.locate(stmt.step.loc)
        scalars.discard(fn, stmt.step)
    if condition is None or known or stmt.keyword != "do":
        fn.locate(stmt.loc)
        ir.jump(head, _loop_metadata(fn, stmt, known is None))
    elif known is None:
        fn.locate(condition.loc)
        again = conditions.truth(fn, condition)
        ir.branch(again, head, end.label, _loop_metadata(fn, stmt, True))
        end.is_used = True
    fn.break_target, fn.continue_target = outer_break, outer_continue
    if has_scope:
        _close_block(fn, stmt.loc, outer, label_seen)
    if end.is_used:
        ir.start(end.label)


def _loop_body(fn: FunctionState, stmt: Loop) -> None:
    """Also notes the work that unrolling will add, by which the back end balances its parts."""
    copies = _unrolled_copies(stmt) if stmt.hints else 1
    if copies == 1:
        emit(fn, stmt.body)
        return
    uses, weight = fn.module.uses, fn.ir.weight
    outer_uses = uses.begin()
    emit(fn, stmt.body)
    for name, count in uses.end(outer_uses).items():
        outer_uses[name] = outer_uses.get(name, 0) + count * copies
    fn.ir.repeated += (fn.ir.weight - weight) * (copies - 1)


def _unrolled_copies(stmt: Loop) -> int:
    """A guess, from a pragma's count or a condition such as `i < 20`."""
    count = stmt.hints.get("unroll_count")
    if stmt.hints.get("unroll", "disable") == "disable" and count is None:
        return 1
    condition = None if stmt.condition is None else as_written(stmt.condition)
    if count is None and isinstance(condition, Binary):
        count = evaluate_integer(condition.right)
    return min(count, _MOST_COPIES) if isinstance(count, int) and count > 0 else _USUAL_COPIES


def _loop_metadata(fn: FunctionState, stmt: Loop, must_progress: bool) -> str:
    options = fn.module.options
    properties: list[str] = []
    if must_progress and options.standard >= 2011:
        properties.append('!"llvm.loop.mustprogress"')
    unroll, count = stmt.hints.get("unroll"), stmt.hints.get("unroll_count")
    if count is not None and unroll != "disable":
        properties.append(f'!"llvm.loop.unroll.count", i32 {count}')
    elif unroll is not None or options.optimization_level == "1":
        properties.append(f'!"llvm.loop.unroll.{unroll or "disable"}"')
    if not properties:
        return ""
    metadata = fn.module.metadata
    loop = metadata.reserve()
    nodes = ", ".join([metadata.group([text]) for text in properties])
    metadata.define(loop, f"distinct !{{{loop}, {nodes}}}")
    return ", !llvm.loop " + loop


def _return(fn: FunctionState, stmt: Return) -> None:
    if stmt.result is not None:
        if fn.result is None or is_void(stmt.result.type):
            scalars.discard(fn, stmt.result)
        else:
            aggregates.initialize(fn, fn.result, stmt.result)
        fn.locate(stmt.loc)
    fn.scopes.jump(fn.exit)


def finish_computed_gotos(fn: FunctionState) -> None:
    """All of a function's computed gotos share one branch, to every label whose address is used."""
    ir = fn.ir
    if fn.computed_gotos:
        ir.start(_INDIRECT_GOTO)
        address = ir.phi(fn.computed_gotos)
        labels = ", ".join([f"label %{label}" for label in fn.addressed_labels])
        ir.terminate(f"indirectbr {address.typed}, [{labels}]")
    # A statement expression that is never evaluated may hold a label whose address is taken.
    for target in fn.labels.values():
        if not target.is_placed:
            ir.start(target.label)
            ir.terminate("unreachable")
