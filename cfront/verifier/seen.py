"""The values that the verifier will allow for.

These may err either way: too wide costs a needless instruction, and too narrow leaves the program
as LLVM made it.
"""

from __future__ import annotations

from typing import Final

from cfront.verifier import intervals
from cfront.verifier.addresses import Address, relocation_in
from cfront.verifier.code import BINARY, Block, Instruction
from cfront.verifier.conditions import Point, Test, at, point_of
from cfront.verifier.intervals import Interval
from cfront.verifier.module import Definition, Module
from cfront.verifier.ranges import CHOICES, DIVISIONS, MOST_WAYS, SAME, Ranges, operation
from cfront.verifier.syntax import width_of
from cfront.verifier.writer import Use

_MOST_SOURCES: Final = 256
_NO_CALL: Final = 1 << 40


class SeenRanges(Ranges):
    def __init__(self, module: Module, definition: Definition) -> None:
        super().__init__(module, definition)
        self._at_definition: Final[dict[str, Interval]] = {}
        self._first_calls: Final[dict[Block, int]] = {}

    def is_counted(self, value: str) -> bool:
        """Whether only constants go into it. The verifier then has its exact value on each path."""
        pending, seen = [value], {value}
        while pending:
            value = pending.pop()
            found = self.function.definition(value)
            if found is None:
                if value.startswith("%"):
                    return False
                continue
            if found.opcode == "load":
                if not self._is_frozen(found):
                    return False
                continue
            is_exact = found.opcode in BINARY and found.opcode not in DIVISIONS
            is_exact |= found.opcode in ("phi", "select", "zext", "sext", "trunc", "freeze")
            if found.opcode == "icmp":
                continue
            if not (is_exact or operation(found) in CHOICES) or len(seen) > _MOST_SOURCES:
                return False
            pending += [each for each in found.operands if each not in seen]
            seen.update(found.operands)
        return True

    def is_extended(self, value: str, depth: int = 0) -> bool:
        """Whether the register of a narrow value has zeros above it."""
        found = self.function.definition(value)
        if found is None:
            return not value.startswith("%")
        if found.opcode in ("phi", "select") or operation(found) in CHOICES:
            operands = found.values
            return depth < 3 and all([self.is_extended(each, depth + 1) for each in operands])
        if found.type == "i32" and self.module.has_32_bit_registers:
            return found.opcode in BINARY or found.opcode in ("load", "zext", "sext")
        if found.opcode == "load" and found.type == "i16":
            # LLVM masks a copy of it if it is read bytewise, merged, or extended by its sign.
            is_signed = any([user.opcode == "sext" for user in self.function.users(value)])
            return depth == 0 and found.alignment > 1 and not is_signed
        return found.opcode == "load" and (found.type == "i32" or found.type == "i8")

    def _is_frozen(self, load: Instruction) -> bool:
        """Whether it reads what the loader fixes before the verifier runs."""
        if relocation_in(self.function, load.name):
            return True
        address = Address(self.module, self.function, load.operands[0])
        variable = self.module.variable(address.base)
        if variable is None or address.indices:
            return False
        return variable.is_constant or variable.section.startswith((".rodata", ".kconfig"))

    def _line(self, point: Point) -> int:
        return min(point.line, self._first_call(point.block) + 1)

    def _tested(self, value: str, width: int, result: Interval, point: Point) -> Interval:
        sets: list[Interval] = []
        for test in self.conditions.tests_of(value, point):
            is_open = self.function.plain(test.other) in self._open
            if not is_open and self._is_visible(test, width, point):
                where = point if test.target is None else at(test.target.instructions[0])
                other = self.of(test.other, width, where)
                sets.append(intervals.allowed(test.predicate, other, width))
        return intervals.narrowed(result, sets, width)

    def _is_visible(self, test: Test, width: int, point: Point) -> bool:
        """Whether the test is made on the value's own register, in a way that Linux 6.1 follows."""
        is_native = width == 64 or (width == 32 and self.module.has_32_bit_registers)
        if test.predicate == "ne" or (not is_native and test.predicate[0] == "s"):
            return False
        if width < 64 and not self.is_extended(test.subject):
            return False
        return test.target is None or not self._calls_between(test.target, point)

    def _calls_between(self, upper: Block, point: Point) -> bool:
        """A value that outlives a call may have been saved before it was tested."""
        block, line = point.block, point.line
        while self._first_call(block) >= line:
            if block is upper:
                return False
            block, line = self.conditions.flow.parent[block], _NO_CALL
        return True

    def _first_call(self, block: Block) -> int:
        if block not in self._first_calls:
            lines = [each.line for each in block.instructions if each.is_real_call]
            self._first_calls[block] = lines[0] if lines else _NO_CALL
        return self._first_calls[block]

    def _computed(self, value: str, width: int, point: Point) -> Interval:
        """The verifier does not learn from a later test of an operand."""
        if value not in self._at_definition:
            found = self.function.definition(value)
            if found is None:
                return super()._computed(value, width, point)  # the callers see to its bounds
            self._at_definition[value] = self._result(found, width)
        return self._at_definition[value]

    def _result(self, found: Instruction, width: int) -> Interval:
        opcode, operands, point = operation(found), found.operands, at(found)
        if (opcode in BINARY and opcode not in DIVISIONS) or opcode in CHOICES:
            left, right = self.of(operands[0], width, point), self.of(operands[1], width, point)
            if opcode in CHOICES and not self._is_compared_in_place(found, opcode, width):
                return intervals.union(left, right, width)
            low, high = intervals.combined(opcode, left, right, width)
            if opcode == "lshr":  # with a scale it becomes a shorter shift and a mask
                return 0, high + 1 if high & high + 1 else high
            return low, high
        if opcode in ("zext", "sext", "trunc"):
            old = width_of(found.types[0])
            low, high = intervals.changed(opcode, self.of(operands[0], old, point), old, width)
            is_masked = opcode == "zext" and old < 32 and not self.is_extended(operands[0])
            return 0 if is_masked else low, high
        if opcode in SAME and found.types[0] == found.type:
            return self.of(operands[0], width, point)
        if opcode != "select" and (opcode != "phi" or len(operands) > MOST_WAYS):
            return intervals.full(width)
        ways: list[Interval] = []
        for use in [Use(found, index) for index in range(int(opcode == "select"), len(operands))]:
            # A narrow value is often copied before a `select` compares it.
            where = point_of(self.function, use) if use.source or width == 64 else point
            ways += [] if use.value in ("poison", "undef") else [self.of(use.value, width, where)]
        return intervals.hull(ways, width)

    def _is_compared_in_place(self, choice: Instruction, predicate: str, width: int) -> bool:
        if width == 64:
            return True
        is_extended = all([self.is_extended(each) for each in choice.operands])
        if not self.module.has_32_bit_registers:
            return is_extended and predicate.startswith("u")
        is_last = all([self._ends_at(each, choice) for each in choice.operands])
        return is_extended and is_last and (width == 32 or predicate.startswith("u"))

    def _ends_at(self, value: str, choice: Instruction) -> bool:
        """Else it is copied before it is compared, and Linux 6.1 does not link 32-bit copies."""
        users = self.function.users(value) if value.startswith("%") else []
        return all([user is choice for user in users])
