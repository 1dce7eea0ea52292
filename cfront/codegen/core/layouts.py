"""Decides which variables and values of relocatable type keep this file's layout.

Memory behind a pointer has the kernel's layout. A variable, parameter or temporary need not, if
nothing but the compiler ever sees its bytes. Objects that are copied to one another form a `Group`.
A group is private unless an address in it is taken or a value of it is stored to memory. A private
group has the local layout: its members are reached without relocation, and a copy from memory, or
from a variable whose address is taken, fetches just the members that are read.
"""

from __future__ import annotations

from typing import Final

from cfront.analysis.emission import is_always_needed
from cfront.ast import builtins
from cfront.ast import expressions as nodes
from cfront.ast.declarations import (
    Declaration,
    Entity,
    FieldDecl,
    FunctionDecl,
    RecordDecl,
    TranslationUnit,
    ValueDecl,
    VarDecl,
)
from cfront.ast.evaluate import constant_aggregate
from cfront.ast.node import Expr, Node
from cfront.ast.statements import Asm, Loop, Return
from cfront.ast.types import (
    CONST,
    VOID,
    ArrayType,
    FunctionType,
    RecordType,
    Type,
    base_element,
    pointee_of,
)
from cfront.codegen.core.chains import EXISTS
from cfront.codegen.types import without_atomic

# Of an array of records that is copied member by member.
MOST_ELEMENTS: Final = 64


class Group:
    def __init__(self) -> None:
        self.merged_into: Group | None = None
        self.exposure = ""  # why it is not private, in words for a message
        # Code of this file can reach its members some other way than through its variables.
        self.shared = False
        # Some of it is handled as `sizeof` bytes, by a helper or a call: spare room is of no use.
        self.is_exact = False
        self.read: Final[set[FieldDecl]] = set()
        self.written: Final[set[FieldDecl]] = set()

    @property
    def is_private(self) -> bool:
        return not self.exposure

    def leader(self) -> Group:
        group = self
        while group.merged_into is not None:
            group = group.merged_into
        if group is not self:
            self.merged_into = group
        return group

    def expose(self, reason: str, shared: bool) -> None:
        self.exposure = self.exposure or reason
        self.shared = self.shared or shared

    def absorb(self, other: Group) -> None:
        if other is not self:
            other.merged_into = self
            self.expose(other.exposure, other.shared)
            self.is_exact = self.is_exact or other.is_exact
            self.written.update(other.written)
            self.read.update(other.read)


class Holders:
    """Knows which types are, or contain, a relocatable record."""

    def __init__(self) -> None:
        self._known: Final[dict[RecordDecl, bool]] = {}

    def holds(self, type: Type) -> bool:
        proper = base_element(without_atomic(type))
        if not isinstance(proper, RecordType):
            return False
        record = proper.decl
        known = self._known.get(record)
        if known is None:
            known = self._known[record] = record.is_defined and (
                record.is_relocatable or any([self.holds(f.type) for f in record.body.fields])
            )
        return known

    def is_in_variable(self, expr: Expr) -> bool:
        """A quick test of whether a member or an element can belong to any group."""
        while True:
            whole = _whole_of(expr)
            if whole is None:
                is_memory = isinstance(expr, (nodes.Member, nodes.Subscript, nodes.Unary))
                return not is_memory and self.holds(expr.type)
            expr = whole

    def placed_values(self, value: Expr) -> list[FieldDecl]:
        """The members of relocatable records to which an initialiser gives other than zero."""
        if not self.holds(value.type):
            return []
        value = constant_aggregate(value) or value
        if not isinstance(value, nodes.Initializer):
            return []
        placed: list[FieldDecl] = []
        proper = value.type.proper
        for index, element in value.elements.items():
            placed += self.placed_values(element)
            if isinstance(proper, RecordType) and proper.decl.is_relocatable:
                placed += [] if is_zero(element) else [proper.decl.body.fields[index]]
        return placed


