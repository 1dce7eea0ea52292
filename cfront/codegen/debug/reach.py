"""Works out which records LLVM's BTF writer may define.

That writer starts from functions, globals and relocations, and follows every type, except that a
named record behind a member's pointer stays a forward declaration. What it does with a type that
it meets twice depends on the order, so this errs towards defining: a body that LLVM ignores only
costs time, while a missing one would change BTF.
"""

from __future__ import annotations

from typing import Final

POINTER: Final = 0
WRAPPER: Final = 1  # a typedef, a qualifier, or a pointer with type tags
CONTAINER: Final = 2  # an array or a function type
NAMED_RECORD: Final = 3
UNNAMED_RECORD: Final = 4

_AS_ROOT: Final = 0
_AS_MEMBER: Final = 1
_AS_POINTEE: Final = 2


class Shape:
    """What matters here of a type's node. Scalars need none."""

    def __init__(self, kind: int, operands: list[str]) -> None:
        self.kind: Final = kind
        self.operands: Final = operands


class Reach:
    def __init__(self) -> None:
        self.shapes: Final[dict[str, Shape]] = {}
        # The nodes that may be in BTF. A record counts only if it is there with its members.
        self.reached: Final[set[str]] = set()
        # Records that were reached, and whose members the caller has yet to pass to `add_member`.
        self.new_records: Final[list[str]] = []
        self._roots: Final[set[str]] = set()

    def add_root(self, node: str) -> None:
        self._walk(node, _AS_ROOT)

    def add_member(self, node: str) -> None:
        self._walk(node, _AS_MEMBER)

    def _walk(self, start: str, start_use: int) -> None:
        pending = [(start, start_use)]
        while pending:
            node, use = pending.pop()
            shape = self.shapes.get(node)
            if shape is None or node in self._roots:
                continue
            if shape.kind == NAMED_RECORD and use == _AS_POINTEE:
                continue
            if shape.kind == POINTER and use != _AS_ROOT:
                met_again = node in self.reached and self._ends_in_wrapper(shape)
                use = _AS_ROOT if met_again else _AS_POINTEE
            elif shape.kind != WRAPPER:
                use = _AS_ROOT
            self.reached.add(node)
            if use == _AS_ROOT:
                self._roots.add(node)
            if shape.kind >= NAMED_RECORD:
                self.new_records.append(node)
            for operand in shape.operands:
                pending.append((operand, use))

    def _ends_in_wrapper(self, shape: Shape) -> bool:
        """LLVM defines the `x` of a second `const struct x *` member, but not of `struct x *`."""
        while True:
            base = self.shapes.get(shape.operands[0])
            if base is None or base.kind > WRAPPER:
                return shape.kind == WRAPPER
            shape = base
