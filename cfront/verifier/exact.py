"""The values that an integer has at some point, whatever form LLVM has given to its tests.

The branches on the way there and the instructions behind them are worked out bit by bit. Whatever
cannot be, such as a load, a wide quotient or a loop's counter, is an unknown within its interval.
That takes a few milliseconds, so it is for when `Ranges` has not found enough.
"""

from __future__ import annotations

from typing import Final

from cfront.verifier import intervals
from cfront.verifier.bits import FALSE, TRUE, Diagrams, TooLarge, Word, constant
from cfront.verifier.code import BINARY, Block, Instruction
from cfront.verifier.conditions import Point, at, comparison
from cfront.verifier.intervals import Interval
from cfront.verifier.ranges import CHOICES, DIVISIONS, MOST_WAYS, SAME, Ranges, operation
from cfront.verifier.syntax import number_of, width_of

_FOLLOWED: Final = frozenset([*BINARY, *CHOICES, *SAME, *"usub.sat ctpop zext sext trunc".split()])
_DEEPEST: Final = 32  # of the instructions behind a value
_MOST_UNKNOWNS: Final = 6  # behind a value
_MOST_RESTATING: Final = 4  # instructions between a value and the one that is tested for it
_MOST_NESTED: Final = 3  # questions about the operands of an unknown
_SIZES: Final = (9, 17, 31)  # in bits, of the answers that are tried
_NEAR_BLOCKS: Final = 64  # whose branches count although they are not on every way
_FAR_BLOCKS: Final = 256
_WORK_FOR_A_STEP: Final = 12_000
_WORK_FOR_A_QUESTION: Final = 50_000
_WORK_FOR_A_FUNCTION: Final = 300_000


