"""What Sema can only decide once the whole file is read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast.attributes import ATTRIBUTES
from cfront.ast.declarations import Declaration, TypedefDecl, ValueDecl, VarDecl
from cfront.ast.node import Expr
from cfront.basic.source import NOWHERE
from cfront.sema import declaration_checks, declarations, messages, variables
from cfront.sema.syntax import Declarator, ParsedAttribute, ParsedSpecifiers, Word
from cfront.sema.warnings import unused

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def finish(sema: Sema) -> None:
    for pushed in sema.pragmas.attributes:
        if pushed.opens:
            sema.report(messages.ATTRIBUTE_NEVER_POPPED, pushed.loc)
    for loc, name, target in sema.pragmas.weak_aliases:
        _define_weak_alias(sema, loc, name, target)
    definitions = [decl for decl in sema.unit.symbols if decl.entity.definition is decl]
    for decl in definitions:
        if isinstance(decl, VarDecl) and decl.initializer is None:
            variables.finish_tentative(sema, decl)
        _resolve_alias(sema, decl)
    declaration_checks.check_sections(sema, definitions)
    for name in sema.options.keep_types:
        _keep_type(sema, name)
    for text in list(sema.unit.named_by_tags):
        _resolve_tag(sema, text)
    if sema.diagnostics.error_count == 0:
        for decl in definitions:
            unused.check_global(sema, decl)


def _keep_type(sema: Sema, written: str) -> None:
    """A bare name keeps both the tag and the typedef that have it."""
    keyword, _, name = written.strip().rpartition(" ")
    kept = sema.unit.kept_types
    before = len(kept)
    tag = sema.scopes.lookup_tag(name)
    if tag is not None and tag.is_defined and keyword.strip() in ("", tag.keyword):
        kept.append(tag.type)
    typedef = None if keyword else sema.scopes.lookup_global(name)
    if isinstance(typedef, TypedefDecl):
        kept.append(typedef.named_type)
    if len(kept) == before:
        sema.report(messages.NO_TYPE_TO_KEEP, NOWHERE, written)


def _resolve_tag(sema: Sema, text: str) -> None:
    kind, name = text.split(":")[:2]
    struct = sema.scopes.lookup_tag(name) if kind == "contains" else None
    sema.unit.named_by_tags[text] = struct or sema.scopes.lookup_global(name)


def _resolve_alias(sema: Sema, decl: ValueDecl) -> None:
    alias = decl.attribute("alias")
    if alias is None:
        return
    target = sema.scopes.lookup_global(alias.text)
    if isinstance(target, ValueDecl):
        target.entity.referenced = True


def _define_weak_alias(sema: Sema, loc: int, name: str, target_name: str) -> None:
    """`#pragma weak name = target`, where the target may be declared after the pragma."""
    target = sema.scopes.lookup_global(target_name)
    if not isinstance(target, ValueDecl):
        sema.report(messages.WEAK_NEVER_DECLARED, loc, target_name)
        return
    specifiers = ParsedSpecifiers(loc)
    specifiers.type, specifiers.storage = target.type, "extern"
    for spelling, text in (("weak", None), ("alias", target_name)):
        arguments: list[Expr | Word] = [] if text is None else [Word(loc, text)]
        specifiers.attributes += (ParsedAttribute(ATTRIBUTES[spelling], spelling, loc, arguments),)
    declarator = Declarator(loc)
    declarator.name = name
    sema.unit.items.append(
        Declaration(specifiers, [declarations.declare(sema, specifiers, declarator)])
    )
