"""What a compile found out about relocations, as plain records."""

from __future__ import annotations

from typing import Final

from cfront.basic.source import Position


class _Fact:
    """Compares and pickles by value. A named tuple would cost every compile its import time."""

    def as_dict(self) -> dict[str, object]:
        """In the order of the constructor's parameters."""
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Fact) and self.as_dict() == other.as_dict()

    def __hash__(self) -> int:
        return hash(tuple(self.as_dict().values()))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), tuple(self.as_dict().values())


class Access(_Fact):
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

    def as_dict(self) -> dict[str, object]:
        return {
            "location": self.location,
            "function": self.function,
            "expression": self.expression,
            "root": self.root,
            "access": self.access,
            "kind": self.kind,
            "offset": self.offset,
        }

    def __repr__(self) -> str:
        return f"<Access {self.kind} {self.root} {self.access} at {self.location}>"


class Frozen(_Fact):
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

    def as_dict(self) -> dict[str, object]:
        return {
            "location": self.location,
            "kind": self.kind,
            "root": self.root,
            "member": self.member,
            "value": self.value,
        }

    def __repr__(self) -> str:
        return f"<Frozen {self.kind} {self.root} {self.member} = {self.value} at {self.location}>"


class Decision(_Fact):
    """What the compiler does about an `object` or a `copy` that holds a relocatable record."""

    def __init__(self, location: Position, kind: str, subject: str, plan: str) -> None:
        self.location: Final = location
        self.kind: Final = kind
        self.subject: Final = subject  # a variable's name, or the value that is copied
        self.plan: Final = plan

    def as_dict(self) -> dict[str, object]:
        return {
            "location": self.location,
            "kind": self.kind,
            "subject": self.subject,
            "plan": self.plan,
        }

    def __repr__(self) -> str:
        return f"<Decision {self.kind} {self.subject}: {self.plan} at {self.location}>"