class Layouts:
    """Reads all code that the file's symbols can reach, so it is made only when it is needed."""

    def __init__(self, unit: TranslationUnit, holders: Holders) -> None:
        self._holders: Final = holders
        self._groups: Final[dict[object, Group]] = {}
        self.accessed: Final[set[FieldDecl]] = set()  # named in an expression, anywhere
        self.mentioned: Final[set[FieldDecl]] = set()  # those, and the ones given initial values
        self.passed: Final[set[Expr]] = set()  # records that are arguments
        self.escapes: Final[set[Expr]] = set()  # objects whose address this file's code may use
        self.continued: Final[set[Expr]] = set()  # bases of a relocated member or a constant index
        self.indexed: Final[set[Type]] = set()  # what a pointer steps over with a relocated index
        self.overwritten: Final[set[Type]] = set()  # what a call may fill through some pointer
        self.fetches: Final[set[Expr]] = set()  # loads that may go from one layout to the other
        self.optional: Final[set[str]] = set()  # names of members whose existence is tested
        # For each variable and chain of members in it: the expressions that name it.
        self._uses: Final[dict[VarDecl, dict[tuple[FieldDecl, ...], list[Expr]]]] = {}
        self._in_loop = False
        self._found: Final[set[ValueDecl]] = set()
        self._unread: Final[list[ValueDecl]] = []
        self._loads: Final[list[nodes.Cast]] = []
        self._in_memory: Final[set[Entity]] = set()  # variables that must have the kernel's layout
        self._called: Final[set[ValueDecl]] = set()
        # Nodes whose parent gives them a milder meaning than they have alone.
        self._excused: Final[set[Node]] = set()
        self._for_helpers: Final[set[Node]] = set()
        entries = _entry_points(unit)
        for decl in entries:
            self._reach(decl)
        while self._unread:
            self._read(self._unread.pop())
        self.mentioned.update(self.accessed)
        self._join_loads()
        for decl in entries:
            if isinstance(decl, FunctionDecl) and decl not in self._called:
                self._expose_signature(decl)
        for group in list(self._groups.values()):
            if group.merged_into is None and not self._can_fetch(group):
                group.expose("it cannot be copied member by member", False)

    def group(self, holder: VarDecl | Expr) -> Group | None:
        """Of a variable, or of an expression that holds a relocatable record; None for memory."""
        if isinstance(holder, VarDecl):
            return self._group(holder.entity)
        expr = holder
        while True:
            if isinstance(expr, nodes.Reference):
                return self.group(expr.decl) if isinstance(expr.decl, VarDecl) else None
            whole = _whole_of(expr)
            if whole is None:
                break
            expr = whole
        if isinstance(expr, nodes.Call):
            return self._group(_defined_callee(expr) or expr)
        if expr.is_lvalue and not isinstance(expr, nodes.CompoundLiteral):
            return None
        return self._group(expr)

    def used(self, group: Group) -> set[FieldDecl]:
        """The members whose values must survive a copy."""
        return self.mentioned if group.shared else group.read

    def repeated_uses(self, decl: VarDecl) -> dict[tuple[FieldDecl, ...], list[Expr]]:
        """The chains of members in a variable that are named twice, or in a loop."""
        return {chain: uses for chain, uses in self._uses.get(decl, {}).items() if len(uses) > 1}

    def _group(self, key: object) -> Group:
        group = self._groups.get(key)
        if group is None:
            group = self._groups[key] = Group()
            group.is_exact = isinstance(key, (FunctionDecl, nodes.Call))
        return group.leader()

    def _join_loads(self) -> None:
        """A value that is read from a variable shares its group, unless it can be fetched."""
        for cast in self._loads:
            variable = _variable_of(cast.operand)
            source = self.group(cast.operand)
            if source is None or (variable is not None and variable.entity in self._in_memory):
                self.fetches.add(cast)
            else:
                self._group(cast).absorb(source)
        for cast in self._loads:
            source = self.group(cast.operand)
            if source is not None and cast in self.fetches:
                source.shared = True

    def _reach(self, decl: ValueDecl) -> None:
        definition = decl.entity.definition or decl
        if definition not in self._found:
            self._found.add(definition)
            self._unread.append(definition)

    def _read(self, owner: ValueDecl) -> None:
        pending: list[Node] = [owner]
        loop_start = -1  # the nodes from there on are inside a loop
        while pending:
            node = pending.pop()
            if len(pending) < loop_start:
                loop_start = -1
            if loop_start < 0 and isinstance(node, Loop):
                loop_start = len(pending)
            self._in_loop = loop_start >= 0
            if isinstance(node, (nodes.TypeQuery, RecordDecl)):
                continue
            if isinstance(node, Expr):
                self._expression(node)
            elif isinstance(node, VarDecl):
                self._variable(node)
            elif isinstance(node, Return):
                if node.result is not None and self._holders.holds(node.result.type):
                    self._flow(self._group(owner), node.result)
            elif isinstance(node, Asm):
                for operand in node.outputs + node.inputs:
                    self._take_address(operand.expr, False)
            pending += node.children()

    def _expression(self, expr: Expr) -> None:
        if isinstance(expr, nodes.Reference):
            decl = expr.decl
            if isinstance(decl, FunctionDecl) or (isinstance(decl, VarDecl) and decl.at_file_scope):
                self._reach(decl)
                if isinstance(decl, FunctionDecl) and expr not in self._excused:
                    self._expose_signature(decl)
        elif isinstance(expr, nodes.Cast):
            self._cast(expr)
        elif isinstance(expr, nodes.Member):
            self._member(expr)
        elif isinstance(expr, nodes.Subscript):
            self._subscript(expr)
        elif isinstance(expr, nodes.Unary):
            if expr.operator == "&":
                self._take_address(expr.operand, expr not in self._for_helpers)
        elif isinstance(expr, nodes.Assignment):
            self._assignment(expr)
        elif isinstance(expr, nodes.Call):
            self._call(expr)
        elif isinstance(expr, nodes.BuiltinCall):
            self._builtin(expr)
        elif self._holders.holds(expr.type):
            if isinstance(expr, nodes.Conditional):
                self._flow(self._group(expr), expr.if_true)
                self._flow(self._group(expr), expr.if_false)
            elif isinstance(expr, nodes.CompoundLiteral):
                self._flow(self._group(expr), expr.initializer)
            elif isinstance(expr, nodes.Initializer):
                self._initializer(expr)

    def _member(self, expr: nodes.Member) -> None:
        self.accessed.add(expr.field)
        if expr.arrow:
            return
        if expr.field.parent.is_relocatable:
            self.continued.add(nodes.unwrapped(expr.base))
        group = self.group_around(expr)
        if group is not None:
            (group.written if expr in self._excused else group.read).add(expr.field)
            if expr not in self.continued and not self._holders.holds(expr.type):
                self._count_use(expr)

    def _count_use(self, expr: nodes.Member) -> None:
        chain: tuple[FieldDecl, ...] = ()
        base: Expr = expr
        while (
            isinstance(base, nodes.Member) and not base.arrow and base.field.parent.is_relocatable
        ):
            chain = (base.field, *chain)
            base = nodes.unwrapped(base.base)
        if chain and isinstance(base, nodes.Reference) and isinstance(base.decl, VarDecl):
            uses = self._uses.setdefault(base.decl, {}).setdefault(chain, [])
            uses += [expr, expr] if self._in_loop else [expr]

    def _subscript(self, expr: nodes.Subscript) -> None:
        self._excused.add(expr.base)
        array = _whole_of(expr)
        if array is not None and expr.index.value is not None:
            self.continued.add(nodes.unwrapped(array))
        elif array is None and expr.index.value:
            self.indexed.add(expr.type.proper)

    def _cast(self, cast: nodes.Cast) -> None:
        if cast.kind == nodes.ARRAY_DECAY:
            if cast not in self._excused:
                self._take_address(cast.operand, cast not in self._for_helpers)
        elif self._holders.holds(cast.type):
            if cast.kind == nodes.LOAD:
                self._loads.append(cast)
            elif cast.kind == nodes.TO_UNION:
                self._group(cast).expose("it is cast to a union", False)
                if self._holders.holds(cast.operand.type):
                    self._flow(self._group(cast), cast.operand)

    def _variable(self, decl: VarDecl) -> None:
        cleanup = decl.attribute("cleanup")
        if cleanup is not None and isinstance(cleanup.arguments[0], FunctionDecl):
            self._reach(cleanup.arguments[0])
        if not self._holders.holds(decl.type):
            return
        initializer = decl.initializer
        if initializer is not None:
            self._flow(self._group(decl.entity), initializer)
        group = self._group(decl.entity)
        group.is_exact = group.is_exact or decl.is_parameter
        if cleanup is not None:
            group.expose("its address is taken", True)
        if not decl.has_static_storage:
            return
        if initializer is None or not self._holders.placed_values(initializer):
            group.expose("it is copied to a global variable", True)
            self._in_memory.add(decl.entity)

    def _initializer(self, initializer: nodes.Initializer) -> None:
        for part in initializer.children():
            if isinstance(part, Expr) and self._holders.holds(part.type):
                self._flow(self._group(initializer), part)
        placed = self._holders.placed_values(initializer)
        if placed:
            self._group(initializer).written.update(placed)
            self.mentioned.update(placed)

    def _assignment(self, assignment: nodes.Assignment) -> None:
        target = nodes.unwrapped(assignment.target)
        if not assignment.operator:
            self._excused.add(target)
        if self._holders.holds(target.type):
            group = self.group(target)
            variable = _variable_of(target)
            if group is not None and variable is not None and variable.has_static_storage:
                group.expose("it is assigned as a whole", True)  # user space may read all of it
            self._flow(group, assignment.source)

    def _call(self, call: nodes.Call) -> None:
        self._excused.add(nodes.as_written(call.callee))
        callee = _defined_callee(call)
        if callee is not None:
            self._called.add(callee)
        elif self._holders.holds(call.type):
            self._group(call).expose("it comes from another file", False)
        self._lend(call.arguments, callee is None)
        for position, argument in enumerate(call.arguments):
            if self._holders.holds(argument.type):
                self.passed.add(nodes.unwrapped(argument))
                parameters = [] if callee is None else callee.parameters
                known = position < len(parameters)
                self._flow(self.group(parameters[position]) if known else None, argument)

    def _builtin(self, call: nodes.BuiltinCall) -> None:
        family = call.builtin.family
        if family == builtins.FIELD_INFO:
            operand = nodes.unwrapped(call.arguments[0])
            if isinstance(operand, nodes.Member) and call.arguments[1].value == EXISTS:
                self.optional.add(operand.field.name)
        elif family != builtins.ACCESS_INDEX:
            self._lend(call.arguments, True)
            if self._holders.holds(call.type):
                self._group(call).expose("it comes from a builtin", False)

    def _lend(self, arguments: list[Expr], to_helper: bool) -> None:
        """Notes the records that a callee sees as mere bytes."""
        pointers = [_without_casts(argument) for argument in arguments]
        if to_helper and not any([_is_callback(each) for each in pointers]):
            self._for_helpers.update(pointers)  # a callback could use them as records
        for argument, pointer in zip(arguments, pointers, strict=True):
            actual, seen = pointee_of(pointer.type), pointee_of(argument.type) or VOID
            if actual is None or not self._holders.holds(actual):
                continue
            if to_helper or not self._holders.holds(seen):
                is_address = isinstance(pointer, nodes.Unary) and pointer.operator == "&"
                if isinstance(pointer, nodes.Unary) and is_address:
                    group = self.group(pointer.operand)
                    if group is not None:
                        group.is_exact = True
                elif not seen.qualifiers & CONST:
                    self.overwritten.add(actual.proper)

    def _flow(self, destination: Group | None, value: Expr) -> None:
        source = self.group(value)
        if source is None:
            return
        if destination is None:
            source.expose("it is copied to memory", True)
        else:
            destination.leader().absorb(source)

    def group_around(self, expr: Expr) -> Group | None:
        """Of the object that a member or element of any type is part of."""
        part: Expr | None = expr
        while part is not None and not self._holders.holds(part.type):
            part = _whole_of(part) if part.is_lvalue or isinstance(part, nodes.Member) else None
        return None if part is None else self.group(part)

    def _take_address(self, operand: Expr, shared: bool) -> None:
        if shared:
            self.escapes.add(operand)
        group = self.group_around(operand)
        if group is not None:
            group.expose("its address is taken", shared)
            variable = _variable_of(operand)
            if variable is not None:
                self._in_memory.add(variable.entity)

    def _expose_signature(self, function: FunctionDecl) -> None:
        definition = function.entity.definition
        if isinstance(definition, FunctionDecl):
            for key in [definition, *[parameter.entity for parameter in definition.parameters]]:
                self._group(key).expose("it is passed to code that is called from elsewhere", False)

    def _can_fetch(self, group: Group) -> bool:
        """Not a long array of records, nor two views of a union that may come to lie apart."""
        named = group.read | group.written
        for field in named:
            if self._holders.holds(field.type):
                proper = field.type.proper
                if isinstance(proper, ArrayType) and (proper.count or 0) > MOST_ELEMENTS:
                    return False
                if field.parent.is_union and len(named.intersection(field.parent.body.fields)) > 1:
                    return False
        return True


