"""Rule: an index or a size has, for the verifier, the bounds that the program gives it.

LLVM drops a test that it can prove, and moves one to a copy of the value. Where the verifier would
so miss a bound, the value is clamped to it just before its use. A clamp changes no value.
"""

from __future__ import annotations

from typing import Final

from cfront.verifier import intervals
from cfront.verifier.addresses import Address, accessed, final_uses, has_index, repeat, step_to
from cfront.verifier.clamps import KeptTests, clamp
from cfront.verifier.code import Block, Function, Instruction
from cfront.verifier.conditions import Point, at, point_of
from cfront.verifier.exact import ExactRanges
from cfront.verifier.intervals import Interval
from cfront.verifier.module import Definition, Module
from cfront.verifier.ranges import Ranges, operation, step_of
from cfront.verifier.rooms import READS_ANYWHERE, TAKES_NO_BYTES, Rooms
from cfront.verifier.seen import SeenRanges
from cfront.verifier.syntax import between, number_of, width_of
from cfront.verifier.writer import Use, before, uses

_LARGEST_OFFSET: Final = 1 << 29  # BPF_MAX_VAR_OFF
_MOST_ROUNDS: Final = 4096
_LARGEST_ERROR: Final = 4095
# Programs in these sections must return one of a few values.
_CHECKED_RESULTS: Final = ("cgroup", "sockops", "sk_", "lsm", "iter", "netfilter", "netkit")


def keep_bounds(module: Module, definition: Definition) -> None:
    function = definition.code
    elements = [each for each in function.all("getelementptr") if has_index(function, each)]
    elements = [each for each in elements if "addrspace" not in each.text]
    numbers = _bounded_operands(module, definition)
    if elements or numbers:
        bounds = _Bounds(module, definition)
        for element in elements:
            bounds.of_element(element)
        for use in numbers:
            bounds.of_operand(use)
        bounds.kept_tests.write()


def keep_loop_bounds(module: Module, definition: Definition) -> None:
    """The verifier follows a loop round by round, until the bounds of its counter end it."""
    function = definition.code
    steps = [between(each.text, " i", ",").partition(" ")[2] for each in function.all("add")]
    counters = [function.definitions.get(step) for step in dict.fromkeys(steps)]
    phis = [each for each in counters if each is not None and each.opcode == "phi"]
    if any([step_of(function, each) for each in phis]):
        bounds = _Bounds(module, definition)
        for comparison in function.all("icmp"):
            if " ptr " not in comparison.text:
                bounds.of_loop(comparison)


def end_single_rounds(module: Module, definition: Definition) -> None:
    """Of a short loop, LLVM may leave one that has no effect and whose test never changes.

    It can only run once, but the verifier sees that it might not end.
    """
    function = definition.code
    for branch in function.all("br"):
        block = branch.block
        if f"label {block.label}" not in branch.text or len(branch.read().operands) != 3:
            continue
        condition, yes, no = branch.operands
        source = function.definitions.get(condition)
        is_idle = not any([each.has_effect for each in block.instructions])
        is_fixed = source is not None and source.block is not block
        if is_idle and is_fixed and (yes == block.label) != (no == block.label):
            function.edit(branch).replace(condition, "false" if yes == block.label else "true")


def _is_size(module: Module, definition: Definition, call: Instruction, index: int) -> bool:
    """The kernel's functions take a buffer's size right after the buffer."""
    if index == 0 or call.types[index - 1] != "ptr":
        return False
    buffer = call.operands[index - 1]
    variable = module.variable(buffer)
    return buffer not in definition.contexts and not (variable and "maps" in variable.section)


def _bounded_operands(module: Module, definition: Definition) -> list[Use]:
    """Sizes, what a static function goes on to use as an index or a size, and checked results."""
    found: list[Use] = []
    for call in definition.code.all("call"):
        if not call.is_real_call or " %" not in call.text[4:]:
            continue
        for index, operand in enumerate(call.read().operands):
            is_number = operand.startswith("%") and width_of(call.types[index]) > 1
            if is_number and _needs_bounds(module, definition, call, index, 0):
                found.append(Use(call, index))
    if definition.is_program and definition.section.lstrip("?").startswith(_CHECKED_RESULTS):
        found += [Use(each.read(), 0) for each in definition.code.all("ret") if " %" in each.text]
    return found


