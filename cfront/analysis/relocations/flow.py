"""Reads the emitted code into cells: one for each object, and one for each pointer's target."""

from __future__ import annotations

from typing import Final

from cfront.analysis.plan import Definition
from cfront.analysis.relocations import shapes
from cfront.analysis.relocations.cells import (
    BUFFER,
    CONTEXT,
    FOREIGN,
    IN_SEQUENCE,
    MEMBER,
    OWN,
    PACKET,
    UNBOUNDED,
    Cell,
    Moment,
)
from cfront.analysis.relocations.records import Records, fields_in
from cfront.ast import builtins
from cfront.ast import expressions as nodes
from cfront.ast.declarations import FieldDecl, FunctionDecl, ValueDecl, VarDecl
from cfront.ast.layout import size_of
from cfront.ast.node import Expr, Node, descendants
from cfront.ast.statements import Asm, If, Loop, Return, Switch
from cfront.ast.types import (
    CONST,
    VOID,
    ArrayType,
    Type,
    as_record,
    base_element,
    is_aggregate,
    pointee_of,
)

_UNKNOWN: Final = FOREIGN | UNBOUNDED
_PACKET_ENDS: Final = ("data_end", "optval_end")
_AS_BYTES: Final = "a pointer to it is cast"
_ELSEWHERE: Final = "another file can reach it"
_FROM_MEMORY: Final = "a pointer to it is kept in memory, or also points to memory"
_BY_CALLEE: Final = "a helper or another file's function sees it"


class Transfer:
    """A value that holds a record that moves, and where it goes: to `place`, if it is assigned."""

    def __init__(self, target: Cell, place: Expr | None, value: Expr, now: Moment) -> None:
        self.target: Final = target
        self.place: Final = place
        self.value: Final = value
        self.now: Final = now


