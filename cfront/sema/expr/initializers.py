"""Initialisers (C17 6.7.9): braces, designators and strings become a tree of typed values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import types
from cfront.ast.compatibility import compatible_unqualified
from cfront.ast.declarations import FieldDecl
from cfront.ast.evaluate import constant_aggregate
from cfront.ast.expressions import (
    BracedList,
    CompoundLiteral,
    Designator,
    ErrorExpr,
    Initializer,
    IntegerLiteral,
    StringLiteral,
    start_of,
    unwrapped,
)
from cfront.ast.node import Expr
from cfront.ast.side_effects import has_side_effects
from cfront.ast.types import ArrayType, RecordType, Type, as_record, element_of
from cfront.basic.source import NOWHERE
from cfront.sema.expr import messages, string_initializers
from cfront.sema.expr.access import report_unknown_member, select
from cfront.sema.expr.constants import integer_constant, static_value
from cfront.sema.expr.conversions import (
    INITIALIZING,
    convert_for,
    convert_for_bit_field,
    failed,
    value_type,
)
from cfront.sema.messages import DECLARED_HERE
from cfront.sema.warnings import deferred

if TYPE_CHECKING:
    from cfront.sema.context import Sema

RANGE_LIMIT: Final = 1 << 22
_UNBOUNDED: Final = 1 << 62


def initialize(sema: Sema, type: Type, source: Expr, is_static: bool, loc: int = NOWHERE) -> Expr:
    """The result's type completes an array of unknown size. `loc` is the declared name."""
    if types.is_error(type) or types.is_error(source.type):
        return ErrorExpr(source.loc)
    if isinstance(source, BracedList):
        builder = _Builder(sema, is_static)
        result = builder.braced(type, source, 1)
        if builder.has_failed:
            return ErrorExpr(source.loc)
    elif isinstance(type.proper, ArrayType):
        result = _unbraced_array(sema, type, source, loc or source.loc)
    else:
        result = convert_for(sema, source, type, INITIALIZING, loc)
    if is_static and result.value is None:
        result = static_value(sema, result)
    if sema.function is None:
        deferred.report_reachable(sema, result)
    return result


def _unbraced_array(sema: Sema, type: Type, source: Expr, loc: int) -> Expr:
    written = unwrapped(source)
    if isinstance(written, StringLiteral) and string_initializers.fits(type, written):
        return string_initializers.fitted(sema, type, written, None)
    if isinstance(written, CompoundLiteral) and compatible_unqualified(type, written.type):
        return written.initializer
    return string_initializers.refuse(sema, type, written, loc)


class _Cursor:
    """The next member or element of one aggregate that a value without a designator goes to."""

    def __init__(self, node: Initializer) -> None:
        self.node: Final = node
        proper = node.type.proper
        self.fields: list[FieldDecl] = []
        self.element: Type | None = None
        self.is_union = False
        if isinstance(proper, ArrayType):
            self.element = element_of(node.type)
            self.end = _UNBOUNDED if proper.count is None else proper.count
        else:
            assert isinstance(proper, RecordType)
            self.fields = proper.decl.body.fields if proper.decl.is_defined else []
            self.is_union = proper.decl.is_union
            self.end = len(self.fields)
        self.index = -1
        self.first = -1  # where a range that ends at `index` starts
        self.move_to(0)

    def move_to(self, index: int) -> None:
        fields = self.fields
        while index < len(fields) and fields[index].is_bit_field and not fields[index].name:
            index += 1
        self.first = self.index = index

    def advance(self) -> None:
        self.move_to(self.end if self.is_union else self.index + 1)

    @property
    def field(self) -> FieldDecl | None:
        return self.fields[self.index] if self.element is None else None

    @property
    def type(self) -> Type:
        return self.element or self.fields[self.index].type