def _needs_bounds(
    module: Module, caller: Definition, call: Instruction, index: int, depth: int
) -> bool:
    callee = module.functions.get(call.detail)
    if callee is None:
        return _is_size(module, caller, call, index)
    if not (callee.is_static or callee.is_borrowed) or index >= len(callee.parameters) or depth > 4:
        return False
    function = callee.code
    pending = [list(callee.parameters)[index]]
    seen = set(pending)
    while pending:
        for use in uses(function, pending.pop()):
            user = use.instruction
            is_limit = user.opcode == "icmp" and _counter(function, user) is not None
            if is_limit or user.opcode == "getelementptr":
                return True
            if user.is_real_call:
                if _needs_bounds(module, callee, user, use.index, depth + 1):
                    return True
            elif width_of(user.type) > 1 and user.name and user.name not in seen:
                pending.append(user.name)
                seen.add(user.name)
    return False


def _counter(function: Function, comparison: Instruction) -> tuple[Instruction, int] | None:
    """The `phi` that a loop steps and that is compared here, and the index of its limit."""
    for index, operand in enumerate(comparison.read().operands):
        found = function.definition(operand)
        while found is not None and found.opcode in ("add", "zext", "sext", "trunc"):
            found = function.definition(found.operands[0])
        if found is not None and found.opcode == "phi" and step_of(function, found):
            return found, 1 - index
    return None


