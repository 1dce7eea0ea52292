"""The registers and the stack at one point on a path, and the states gathered where paths meet."""

from __future__ import annotations

from typing import Final

from cfront.tools.check import values
from cfront.tools.check.values import STACK, UNKNOWN, ZERO, Value

# By address: a size and a value. Whatever is not here is unknown.
Stack = dict[int, tuple[int, Value]]
RegisterOrSlot = int | tuple[int, int]  # a number, or a stack address and a size

REGISTERS: Final = 16  # all that an instruction can name, so that damaged code needs no check

_MERGES_BEFORE_WIDENING: Final = 2


class State:
    __slots__ = ("copies", "registers", "stack")

    def __init__(
        self, registers: list[Value], stack: Stack, copies: dict[RegisterOrSlot, int]
    ) -> None:
        self.registers = registers
        self.stack = stack
        self.copies = copies  # holders with the same entry hold the same number

    def copy(self) -> State:
        return State(self.registers.copy(), self.stack.copy(), self.copies.copy())

    def same_as(self, other: State) -> bool:
        same_values = self.registers == other.registers and self.stack == other.stack
        return same_values and self.copies == other.copies

    def load(self, address: int, size: int) -> Value | None:
        slot = self.stack.get(address)
        if slot is not None and slot[0] == size:
            return slot[1]
        # The bytes may still be covered by slots of zeros, which never overlap.
        start = address
        while start not in self.stack and start > address - 7:
            start -= 1
        while start < address + size:
            slot = self.stack.get(start)
            if slot is None or slot[1] != ZERO:
                return None
            start += slot[0]
        return ZERO

    def store(self, address: int, size: int, value: Value) -> None:
        stack = self.stack
        aligned = address - address % 8
        # To the verifier, a write beside a value at the start of a word spoils the whole word.
        spoils_word = address != aligned and aligned in stack
        for start in range(aligned, aligned + 8 if spoils_word else address + size):
            if start in stack and (spoils_word or start + stack[start][0] > address):
                del stack[start]
        if size < 8:
            value = values.truncate(value, 8 * size)
        # The verifier follows zeros anywhere, but other values only in aligned slots.
        if value == ZERO or (address % 8 == 0 and value != UNKNOWN):
            stack[address] = (size, value)

    def forget(self, low: int, high: int) -> None:
        """Something may have been written between two addresses."""
        for start, (size, value) in list(self.stack.items()):
            if start < high and start + size > low:
                del self.stack[start]
                if value.kind == STACK:  # it may be intact, and be stored through later
                    self.stack[start] = (size, values.somewhere_above(value))

    def joined(self, other: State, widen: bool) -> State:
        registers = [
            ours if ours == theirs else values.join(ours, theirs, widen)
            for ours, theirs in zip(self.registers, other.registers, strict=True)
        ]
        stack = self.stack.copy()
        if stack != other.stack:
            for address in {address for address, _ in stack.items() ^ other.stack.items()}:
                size = (stack.get(address) or other.stack[address])[0]
                ours = self.load(address, size) or UNKNOWN
                value = values.join(ours, other.load(address, size) or UNKNOWN, widen)
                if value == UNKNOWN or (address not in stack and value.kind != STACK):
                    stack.pop(address, None)
                else:
                    stack[address] = (size, value)
        return State(registers, stack, dict(self.copies.items() & other.copies.items()))


class Junction:
    """The states that have arrived at an instruction: the first few apart, then all the rest.

    Those are merged into one or, unless `merges`, dropped.
    """

    __slots__ = ("_kept_apart", "_merge_count", "_merges", "pending", "states")

    def __init__(self, kept_apart: int, merges: bool) -> None:
        self.states: list[State] = []
        self.pending: set[int] = set()  # the states still to be followed, by index
        self._kept_apart = kept_apart
        self._merges = merges
        self._merge_count = 0

    def add(self, state: State) -> None:
        states = self.states
        if len(states) >= self._kept_apart and not self._merges:
            return
        for known in states:
            if state.same_as(known):
                return
        if len(states) <= self._kept_apart:
            states.append(state)
        else:
            if self._kept_apart not in self.pending:
                self._merge_count += 1
            merged = states[-1].joined(state, self._merge_count > _MERGES_BEFORE_WIDENING)
            if merged.same_as(states[-1]):
                return
            states[-1] = merged
        self.pending.add(len(states) - 1)
