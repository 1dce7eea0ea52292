"""Read-only nodes and types for the library's users, over the compiler's own."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple

from cfront.ast import declarations as decls
from cfront.ast import expressions as exprs
from cfront.ast import node as nodes
from cfront.ast import statements as stmts
from cfront.ast import types
from cfront.ast.expression_text import expression_text
from cfront.ast.layout import alignment_of, size_of
from cfront.ast.outline import kind_of, operator_of, parts_of
from cfront.ast.type_names import canonical, qualifier_words
from cfront.basic.source import NOWHERE, Position, Sources, decode
from cfront.views.layout import Layout, layout_of

_TYPE_KINDS = {
    types.ErrorType: "error",
    types.VoidType: "void",
    types.IntType: "integer",
    types.FloatType: "float",
    types.ComplexType: "complex",
    types.VectorType: "vector",
    types.AtomicType: "atomic",
    types.PointerType: "pointer",
    types.ArrayType: "array",
    types.FunctionType: "function",
}


class Origin(NamedTuple):
    """The compile behind a view. Whatever may parse more of a header or recurse holds `guard`."""

    sources: Sources
    guard: AbstractContextManager[None]


class Attribute(NamedTuple):
    name: str
    arguments: tuple[int | str, ...]
    location: Position


class Node:
    """A declaration, statement or expression. What does not apply to its `kind` is empty."""

    def __init__(self, node: nodes.Node, origin: Origin) -> None:
        self._node = node
        self._origin = origin
        if isinstance(node, decls.RecordDecl):
            with origin.guard:
                node.load()

    @property
    def kind(self) -> str:
        """The name that `-ast-dump` and clang give it, such as `FunctionDecl`."""
        return kind_of(self._node)

    @property
    def name(self) -> str:
        """The name that it declares, refers to or calls."""
        if isinstance(self._node, exprs.BuiltinCall):
            return self._node.name
        decl = self._node if isinstance(self._node, nodes.Decl) else _referent(self._node)
        return "" if decl is None else decl.name

    @property
    def location(self) -> Position:
        """Of its name, operator or keyword. Code from a macro stands where the macro was used."""
        return _position(self._origin.sources, self._node.loc)

    @property
    def type(self) -> Type | None:
        """For a typedef, the type that it stands for."""
        node = self._node
        return Type(node.type, self._origin) if isinstance(node, (nodes.Decl, nodes.Expr)) else None

    @property
    def children(self) -> list[Node]:
        with self._origin.guard:
            return [Node(part, self._origin) for part in parts_of(self._node)]

    def walk(self, *kinds: str) -> Iterator[Node]:
        """The node and all under it, in source order; only those of `kinds`, if any is given."""
        pending = [self]
        while pending:
            node = pending.pop()
            if not kinds or node.kind in kinds:
                yield node
            pending += reversed(node.children)

    @property
    def tags(self) -> list[str]:
        """The texts of `btf_decl_tag`, merged with those of earlier declarations."""
        return self._node.tags if isinstance(self._node, nodes.Decl) else []

    @property
    def attributes(self) -> list[Attribute]:
        """Merged like `tags`."""
        return [
            Attribute(
                each.name,
                tuple(one.name if isinstance(one, nodes.Decl) else one for one in each.arguments),
                _position(self._origin.sources, each.loc),
            )
            for each in (self._node.attributes if isinstance(self._node, nodes.Decl) else ())
        ]

    @property
    def storage(self) -> str:
        """Such as `static` or `extern`, if this declaration says so."""
        return self._node.specifiers.storage if isinstance(self._node, decls.ValueDecl) else ""

    @property
    def is_definition(self) -> bool:
        node = self._node
        if isinstance(node, decls.TagDecl):
            return node.is_defined
        if isinstance(node, decls.ValueDecl) and node.entity.linkage:
            return node.entity.definition is node
        return isinstance(node, nodes.Decl)

    @property
    def declaration(self) -> Node | None:
        """What a name, a member access or a direct call refers to."""
        decl = _referent(self._node)
        return None if decl is None else Node(decl, self._origin)

    @property
    def operator(self) -> str:
        """Such as `+=` or `->`; for a cast, its kind, such as `IntegralCast`."""
        return operator_of(self._node)

    @property
    def value(self) -> int | float | str | None:
        """Of an integer constant expression, an enumerator, or a floating or string literal."""
        node = self._node
        if isinstance(node, exprs.FloatLiteral):
            return node.number
        if isinstance(node, exprs.StringLiteral):
            return _text_of(node)
        return node.value if isinstance(node, (nodes.Expr, decls.EnumeratorDecl)) else None

    @property
    def text(self) -> str:
        """An expression as C, with macros expanded and the insides of braces left out."""
        with self._origin.guard:
            return expression_text(self._node) if isinstance(self._node, nodes.Expr) else ""

    def _identity(self) -> object:
        # `lookup` and `ast` may have read the same declaration separately.
        if isinstance(self._node, nodes.Decl) and self.name:
            return self.kind, self.name, self.location
        return self._node

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Node)
            and self._origin.guard is other._origin.guard
            and self._identity() == other._identity()
        )

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        words = [self.kind, self.name or self.operator, f"'{self.type}'" if self.type else ""]
        return f"<{' '.join(filter(None, words))} at {self.location}>"


class Type:
    """A C type. As a string it is spelled as written; its properties look through typedefs."""

    def __init__(self, type: types.Type, origin: Origin) -> None:
        self._type = type
        self._origin = origin

    @property
    def kind(self) -> str:
        proper = self._type.proper
        if isinstance(proper, (types.RecordType, types.EnumType)):
            return proper.decl.keyword
        return _TYPE_KINDS[type(proper)]

    @property
    def canonical(self) -> Type:
        """With no typedef, `typeof` or type tag at any depth."""
        with self._origin.guard:
            return Type(canonical(self._type), self._origin)

    @property
    def qualifiers(self) -> list[str]:
        return qualifier_words(self._type.qualifiers)

    @property
    def tags(self) -> list[str]:
        """The texts of `btf_type_tag`, as written. A tagged pointer has them on its `target`."""
        return [tagged.tag for tagged in types.type_tags(self._type)]

    @property
    def size(self) -> int | None:
        """In bytes; None for a function, an incomplete type or a variable-length array."""
        with self._origin.guard:
            return size_of(self._type) if self._has_size() else None

    @property
    def alignment(self) -> int | None:
        with self._origin.guard:
            return alignment_of(self._type) if self._has_size() else None

    @property
    def layout(self) -> Layout:
        """Raises `LayoutError` unless this is a defined struct or union."""
        with self._origin.guard:
            return layout_of(self._type)

    @property
    def target(self) -> Type | None:
        """What a pointer points to, an array holds, or a function returns."""
        proper = self._type.proper
        if isinstance(proper, types.ArrayType):
            return Type(types.element_of(self._type), self._origin)
        if isinstance(proper, types.FunctionType):
            return Type(proper.result, self._origin)
        return Type(proper.pointee, self._origin) if isinstance(proper, types.PointerType) else None

    @property
    def length(self) -> int | None:
        proper = self._type.proper
        return proper.count if isinstance(proper, types.ArrayType) else None

    @property
    def parameters(self) -> list[Type]:
        proper = self._type.proper
        found = proper.parameters if isinstance(proper, types.FunctionType) else []
        return [Type(parameter, self._origin) for parameter in found]

    @property
    def declaration(self) -> Node | None:
        """Of the struct, union or enum."""
        proper = self._type.proper
        if isinstance(proper, (types.RecordType, types.EnumType)):
            return Node(proper.decl, self._origin)
        return None

    def _has_size(self) -> bool:
        is_object = self.kind not in ("function", "error") and types.is_complete(self._type)
        return is_object and not types.has_variable_size(self._type)

    def __str__(self) -> str:
        with self._origin.guard:
            return str(self._type)

    def __eq__(self, other: object) -> bool:
        """Whether they are spelled alike and name the same declaration, if any."""
        if not isinstance(other, Type):
            return False
        return str(self) == str(other) and self.declaration == other.declaration

    def __hash__(self) -> int:
        return hash(str(self))

    def __repr__(self) -> str:
        return f"<Type {self}>"


def _position(sources: Sources, loc: int) -> Position:
    return Position("<built-in>", 0, 0) if loc == NOWHERE else sources.position(loc)


def _referent(node: nodes.Node) -> nodes.Decl | None:
    if isinstance(node, exprs.Call):
        node = exprs.as_written(node.callee)
    if isinstance(node, (exprs.Reference, stmts.Label)):
        return node.decl
    if isinstance(node, (stmts.Goto, exprs.LabelAddress)):
        return node.label
    return node.field if isinstance(node, exprs.Member) else None


def _text_of(literal: exprs.StringLiteral) -> str | None:
    """None for a wide string."""
    array = literal.type.proper
    is_narrow = isinstance(array, types.ArrayType) and size_of(array.element) == 1
    return decode(literal.data) if is_narrow else None
