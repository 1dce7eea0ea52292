"""The roots of the tree: nodes, expressions, statements, declarations and their attributes."""

from __future__ import annotations

from typing import Final

from cfront.ast.types import Type
from cfront.basic.messages import Described


class Node(Described):
    def __init__(self, loc: int) -> None:
        self.loc = loc  # where a diagnostic points: an operator, a declared name, a keyword

    def children(self) -> list[Node]:
        return []


class Expr(Node):
    def __init__(self, loc: int, type: Type, is_lvalue: bool = False) -> None:
        self.loc = loc
        self.type = type
        self.is_lvalue = is_lvalue
        # Set as the node is built, if it is an integer constant expression.
        self.value: int | None = None


class Stmt(Node):
    call_attributes: tuple[str, ...] = ()  # noinline, always_inline or nomerge, for its calls
    likelihood = 0  # 1 under `[[clang::likely]]`, -1 under `[[clang::unlikely]]`


class Attribute:
    """An attribute that Sema accepted. `name` has no underscores around it, and no `clang::`."""

    def __init__(self, name: str, loc: int, arguments: tuple[int | str | Decl, ...] = ()) -> None:
        self.name: Final = name
        self.loc: Final = loc  # also tells which redeclaration a merged attribute came from
        self.arguments: Final = arguments

    @property
    def text(self) -> str:
        argument = self.arguments[0]
        assert isinstance(argument, str)
        return argument

    @property
    def number(self) -> int:
        argument = self.arguments[0]
        assert isinstance(argument, int)
        return argument

    def __repr__(self) -> str:
        return f"<Attribute {self.name}{list(self.arguments) or ''}>"


class Decl(Node):
    """Something with a name, which is empty where C lets it be left out."""

    def __init__(self, loc: int, name: str, type: Type) -> None:
        self.loc = loc
        self.name: Final = name
        self.type = type
        self.own_attributes: tuple[Attribute, ...] = ()
        self.invalid = False
        self.referenced = False

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        """Merged with those of earlier declarations, in clang's order."""
        return self.own_attributes

    def attribute(self, name: str) -> Attribute | None:
        for attribute in self.attributes:
            if attribute.name == name:
                return attribute
        return None

    def has(self, name: str) -> bool:
        return self.attribute(name) is not None

    @property
    def tag_attributes(self) -> list[Attribute]:
        return [each for each in self.attributes if each.name == "btf_decl_tag"]

    @property
    def tags(self) -> list[str]:
        return [each.text for each in self.tag_attributes]

    @property
    def requested_alignment(self) -> int:
        """In bytes, from `aligned` and `_Alignas`; 0 without them."""
        alignment = 0
        for attribute in self.attributes:
            if attribute.name == "aligned":
                alignment = max(alignment, attribute.number)
        return alignment

    def describe(self) -> str:
        return f"'{self.name}'"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


def present(*nodes: Node | None) -> list[Node]:
    return [node for node in nodes if node is not None]


def descendants(root: Node) -> list[Node]:
    """The root and everything under it, in source order, however deep the tree."""
    found: list[Node] = []
    pending = [root]
    while pending:
        node = pending.pop()
        found.append(node)
        pending.extend(reversed(node.children()))
    return found
