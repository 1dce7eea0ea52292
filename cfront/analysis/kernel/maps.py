"""`-Wbpf-map` and `-Wbpf-map-pointer`: map definitions, and the pointers that are used with them.

A loader may set any attribute before it makes the map, so a missing size is never a fault.
"""

from __future__ import annotations

from typing import Final

from cfront.analysis.kernel import messages
from cfront.analysis.kernel.fields import FieldFinder
from cfront.analysis.kernel.survey import HelperCall, Survey, section_of, suggestion
from cfront.ast.declarations import Entity, FieldDecl, RecordDecl, VarDecl
from cfront.ast.expressions import ARRAY_DECAY, Cast, Reference, Unary, start_of, unwrapped
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.places import without_casts
from cfront.ast.types import (
    ArrayType,
    EnumType,
    Type,
    TypeofType,
    as_record,
    is_complete,
    is_scalar,
    pointee_of,
    unqualified,
)
from cfront.basic.messages import Message
from cfront.bpf import helpers
from cfront.bpf import maps as table


class Map:
    """A map's definition, or that of the maps inside another."""

    def __init__(self, decl: VarDecl, record: RecordDecl) -> None:
        self.decl: Final = decl
        self.members: Final = record.body.by_name
        self.state: Final = record.body.warnings
        self.numbers: Final[dict[str, int]] = {}
        self.types: Final[dict[str, Type]] = {}
        self.kind = ""  # from `MAP_TYPES`, if the tables have rules for it

    @property
    def kind_name(self) -> str:
        return "BPF_MAP_TYPE_" + self.kind.upper()

    def size(self, part: str) -> int:
        """Of the key or the value; 0 if it is not given."""
        return (
            size_of(self.types[part]) if part in self.types else self.numbers.get(part + "_size", 0)
        )

    def loc_of(self, *attributes: str) -> int:
        """Of the first of these attributes that is given, or else of the map."""
        given = [self.members[name].loc for name in attributes if name in self.members]
        return given[0] if given else self.decl.loc


def check(survey: Survey) -> None:
    reader, finder = _Reader(survey), FieldFinder()
    by_variable: dict[Entity, Map] = {}
    for decl in survey.variables:
        record = as_record(decl.type)
        if section_of(decl) == ".maps" and record is not None and not record.is_union:
            by_variable[decl.entity] = reader.read(decl, record, False)
        elif section_of(decl) == ".maps":
            survey.warn(decl.warnings, messages.MAP_NOT_A_STRUCT, decl.loc, decl)
    for helper in survey.helper_calls.values():
        used = _map_argument(helper)
        if used is not None and used.entity in by_variable:
            _check_pointers(survey, helper, by_variable[used.entity], finder)
        elif used is not None and used.entity.definition and not section_of(used):
            survey.warn(used.warnings, messages.NOT_A_MAP, used.loc, used)
    values = [each.types["value"] for each in reader.maps if "value" in each.types]
    types = values + [decl.type for decl in survey.variables if decl.entity not in by_variable]
    has_tag_uses = survey.btf_types is not None or "kptr_xchg" in survey.called
    if has_tag_uses or any([finder.has_fields(type) for type in types]):
        from cfront.analysis.kernel import field_rules

        field_rules.check(survey, reader.maps, finder)


