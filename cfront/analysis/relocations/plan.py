"""The decisions about relocations, as data. docs/attributes.md has the rule that they follow."""

from __future__ import annotations

from typing import Final

from cfront.ast.declarations import FieldDecl, VarDecl
from cfront.ast.facts import Decision, Frozen
from cfront.ast.layout import size_of
from cfront.ast.node import Expr
from cfront.ast.types import Type

# The kinds of `__builtin_preserve_field_info`.
BYTE_OFFSET: Final = 0
BYTE_SIZE: Final = 1
EXISTS: Final = 2
SIGNEDNESS: Final = 3
LEFT_SHIFT: Final = 4
RIGHT_SHIFT: Final = 5

# The members and array indices that lead from an object to a part of it.
Path = tuple[FieldDecl | int, ...]


class Step:
    """A member or an element of `container`. With the steps before it, it is one relocation."""

    def __init__(self, parent: Step | None, container: Type, selected: Type, index: int) -> None:
        self.parent: Final = parent
        self.container: Final = container  # a record, an array or a pointer, as written
        self.selected: Final = selected
        self.size: Final = size_of(selected)
        self.index: Final = index
        self.field: FieldDecl | None = None
        self.bit_field: FieldDecl | None = None
        # The relocation, if the chain ends here. With no root it is plain arithmetic.
        self.root: Type | None = None
        self.indices: list[int] = []
        self.bit_offset = 0
        # Where an unnamed record is reached as a member of a named one: that member.
        self.lead: Step | None = None

    @property
    def key(self) -> object:
        """Equal for steps that name the same member or element of the same type."""
        return (self.root and self.root.proper, tuple(self.indices))


class Window:
    """How a bit-field is touched.

    With a `piece` size: that many bytes at a time, and `count` of them if that is enough.
    Without: by one access of just enough bytes, from a multiple of `alignment` in its unit; if
    that is 0, with no arithmetic on the pointer.
    """

    def __init__(self, piece: int, count: int, alignment: int) -> None:
        self.piece: Final = piece
        self.count: Final = count
        self.alignment: Final = alignment


class Route:
    """A chain of steps from `start`, a pointer or an object, and what its use needs."""

    def __init__(self, start: Expr, step: Step) -> None:
        self.start: Final = start
        self.step: Final = step
        self.window: Window | None = None
        self.may_resize = False  # and libbpf then refuses a relocation inside a load or a store
        self.hides_base = False  # LLVM must not move a constant from the base into the access
        self.in_packet = False  # so no register may be added to the address
        self.room = 0  # the bytes that this file has from the chain's start on; 0 if unknown
        self.reach = 0  # the load stops unless this many of the member's bytes are in the room
        self.may_widen = False  # the loader gives the store the member's size in the kernel
        # For a static initial value: the load stops if the member has moved onto any of these
        # bits, each a start and a count.
        self.avoids: list[tuple[int, int]] = []
        self.next_given = 0  # or if it has grown past this bit, unless that is 0
        self.may_be_replaced = False  # the initial value, so only what clang gets right is checked


class Part:
    """An assignment that the plan makes up. `probe` leads to it, if the kernel can move it."""

    def __init__(self, path: Path, target: Expr, source: Expr, probe: Step | None) -> None:
        self.path: Final = path
        self.target: Final = target
        self.source: Final = source
        self.probe: Final = probe
        self.is_optional = True  # so the kernel may lack the member, or give it another size
        self.value: Expr | None = None  # in braces, in place of the source; None is zero
        self.copy: Copy | None = None  # of that value


class Copy:
    """In this order: `checks` stop the load, the target is cleared or copied, `parts` are moved."""

    def __init__(self, target: Expr, source: Expr) -> None:
        self.target: Final = target
        self.source: Final = source
        self.checks: list[Part] = []
        self.fitting: tuple[Type, int] | None = None  # they all pass if this type fits this room
        self.clears = False
        self.parts: list[Part] = []
        self.if_grown: Type | None = None  # the parts are needed only if this record has grown
        self.limit: Type | None = None  # no more than the kernel's size of this is written
        self.ahead: list[Expr] = []  # of braces: values to evaluate before any is stored


class Stride:
    """A pointer steps by `count` times the kernel's size of an element or a type."""

    def __init__(self, element: Step | None, type: Type, count: int, in_packet: bool) -> None:
        self.element: Final = element
        self.type: Final = type
        self.count: Final = count
        self.in_packet: Final = in_packet


class TypeQuestion:
    """A builtin that asks about a type, or about its enumerator number `index`."""

    def __init__(self, type: Type, kind: int, index: int = 0) -> None:
        self.type: Final = type
        self.kind: Final = kind
        self.index: Final = index
        self.mask = 0  # the bits of the answer that count, if not all do


class Relocations:
    """What has no entry here is emitted as plain C. Keys have no parentheses around them."""

    def __init__(self) -> None:
        self.accesses: Final[dict[Expr, Route]] = {}  # by the last member or element of a chain
        # Uses of a member that a copy may not have found: they stop the load if it is missing.
        self.witnesses: Final[dict[Expr, Step]] = {}
        self.escapes: Final[dict[Expr, list[Part]]] = {}  # checks, by the object whose address goes
        self.copies: Final[dict[Expr, Copy]] = {}  # by the value, or by the braces
        self.in_place: Final[set[Expr]] = set()  # assigned values that get no temporary
        # The variable whose value a statement expression has, if it can live in the target.
        self.results: Final[dict[Expr, VarDecl]] = {}
        self.brief: Final[set[Expr]] = set()  # such values that no pointer outlives
        self.strides: Final[dict[Expr, Stride]] = {}
        self.questions: Final[dict[Expr, TypeQuestion]] = {}
        self.decisions: Final[list[Decision]] = []  # about objects and copies, in words
        self.assumptions: Final[dict[Frozen, None]] = {}  # made where a use is out of sight