def is_zero(value: Expr) -> bool:
    """Whether an initialiser plainly asks for nothing but zeros."""
    if isinstance(value, nodes.Initializer):
        return value.base is None and all([is_zero(part) for part in value.elements.values()])
    return _without_casts(value).value == 0


def _entry_points(unit: TranslationUnit) -> list[ValueDecl]:
    decls = [decl for item in unit.items if isinstance(item, Declaration) for decl in item.decls]
    aliases = [decl.attribute("alias") for decl in decls]
    aliased = {alias.text for alias in aliases if alias is not None}
    return [
        decl
        for decl in decls
        if isinstance(decl, ValueDecl) and decl is decl.entity.definition
        if is_always_needed(decl) or decl.name in aliased
    ]


def _whole_of(expr: Expr) -> Expr | None:
    """The expression whose object this one is, or is a part of."""
    if isinstance(expr, nodes.Wrapper):
        return expr.inner
    if isinstance(expr, nodes.Member):
        return None if expr.arrow else expr.base
    if isinstance(expr, nodes.Subscript):
        base = expr.base
        is_array = isinstance(base, nodes.Cast) and base.kind == nodes.ARRAY_DECAY
        return base.operand if isinstance(base, nodes.Cast) and is_array else None
    if isinstance(expr, nodes.Cast):
        return expr.operand if expr.kind == nodes.NO_OP else None
    if isinstance(expr, nodes.StatementExpr):
        return expr.result
    if isinstance(expr, nodes.Binary):
        return expr.right
    if isinstance(expr, nodes.Assignment):
        return expr.source
    if isinstance(expr, nodes.BuiltinCall) and expr.builtin.family == builtins.ACCESS_INDEX:
        return expr.arguments[0]
    return None


def _variable_of(lvalue: Expr) -> VarDecl | None:
    part: Expr | None = lvalue
    while part is not None and not isinstance(part, nodes.Reference):
        part = _whole_of(part)
    return part.decl if part is not None and isinstance(part.decl, VarDecl) else None


def _defined_callee(call: nodes.Call) -> FunctionDecl | None:
    callee = nodes.as_written(call.callee)
    if isinstance(callee, nodes.Reference) and isinstance(callee.decl, FunctionDecl):
        definition = callee.decl.entity.definition
        return definition if isinstance(definition, FunctionDecl) else None
    return None


def _is_callback(argument: Expr) -> bool:
    return isinstance((pointee_of(argument.type) or argument.type).proper, FunctionType)


def _without_casts(expr: Expr) -> Expr:
    expr = nodes.unwrapped(expr)
    while isinstance(expr, nodes.Cast) and expr.kind not in (nodes.LOAD, nodes.ARRAY_DECAY):
        expr = nodes.unwrapped(expr.operand)
    return expr
