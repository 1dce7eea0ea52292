"""The values that an integer has at some point, by its operands and by the tests that name it."""

from __future__ import annotations

from typing import Final

from cfront.verifier import intervals
from cfront.verifier.code import BINARY, Function, Instruction
from cfront.verifier.conditions import Point, leaving
from cfront.verifier.intervals import Interval
from cfront.verifier.module import Definition, Module
from cfront.verifier.switches import table_entries
from cfront.verifier.syntax import between, number_of, split, value_in, width_of

DIVISIONS: Final = ("udiv", "sdiv", "urem", "srem")
CHOICES: Final = ("umin", "umax", "smin", "smax")
SAME: Final = ("freeze", "bitcast")
MOST_WAYS: Final = 32  # of a `phi`
_DEEPEST: Final = 14
_FARTHEST: Final = 1 << 29
_COUNTS: Final = ("ctpop", "ctlz", "cttz")


def operation(instruction: Instruction) -> str:
    """The opcode, or the name of an intrinsic."""
    is_intrinsic = instruction.detail.startswith("@llvm.")
    return between(instruction.detail, "@llvm.", ".i") if is_intrinsic else instruction.opcode


def step_of(function: Function, counter: Instruction) -> Instruction | None:
    """The `add` by which a loop advances a `phi`."""
    for step in [function.definition(each) for each in counter.read().operands]:
        if step is not None and step.opcode == "add" and step.operands[0] == counter.name:
            return step
    return None


class Ranges:
    """Never too narrow, since code relies on them."""

    def __init__(self, module: Module, definition: Definition) -> None:
        self.module: Final = module
        self.definition: Final = definition
        self.function: Final = definition.code
        self.conditions: Final = definition.conditions
        self._known: Final[dict[tuple[str, int], Interval]] = {}
        self._phis: Final[dict[Instruction, Interval]] = {}
        self._open: Final[set[str]] = set()
        self._depth = 0

    def of(self, value: str, width: int, point: Point) -> Interval:
        value = self.function.plain(value)
        number = number_of(value)
        if number is not None:
            return number, number
        is_plain = point.target is None and not point.outcomes
        key = (value, self._line(point))
        if is_plain and key in self._known:
            return self._known[key]
        result = intervals.full(width)
        if self._depth >= _DEEPEST or not value.startswith("%"):
            return result
        self._depth += 1
        if value in self._open:  # it depends on itself, and so has only its tests to go by
            result = self._tested(value, width, result, point)
        else:
            self._open.add(value)
            result = self._found(value, width, point)
            self._open.discard(value)
            if is_plain:
                self._known[key] = result
        self._depth -= 1
        return result

    def _line(self, point: Point) -> int:
        """One that has the same ranges."""
        return point.block.instructions[0].line

    def _found(self, value: str, width: int, point: Point) -> Interval:
        return self._tested(value, width, self._computed(value, width, point), point)

    def _tested(self, value: str, width: int, result: Interval, point: Point) -> Interval:
        sets = [
            intervals.allowed(test.predicate, self.of(test.other, width, point), width)
            for test in self.conditions.tests_of(value, point)
            if self.function.plain(test.other) not in self._open
        ]
        return intervals.narrowed(result, sets, width)

    def _computed(self, value: str, width: int, point: Point) -> Interval:
        """What follows from the instruction that gives the value, and from later tests of its
        operands."""
        found = self.function.definition(value)
        if found is None:
            declared = self.definition.parameters.get(value, "")
            return _declared(declared if self.definition.is_static else "", width)
        opcode, operands = operation(found), found.operands
        if entries := table_entries(self.module, self.function, found):
            return intervals.hull([(each, each) for each in entries], width)
        if opcode in BINARY or opcode in CHOICES or opcode == "usub.sat":
            left, right = self.of(operands[0], width, point), self.of(operands[1], width, point)
            return intervals.combined(opcode, left, right, width)
        if opcode in ("zext", "sext", "trunc", "abs") or opcode in _COUNTS:
            old = width_of(found.types[0])
            return intervals.changed(opcode, self.of(operands[0], old, point), old, width)
        if opcode == "select":
            yes, no = point.given(operands[0], True), point.given(operands[0], False)
            ways = [self.of(operands[1], width, yes), self.of(operands[2], width, no)]
            return intervals.hull(ways, width)
        if opcode == "phi":
            return self._of_phi(found, width)
        if opcode in SAME and found.types[0] == found.type:
            return self.of(operands[0], width, point)
        if opcode == "load":
            reference = between(found.text, ", !range ", ",")
            bounds = split(self.module.node(reference)[2:-1]) if reference else []
            return _half_open(bounds, width) if len(bounds) == 2 else intervals.full(width)
        callee = self.module.functions.get(found.detail)
        # A result that codegen has marked keeps its tests, and another program may supply it.
        if callee is None or (not callee.is_static and self._is_marked(value)):
            return intervals.full(width)
        return _declared(callee.result, width)

    def _is_marked(self, value: str) -> bool:
        return any([user.is_mark for user in self.function.users(value)])

    def _of_phi(self, phi: Instruction, width: int) -> Interval:
        if phi not in self._phis:
            ways = [
                self.of(value, width, leaving(self.function.blocks[label], phi.block))
                for value, label in zip(phi.operands, phi.labels, strict=True)
                if value not in ("poison", "undef") and len(phi.operands) <= MOST_WAYS
            ]
            result = intervals.hull(ways, width)
            self._phis[phi] = intervals.common(self._of_counter(phi, width), result, width)
        return self._phis[phi]

    def _of_counter(self, counter: Instruction, width: int) -> Interval:
        """Guesses that a loop's counter stays on one side of its start, and checks one round."""
        step, blocks = step_of(self.function, counter), self.function.blocks
        stride = None if step is None else number_of(step.operands[1])
        is_plain = len(counter.operands) == 2 and width >= 16
        if step is None or stride is None or not is_plain or step.name not in counter.operands:
            return intervals.full(width)
        back = counter.operands.index(step.name)
        entry = leaving(blocks[counter.labels[1 - back]], counter.block)
        again = leaving(blocks[counter.labels[back]], counter.block)
        low, high = intervals.signed(self.of(counter.operands[1 - back], width, entry), width)
        reach = min(1 << width - 2, _FARTHEST)
        ends = [high + reach] if stride > 0 else [low - reach, 0]
        for value in (counter.name, step.name):
            for test in self.conditions.tests_of(value, again):
                end = number_of(test.other)
                ends += [] if end is None else [end - stride, end]
        for end in sorted(set(ends), reverse=stride < 0) if high - low < reach else []:
            guess = (low, max(high, end)) if stride > 0 else (min(low, end), high)
            new = self._after_round(counter, step, guess, again)
            least = guess[0] + (new[0] - guess[0]) % (1 << width)
            if least + intervals.span(new) <= guess[1]:
                return min(low, least), max(high, least + intervals.span(new))
        return intervals.full(width)

    def _after_round(
        self, counter: Instruction, step: Instruction, before: Interval, again: Point
    ) -> Interval:
        width, stride = width_of(counter.type), number_of(step.operands[1]) or 0
        low, high = self._tested(counter.name, width, before, again)
        return self._tested(step.name, width, (low + stride, high + stride), again)


def _declared(attributes: str, width: int) -> Interval:
    bounds = between(attributes, " range(", ")")
    return _half_open(split(bounds), width) if bounds else intervals.full(width)


def _half_open(bounds: list[str], width: int) -> Interval:
    low, end = (number_of(value_in(each)) or 0 for each in bounds)
    return low, low + (end - low - 1) % (1 << width)
