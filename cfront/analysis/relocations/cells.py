"""Where objects and pointers come from and go to, and the layout that follows from it."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import FieldDecl

# What a cell may be, as bits.
OWN: Final = 1  # a record for which this file sets aside `room` bytes
UNBOUNDED: Final = 2  # memory whose end only the verifier knows
PRESET: Final = 4  # a static variable that is `const` or has initial values
MUTABLE: Final = 8  # anything else
BLANK: Final = 16  # bytes of the program's that start with no values
BUFFER: Final = 32  # the stack, a map or a packet, and so no kernel object
RIGID: Final = 64  # memory whose address only an immediate moves, without CAP_PERFMON
CONTEXT: Final = 128
IN_SEQUENCE: Final = 256  # other records may follow it
MEMBER: Final = 512  # one that is no array, so a pointer that moves leaves it
UNKNOWN: Final = MUTABLE | UNBOUNDED
PACKET: Final = BUFFER | RIGID  # or a ring buffer or a dynptr's slice


class Group:
    """Objects and all pointers into them, which must agree on one layout."""

    def __init__(self) -> None:
        self.cells: Final[list[Cell]] = []
        self.reason = ""  # why it has the kernel's layout; empty if it has this file's
        self.used: Final[set[FieldDecl]] = set()  # here, or where its contents go
        self.given: Final[set[FieldDecl]] = set()  # other than zero, by braces
        self.assigned: Final[set[FieldDecl | None]] = set()  # None stands for any
        self.is_fetched = False  # it has this file's layout, and gets members from the kernel's
        self.is_written = False  # a record or a member at a time
        self.is_filled = False  # with bytes that may be several records
        self.is_stepped = False  # by a pointer to records
        self.is_overrun = False  # a member is reached through the address of another

    @property
    def is_laid_out(self) -> bool:
        """Whether only the program has put records there, at distances of their local size."""
        return self.is_written and not self.is_filled


class Cell:
    """An object, or what a pointer points to."""

    def __init__(self, origins: int = 0, reason: str = "") -> None:
        self.group = Group()
        self.group.cells.append(self)
        self.group.reason = reason
        self.origins = origins
        self.inherits = -1  # the origins that it takes from the pointers assigned to it
        self.room = 0  # of the largest record that it may be
        self.least = 0  # of the smallest record or array of bytes
        self.users: Final[list[Cell]] = []  # the pointers that it is assigned to
        self.is_steady = True  # it gets its value only where it is declared
        self.branches = 0  # that came before its declaration
        self.unguarded: Final[set[FieldDecl]] = set()  # named with no branch since then

    @property
    def is_local(self) -> bool:
        """Whether it has this file's layout. A pointer that is only ever null has the kernel's."""
        return not self.group.reason and bool(self.origins & BUFFER)

    @property
    def is_bounded(self) -> bool:
        return self.origins & (OWN | UNBOUNDED) == OWN

    @property
    def is_own_array(self) -> bool:
        return self.is_bounded and self.group.is_laid_out

    @property
    def may_be_own_array(self) -> bool:
        return bool(self.origins & OWN or (self.origins & BLANK and self.group.is_laid_out))

    def expose(self, reason: str) -> None:
        self.group.reason = self.group.reason or reason

    def point_to(self, source: Cell) -> None:
        source.users.append(self)
        kept, other = source.group, self.group
        if len(kept.cells) < len(other.cells):
            kept, other = other, kept
        if kept is not other:
            kept.reason = source.group.reason or self.group.reason
            kept.used.update(other.used)
            kept.given.update(other.given)
            kept.assigned.update(other.assigned)
            kept.is_written = kept.is_written or other.is_written
            kept.is_filled = kept.is_filled or other.is_filled
            kept.is_stepped = kept.is_stepped or other.is_stepped
            kept.cells.extend(other.cells)
            for cell in other.cells:
                cell.group = kept


def spread_origins(cells: list[Cell]) -> None:
    pending = [cell for cell in cells if cell.origins and cell.users]
    while pending:
        cell = pending.pop()
        for user in cell.users:
            origins = user.origins | (cell.origins & user.inherits)
            room, least = user.room, user.least
            if user.inherits & OWN:
                room, least = max(room, cell.room), min(least or cell.least, cell.least or least)
            if (origins, room, least) != (user.origins, user.room, user.least):
                user.origins, user.room, user.least = origins, room, least
                pending.append(user)


def spread_used(copies: list[tuple[Cell, Cell]]) -> None:
    """From each target back to its source."""
    pairs = {(source.group, target.group) for source, target in copies}
    while behind := [pair for pair in pairs if not pair[1].used <= pair[0].used]:
        for source, target in behind:
            source.used.update(target.used)


def settle_layouts(copies: list[tuple[Cell, Cell]]) -> None:
    """Gives the kernel's layout to each source or target for which members would not be enough."""
    changed = True
    while changed:
        changed = False
        for source, target in copies + copies[::-1]:
            is_fetched = source.is_local and source.group.is_fetched
            if target.is_local and not source.is_local and source.origins & OWN:
                target.expose("it is a copy of an object that has it")
            elif is_fetched and not target.is_local:
                source.expose("it comes from memory and goes back as a whole")
            elif target.is_local and not target.group.is_fetched:
                if source.is_local and not is_fetched:
                    continue
                target.group.is_fetched = True
            else:
                continue
            changed = True
