"""What the parts of a conversion share, and the node for syntax that pycparser lacks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pycparser import c_ast
from pycparser.c_parser import Coord

from cfront.ast.declarations import LabelDecl
from cfront.ast.node import Attribute
from cfront.basic.source import NOWHERE, Sources

PyNode = Any  # pycparser does not annotate its nodes' fields


class Conversion:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        # What `_Alignas` and `_Noreturn` stand for; redeclarations inherit these too.
        self.implied: set[Attribute] = set()
        self.pack = 0  # the `#pragma pack` of a record in the declaration at hand
        self._labels: dict[LabelDecl, str] = {}
        self._label_counts: dict[str, int] = {}

    def coord(self, loc: int) -> Coord | None:
        if loc == NOWHERE:
            return None
        position = self._sources.position(loc)
        return Coord(position.file, position.line, position.column)

    def start_function(self) -> None:
        self._label_counts.clear()

    def label(self, decl: LabelDecl) -> str:
        """There is no node for `__label__`, so local labels of one name are told apart."""
        if decl not in self._labels:
            count = self._label_counts[decl.name] = self._label_counts.get(decl.name, 0) + 1
            self._labels[decl] = decl.name if count == 1 else f"__{decl.name}_{count}"
        return self._labels[decl]


class Extension(c_ast.Node):  # type: ignore[misc]  # pycparser ships no types
    """GNU syntax. Visitors pass through it to its operands, and `CGenerator` joins its `parts`."""

    __slots__ = ("kind", "parts", "coord", "__weakref__")  # noqa: RUF023 (pycparser's order)
    attr_names = ("kind",)

    def __init__(self, kind: str, parts: list[PyNode], coord: Coord | None = None) -> None:
        self.kind = kind
        self.parts = [
            c_ast.Constant("syntax", part, coord) if isinstance(part, str) else part
            for part in parts
        ]
        self.coord = coord

    def children(self) -> tuple[tuple[str, PyNode], ...]:
        return tuple((f"parts[{index}]", part) for index, part in enumerate(self.parts))

    def __iter__(self) -> Iterator[PyNode]:
        return iter(self.parts)
