"""`-Wuninitialized`: reads of local variables that have no value yet.

A read is reported if no path to it sets the variable, or if some branch leads to it for certain
without doing so. One that only may be reached unset is left alone, as clang's `-Wall` leaves it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import types
from cfront.ast.declarations import FunctionDecl, VarDecl
from cfront.ast.expressions import (
    LOAD,
    TO_VOID,
    Assignment,
    Binary,
    Cast,
    Conditional,
    Increment,
    Reference,
    Unary,
    as_written,
    start_of,
    unwrapped,
)
from cfront.ast.flow_graph import FlowGraph, Stretch, Way
from cfront.ast.node import Decl, Expr, Node, descendants
from cfront.ast.statements import Asm, Block, Case, If, Loop
from cfront.sema import messages
from cfront.sema.function_state import FunctionState

if TYPE_CHECKING:
    from cfront.sema.context import Sema

_READ: Final = 0
_SET: Final = 1
_UNSET: Final = 2
# Each doubtful read costs a search, so only a variable's first few get one.
_SEARCHES: Final = 16
# Each backward jump in a row can cost a pass. A function that needs more gets no warning.
_PASSES: Final = 16


def check(sema: Sema, function: FunctionState, body: Block) -> None:
    watched = [
        decl
        for decl in function.may_start_unset
        if decl not in function.addressed and types.is_scalar(decl.type)
    ]
    diagnostics = sema.diagnostics
    if not watched or not (
        diagnostics.enabled(messages.UNINITIALIZED)
        or diagnostics.enabled(messages.SOMETIMES_UNINITIALIZED)
    ):
        return
    analysis = _Analysis(FlowGraph(body), watched)
    for decl in watched:
        reads = analysis.unset_reads.get(decl)
        if reads is not None:
            _report(sema, function.decl, analysis, decl, reads)


class _Read:
    def __init__(self, name: Reference, stretch: Stretch, is_certain: bool) -> None:
        self.name: Final = name
        self.stretch: Final = stretch
        self.is_certain: Final = is_certain


class _Analysis:
    """A state is two sets, a bit for each variable: those that may be set, and may be unset."""

    def __init__(self, graph: FlowGraph, watched: list[VarDecl]) -> None:
        self.graph: Final = graph
        self.bits: Final[dict[Decl, int]] = {decl: 1 << at for at, decl in enumerate(watched)}
        self.unset_reads: Final[dict[Decl, list[_Read]]] = {}
        self._at_end: Final[dict[Stretch, tuple[int, int]]] = {}
        events = {stretch: self._events(stretch) for stretch in graph.live}
        for _ in range(_PASSES):
            has_changed = False
            for stretch in graph.live:
                state = self._run(stretch, events[stretch])
                has_changed = has_changed or state != self._at_end.get(stretch, (0, 0))
                self._at_end[stretch] = state
            if not has_changed:
                break
            self.unset_reads.clear()

    def _events(self, stretch: Stretch) -> list[tuple[int, int, Node]]:
        events: list[tuple[int, int, Node]] = []
        for node in stretch.nodes:
            if isinstance(node, Cast):
                if node.kind == LOAD:
                    self._note(events, _READ, node.operand)
                elif node.kind == TO_VOID and events and events[-1][2] is as_written(node.operand):
                    events.pop()
            elif isinstance(node, Assignment):
                self._note(events, _READ if node.operator else _SET, node.target)
            elif isinstance(node, Increment):
                self._note(events, _READ, node.operand)
            elif isinstance(node, Unary) and node.operator == "&":
                self._note(events, _SET, node.operand)
            elif isinstance(node, Asm):
                for operand in node.outputs + node.inputs:
                    self._note(events, _SET, operand.expr)
            elif isinstance(node, VarDecl) and node in self.bits:
                events.append((_UNSET if node.initializer is None else _SET, self.bits[node], node))
        return events

    def _note(self, events: list[tuple[int, int, Node]], kind: int, lvalue: Expr) -> None:
        name = unwrapped(lvalue)
        if isinstance(name, Reference) and name.decl in self.bits:
            events.append((kind, self.bits[name.decl], name))

    def _run(self, stretch: Stretch, events: list[tuple[int, int, Node]]) -> tuple[int, int]:
        is_set, is_unset = 0, -1 if stretch is self.graph.start else 0
        for entry in stretch.entries:
            before = self._at_end.get(entry, (0, 0))
            is_set, is_unset = is_set | before[0], is_unset | before[1]
        for kind, bit, node in events:
            if kind == _SET:
                is_set, is_unset = is_set | bit, is_unset & ~bit
            elif kind == _UNSET:
                is_set, is_unset = is_set & ~bit, is_unset | bit
            elif is_unset & bit and isinstance(node, Reference):
                read = _Read(node, stretch, not is_set & bit)
                self.unset_reads.setdefault(node.decl, []).append(read)
        return is_set, is_unset

    def ways_to(self, read: _Read) -> tuple[list[Way], str]:
        """The branches that are sure to lead to the read unset, or else the place that is."""
        bit = self.bits[read.name.decl]
        doomed = {read.stretch}  # every way on from these leads to the read
        counts: dict[Stretch, int] = {}
        pending = [read.stretch]
        while pending:
            stretch = pending.pop()
            if stretch is self.graph.start:
                return [], "call"
            for entry in stretch.entries:
                is_set, is_unset = self._at_end[entry]
                if not is_unset & bit:
                    continue
                if is_set & bit and not self._at_end[stretch][0] & bit:
                    return [], "declaration"
                counts[entry] = counts.get(entry, 0) + 1
                if counts[entry] == len(entry.ways) and entry not in doomed:
                    doomed.add(entry)
                    pending.append(entry)
        forks = [each for each in counts if each not in doomed and not self._at_end[each][0] & bit]
        return [
            way
            for fork in forks
            for way in fork.ways
            if way.cause is not None and way.target in doomed
        ], ""


def _report(
    sema: Sema, function: FunctionDecl, analysis: _Analysis, decl: VarDecl, reads: list[_Read]
) -> None:
    reads.sort(key=lambda read: sema.sources.outermost(read.name.loc))
    name = next((read.name for read in reads if read.is_certain), None)
    if name is None:
        if not any(_report_doubtful(sema, function, analysis, read) for read in reads[:_SEARCHES]):
            return
    elif decl.initializer is not None and name in descendants(decl.initializer):
        sema.report(messages.UNINITIALIZED_IN_OWN, name.loc, decl)
        return
    else:
        sema.report(messages.UNINITIALIZED, name.loc, decl)
    if decl.initializer is None and not isinstance(decl.type.proper, types.EnumType):
        sema.report(messages.INITIALIZE_TO_SILENCE, decl.loc, decl)
        sema.diagnostics.fix(decl.loc + len(decl.name), 0, " = 0")
    else:
        sema.report(messages.VARIABLE_HERE, decl.specifiers.loc, decl)


def _report_doubtful(sema: Sema, function: FunctionDecl, analysis: _Analysis, read: _Read) -> bool:
    decl = read.name.decl
    ways, place = analysis.ways_to(read)
    if place:
        when = (
            f"function '{function.name}' is called"
            if place == "call"
            else "its declaration is reached"
        )
        sema.report(messages.SOMETIMES_UNINITIALIZED, decl.loc, decl, when)
        sema.report(messages.UNINITIALIZED_USE, read.name.loc)
    for way in ways:
        loc, when, removable = _describe(way)
        sema.report(messages.SOMETIMES_UNINITIALIZED, loc, decl, when)
        sema.report(messages.UNINITIALIZED_USE, read.name.loc)
        if removable:
            sema.report(messages.REMOVE_CONDITION, loc, removable, str(not way.truth).lower())
    return bool(place or ways)


def _describe(way: Way) -> tuple[int, str, str]:
    """Where the branch is, when it is taken, and what a note could say to remove."""
    cause = way.cause
    if isinstance(cause, Case):
        return cause.loc, f"switch {'default' if cause.first is None else 'case'} is taken", ""
    if isinstance(cause, Loop):
        assert cause.condition is not None
        going = "condition is true" if cause.keyword == "do" else "is entered"
        when = going if way.truth else "exits because its condition is false"
        return start_of(cause.condition), f"'{cause.keyword}' loop {when}", "condition if it"
    word: str
    if isinstance(cause, Binary):
        condition, word = cause.left, cause.operator
    else:
        assert isinstance(cause, (If, Conditional))
        condition, word = cause.condition, "if" if isinstance(cause, If) else "?:"
    when = f"'{word}' condition is {str(way.truth).lower()}"
    return start_of(condition), when, f"'{word}' if its condition"
