"""Finds the padding that must be cleared in locals that have no initialiser.

A helper reads every byte of a map key, so two keys with equal members must be equal in their
padding too. Padding is left alone only where nothing can see it: the local is used member by
member, either directly or through pointers that stay in this file's static functions.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import Final

from cfront.analysis.plan import Definition, Plan
from cfront.ast.declarations import Declaration, Entity, FunctionDecl, RecordDecl, VarDecl
from cfront.ast.expressions import (
    ARRAY_DECAY,
    COMPARISONS,
    LOAD,
    Assignment,
    Binary,
    Call,
    Cast,
    Increment,
    Member,
    Reference,
    StatementExpr,
    Subscript,
    Unary,
    named_callee,
    unwrapped,
)
from cfront.ast.layout import declared_alignment, size_of
from cfront.ast.node import Expr, Node
from cfront.ast.statements import Asm, Block, ComputedGoto, ExprStmt, Goto, If, Labelled
from cfront.ast.types import (
    ArrayType,
    RecordType,
    Type,
    has_variable_size,
    is_aggregate,
    pointee_of,
)

# No BPF stack is this large, so a larger object never reaches a helper.
_LARGEST_OBJECT: Final = 1 << 16
_WIDEST_STORE: Final = 8


def choose(plan: Plan) -> None:
    """Fills in the `padding` of each definition."""
    masks: dict[RecordDecl, int] = {}
    sight: _Sight | None = None
    for definition in plan.definitions:
        for local in definition.locals:
            is_set = local.initializer is not None and local not in definition.bypassed
            if is_set or local.has_static_storage or not is_aggregate(local.type):
                continue
            if has_variable_size(local.type) or size_of(local.type) > _LARGEST_OBJECT:
                continue
            holes = _padding_bits(local.type, masks)
            if holes:
                sight = sight or _Sight(plan)
                if sight.can_see(definition, local):
                    definition.padding[local] = _ranges(holes, local)
        if definition.padding:
            _put_off(definition)


def _put_off(definition: Definition) -> None:
    """Until a use or a jump, since a local shares its stack slot only up to its first store."""
    places: dict[Node, int] = {}
    limits: dict[VarDecl, int] = {}
    waiting: set[VarDecl] = set()
    for place, node in enumerate(definition.nodes):
        places[node] = place
        if isinstance(node, VarDecl) and node in definition.padding:
            waiting.update([] if node in definition.bypassed or node.has("cleanup") else [node])
        elif isinstance(node, Reference) and isinstance(node.decl, VarDecl):
            if node.decl in waiting:
                waiting.remove(node.decl)
                limits[node.decl] = place
        elif isinstance(node, (Labelled, Goto, ComputedGoto, Asm)):
            while waiting:
                limits[waiting.pop()] = place
    for block in [node for node in definition.nodes if isinstance(node, Block)]:
        parts = [item.decls if isinstance(item, Declaration) else [item] for item in block.items]
        starts = [
            (places[part[0]], n) for n, part in enumerate(parts) if part and part[0] in places
        ]
        for number, part in enumerate(parts):
            for local in [each for each in part if isinstance(each, VarDecl) and each in limits]:
                count = bisect_right(starts, (limits[local], len(parts)))
                user = starts[count - 1][1] if count else 0  # the item that holds the limit
                if user - 1 > number:
                    definition.cleared_after.setdefault(block.items[user - 1], []).append(local)
                    definition.cleared_late.add(local)


class _Sight:
    """Follows a local's address from one local pointer to the next."""

    def __init__(self, plan: Plan) -> None:
        self._definitions: Final[dict[Entity, Definition]] = {
            each.decl.entity: each for each in plan.definitions if not each.decl.has("alias")
        }
        self._read: Final[set[Definition]] = set()
        self._exposed: Final[set[VarDecl]] = set()
        self._copies: Final[dict[VarDecl, list[tuple[Definition, VarDecl]]]] = {}
        self._harmless: Final[set[Node]] = set()  # references to variables
        self._discarded: Expr | None = None  # the latest expression that is a whole statement
        self._results: Final[set[Expr]] = set()  # of statement expressions

    def can_see(self, definition: Definition, local: VarDecl) -> bool:
        met = {local}
        pending = [(definition, local)]
        while pending:
            owner, variable = pending.pop()
            if owner not in self._read:
                self._read_uses(owner)
            if variable in self._exposed or variable.has("cleanup"):
                return True
            for owner, pointer in self._copies.get(variable, []):
                if pointer not in met:
                    met.add(pointer)
                    pending.append((owner, pointer))
        return False

    def _read_uses(self, definition: Definition) -> None:
        """A use exposes a variable unless the expression around it, which comes first, says not."""
        self._read.add(definition)
        for node in definition.nodes:
            if isinstance(node, Reference):
                if isinstance(node.decl, VarDecl) and node not in self._harmless:
                    self._exposed.add(node.decl)
            elif isinstance(node, Cast):
                if node.kind == LOAD and not is_aggregate(node.type):
                    self._read_scalar(node.operand)
            elif isinstance(node, Assignment):
                self._assign(definition, node)
            elif isinstance(node, Increment):
                self._read_scalar(node.operand)
            elif isinstance(node, VarDecl) and node.initializer is not None:
                self._copy(node.initializer, definition, node)
            elif isinstance(node, Call):
                self._call(node)
            elif isinstance(node, ExprStmt):
                self._discarded = None if node.expr in self._results else unwrapped(node.expr)
            elif isinstance(node, StatementExpr) and node.result is not None:
                self._results.add(node.result)
            elif isinstance(node, If):
                self._test(node.condition)
            elif isinstance(node, Unary) and node.operator == "!":
                self._test(node.operand)
            elif isinstance(node, Binary) and node.operator in _TESTS:
                self._test(node.left)
                self._test(node.right)

    def _read_scalar(self, lvalue: Expr) -> None:
        """A pointer variable's own value is judged by where it goes."""
        if not isinstance(unwrapped(lvalue), Reference):
            self._excuse(_root(lvalue, False))

    def _assign(self, definition: Definition, assignment: Assignment) -> None:
        target = unwrapped(assignment.target)
        is_discarded = assignment is self._discarded
        if assignment.operator:
            self._read_scalar(target)
        elif is_discarded or not is_aggregate(assignment.type):
            self._excuse(_root(target, True))
            if is_discarded and isinstance(target, Reference) and isinstance(target.decl, VarDecl):
                self._copy(assignment.source, definition, target.decl)

    def _call(self, call: Call) -> None:
        """Another object may replace a function that is not static."""
        callee = named_callee(call)
        if isinstance(callee, FunctionDecl) and callee.entity.linkage == "internal":
            definition = self._definitions.get(callee.entity)
            if definition is not None and isinstance(definition.decl, FunctionDecl):
                for argument, parameter in zip(
                    call.arguments, definition.decl.parameters, strict=False
                ):
                    self._copy(argument, definition, parameter)

    def _copy(self, value: Expr, owner: Definition, pointer: VarDecl) -> None:
        if pointer.has_static_storage or not _have_one_pointee(value.type, pointer.type):
            return
        root = _pointer_root(value)
        if root is not None and isinstance(root.decl, VarDecl):
            self._harmless.add(root)
            self._copies.setdefault(root.decl, []).append((owner, pointer))

    def _test(self, operand: Expr) -> None:
        if pointee_of(operand.type) is not None:
            self._excuse(_pointer_root(operand))

    def _excuse(self, root: Reference | None) -> None:
        if root is not None:
            self._harmless.add(root)


