"""Attributes, which pycparser knows in C23's spelling: `[[clang::btf_decl_tag("x")]]`."""

from __future__ import annotations

from pycparser import c_ast

from cfront.ast import types
from cfront.ast.attributes import ATTRIBUTES, UNREAD
from cfront.ast.declarations import Specifiers
from cfront.ast.expression_text import string_literal
from cfront.ast.node import Attribute, Decl
from cfront.basic.source import decode, encode
from cfront.views.pycparser_view.context import Conversion, PyNode

_DECLARATORS = (c_ast.PtrDecl, c_ast.ArrayDecl, c_ast.FuncDecl)


def pycparser_tags(node: c_ast.Node) -> list[str]:
    """The tags on a node of `to_pycparser`.

    A declaration, struct or union has declaration tags, and a `PtrDecl` the type tags written on
    what it points to.
    """
    if isinstance(node, c_ast.FuncDef):
        node = node.decl
    if isinstance(node, c_ast.PtrDecl):
        holder = node.type.type if isinstance(node.type, c_ast.TypeDecl) else node.type
        is_on_type = isinstance(holder, (c_ast.AttributedType, *_DECLARATORS))
        return _texts(holder, "btf_type_tag") if is_on_type else []
    found = _texts(node, "btf_decl_tag")
    if isinstance(node, (c_ast.Decl, c_ast.Typedef)):
        declarator = node.type
        while isinstance(declarator, _DECLARATORS):
            declarator = declarator.type
        found += _texts(declarator, "btf_decl_tag")
    return found


def _texts(node: PyNode, name: str) -> list[str]:
    groups = [each for each in getattr(node, "attributes", ()) if hasattr(each, "attributes")]
    literals = [
        each.arguments for group in groups for each in group.attributes if each.name == name
    ]
    return [
        decode(encode(text[1:-1]).decode("unicode_escape").encode("latin-1")) for text in literals
    ]


def of_declaration(conversion: Conversion, decl: Decl, specifiers: Specifiers) -> list[PyNode]:
    keywords = [specifiers.loc] if "_Noreturn" in specifiers.words else []
    keywords += [operand.loc for operand in specifiers.alignments]
    conversion.implied.update(each for each in decl.attributes if each.loc in keywords)
    # A mode is part of the type by now. What has no row, such as `thread_local`, is Sema's own.
    kept = [each for each in decl.attributes if each.name != "mode" and each.name in ATTRIBUTES]
    return converted(conversion, kept)


def of_type(conversion: Conversion, type: types.Type) -> tuple[list[PyNode], int, types.Type]:
    """The attributes and qualifiers around a type, and the type without them."""
    found: list[Attribute] = []
    qualifiers = 0
    while isinstance(type, (types.QualifiedType, types.TaggedType)):
        if isinstance(type, types.TaggedType):
            found.insert(0, Attribute("btf_type_tag", type.loc, (type.tag,)))
        else:
            qualifiers |= type.added
        type = type.inner
    if space := qualifiers >> types.ADDRESS_SPACE_SHIFT:
        found.append(Attribute("address_space", 0, (space,)))
    return converted(conversion, found), qualifiers & ((1 << types.ADDRESS_SPACE_SHIFT) - 1), type


def converted(conversion: Conversion, attributes: list[Attribute]) -> list[PyNode]:
    groups = []
    for attribute in attributes:
        spec = ATTRIBUTES[attribute.name]
        if spec.arguments != UNREAD and attribute not in conversion.implied:
            words = [_argument(each, "w" in spec.arguments) for each in attribute.arguments]
            coord = conversion.coord(attribute.loc)
            node = c_ast.Attribute(spec.name, spec.scope, ", ".join(words) or None, coord)
            groups.append(c_ast.AttributeSpecifier([node], coord))
    return groups


def _argument(argument: int | str | Decl, is_word: bool) -> str:
    if isinstance(argument, Decl):
        return argument.name
    return string_literal(argument) if isinstance(argument, str) and not is_word else str(argument)
