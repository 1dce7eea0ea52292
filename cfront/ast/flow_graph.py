"""The ways that control can take through a function, for the warnings that follow them.

It knows what clang's own graph knows: constant conditions, calls that never return, and switches
that name every enumerator. Knowing more or less would give warnings that clang does not.
"""

from __future__ import annotations

from typing import Final

from cfront.ast import builtins, fixed_outcomes
from cfront.ast.declarations import (
    FunctionDecl,
    LabelDecl,
    StaticAssert,
    TagDecl,
    TypedefDecl,
    TypeName,
    VarDecl,
)
from cfront.ast.evaluate import evaluate_condition, evaluate_integer
from cfront.ast.expressions import (
    Binary,
    BuiltinCall,
    Call,
    Conditional,
    Member,
    Reference,
    TypeQuery,
    Unary,
    as_written,
    unwrapped,
)
from cfront.ast.node import Expr, Node, Stmt
from cfront.ast.side_effects import UNEVALUATED_FAMILIES
from cfront.ast.statements import (
    Asm,
    Break,
    Case,
    ComputedGoto,
    Continue,
    Goto,
    If,
    Label,
    Labelled,
    Loop,
    Return,
    Switch,
)
from cfront.ast.types import ArrayType, Type, pointee_of, typedefs_of

_FINAL_FUNCTIONS: Final = ("abort", "exit", "_exit", "_Exit", "longjmp", "_longjmp", "siglongjmp")


class Stretch:
    """Code that runs from start to end. Each of its `nodes` comes after its operands."""

    def __init__(self) -> None:
        self.nodes: Final[list[Node]] = []
        self.ways: Final[list[Way]] = []
        self.entries: Final[list[Stretch]] = []  # the live stretches that lead here


class Way:
    """Where a branch is taken, `cause` is its statement, operator or case label.

    The way is taken if its `condition` has the given `truth`, or for a switch, the case's value.
    """

    def __init__(
        self,
        target: Stretch,
        cause: Node | None = None,
        condition: Expr | None = None,
        truth: bool = True,
    ) -> None:
        self.target: Final = target
        self.cause: Final = cause
        self.condition: Final = condition
        self.truth: Final = truth


class _Exits:
    """Where `break` and `continue` go."""

    def __init__(self, on_break: Stretch, on_continue: Stretch) -> None:
        self.on_break: Final = on_break
        self.on_continue: Final = on_continue