class ExactRanges(Ranges):
    """Unless it `is_eager`, it only looks further where a test is out of the reach of `quick`."""

    def __init__(self, quick: Ranges, is_eager: bool) -> None:
        super().__init__(quick.module, quick.definition)
        self.quick: Final = quick
        self._is_eager: Final = is_eager
        self._inputs: Final[dict[str, list[str]]] = {}
        self._sources: Final[dict[str, frozenset[str]]] = {}
        self._compared: Final[dict[str, list[str]]] = {}
        self._open_unknowns: Final[set[str]] = set()
        self._nested = 0
        self._work_left = _WORK_FOR_A_FUNCTION

    def _found(self, value: str, width: int, point: Point) -> Interval:
        known = self.quick.of(value, width, point)
        if self._is_eager or self._has_restated_test(value, point):
            return self._solved(value, known, width, point, {})
        found = self.function.definition(value)
        if found is None or len(found.operands) > _MOST_RESTATING or self._depth > _MOST_RESTATING:
            return known
        if found.opcode == "and" or operation(found) in CHOICES:  # the program's own bound
            return known
        return intervals.common(known, super()._found(value, width, point), width)

    def _after_round(
        self, counter: Instruction, step: Instruction, before: Interval, again: Point
    ) -> Interval:
        result = super()._after_round(counter, step, before, again)
        if intervals.holds(before, result) or not self._is_eager:
            return result
        return self._solved(step.name, result, width_of(step.type), again, {counter.name: before})

    def _solved(
        self, value: str, known: Interval, width: int, point: Point, assumed: dict[str, Interval]
    ) -> Interval:
        if self._nested >= _MOST_NESTED or self._work_left < 0 or not 0 < width <= 64:
            return known
        self._nested += 1
        question = _Question(self, point, assumed)
        known = question.answer(value, width, known)
        self._work_left -= question.bits.work
        self._nested -= 1
        return known

    def _has_restated_test(self, value: str, point: Point) -> bool:
        """Whether a test before the point is of something that is computed from the value, or
        from what lies just behind it."""
        function = self.function
        behind = [value]
        for each in behind:
            found = function.definition(each)
            is_step = found is not None and found.opcode not in ("phi", "select")
            for operand in self.inputs(each) if is_step and len(behind) <= _MOST_RESTATING else []:
                behind += [function.plain(operand)] if operand[0] == "%" else []
        tests = [test for each in behind for test in self.conditions.tests_of(each, point)]
        if any([test.other in behind for test in tests]):
            return True  # as for the difference of two values that have been compared
        known = {test.source for test in tests}
        chosen_by = [condition for condition, _ in point.outcomes]
        pending, seen = [(each, 0) for each in behind], set(behind)
        for each, steps in pending:
            if each in chosen_by:
                return True
            for user in function.users(each) if steps <= _MOST_RESTATING else []:
                if user.opcode in ("br", "switch") and self._leads_to(user.block, point):
                    return True
                is_new = user.name not in seen and user not in known
                if is_new and user.name and self._may_restate(user):
                    pending.append((user.name, steps + int(user.type != "i1" and not user.is_mark)))
                    seen.add(user.name)
        return False

    def _may_restate(self, user: Instruction) -> bool:
        is_mixed = user.opcode in BINARY and all([each[0] == "%" for each in user.operands])
        return user.is_mark or user.type == "i1" or (not is_mixed and bool(self.inputs(user.name)))

    def _leads_to(self, block: Block, point: Point) -> bool:
        """Whether its branch decides if the point is reached."""
        flow = self.conditions.flow
        if block is point.block:
            return point.target is not None
        return any(
            [
                flow.dominates(each, point.block) and block in flow.entries(each)
                for each in flow.successors[block]
            ]
        )

    def of_unknown(self, value: str, width: int, point: Point) -> Interval:
        found = self.function.definitions.get(value)
        if found is not None and not self.conditions.flow.dominates(found.block, point.block):
            point = at(found)
        result = self.quick.of(value, width, point)
        if value not in self._open_unknowns:
            self._open_unknowns.add(value)
            result = intervals.common(result, self._computed(value, width, point), width)
            self._open_unknowns.remove(value)
        return result

    def inputs(self, value: str) -> list[str]:
        """The operands of an instruction that can be worked out, and else none."""
        if value not in self._inputs:
            self._inputs[value] = self._find_inputs(self.function.definition(value))
        return self._inputs[value]

    def _find_inputs(self, found: Instruction | None) -> list[str]:
        if found is None or not 0 < width_of(found.type) <= 64:
            return []
        predicate, operands, width = comparison(found)
        if predicate:
            return operands if 0 < width <= 64 else []
        opcode = operation(found)
        if opcode == "phi":
            is_join = len(found.operands) <= MOST_WAYS and self.conditions.flow.is_join(found.block)
            return found.operands if is_join else []
        if opcode in DIVISIONS and (number_of(found.operands[1]) or 0) < 1:
            return []
        is_followed = opcode == "select" or opcode in _FOLLOWED
        return found.operands if is_followed and 0 < width_of(found.types[0]) <= 64 else []

    def sources(self, value: str, depth: int = 0) -> frozenset[str]:
        """The unknowns that a value is computed from, which may be the value itself."""
        value = self.function.plain(value)
        if value not in self._sources:
            found: set[str] = set()
            for operand in self.inputs(value) if depth < _DEEPEST else []:
                found.update(self.sources(operand, depth + 1))
            if (value.startswith("%") and not self.inputs(value)) or len(found) > _MOST_UNKNOWNS:
                found = {value}
            elif self._is_chosen(value) or depth == _DEEPEST:
                found.add(value)
            self._sources[value] = frozenset(found)
        return self._sources[value]

    def _is_chosen(self, value: str) -> bool:
        found = self.function.definitions.get(value)
        return found is not None and found.opcode == "phi"

    def compared(self, condition: str) -> list[str]:
        """The parts that `&&`, `||` and `!` make a condition of."""
        condition = self.function.plain(condition)
        if condition not in self._compared:
            parts: list[str] = []
            pending = [condition]
            while pending and len(parts) + len(pending) < _DEEPEST:
                value = self.function.plain(pending.pop())
                if self.is_logical(value):
                    pending += self.inputs(value)
                else:
                    parts.append(value)
            self._compared[condition] = parts
        return self._compared[condition]

    def is_logical(self, value: str) -> bool:
        found = self.function.definition(value)
        return (
            found is not None
            and found.type == "i1"
            and found.types[:1] == ["i1"]
            and bool(self.inputs(value))
        )


