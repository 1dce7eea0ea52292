"""Rule: an index or a size has, for the verifier, the bounds that the program gives it.

LLVM drops a test that it can prove, and moves one to a copy of the value. Where the verifier would
so miss a bound, the value is clamped to it just before its use. A clamp changes no value.
"""

from __future__ import annotations

from typing import Final

from cfront.verifier import intervals
from cfront.verifier.addresses import Address, accessed, final_uses, has_index, repeat, step_to
from cfront.verifier.code import Block, Function, Instruction
from cfront.verifier.intervals import Interval
from cfront.verifier.module import Definition, Module
from cfront.verifier.ranges import Point, Ranges, at, step_of
from cfront.verifier.syntax import between, number_of, width_of
from cfront.verifier.writer import Use, Writer, before, uses

_LARGEST_OFFSET: Final = 1 << 29  # BPF_MAX_VAR_OFF
_MOST_ROUNDS: Final = 4096
_LARGEST_ERROR: Final = 4095
# The helpers whose third argument is any address: probe_read, copy_from_user and their kin.
_READS_ANYWHERE: Final = (4, 45, 112, 113, 114, 115, 148, 191)
# Those, and the others that take a size of 0.
_TAKES_NO_BYTES: Final = (*_READS_ANYWHERE, 25, 28, 67, 111, 121, 127, 130, 141, 147, 165, 201, 202)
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
        self._ranges: Final = Ranges(module, definition)
        self._counters: Final[set[Instruction]] = set()
        self._clamped: Final[dict[tuple[str, Interval], list[tuple[Instruction, str]]]] = {}

    def of_element(self, element: Instruction) -> None:
        function = self._function
        step = step_to(self._module, function, element.name)
        ends = final_uses(function, element.name)
        if step is not None and any([_reaches_memory(use) for use, _ in ends]):
            for index, scale in step.indices:
                self._of_index(element, index, scale, ends)

    def _of_index(
        self,
        element: Instruction,
        index: str,
        scale: int,
        ends: list[tuple[Use, list[Instruction]]],
    ) -> None:
        module, function, ranges = self._module, self._function, self._ranges
        address = Address(module, function, element.name)
        size, alignment = self._object(address.base)
        reaching = [(use, chain) for use, chain in ends if _reaches_memory(use)]
        extent = max([self._extent(use) for use, _ in reaching])
        room = (size - extent) // scale + 1 if len(address.indices) == 1 and scale else 0
        needs_lowest = any([Address(module, function, use.value).offset < 0 for use, _ in reaching])
        actual = ranges.actual(index, 64, at(element))
        if not ranges.is_counted(index):
            seen = ranges.seen(index, 64, at(element))
            if missed := _missed(actual, seen, 64, needs_lowest, room):
                function.edit(element).replace(index, self._clamp(element, index, 64, missed))
                seen, alignment = missed, 0
            # LLVM may have made the address before the test. But what a packet's test proves holds
            # only for the very pointer that was tested.
            is_compared = any([use.instruction.opcode == "icmp" for use, _ in ends])
            for use, chain in [] if is_compared else reaching:
                later = ranges.actual(index, 64, ranges.point_of(use))
                if later != actual and (missed := _missed(later, seen, 64, needs_lowest, room)):
                    out = use.writer(function)
                    clamped = _clamp(out, index, 64, missed)
                    use.set(function, repeat(out, [element, *chain], {index: clamped}))
        # LLVM's code generator makes an OR of a sum that cannot carry, and `(p - x) + 4` of
        # `p + (4 - x)`.
        if intervals.unsigned(actual, 64)[1] * scale < alignment or _is_reversed(function, index):
            function.edit(element).replace(index, before(function, element).hidden("i64", index))

    def of_operand(self, use: Use) -> None:
        user, ranges = use.instruction, self._ranges
        width = width_of(user.types[use.index])
        if width not in (8, 16, 32, 64) or ranges.is_counted(use.value):
            return
        actual, seen = ranges.actual(use.value, width, at(user)), self._seen(use, width, at(user))
        if user.opcode == "ret" and intervals.span(actual) > _LARGEST_ERROR:
            return
        needs_lowest = user.helper not in _TAKES_NO_BYTES and (user.helper or user.opcode == "ret")
        if needs_lowest and user.helper and intervals.signed(seen, width)[0] > 0:
            needs_lowest = False
        if missed := _missed(actual, seen, width, bool(needs_lowest), 0):
            use.set(self._function, self._clamp(user, use.value, width, missed))

    def of_loop(self, comparison: Instruction) -> None:
        function, ranges = self._function, self._ranges
        found = _counter(function, comparison)
        width = width_of(comparison.types[0])
        if found is None or width not in (8, 16, 32, 64):
            return
        counter, index = found
        entries = ranges.flow.entries(counter.block)
        limit = comparison.operands[index]
        if len(entries) != 1 or not self._is_ready(limit, entries[0]):
            return
        start = Use(counter, counter.labels.index(entries[0].label))
        if ranges.is_counted(limit) and ranges.is_counted(start.value):
            return
        point, entry = ranges.point_of(start), entries[0].instructions[-1]
        last = ranges.actual(limit, width, point)
        missed = _missed(last, ranges.seen(limit, width, point), width, False, 0)
        if missed and not ranges.is_counted(limit):
            function.edit(comparison).replace(limit, self._clamp(entry, limit, width, missed))
        size = width_of(counter.type)
        if size in (16, 32, 64) and not ranges.is_counted(start.value):
            if comparison.detail in ("eq", "ne") and index == 1 and size == width:
                self._order(comparison, counter, ranges.actual(start.value, size, point), last)
            self._of_counter(counter, size)

    def _of_counter(self, counter: Instruction, width: int) -> None:
        """A mask would widen the counter's bounds again, and the verifier never reach the end."""
        function, ranges = self._function, self._ranges
        # The verifier does not follow these loops round by round, unless their counter matters.
        if counter in self._counters or function.all("callbr") or "_next(" in function.text:
            return
        self._counters.add(counter)
        first = next(each for each in counter.block.instructions if each.opcode != "phi")
        actual = ranges.actual(counter.name, width, at(first))
        seen = ranges.seen(counter.name, width, at(first))
        step = step_of(function, counter)
        is_falling = step is not None and step.operands[1].startswith("-")
        missed = _missed(actual, seen, width, is_falling, 0)
        if missed and intervals.span(missed) < _MOST_ROUNDS:
            clamped = _clamp(before(function, first), counter.name, width, missed, False)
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

    def _extent(self, use: Use) -> int:
        """Where the access ends if each index is 0."""
        user = use.instruction
        address = Address(self._module, self._function, use.value)
        if user.opcode not in ("load", "store") or len(address.indices) > 1:
            return _LARGEST_OFFSET
        return address.offset + self._module.size_of(user.type)

    def _is_ready(self, value: str, block: Block) -> bool:
        found = self._function.definitions.get(value)
        return found is None or self._ranges.flow.dominates(found.block, block)

    def _seen(self, use: Use, width: int, point: Point) -> Interval:
        """The kernel's functions read the whole of an argument's register."""
        is_whole = (
            use.instruction.opcode == "call"
            and use.instruction.detail not in self._module.functions
        )
        found = self._function.definition(use.value)
        if is_whole and width < 64 and not self._ranges.is_extended(use.value):
            if found is None or found.opcode not in ("trunc", "and"):
                return intervals.full(width)
            if found.opcode == "trunc":
                wide = width_of(found.types[0])
                return intervals.wrapped(self._ranges.seen(found.operands[0], wide, point), width)
        return self._ranges.seen(use.value, width, point)

    def _object(self, base: str) -> tuple[int, int]:
        """A variable's size or 0, and what LLVM may take for its alignment if it is a local."""
        found = self._function.definition(base)
        if found is not None and found.opcode == "alloca":
            return self._module.local_size(found), max(8, found.alignment)
        variable = self._module.variable(base) if base.startswith("@") else None
        return 0 if variable is None else self._module.size_of(variable.type), 0

    def _clamp(self, place: Instruction, value: str, width: int, bounds: Interval) -> str:
        earlier = self._clamped.setdefault((value, bounds), [])
        for other, clamped in earlier:
            if other.block is place.block and other.line <= place.line:
                return clamped
        clamped = _clamp(before(self._function, place), value, width, bounds)
        earlier.append((place, clamped))
        return clamped


