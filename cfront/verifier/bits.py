"""Integers whose bits are functions of unknown bits, as reduced binary decision diagrams.

A function is the number of its top node, so equal functions are equal numbers. The highest bits of
all the unknowns are asked for first, which keeps sums and comparisons small.
"""

from __future__ import annotations

from typing import Final

Word = list[int]  # the lowest bit first

FALSE: Final = 0
TRUE: Final = 1
_MOST_UNKNOWN_BITS: Final = 600  # also how deep `choose` recurses
_MOST_DIVIDED_BITS: Final = 16
_NODE_BITS: Final = 20
_TOP_RANK: Final = 64


class TooLarge(Exception):
    """The work that was allowed is done."""


def constant(number: int, width: int) -> Word:
    return [number >> index & 1 for index in range(width)]


def _check_narrow(word: Word) -> None:
    if len(word) - word.count(FALSE) > _MOST_DIVIDED_BITS:
        raise TooLarge


class Diagrams:
    def __init__(self) -> None:
        self._level: Final[list[int]] = [-1, -1]
        self._low: Final[list[int]] = [FALSE, TRUE]
        self._high: Final[list[int]] = [FALSE, TRUE]
        self._nodes: Final[dict[int, int]] = {}
        self._results: Final[dict[int, int]] = {}
        self._unknown_bits = 0
        self._most_results = 0

    @property
    def work(self) -> int:
        return len(self._results)

    def allow(self, steps: int) -> None:
        """Sets how much work may follow. In all it must stay below 2**19."""
        self._most_results = self.work + steps

    def unknown(self, width: int) -> Word:
        first = self._unknown_bits
        self._unknown_bits += width
        if self._unknown_bits > _MOST_UNKNOWN_BITS:
            raise TooLarge
        ranks = [_TOP_RANK] if width == 1 else list(range(width))
        return [self._node(rank * _MOST_UNKNOWN_BITS + first, FALSE, TRUE) for rank in ranks]

    def choose(self, condition: int, yes: int, no: int) -> int:
        if condition <= TRUE or yes == no:
            return yes if condition else no
        if yes == TRUE and no == FALSE:
            return condition
        key = (condition << _NODE_BITS | yes) << _NODE_BITS | no
        result = self._results.get(key, -1)
        if result < 0:
            if len(self._results) >= self._most_results:
                raise TooLarge
            levels, lows, highs = self._level, self._low, self._high
            level = max(max(levels[condition], levels[yes]), levels[no])
            a, b, c = levels[condition] == level, levels[yes] == level, levels[no] == level
            low = self.choose(
                lows[condition] if a else condition, lows[yes] if b else yes, lows[no] if c else no
            )
            high = self.choose(
                highs[condition] if a else condition,
                highs[yes] if b else yes,
                highs[no] if c else no,
            )
            result = self._results[key] = low if low == high else self._node(level, low, high)
        return result

    def _node(self, level: int, low: int, high: int) -> int:
        node = self._nodes.setdefault(
            (level << _NODE_BITS | low) << _NODE_BITS | high, len(self._level)
        )
        if node == len(self._level):
            self._level.append(level)
            self._low.append(low)
            self._high.append(high)
        return node

    def opposite(self, bit: int) -> int:
        return self.choose(bit, FALSE, TRUE)

    def both(self, first: int, second: int) -> int:
        return self.choose(first, second, FALSE)

    def either(self, first: int, second: int) -> int:
        return self.choose(first, TRUE, second)

    def _differ(self, first: int, second: int) -> int:
        return self.choose(first, self.opposite(second), second)

    def select(self, condition: int, yes: Word, no: Word) -> Word:
        return [self.choose(condition, a, b) for a, b in zip(yes, no, strict=True)]

    def compare(self, predicate: str, left: Word, right: Word) -> int:
        """As `icmp`."""
        relation = predicate[-2:]
        result = TRUE if relation in ("eq", "le", "ge") else FALSE
        if relation[0] == "g":
            left, right = right, left
        for index, (a, b) in enumerate(zip(left, right, strict=True)):
            if predicate[0] == "s" and index == len(left) - 1:
                a, b = b, a
            unequal = FALSE if relation == "eq" else TRUE if relation == "ne" else b
            result = self.choose(self._differ(a, b), unequal, result)
        return result

    def combine(self, opcode: str, left: Word, right: Word) -> Word:
        """As a binary instruction other than a division, or as `umin` and its kin."""
        if opcode == "add":
            return self._sum(left, right, FALSE)
        if opcode == "sub":
            return self._sum(left, [self.opposite(each) for each in right], TRUE)
        if opcode == "mul":
            return self._product(left, right)
        if opcode in ("shl", "lshr", "ashr"):
            return self._shifted(opcode, left, right)
        if opcode.endswith(("min", "max")):
            predicate = opcode[0] + ("lt" if opcode.endswith("min") else "gt")
            return self.select(self.compare(predicate, left, right), left, right)
        pairs = list(zip(left, right, strict=True))
        if opcode == "and":
            return [self.both(a, b) for a, b in pairs]
        return [self.either(a, b) if opcode == "or" else self._differ(a, b) for a, b in pairs]

    def _sum(self, left: Word, right: Word, carry: int) -> Word:
        result: Word = []
        for a, b in zip(left, right, strict=True):
            is_one = self._differ(a, b)
            result.append(self._differ(is_one, carry))
            carry = self.choose(is_one, carry, a)
        return result

    def _product(self, left: Word, right: Word) -> Word:
        width = len(left)
        if right[-1] == TRUE:  # a small negative factor has few ones once it is inverted
            inverse = self._product(left, [self.opposite(each) for each in right])
            return self.combine("sub", constant(0, width), self._sum(inverse, left, FALSE))
        result = constant(0, width)
        for index, bit in enumerate(right):
            if bit != FALSE:
                shifted = constant(0, index) + left[: width - index]
                result = self._sum(result, [self.both(bit, each) for each in shifted], FALSE)
        return result

    def _shifted(self, opcode: str, word: Word, amount: Word) -> Word:
        width = len(word)
        for index in range((width - 1).bit_length()):
            if amount[index] != FALSE:
                fill = [word[-1] if opcode == "ashr" else FALSE] * (1 << index)
                moved = (fill + word)[:width] if opcode == "shl" else (word + fill)[1 << index :]
                word = self.select(amount[index], moved, word)
        return word

    def divide(self, word: Word, divisor: int) -> tuple[Word, Word]:
        """The unsigned quotient and remainder."""
        _check_narrow(word)
        size = divisor.bit_length() + 1
        quotient, rest, number = list(word), constant(0, size), constant(divisor, size)
        for index in range(len(word) - 1, -1, -1):
            rest = [word[index], *rest[:-1]]
            quotient[index] = self.compare("uge", rest, number)
            rest = self.select(quotient[index], self.combine("sub", rest, number), rest)
        return quotient, (rest + constant(0, len(word)))[: len(word)]

    def ones(self, word: Word) -> Word:
        _check_narrow(word)
        count = zero = constant(0, len(word))
        for bit in word:
            count = count if bit == FALSE else self._sum(count, zero, bit)
        return count

    def within(self, word: Word, low: int, high: int) -> int:
        """Whether it is one of the numbers from `low` to `high`, read modulo 2**width."""
        width = len(word)
        if high - low >= (1 << width) - 1:
            return TRUE
        above = self.compare("uge", word, constant(low, width))
        below = self.compare("ule", word, constant(high, width))
        wraps = high % (1 << width) < low % (1 << width)
        return self.either(above, below) if wraps else self.both(above, below)

    def extreme(self, word: Word, given: int, is_highest: bool) -> int:
        """The lowest or highest unsigned number that it can be where `given` holds."""
        number = 0
        for index in range(len(word) - 1, -1, -1):
            yes, no = (given, FALSE) if is_highest else (FALSE, given)
            wanted = self.choose(word[index], yes, no)
            given = wanted or given
            number = number * 2 + int((wanted != FALSE) == is_highest)
        return number
