"""`-Wbpf-null` and `-Wbpf-ringbuf`: what becomes of a helper's result in a local pointer.

A fact is kept only while it holds on every path. A copy of the pointer, or any use that is not
understood, ends what is known of it.
"""

from __future__ import annotations

from typing import Final

from cfront.analysis.kernel import messages
from cfront.analysis.kernel.survey import HelperCall, Survey, assigned_values
from cfront.analysis.plan import Definition
from cfront.ast import builtins
from cfront.ast.declarations import FunctionDecl, VarDecl
from cfront.ast.expressions import (
    ARRAY_DECAY,
    LOAD,
    Assignment,
    Binary,
    BuiltinCall,
    Call,
    Cast,
    Conditional,
    Increment,
    Member,
    Reference,
    Subscript,
    Unary,
    is_null_pointer,
    unwrapped,
)
from cfront.ast.flow_graph import FlowGraph, Stretch, Way
from cfront.ast.node import Decl, Expr, Node
from cfront.ast.places import pointer_behind, without_casts
from cfront.ast.statements import Continue, ExprStmt, If, Return, Switch
from cfront.ast.types import VOLATILE, pointee_of
from cfront.bpf import helpers

# What a mention of the pointer does. The first three leave a reservation as it is.
_ACCESSES: Final = 0
_TESTS: Final = 1
_LENDS: Final = 2  # to a helper or function that may take null, or to nothing
_RELEASES: Final = 3
_IS_ASSIGNED: Final = 4
_ESCAPES: Final = 5

_RELEASERS: Final = ("ringbuf_submit", "ringbuf_discard")
_ACCESSING_BUILTINS: Final = (
    builtins.ATOMIC_LOAD,
    builtins.ATOMIC_STORE,
    builtins.ATOMIC_EXCHANGE,
    builtins.ATOMIC_FETCH_OP,
    builtins.ATOMIC_OP_FETCH,
    builtins.ATOMIC_COMPARE,
    builtins.MEMORY,
)

# By variable: the call whose result it holds, and whether that has been found not to be null.
_Facts = dict[Decl, tuple[HelperCall, bool]]


def check(survey: Survey) -> None:
    functions: dict[Definition, None] = {}
    for each in survey.helper_calls.values():
        if each.name not in helpers.MAY_RETURN_NULL or each.function in functions:
            continue
        if each.name == "ringbuf_reserve" or _may_be_untested(each):
            functions[each.function] = None
    callees_only_borrow = bool(functions) and _releases_are_direct(survey)
    for function in functions:
        _Flow(survey, function, callees_only_borrow).check()


def _releases_are_direct(survey: Survey) -> bool:
    """Whether each reservation is given back through the variable that it was first put in."""
    values: dict[Definition, dict[Decl, list[Expr]]] = {}
    for each in survey.helper_calls.values():
        if each.name not in _RELEASERS or not each.call.arguments:
            continue
        name = _origin(each.call.arguments[0])
        variable = _assigned_variable(name.decl) if isinstance(name, Reference) else None
        if variable is None or variable.is_parameter:
            return False
        if each.function not in values:
            values[each.function] = assigned_values(each.function)
        sources = [without_casts(value) for value in values[each.function].get(variable, [])]
        made = [source for source in sources if not is_null_pointer(source)]
        if not made or not all([source in survey.helper_calls for source in made]):
            return False
    return True


def _may_be_untested(helper: HelperCall) -> bool:
    """A quick look, which spares most functions the flow graph."""
    nodes = helper.function.nodes
    index = _user_of(nodes, helper.index)
    user = nodes[index]
    variable = _assigned_variable(user)
    if variable is None:
        return isinstance(user, (Member, Subscript, BuiltinCall)) or (
            isinstance(user, Unary) and user.operator == "*"
        )
    if isinstance(user, Assignment) and _is_tested(nodes, index):
        return False
    target = unwrapped(user.target) if isinstance(user, Assignment) else None
    for index in range(helper.index, len(nodes)):
        node = nodes[index]
        if isinstance(node, Reference) and node.decl is variable and node is not target:
            return not _is_tested(nodes, index)
    return True