class Flow:
    def __init__(self, records: Records, named: set[FieldDecl], aliased: set[str]) -> None:
        self.records: Final = records
        self.named: Final = named  # anywhere in the file
        self.placed: Final[set[FieldDecl]] = set()  # those that are named outside regions
        self.moved: Final[list[Cell]] = []  # by an index or a sum
        self._untraced = _UNKNOWN  # what an address that was a number or untyped may be
        self._aliased: Final = aliased
        self.objects: Final[dict[object, Cell]] = {}
        self.pointers: Final[dict[object, Cell]] = {}
        self.transfers: Final[list[Transfer]] = []
        self.copies: Final[list[tuple[Cell, Cell]]] = []
        self.in_place: Final[set[Expr]] = set()  # values that are built in their targets
        self.stored: Final[set[Expr]] = set()  # assigned with `=`
        self.modified: Final[set[Expr]] = set()
        self._used_up: Final[set[Expr]] = set()  # indexed arrays and callees: they go nowhere
        self._now: Moment = (0, 0)
        self._branches = 0

    def note_named(self, fields: set[FieldDecl]) -> None:
        """No program uses a packet without reading where it ends."""
        self.named.update(fields)
        if any([field.name in _PACKET_ENDS for field in fields]):
            self._untraced |= BUFFER | PACKET

    def storage(self, expr: Expr) -> Cell:
        """Of the object that an lvalue or a record's value is, or is in."""
        expr = shapes.outermost(expr)
        pointer = shapes.pointer_of(expr)
        if pointer is not None:
            return self.pointee(pointer)
        if isinstance(expr, nodes.Reference) and isinstance(expr.decl, ValueDecl):
            return self.variable(expr.decl)
        callee = shapes.defined_callee(expr) if isinstance(expr, nodes.Call) else None
        cell = self._object(callee or expr, expr.type)
        if callee is None and isinstance(expr, (nodes.BuiltinCall, nodes.Cast, nodes.Call)):
            cell.expose(_BY_CALLEE)
        return cell

    def variable(self, decl: ValueDecl) -> Cell:
        is_new = decl.entity not in self.objects
        cell = self._object(decl.entity, decl.type)
        if is_new and shapes.described_section(decl.entity.latest):
            cell.origins = _UNKNOWN
        is_constant = decl.entity.definition is not None and decl.type.qualifiers & CONST
        if is_new and self._is_open(decl) and not is_constant:
            cell.expose(_ELSEWHERE)
        return cell

    def pointee(self, expr: Expr) -> Cell:
        """Of what a pointer's value, or the pointer in an lvalue, points to."""
        while True:
            expr = nodes.unwrapped(expr)
            operand = shapes.addressed(expr)
            if operand is not None:
                return self.address(operand)
            if isinstance(expr, nodes.Cast) and pointee_of(expr.operand.type) is None:
                if nodes.is_null_pointer(expr.operand):
                    return Cell()
                number = nodes.unwrapped(expr.operand)
                number = number.operand if isinstance(number, nodes.Cast) else number
                is_packet = size_of(number.type) == 4  # no other address fits
                if not is_packet and self._is_traced_argument(number):
                    return self._pointer(expr, _UNKNOWN)
                return self._pointer(expr, self._untraced | (BUFFER | PACKET if is_packet else 0))
            if isinstance(expr, (nodes.Cast, nodes.Increment)):
                expr = expr.operand
            elif isinstance(expr, nodes.StatementExpr) and expr.result is not None:
                expr = expr.result
            elif isinstance(expr, nodes.Binary) and expr.operator != ",":
                if not self._is_typed(expr.type):
                    return self._pointer(expr, _UNKNOWN)
                expr = shapes.pointer_operand(expr)
            elif isinstance(expr, nodes.Reference) and isinstance(expr.decl, VarDecl):
                return self._held_in(expr.decl)
            elif isinstance(expr, nodes.Member):
                return self._in_memory(expr.field, expr.type)
            elif isinstance(expr, nodes.Call) and shapes.defined_callee(expr) is not None:
                return self._pointer(shapes.defined_callee(expr), 0)
            elif expr.is_lvalue and self._is_typed(expr.type):
                return self._in_memory(None, expr.type)
            elif expr.is_lvalue:
                return self._pointer(expr, self._untraced)
            elif shapes.object_of(expr) is expr:
                return self._pointer(expr, 0 if isinstance(expr, nodes.Conditional) else _UNKNOWN)
            else:
                expr = shapes.object_of(expr)

    def address(self, operand: Expr) -> Cell:
        if shapes.pointer_of(operand) is not None and not shapes.path_of(operand):
            return self.storage(operand)
        cell = self.pointers.get((operand,))
        if cell is None:
            cell = self.pointers[operand,] = Cell()
            element = base_element(operand.type)
            cell.room = self.room(operand, False) if self.records.holds(element) else 0
            if cell.room and element is not operand.type.proper:
                cell.room = size_of(element)
            cell.origins = (
                OWN if cell.room else UNBOUNDED | (IN_SEQUENCE if shapes.path_of(operand) else 0)
            )
            if isinstance(operand, nodes.Member) and element is operand.type.proper:
                cell.origins |= MEMBER
            cell.inherits = ~(OWN | UNBOUNDED | MEMBER)
            cell.point_to(self.storage(operand), True)
        return cell

    def room(self, expr: Expr, is_settled: bool = True) -> int:
        """The bytes that this file has from the object's start on; 0 if it cannot know.

        What a pointer points to counts once the origins are settled.
        """
        expr = shapes.object_of(expr)
        whole = shapes.whole_of(expr)
        if isinstance(expr, nodes.Member) and expr.field.parent.is_relocatable:
            return 0
        if whole is not None:
            outer = self.room(whole, is_settled)
        elif shapes.pointer_of(expr) is not None:
            outer = self.storage(expr).room if is_settled and self.storage(expr).is_bounded else 0
        else:
            outer = size_of(expr.type) if self.storage(expr).origins & OWN else 0
        if isinstance(expr, nodes.Member):
            return self.member_room(expr.field, outer)
        is_plain = isinstance(whole, nodes.Member) and not whole.field.parent.is_relocatable
        return size_of(expr.type) if whole is not None and (outer or is_plain) else outer

    def member_room(self, field: FieldDecl, outer: int) -> int:
        """Members that the file never names are spare room for the one before them."""
        for later in [] if field.parent.is_union else field.parent.body.fields[field.index + 1 :]:
            if later in self.placed:
                return later.bit_offset // 8 - field.bit_offset // 8
        return max(outer - field.bit_offset // 8, 0)

    def _object(self, key: object, type: Type) -> Cell:
        if key not in self.objects:
            is_own = self.records.holds(type)
            self.objects[key] = Cell(OWN | BUFFER) if is_own else Cell(_UNKNOWN | BUFFER, _AS_BYTES)
        return self.objects[key]

    def _pointer(self, key: object, origins: int) -> Cell:
        if key not in self.pointers:
            self.pointers[key] = Cell(origins, _FROM_MEMORY if origins else "")
        return self.pointers[key]

    def _held_in(self, decl: VarDecl) -> Cell:
        return self._pointer(decl.entity, _UNKNOWN if decl.has_static_storage else 0)

    def _in_memory(self, field: FieldDecl | None, pointer: Type) -> Cell:
        pointee = base_element(pointee_of(pointer) or VOID)
        cell = self._pointer(field or pointee, self._untraced if pointee is VOID else _UNKNOWN)
        cell.is_memory = True
        return cell

    def _is_traced_argument(self, number: Expr) -> bool:
        """An element of the context, as `BPF_PROG` reads it, is an address in the kernel."""
        return isinstance(number, nodes.Subscript) and bool(self.storage(number).origins & CONTEXT)

    def _is_typed(self, pointer: Type) -> bool:
        return self.records.holds(pointee_of(pointer) or VOID)

    def _is_open(self, decl: ValueDecl) -> bool:
        latest = decl.entity.latest
        is_marked = latest.has("used") or latest.has("section") or decl.name in self._aliased
        return decl.entity.linkage == "external" or is_marked

    def read(self, number: int, definition: Definition, asked: set[Node]) -> None:
        decl = definition.decl
        if isinstance(decl, VarDecl):
            self._declare(decl)
        elif isinstance(decl, FunctionDecl):
            for parameter in decl.parameters:
                self._declare(parameter)
            if self._is_open(decl):
                self._open(decl, CONTEXT if decl.entity.latest.has("section") else 0)
        for named in _folded_references(definition):
            if isinstance(named, FunctionDecl):
                self._open(named, 0)
            else:
                self.variable(named).expose(_FROM_MEMORY)
        for literal in definition.static_literals:
            self._static_value(self.storage(literal), literal.initializer)
        for index, node in enumerate(definition.nodes):
            self._now = (number, index)
            if isinstance(node, Expr):
                if node not in asked:
                    self._expression(node)
            elif isinstance(node, VarDecl):
                self._declare(node)
            elif isinstance(node, Return) and node.result is not None:
                self._give(decl, node.result)
            elif isinstance(node, Asm):
                for operand in node.outputs + node.inputs:
                    self._lose(operand.expr, "inline assembly sees it")
            elif isinstance(node, (If, Switch, Loop)):
                self._branches += 1

    def _declare(self, decl: VarDecl) -> None:
        if decl.has("cleanup"):
            self._lose(nodes.Reference(decl.loc, decl.type, decl, True), _BY_CALLEE)
        if pointee_of(decl.type) is not None:
            self._held_in(decl).branches = self._branches
        if decl.has_static_storage:
            self._static_value(self.variable(decl), decl.initializer)
        if decl.initializer is not None and not (
            decl.has_static_storage and is_aggregate(decl.type)
        ):
            self._give(decl, decl.initializer)

    def _give(self, decl: ValueDecl, value: Expr) -> None:
        """To a variable, or to a function as its result."""
        if self.records.holds(value.type):
            is_variable = isinstance(decl, VarDecl)
            self._transfer(
                self.variable(decl) if is_variable else self._object(decl, value.type), None, value
            )
        elif pointee_of(value.type) is not None:
            self._assign(
                self._held_in(decl) if isinstance(decl, VarDecl) else self._pointer(decl, 0), value
            )

    def _assign(self, target: Cell, pointer: Expr) -> None:
        target.point_to(
            self.pointee(pointer), (pointee_of(pointer.type) or VOID).proper is not VOID
        )

    def _static_value(self, cell: Cell, value: Expr | None) -> None:
        for node in [] if value is None else descendants(value):
            operand = shapes.addressed(node) if isinstance(node, Expr) else None
            if operand is not None:
                self.storage(operand).expose(_FROM_MEMORY)
        if value is not None and cell.origins & OWN:
            for path, _ in shapes.leaves(self.records, value, ()):
                cell.initial.update(fields_in(path))
            cell.given.update(cell.initial)
        if not cell.initial:
            cell.expose("it is a global that starts as zeros")

    def _open(self, function: FunctionDecl, first: int) -> None:
        """For a function whose callers are not all in sight; `first` is its first parameter."""
        decl = function.entity.definition
        if isinstance(decl, FunctionDecl):
            self._object(decl, decl.signature.result).expose(_ELSEWHERE)
            self._pointer(decl, 0).expose(_ELSEWHERE)
            for parameter in decl.parameters:
                self.variable(parameter).expose(_ELSEWHERE)
                cell = self._held_in(parameter)
                cell.expose(_FROM_MEMORY)
                cell.origins |= _UNKNOWN | (CONTEXT if "arg:ctx" in parameter.tags else first)
                first = 0

    def _lose(self, expr: Expr, reason: str) -> None:
        """For an operand that may be used, or if it is an lvalue changed, in any way."""
        if pointee_of(expr.type) is not None:
            self.pointee(expr).expose(reason)
            self.pointee(expr).origins |= _UNKNOWN if expr.is_lvalue else 0
        if expr.is_lvalue or is_aggregate(expr.type):
            self.storage(expr).expose(reason)

    def _expression(self, expr: Expr) -> None:
        operand, moved = shapes.addressed(expr), shapes.moved_pointer(expr)
        if moved is not None and self._is_typed(moved.type):
            self.pointee(moved).origins |= IN_SEQUENCE
        if moved is not None and shapes.whole_of(expr) is None:
            self.moved.append(self.pointee(moved))
        if operand is not None:
            if expr not in self._used_up:
                self._take_address(operand)
        elif isinstance(expr, nodes.Cast):
            self._cast(expr)
        elif isinstance(expr, nodes.Reference):
            if isinstance(expr.decl, FunctionDecl) and expr not in self._used_up:
                self._open(expr.decl, 0)
        elif isinstance(expr, nodes.Member):
            if self.records.holds(expr.field.parent.type):
                cell = self.storage(expr)
                cell.named.add(expr.field)
                if _is_open_ended(expr.field):
                    cell.expose("a flexible array in it is used")
                if cell.branches == self._branches:
                    cell.unguarded.add(expr.field)
        elif isinstance(expr, nodes.Subscript):
            self._used_up.add(nodes.unwrapped(expr.base))
        elif isinstance(expr, nodes.Assignment) and not expr.operator:
            self._store(nodes.unwrapped(expr.target), expr.source)
        elif isinstance(expr, (nodes.Assignment, nodes.Increment)):
            target = expr.target if isinstance(expr, nodes.Assignment) else expr.operand
            self.modified.add(nodes.unwrapped(target))
            if pointee_of(target.type) is not None and not self._is_typed(target.type):
                self._lose(target, _AS_BYTES)
        elif isinstance(expr, nodes.Call):
            self._used_up.add(nodes.as_written(expr.callee))
            callee = shapes.defined_callee(expr)
            parameters = [] if callee is None else callee.parameters
            for parameter, argument in zip(parameters, expr.arguments, strict=False):
                self._give(parameter, argument)
            self._lend(expr, expr.arguments[len(parameters) :])
        elif isinstance(expr, nodes.BuiltinCall):
            if expr.builtin.family != builtins.FIELD_INFO and not shapes.is_region(expr):
                self._lend(expr, expr.arguments)
        elif isinstance(expr, nodes.Binary):
            self._branches += expr.operator in ("&&", "||")
            if expr.operator != "," and pointee_of(expr.type) and not self._is_typed(expr.type):
                self._assign(self.pointee(expr), shapes.pointer_operand(expr))
        else:
            self._compound(expr)

    def _compound(self, expr: Expr) -> None:
        self._branches += isinstance(expr, nodes.Conditional)
        is_pointer = pointee_of(expr.type) is not None
        if isinstance(expr, nodes.Initializer):
            record = as_record(expr.type)
            for index, value in expr.elements.items():
                if pointee_of(value.type) is not None:
                    field = None if record is None else record.body.fields[index]
                    self._assign(self._in_memory(field, value.type), value)
        elif is_pointer and isinstance(expr, nodes.Conditional):
            self._assign(self.pointee(expr), expr.condition if expr.shared else expr.if_true)
            self._assign(self.pointee(expr), expr.if_false)
        elif is_pointer and isinstance(expr, nodes.CompoundLiteral):
            self._assign(self.pointee(expr), expr.initializer)
        elif expr not in self.in_place and self.records.holds(expr.type):
            if isinstance(expr, nodes.CompoundLiteral) and not expr.is_static:
                self._transfer(self.storage(expr), None, expr.initializer)
            elif isinstance(expr, (nodes.Conditional, nodes.StatementExpr)):
                self._transfer(self.storage(expr), None, expr)

    def _take_address(self, operand: Expr) -> None:
        if self.records.holds(operand.type):
            self.address(operand).taken = self._now
        elif pointee_of(operand.type) is not None:
            self._lose(operand, _FROM_MEMORY)
        if self._is_typed(operand.type):
            kept, memory = self.pointee(operand), self._in_memory(None, operand.type)
            kept.point_to(memory, True)
            memory.point_to(kept, True)

    def _cast(self, cast: nodes.Cast) -> None:
        before, after = pointee_of(cast.operand.type), pointee_of(cast.type)
        if cast.kind == nodes.TO_UNION and self.records.holds(cast.operand.type):
            self._transfer(self.storage(cast), None, cast.operand)
        elif cast.kind == nodes.POINTER_TO_INTEGRAL or (
            before is not None and after is not None and before.proper is not after.proper
        ):
            self.pointee(cast.operand).expose(_AS_BYTES)

    def _store(self, target: Expr, value: Expr) -> None:
        self.stored.add(target)
        cell = self.storage(target)
        cell.stores.append((shapes.path_of(target), self._now))
        if self.records.holds(target.type):
            self._transfer(cell, target, value)
        elif pointee_of(target.type) is not None:
            self._assign(self.pointee(target), value)
            self.pointee(target).is_reassigned = True
        else:
            self._lose(value, "it is stored atomically")

    def _lend(self, call: Expr, arguments: list[Expr]) -> None:
        """A helper may copy between its arguments, give one to a callback, or look in a map."""
        pointers = [argument for argument in arguments if pointee_of(argument.type) is not None]
        lent = [self.pointee(argument) for argument in pointers]
        for argument in arguments:
            if self.records.holds(argument.type):
                self._transfer(Cell(OWN | BUFFER, _BY_CALLEE), None, argument)
        for argument, cell in zip(pointers, lent, strict=True):
            cell.expose(_BY_CALLEE)
            cell.copied_from.extend(lent)
            if not (pointee_of(argument.type) or VOID).qualifiers & CONST:
                cell.stores.append(((), self._now))
            named = shapes.named_by(argument)
            for parameter in named.parameters if isinstance(named, FunctionDecl) else []:
                for each in lent:
                    self._held_in(parameter).point_to(each, False)
            if named is not None and shapes.described_section(named) == ".maps":
                record = as_record(named.type)
                value = None if record is None else record.body.by_name.get("value")
                result = self._pointer(call, _UNKNOWN)
                result.origins |= BUFFER | (
                    OWN if value is None or self._is_typed(value.type) else 0
                )
                result.origins |= PACKET if value is None else 0
                result.point_to(cell, False)

    def _transfer(self, target: Cell, place: Expr | None, value: Expr) -> None:
        pending = [value]
        while pending:
            value = nodes.unwrapped(pending.pop())
            if isinstance(value, (nodes.Conditional, nodes.StatementExpr)):
                self.in_place.add(value)
                pending += shapes.results(value)
                continue
            self.transfers.append(Transfer(target, place, value, self._now))
            parts = shapes.leaves(self.records, value, ())
            is_braces = nodes.literal_braces(value) or isinstance(value, nodes.Initializer)
            # Assigned braces get a temporary if they may read their target as a whole.
            if not is_braces or (
                place and any([shapes.reads_an_object(part) for _, part in parts])
            ):
                parts = [((), value)]
            else:
                self.in_place.update(shapes.literals_in(self.records, value))
            for path, part in parts:
                target.given.update(fields_in(path))
                if self.records.holds(part.type):
                    target.copied_from.append(self.storage(part))
                    self.copies.append((self.storage(part), target))


def _is_open_ended(field: FieldDecl) -> bool:
    array = field.type.proper
    is_last = field is field.parent.body.fields[-1]
    return isinstance(array, ArrayType) and (array.count or 0) <= int(is_last)


def _folded_references(definition: Definition) -> list[ValueDecl]:
    """What the definition refers to other than by a name in its code, as through a constant."""
    counts: dict[object, int] = {}
    for decl in definition.references:
        counts[decl] = counts.get(decl, 0) + 1
    for node in definition.nodes:
        if isinstance(node, nodes.Reference) and node.decl in counts:
            counts[node.decl] -= 1
    return [decl for decl in definition.references if counts[decl] > 0]
