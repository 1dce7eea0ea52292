"""How far the verifier lets an index or a size go, where the object's size is known."""

from __future__ import annotations

from typing import Final

from cfront.verifier import intervals
from cfront.verifier.addresses import Address, is_transfer
from cfront.verifier.conditions import Point, at
from cfront.verifier.kinds import is_packet
from cfront.verifier.module import Definition, Module
from cfront.verifier.ranges import Ranges
from cfront.verifier.seen import SeenRanges
from cfront.verifier.syntax import number_of, width_of
from cfront.verifier.writer import Use

# The helpers whose third argument is any address: probe_read, copy_from_user and their kin.
READS_ANYWHERE: Final = (4, 45, 112, 113, 114, 115, 148, 191)
# Those, and the others that take a size of 0.
TAKES_NO_BYTES: Final = (*READS_ANYWHERE, 25, 28, 67, 111, 121, 127, 130, 141, 147, 165, 201, 202)
_TAKES_A_SIZE: Final = (*TAKES_NO_BYTES, 9, 26, 189, 190)
_GIVES_A_VALUE: Final = (1, 81, 107, 145, 156, 195, 210)  # of the map that is the first argument
_RINGBUF_RESERVE: Final = 131
_LONGEST_PACKET: Final = 0xFFFF


def size_behind(module: Module, definition: Definition, pointer: str, depth: int = 0) -> int:
    """The bytes that are known to follow a pointer."""
    function = definition.code
    found = function.definition(pointer)
    if found is None:
        variable = module.variable(pointer) if pointer.startswith("@") else None
        return 0 if variable is None else module.size_of(variable.type)
    if found.opcode == "alloca":
        return module.local_size(found)
    if found.helper in _GIVES_A_VALUE:
        return module.value_size(found.operands[0])
    if found.helper == _RINGBUF_RESERVE:
        return number_of(found.operands[1]) or 0
    if found.opcode in ("phi", "select") and depth < 3:
        ways = [Address(module, function, each) for each in found.values if each != "null"]
        sizes = [
            0 if way.indices else size_behind(module, definition, way.base, depth + 1) - way.offset
            for way in ways
        ]
        return min(sizes, default=0)
    return _LONGEST_PACKET if is_packet(module, definition, pointer) else 0


class Rooms:
    def __init__(self, actual: Ranges, seen: SeenRanges) -> None:
        self._actual: Final = actual
        self._seen: Final = seen

    def of_index(self, index: tuple[str, int], use: Use) -> tuple[int, int]:
        """The lowest index that an access allows, and the highest or -1."""
        start, left = self._bytes(use.value, at(use.instruction), index)
        extent, scale = self._extent(use), max(index[1], 1)
        return max(-(start // scale), 0), (left - extent) // scale if 0 < extent <= left else -1

    def of_size(self, use: Use) -> int:
        """The highest size that a call's buffer allows, or a number below 1."""
        call = use.instruction
        is_known = call.helper in _TAKES_A_SIZE and use.index > 0
        return self._bytes(call.operands[use.index - 1], at(call), ("", 0))[1] if is_known else 0

    def _bytes(self, pointer: str, point: Point, skipped: tuple[str, int]) -> tuple[int, int]:
        """The fewest that lie before and after a pointer, if one of its indices is 0."""
        seen = self._seen
        address = Address(seen.module, seen.function, pointer)
        left = size_behind(seen.module, seen.definition, address.base) - address.offset
        others = list(address.indices)
        if skipped in others:
            others.remove(skipped)
        for index, scale in others if left > 0 else []:
            ranges = self._actual if seen.is_counted(index) else seen
            left -= intervals.unsigned(ranges.of(index, 64, point), 64)[1] * scale
        return address.offset, left

    def _extent(self, use: Use) -> int:
        """The most bytes that it reaches, or 0 if that is not known."""
        user, index = use.instruction, use.index
        if user.opcode in ("load", "store"):
            return self._seen.module.size_of(user.type)
        if user.opcode in ("atomicrmw", "cmpxchg"):
            return user.alignment
        if is_transfer(user):
            return number_of(user.operands[2]) or 0
        width = width_of(user.types[index + 1]) if index + 1 < len(user.types) else 0
        if user.helper not in _TAKES_A_SIZE or not width:
            return 0
        size = self._actual.of(user.operands[index + 1], width, at(user))
        return max(intervals.unsigned(size, width)[1], 1)
