"""Cut a function at the targets of its jumps, and find the pieces that lead somewhere."""

from bisect import bisect_right
from collections.abc import Iterable

from cfront.bpf import instructions as bpf
from cfront.bpf.decoding import Instruction, destinations


class Blocks:
    """A block has one way in, at its start, but may branch out anywhere."""

    def __init__(self, code: list[Instruction], start: int, end: int, table: list[int]) -> None:
        """`table` holds every place that an indirect jump might go to."""
        self.destinations: dict[int, list[int]] = {
            index: destinations(code[index], index, table)
            for index in range(start, end)
            if code[index].opcode in bpf.JUMPS
        }
        self.starts = {start, end} | {
            to for places in self.destinations.values() for to in places if start <= to < end
        }
        self._sorted_starts = sorted(self.starts)
        self.predecessors: dict[int, list[int]] = {}
        for index, places in self.destinations.items():
            for to in places:
                self.predecessors.setdefault(to, []).append(self.start_of(index))
        for block in self._sorted_starts[1:]:
            if code[block - 1].opcode not in bpf.NEVER_FALL_THROUGH:
                self.predecessors.setdefault(block, []).append(self.start_of(block - 1))

    def leading_to(self, indices: Iterable[int]) -> set[int]:
        """The starts of the blocks from which some path gets to one of these instructions."""
        found = set(map(self.start_of, indices))
        pending = list(found)
        while pending:
            for block in self.predecessors.get(pending.pop(), ()):
                if block not in found:
                    found.add(block)
                    pending.append(block)
        return found

    def start_of(self, index: int) -> int:
        return self._sorted_starts[bisect_right(self._sorted_starts, index) - 1]
