"""Declarations and types. A declarator is recovered by unwrapping a type down to its specifiers."""

from __future__ import annotations

from pycparser import c_ast

from cfront.ast import declarations as decls
from cfront.ast import types
from cfront.ast.expression_text import string_literal
from cfront.ast.layout import size_of
from cfront.ast.node import Attribute, Decl
from cfront.ast.type_names import qualifier_words
from cfront.views.pycparser_view import attributes, expressions, statements
from cfront.views.pycparser_view.context import Conversion, Extension, PyNode

_QUALIFIERS = ("const", "volatile", "restrict", "_Atomic")
_STORAGE = ("typedef", "extern", "static", "auto", "register", "constexpr", "_Thread_local")
_FUNCTION_WORDS = ("inline", "_Noreturn")
_NOT_TYPE_WORDS = _QUALIFIERS + _STORAGE + _FUNCTION_WORDS


class _Shared:
    """The specifiers of a declaration, converted once for all its declarators."""

    def __init__(self, conversion: Conversion, specifiers: decls.Specifiers) -> None:
        self.specifiers = specifiers
        self.coord = conversion.coord(specifiers.loc)
        self.alignments = [
            c_ast.Alignas(expressions.operand(conversion, each), conversion.coord(each.loc))
            for each in specifiers.alignments
        ]
        # `CGenerator` knows by its identity that several declarators share one definition.
        self.tag = None if specifiers.tag is None else _written_tag(conversion, specifiers)

    def words(self, wanted: tuple[str, ...]) -> list[str]:
        return [word for word in self.specifiers.words if word in wanted]


def declaration(conversion: Conversion, node: decls.Declaration) -> list[PyNode]:
    shared = _Shared(conversion, node.specifiers)
    if not node.decls:
        return [] if shared.tag is None else [_decl(shared, None, shared.tag, shared.tag.coord)]
    found = [_declared(conversion, shared, decl) for decl in node.decls]
    if len(found) > 1:
        # In a list, attributes that stand first would apply to every declarator.
        for each in found:
            _name_holder(each).attributes, each.attributes = each.attributes, []
    return found


def type_name(conversion: Conversion, node: decls.TypeName) -> PyNode:
    shared = _Shared(conversion, node.specifiers)
    return _typename(_declarator(conversion, shared, node.type, None, node.loc), shared.coord)


def _declared(conversion: Conversion, shared: _Shared, decl: Decl) -> PyNode:
    coord = conversion.coord(decl.loc)
    written = decl.written_type if isinstance(decl, decls.ValueDecl) else decl.type
    if decl.has("mode"):
        written = decl.type
    if isinstance(decl, decls.FieldDecl) and not decl.name and decl.width is None:
        declarator = _base(conversion, shared, shared.specifiers.type, None, decl.loc).type
    else:
        declarator = _declarator(conversion, shared, written, decl.name or None, decl.loc)
    if isinstance(decl, decls.TypedefDecl):
        quals = _name_holder(declarator).quals[:]
        node = c_ast.Typedef(decl.name, quals, shared.words(_STORAGE), declarator, coord)
    elif isinstance(decl, decls.VarDecl) and decl.is_parameter and not decl.name:
        node = _typename(declarator, shared.coord)
    else:
        node = _decl(shared, decl.name or None, declarator, coord)
    node.attributes = attributes.of_declaration(conversion, decl, shared.specifiers)
    if isinstance(decl, decls.FieldDecl) and decl.width is not None:
        node.bitsize = expressions.expression(conversion, decl.width)
    elif isinstance(decl, decls.VarDecl) and decl.initializer is not None:
        node.init = expressions.expression(conversion, decl.initializer)
    elif isinstance(decl, decls.FunctionDecl) and decl.body is not None:
        conversion.start_function()
        old_style = _old_style_parameters(conversion, decl, declarator)
        return c_ast.FuncDef(node, old_style, statements.block(conversion, decl.body), coord)
    if isinstance(decl, decls.ValueDecl) and decl.asm_label:
        label = Extension("asm label", [f"__asm__({string_literal(decl.asm_label)})"], coord)
        _last_written(declarator).attributes.append(label)
    return node