class _Question:
    """Follows the last way to a point, less its rounds of loops.

    No value on that way is computed again before the point, so each name has one value.
    """

    def __init__(self, ranges: ExactRanges, point: Point, assumed: dict[str, Interval]) -> None:
        self._ranges: Final = ranges
        self._flow: Final = ranges.conditions.flow
        self._point: Final = point
        self._assumed: Final = assumed
        self.bits: Final = Diagrams()
        self._relevant: Final[set[str]] = set()
        self._words: Final[dict[str, Word]] = {}
        self._twins: Final[dict[str, Word]] = {}
        self._unknowns: Final[list[str]] = []
        self._choices: Final[dict[Block, list[int]]] = {}  # for each entry but the last

    def answer(self, value: str, width: int, known: Interval) -> Interval:
        try:
            return self._answer(value, width, known)
        except TooLarge:
            return known

    def _answer(self, value: str, width: int, known: Interval) -> Interval:
        bits, point = self.bits, self._point
        blocks = self._blocks()
        subjects = [self._ranges.conditions.branch(each).subject for each in blocks]
        if not self._find_relevant(value, subjects + [each for each, _ in point.outcomes]):
            return self._without_tests(value, width, known)
        word = self._word(value, width, 0)
        # The edges come first, since their conditions may make a choice of some block's `phi`.
        edges = {
            block: [self._edge(entry, block) for entry in self._flow.entries(block)]
            for block in blocks
        }
        facts = [TRUE if point.target is None else self._edge(point.block, point.target)]
        for condition, holds in point.outcomes:
            facts.append(self._is_one_of(condition, 1, [int(holds)], True))
        ranges = [(word, known)] + [self._range_of(each) for each in self._unknowns]
        bits.allow(_WORK_FOR_A_QUESTION)
        given = TRUE
        for each, (low, high) in ranges:
            given = bits.both(given, bits.within(each, low, high))
        for fact in facts:
            given = bits.both(given, fact)
        given = bits.both(given, self._way(blocks, edges))
        if given == FALSE:  # the point cannot be reached, so any interval is right
            return next(iter(self._assumed.values()), known)
        return self._interval(word, given, known)

    def _without_tests(self, value: str, width: int, known: Interval) -> Interval:
        return intervals.common(known, self._ranges.of_unknown(value, width, self._point), width)

    def _blocks(self) -> list[Block]:
        """Those before the point that count, each after the ones that lead to it."""
        flow, block = self._flow, self._point.block
        near, found = [block], {block}
        for each in near:
            entries = [entry for entry in flow.entries(each) if entry not in found]
            if len(near) < _NEAR_BLOCKS:
                near += entries
                found.update(entries)
        for _ in range(_FAR_BLOCKS):
            block = flow.parent.get(block, block)
            found.add(block)
        return flow.in_order(found)

    def _find_relevant(self, value: str, subjects: list[str]) -> bool:
        """Gathers the unknowns that tests tie to the value's own. False if no test has any."""
        ranges, relevant = self._ranges, self._relevant
        relevant.update(ranges.sources(value))
        sets = [ranges.sources(part) for each in subjects if each for part in ranges.compared(each)]
        is_tested = False
        for sources in sets[::-1] * 2:
            if not relevant.isdisjoint(sources):
                is_tested = True
                if len(relevant) < 2 * _MOST_UNKNOWNS:
                    relevant.update(sources)
        return is_tested or len(relevant) > 1

    def _range_of(self, unknown: str) -> tuple[Word, Interval]:
        word = self._words[unknown]
        if unknown in self._assumed or len(word) == 1:
            return word, self._assumed.get(unknown, (0, 1))
        return word, self._ranges.of_unknown(unknown, len(word), self._point)

    def _way(self, blocks: list[Block], edges: dict[Block, list[int]]) -> int:
        """What holds if the point is reached."""
        bits, flow = self.bits, self._flow
        arrivals: dict[Block, int] = {}  # at a block, from the nearest that dominates it

        def since(upper: Block, block: Block) -> int:
            result = TRUE
            while block is not upper and block in arrivals:
                result = bits.both(arrivals[block], result)
                block = flow.parent[block]
            return result

        for block in [each for each in blocks if edges[each]]:
            ways = [
                bits.both(edge, since(flow.parent[block], entry))
                for entry, edge in zip(flow.entries(block), edges[block], strict=True)
            ]
            choices = self._choices.get(block)
            arrival = ways[-1]
            for index, way in enumerate(ways[:-1]):
                arrival = (
                    bits.choose(choices[index], way, arrival)
                    if choices
                    else bits.either(way, arrival)
                )
            arrivals[block] = arrival
        return since(next(iter(self._ranges.function.blocks.values())), self._point.block)

    def _edge(self, block: Block, target: Block) -> int:
        branch = self._ranges.conditions.branch(block)
        is_default = target.label == branch.default
        numbers = [
            number
            for label, some in branch.cases.items()
            if (label == target.label) != is_default
            for number in some
        ]
        return self._is_one_of(branch.subject, branch.width, numbers, not is_default)

    def _is_one_of(self, value: str, width: int, numbers: list[int], holds: bool) -> int:
        """Always true if the value has nothing to do with the question."""
        bits = self.bits
        parts = self._ranges.compared(value) if value and width <= 64 else []
        if not any([self._is_relevant(each) for each in parts]):
            return TRUE
        word, result = self._word(value, width, 0), FALSE
        bits.allow(_WORK_FOR_A_STEP)
        for number in numbers:
            result = bits.either(result, bits.compare("eq", word, constant(number, width)))
        return result if holds else bits.opposite(result)

    def _is_relevant(self, value: str) -> bool:
        return not self._relevant.isdisjoint(self._ranges.sources(value))

    def _word(self, value: str, width: int, depth: int) -> Word:
        ranges = self._ranges
        value = ranges.function.plain(value)
        number = number_of(value)
        if number is not None:
            return constant(number, width)
        if not value.startswith("%"):
            return self.bits.unknown(width)
        if value not in self._words:
            word: Word = []
            found, inputs = ranges.function.definition(value), ranges.inputs(value)
            is_followed = ranges.is_logical(value) or self._is_relevant(value)
            if found is not None and inputs and is_followed and depth < _DEEPEST:
                types = found.types[-len(inputs) :]
                operands = [
                    self._word(each, width_of(type), depth + 1)
                    for each, type in zip(inputs, types, strict=True)
                ]
                word = self._computed(found, operands)
            self._unknowns.extend([] if word else [value])
            self._words[value] = word or self._unknown(found, width)
        return self._words[value]

    def _unknown(self, found: Instruction | None, width: int) -> Word:
        """LLVM computes a loop's start anew, even if it has it already."""
        if found is None or found.opcode not in BINARY:
            return self.bits.unknown(width)
        # What is known of a value holds for its twin only if both have been computed.
        is_computed = self._flow.dominates(found.block, self._point.block)
        key = " ".join([found.opcode, found.type, *found.operands]) if is_computed else found.name
        if key not in self._twins:
            self._twins[key] = self.bits.unknown(width)
        return self._twins[key]

    def _computed(self, found: Instruction, operands: list[Word]) -> Word:
        """No bits if it is too much work."""
        bits = self.bits
        if bits.work > _WORK_FOR_A_QUESTION:
            raise TooLarge
        bits.allow(_WORK_FOR_A_STEP)
        opcode, width, first = operation(found), width_of(found.type), operands[0]
        try:
            if predicate := comparison(found)[0]:
                return [bits.compare(predicate, first, operands[1])]
            if opcode == "phi":
                return self._chosen(found, operands)
            if opcode == "select":
                return bits.select(first[0], operands[1], operands[2])
            if opcode == "usub.sat":
                return bits.combine("sub", bits.combine("umax", first, operands[1]), operands[1])
            if opcode in ("sdiv", "srem"):
                return []
            if opcode in DIVISIONS:
                quotient, rest = bits.divide(first, int(found.operands[1]))
                return quotient if opcode == "udiv" else rest
            if opcode == "ctpop":
                return bits.ones(first)
            if len(operands) == 2:
                return bits.combine(opcode, first, operands[1])
        except TooLarge:
            return []
        return (first + [first[-1] if opcode == "sext" else FALSE] * width)[:width]

    def _chosen(self, phi: Instruction, operands: list[Word]) -> Word:
        """All the `phi`s of a block, and the way into it, share the unknowns that choose."""
        bits, entries = self.bits, self._flow.entries(phi.block)
        if phi.block not in self._choices:
            self._choices[phi.block] = [bits.unknown(1)[0] for _ in entries[1:]]
        ways = [operands[phi.labels.index(entry.label)] for entry in entries]
        result = ways[-1]
        for choice, way in zip(self._choices[phi.block], ways, strict=False):
            result = bits.select(choice, way, result)
        return result

    def _interval(self, word: Word, given: int, known: Interval) -> Interval:
        """Only a small number can be an index or a size, and the work grows with its bits."""
        bits = self.bits
        for size in [each for each in _SIZES if each < len(word)]:
            is_small = bits.within(word, -(1 << size - 1), (1 << size - 1) - 1)
            if bits.choose(is_small, FALSE, given) == FALSE:
                return self._signed(word[:size], given)
        if len(word) > _SIZES[-1]:
            return known
        plain = bits.extreme(word, given, False), bits.extreme(word, given, True)
        signed = self._signed(word, given)
        return signed if intervals.span(signed) <= intervals.span(plain) else plain

    def _signed(self, word: Word, given: int) -> Interval:
        bits, half = self.bits, 1 << len(word) - 1
        word = [*word[:-1], bits.opposite(word[-1])]
        return bits.extreme(word, given, False) - half, bits.extreme(word, given, True) - half
