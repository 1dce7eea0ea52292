"""Tells whether the verifier is sure to meet a call.

It skips a branch whose condition is settled before the program runs: by a `const volatile` option,
a relocation, or a constant that inlining brings. So a call is sure only if the program can get
there however those conditions turn out.
"""

from __future__ import annotations

from typing import Final

from cfront.analysis.kernel.survey import HelperCall, Survey, assigned_values
from cfront.analysis.plan import Definition
from cfront.ast import builtins
from cfront.ast.declarations import FunctionDecl, VarDecl
from cfront.ast.expressions import (
    Assignment,
    Binary,
    BuiltinCall,
    Call,
    Cast,
    Member,
    Reference,
    Subscript,
    Unary,
    unwrapped,
)
from cfront.ast.flow_graph import FlowGraph, Stretch
from cfront.ast.node import Decl, Expr
from cfront.ast.statements import Loop
from cfront.ast.types import CONST

_DEPTH: Final = 16  # of calls, and of the expressions that a condition is traced through


class Guards:
    def __init__(self, survey: Survey) -> None:
        self.survey: Final = survey
        self.callers: Final[dict[Definition | None, list[Definition]]] = {}
        self._functions: Final[dict[tuple[Definition, frozenset[Decl]], _Function]] = {}
        self._searches: Final[dict[str, _Search]] = {}
        for caller in survey.functions.values():
            for call in caller.calls:
                self.callers.setdefault(survey.callee_of(call), []).append(caller)

    def sure_call(self, program: Definition, helper: str) -> HelperCall | None:
        """One of the program's calls of the helper, if the verifier is sure to meet some."""
        decl = program.decl
        assert isinstance(decl, FunctionDecl)
        if helper not in self._searches:
            self._searches[helper] = _Search(self, helper)
        return self._searches[helper].found_in(self.function(program, decl.parameters), _DEPTH)

    def function(self, definition: Definition, open_parameters: list[VarDecl]) -> _Function:
        key = (definition, frozenset[Decl](open_parameters))
        if key not in self._functions:
            self._functions[key] = _Function(self.survey, definition, key[1])
        return self._functions[key]


class _Search:
    def __init__(self, guards: Guards, helper: str) -> None:
        self._guards: Final = guards
        calls = guards.survey.helper_calls
        self._goals: Final = {call: calls[call] for call in calls if calls[call].name == helper}
        self._answers: Final[dict[_Function, HelperCall | None]] = {}
        self._leads_there: Final = {goal.function for goal in self._goals.values()}
        pending = list(self._leads_there)
        while pending:
            for caller in guards.callers.get(pending.pop(), []):
                if caller not in self._leads_there:
                    self._leads_there.add(caller)
                    pending.append(caller)

    def found_in(self, function: _Function, depth: int) -> HelperCall | None:
        if function in self._answers or not depth:
            return self._answers.get(function)
        self._answers[function] = None
        sure: dict[Stretch, HelperCall] = {}
        for call, stretch in function.calls.items():
            goal = self._goals.get(call) or self._found_behind(call, function, depth)
            if goal is not None:
                sure.setdefault(stretch, goal)
        pending = list(sure)
        for stretch in pending:
            for before in stretch.entries:
                if before in sure:
                    continue
                if all([way.target in sure for way in before.ways]):
                    sure[before] = sure[before.ways[-1].target]  # the way round an `if`
                elif function.is_open_fork(before):
                    sure[before] = sure[stretch]
                else:
                    continue
                pending.append(before)
        self._answers[function] = sure.get(function.graph.start)
        return self._answers[function]

    def _found_behind(self, call: Call, caller: _Function, depth: int) -> HelperCall | None:
        callee = self._guards.survey.callee_of(call)
        if callee is None or callee not in self._leads_there:
            return None
        assert isinstance(callee.decl, FunctionDecl)
        pairs = zip(callee.decl.parameters, call.arguments, strict=False)
        given = [parameter for parameter, value in pairs if caller.is_open(value, _DEPTH)]
        return self.found_in(self._guards.function(callee, given), depth - 1)


class _Function:
    """A function of which the given parameters are open.

    A value is open if it is plain that only a run of the program decides it.
    """

    def __init__(self, survey: Survey, function: Definition, parameters: frozenset[Decl]) -> None:
        self._survey: Final = survey
        self._known: Final[dict[Decl, bool]] = dict.fromkeys(parameters, True)
        self._sources: Final = assigned_values(function)
        decl = function.decl
        assert isinstance(decl, FunctionDecl) and decl.body is not None
        self.graph: Final = FlowGraph(decl.body)
        self.calls: Final = {
            node: stretch
            for stretch in self.graph.live
            for node in stretch.nodes
            if isinstance(node, Call)
        }

    def is_open_fork(self, stretch: Stretch) -> bool:
        way = stretch.ways[0]
        if isinstance(way.cause, Loop):
            return True  # a loop is written to be entered and left
        return way.condition is not None and self.is_open(way.condition, _DEPTH)

    def is_open(self, expr: Expr, depth: int) -> bool:
        expr = unwrapped(expr)
        if expr.value is not None or not depth:
            return False
        if isinstance(expr, (Cast, Unary)):
            return self.is_open(expr.operand, depth - 1)
        if isinstance(expr, (Member, Subscript)):
            return self.is_open(expr.base, depth - 1)
        if isinstance(expr, Assignment):
            return self.is_open(expr.source, depth - 1)
        if isinstance(expr, Binary):
            sides = [side for side in (expr.left, expr.right) if side.value is None]
            opens = [self.is_open(side, depth - 1) for side in sides]
            is_decided_by_either = expr.operator in ("&", "*", "&&", "||", ",")
            return bool(opens) and all(opens) if is_decided_by_either else any(opens)
        if isinstance(expr, BuiltinCall):
            is_hint = expr.builtin.family == builtins.HINT
            return is_hint and self.is_open(expr.arguments[0], depth - 1)
        if isinstance(expr, Reference) and isinstance(expr.decl, VarDecl):
            return self._is_open_variable(expr.decl, depth - 1)
        return isinstance(expr, Call) and expr in self._survey.helper_calls

    def _is_open_variable(self, decl: VarDecl, depth: int) -> bool:
        if decl.has_static_storage:
            is_shared = decl.entity.linkage == "external" and decl.entity.definition is not None
            return is_shared and not decl.type.qualifiers & CONST
        if decl not in self._known:
            self._known[decl] = False
            sources = [each for each in self._sources.get(decl, []) if each.value is None]
            self._known[decl] = bool(sources) and all([self.is_open(x, depth) for x in sources])
        return self._known[decl]