def _is_tested(nodes: list[Node], index: int) -> bool:
    user = nodes[_user_of(nodes, index)]
    if isinstance(user, (If, Conditional)):
        return without_casts(user.condition) is nodes[index]
    if isinstance(user, Binary) and user.operator in ("&&", "||"):
        return True
    return isinstance(user, Expr) and _tested(user)[0] is nodes[index]


def _user_of(nodes: list[Node], index: int) -> int:
    """For a first operand, the index of the node that it belongs to. Casts do not count."""
    index -= 1
    while isinstance(nodes[index], Cast):
        index -= 1
    return index


def _assigned_variable(node: Node) -> VarDecl | None:
    if isinstance(node, Assignment):
        target = unwrapped(node.target)
        return _assigned_variable(target.decl) if isinstance(target, Reference) else None
    is_local = isinstance(node, VarDecl) and not node.has_static_storage
    return node if isinstance(node, VarDecl) and is_local else None


def _tested(condition: Expr) -> tuple[Expr, bool]:
    """What a condition compares with null, and whether that is not null where it is true."""
    truth = True
    while True:
        condition = without_casts(condition)
        if isinstance(condition, Unary) and condition.operator == "!":
            condition, truth = condition.operand, not truth
        elif isinstance(condition, BuiltinCall) and condition.builtin.family == builtins.HINT:
            condition = condition.arguments[0]
        elif isinstance(condition, Binary) and condition.operator in ("==", "!="):
            left, right = without_casts(condition.left), without_casts(condition.right)
            if not is_null_pointer(left) and not is_null_pointer(right):
                return condition, truth
            truth = truth == (condition.operator == "!=")
            condition = left if is_null_pointer(right) else right
        else:
            return condition, truth


def _origin(pointer: Expr) -> Expr:
    """`p`, for `p`, `&p->member`, `p->array` and casts of them."""
    while True:
        pointer = unwrapped(pointer)
        is_address = isinstance(pointer, Unary) and pointer.operator == "&"
        if isinstance(pointer, Cast) and pointer.kind != ARRAY_DECAY:
            if pointer.kind == LOAD:
                return unwrapped(pointer.operand)
            pointer = pointer.operand
            continue
        behind = None
        if isinstance(pointer, Cast) or (isinstance(pointer, Unary) and is_address):
            behind = pointer_behind(pointer.operand)
        if behind is None:
            return pointer
        pointer = behind