class _Reader:
    def __init__(self, survey: Survey) -> None:
        self._survey: Final = survey
        self.maps: Final[list[Map]] = []

    def read(self, decl: VarDecl, record: RecordDecl, is_inner: bool) -> Map:
        found = Map(decl, record)
        self.maps.append(found)
        fields = record.body.fields
        is_understood = all([self._read_attribute(found, field) for field in fields])
        number = found.numbers.get("type", 0)
        if is_understood and not number:
            self._warn(found, messages.MAP_WITHOUT_TYPE, decl.loc, decl)
        elif is_understood and number <= table.LAST_IN_6_12:
            found.kind = table.MAP_TYPES[number]
            self._check_size(found, "key", table.KEY_SIZES.get(found.kind, ()))
            self._check_size(found, "value", table.VALUE_SIZES.get(found.kind, ()))
            self._check_options(found)
        values = found.members.get("values")
        if values is not None and values is not fields[-1]:
            self._warn(found, messages.VALUES_NOT_LAST, values.loc)
        inner = as_record(found.types["values"]) if "values" in found.types else None
        if inner is not None and inner.is_defined and not is_inner:
            self.read(decl, inner, True)
        return found

    def _warn(self, found: Map, message: Message, loc: int, *values: object) -> None:
        self._survey.warn(found.state, message, loc, *values)

    def _read_attribute(self, found: Map, field: FieldDecl) -> bool:
        name, proper = field.name, field.type.proper
        pointee = pointee_of(proper.element if isinstance(proper, ArrayType) else proper)
        array = None if pointee is None else pointee.proper
        if name not in table.ATTRIBUTES:
            hint = suggestion(name, list(table.ATTRIBUTES)) or _longer_attribute(name)
            self._warn(found, messages.UNKNOWN_MAP_ATTRIBUTE, field.loc, field, hint)
            return False
        is_array = isinstance(proper, ArrayType)
        is_type = name in table.TYPE_ATTRIBUTES and not is_array
        if pointee is not None and (
            is_complete(pointee) if is_type else name == "values" and is_array
        ):
            found.types[name] = pointee
        elif name in table.NUMBER_ATTRIBUTES and not is_array and isinstance(array, ArrayType):
            found.numbers[name] = array.count or 0
        elif name != "map_extra" or not isinstance(proper, EnumType):
            form = "__array(values, TYPE)" if name == "values" else f"__uint({name}, NUMBER)"
            form = f"__type({name}, COMPLETE_TYPE)" if name in table.TYPE_ATTRIBUTES else form
            self._warn(found, messages.MAP_ATTRIBUTE_FORM, field.loc, name, form)
            return False
        return True

    def _check_size(self, found: Map, part: str, allowed: tuple[int, ...]) -> None:
        size, stated = found.size(part), found.numbers.get(part + "_size", 0)
        loc, kind = found.loc_of(part, part + "_size"), found.kind_name
        if part == "value" and not stated and found.kind in table.VALUE_TYPE_IS_A_NOTE:
            return
        if stated and stated != size:
            self._warn(found, messages.MAP_SIZES_DIFFER, loc, part, stated, size)
        elif size and allowed == (0,):
            self._warn(found, messages.MAP_TAKES_NO, loc, kind, part)
        elif size and allowed and size not in allowed:
            sizes = " or ".join([str(each) for each in allowed])
            self._warn(found, messages.MAP_SIZE, loc, kind, part, sizes, size)
        elif (found.kind, part) == ("stack_trace", "value") and size % 8:
            self._warn(found, messages.MAP_SIZE, loc, kind, part, "a multiple of 8", size)
        elif (found.kind, part) == ("lpm_trie", "key") and size and not 5 <= size <= 260:
            self._warn(found, messages.MAP_SIZE, loc, kind, part, "5 to 260", size)

    def _check_options(self, found: Map) -> None:
        kind, numbers = found.kind, found.numbers
        for name, is_impossible in (
            (
                "max_entries",
                kind in table.WITHOUT_MAX_ENTRIES and numbers.get("max_entries", 0) > 0,
            ),
            ("map_extra", kind not in table.TAKE_EXTRA and numbers.get("map_extra", 0) > 0),
            ("values", kind not in table.TAKE_VALUES and "values" in found.types),
        ):
            if is_impossible:
                loc = found.loc_of(name)
                self._warn(found, messages.MAP_TAKES_NO, loc, found.kind_name, f"'{name}'")
        loc = found.loc_of("map_flags")
        for bit, name, needed_by, allowed_for in table.FLAGS:
            is_set = numbers.get("map_flags", 0) & bit
            if kind in needed_by and not is_set:
                self._warn(found, messages.MAP_NEEDS_FLAG, loc, found.kind_name, name)
            elif is_set and kind not in needed_by and kind not in allowed_for:
                self._warn(found, messages.MAP_TAKES_NO, loc, found.kind_name, name)
        if 1 < numbers.get("pinning", 0) < 16:  # some loaders give the higher bits a meaning
            self._warn(found, messages.BAD_PINNING, found.loc_of("pinning"), numbers["pinning"])


def _longer_attribute(name: str) -> str:
    """`flags` for `map_flags`, and the like."""
    longer = [each for each in table.ATTRIBUTES if each.endswith("_" + name)]
    return f"; did you mean '{longer[0]}'?" if len(longer) == 1 else ""