class _Bounds:
    def __init__(self, module: Module, definition: Definition) -> None:
        self._module: Final = module
        self._function: Final = definition.code
        self._conditions: Final = definition.conditions
        self._quick: Final = Ranges(module, definition)
        self._exact: Final = ExactRanges(self._quick, is_eager=False)
        self._eager: Final = ExactRanges(self._quick, is_eager=True)
        self._seen: Final = SeenRanges(module, definition)
        self._rooms: Final = Rooms(self._quick, self._seen)
        self._counters: Final[set[Instruction]] = set()
        self._clamped: Final[dict[tuple[str, Interval], list[tuple[Instruction, str]]]] = {}
        self.kept_tests: Final = KeptTests(self._conditions)

    def of_element(self, element: Instruction) -> None:
        function = self._function
        step = step_to(self._module, function, element.name)
        ends = final_uses(function, element.name)
        reaching = [(use, chain) for use, chain in ends if _reaches_memory(use)]
        for index in step.indices if step is not None and reaching else []:
            is_hidden = False
            if not self._seen.is_counted(index[0]):
                # What a packet's test proves holds only for the very pointer that was tested.
                is_compared = any([use.instruction.opcode == "icmp" for use, _ in ends])
                is_hidden = self._of_index(element, index, reaching, is_compared)
                _add_before_next_test(function, element, index[0])
            if not is_hidden and self._may_be_rearranged(element, index):
                hidden = before(function, element).hidden("i64", index[0])
                function.edit(element).replace(index[0], hidden)

    def _of_index(
        self,
        element: Instruction,
        scaled: tuple[str, int],
        ends: list[tuple[Use, list[Instruction]]],
        is_compared: bool,
    ) -> bool:
        """Gives whether the element now has an index that LLVM knows nothing of."""
        function, index, point = self._function, scaled[0], at(element)
        rooms = [self._rooms.of_index(scaled, use) for use, _ in ends]
        seen = self._seen.of(index, 64, point)
        room = max([low for low, _ in rooms]), min([high for _, high in rooms])
        if missed := self._missed(index, 64, point, seen, room):
            if missed[0] or not self.kept_tests.keep(index, max(missed[1], room[1]), point):
                function.edit(element).replace(index, self._clamp(element, index, 64, missed))
            seen = missed
        is_hidden = missed is not None
        # LLVM may have made the address before a test.
        for (use, chain), room in [] if is_compared else zip(ends, rooms, strict=True):
            later = point_of(function, use)
            is_later = later.block is not element.block or later.target or later.outcomes
            if is_later and (missed := self._missed(index, 64, later, seen, room)):
                out = use.writer(function)
                clamped = clamp(self._module, out, index, 64, missed)
                use.set(function, repeat(out, [element, *chain], {index: clamped}))
        return is_hidden

    def _may_be_rearranged(self, element: Instruction, scaled: tuple[str, int]) -> bool:
        """LLVM's code generator makes `(p - x) + 4` of `p + (4 - x)`, and an OR of a sum that
        cannot carry."""
        function, (index, scale) = self._function, scaled
        local = function.definition(Address(self._module, function, element.name).base)
        if local is not None and local.opcode == "alloca":
            highest = intervals.unsigned(self._quick.of(index, 64, at(element)), 64)[1]
            if highest * scale < max(8, local.alignment):
                return True
        return _is_reversed(function, index)

    def of_operand(self, use: Use) -> None:
        user = use.instruction
        width = width_of(user.types[use.index])
        if width not in (8, 16, 32, 64) or self._seen.is_counted(use.value):
            return
        seen, point = self._seen_of_argument(use, width), at(user)
        if user.opcode == "ret":
            missed = _missed(self._exact.of(use.value, width, point), seen, width, _LARGEST_ERROR)
            missed = missed if missed and intervals.span(missed) <= _LARGEST_ERROR else None
        else:
            lowest = int(user.helper != 0 and user.helper not in TAKES_NO_BYTES)
            missed = self._missed(use.value, width, point, seen, (lowest, self._rooms.of_size(use)))
        if missed:
            use.set(self._function, self._clamp(user, use.value, width, missed))

    def _missed(
        self, value: str, width: int, point: Point, seen: Interval, room: Interval
    ) -> Interval | None:
        """The bounds to clamp to, unless the verifier has them or needs none to stay in `room`."""
        if intervals.holds(room, intervals.signed(seen, width)):
            return None
        actual = intervals.signed(self._quick.of(value, width, point), width)
        if not intervals.holds(room, actual):
            # The verifier would refuse a value that has bounds, but not those that its room needs.
            is_near = abs(actual[0]) + abs(actual[1]) < _LARGEST_OFFSET
            is_refused = is_near and (actual[0] < room[0] or 0 < room[1] < actual[1])
            exact = self._eager if is_refused else self._exact
            actual = intervals.signed(exact.of(value, width, point), width)
        low, high = actual
        mask = (1 << high.bit_length()) - 1
        if low >= 0 and not room[0] and high <= room[1]:
            return 0, mask if mask <= room[1] else high
        return _missed(actual, seen, width, room[0])

    def of_loop(self, comparison: Instruction) -> None:
        function, seen = self._function, self._seen
        found = _counter(function, comparison)
        width = width_of(comparison.types[0])
        if found is None or width not in (8, 16, 32, 64):
            return
        counter, index = found
        limit = comparison.operands[index]
        if seen.is_counted(limit) and seen.is_counted(counter.name):
            return
        entries = self._conditions.flow.entries(counter.block)
        if len(entries) != 1 or not self._is_ready(limit, entries[0]):
            return
        start = Use(counter, counter.labels.index(entries[0].label))
        point, entry = point_of(function, start), entries[0].instructions[-1]
        if not seen.is_counted(limit):
            is_small = intervals.span(self._quick.of(limit, width, point)) < _MOST_ROUNDS
            last = (self._eager if is_small else self._exact).of(limit, width, point)
            missed = _missed(last, seen.of(limit, width, point), width, 0)
            if missed and not _is_tested_in_two(function, comparison, limit, missed[1]):
                function.edit(comparison).replace(limit, self._clamp(entry, limit, width, missed))
        size = width_of(counter.type)
        if size in (16, 32, 64) and not seen.is_counted(start.value):
            if comparison.detail in ("eq", "ne") and index == 1 and size == width:
                first, last = (self._eager.of(each, size, point) for each in (start.value, limit))
                self._order(comparison, counter, first, last)
            self._of_counter(counter, size)

    def _of_counter(self, counter: Instruction, width: int) -> None:
        """A mask would widen the counter's bounds again, and the verifier never reach the end."""
        function = self._function
        # The verifier does not follow these loops round by round, unless their counter matters.
        if counter in self._counters or function.all("callbr") or "_next(" in function.text:
            return
        self._counters.add(counter)
        first = next(each for each in counter.block.instructions if each.opcode != "phi")
        actual = self._eager.of(counter.name, width, at(first))
        seen = self._seen.of(counter.name, width, at(first))
        step = step_of(function, counter)
        is_falling = step is not None and step.operands[1].startswith("-")
        missed = _missed(actual, seen, width, _LARGEST_OFFSET if is_falling else 0)
        if missed and intervals.span(missed) < _MOST_ROUNDS:
            out = before(function, first)
            clamped = clamp(self._module, out, counter.name, width, missed, False)
            for user in function.users(counter.name):
                function.edit(user).replace(counter.name, clamped)

    def _order(
        self, comparison: Instruction, counter: Instruction, first: Interval, last: Interval
    ) -> None:
        """Makes `<` or `>` again of the `!=` that ends a loop, if the counter cannot pass by."""
        function, width = self._function, width_of(counter.type)
        step, branch = step_of(function, counter), comparison.block.instructions[-1].read()
        stride = number_of(step.operands[1]) if step else None
        if step is None or stride is None or abs(stride) != 1 or len(counter.operands) != 2:
            return
        onward = branch.operands[1 if comparison.detail == "ne" else 2 :][:1]
        if branch.opcode != "br" or branch.operands[0] != comparison.name or width < 32:
            return
        if onward != [counter.block.label] or branch.operands[1] == branch.operands[2]:
            return
        if comparison.operands[0] not in (counter.name, step.name):
            return
        ahead = stride if comparison.operands[0] == step.name else 0
        (low, high), (least, most) = intervals.signed(first, width), intervals.signed(last, width)
        if high + ahead <= least if stride > 0 else low + ahead >= most:
            stay, leave = ("slt", "sge") if stride > 0 else ("sgt", "sle")
            predicate = stay if comparison.detail == "ne" else leave
            text = comparison.text.replace(" samesign ", " ", 1)
            function.edit(comparison).text = text.replace(
                f" {comparison.detail} ", f" {predicate} ", 1
            )

    def _is_ready(self, value: str, block: Block) -> bool:
        found = self._function.definitions.get(value)
        return found is None or self._conditions.flow.dominates(found.block, block)

    def _seen_of_argument(self, use: Use, width: int) -> Interval:
        """The kernel's functions read the whole of an argument's register."""
        is_whole = (
            use.instruction.opcode == "call"
            and use.instruction.detail not in self._module.functions
        )
        found, point = self._function.definition(use.value), at(use.instruction)
        if is_whole and width < 64 and not self._seen.is_extended(use.value):
            if found is None or found.opcode not in ("trunc", "and"):
                return intervals.full(width)
            if found.opcode == "trunc":
                wide = width_of(found.types[0])
                return intervals.wrapped(self._seen.of(found.operands[0], wide, point), width)
        return self._seen.of(use.value, width, point)

    def _clamp(self, place: Instruction, value: str, width: int, bounds: Interval) -> str:
        earlier = self._clamped.setdefault((value, bounds), [])
        for other, clamped in earlier:
            if other.block is place.block and other.line <= place.line:
                return clamped
        clamped = clamp(self._module, before(self._function, place), value, width, bounds)
        earlier.append((place, clamped))
        return clamped