class _Flow:
    def __init__(self, survey: Survey, function: Definition, callees_only_borrow: bool) -> None:
        decl = function.decl
        assert isinstance(decl, FunctionDecl) and decl.body is not None
        self._survey: Final = survey
        self._callees_only_borrow: Final = callees_only_borrow
        self._end: Final = decl.body.end
        self._graph: Final = FlowGraph(decl.body)
        self._switched: Final = {
            node.condition for node in function.nodes if isinstance(node, Switch)
        }
        self._uses: Final[dict[Node, int]] = {}
        self._read: Final[set[Node]] = set()
        self._reservations: Final[dict[Decl, int]] = {}  # each has a bit of its own
        self._aliased: Final[set[Decl]] = set()
        self._accessed: Final[set[Decl]] = set()
        nodes = [node for stretch in self._graph.live for node in stretch.nodes]
        for node in nodes:
            self._note_uses(node)
        for stretch in self._graph.live:
            way = stretch.ways[0] if stretch.ways else None
            if way is not None and way.condition is not None:
                self._uses.setdefault(_tested(way.condition)[0], _TESTS)
        for node in nodes:
            if isinstance(node, Reference) and node not in self._read:
                self._aliased.add(node.decl)
            elif isinstance(node, Reference) and self._uses.get(node) == _ACCESSES:
                self._accessed.add(node.decl)

    def _note_uses(self, node: Node) -> None:
        if isinstance(node, Cast) and node.kind == LOAD:
            self._read.add(unwrapped(node.operand))
            self._note_access(node.operand)
        elif isinstance(node, Assignment):
            self._note_access(node.target)
            if not node.operator:
                self._read.add(unwrapped(node.target))
                self._uses[unwrapped(node.target)] = _IS_ASSIGNED
        elif isinstance(node, ExprStmt):
            self._uses.setdefault(unwrapped(node.expr), _LENDS)
        elif isinstance(node, Increment):
            self._note_access(node.operand)
        elif isinstance(node, BuiltinCall) and node.builtin.family in _ACCESSING_BUILTINS:
            count = 2 if node.builtin.family == builtins.MEMORY else 1
            for argument in node.arguments[:count]:
                if pointee_of(argument.type) is not None:
                    self._uses[_origin(argument)] = _ACCESSES
        elif isinstance(node, Call) and node in self._survey.helper_calls:
            self._note_arguments(self._survey.helper_calls[node])
        elif isinstance(node, Call) and self._callees_only_borrow and self._survey.callee_of(node):
            self._uses.update({_origin(argument): _LENDS for argument in node.arguments})

    def _note_access(self, lvalue: Expr) -> None:
        pointer = pointer_behind(lvalue)
        if pointer is not None:
            self._uses[_origin(pointer)] = _ACCESSES

    def _note_arguments(self, helper: HelperCall) -> None:
        name = helper.name
        for position, argument in enumerate(helper.call.arguments, 1):
            use = _ACCESSES if helpers.needs_memory(name, position) else _LENDS
            is_release = position == 1 and name in _RELEASERS
            self._uses[_origin(argument)] = _RELEASES if is_release else use

    def check(self) -> None:
        before = self._facts_before()
        for stretch in self._graph.live:
            self._follow(stretch, before[stretch], True)
        if self._reservations:
            self._check_leaks(before)

    def _facts_before(self) -> dict[Stretch, _Facts]:
        before: dict[Stretch, _Facts] = {self._graph.start: {}}
        changed = {self._graph.start}
        while changed:
            for stretch in self._graph.live:
                if stretch not in changed:
                    continue
                changed.remove(stretch)
                after = self._follow(stretch, before[stretch], False)
                for way in stretch.ways:
                    facts, earlier = self._along(way, after), before.get(way.target)
                    if earlier is not None:
                        facts = {
                            key: fact for key, fact in facts.items() if earlier.get(key) == fact
                        }
                    if earlier is None or len(facts) < len(earlier):
                        before[way.target] = facts
                        changed.add(way.target)
        return before

    def _follow(self, stretch: Stretch, before: _Facts, reports: bool) -> _Facts:
        facts = dict(before)
        for node in stretch.nodes:
            if isinstance(node, (VarDecl, Assignment)):
                self._assign(node, facts)
                continue
            use = self._uses.get(node, _ESCAPES)
            is_used = use in (_ACCESSES, _RELEASES)
            if isinstance(node, Reference) and node.decl in facts:
                helper, is_tested = facts[node.decl]
                if reports and is_used and not is_tested:
                    self._report_untested(helper, node)
                if use != _TESTS and (not is_tested or use >= _RELEASES):
                    del facts[node.decl]
            elif reports and is_used and isinstance(node, Call):
                direct = self._nullable_call(node)
                if direct is not None:
                    self._report_untested(direct, node)
        return facts

    def _assign(self, node: VarDecl | Assignment, facts: _Facts) -> None:
        variable = _assigned_variable(node)
        if variable is None:
            return
        facts.pop(variable, None)
        source = node.initializer if isinstance(node, VarDecl) else node.source
        helper = None if source is None else self._nullable_call(without_casts(source))
        is_plain = not variable.has("cleanup") and not variable.type.qualifiers & VOLATILE
        if helper is None or not is_plain or variable in self._aliased:
            return
        if helper.name == "ringbuf_reserve":
            self._reservations.setdefault(variable, 1 << len(self._reservations))
        elif variable not in self._accessed:
            return
        # An assignment's own value may make a copy.
        if isinstance(node, VarDecl) or self._uses.get(node, _ESCAPES) in (_TESTS, _LENDS):
            facts[variable] = (helper, False)

    def _nullable_call(self, expr: Expr) -> HelperCall | None:
        helper = self._survey.helper_calls.get(expr) if isinstance(expr, Call) else None
        return helper if helper is not None and helper.name in helpers.MAY_RETURN_NULL else None

    def _along(self, way: Way, facts: _Facts) -> _Facts:
        if way.condition is None or not facts:
            return facts
        # A switch's cases may cover every value that can occur, so the way past them is in doubt.
        if way.cause is None and way.condition in self._switched:
            return {variable: fact for variable, fact in facts.items() if not fact[1]}
        tested, if_true = _tested(way.condition)
        variable = tested.decl if isinstance(tested, Reference) else _assigned_variable(tested)
        if variable is None or variable not in facts:
            return facts
        facts = dict(facts)
        helper, _ = facts.pop(variable)
        if way.truth == if_true and helper.name == "ringbuf_reserve":
            facts[variable] = (helper, True)
        return facts

    def _report_untested(self, helper: HelperCall, use: Expr) -> None:
        call = helper.call
        finding = self._survey.warn(call.warnings, messages.UNTESTED_RESULT, use.loc, helper.name)
        if isinstance(use, Reference):
            finding.add(messages.RESULT_FROM_HERE, call.loc, use.decl)

    def _check_leaks(self, before: dict[Stretch, _Facts]) -> None:
        """A reservation leaks where it is surely held, and no way on can release it."""
        releasable = self._releasable()
        reported: set[HelperCall] = set()
        for stretch in self._graph.live:
            after = self._follow(stretch, before[stretch], False)
            for way in stretch.ways:
                for variable, (helper, is_held) in self._along(way, after).items():
                    if not is_held or helper in reported:
                        continue
                    is_lost = not releasable[way.target] & self._reservations[variable]
                    leaving = self._way_out(way.target) if is_lost else None
                    if leaving is not None:
                        reported.add(helper)
                        call, message = helper.call, messages.RESERVATION_LEAKS
                        finding = self._survey.warn(call.warnings, message, leaving, variable)
                        finding.add(messages.RESULT_FROM_HERE, call.loc, variable)

    def _releasable(self) -> dict[Stretch, int]:
        """For each stretch, the reservations that may be released or copied from its start on."""
        found = dict.fromkeys(self._graph.live, 0)
        changed = set(found)
        while changed:
            for stretch in reversed(self._graph.live):
                if stretch not in changed:
                    continue
                changed.remove(stretch)
                bits = 0
                for way in stretch.ways:
                    bits |= found[way.target]
                for node in reversed(stretch.nodes):
                    if isinstance(node, Reference):
                        bit = self._reservations.get(node.decl, 0)
                        use = self._uses.get(node, _ESCAPES)
                        bits |= bit if use in (_RELEASES, _ESCAPES) else 0
                    else:
                        assigned = _assigned_variable(node)
                        bits &= ~self._reservations.get(assigned, 0) if assigned else -1
                if bits != found[stretch]:
                    found[stretch] = bits
                    changed.update(stretch.entries)
        return found

    def _way_out(self, start: Stretch) -> int | None:
        """The place of the nearest `return`, `continue` or end of the function."""
        stretches, seen = [start], {start}
        for stretch in stretches:
            if stretch.nodes and isinstance(stretch.nodes[-1], (Return, Continue)):
                return stretch.nodes[-1].loc
            if stretch is self._graph.end:
                return self._end
            for way in stretch.ways:
                if way.target not in seen:
                    seen.add(way.target)
                    stretches.append(way.target)
        return None