def _map_argument(helper: HelperCall) -> VarDecl | None:
    arguments = helper.call.arguments
    if helper.name not in helpers.MAP_ACCESS or not arguments:
        return None
    address = without_casts(arguments[0])
    if not isinstance(address, Unary) or address.operator != "&":
        return None
    name = unwrapped(address.operand)
    return name.decl if isinstance(name, Reference) and isinstance(name.decl, VarDecl) else None


def _check_pointers(survey: Survey, helper: HelperCall, used: Map, finder: FieldFinder) -> None:
    call = helper.call
    for part, argument in zip(helpers.MAP_ACCESS[helper.name], call.arguments[1:], strict=False):
        type = _misfitting_object(argument, used, part)
        if type is not None and (part == "key" or used.kind not in table.TAKE_SOCKETS):
            _report_misfit(survey, helper, start_of(argument), used, part, type)
    user = helper.function.nodes[helper.index - 1]
    if not isinstance(user, Cast) or user.operand is not call or used.kind not in table.HOLD_DATA:
        return
    pointee = pointee_of(user.type)
    if pointee is None:
        return
    if "value" not in used.types:
        for field in finder.fields_of(pointee)[:1]:
            message, loc = messages.VALUE_WITHOUT_TYPE, used.loc_of("value_size")
            survey.warn(used.state, message, loc, field.decl, str(unqualified(pointee)))
    elif user.written is None and _misfits(pointee, used.types["value"]):
        _report_misfit(survey, helper, call.loc, used, "value", pointee)


def _misfitting_object(pointer: Expr, used: Map, part: str) -> Type | None:
    """The type of what the pointer points to, if it cannot be meant for the key or value."""
    pointer = unwrapped(pointer)
    while isinstance(pointer, Cast) and pointer.written is None and pointer.kind != ARRAY_DECAY:
        pointer = unwrapped(pointer.operand)
    type = pointee_of(pointer.type)
    is_whole = False  # the object is known to end where its type does
    if isinstance(pointer, Cast) and pointer.kind == ARRAY_DECAY:
        type, is_whole = pointer.operand.type, _is_variable(pointer.operand)
    elif isinstance(pointer, Unary) and pointer.operator == "&":
        is_whole = _is_variable(pointer.operand)
    if type is None or not is_complete(type):
        return None
    if is_whole and size_of(type) < used.size(part):
        return type
    return type if part in used.types and _misfits(type, used.types[part]) else None


def _is_variable(lvalue: Expr) -> bool:
    return isinstance(unwrapped(lvalue), Reference)


def _misfits(given: Type, wanted: Type) -> bool:
    """Two scalars of different sizes, or two structs of which neither starts with the other.

    A pointer to a scalar or an array may be one into something larger, or a view of bytes.
    """
    if not is_complete(given) or given.proper is wanted.proper:
        return False
    if is_scalar(given) and is_scalar(wanted):
        return size_of(given) != size_of(wanted) and size_of(given) > 1
    ours, theirs = as_record(given), as_record(wanted)
    if ours is None or ours.is_union or isinstance(wanted.proper, ArrayType):
        return False
    if theirs is None:
        return size_of(given) != size_of(wanted) and not _starts_with(ours, wanted)
    if theirs.is_union or _starts_with(ours, wanted) or _starts_with(theirs, given):
        return False
    return size_of(given) != size_of(wanted) and not ours.body.has_flexible_array


def _starts_with(record: RecordDecl, type: Type) -> bool:
    fields = record.body.fields
    if not fields:
        return False
    first = fields[0].type
    inner = as_record(first)
    is_alike = is_scalar(first) and is_scalar(type) and size_of(first) == size_of(type)
    return (
        is_alike or first.proper is type.proper or (inner is not None and _starts_with(inner, type))
    )


def _report_misfit(
    survey: Survey, helper: HelperCall, loc: int, used: Map, part: str, type: Type
) -> None:
    wanted = f"has {used.size(part)} bytes"
    if part in used.types:
        wanted = f"is {_with_size(used.types[part])}"
    values = (part, _with_size(type), used.decl, wanted)
    finding = survey.warn(helper.call.warnings, messages.POINTER_MISFITS, loc, *values)
    finding.add(messages.DEFINED_HERE, used.loc_of(part, part + "_size"), f"the {part}")


def _with_size(type: Type) -> str:
    size, type = size_of(type), unqualified(type)
    while isinstance(type, TypeofType):  # as `__type` writes it
        type = type.inner
    return f"'{type}' ({size} byte{'s' * (size != 1)})"
