"""The values that an integer has at some point, and the values that the verifier will allow for.

The first must never be too narrow, since code relies on it. The second may err either way: too
wide costs a needless instruction, and too narrow leaves the program as LLVM made it.
"""

from __future__ import annotations

from typing import Final

from cfront.verifier import conditions, intervals
from cfront.verifier.addresses import Address, relocation_in
from cfront.verifier.code import BINARY, Block, Function, Instruction
from cfront.verifier.conditions import Test
from cfront.verifier.flow import Flow
from cfront.verifier.intervals import Interval
from cfront.verifier.module import Definition, Module
from cfront.verifier.switches import table_entries
from cfront.verifier.syntax import between, number_of, split, value_in, width_of
from cfront.verifier.writer import Use

_DEEPEST: Final = 14
_FARTHEST: Final = 1 << 29
_MOST_WAYS: Final = 32  # into a block, or to compute a value
_DIVISIONS: Final = ("udiv", "sdiv", "urem", "srem")  # the verifier knows nothing of their results
_CHOICES: Final = ("umin", "umax", "smin", "smax")
_CASTS: Final = ("trunc", "zext", "sext")
_LOW_BITS_ALONE: Final = ("add", "and", "or", "mul", "shl")  # decide the low bits of the result
_COUNTS: Final = ("ctpop", "ctlz", "cttz")


class Point:
    """A place in a block, and the tests that have held there beyond those that lead to it."""

    def __init__(self, block: Block, line: int, tests: list[Test]) -> None:
        self.block: Final = block
        self.line: Final = line
        self.tests: Final = tests


def at(instruction: Instruction) -> Point:
    return Point(instruction.block, instruction.line, [])


def intrinsic(call: Instruction) -> str:
    return between(call.detail, "@llvm.", ".")


def step_of(function: Function, counter: Instruction) -> Instruction | None:
    """The `add` by which a loop advances a `phi`."""
    for step in [function.definition(each) for each in counter.read().operands]:
        if step is not None and step.opcode == "add" and step.operands[0] == counter.name:
            return step
    return None