def _is_reversed(function: Function, index: str) -> bool:
    found = function.definition(index)
    if found is not None and found.opcode in ("zext", "sext"):
        found = function.definition(found.operands[0])
    return found is not None and found.opcode == "sub" and (number_of(found.operands[0]) or 0) > 0


def _reaches_memory(use: Use) -> bool:
    user = use.instruction
    if user.opcode == "call" and not user.detail.startswith("@llvm."):
        return use.index != 2 or user.helper not in _READS_ANYWHERE
    return use.index in accessed(user) or user.opcode in ("phi", "select")


def _missed(
    actual: Interval, seen: Interval, width: int, needs_lowest: bool, room: int
) -> Interval | None:
    """The bounds to clamp to, if the verifier lacks them. `room` elements are known to exist."""
    low, high = intervals.signed(actual, width)
    least, most = intervals.signed(seen, width)
    if max(-low, high) >= _LARGEST_OFFSET or intervals.span(actual) >= (1 << width - 1) - 1:
        return None
    if low >= 0 and not needs_lowest:
        low = 0
    if low == 0 and room > high:
        if least >= 0 and most < room:
            return None
        mask = (1 << high.bit_length()) - 1
        high = mask if mask < room else high
    return None if low <= least and most <= high else (low, high)


def _clamp(out: Writer, value: str, width: int, bounds: Interval, may_mask: bool = True) -> str:
    low, high = bounds
    value = out.resize(value, width, 64, low < 0)
    if low < 0:  # the verifier loses a negative bound at the next shift
        value = _clamp(out, out.compute(f"sub i64 {value}, {low}"), 64, (0, high - low), may_mask)
        return out.resize(out.compute(f"add i64 {value}, {low}"), 64, width)
    value = out.hidden("i64", value)
    if may_mask and low == 0 and high & (high + 1) == 0:
        value = out.compute(f"and i64 {value}, {high}")
    else:
        inside = out.compute(f"icmp ult i64 {value}, {high + 1}")
        value = out.choose(inside, "i64", value, str(high))
    if low > 0:
        value = out.hidden("i64", value)
        # Unsigned, `> 0` would become `!= 0`, from which Linux 6.1 learns nothing.
        inside = out.compute(f"icmp sgt i64 {value}, {low - 1}")
        value = out.choose(inside, "i64", value, str(low))
    return out.resize(out.hidden("i64", value), 64, width)
