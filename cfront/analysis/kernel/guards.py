"""Tells whether the verifier is sure to meet a call.

It skips a branch whose condition is settled before the program runs: by a `const volatile` option,
a relocation, or a constant that inlining brings. So a call is sure only if the program can get
there however those conditions turn out.
"""

from __future__ import annotations

from typing import Final

from cfront.analysis.kernel.survey import Survey, assigned_values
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


def is_surely_verified(survey: Survey, program: Definition, call: Call) -> bool:
    decl = program.decl
    assert isinstance(decl, FunctionDecl)
    return _Search(survey, call).reaches(program, frozenset(decl.parameters), _DEPTH)


class _Search:
    def __init__(self, survey: Survey, goal: Call) -> None:
        self._survey: Final = survey
        self._goal: Final = goal
        self._leads_there: Final = survey.callers_of(survey.helper_calls[goal].function.decl)
        self._answers: Final[dict[tuple[Definition, frozenset[Decl]], bool]] = {}

    def reaches(self, function: Definition, open_parameters: frozenset[Decl], depth: int) -> bool:
        """Of the function's parameters, only the open ones are unknown until the program runs."""
        key = (function, open_parameters)
        decl = function.decl
        if key in self._answers or not depth or decl.entity not in self._leads_there:
            return self._answers.get(key, False)
        self._answers[key] = False
        assert isinstance(decl, FunctionDecl) and decl.body is not None
        values = _Values(self._survey, function, open_parameters)
        graph = FlowGraph(decl.body)
        sure = {each for each in graph.live if self._has_goal(each, values, depth)}
        pending = list(sure)
        while pending:
            for before in pending.pop().entries:
                if before not in sure and (
                    values.is_open_fork(before) or all([way.target in sure for way in before.ways])
                ):
                    sure.add(before)
                    pending.append(before)
        self._answers[key] = graph.start in sure
        return self._answers[key]

    def _has_goal(self, stretch: Stretch, values: _Values, depth: int) -> bool:
        for node in stretch.nodes:
            if node is self._goal:
                return True
            callee = self._survey.callee_of(node) if isinstance(node, Call) else None
            if isinstance(node, Call) and callee and isinstance(callee.decl, FunctionDecl):
                pairs = zip(callee.decl.parameters, node.arguments, strict=False)
                given = [name for name, value in pairs if values.is_open(value, _DEPTH)]
                if self.reaches(callee, frozenset(given), depth - 1):
                    return True
        return False


class _Values:
    """A value is open if it is plain that only a run of the program decides it."""

    def __init__(self, survey: Survey, function: Definition, parameters: frozenset[Decl]) -> None:
        self._survey: Final = survey
        self._known: Final[dict[Decl, bool]] = dict.fromkeys(parameters, True)
        self._sources: Final = assigned_values(function)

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
