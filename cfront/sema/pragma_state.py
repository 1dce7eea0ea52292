"""The pragmas in force. A state never changes, so a cached declaration can keep its own."""

from __future__ import annotations

from typing import Final

from cfront.basic.warning_state import WarningState
from cfront.sema.syntax import ParsedAttribute


class PushedAttribute:
    """One `#pragma clang attribute`. A bare `push` has no attributes; `opens` marks any push."""

    def __init__(
        self, loc: int, space: str, opens: bool, attributes: list[ParsedAttribute], subjects: int
    ) -> None:
        self.loc: Final = loc
        self.space: Final = space
        self.opens: Final = opens
        self.attributes: Final = attributes
        self.subjects: Final = subjects


class PragmaState:
    def __init__(self) -> None:
        self.pack = 0
        self.pushed_packs: tuple[tuple[str, int], ...] = ()  # label and value
        self.attributes: tuple[PushedAttribute, ...] = ()
        self.visibilities: tuple[str, ...] = ()
        self.pushed_warnings: tuple[WarningState, ...] = ()
        self.sections: dict[str, str] = {}  # by kind: bss, data, rodata or text
        self.weak_names: frozenset[str] = frozenset()
        self.weak_aliases: tuple[tuple[int, str, str], ...] = ()  # place, name and target

    def copy(self) -> PragmaState:
        """For a pragma to amend before it becomes the state in force."""
        state = PragmaState()
        state.pack = self.pack
        state.pushed_packs = self.pushed_packs
        state.attributes = self.attributes
        state.visibilities = self.visibilities
        state.pushed_warnings = self.pushed_warnings
        state.sections = self.sections
        state.weak_names = self.weak_names
        state.weak_aliases = self.weak_aliases
        return state
