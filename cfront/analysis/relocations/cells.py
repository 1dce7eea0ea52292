"""Where objects and pointers come from and go to, and the layout that follows from it."""

from __future__ import annotations

from typing import Final

from cfront.analysis.relocations.plan import Path
from cfront.ast.declarations import FieldDecl

# What a cell may be, as bits.
OWN: Final = 1  # a record for which this file sets aside `room` bytes
UNBOUNDED: Final = 2  # memory whose end only the verifier knows
FOREIGN: Final = 4  # memory that did not come from a variable of this file
BUFFER: Final = 8  # the stack, a map or a packet, and so no kernel object
CONTEXT: Final = 16
PACKET: Final = 64  # or a ring buffer: without CAP_PERFMON, only an immediate moves the pointer
IN_SEQUENCE: Final = 32  # something follows it at the kernel's size
MEMBER: Final = 128  # one that is no array, so a pointer that moves leaves it

# A function's number, and a node's number in it.
Moment = tuple[int, int]


class Group:
    """An object and the typed pointers to it, which must agree on one layout."""

    def __init__(self) -> None:
        self.merged_into: Group | None = None
        self.reason = ""  # why it has the kernel's layout; empty if it has this file's
        self.is_fetched = False  # it has this file's, and gets members from the kernel's


class Cell:
    """An object, or what a pointer points to."""

    def __init__(self, origins: int = 0, reason: str = "") -> None:
        self._group = Group()
        self._group.reason = reason
        self.origins = origins
        self.inherits = -1  # the origins that it takes from its sources
        self.room = 0
        self.is_memory = False  # it stands for all pointers that are kept in one member or type
        self.is_reassigned = False  # so it may have left an object before it is used
        self.taken: Moment | None = None  # where the address is taken, if the cell is one
        self.sources: Final[list[Cell]] = []  # the pointers that are assigned to it
        self.users: Final[list[Cell]] = []
        self.copied_from: Final[list[Cell]] = []
        self.named: Final[set[FieldDecl]] = set()  # in an access through it
        # Those, and the ones that are named in an alias or where its contents go.
        self.wanted: Final[set[FieldDecl]] = set()
        self.branches = 0  # that came before its declaration
        self.unguarded: Final[set[FieldDecl]] = set()  # named with no branch since then
        self.given: Final[set[FieldDecl]] = set()  # other than zero, by braces
        self.initial: Final[set[FieldDecl]] = set()  # the same, by a static initialiser
        self.stores: Final[list[tuple[Path, Moment]]] = []

    @property
    def group(self) -> Group:
        group = self._group
        while group.merged_into is not None:
            group = group.merged_into
        self._group = group
        return group

    @property
    def is_local(self) -> bool:
        """Whether it has this file's layout. A pointer that is only ever null has the kernel's."""
        return not self.group.reason and bool(self.origins & BUFFER)

    @property
    def is_bounded(self) -> bool:
        return self.origins & (OWN | UNBOUNDED) == OWN

    def expose(self, reason: str) -> None:
        self.group.reason = self.group.reason or reason

    def point_to(self, source: Cell, is_typed: bool) -> None:
        self.sources.append(source)
        source.users.append(self)
        if is_typed and source.group is not self.group:
            source.expose(self.group.reason)
            self.group.merged_into = source.group

    def upstream(self) -> list[Cell]:
        found, seen = [self], {self}
        for cell in found:
            found += [each for each in dict.fromkeys(cell.sources) if each not in seen]
            seen.update(cell.sources)
        return found

    def was_stored(self, path: Path, now: Moment) -> bool:
        """Whether the program may have replaced the part's initial value before it reads it."""
        for cell in _downstream(self.upstream()):
            for stored, then in cell.stores:
                shorter = min(len(path), len(stored))
                if cell is self:
                    covers = path[: len(stored)] == stored
                else:
                    covers = path[len(path) - shorter :] == stored[len(stored) - shorter :]
                    if cell._since(then) != self._since(now):
                        covers = covers and _may_precede(cell._since(then), self._since(now))
                        then = (-1, 0)
                if covers and _may_precede(then, now):
                    return True
        return False

    def _since(self, use: Moment) -> Moment:
        """A use through a pointer counts from where the address is taken."""
        return min([cell.taken for cell in self.upstream() if cell.taken is not None] or [use])


def _may_precede(then: Moment, now: Moment) -> bool:
    return then[0] != now[0] or then < now


def _downstream(cells: list[Cell]) -> list[Cell]:
    found, seen = list(cells), set(cells)
    for cell in found:
        found += [each for each in dict.fromkeys(cell.users) if each not in seen]
        seen.update(cell.users)
    return found


def spread_wanted(cells: list[Cell], copies: list[tuple[Cell, Cell]]) -> None:
    """Back to where pointers and contents come from, and from there on to all aliases.

    What is copied through such an alias must bring the members too.
    """
    brought: dict[Cell, list[Cell]] = {}
    for source, target in copies:
        brought.setdefault(target, []).append(source)
    traced: dict[Cell, set[FieldDecl]] = {}
    pending = [(cell, cell.named, True) for cell in cells if cell.named]
    while pending:
        cell, fields, backwards = pending.pop()
        known = traced.setdefault(cell, set()) if backwards else cell.wanted
        added = fields - known
        if not added:
            continue
        known.update(added)
        if backwards:
            pending.append((cell, added, False))
        for other in cell.sources + cell.copied_from if backwards else brought.get(cell, []):
            pending.append((other, added, True))
        for other in [] if backwards else cell.users:
            pending.append((other, added, False))


def spread_origins(cells: list[Cell]) -> None:
    pending = [cell for cell in cells if cell.origins and cell.users]
    while pending:
        cell = pending.pop()
        for user in cell.users:
            origins = user.origins | (cell.origins & user.inherits)
            room = max(user.room, cell.room) if user.inherits & OWN else user.room
            if origins != user.origins or room != user.room or not cell.initial <= user.initial:
                user.origins, user.room = origins, room
                user.initial.update(cell.initial)
                pending.append(user)


def settle_layouts(copies: list[tuple[Cell, Cell]]) -> None:
    """Gives the kernel's layout to each source or target for which members would not be enough."""
    changed = True
    while changed:
        changed = False
        for source, target in copies + copies[::-1]:
            if target.is_local and not source.is_local and source.origins & OWN:
                target.expose("it is a copy of an object that has it")
            elif source.is_local and source.group.is_fetched and not target.is_local:
                source.expose("it comes from memory and goes back as a whole")
            elif target.is_local and (source.group.is_fetched or not source.is_local):
                if target.group.is_fetched:
                    continue
                target.group.is_fetched = True
            else:
                continue
            changed = True
