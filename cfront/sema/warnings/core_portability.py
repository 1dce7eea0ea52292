"""`-Wcore-portability`: constants that freeze the local layout of a relocatable type."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import builtins
from cfront.ast.declarations import EnumeratorDecl, TagDecl, TypeName, ValueDecl
from cfront.ast.expression_text import designator_text
from cfront.ast.expressions import (
    BuiltinCall,
    Member,
    OffsetOf,
    Reference,
    Subscript,
    TypeQuery,
    as_written,
)
from cfront.ast.facts import Frozen
from cfront.ast.layout import size_of
from cfront.ast.node import Expr, Node
from cfront.ast.types import Type, as_record, base_element
from cfront.basic.source import EXPANSION_SHIFT
from cfront.sema.expr import messages

if TYPE_CHECKING:
    from cfront.sema.context import Sema

_QUERIES: Final = (builtins.FIELD_INFO, builtins.TYPE_ID, builtins.TYPE_INFO, builtins.ENUM_VALUE)
# The root of an enumerator that can be looked up on a target, but that no macro can relocate.
_UNNAMED_ENUM: Final = "enum"
_RELOCATING_MACROS: Final = ("bpf_core_", "BPF_CORE_")


def frozen_constants(sema: Sema, decl: ValueDecl) -> list[tuple[int, Frozen]]:
    found: list[tuple[int, Frozen]] = []
    indices: set[Expr] = set()  # of arrays in relocatable records
    pending: list[Node] = [decl]
    while pending:
        node = pending.pop()
        if isinstance(node, Subscript) and _relocated_member(node.base) is not None:
            indices.add(as_written(node.index))
        if isinstance(node, Expr):
            facts = _frozen(node, node in indices)
            if facts is not None and not _in_relocating_macro(sema, node.loc):
                found.append((node.loc, Frozen(sema.sources.position(node.loc), *facts)))
        asks_loader = isinstance(node, BuiltinCall) and node.builtin.family in _QUERIES
        if not asks_loader and not isinstance(node, (TypeQuery, TypeName, TagDecl)):
            pending.extend(reversed(node.children()))
    return found


def _frozen(expr: Expr, is_index: bool) -> tuple[str, str, str, int] | None:
    """The kind, root, member and value of a `Frozen` record."""
    if isinstance(expr, Reference) and isinstance(expr.decl, EnumeratorDecl):
        enum = expr.decl.parent
        if enum.in_relocatable_region or is_index:
            return "enumerator", _name(enum) or _UNNAMED_ENUM, expr.decl.name, expr.decl.value
    elif isinstance(expr, OffsetOf):
        root = _relocatable(expr.record.type)
        if root:
            return "offsetof", root, designator_text(expr.path).removeprefix("."), expr.fixed
    elif isinstance(expr, TypeQuery) and expr.operator == "sizeof" and expr.value is not None:
        return _frozen_size(expr.operand, expr.value)
    return None


def _frozen_size(operand: Expr | TypeName, size: int) -> tuple[str, str, str, int] | None:
    member = None if isinstance(operand, TypeName) else _relocated_member(operand)
    if member is not None:
        return "sizeof", _name(member.field.parent), member.field.name, size
    root = _relocatable(operand.type)
    return ("sizeof", root, "", size_of(base_element(operand.type))) if root else None


def _relocated_member(expr: Expr) -> Member | None:
    member = as_written(expr)
    return member if isinstance(member, Member) and _relocatable(member.field.parent.type) else None


def _relocatable(type: Type) -> str:
    """The name of a relocatable record, or of an array's; empty for any other type."""
    record = as_record(base_element(type))
    return _name(record) if record and record.is_defined and record.is_relocatable else ""


def _name(tag: TagDecl) -> str:
    return f"{tag.keyword} {tag.name}" if tag.name else tag.typedef_name


def _in_relocating_macro(sema: Sema, loc: int) -> bool:
    sources = sema.sources
    while loc >> EXPANSION_SHIFT:
        if sources.expansion_names[loc >> EXPANSION_SHIFT].startswith(_RELOCATING_MACROS):
            return True
        loc = sources.expansion_sites[loc >> EXPANSION_SHIFT]
    return False


def warn_frozen(sema: Sema, decl: ValueDecl) -> None:
    if sema.target.is_bpf and sema.diagnostics.enabled(messages.FROZEN_LAYOUT):
        for loc, frozen in frozen_constants(sema, decl):
            if frozen.root != _UNNAMED_ENUM:
                subject, fix = _advice(frozen.kind, frozen.root, frozen.member)
                sema.report(messages.FROZEN_LAYOUT, loc, subject, frozen.value, fix)


def _advice(kind: str, root: str, member: str) -> tuple[str, str]:
    if kind == "enumerator":
        return f"the value of '{member}'", f"bpf_core_enum_value({root}, {member})"
    if kind == "offsetof":
        return f"the offset of '{member}' in '{root}'", f"bpf_core_field_offset({root}, {member})"
    if member:
        return f"the size of '{member}' in '{root}'", f"bpf_core_field_size({root}, {member})"
    return f"the size of '{root}'", f"bpf_core_type_size({root})"