class Ranges:
    def __init__(self, module: Module, definition: Definition) -> None:
        self._module: Final = module
        self._definition: Final = definition
        self.function: Final = definition.code
        self._flow: Flow | None = None
        self._edges: Final[dict[Block, list[tuple[Block, Test]]]] = {}
        self._tested_edges: Final[dict[str, list[Block]]] = {}
        self._known: Final[dict[tuple[str, Point | Block, int, bool], Interval]] = {}
        self._anywhere: Final[dict[tuple[str, bool], Interval]] = {}
        self._open: Final[set[tuple[str, bool]]] = set()
        self._depth = 0

    @property
    def flow(self) -> Flow:
        if self._flow is None:
            self._flow = Flow(self.function)
        return self._flow

    def _on_edges(self, block: Block) -> list[tuple[Block, Test]]:
        if block not in self._edges:
            self._edges[block] = conditions.on_edges(self.function, block)
        return self._edges[block]

    def _on_edge(self, block: Block, target: Block) -> list[Test]:
        return [test for each, test in self._on_edges(block) if each is target]

    def _targets(self, value: str) -> list[Block]:
        """The blocks that a test of the value leads to."""
        if value not in self._tested_edges:
            branches = conditions.branches_on(self.function, value)
            edges = [edge for block in branches for edge in self._on_edges(block)]
            targets = {target: None for target, test in edges if test.subject == value}
            self._tested_edges[value] = list(targets)
        return self._tested_edges[value]

    def point_of(self, use: Use) -> Point:
        user = use.instruction
        if use.source:
            return self._leaving(self.function.blocks[use.source], user.block)
        if user.opcode == "select" and use.index:
            tests = conditions.implied(self.function, user.operands[0], use.index == 1)
            return Point(user.block, user.line, tests)
        return at(user)

    def tests_of(self, value: str, point: Point) -> list[tuple[Test, Block | None]]:
        """The tests of a value that have held, each with the block that its branch led to."""
        found: list[tuple[Test, Block | None]] = [
            (test, None) for test in point.tests if test.subject == value
        ]
        for target in self._targets(value):
            if self.flow.dominates(target, point.block):
                entries = self.flow.entries(target)
                tests = self._on_edge(entries[0], target) if len(entries) == 1 else []
                found += [(test, target) for test in tests if test.subject == value]
        return found

    def actual(self, value: str, width: int, point: Point) -> Interval:
        return self._range(value, width, point, False)

    def seen(self, value: str, width: int, point: Point) -> Interval:
        return self._range(value, width, point, True)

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
            is_exact = found.opcode in BINARY and found.opcode not in _DIVISIONS
            is_exact |= found.opcode in ("phi", "select", "zext", "sext", "trunc", "freeze")
            if found.opcode == "icmp":
                continue
            if not (is_exact or intrinsic(found) in _CHOICES) or len(seen) > 8 * _MOST_WAYS:
                return False
            pending += [each for each in found.operands if each not in seen]
            seen.update(found.operands)
        return True

    def is_extended(self, value: str, depth: int = 0) -> bool:
        """Whether the register of a narrow value has zeros above it."""
        found = self.function.definition(value)
        if found is None:
            return not value.startswith("%")
        if found.opcode in ("phi", "select") or intrinsic(found) in _CHOICES:
            operands = found.values
            return depth < 3 and all([self.is_extended(each, depth + 1) for each in operands])
        if found.type == "i32" and self._module.has_32_bit_registers:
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
        address = Address(self._module, self.function, load.operands[0])
        variable = self._module.variable(address.base)
        if variable is None or address.indices:
            return False
        return variable.is_constant or variable.section.startswith((".rodata", ".kconfig"))

    def _leaving(self, block: Block, target: Block) -> Point:
        return Point(block, block.instructions[-1].line, self._on_edge(block, target))

    def _range(self, value: str, width: int, point: Point, seen: bool) -> Interval:
        value = self.function.plain(value)
        number = number_of(value)
        if number is not None:
            return number, number
        key = (value, point if point.tests else point.block, point.line if seen else 0, seen)
        result = self._known.get(key)
        if result is None:
            if self._depth >= _DEEPEST:
                return intervals.full(width)
            self._depth += 1
            # A value that depends on itself has only its tests to go by.
            result = intervals.full(width)
            if (value, seen) not in self._open:
                self._open.add((value, seen))
                result = self._untested(value, width, point, seen)
                result = self._known[key] = self._tested(value, width, width, result, point, seen)
                self._open.discard((value, seen))
            else:
                result = self._tested(value, width, width, result, point, seen)
            self._depth -= 1
        return result

    def _tested(
        self, value: str, width: int, bits: int, result: Interval, point: Point, seen: bool
    ) -> Interval:
        """Narrows what is known of the lowest `bits` of a value of `width` by its tests."""
        tests = self.tests_of(value, point)
        if seen:
            tests = [each for each in tests if self._is_visible(each[0], width, each[1], point)]
        else:
            tests += [each for twin in self._twins(value) for each in self.tests_of(twin, point)]
        # Several tests may lead to one block, as for `x == 1 || x == 5`.
        for target in [] if seen else self._targets(value):
            entries = self.flow.entries(target) if self.flow.dominates(target, point.block) else []
            if 1 < len(entries) <= _MOST_WAYS:
                ways = []
                for entry in entries:
                    way = self._leaving(entry, target)
                    there = self._there(value, width, bits, result, way)
                    ways.append(self._narrowed(there, bits, self.tests_of(value, way), way, seen))
                result = intervals.common(result, _hull(ways, bits), bits)
        result = self._narrowed(result, bits, tests, point, seen) if tests else result
        for select in [] if seen or bits < width else self._choosers(value):
            full = intervals.full(width)
            chosen = self._narrowed(full, width, self.tests_of(select.name, point), point, seen)
            other = number_of(select.operands[2 if select.operands[1] == value else 1]) or 0
            if (other - chosen[0]) % (1 << width) > intervals.span(chosen):
                result = intervals.common(result, chosen, width)
        return result

    def _choosers(self, value: str) -> list[Instruction]:
        """Each tested `select` of the value or a constant. Past the test, LLVM uses the value."""
        return [
            user
            for user in self.function.users(value)
            if user.opcode == "select"
            and user.operands[1:].count(value) == 1
            and any([number_of(each) is not None for each in user.operands[1:]])
            and self._targets(user.name)
        ]

    def _twins(self, value: str) -> list[str]:
        """LLVM computes a loop's start and limit anew, even if it has them already."""
        found = self.function.definition(value)
        if found is None or found.opcode not in BINARY or not found.operands[0].startswith("%"):
            return []
        users = self.function.users(found.operands[0])
        same = [
            each for each in users if (each.opcode, each.operands) == (found.opcode, found.operands)
        ]
        return [each.name for each in same if each is not found]

    def _there(self, value: str, width: int, bits: int, result: Interval, way: Point) -> Interval:
        """Narrows a range by the tests of the value's operands on one way into a block."""
        found = self.function.definitions.get(value)
        if found is None or found.opcode == "phi" or self._depth >= _DEEPEST // 2:
            return result
        self._depth += _DEEPEST // 4
        computed = intervals.wrapped(self._computed(value, width, way, False), bits)
        self._depth -= _DEEPEST // 4
        return intervals.common(result, computed, bits)

    def _narrowed(
        self,
        result: Interval,
        bits: int,
        tests: list[tuple[Test, Block | None]],
        point: Point,
        seen: bool,
    ) -> Interval:
        found: list[tuple[Interval, int]] = []
        for test, target in tests:
            if test.alternatives:
                ways = [
                    self._narrowed(result, bits, [(each, target) for each in side], point, seen)
                    for side in test.alternatives
                ]
                found.append((_hull(ways, bits), bits))
            elif test.cases is not None:
                found.append(test.undo(test.cases))
            elif test.width and (self.function.plain(test.other), seen) not in self._open:
                where = Point(target, 0, []) if seen and target is not None else point
                other = self._range(test.other, test.width, where, seen)
                found.append(test.undo(intervals.allowed(test.predicate, other, test.width)))
        return intervals.narrowed(result, bits, found)

    def _is_visible(self, test: Test, width: int, target: Block | None, point: Point) -> bool:
        """Whether the test is made on the value's own register, in a way that Linux 6.1 follows."""
        if test.steps or test.predicate in ("", "ne"):
            return False
        is_native = width == 64 or (width == 32 and self._module.has_32_bit_registers)
        if not is_native and test.predicate[0] == "s":
            return False
        if width < 64 and not self.is_extended(test.subject):
            return False
        return target is None or not self._calls_between(target, point)

    def _calls_between(self, upper: Block, point: Point) -> bool:
        """A value that outlives a call may have been saved before it was tested."""
        block = point.block
        while True:
            for each in block.instructions:
                if each.is_real_call and (block is not point.block or each.line < point.line):
                    return True
            if block is upper:
                return False
            block = self.flow.parent[block]

    def _untested(self, value: str, width: int, point: Point, seen: bool) -> Interval:
        found = self.function.definitions.get(value)
        if found is not None and found.opcode != "phi" and not seen:
            return self._computed(value, width, point, seen)  # later tests of its operands count
        if (value, seen) not in self._anywhere:
            self._anywhere[value, seen] = self._computed(value, width, point, seen)
        return self._anywhere[value, seen]

    def _computed(self, value: str, width: int, point: Point, seen: bool) -> Interval:
        """What follows from the instruction that gives the value."""
        found = self.function.definition(value)
        if found is None:
            declared = self._definition.parameters.get(value, "")
            return _declared(declared if self._definition.is_static else "", width)
        opcode = intrinsic(found) or found.opcode
        operands = found.operands
        point = at(found) if seen else point
        if opcode in BINARY or opcode in _CHOICES:
            return self._of_binary(found, opcode, width, point, seen)
        if opcode in ("zext", "sext"):
            old = width_of(found.types[0])
            inner = self._range(operands[0], old, point, seen)
            if opcode == "sext":
                return intervals.signed(inner, old)
            low, high = intervals.unsigned(inner, old)
            return (0 if seen and old < 32 and not self.is_extended(operands[0]) else low), high
        entries = [] if seen else table_entries(self._module, self.function, found)
        if entries:
            return _hull([(each, each) for each in entries], width)
        if opcode == "trunc":
            return self._low_bits(operands[0], width_of(found.types[0]), width, point, seen)
        if opcode == "select" or (opcode == "phi" and len(operands) <= _MOST_WAYS):
            result = self._of_choice(found, width, point, seen)
            counted = None if seen or opcode == "select" else self._of_counter(found, width)
            return result if counted is None else intervals.common(counted, result, width)
        if opcode == "freeze":
            inner_definition = self.function.definition(operands[0])
            if seen or inner_definition is None or not inner_definition.flags:
                return self._range(operands[0], width, point, seen)
        if seen:
            return intervals.full(width)
        if found.detail.startswith("@llvm.usub.sat"):
            left, right = (
                intervals.unsigned(self._range(each, width, point, seen), width)
                for each in operands
            )
            return max(left[0] - right[1], 0), max(left[1] - right[0], 0)
        if opcode == "abs":
            low, high = intervals.signed(self._range(operands[0], width, point, seen), width)
            return 0, max(-low, high)
        if opcode in _COUNTS:
            low, high = intervals.unsigned(self._range(operands[0], width, point, seen), width)
            if opcode == "ctlz":
                return width - high.bit_length(), width - low.bit_length()
            is_poison_at_zero = opcode == "cttz" and operands[1] == "true"
            if opcode == "cttz" and (low or is_poison_at_zero):
                return 0, max(high.bit_length() - 1, 0)
            return (min(low, 1), high.bit_length()) if opcode == "ctpop" else (0, width)
        if opcode == "load":
            return self._of_load(found, width)
        callee = self._module.functions.get(found.detail)
        # A result that codegen has marked keeps its tests, and another program may supply it.
        is_marked = callee is not None and any([u.is_mark for u in self.function.users(value)])
        is_marked = is_marked and not (callee and callee.is_static)
        return _declared(callee.result if callee and not is_marked else "", width)

    def _low_bits(self, value: str, width: int, bits: int, point: Point, seen: bool) -> Interval:
        """LLVM often tests a narrow copy of a value, and computes with a wide one."""
        result = intervals.wrapped(self._range(value, width, point, seen), bits)
        if seen or bits >= width or not value.startswith("%") or self._depth >= _DEEPEST:
            return result
        found = self.function.definition(value)
        if found is not None and (found.opcode in _CASTS or found.opcode in _LOW_BITS_ALONE):
            old = width_of(found.types[0])
            number = number_of(found.operands[-1])
            if old >= bits and (found.opcode in _CASTS or number is not None):
                self._depth += 1
                inner = self._low_bits(found.operands[0], old, bits, point, seen)
                self._depth -= 1
                if found.opcode == "shl" and not 0 <= (number or 0) < bits:
                    inner = 0, 0
                elif number is not None:
                    inner = intervals.combined(found.opcode, inner, (number, number), bits)
                result = intervals.common(result, inner, bits)
        elif found is not None and found.opcode in ("lshr", "ashr"):
            number = number_of(found.operands[1]) or 0
            if 0 < number <= width - bits:
                self._depth += 1
                low, high = self._low_bits(found.operands[0], width, bits + number, point, seen)
                self._depth -= 1
                inner = intervals.wrapped((low >> number, high >> number), bits)
                result = intervals.common(result, inner, bits)
        return self._tested(self.function.plain(value), width, bits, result, point, seen)

    def _of_binary(
        self, found: Instruction, opcode: str, width: int, point: Point, seen: bool
    ) -> Interval:
        first, second = found.operands
        if seen and opcode in _DIVISIONS:
            return intervals.full(width)
        left = self._range(first, width, point, seen)
        right = self._range(second, width, point, seen)
        number = (number_of(second) or 0) % (1 << width)
        if seen and opcode in _CHOICES and not self._is_compared_in_place(found, opcode, width):
            return intervals.union(left, right, width)
        if not seen and number and opcode == "and":
            bits = number.bit_length()
            left = intervals.unsigned(self._low_bits(first, width, bits, point, seen), bits)
        elif not seen and 0 < number < width and opcode == "shl":
            left = self._low_bits(first, width, width - number, point, seen)
        if "exact" in found.flags and opcode.endswith("shr") and 0 < number < width and not seen:
            lowest = -(-left[0] >> number << number)
            left = min(lowest, left[1]), left[1]
        result = intervals.combined(opcode, left, right, width)
        if not seen and opcode == "sub":
            tests = self.tests_of(self.function.plain(first), point)
            relations = [t.predicate for t, _ in tests if t.other == second and not t.steps]
            result = (0, 0) if "eq" in relations else result
            for sign, view in (("u", intervals.unsigned), ("s", intervals.signed)):
                is_ordered = sign + "gt" in relations or sign + "ge" in relations
                most = view(left, width)[1] - view(right, width)[0]
                if (is_ordered or (sign == "u" and "nuw" in found.flags)) and most > 0:
                    result = intervals.common(result, (int(sign + "gt" in relations), most), width)
        return result

    def _is_compared_in_place(self, choice: Instruction, predicate: str, width: int) -> bool:
        if width == 64:
            return True
        is_extended = all([self.is_extended(each) for each in choice.operands])
        if not self._module.has_32_bit_registers:
            return is_extended and predicate.startswith("u")
        is_last = all([self._ends_at(each, choice) for each in choice.operands])
        return is_extended and is_last and (width == 32 or predicate.startswith("u"))

    def _ends_at(self, value: str, choice: Instruction) -> bool:
        """Else it is copied before it is compared, and Linux 6.1 does not link 32-bit copies."""
        users = self.function.users(value) if value.startswith("%") else []
        return all([user is choice for user in users])

    def _of_choice(self, found: Instruction, width: int, point: Point, seen: bool) -> Interval:
        ways = []
        for index in range(1 if found.opcode == "select" else 0, len(found.operands)):
            use = Use(found, index)
            where = self.point_of(use)
            if not use.source and not seen:
                where = Point(point.block, point.line, point.tests + where.tests)
            elif not use.source and width < 64:
                where = at(found)  # a narrow value is often copied before it is compared
            if use.value not in ("poison", "undef"):
                ways.append(self._range(use.value, width, where, seen))
        return _hull(ways, width) if ways else intervals.full(width)

    def _of_counter(self, counter: Instruction, width: int) -> Interval | None:
        """Guesses that a loop's counter stays on one side of its start, and checks one round."""
        step = step_of(self.function, counter)
        stride = None if step is None else number_of(step.operands[1])
        if step is None or stride is None or len(counter.operands) != 2 or width < 16:
            return None
        back = counter.operands.index(step.name) if step.name in counter.operands else 0
        start, again = Use(counter, 1 - back), self.point_of(Use(counter, back))
        low, high = intervals.signed(self.actual(start.value, width, self.point_of(start)), width)
        reach = min(1 << width - 2, _FARTHEST)
        ends = [high + reach] if stride > 0 else [low - reach, 0]
        for test, _ in self.tests_of(counter.name, again):
            end = number_of(test.other)
            ends += [] if end is None else [end - stride, end]
        ends.sort(key=lambda end: end * stride)
        for end in ends if step.name in counter.operands and high - low < reach else []:
            guess = (low, max(high, end)) if stride > 0 else (min(low, end), high)
            old = self._tested(counter.name, width, width, guess, again, False)
            new = self._tested(
                step.name, width, width, (old[0] + stride, old[1] + stride), again, False
            )
            if guess[0] <= new[0] and new[1] <= guess[1]:
                return min(low, new[0]), max(high, new[1])
        return None

    def _of_load(self, load: Instruction, width: int) -> Interval:
        reference = between(load.text, ", !range ", ",")
        bounds = split(self._module.node(reference)[2:-1]) if reference else []
        return _half_open(bounds, width) if len(bounds) == 2 else intervals.full(width)


def _hull(ways: list[Interval], width: int) -> Interval:
    result = ways[0]
    for way in ways[1:]:
        result = intervals.union(result, way, width)
    return result


def _declared(attributes: str, width: int) -> Interval:
    bounds = between(attributes, " range(", ")")
    return _half_open(split(bounds), width) if bounds else intervals.full(width)


def _half_open(bounds: list[str], width: int) -> Interval:
    low, end = (number_of(value_in(each)) or 0 for each in bounds)
    return low, low + (end - low - 1) % (1 << width)
