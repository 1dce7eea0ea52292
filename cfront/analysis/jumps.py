"""Finds the locals whose declaration a jump can pass."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import LabelDecl, VarDecl


class Scope:
    """The code from a local's declaration to the end of its block."""

    def __init__(self, local: VarDecl | None, outer: Scope | None) -> None:
        self.local: Final = local
        self.outer: Final = outer
        self.depth: Final[int] = 0 if outer is None else outer.depth + 1


class Jumps:
    """A walk keeps `scope` current, and reports each jump and label as it passes."""

    def __init__(self, bypassed: set[VarDecl]) -> None:
        self.scope = Scope(None, None)
        self._bypassed: Final = bypassed
        self._labels: Final[dict[LabelDecl, Scope]] = {}
        self._gotos: Final[dict[tuple[Scope, LabelDecl], None]] = {}
        self._computed: Final[set[Scope]] = set()

    def declare(self, local: VarDecl) -> None:
        self.scope = Scope(local, self.scope)

    def label(self, label: LabelDecl) -> None:
        self._labels[label] = self.scope

    def goto(self, label: LabelDecl) -> None:
        self._gotos[self.scope, label] = None

    def computed_goto(self) -> None:
        self._computed.add(self.scope)

    def case(self, switch: Scope) -> None:
        self._enter(switch, self.scope)

    def finish(self) -> None:
        for origin, label in self._gotos:
            self._enter(origin, self._labels.get(label, origin))
        for origin in self._computed:
            for label, scope in self._labels.items():
                if label.address_taken:
                    self._enter(origin, scope)

    def _enter(self, origin: Scope, target: Scope) -> None:
        while origin is not target:
            if origin.depth > target.depth and origin.outer is not None:
                origin = origin.outer
            else:
                assert target.local is not None and target.outer is not None
                self._bypassed.add(target.local)
                target = target.outer