class FlowGraph:
    """`live` has the stretches that can run, each before those after it unless they loop."""

    def __init__(self, root: Node) -> None:
        self.start: Final = Stretch()
        self.end: Final = Stretch()  # of the root: `return` does not lead here
        self._labels: Final[dict[Node, Stretch]] = {}
        self._anywhere: Final = Stretch()  # leads to each label whose address is taken
        self._exits = _Exits(self.end, self.end)
        # The parts of a branch or loop wait here, so that depth costs no recursion.
        self._waiting: Final[list[tuple[Node | None, Stretch, Stretch, _Exits]]] = []
        self._lay(root, self.start, self.end)
        while self._waiting:
            node, first, after, self._exits = self._waiting.pop()
            last = first if node is None else self._follow(node, first)
            last.ways.append(Way(after))
        self.live: Final = _in_order(self.start)

    @property
    def reaches_end(self) -> bool:
        return bool(self.end.entries)

    def _lay(self, node: Node | None, first: Stretch, after: Stretch) -> None:
        self._waiting.append((node, first, after, self._exits))

    def _follow(self, root: Node, current: Stretch) -> Stretch:
        """Adds the node's code from `current` on, and gives the stretch in which it ends."""
        pending = [(root, False)]
        while pending:
            node, has_operands = pending.pop()
            if has_operands:
                current.nodes.append(node)
                if isinstance(node, Stmt) or never_returns(node):
                    current = self._leave(node, current)
            elif isinstance(node, (If, Conditional, Loop, Switch)) or _as_logical(node) is not None:
                current.nodes.append(node)
                current = self._split(node, current)
            elif isinstance(node, Labelled):
                target = self._label(node.decl if isinstance(node, Label) else node)
                current.ways.append(Way(target))
                current = target
                pending.append((node.body, False))
            elif isinstance(node, TypeQuery):
                if node.value is None and isinstance(node.operand, TypeName):
                    pending += [(bound, False) for bound in _bounds(node.operand.type)]
            elif not _is_unevaluated(node):
                pending.append((node, True))
                children = node.children()
                if isinstance(node, (VarDecl, TypedefDecl)):
                    children = [*_bounds(node.type), *children]
                for child in reversed(children):
                    pending.append((child, False))
        return current

    def _label(self, label: Node) -> Stretch:
        stretch = self._labels.get(label)
        if stretch is None:
            stretch = self._labels[label] = Stretch()
            if isinstance(label, LabelDecl) and label.address_taken:
                self._anywhere.ways.append(Way(stretch))
        return stretch

    def _leave(self, node: Node, current: Stretch) -> Stretch:
        """Gives the stretch for what follows a simple statement or a call that never returns."""
        after = Stretch()
        if isinstance(node, Goto):
            current.ways.append(Way(self._label(node.label)))
        elif isinstance(node, ComputedGoto):
            current.ways.append(Way(self._anywhere))
        elif isinstance(node, Break):
            current.ways.append(Way(self._exits.on_break))
        elif isinstance(node, Continue):
            current.ways.append(Way(self._exits.on_continue))
        elif isinstance(node, Asm) and node.labels:
            current.ways.extend([Way(after), *[Way(self._label(each)) for each in node.labels]])
        elif not isinstance(node, (Return, Expr)):
            return current
        return after

    def _split(self, node: Node, current: Stretch) -> Stretch:
        after = Stretch()
        if isinstance(node, (If, Conditional)):
            yes, no = Stretch(), Stretch()
            self._test(node.condition, current, yes, no, node)
            self._lay(node.then if isinstance(node, If) else node.if_true, yes, after)
            self._lay(node.otherwise if isinstance(node, If) else node.if_false, no, after)
        elif isinstance(node, Loop):
            self._loop(node, current, after)
        elif isinstance(node, Switch):
            self._switch(node, current, after)
        else:
            assert isinstance(node, Binary)
            self._test(node, current, after, after, None)
        return after

    def _test(
        self, condition: Expr, first: Stretch, yes: Stretch, no: Stretch, cause: Node | None
    ) -> None:
        logical = _as_logical(unwrapped(condition))
        while logical is not None:
            second = Stretch()
            first.nodes.append(logical)
            always = fixed_outcomes.of_logical(logical)
            if_true, if_false = no if always is False else yes, yes if always else no
            self._test(logical.right, second, if_true, if_false, cause)
            yes, no = (second, no) if logical.operator == "&&" else (yes, second)
            condition, cause = logical.left, logical
            logical = _as_logical(unwrapped(condition))
        self._branch(condition, first, yes, no, cause)

    def _branch(
        self, condition: Expr | None, first: Stretch, yes: Stretch, no: Stretch, cause: Node | None
    ) -> None:
        fork = Stretch()
        self._lay(condition, first, fork)
        truth = True if condition is None or yes is no else _outcome(condition)
        if truth is not False:
            fork.ways.append(Way(yes, cause, condition, True))
        if truth is not True:
            fork.ways.append(Way(no, cause, condition, False))

    def _loop(self, loop: Loop, current: Stretch, after: Stretch) -> None:
        test, body, step = Stretch(), Stretch(), Stretch()
        self._lay(loop.setup, current, body if loop.keyword == "do" else test)
        outer, self._exits = self._exits, _Exits(after, step)
        if loop.condition is None or loop.keyword == "do":
            self._branch(loop.condition, test, body, after, loop)
        else:
            self._test(loop.condition, test, body, after, loop)
        self._lay(loop.step, step, test)
        self._lay(loop.body, body, step)
        self._exits = outer

    def _switch(self, switch: Switch, current: Stretch, after: Stretch) -> None:
        fork = Stretch()
        self._lay(switch.condition, current, fork)
        known = evaluate_integer(switch.condition)
        cases: list[Case] = [
            case for case in switch.cases if known is None or case.low <= known <= case.high
        ]
        if not cases or (known is None and not switch.covers_enum):
            if switch.default is None:
                fork.ways.append(Way(after, None, switch.condition))
            else:
                cases.append(switch.default)
        to_cases = [Way(self._label(case), case, switch.condition) for case in cases]
        fork.ways.extend(to_cases)
        self._waiting.append(
            (switch.body, Stretch(), after, _Exits(after, self._exits.on_continue))
        )