def _add_before_next_test(function: Function, element: Instruction, index: str) -> None:
    """Linux 6.12 ties `index + 1` to `index`, and a test of the one can spoil the other's bounds.

    So the address is made before a `select` that follows it, which the scheduler would put first.
    """
    for step in function.users(index):
        is_next = step.opcode == "add" and step.block is element.block and step.line > element.line
        users = function.users(step.name) if is_next and number_of(step.operands[1]) else []
        tests = [each for each in users if each.opcode == "icmp"]
        users = users + [each for test in tests for each in function.users(test.name)]
        if any([each.opcode == "select" for each in users]):
            out = before(function, step)
            out.emit(f'call void asm sideeffect "", "r"(ptr {element.name})')
            step.replace(index, out.hidden("i64", index))


def _is_tested_in_two(function: Function, test: Instruction, limit: str, highest: int) -> bool:
    """LLVM's BPF back end makes `i < n && i < highest` of `i < min(n, highest)`.

    A clamp would prevent that, and the verifier walk the loop once for each outcome of the `min`.
    """
    found = function.definition(limit)
    if found is not None and found.opcode in ("zext", "sext"):
        found = function.definition(found.operands[0])
    if found is None or operation(found) != f"{test.detail[0]}min":
        return False
    return highest == (number_of(found.operands[1]) or 0) % (1 << width_of(found.type))


def _is_reversed(function: Function, index: str) -> bool:
    found = function.definition(index)
    if found is not None and found.opcode in ("zext", "sext"):
        found = function.definition(found.operands[0])
    return found is not None and found.opcode == "sub" and (number_of(found.operands[0]) or 0) > 0


def _reaches_memory(use: Use) -> bool:
    user = use.instruction
    if user.opcode == "call" and not user.detail.startswith("@llvm."):
        return use.index != 2 or user.helper not in READS_ANYWHERE
    return use.index in accessed(user) or user.opcode in ("phi", "select")


def _missed(actual: Interval, seen: Interval, width: int, lowest: int) -> Interval | None:
    """The bounds to clamp to, if the verifier lacks them. A lower one above `lowest` is spare."""
    low, high = intervals.signed(actual, width)
    if max(-low, high) >= _LARGEST_OFFSET or intervals.span(actual) >= (1 << width - 1) - 1:
        return None
    low = min(low, lowest)
    return None if intervals.holds((low, high), intervals.signed(seen, width)) else (low, high)