class _Builder:
    def __init__(self, sema: Sema, is_static: bool) -> None:
        self.sema: Final = sema
        self.is_static: Final = is_static
        self.has_failed = False
        self.depth = 0  # of braces
        self.has_designators = False
        self.repeated = 0  # elements that ranges have filled
        # Values that stand at several places, and are copied before a designator changes one.
        self.shared: Final[set[Expr]] = set()

    def braced(self, type: Type, braces: BracedList, copies: int) -> Expr:
        """`copies` says how often the ranges around these braces repeat them."""
        aggregate = value_type(type) if isinstance(type.proper, types.AtomicType) else type
        if not isinstance(aggregate.proper, (ArrayType, RecordType)):
            return self._scalar(type, braces)
        if braces.items and 0 not in braces.designators:
            text = unwrapped(braces.items[0])
            if isinstance(text, StringLiteral) and string_initializers.fits(type, text):
                self._check_excess(braces, 1, "char array")
                fitted = string_initializers.fitted(self.sema, type, text, None)
                fitted.in_braces = True
                return fitted
        node = Initializer(braces.loc, aggregate, braces)
        self.has_designators = self.has_designators or bool(braces.designators)
        self.depth += 1
        self._fill(node, braces, copies)
        self.depth -= 1
        _complete(node)
        flexible = node.elements.get(max(node.elements)) if node.elements else None
        if isinstance(flexible, Initializer):
            _complete(flexible)
        return node

    def _scalar(self, type: Type, braces: BracedList) -> Expr:
        sema = self.sema
        if isinstance(type.proper, (types.ComplexType, types.VectorType)):
            return self._fail(failed(sema, messages.UNSUPPORTED_VALUE, braces.loc, type))
        node = Initializer(braces.loc, value_type(type), braces)
        if self.depth and braces.items:
            sema.report(messages.BRACES_AROUND_SCALAR, braces.loc)
        while braces.items:
            if 0 in braces.designators:
                return self._fail(failed(sema, messages.DESIGNATOR_FOR_SCALAR, braces.loc, type))
            self._check_excess(braces, 1, "scalar")
            item = braces.items[0]
            if not isinstance(item, BracedList):
                node.elements[0] = self._checked(convert_for(sema, item, type, INITIALIZING))
                break
            sema.report(messages.MANY_BRACES, item.loc)
            braces = item
        return node

    def _check_excess(self, braces: BracedList, used: int, kind: str) -> None:
        if used < len(braces.items):
            self.sema.report(messages.EXCESS_ELEMENTS, start_of(braces.items[used]), kind)

    def _fail(self, error: Expr) -> Expr:
        self.has_failed = True
        return error

    def _checked(self, value: Expr) -> Expr:
        return self._fail(value) if value.type.proper is types.ERROR else value

    def _fill(self, node: Initializer, braces: BracedList, copies: int) -> None:
        root = _Cursor(node)
        path = [root]
        lost = False  # after an error or an excess value, until the next designator
        for position, item in enumerate(braces.items):
            designators = braces.designators.get(position)
            if designators is not None:
                del path[1:]
                lost = not self._designate(path, designators)
                self.has_failed = self.has_failed or lost
            elif not lost and root.index >= root.end:
                lost = True
                kind = "array" if root.element else "union" if root.is_union else "struct"
                self._check_excess(braces, position, kind)
            if lost:
                continue
            if not self._place(path, item, braces, copies):
                lost = self.has_failed = True
                continue
            path[-1].advance()
            while len(path) > 1 and path[-1].index >= path[-1].end:
                path.pop()
                path[-1].advance()
        if len(path) == 1 and not (self.has_designators or self.has_failed):
            self._check_missing_field(root, braces)

    def _check_missing_field(self, root: _Cursor, braces: BracedList) -> None:
        if root.index < len(root.fields) and braces.items and not _is_zero_idiom(braces):
            field = root.fields[root.index]
            if field.name and types.is_complete(field.type):
                self.sema.report(messages.MISSING_FIELD, braces.end, field)

    def _designate(self, path: list[_Cursor], designators: list[Designator]) -> bool:
        for step in designators:
            if step is not designators[0]:
                type = path[-1].type
                if not isinstance(type.proper, (ArrayType, RecordType)):
                    return self._wrong_designator(step, type)
                if not self._enter(path, step.loc):
                    return False
            if not (self._go_to_index(path[-1], step) if step.index else self._go_to(path, step)):
                return False
        return True

    def _wrong_designator(self, step: Designator, type: Type) -> bool:
        message = messages.INDEX_OF_NON_ARRAY if step.index else messages.FIELD_OF_NON_RECORD
        failed(self.sema, message, step.loc, type)
        return False

    def _go_to(self, path: list[_Cursor], step: Designator) -> bool:
        record = as_record(path[-1].node.type)
        if record is None:
            return self._wrong_designator(step, path[-1].node.type)
        fields = record.member_path(step.name) if record.is_defined else []
        if not fields and record.is_defined:
            meant = report_unknown_member(
                self.sema, messages.UNKNOWN_FIELD, step.loc, step.name, record
            )
            if meant is not None:
                self.sema.report(DECLARED_HERE, meant.loc, meant)
        for field in fields:
            if field is not fields[0] and not self._enter(path, step.loc):
                return False
            path[-1].move_to(field.index)
        return bool(fields)

    def _go_to_index(self, cursor: _Cursor, step: Designator) -> bool:
        assert step.index is not None
        if cursor.element is None:
            return self._wrong_designator(step, cursor.node.type)
        first = self._index(step.index)
        last = first if step.last is None else self._index(step.last)
        if first is None or last is None:
            return False
        if last < first:
            self.sema.report(messages.RANGE_EMPTY, step.index.loc, first, last)
        elif last >= cursor.end:
            place = start_of(step.last or step.index)
            self.sema.report(messages.INDEX_TOO_LARGE, place, last, cursor.end)
        else:
            cursor.first, cursor.index = first, last
            return True
        return False

    def _index(self, expr: Expr) -> int | None:
        value = integer_constant(self.sema, expr)
        if value is not None and value < 0:
            self.sema.report(messages.INDEX_NEGATIVE, start_of(expr), value)
            return None
        return value

    def _enter(self, path: list[_Cursor], loc: int) -> bool:
        """Goes into the aggregate that the innermost cursor is at."""
        cursor = path[-1]
        if not self._check_flexible(path, loc):
            return False
        inner = self._open(cursor.node, cursor.index, cursor.type, loc)
        if inner is not None:
            path.append(_Cursor(inner))
        return inner is not None

    def _check_flexible(self, path: list[_Cursor], loc: int) -> bool:
        """Only a static variable has room for the elements of its own flexible array."""
        field = path[-1].field
        if field is None or types.is_complete(field.type):
            return True
        if self.is_static and self.depth == 1 and len(path) == 1:
            return True
        self.sema.report(messages.FLEXIBLE_INITIALIZED, loc)
        self.sema.report(messages.FLEXIBLE_HERE, field.loc, field)
        return False

    def _open(self, outer: Initializer, index: int, type: Type, loc: int) -> Initializer | None:
        """The node to put the parts of an element in, keeping what the element already has."""
        old = outer.elements.get(index)
        if isinstance(old, Initializer) and old not in self.shared:
            return old
        record = as_record(outer.type)
        if old is None and outer.base is not None and record is not None:
            if as_record(type) is None or has_side_effects(outer.base):
                self.sema.report(messages.AMENDMENT_TOO_DEEP, loc)
                return None
            old = select(loc, outer.base, outer.type, record.body.fields[index], False)
        if old is not None and self.is_static:
            old = constant_aggregate(old) or old
        inner = Initializer(loc, type, None)
        if isinstance(old, Initializer):
            inner.base = old.base
            inner.elements.update(old.elements)
            self.shared.update(old.elements.values())
        elif isinstance(old, StringLiteral):
            inner.elements.update(string_initializers.characters(self.sema, old))
        else:
            inner.base = old
        _store(outer, index, inner)
        return inner

    def _place(self, path: list[_Cursor], item: Expr, braces: BracedList, copies: int) -> bool:
        """Puts a value at the cursor, or at the first part of that place that can take it."""
        if types.is_error(item.type):
            return False
        while not isinstance(item, BracedList) and not _takes_whole(path[-1].type, item):
            sole_member = len(path[-1].fields) == 1
            siblings = path[-1].node.elements
            if not isinstance(siblings.get(path[-1].index), Initializer):
                siblings.pop(path[-1].index, None)  # only a designator amends a whole value
            if not self._enter(path, start_of(item)):
                return False
            if path[-1].index >= path[-1].end:
                self.sema.report(messages.EMPTY_NEEDS_BRACES, start_of(item))
                return False
            if not sole_member and not _is_zero_idiom(braces):
                self.sema.report(messages.MISSING_BRACES, start_of(item))
        count = 1
        for each in path:
            count *= each.index - each.first + 1
        is_empty = isinstance(item, BracedList) and not item.items
        if not is_empty and not self._check_flexible(path, item.loc):
            return False
        value = self._value(path[-1], item, copies * count)
        self._check_override(path[-1], item)
        if count == 1 or self.has_failed:
            _store(path[-1].node, path[-1].index, value)
            return True
        return self._repeat(path, value, count, copies)

    def _value(self, cursor: _Cursor, item: Expr, copies: int) -> Expr:
        type, field = cursor.type, cursor.field
        if isinstance(item, BracedList):
            return self.braced(type, item, copies)
        if isinstance(type.proper, ArrayType):
            text = unwrapped(item)
            assert isinstance(text, StringLiteral)
            return string_initializers.fitted(self.sema, type, text, field)
        if field is not None and field.is_bit_field:
            value = convert_for_bit_field(self.sema, item, field, INITIALIZING, NOWHERE)
        else:
            value = convert_for(self.sema, item, type, INITIALIZING)
        return self._checked(value)

    def _check_override(self, cursor: _Cursor, item: Expr) -> None:
        elements = cursor.node.elements
        old = next(iter(elements.values()), None) if cursor.is_union else elements.get(cursor.index)
        if old is not None:
            self.sema.report(messages.OVERRIDES, start_of(item))
            self.sema.report(messages.PREVIOUS_INITIALIZER, start_of(old))

    def _repeat(self, path: list[_Cursor], value: Expr, count: int, copies: int) -> bool:
        """Stores the value at every place that the ranges on the path cover."""
        last = path[-1]
        if value.value == 0 and count == last.index - last.first + 1 and not last.node.elements:
            _store(last.node, last.index, value)  # what is left out is zero anyway
            return True
        self.repeated += count * copies
        if self.repeated > RANGE_LIMIT:
            self.sema.report(messages.RANGE_TOO_LARGE, value.loc, RANGE_LIMIT)
            return False
        if not self.is_static and has_side_effects(value):
            self.sema.report(messages.RANGE_SIDE_EFFECTS, value.loc)
            return False
        self.shared.add(value)
        nodes = [path[0].node]
        for cursor in path[:-1]:
            span = range(cursor.first, cursor.index + 1)
            opened = [self._open(node, at, cursor.type, value.loc) for node in nodes for at in span]
            nodes = [node for node in opened if node is not None]
            cursor.first = cursor.index
        for node in nodes:
            for index in range(last.first, last.index + 1):
                _store(node, index, value)
        return True


def _store(node: Initializer, index: int, value: Expr) -> None:
    proper = node.type.proper
    if isinstance(proper, RecordType) and proper.decl.is_union:
        node.elements.clear()
    node.elements[index] = value


def _complete(node: Initializer) -> None:
    array = node.type.proper
    if isinstance(array, ArrayType) and array.count is None and not array.variable:
        node.type = ArrayType(element_of(node.type), max(node.elements, default=-1) + 1)


def _takes_whole(type: Type, item: Expr) -> bool:
    """Whether the value initialises all of an object of this type, rather than its first part."""
    proper = type.proper
    if isinstance(proper, RecordType):
        return value_type(item.type).proper is proper
    if isinstance(proper, ArrayType):
        text = unwrapped(item)
        return isinstance(text, StringLiteral) and string_initializers.fits(type, text)
    return True


def _is_zero_idiom(braces: BracedList) -> bool:
    """`{0}` is how C says "all zero" for any type."""
    if len(braces.items) != 1:
        return False
    item = braces.items[0]
    return isinstance(item, IntegerLiteral) and item.value == 0
