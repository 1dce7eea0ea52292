"""Finds, declares and opens struct, union and enum tags."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast.declarations import EnumDecl, RecordDecl, TagDecl
from cfront.sema import attributes, messages, repeats
from cfront.sema.syntax import Attributes

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def mention(
    sema: Sema, loc: int, keyword: str, name: str, written: Attributes, stands_alone: bool
) -> TagDecl:
    """A tag with no body. `struct s;` on its own declares it anew in the current scope."""
    scopes = sema.scopes
    tag = scopes.lookup_tag_here(name) if stands_alone else scopes.lookup_tag(name)
    if tag is None:
        tag = _declare(sema, loc, keyword, name)
        attributes.apply_pushed(sema, tag)
    elif not _keyword_matches(sema, tag, keyword, loc):
        tag = _new(sema, loc, keyword, name)
        tag.invalid = True
    if written and not _has_body(tag):
        attributes.apply(sema, tag, written)
        scopes.note_shaped(tag)
    elif written:  # too late to change the type, but one meant for the variable must not be lost
        attributes.report_misplaced(sema, tag, written)
    return tag


def open_definition(sema: Sema, loc: int, keyword: str, name: str, written: Attributes) -> TagDecl:
    tag = sema.scopes.lookup_tag_here(name) if name else None
    if tag is None:
        tag = _declare(sema, loc, keyword, name)
    elif not _keyword_matches(sema, tag, keyword, loc):
        tag = _new(sema, loc, keyword, name)
        tag.invalid = True
    elif _has_body(tag):
        earlier = tag
        tag = _new(sema, loc, keyword, name)
        if not repeats.may_repeat(sema, earlier):
            _report_redefinition(sema, tag, earlier)
    tag.loc = loc
    tag.is_defined = False
    tag.being_defined = True
    tag.enclosing = sema.record
    sema.scopes.note_shaped(tag)
    attributes.apply(sema, tag, written)
    attributes.apply_pushed(sema, tag)
    return tag


def close_definition(sema: Sema, tag: TagDecl) -> TagDecl:
    """Gives the tag that the name stands for: the earlier one, if this only repeated it."""
    tag.being_defined = False
    tag.is_defined = True
    earlier = sema.scopes.current.tags.get(tag.name)
    if earlier is None or earlier is tag or tag.invalid:
        return tag
    if not repeats.same_definition(tag, earlier):
        _report_redefinition(sema, tag, earlier)
    return earlier


def _has_body(tag: TagDecl) -> bool:
    if isinstance(tag, RecordDecl):
        tag.load()
        return tag.own_body is not None
    return tag.is_defined or tag.being_defined


def _report_redefinition(sema: Sema, tag: TagDecl, earlier: TagDecl) -> None:
    tag.invalid = True
    message = messages.NESTED_REDEFINITION if earlier.being_defined else messages.REDEFINITION
    sema.report(message, tag.loc, tag.name)
    sema.report(messages.PREVIOUS_DEFINITION, earlier.loc)


def _keyword_matches(sema: Sema, tag: TagDecl, keyword: str, loc: int) -> bool:
    if tag.keyword == keyword:
        return True
    if isinstance(tag, RecordDecl):
        tag.load()
    sema.report(messages.WRONG_TAG, loc, tag.name)
    sema.report(messages.PREVIOUS_USE, tag.loc)
    return False


def _new(sema: Sema, loc: int, keyword: str, name: str) -> TagDecl:
    tag = EnumDecl(loc, name) if keyword == "enum" else RecordDecl(loc, keyword, name)
    tag.function = None if sema.function is None else sema.function.decl
    return tag


def _declare(sema: Sema, loc: int, keyword: str, name: str) -> TagDecl:
    tag = _new(sema, loc, keyword, name)
    if name:
        sema.scopes.declare_tag(tag)
        if sema.scopes.current.is_prototype:
            sema.report(messages.TAG_IN_PROTOTYPE, loc, tag)
    if sema.record is not None and isinstance(tag, RecordDecl):
        body = sema.record.body
        body.nested = (*body.nested, tag)
    return tag
