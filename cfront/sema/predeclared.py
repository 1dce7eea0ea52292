"""The type names that exist before any source is read."""

from __future__ import annotations

from cfront.ast import types
from cfront.ast.declarations import FieldDecl, RecordBody, RecordDecl, TypedefDecl
from cfront.ast.layout import lay_out
from cfront.ast.node import Decl
from cfront.basic.source import NOWHERE
from cfront.basic.target import Target


def va_list_type(target: Target) -> types.Type:
    underlying: types.Type = types.VOID_POINTER
    if not target.is_bpf:
        underlying = types.ArrayType(_system_v_va_list().type, 1)
    return TypedefDecl(NOWHERE, "__builtin_va_list", underlying).named_type


def predeclared_names(va_list: types.Type) -> dict[str, Decl]:
    assert isinstance(va_list, types.TypedefType)
    typedefs = [
        va_list.decl,
        TypedefDecl(NOWHERE, "__int128_t", types.INT128),
        TypedefDecl(NOWHERE, "__uint128_t", types.UNSIGNED_INT128),
    ]
    return {decl.name: decl for decl in typedefs}


def _system_v_va_list() -> RecordDecl:
    record = RecordDecl(NOWHERE, "struct", "__va_list_tag")
    body = record.own_body = RecordBody()
    members: list[tuple[str, types.Type]] = [
        ("gp_offset", types.UNSIGNED_INT),
        ("fp_offset", types.UNSIGNED_INT),
        ("overflow_arg_area", types.VOID_POINTER),
        ("reg_save_area", types.VOID_POINTER),
    ]
    for index, (name, type) in enumerate(members):
        body.by_name[name] = FieldDecl(NOWHERE, name, type, record, index)
    body.fields.extend(body.by_name.values())
    record.is_defined = True
    lay_out(record)
    return record
