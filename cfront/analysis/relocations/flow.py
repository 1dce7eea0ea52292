"""Reads the emitted code into cells: one for each object, and one for each pointer's target."""

from __future__ import annotations

from typing import Final

from cfront.analysis.contexts import is_context
from cfront.analysis.plan import Definition
from cfront.analysis.relocations import cells, shapes
from cfront.analysis.relocations.cells import BUFFER, MUTABLE, OWN, UNBOUNDED, UNKNOWN, Cell
from cfront.analysis.relocations.records import Records, fields_in
from cfront.ast import builtins
from cfront.ast import expressions as nodes
from cfront.ast.declarations import FieldDecl, FunctionDecl, RecordDecl, ValueDecl, VarDecl
from cfront.ast.layout import size_of
from cfront.ast.node import Expr, Node, descendants
from cfront.ast.statements import Asm, If, Loop, Return, Switch
from cfront.ast.types import CONST, VOID, Type, as_record, base_element, is_aggregate, pointee_of

_AS_BYTES: Final = "a pointer to it is cast"
_ELSEWHERE: Final = "another file can reach it"
_FROM_MEMORY: Final = "a pointer to it is kept in memory, or also points to memory"
_BY_CALLEE: Final = "a helper or another file's function sees it"


class Flow:
    def __init__(self, records: Records, aliased: set[str]) -> None:
        self.records: Final = records
        self.named: Final[set[FieldDecl]] = set()  # anywhere in the file
        self.untraced = UNKNOWN  # what an address that was a number or untyped may be
        self._aliased: Final = aliased
        self.objects: Final[dict[object, Cell]] = {}
        self.pointers: Final[dict[object, Cell]] = {}
        self.placed: Final[set[FieldDecl]] = set()  # the members that are named outside regions
        self.moved: Final[list[Cell]] = []  # by an index, a sum, or the size that a helper gets
        self.transfers: Final[dict[Expr, Expr]] = {}  # the target of each value that moves
        self.copies: Final[list[tuple[Cell, Cell]]] = []  # a source and a target
        self.lent: Final[list[tuple[Cell, Cell]]] = []  # the same, for what a helper may copy
        self.in_place: Final[set[Expr]] = set()  # values that are built in their targets
        self.stored: Final[set[Expr]] = set()  # assigned with `=`
        self.modified: Final[set[Expr]] = set()
        self._callees: Final[set[Expr]] = set()
        self._branches = 0

    def storage(self, expr: Expr) -> Cell:
        """Of the object that an lvalue or a record's value is, or is in."""
        expr = shapes.outermost(expr)
        pointer = shapes.pointer_of(expr)
        if pointer is not None:
            return self.pointee(pointer)
        if isinstance(expr, nodes.Reference) and isinstance(expr.decl, ValueDecl):
            return self.variable(expr.decl)
        callee = shapes.defined_callee(expr) if isinstance(expr, nodes.Call) else None
        cell = self._object(expr, expr.type) if callee is None else self.variable(callee)
        if callee is None and isinstance(expr, (nodes.BuiltinCall, nodes.Cast, nodes.Call)):
            cell.expose(_BY_CALLEE)
        return cell

    def variable(self, decl: ValueDecl) -> Cell:
        """For a function, its result."""
        if decl.entity in self.objects:
            return self.objects[decl.entity]
        type = decl.signature.result if isinstance(decl, FunctionDecl) else decl.type
        cell, definition = self._object(decl.entity, type), decl.entity.definition
        is_static = isinstance(definition, VarDecl) and definition.has_static_storage
        initial = definition.initializer if isinstance(definition, VarDecl) else None
        is_constant = is_static and type.qualifiers & CONST
        if initial is None or shapes.is_zero(initial):
            cell.origins |= cells.BLANK
        if shapes.described_section(decl.entity.latest):
            cell.origins = UNKNOWN | cells.BLANK
        elif is_static and cell.origins & OWN and (is_constant or not cell.origins & cells.BLANK):
            cell.origins ^= MUTABLE | cells.PRESET
        if self._is_open(decl) and not is_constant:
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
                return self._from_number(expr)
            if isinstance(expr, (nodes.Cast, nodes.Increment)):
                expr = expr.operand
            elif isinstance(expr, nodes.StatementExpr) and expr.result is not None:
                expr = expr.result
            elif isinstance(expr, nodes.Binary) and expr.operator != ",":
                if not self._is_typed(expr.type):
                    return self._pointer(expr, UNKNOWN)
                expr = shapes.pointer_operand(expr)
            elif isinstance(expr, nodes.Reference) and isinstance(expr.decl, ValueDecl):
                return self._held_in(expr.decl)
            elif isinstance(expr, nodes.Member):
                return self._in_memory(expr.field, expr.type)
            elif isinstance(expr, nodes.Call) and (callee := shapes.defined_callee(expr)):
                return self._held_in(callee)
            elif expr.is_lvalue and self._is_typed(expr.type):
                return self._in_memory(None, expr.type)
            elif expr.is_lvalue:
                return self._pointer(expr, self.untraced)
            elif shapes.object_of(expr) is expr:
                return self._pointer(expr, 0 if isinstance(expr, nodes.Conditional) else UNKNOWN)
            else:
                expr = shapes.object_of(expr)

    def address(self, operand: Expr) -> Cell:
        if shapes.pointer_of(operand) is not None and not shapes.is_part(operand):
            return self.storage(operand)
        cell = self.pointers.get((operand,))
        if cell is None:
            cell = self.pointers[operand,] = Cell()
            element = base_element(operand.type)
            is_array, holds = element is not operand.type.proper, self.records.holds(element)
            cell.room = self.room(operand, False) if holds else 0
            cell.room = size_of(element) if cell.room and is_array else cell.room
            cell.origins = OWN if cell.room else UNBOUNDED
            cell.origins |= cells.IN_SEQUENCE if shapes.is_part(operand) and not cell.room else 0
            cell.least = size_of(operand.type) if is_array and not holds else cell.room
            if isinstance(operand, nodes.Member) and not is_array:
                cell.origins |= cells.MEMBER
            cell.inherits = ~(OWN | UNBOUNDED | cells.MEMBER | (cells.BLANK if holds else 0))
            cell.point_to(self.storage(operand))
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
            field = expr.field  # members that the file never names are spare room for it
            later = [] if field.parent.is_union else field.parent.body.fields[field.index + 1 :]
            ends = [each.bit_offset // 8 for each in later if each in self.placed]
            return max((ends[0] if ends else outer) - field.bit_offset // 8, 0)
        is_plain = isinstance(whole, nodes.Member) and not whole.field.parent.is_relocatable
        return size_of(expr.type) if whole is not None and (outer or is_plain) else outer

    def is_needed(self, record: RecordDecl) -> bool:
        """Whether it moves and a member of it is named. Otherwise the kernel may well lack it."""
        return self.records.moves(record) and not self.named.isdisjoint(record.body.fields)

    def _object(self, key: object, type: Type) -> Cell:
        if key not in self.objects:
            is_own = self.records.holds(type)
            cell = Cell(OWN | MUTABLE | BUFFER) if is_own else Cell(UNKNOWN | BUFFER, _AS_BYTES)
            self.objects[key] = cell
        return self.objects[key]

    def _pointer(self, key: object, origins: int) -> Cell:
        if key not in self.pointers:
            self.pointers[key] = Cell(origins, _FROM_MEMORY if origins else "")
            self.pointers[key].group.assigned.update([None] if origins else [])
        return self.pointers[key]

    def _held_in(self, decl: ValueDecl) -> Cell:
        is_static = isinstance(decl, VarDecl) and decl.has_static_storage
        return self._pointer(decl.entity, UNKNOWN if is_static else 0)

    def _in_memory(self, field: FieldDecl | None, pointer: Type) -> Cell:
        """One cell stands for all pointers that are kept in a member, or else in a type."""
        pointee = base_element(pointee_of(pointer) or VOID)
        cell = self._pointer(field or pointee, self.untraced if pointee is VOID else UNKNOWN)
        cell.is_steady = False
        return cell

    def _from_number(self, cast: nodes.Cast) -> Cell:
        if nodes.is_null_pointer(cast.operand):
            return Cell()
        number = nodes.unwrapped(cast.operand)
        number = number.operand if isinstance(number, nodes.Cast) else number
        if size_of(number.type) == 4:  # only a packet's address fits
            return self._pointer(cast, UNKNOWN | cells.PACKET)
        # An element of the context, as `BPF_PROG` reads it, is an address in the kernel.
        is_traced = (
            isinstance(number, nodes.Subscript) and self.storage(number).origins & cells.CONTEXT
        )
        return self._pointer(cast, UNKNOWN if is_traced else self.untraced)

    def _is_typed(self, pointer: Type) -> bool:
        return self.records.holds(pointee_of(pointer) or VOID)

    def _is_open(self, decl: ValueDecl) -> bool:
        latest = decl.entity.latest
        is_marked = latest.has("used") or latest.has("section") or decl.name in self._aliased
        return decl.entity.linkage == "external" or is_marked

    def read(self, definition: Definition, asked: set[Node]) -> None:
        decl = definition.decl
        if isinstance(decl, VarDecl):
            self._declare(decl)
        elif isinstance(decl, FunctionDecl):
            for parameter in decl.parameters:
                self._declare(parameter)
            if self._is_open(decl):
                self._open(decl, cells.CONTEXT if decl.entity.latest.has("section") else 0)
        for named in _folded_references(definition):
            self._open(named, 0)
        for literal in definition.static_literals:
            self._static_value(self.storage(literal), literal.initializer)
        for node in definition.nodes:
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
        if (function := shapes.cleanup_of(decl)) is not None:
            self._clean_up(nodes.Reference(decl.loc, decl.type, decl, True), function)
        if pointee_of(decl.type) is not None:
            self._held_in(decl).branches = self._branches
        if decl.initializer is not None and decl.has_static_storage:
            self._static_value(self.variable(decl), decl.initializer)
        if decl.initializer and not (decl.has_static_storage and is_aggregate(decl.type)):
            self._give(decl, decl.initializer)

    def _clean_up(self, variable: Expr, function: FunctionDecl) -> None:
        body = function.entity.definition
        parameter = body.parameters[0] if isinstance(body, FunctionDecl) else None
        if parameter and self._is_typed(parameter.type) and self.records.holds(variable.type):
            self._held_in(parameter).point_to(self.address(variable))
        else:
            self._lose(variable, _BY_CALLEE)
            self._open(function, 0)

    def _give(self, decl: ValueDecl, value: Expr) -> None:
        """To a variable, or to a function as its result."""
        if self.records.holds(value.type):
            self._transfer(nodes.Reference(value.loc, value.type, decl, True), value)
        elif pointee_of(value.type) is not None:
            self._held_in(decl).point_to(self.pointee(value))

    def _static_value(self, cell: Cell, value: Expr) -> None:
        for node in descendants(value):
            operand = shapes.addressed(node) if isinstance(node, Expr) else None
            if operand is not None:
                self._pointer(node, UNKNOWN).point_to(self.storage(operand))
        for path, _ in shapes.leaves(self.records, value, ()) if cell.origins & OWN else []:
            cell.group.given.update(fields_in(path))
            cell.group.is_written = True

    def _open(self, named: ValueDecl, first: int) -> None:
        """For what has users that are not in sight. `first` is a function's first parameter."""
        self.variable(named).expose(_ELSEWHERE)
        self._held_in(named).expose(_ELSEWHERE)
        decl = named.entity.definition
        is_global = named.entity.linkage == "external" and not first
        for parameter in decl.parameters if isinstance(decl, FunctionDecl) else []:
            self.variable(parameter).expose(_ELSEWHERE)
            cell = self._held_in(parameter)
            cell.expose(_FROM_MEMORY)
            kind = first or (cells.RIGID if is_global and not parameter.tags else 0)
            cell.origins |= UNKNOWN | (cells.CONTEXT if is_context(parameter) else kind)
            if named.entity.latest.has("visibility"):  # so another file may pass it an array
                cell.origins |= cells.BLANK
                cell.group.is_written = True
            first = 0

    def _lose(self, expr: Expr, reason: str) -> None:
        """For an operand that may be used, or if it is an lvalue changed, in any way."""
        if pointee_of(expr.type) is not None:
            self.pointee(expr).expose(reason)
            self.pointee(expr).origins |= UNKNOWN if expr.is_lvalue else 0
        if expr.is_lvalue or is_aggregate(expr.type):
            self.storage(expr).expose(reason)

    def _expression(self, expr: Expr) -> None:
        operand, moved = shapes.addressed(expr), shapes.moved_pointer(expr)
        if moved is not None and self._is_typed(moved.type):
            self.pointee(moved).origins |= cells.IN_SEQUENCE
            self.pointee(moved).group.is_stepped = True
        if moved is not None and shapes.whole_of(expr) is None:
            self.moved.append(self.pointee(moved))
        if operand is not None:
            if pointee_of(operand.type) is not None:
                self._keep_in_memory(operand)
            elif self.records.holds(operand.type):
                self.address(operand)
        elif isinstance(expr, nodes.Cast):
            self._cast(expr)
        elif isinstance(expr, nodes.Reference):
            if isinstance(expr.decl, FunctionDecl) and expr not in self._callees:
                self._open(expr.decl, 0)
        elif isinstance(expr, nodes.Member):
            if self.records.holds(expr.field.parent.type):
                cell = self.storage(expr)
                cell.group.used.add(expr.field)
                if shapes.is_open_ended(expr.field):
                    cell.expose("a flexible array in it is used")
                if cell.branches == self._branches:
                    cell.unguarded.add(expr.field)
        elif isinstance(expr, nodes.Assignment) and not expr.operator:
            self._store(nodes.unwrapped(expr.target), expr.source)
        elif isinstance(expr, (nodes.Assignment, nodes.Increment)):
            target = expr.target if isinstance(expr, nodes.Assignment) else expr.operand
            self.modified.add(nodes.unwrapped(target))
            self._write(nodes.unwrapped(target), False)
            if pointee_of(target.type) is not None and not self._is_typed(target.type):
                self._lose(target, _AS_BYTES)
        elif isinstance(expr, nodes.Call):
            self._callees.add(nodes.as_written(expr.callee))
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
                self.pointee(expr).point_to(self.pointee(shapes.pointer_operand(expr)))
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
                    self._in_memory(field, value.type).point_to(self.pointee(value))
        elif is_pointer and isinstance(expr, nodes.Conditional):
            for value in (expr.condition if expr.shared else expr.if_true, expr.if_false):
                self.pointee(expr).point_to(self.pointee(value))
        elif is_pointer and isinstance(expr, nodes.CompoundLiteral):
            self.pointee(expr).point_to(self.pointee(expr.initializer))
        elif expr not in self.in_place and self.records.holds(expr.type):
            if isinstance(expr, nodes.CompoundLiteral) and not expr.is_static:
                self._transfer(expr, expr.initializer)
            elif isinstance(expr, (nodes.Conditional, nodes.StatementExpr)):
                self._transfer(expr, expr)

    def _keep_in_memory(self, pointer: Expr) -> None:
        self._lose(pointer, _FROM_MEMORY)
        if self._is_typed(pointer.type):
            kept, memory = self.pointee(pointer), self._in_memory(None, pointer.type)
            kept.point_to(memory)
            memory.point_to(kept)

    def _cast(self, cast: nodes.Cast) -> None:
        before, after = pointee_of(cast.operand.type), pointee_of(cast.type)
        if cast.kind == nodes.TO_UNION and self.records.holds(cast.operand.type):
            self._lose(cast.operand, _AS_BYTES)
        elif cast.kind == nodes.POINTER_TO_INTEGRAL or (
            before is not None and after is not None and before.proper is not after.proper
        ):
            self.pointee(cast.operand).expose(_AS_BYTES)
            self.pointee(cast.operand).group.assigned.update([] if after else [None])

    def _write(self, target: Expr, is_assigned: bool) -> None:
        group, field = self.storage(target).group, shapes.last_field(target)
        group.is_written |= field is not None and self.records.holds(field.parent.type)
        if is_assigned:
            group.assigned.add(None if is_aggregate(target.type) else field)

    def _store(self, target: Expr, value: Expr) -> None:
        self.stored.add(target)
        self._write(target, True)
        if self.records.holds(target.type):
            self._transfer(target, value)
        elif pointee_of(target.type) is not None:
            self.pointee(target).point_to(self.pointee(value))
            self.pointee(target).is_steady = False
        else:
            self._lose(value, "it is stored atomically")

    def _lend(self, call: Expr, arguments: list[Expr]) -> None:
        """A helper may copy between its arguments, give one to a callback, or look in a map."""
        pointers = [argument for argument in arguments if pointee_of(argument.type) is not None]
        lent = [self.pointee(argument) for argument in pointers]
        maps = [shapes.map_named_by(argument) for argument in pointers]
        is_memset = isinstance(call, nodes.BuiltinCall) and "memset" in call.name
        for argument in arguments:
            self._lose(argument, _BY_CALLEE)
        for argument, cell, map in zip(pointers, lent, maps, strict=True):
            element = base_element(pointee_of(shapes.uncast(argument).type) or VOID)
            sizes = [each.value or 0 for each in arguments]
            if size_of(element) not in sizes and max(sizes) > size_of(element):
                self.moved.append(cell)
            if not (pointee_of(argument.type) or VOID).qualifiers & CONST:
                self.lent.extend([(source, cell) for source in lent])
                cell.group.assigned.add(None)
                is_one = size_of(element) > 1 and size_of(element) in sizes
                cell.group.is_written |= is_one
                cell.group.is_filled |= not (is_one or is_memset or any(maps))
            named = shapes.named_by(argument)
            for parameter in named.parameters if isinstance(named, FunctionDecl) else []:
                for each in lent if pointee_of(parameter.type) else []:
                    self._held_in(parameter).point_to(each)
            if map is not None:
                value = map.body.by_name.get("value")
                cell.origins |= BUFFER if value else cells.PACKET
                cell.origins |= OWN if value is None or self._is_typed(value.type) else 0
                self._pointer(call, UNKNOWN).point_to(cell)
            elif (record := as_record(element)) and record.name == "bpf_dynptr":
                self._pointer(call, UNKNOWN).origins |= cells.PACKET

    def _transfer(self, target: Expr, value: Expr) -> None:
        cell, pending = self.storage(target), [value]
        cell.group.is_written = True
        while pending:
            value = nodes.unwrapped(pending.pop())
            if isinstance(value, (nodes.Conditional, nodes.StatementExpr)):
                self.in_place.add(value)
                pending += shapes.results(value)
                continue
            self.transfers[value] = target
            parts = shapes.leaves(self.records, value, ())
            is_braces = nodes.literal_braces(value) or isinstance(value, nodes.Initializer)
            # Assigned braces get a temporary if they may read their target as a whole.
            if not is_braces or (
                target in self.stored and any([shapes.reads_an_object(part) for _, part in parts])
            ):
                parts = [((), value)]
            else:
                self.in_place.update(shapes.literals_in(self.records, value))
            is_image = shapes.is_image(target, value)
            for path, part in parts:
                cell.group.given.update(fields_in(path))
                cell.group.used.update([] if is_image else fields_in(path))
                if self.records.holds(part.type):
                    self.copies.append((self.storage(part), cell))


def _folded_references(definition: Definition) -> list[ValueDecl]:
    """What the definition refers to other than by a name in its code, as through a constant."""
    counts: dict[object, int] = {}
    for decl in definition.references:
        counts[decl] = counts.get(decl, 0) + 1
    for node in definition.nodes:
        if isinstance(node, nodes.Reference) and node.decl in counts:
            counts[node.decl] -= 1
        elif isinstance(node, VarDecl) and (function := shapes.cleanup_of(node)) in counts:
            counts[function] -= 1
    return [decl for decl in definition.references if counts[decl] > 0]
