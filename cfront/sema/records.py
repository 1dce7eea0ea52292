"""The members of structs and unions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import EnumDecl, FieldDecl, RecordBody, RecordDecl, TagDecl
from cfront.ast.layout import lay_out
from cfront.ast.node import Expr
from cfront.basic import limits
from cfront.sema import attributes, declarators, messages, tags
from cfront.sema.expr import constants, conversions
from cfront.sema.syntax import Attributes, Declarator, ParsedSpecifiers

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def open_body(sema: Sema, record: RecordDecl) -> None:
    record.own_body = RecordBody()
    record.own_body.max_field_alignment = sema.pragmas.pack
    sema.record = record


def add_member(
    sema: Sema,
    record: RecordDecl,
    specifiers: ParsedSpecifiers,
    declarator: Declarator,
    width: Expr | None,
) -> FieldDecl:
    loc, name = declarator.loc, declarator.name
    type = _member_type(sema, declarators.declared_type(sema, specifiers, declarator), name, loc)
    field = _append(record, loc, name, type)
    attributes.apply_declared(sema, field, specifiers, declarator)
    if width is not None:
        field.width = width
        _set_width(sema, field, width)
    if name:
        earlier = record.body.by_name.setdefault(name, field)
        if earlier is not field:
            sema.report(messages.DUPLICATE_MEMBER, loc, name)
            sema.report(messages.PREVIOUS_DECLARATION, earlier.loc)
    return field


def add_unnamed_member(
    sema: Sema, record: RecordDecl, specifiers: ParsedSpecifiers
) -> FieldDecl | None:
    """A struct or union with no declarator, whose members become the outer record's."""
    tag = specifiers.tag
    inner = types.as_record(specifiers.type)
    # Recent kernels embed tagged structs this way, so BPF needs no -fms-extensions for it.
    may_have_name = sema.options.ms_extensions or sema.target.is_bpf
    if inner is None or not inner.is_defined or not (may_have_name or (tag and not tag.name)):
        if not types.is_error(specifiers.type) and not isinstance(tag, EnumDecl):
            sema.report(messages.DECLARES_NOTHING, specifiers.loc)
        return None
    loc = inner.loc if specifiers.defines_tag else specifiers.loc
    type = inner.type if specifiers.defines_tag and not inner.name else specifiers.type
    field = _append(record, loc, "", type)
    if specifiers.attributes or specifiers.alignments:
        attributes.apply_declared(sema, field, specifiers, Declarator(loc))
    by_name = record.body.by_name
    for name, member in inner.body.by_name.items():
        if name in by_name:
            sema.report(messages.ANONYMOUS_MEMBER_CLASH, member.loc, inner.keyword, name)
            sema.report(messages.PREVIOUS_DECLARATION, by_name[name].loc)
        else:
            by_name[name] = member
    return field


def close_body(sema: Sema, record: RecordDecl, trailing: Attributes) -> TagDecl:
    sema.record = record.enclosing
    attributes.apply(sema, record, trailing)
    body = record.body
    for field in body.fields:
        _take_in(sema, record, field)
    if body.nested:
        _spread(sema, record, "preserve_access_index")
    if body.depth > limits.NESTING:
        sema.report(messages.TYPE_TOO_DEEP, record.loc, limits.NESTING)
    lay_out(record)
    body.warnings = sema.diagnostics.state
    if body.size > limits.TYPE_BYTES:
        sema.report(messages.RECORD_TOO_LARGE, record.loc, record, limits.TYPE_BYTES + 1)
    return tags.close_definition(sema, record)


def _append(record: RecordDecl, loc: int, name: str, type: types.Type) -> FieldDecl:
    fields = record.body.fields
    field = FieldDecl(loc, name, type, record, len(fields))
    fields.append(field)
    return field


def _member_type(sema: Sema, type: types.Type, name: str, loc: int) -> types.Type:
    proper = type.proper
    if isinstance(proper, types.IntType) and not type.qualifiers:
        return type
    if isinstance(proper, types.FunctionType):
        sema.report(messages.FUNCTION_FIELD, loc, name)
    elif type.address_space:
        sema.report(messages.AUTOMATIC_IN_ADDRESS_SPACE, loc, "field may not be")
    elif types.is_variably_modified(type):
        folded = declarators.folded_to_constant_size(sema, type, loc)
        if folded is not None:
            return folded
        sema.report(messages.VARIABLE_FIELD, loc)
    elif isinstance(proper, types.ArrayType) or conversions.require_complete(
        sema, type, loc, messages.INCOMPLETE_FIELD
    ):
        return type
    return types.ERROR


def _set_width(sema: Sema, field: FieldDecl, width: Expr) -> None:
    what = f"bit-field '{field.name}'" if field.name else "anonymous bit-field"
    integer = types.as_integer(field.type)
    bits = constants.integer_constant(sema, width)
    if bits is None or types.is_error(field.type):
        return
    if integer is None:
        sema.report(messages.BIT_FIELD_TYPE, field.loc, what, field.type)
    elif bits < 0:
        sema.report(messages.BIT_FIELD_NEGATIVE, field.loc, what, bits)
    elif bits == 0 and field.name:
        sema.report(messages.BIT_FIELD_ZERO, field.loc, field.name)
    elif bits > integer.bits:
        plural = "" if integer.bits == 1 else "s"
        sema.report(messages.BIT_FIELD_TOO_WIDE, field.loc, what, bits, integer.bits, plural)
    else:
        field.bit_width = bits


def _take_in(sema: Sema, record: RecordDecl, field: FieldDecl) -> None:
    """Notes what the member's type means for the whole record."""
    body = record.body
    is_last = record.is_union or field.index == len(body.fields) - 1
    proper = field.type.proper
    if field.type.qualifiers & types.CONST:
        body.has_const_member = True
    element, levels = proper, 1
    while isinstance(element, types.ArrayType):
        element, levels = element.element.proper, levels + 1
    if isinstance(element, types.RecordType):
        body.depth = max(body.depth, levels + element.decl.body.depth)
        body.has_const_member = body.has_const_member or element.decl.body.has_const_member
    if isinstance(proper, types.ArrayType) and proper.count is None:
        body.has_flexible_array = True
        if not is_last:
            sema.report(messages.FLEXIBLE_NOT_LAST, field.loc, field.name, field.type, "struct")
            sema.report(messages.NEXT_FIELD, body.fields[field.index + 1].loc)
    elif isinstance(proper, types.RecordType) and proper.decl.body.has_flexible_array:
        body.has_flexible_array = True
        if not is_last:
            sema.report(messages.VARIABLE_SIZED_NOT_LAST, field.loc, field.name, field.type)


def _spread(sema: Sema, record: RecordDecl, name: str) -> None:
    """Gives the record's attribute to the records declared inside it."""
    attribute = record.attribute(name)
    if attribute is None or record.own_body is None:
        return
    for inner in record.own_body.nested:
        if not inner.has(name):
            attributes.add(inner, attribute)
            sema.scopes.note_other_effect()
            _spread(sema, inner, name)