def _decl(shared: _Shared, name: str | None, declarator: PyNode, coord: object) -> PyNode:
    holder = _name_holder(declarator)
    quals = holder.quals[:] if isinstance(holder, c_ast.TypeDecl) else shared.words(_QUALIFIERS)
    storage, function_words = shared.words(_STORAGE), shared.words(_FUNCTION_WORDS)
    return c_ast.Decl(
        name, quals, shared.alignments, storage, function_words, declarator, None, None, coord
    )


def _typename(declarator: PyNode, coord: object) -> PyNode:
    return c_ast.Typename(None, _name_holder(declarator).quals[:], None, declarator, coord)


def _name_holder(node: PyNode) -> PyNode:
    while isinstance(
        node, (c_ast.Decl, c_ast.Typedef, c_ast.PtrDecl, c_ast.ArrayDecl, c_ast.FuncDecl)
    ):
        node = node.type
    return node


def _last_written(declarator: PyNode) -> PyNode:
    """The innermost `[]` or `()`, or else the name."""
    last = _name_holder(declarator)
    while not isinstance(declarator, c_ast.TypeDecl):
        last = last if isinstance(declarator, c_ast.PtrDecl) else declarator
        declarator = declarator.type
    return last


def _old_style_parameters(
    conversion: Conversion, decl: decls.FunctionDecl, declarator: PyNode
) -> list[PyNode] | None:
    if decl.old_style is None:
        return None
    names = [c_ast.ID(each.name, conversion.coord(each.loc)) for each in decl.parameters]
    declarator.args = c_ast.ParamList(names, declarator.coord)
    return [node for each in decl.old_style for node in declaration(conversion, each)] or None


def _declarator(
    conversion: Conversion, shared: _Shared | None, type: types.Type, name: str | None, loc: int
) -> PyNode:
    """Without `shared`, the type was not written here, and is spelled from its meaning."""
    own, qualifiers, bare = attributes.of_type(conversion, type)
    is_atomic = isinstance(bare, types.AtomicType)
    derived = bare.value if isinstance(bare, types.AtomicType) else bare
    is_derived = isinstance(derived, (types.PointerType, types.ArrayType, types.FunctionType))
    if not is_derived or (shared is not None and _is_deduced(shared.specifiers)):
        return _base(conversion, shared, type, name, loc)
    coord = conversion.coord(loc)
    if isinstance(derived, types.PointerType):
        quals = qualifier_words(qualifiers) + ["_Atomic"] * is_atomic
        inner = _declarator(conversion, shared, derived.pointee, name, loc)
        return c_ast.PtrDecl(quals, inner, coord, attributes=own)
    if isinstance(derived, types.ArrayType):
        element = _declarator(
            conversion, shared, types.qualified(derived.element, qualifiers), name, loc
        )
        words = [word for word in derived.bracket_words if word != "*"]
        return c_ast.ArrayDecl(
            element, _bound(conversion, derived, loc), words, coord, attributes=own
        )
    assert isinstance(derived, types.FunctionType)
    result = _declarator(conversion, shared, derived.result, name, loc)
    return c_ast.FuncDecl(_parameters(conversion, derived, loc), result, coord, attributes=own)


def _is_deduced(specifiers: decls.Specifiers) -> bool:
    return "__auto_type" in specifiers.words or (
        "auto" in specifiers.words and specifiers.type is types.ERROR
    )


def _bound(conversion: Conversion, array: types.ArrayType, loc: int) -> PyNode:
    if array.length is not None:
        return expressions.expression(conversion, array.length)
    if array.count is not None:
        return c_ast.Constant("int", str(array.count), conversion.coord(loc))
    return c_ast.ID("*", conversion.coord(loc)) if array.variable else None


def _parameters(conversion: Conversion, function: types.FunctionType, loc: int) -> PyNode:
    coord = conversion.coord(loc)
    found = [_declared(conversion, _Shared(conversion, p.specifiers), p) for p in function.declared]
    if function.prototyped and not found:
        listed = function.parameters or ([] if function.variadic else [types.VOID])
        found = [unwritten(conversion, parameter, loc) for parameter in listed]
    found += [c_ast.EllipsisParam(coord)] * function.variadic
    return c_ast.ParamList(found, coord) if found else None


def unwritten(conversion: Conversion, type: types.Type, loc: int) -> PyNode:
    return _typename(_declarator(conversion, None, type, None, loc), conversion.coord(loc))