_TESTS: Final = COMPARISONS | {"&&", "||"}


def _have_one_pointee(first: Type, second: Type) -> bool:
    left, right = pointee_of(first), pointee_of(second)
    return left is not None and right is not None and left.proper is right.proper


def _pointer_root(pointer: Expr) -> Reference | None:
    return _root(Unary(pointer.loc, pointer.type, "*", pointer), False)


def _root(lvalue: Expr, is_written: bool) -> Reference | None:
    """The variable that holds or points to the object that an lvalue is a declared part of.

    None also where a union's member is read, since that may lie over another's padding.
    """
    expr = lvalue
    is_pointer = False
    while True:
        expr = unwrapped(expr)
        if not is_pointer:
            if isinstance(expr, Reference):
                return expr
            if isinstance(expr, Member) and (is_written or not expr.field.parent.is_union):
                is_pointer = expr.arrow
                expr = expr.base
            elif isinstance(expr, Subscript):
                expr, is_pointer = expr.base, True
            elif isinstance(expr, Unary) and expr.operator == "*":
                expr, is_pointer = expr.operand, True
            else:
                return None
        elif isinstance(expr, Cast) and expr.kind == LOAD:
            variable = unwrapped(expr.operand)
            return variable if isinstance(variable, Reference) else None
        elif isinstance(expr, Cast) and expr.kind == ARRAY_DECAY:
            expr, is_pointer = expr.operand, False
        elif isinstance(expr, Cast) and _have_one_pointee(expr.type, expr.operand.type):
            expr = expr.operand
        elif isinstance(expr, Unary) and expr.operator == "&":
            if pointee_of(expr.operand.type) is not None:
                return None  # what is read through this is an address in its turn
            expr, is_pointer = expr.operand, False
        else:
            return None


def _padding_bits(type: Type, known: dict[RecordDecl, int]) -> int:
    """A bit for each bit of the object, in memory order, that may hold no member's value."""
    proper = type.proper
    if isinstance(proper, ArrayType):
        element = _padding_bits(proper.element, known) if proper.count else 0
        if not element:
            return 0
        repeated = element.to_bytes(size_of(proper.element), "little") * (proper.count or 0)
        return int.from_bytes(repeated, "little")
    if not isinstance(proper, RecordType):
        return 0
    record = proper.decl
    if record in known:
        return known[record]
    whole = (1 << record.body.size * 8) - 1
    # Only one member of a union is written, so a byte that any of them leaves out is padding.
    padding = 0 if record.is_union else whole
    for field in record.body.fields:
        if not field.is_bit_field:
            used = ((1 << size_of(field.type) * 8) - 1) & ~_padding_bits(field.type, known)
        else:
            used = (1 << field.bit_width) - 1 if field.name else 0
        if record.is_union:
            padding |= whole & ~used
        else:
            padding &= ~(used << field.bit_offset)
    known[record] = padding
    return padding


def _ranges(holes: int, local: VarDecl) -> list[tuple[int, int]]:
    """The members have no value yet, so a hole is widened to what one aligned store can clear."""
    size = size_of(local.type)
    widest = min(declared_alignment(local), _WIDEST_STORE)
    marks = bytes([byte != 0 for byte in holes.to_bytes(size, "little")]) + b"\0"
    ranges: list[tuple[int, int]] = []
    start = marks.find(1)
    while start >= 0:
        end = marks.find(0, start)
        width = 1
        while width < widest and start // width != (end - 1) // width:
            width *= 2
        end = min((end + width - 1) // width * width, size)
        start -= start % width
        while ranges and ranges[-1][0] >= start:
            ranges.pop()
        ranges.append((start, end))
        start = marks.find(1, end)
    return ranges
