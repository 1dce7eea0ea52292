"""Works out which records and typedefs an object's BTF may define.

BTF starts from functions, globals and relocations, and follows every type, except that a named
record behind a member's pointer stays a forward declaration. Where the optimiser or the order of
types has the last word, this errs towards defining.
"""

from __future__ import annotations

from typing import Final

from cfront.analysis.plan import Definition, Plan
from cfront.ast import builtins
from cfront.ast.declarations import RecordDecl, ValueDecl
from cfront.ast.expressions import LOAD, Cast, Member
from cfront.ast.node import Node, descendants
from cfront.ast.types import (
    ArrayType,
    AtomicType,
    FunctionType,
    PointerType,
    RecordType,
    Sugar,
    Type,
    TypedefType,
    as_record,
    pointee_of,
)

_AS_ROOT: Final = 0
_AS_MEMBER: Final = 1
_AS_POINTEE: Final = 2  # of a member


class BtfTypes:
    def __init__(self, plan: Plan) -> None:
        self.records: Final[dict[RecordDecl, None]] = {}  # those that have their members there
        self.typedefs: Final[set[Type]] = set()
        self._roots: Final[set[Type]] = set()
        self._behind_sugar: Final[set[RecordDecl]] = set()
        roots = list(plan.unit.kept_types)
        for decl in described_symbols(plan):
            roots.append(decl.entity.latest.type)
            section = decl.entity.latest.attribute("section")
            if section is not None and section.text.startswith(".maps"):
                roots += _map_members(decl.type)
        for definition in plan.definitions:
            roots += _relocated_types(definition)
        self._follow([(root, _AS_ROOT) for root in reversed(roots)])

    def add(self, root: Type) -> None:
        self._follow([(root, _AS_ROOT)])

    def _follow(self, pending: list[tuple[Type, int]]) -> None:
        while pending:
            type, use = pending.pop()
            if use == _AS_POINTEE and self._is_met_again(type):
                use = _AS_ROOT
            if type in self._roots:
                continue
            if use == _AS_ROOT:
                self._roots.add(type)
            while isinstance(type, Sugar):
                if isinstance(type, TypedefType):
                    self.typedefs.add(type)
                type = type.inner
            if isinstance(type, PointerType):
                pending.append((type.pointee, _AS_ROOT if use == _AS_ROOT else _AS_POINTEE))
            elif isinstance(type, ArrayType):
                pending.append((type.element, _AS_ROOT))
            elif isinstance(type, AtomicType):
                pending.append((type.value, use))
            elif isinstance(type, FunctionType):
                pending += [(part, _AS_ROOT) for part in [type.result, *type.parameters]]
            elif isinstance(type, RecordType) and not (use == _AS_POINTEE and type.decl.name):
                record = type.decl
                if record.is_defined and record not in self.records:
                    self.records[record] = None
                    pending += [(field.type, _AS_MEMBER) for field in record.body.fields]

    def _is_met_again(self, pointee: Type) -> bool:
        """As in clang, a second `const struct x *` member defines `x`; `struct x *` never does."""
        record = as_record(pointee)
        if record is None or pointee is record.type:
            return False
        is_known = record in self._behind_sugar
        self._behind_sugar.add(record)
        return is_known


def described_symbols(plan: Plan) -> list[ValueDecl]:
    """The functions and variables that BTF may describe: static locals and externs too."""
    found: list[ValueDecl] = []
    for definition in plan.definitions:
        found += [local for local in definition.locals if local.has_static_storage]
        if not definition.decl.has("alias"):
            found.append(definition.decl)
    return [decl for decl in found if not decl.entity.latest.has("nodebug")] + plan.externs


def _map_members(whole: Type) -> list[Type]:
    """In a map definition, and in those nested in it, BTF defines what members point to."""
    found: list[Type] = []
    seen: set[RecordDecl] = set()
    pending = [whole]
    while pending:
        proper = pending.pop().proper
        if isinstance(proper, PointerType):
            pending.append(proper.pointee)
        elif isinstance(proper, ArrayType):
            pending.append(proper.element)
        elif isinstance(proper, RecordType) and proper.decl.is_defined and proper.decl not in seen:
            seen.add(proper.decl)
            members = [field.type for field in proper.decl.body.fields]
            found += members
            pending += [type for type in members if pointee_of(type) is None]
    return found


def _relocated_types(definition: Definition) -> list[Type]:
    found: list[Type] = []
    in_regions: set[Node] = set()
    for call in definition.builtins:
        family = call.builtin.family
        if family in (builtins.ACCESS_INDEX, builtins.FIELD_INFO) and call not in in_regions:
            in_regions.update(descendants(call))
        elif family in (builtins.TYPE_ID, builtins.TYPE_INFO, builtins.ENUM_VALUE):
            found.append(call.arguments[0].type)
    for node in definition.nodes:
        if isinstance(node, Member):
            if node.field.parent.is_relocatable or node in in_regions:
                found.append(node.base.type)
        elif isinstance(node, Cast) and node.kind == LOAD:
            record = as_record(node.type)
            if record is not None and record.is_relocatable:
                found.append(node.type)
    return found