def _base(
    conversion: Conversion, shared: _Shared | None, type: types.Type, name: str | None, loc: int
) -> PyNode:
    """The `TypeDecl`, which has the name and the specifiers' type."""
    if shared is not None and _is_deduced(shared.specifiers):
        words = ["__auto_type"] * ("__auto_type" in shared.specifiers.words)
        deduced = c_ast.IdentifierType(words, shared.coord) if words else c_ast.InferredType()
        return c_ast.TypeDecl(name, shared.words(_QUALIFIERS), None, deduced, conversion.coord(loc))
    own, qualifiers, bare = attributes.of_type(conversion, type)
    if shared is not None and bare is not attributes.of_type(conversion, shared.specifiers.type)[2]:
        shared = None  # an attribute such as `mode` has replaced the type
    if isinstance(bare, types.VectorType):
        own += attributes.converted(conversion, [Attribute("vector_size", loc, (size_of(bare),))])
        bare = bare.element
    quals = [] if shared is None else shared.words(_QUALIFIERS)
    meant = qualifier_words(qualifiers)
    if isinstance(bare, types.AtomicType):
        meant, bare = [*meant, "_Atomic"], bare.value
    quals += [word for word in meant if word not in quals]
    specifier = _specifier(conversion, shared, bare, loc)
    if own:
        specifier = c_ast.AttributedType(specifier, own, specifier.coord)
    return c_ast.TypeDecl(name, quals, None, specifier, conversion.coord(loc))


def _specifier(
    conversion: Conversion, shared: _Shared | None, type: types.Type, loc: int
) -> PyNode:
    coord = conversion.coord(loc) if shared is None else shared.coord
    if shared is not None and shared.tag is not None:
        return shared.tag
    if isinstance(type, types.TypeofType):
        operand = type.operand
        if operand is not None and operand.type is type.inner:
            return c_ast.TypeOf("typeof", expressions.expression(conversion, operand), coord)
        if operand is not None:
            return c_ast.TypeOf(
                "__typeof_unqual__", expressions.expression(conversion, operand), coord
            )
        return c_ast.TypeOf("typeof", unwritten(conversion, type.inner, loc), coord)
    if isinstance(type, (types.RecordType, types.EnumType)):
        tag = type.decl
        return _tag(conversion, tag, loc, not tag.name, () if tag.name else tag.attributes)
    words = [] if shared is None else shared.specifiers.words
    words = [word for word in words if word not in _NOT_TYPE_WORDS]
    if not words or "_BitInt" in words:
        words = str(type).split()
    return c_ast.IdentifierType(words, coord)


def _written_tag(conversion: Conversion, specifiers: decls.Specifiers) -> PyNode:
    tag = specifiers.tag
    assert tag is not None
    # The definition has them all, merged: C23 allows none where a tag is only used.
    own = tag.attributes if specifiers.defines_tag else ()
    return _tag(conversion, tag, specifiers.tag_loc, specifiers.defines_tag, own)


def _tag(
    conversion: Conversion, tag: decls.TagDecl, loc: int, has_body: bool, own: tuple[Attribute, ...]
) -> PyNode:
    coord = conversion.coord(loc)
    groups = attributes.converted(conversion, list(own))
    if isinstance(tag, decls.EnumDecl):
        values = [_enumerator(conversion, each) for each in tag.enumerators if has_body]
        body = c_ast.EnumeratorList(values, coord) if has_body else None
        fixed = tag.fixed_type if has_body else None
        base = None if fixed is None else unwritten(conversion, fixed, loc)
        return c_ast.Enum(tag.name or None, body, base, coord, attributes=groups)
    assert isinstance(tag, decls.RecordDecl)
    members = None
    if has_body and tag.is_defined:
        members = [node for each in tag.body.members for node in statements.item(conversion, each)]
        conversion.pack = tag.body.max_field_alignment or conversion.pack
    node_class = c_ast.Union if tag.is_union else c_ast.Struct
    return node_class(tag.name or None, members, coord, attributes=groups)


def _enumerator(conversion: Conversion, decl: decls.EnumeratorDecl) -> PyNode:
    value = expressions.optional(conversion, decl.written)
    groups = attributes.converted(conversion, list(decl.attributes))
    return c_ast.Enumerator(decl.name, value, conversion.coord(decl.loc), attributes=groups)
