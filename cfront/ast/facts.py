"""What a compile found out about tags and relocations, as plain records."""

from __future__ import annotations

from typing import Final

from cfront.basic.source import Position


class Tag:
    """`kind` is "decl" or "type". `owner` names the declaration, such as `struct event.pid`."""

    def __init__(self, kind: str, text: str, owner: str, location: Position) -> None:
        self.kind: Final = kind
        self.text: Final = text
        self.owner: Final = owner
        self.location: Final = location

    def __repr__(self) -> str:
        return f"<Tag {self.kind} {self.text!r} on {self.owner} at {self.location}>"


class Access:
    """One CO-RE access. `kind` is libbpf's name for it, such as `byte_off` or `type_exists`."""

    def __init__(
        self,
        location: Position,
        function: str,
        expression: str,
        root: str,
        access: str,
        kind: str,
        offset: int | None,
    ) -> None:
        self.location: Final = location
        self.function: Final = function
        self.expression: Final = expression
        self.root: Final = root  # the type as written
        self.access: Final = access  # such as "0:2:1"
        self.kind: Final = kind
        self.offset: Final = offset  # of a member, in bytes, in the local layout

    def __repr__(self) -> str:
        return f"<Access {self.kind} {self.root} {self.access} at {self.location}>"


class Frozen:
    """A constant that holds the local layout of a kernel type.

    `kind` is sizeof, offsetof, stride or enumerator. `root` is `struct x`, `union x`, `enum x` or a
    typedef name, and `member` the path (`a.b[2]`) or the enumerator, where there is one.
    """

    def __init__(self, location: Position, kind: str, root: str, member: str, value: int) -> None:
        self.location: Final = location
        self.kind: Final = kind
        self.root: Final = root
        self.member: Final = member
        self.value: Final = value

    def __repr__(self) -> str:
        return f"<Frozen {self.kind} {self.root} {self.member} = {self.value} at {self.location}>"
