"""Lets the source define again, identically, a type from the kernel's BTF, or any tag in C23."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.compatibility import same
from cfront.ast.declarations import EnumDecl, EnumeratorDecl, RecordDecl, TagDecl, TypedefDecl
from cfront.ast.layout import size_of
from cfront.ast.node import Decl

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def may_repeat(sema: Sema, earlier: TagDecl) -> bool:
    if sema.options.standard >= 2023 and not earlier.being_defined:
        return True
    return sema.scopes.lazy.accepts_repeat(earlier)


def repeats_typedef(sema: Sema, decl: TypedefDecl, earlier: Decl) -> bool:
    if not isinstance(earlier, TypedefDecl) or not sema.scopes.lazy.accepts_repeat(earlier):
        return False
    # For BPF, the system's uapi headers take `long` to be 32 bits wide and pick `int` in its place.
    ours, theirs = types.as_integer(decl.type), types.as_integer(earlier.type)
    in_system = sema.sources.in_system_header
    if ours is not None and theirs is not None and in_system(decl.loc) and in_system(earlier.loc):
        return ours.signed == theirs.signed
    return _same_shape(decl.type, earlier.type)


def repeats_enumerator(sema: Sema, decl: EnumeratorDecl, earlier: Decl) -> bool:
    if not isinstance(earlier, EnumeratorDecl) or earlier.value != decl.value:
        return False
    if (
        sema.options.standard >= 2023
        and earlier.parent is not decl.parent
        and decl.parent.name
        and decl.parent.name == earlier.parent.name
    ):
        return True
    return sema.scopes.lazy.accepts_repeat(earlier)


def same_definition(left: TagDecl, right: TagDecl) -> bool:
    if isinstance(left, EnumDecl) or isinstance(right, EnumDecl):
        # Their enumerators have been compared one by one.
        return left.keyword == right.keyword and size_of(left.type) == size_of(right.type)
    assert isinstance(left, RecordDecl) and isinstance(right, RecordDecl)
    ours, theirs = _members(left, 0), _members(right, 0)
    if left.keyword != right.keyword or left.body.size != right.body.size:
        return False
    return ours.keys() == theirs.keys() and all(
        (offset, width) == theirs[name][:2] and _same_shape(type, theirs[name][2])
        for name, (offset, width, type) in ours.items()
    )


def _members(record: RecordDecl, start: int) -> dict[str, tuple[int, int, types.Type]]:
    """Each named member's bit offset, bit-field width and type; BTF has no unnamed bit-fields."""
    found: dict[str, tuple[int, int, types.Type]] = {}
    for field in record.body.fields:
        inner = types.as_record(field.type)
        if field.name:
            found[field.name] = (start + field.bit_offset, field.bit_width, field.type)
        elif inner is not None:
            found.update(_members(inner, start + field.bit_offset))
    return found


def _same_shape(left: types.Type, right: types.Type) -> bool:
    first, second = left.proper, right.proper
    if isinstance(first, types.ArrayType) and isinstance(second, types.ArrayType):
        # BTF writes `[]` as `[0]`.
        counts_agree = (first.count or 0) == (second.count or 0)
        return counts_agree and _same_shape(first.element, second.element)
    tagged = (types.RecordType, types.EnumType)
    if isinstance(first, tagged) and isinstance(second, tagged) and not first.decl.name:
        return not second.decl.name and same_definition(first.decl, second.decl)
    return same(left, right)