def _in_order(start: Stretch) -> list[Stretch]:
    """Reverse post-order; it also fills in the `entries`."""
    finished: list[Stretch] = []
    seen = {start}
    path = [(start, 0)]
    while path:
        stretch, index = path.pop()
        if index == len(stretch.ways):
            finished.append(stretch)
            continue
        path.append((stretch, index + 1))
        target = stretch.ways[index].target
        target.entries.append(stretch)
        if target not in seen:
            seen.add(target)
            path.append((target, 0))
    finished.reverse()
    return finished


def _as_logical(node: Node) -> Binary | None:
    return node if isinstance(node, Binary) and node.operator in ("&&", "||") else None


def _is_unevaluated(node: Node) -> bool:
    if isinstance(node, BuiltinCall):
        family = node.builtin.family
        return family in UNEVALUATED_FAMILIES or family == builtins.FIELD_INFO
    return isinstance(node, (TypeName, TagDecl, StaticAssert))


def _bounds(type: Type) -> list[Expr]:
    """Those of a variable-length array; like clang, not behind a pointer or a typedef."""
    bounds: list[Expr] = []
    while isinstance(type, ArrayType):
        if type.variable and type.length is not None:
            bounds.append(type.length)
        type = type.element
    return bounds


def _outcome(condition: Expr) -> bool | None:
    """Also knows that `x && 0`, `x & 0`, `(x & 4) == 1` and `(f(), 0)` are false."""
    written = as_written(condition)
    if isinstance(written, Unary) and written.operator == "!":
        inner = _outcome(written.operand)
        return None if inner is None else not inner
    if isinstance(written, Binary):
        if written.operator == ",":
            return _outcome(written.right)
        if written.operator in ("&", "*") and 0 in (
            evaluate_integer(written.left),
            evaluate_integer(written.right),
        ):
            return False
        always = fixed_outcomes.of_mask(written)
        if always is not None:
            return always
    logical = _as_logical(written)
    deciding = logical is not None and logical.operator == "||"
    while logical is not None and (logical.operator == "||") == deciding:
        if _outcome(logical.right) == deciding:
            return deciding
        logical = _as_logical(as_written(logical.left))
    return evaluate_condition(condition)


def never_returns(node: Node) -> bool:
    if isinstance(node, BuiltinCall):
        if node.builtin.family == builtins.ASSUME:
            return evaluate_condition(node.arguments[0]) is False
        return node.builtin.operation in builtins.NEVER_RETURN
    if not isinstance(node, Call):
        return False
    callee = as_written(node.callee)
    while isinstance(callee, Unary):
        callee = as_written(callee.operand)
    if isinstance(callee, Member) and callee.field.has("noreturn"):
        return True
    named = callee.decl if isinstance(callee, Reference) else None
    if named is not None and named.has("noreturn"):
        return True
    is_external = isinstance(named, FunctionDecl) and named.entity.linkage == "external"
    if named is not None and is_external and named.name in _FINAL_FUNCTIONS:
        return True
    typedefs = typedefs_of(callee.type) + typedefs_of(pointee_of(callee.type) or callee.type)
    return any([each.has("noreturn") for each in typedefs])
