"""Two ways to show the verifier a bound. Neither changes a value."""

from __future__ import annotations

from typing import Final

from cfront.verifier import intervals
from cfront.verifier.code import Block, Instruction
from cfront.verifier.conditions import Conditions, Point, Test, at, point_of
from cfront.verifier.intervals import Interval
from cfront.verifier.module import Module
from cfront.verifier.syntax import number_of, width_of
from cfront.verifier.writer import Use, Writer, before, uses


def clamp(
    module: Module, out: Writer, value: str, width: int, bounds: Interval, may_mask: bool = True
) -> str:
    low, high = bounds
    value = out.resize(value, width, 64, low < 0)
    if low < 0:  # the verifier loses a negative bound at the next shift
        value = out.compute(f"sub i64 {value}, {low}")
        value = clamp(module, out, value, 64, (0, high - low), may_mask)
        return out.resize(out.compute(f"add i64 {value}, {low}"), 64, width)
    value = out.hidden("i64", value)
    if may_mask and low == 0 and high & (high + 1) == 0:
        value = out.compute(f"and i64 {value}, {high}")
    elif module.has_less_than:
        value = out.choose(
            out.compute(f"icmp ult i64 {value}, {high + 1}"), "i64", value, str(high)
        )
    else:  # else `high + 1 > value`, of which Linux 6.1 takes both branches even if one cannot run
        value = out.choose(out.compute(f"icmp ugt i64 {value}, {high}"), "i64", str(high), value)
    if low > 0:
        value = out.hidden("i64", value)
        # Unsigned, `> 0` would become `!= 0`, from which Linux 6.1 learns nothing.
        inside = out.compute(f"icmp sgt i64 {value}, {low - 1}")
        value = out.choose(inside, "i64", value, str(low))
    return out.resize(out.hidden("i64", value), 64, width)


class KeptTests:
    """Has the program's own test made on the very register that is then used, which costs nothing.

    That register is new after the test, so no copy from before it can take its place.
    """

    def __init__(self, conditions: Conditions) -> None:
        self._conditions: Final = conditions
        self._function: Final = conditions.function
        self._kept: Final[dict[str, Test]] = {}  # by subject

    def keep(self, index: str, highest: int, point: Point) -> bool:
        """Whether a test can show that a 64-bit index is at most `highest`. It then will."""
        found = self._function.definitions.get(index)
        if found is not None and found.read().opcode == "add":
            added = number_of(found.operands[1]) or 0
            return added > 0 and self.keep(found.operands[0], highest - added, at(found))
        tests = self._conditions.tests_of(index, point)
        if found is not None and found.opcode == "zext":
            tests += self._conditions.tests_of(found.operands[0], point)
        for test in tests:
            limit = number_of(test.other)
            if limit is not None and test.predicate in ("ult", "ule") and self._is_free(test):
                width = width_of(test.source.types[0])
                if intervals.allowed(test.predicate, (limit, limit), width)[1] <= highest:
                    self._kept[test.subject] = test
                    return True
        return False

    def _is_free(self, test: Test) -> bool:
        """Whether the new register takes the old one's place, and the test decides the branch."""
        source, target = test.source, test.target
        if target is None or source.opcode != "icmp" or source.operands[0] != test.subject:
            return False
        if self._kept.get(test.subject, test) is not test or width_of(source.types[0]) > 64:
            return False
        if self._conditions.flow.entries(target) != [source.block]:
            return False
        later = self._later(test.subject, target)
        return source.types[0] == "i64" or all([_widens(use.instruction) for use in later])

    def _later(self, value: str, target: Block) -> list[Use]:
        flow = self._conditions.flow
        found = uses(self._function, value)
        return [use for use in found if flow.dominates(target, point_of(self._function, use).block)]

    def write(self) -> None:
        """Comes after the clamps, which look for the names that this replaces."""
        function = self._function
        for test in self._kept.values():
            source = test.source
            assert test.target is not None
            width, out = width_of(source.types[0]), before(function, source)
            names, wide = [test.subject], test.subject
            if width < 64:
                names = [each.name for each in function.users(test.subject) if _widens(each)]
                wide = out.hidden("i64", out.resize(test.subject, width, 64))
                limit = (number_of(test.other) or 0) % (1 << width)
                compared = f"icmp {source.detail} i64 {wide}, {limit}"
                source.text = f"  {source.name} = {compared}{source.location}"
            first = next(each for each in test.target.instructions if each.opcode != "phi")
            lines: list[str] = []
            wide = Writer(function, lines, first.location).hidden("i64", wide)
            function.edit(first).before = lines + (first.before or [])
            for use in [use for name in names for use in self._later(name, test.target)]:
                use.set(function, wide)


def _widens(user: Instruction) -> bool:
    return user.opcode == "zext" and user.type == "i64"
