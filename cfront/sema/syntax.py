"""The pieces of a declaration, as the parser hands them to Sema."""

from __future__ import annotations

from typing import Final

from cfront.ast.attributes import AttributeSpec
from cfront.ast.declarations import Specifiers, VarDecl
from cfront.ast.node import Expr
from cfront.ast.types import Type
from cfront.sema.scopes import Scope


class Word:
    def __init__(self, loc: int, text: str) -> None:
        self.loc: Final = loc
        self.text: Final = text


class ParsedAttribute:
    def __init__(
        self, spec: AttributeSpec, spelling: str, loc: int, arguments: list[Expr | Word]
    ) -> None:
        self.spec: Final = spec
        self.spelling: Final = spelling
        self.loc: Final = loc
        self.arguments: Final = arguments


Attributes = tuple[ParsedAttribute, ...]


class ParsedSpecifiers(Specifiers):
    def __init__(self, loc: int) -> None:
        super().__init__(loc)
        self.attributes: Attributes = ()
        self.qualifiers = 0
        # The type specifiers so far. `base` is a keyword, or says what kind of thing `named` is.
        self.base = ""
        self.named: Type | None = None
        self.width = ""
        self.sign = ""
        self.bits = 0  # of a `_BitInt`

    @property
    def has_type(self) -> bool:
        return bool(self.base or self.width or self.sign)


class Derivation:
    """One step from a type to a pointer to it, an array of it or a function that returns it.

    This base class derives nothing: it carries the attributes that follow an opening parenthesis.
    """

    def __init__(self, loc: int) -> None:
        self.loc: Final = loc
        self.qualifiers = 0
        self.is_atomic = False
        self.attributes: Attributes = ()


class PointerTo(Derivation):
    pass


class ArrayOf(Derivation):
    def __init__(self, loc: int) -> None:
        super().__init__(loc)
        self.length: Expr | None = None
        self.words: tuple[str, ...] = ()


class FunctionReturning(Derivation):
    def __init__(self, loc: int, scope: Scope) -> None:
        super().__init__(loc)
        self.scope: Final = scope
        self.parameters: Final[list[VarDecl]] = []
        self.variadic = False
        self.prototyped = True
        self.identifiers: tuple[Word, ...] = ()  # of a K&R definition


class Declarator:
    """`derivations` apply in order to the specifiers' type: the last is nearest the name."""

    def __init__(self, loc: int) -> None:
        self.loc = loc
        self.name = ""
        self.derivations: tuple[Derivation, ...] = ()
        self.attributes: Attributes = ()
        self.asm_label = ""
        self.has_initializer = False

    @property
    def outermost(self) -> Derivation | None:
        for derivation in reversed(self.derivations):
            if isinstance(derivation, (PointerTo, ArrayOf, FunctionReturning)):
                return derivation
        return None
