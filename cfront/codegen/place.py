"""An lvalue: where an object is, and what is known about reaching it."""

from __future__ import annotations

from typing import Final

from cfront.analysis.relocations.plan import Route
from cfront.ast.declarations import FieldDecl
from cfront.ast.types import VOLATILE, Type
from cfront.ir.values import Value


class Place:
    """`type` is the C type as written. For a bit-field, `pointer` is that of its access unit."""

    def __init__(self, pointer: Value, type: Type, alignment: int, declared: bool = True) -> None:
        self.pointer: Final = pointer
        self.type: Final = type
        self.alignment: Final = alignment
        # The alignment is a variable's or a member's, so it outlives a cast of the address.
        self.declared: Final = declared
        self.bit_field: FieldDecl | None = None
        # For alias analysis: the members that lead here, and whether a union is on the way.
        self.path: tuple[FieldDecl, ...] = ()
        self.may_alias = False
        # Of a relocated member: the address that its chain starts at, and the way.
        self.origin: tuple[Value, Route] | None = None
        self.witness: Value | None = None  # a relocation or a check that stays while its use does

    @property
    def volatile(self) -> bool:
        return bool(self.type.qualifiers & VOLATILE)


def alignment_at(alignment: int, offset: int) -> int:
    """Of the address `offset` bytes past one that has `alignment`."""
    return min(alignment, offset & -offset) if offset else alignment
