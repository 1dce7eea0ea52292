"""Lists a unit's tags, and the BTF of each pointer that has any."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from cfront.ast import declarations as decls
from cfront.ast import types
from cfront.ast.expression_text import string_literal
from cfront.ast.node import Decl, Node
from cfront.ast.outline import written_children
from cfront.ast.type_names import spell
from cfront.basic.source import Position, Sources
from cfront.bpf.tags import find

_QUALIFIER_KINDS = {types.CONST: "CONST", types.VOLATILE: "VOLATILE", types.RESTRICT: "RESTRICT"}


class Tag(NamedTuple):
    """`kind` is "decl" or "type". `declaration` is where the first declaration with it stands.

    `owner` is a name such as `limit`, `struct event.pid`, `handle(ctx)` or `handle.local`.
    """

    kind: str
    text: str
    owner: str
    owner_kind: str
    location: Position
    declaration: Position

    @property
    def meaning(self) -> str:
        """What the kernel or libbpf makes of it, in a few words; empty for free text."""
        known = find(f"btf_{self.kind}_tag", self.text)
        return "" if known is None else known.meaning

    def __repr__(self) -> str:
        return f"<Tag {self.kind} {self.text!r} on {self.owner} at {self.location}>"


class TaggedPointer(NamedTuple):
    """`chain` has the BTF types from the owner's own down to the one behind all pointers."""

    owner: str
    type: str
    chain: list[str]
    location: Position


class _Site(NamedTuple):
    """A declaration or a type name. All declarations of one thing have the same `key`."""

    node: Decl | decls.TypeName
    owner: str
    kind: str
    key: object

    @property
    def type(self) -> types.Type:
        """A function's parameters are sites of their own."""
        node = self.node
        return node.signature.result if isinstance(node, decls.FunctionDecl) else node.type


def tags_of(unit: decls.TranslationUnit, sources: Sources) -> list[Tag]:
    """In source order. What redeclarations repeat is listed once."""
    found: dict[object, Tag] = {}
    for site in _sites(unit):
        node = site.node
        written = [
            ("type", tagged.tag, tagged.loc, path) for tagged, path in _written_tags(site.type, ())
        ]
        for attribute in node.attributes if isinstance(node, Decl) else ():
            if attribute.name == "btf_decl_tag":
                written.append(("decl", attribute.text, attribute.loc, ()))
        for kind, text, loc, path in written:
            places = sources.position(loc), sources.position(node.loc)
            tag = Tag(kind, text, site.owner, site.kind, *places)
            # A parameter goes by its last name: a prototype may give it none.
            first = found.get((site.key, kind, text, path), tag)
            found[site.key, kind, text, path] = first._replace(owner=site.owner)
    return list(found.values())


def tagged_pointers(unit: decls.TranslationUnit, sources: Sources) -> list[TaggedPointer]:
    found: dict[object, TaggedPointer] = {}
    for site in _sites(unit):
        if isinstance(site.node, Decl):
            chain = _btf_chain(site.type)
            if any(link.startswith("TYPE_TAG") for link in chain):
                place = sources.position(site.node.loc)
                found[site.key] = TaggedPointer(site.owner, spell(site.type), chain, place)
    return list(found.values())


def _sites(unit: decls.TranslationUnit) -> Iterator[_Site]:
    pending: list[tuple[Node, _Site | None]] = [(unit, None)]
    while pending:
        node, site = pending.pop()
        if isinstance(node, (Decl, decls.TypeName)):
            site = _site(node, site)
            yield site
        pending += [(child, site) for child in reversed(written_children(node))]


def _site(node: Decl | decls.TypeName, outer: _Site | None) -> _Site:
    outer_name = "" if outer is None else outer.owner
    if isinstance(node, decls.TypeName):
        return _Site(node, outer_name, "expression", node)
    if isinstance(node, decls.TagDecl):
        return _Site(node, _tag_name(node, outer), node.keyword, node.type)
    if outer is not None and isinstance(outer.node, decls.FunctionDecl):
        parameters = outer.node.parameters
        if isinstance(node, decls.VarDecl) and node in parameters:
            index = parameters.index(node)
            name = f"{outer_name}({node.name or f'#{index + 1}'})"
            return _Site(node, name, "parameter", (outer.key, index))
    name = f"{outer_name}.{node.name or '(unnamed)'}" if outer_name else node.name
    if isinstance(node, decls.ValueDecl):
        kind = "function" if isinstance(node, decls.FunctionDecl) else "variable"
        return _Site(node, node.name if node.entity.linkage else name, kind, node.entity)
    if isinstance(node, decls.TypedefDecl):
        return _Site(node, name, "typedef", node if outer else name)
    return _Site(node, name, "member", node)


def _tag_name(tag: decls.TagDecl, outer: _Site | None) -> str:
    if tag.name or outer is None or not isinstance(outer.node, decls.RecordDecl):
        return tag.typedef_name or spell(tag.type)
    for field in outer.node.body.fields:
        if field.name and _innermost(field.type) is tag.type:
            return f"{outer.owner}.{field.name}"
    return outer.owner


def _innermost(type: types.Type) -> types.Type:
    while parts := _parts(type.proper):
        type = parts[0]
    return type.proper


def _parts(type: types.Type) -> list[types.Type]:
    if isinstance(type, types.PointerType):
        return [type.pointee]
    if isinstance(type, types.ArrayType):
        return [type.element]
    if isinstance(type, types.FunctionType):
        return [type.result, *type.parameters]
    return [type.value] if isinstance(type, types.AtomicType) else []


def _written_tags(
    type: types.Type, path: tuple[int, ...]
) -> list[tuple[types.TaggedType, tuple[int, ...]]]:
    """Each with the way to it. Those behind a typedef or `typeof` belong to another owner."""
    if isinstance(type, types.TaggedType):
        return [*_written_tags(type.inner, path), (type, path)]
    if isinstance(type, types.QualifiedType):
        return _written_tags(type.inner, path)
    if isinstance(type, types.TypeofType) and type.operand is None:
        return _written_tags(type.inner, path)
    parts = enumerate(_parts(type))
    return [found for index, part in parts for found in _written_tags(part, (*path, index))]


def _btf_chain(type: types.Type) -> list[str]:
    chain: list[str] = []
    qualifiers = 0
    while True:
        if isinstance(type, types.Sugar) and not isinstance(type, types.TypedefType):
            qualifiers |= type.added if isinstance(type, types.QualifiedType) else 0
            type = type.inner
            continue
        chain += [kind for bit, kind in _QUALIFIER_KINDS.items() if qualifiers & bit]
        qualifiers = 0
        if isinstance(type, types.TypedefType):
            chain.append(f"TYPEDEF {type.decl.name}")
            type = type.inner
        elif isinstance(type, types.PointerType):
            tags = [tagged.tag for tagged in types.type_tags(type.pointee) if tagged.tag]
            chain += ["PTR", *[f"TYPE_TAG {string_literal(tag)}" for tag in reversed(tags)]]
            type = type.pointee
        elif isinstance(type, types.ArrayType):
            chain.append(f"ARRAY {type.count or 0}")
            type = type.element
        elif isinstance(type, types.FunctionType):
            chain.append("FUNC_PROTO")
            type = type.result
        elif isinstance(type, types.AtomicType):
            type = type.value
        else:
            return [*chain, spell(type)]
