"""Joins a declaration of a variable, function or typedef to the earlier ones of that name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.compatibility import compatible, composite, same
from cfront.ast.declarations import FunctionDecl, TypedefDecl, ValueDecl, VarDecl
from cfront.ast.node import Decl
from cfront.basic.messages import Message
from cfront.sema import attributes, messages

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def earlier_declaration(sema: Sema, name: str, has_linkage: bool) -> Decl | None:
    """What a new declaration in the current scope must agree with."""
    scopes = sema.scopes
    earlier = scopes.lookup_here(name)
    if earlier is None and has_linkage:
        outer = scopes.lookup_global(name)
        return outer if isinstance(outer, ValueDecl) else scopes.lookup_local_extern(name)
    return earlier


def merge_typedef(sema: Sema, decl: TypedefDecl, earlier: Decl) -> None:
    if not isinstance(earlier, TypedefDecl):
        _clash(sema, decl, earlier, messages.REDEFINED_AS_OTHER_KIND, decl.name)
    elif not same(decl.type, earlier.type):
        _clash(sema, decl, earlier, messages.TYPEDEF_REDEFINED, decl.type, earlier.type)
    else:
        attributes.inherit(sema, decl, earlier)


def merge_variable(sema: Sema, decl: VarDecl, earlier: Decl) -> None:
    storage = decl.specifiers.storage
    if not isinstance(earlier, VarDecl):
        _clash(sema, decl, earlier, messages.REDEFINED_AS_OTHER_KIND, decl.name)
        return
    latest = earlier.entity.latest
    if not compatible(decl.type, latest.type):
        what = "redeclaration" if storage == "extern" else "redefinition"
        message = messages.REDEFINED_WITH_OTHER_TYPE
        _clash(sema, decl, latest, message, what, decl.name, decl.type, latest.type)
    elif not earlier.entity.linkage and not decl.entity.linkage:
        _clash(sema, decl, earlier, messages.REDEFINITION, decl.name)
    elif not earlier.entity.linkage:
        _clash(sema, decl, earlier, messages.LINKAGE_CHANGED, "extern", decl.name, "non-extern")
    elif not decl.entity.linkage:
        _clash(sema, decl, earlier, messages.LINKAGE_CHANGED, "non-extern", decl.name, "extern")
    elif not storage and latest.entity.linkage == "internal" and not latest.has("internal_linkage"):
        _clash(sema, decl, earlier, messages.LINKAGE_CHANGED, "non-static", decl.name, "static")
    else:
        _join(sema, decl, latest)


def merge_function(sema: Sema, decl: FunctionDecl, earlier: Decl) -> None:
    if not isinstance(earlier, FunctionDecl):
        _clash(sema, decl, earlier, messages.REDEFINED_AS_OTHER_KIND, decl.name)
        return
    latest = earlier.entity.latest
    assert isinstance(latest, FunctionDecl)
    if not compatible(decl.type, latest.type) and not _completes_prototype(decl, latest):
        _clash(sema, decl, latest, messages.CONFLICTING_TYPES, decl.name)
        return
    decl.is_inline = decl.is_inline or latest.is_inline
    for parameter, before in zip(decl.parameters, latest.parameters, strict=False):
        if before.attributes:
            attributes.inherit(sema, parameter, before)
    _join(sema, decl, latest)


def _completes_prototype(decl: FunctionDecl, earlier: FunctionDecl) -> bool:
    """GNU C lets a K&R definition follow a prototype that has its parameters' unpromoted types."""
    written = types.FunctionType(decl.signature.result, [each.type for each in decl.parameters])
    if decl.old_style is None or not compatible(written, earlier.type):
        return False
    decl.type = earlier.type
    return True


def _join(sema: Sema, decl: ValueDecl, latest: ValueDecl) -> None:
    entity = latest.entity
    if decl.specifiers.storage == "static" and entity.linkage != "internal":
        _clash(sema, decl, latest, messages.LINKAGE_CHANGED, "static", decl.name, "non-static")
        return
    internal = decl.attribute("internal_linkage")
    if internal is not None and not latest.has(internal.name):
        sema.report(messages.INTERNAL_LINKAGE_LATE, internal.loc)
        sema.report(messages.PREVIOUS_DECLARATION, latest.loc)
    if decl.asm_label and latest.asm_label and decl.asm_label != latest.asm_label:
        sema.report(messages.CONFLICTING_ASM_LABEL, decl.loc)
        sema.report(messages.PREVIOUS_DECLARATION, latest.loc)
    decl.asm_label = decl.asm_label or latest.asm_label
    if isinstance(decl, VarDecl) and same(decl.type, latest.type):
        decl.type = latest.type
    else:
        decl.type = composite(decl.type, latest.type)
    decl.previous = latest
    decl.entity = entity
    entity.latest = decl
    if entity.definition is not None and _is_whole_definition(entity.definition):
        _drop_late_attributes(sema, decl, entity.definition)
    attributes.inherit(sema, decl, latest)


def _is_whole_definition(decl: ValueDecl) -> bool:
    return not isinstance(decl, VarDecl) or decl.initializer is not None


def _drop_late_attributes(sema: Sema, decl: ValueDecl, definition: ValueDecl) -> None:
    kept = []
    for attribute in decl.attributes:
        if definition.has(attribute.name) or attribute.name in ("used", "retain", "noreturn"):
            kept.append(attribute)
        elif attribute.name != "alias":
            sema.report(messages.ATTRIBUTE_AFTER_DEFINITION, attribute.loc)
            sema.report(messages.PREVIOUS_DEFINITION, definition.loc)
    decl.own_attributes = tuple(kept)


def _clash(sema: Sema, decl: Decl, earlier: Decl, message: Message, *values: object) -> None:
    decl.invalid = True
    if earlier.invalid:
        return
    sema.report(message, decl.loc, *values)
    if isinstance(earlier, FunctionDecl) and earlier.is_implicit:
        sema.report(messages.PREVIOUS_IMPLICIT_DECLARATION, earlier.loc)
    elif (
        isinstance(earlier, ValueDecl)
        and message is not messages.REDEFINED_AS_OTHER_KIND
        and earlier.entity.linkage
        and earlier.entity.definition is not earlier
    ):
        sema.report(messages.PREVIOUS_DECLARATION, earlier.loc)
    else:
        sema.report(messages.PREVIOUS_DEFINITION, earlier.loc)
