"""Rule: an index or a size has, for the verifier, the bounds that the program gives it.

LLVM drops a test that it can prove, and moves one to a copy of the value. Where the verifier would
so miss a bound, the value is clamped to it just before its use. A clamp changes no value.
"""

from __future__ import annotations

from typing import Final

from cfront.verifier import intervals
from cfront.verifier.addresses import Address, accessed, final_uses, relocation_in, repeat, step_to
from cfront.verifier.code import Block, Function, Instruction
from cfront.verifier.intervals import Interval
from cfront.verifier.module import Definition, Module
from cfront.verifier.ranges import Point, Ranges, at
from cfront.verifier.syntax import width_of
from cfront.verifier.writer import Use, Writer, before, uses

_LARGEST_OFFSET: Final = 1 << 29  # BPF_MAX_VAR_OFF
_LARGEST_ERROR: Final = 4095
# The helpers whose third argument is any address: probe_read, copy_from_user and their kin.
_READS_ANYWHERE: Final = (4, 45, 112, 113, 114, 115, 148, 191)
# Those, and the others that take a size of 0.
_TAKES_NO_BYTES: Final = (*_READS_ANYWHERE, 25, 28, 67, 111, 121, 127, 130, 141, 147, 165, 201, 202)
# Programs in these sections must return one of a few values.
_CHECKED_RESULTS: Final = ("cgroup", "sockops", "sk_", "lsm", "iter", "netfilter", "netkit")


def keep_bounds(module: Module, definition: Definition) -> None:
    function = definition.code
    elements = [each for each in function.all("getelementptr") if _has_index(function, each)]
    numbers = _bounded_operands(module, definition)
    limits = [each for each in function.all("icmp") if " ptr " not in each.text]
    limits = [each for each in limits if each.text.count(" %") == 3 and _counter(function, each)]
    if elements or numbers or limits:
        bounds = _Bounds(module, definition)
        for element in elements:
            bounds.of_element(element)
        for use in numbers:
            bounds.of_operand(use)
        for comparison in limits:
            bounds.of_loop(comparison)


def _has_index(function: Function, element: Instruction) -> bool:
    if ", i64 %" not in element.text or "addrspace" in element.text:
        return False
    return not relocation_in(function, element.read().operands[-1])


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
    if not callee.is_static or index >= len(callee.parameters) or depth > 4:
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
        if found is not None and found.opcode == "phi":
            for step in [function.definition(each) for each in found.operands]:
                if step is not None and step.opcode == "add" and found.name in step.operands:
                    return found, 1 - index
    return None


class _Bounds:
    def __init__(self, module: Module, definition: Definition) -> None:
        self._module: Final = module
        self._function: Final = definition.code
        self._ranges: Final = Ranges(module, definition)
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
        room = (size - address.offset) // scale if len(address.indices) == 1 and scale else 0
        reaching = [(use, chain) for use, chain in ends if _reaches_memory(use)]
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
        # LLVM's code generator makes an OR of a sum that cannot carry.
        if intervals.unsigned(actual, 64)[1] * scale < alignment:
            element.replace(index, before(function, element).hidden("i64", index))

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
        """The verifier follows a loop round by round, until the bounds of its limit end it."""
        function, ranges = self._function, self._ranges
        found = _counter(function, comparison)
        width = width_of(comparison.types[0])
        if found is None or width not in (8, 16, 32, 64):
            return
        counter, index = found
        entries = ranges.flow.entries(counter.block)
        limit = comparison.operands[index]
        if len(entries) != 1 or not self._is_ready(limit, entries[0]) or ranges.is_counted(limit):
            return
        start = Use(counter, counter.labels.index(entries[0].label))
        point = ranges.point_of(start)
        seen = ranges.seen(limit, width, point)
        if missed := _missed(ranges.actual(limit, width, point), seen, width, False, 0):
            clamped = self._clamp(entries[0].instructions[-1], limit, width, missed)
            function.edit(comparison).replace(limit, clamped)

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
        high = min(room, 1 << high.bit_length()) - 1 if most >= room or least < 0 else most
    return None if low <= least and most <= high else (low, high)


def _clamp(out: Writer, value: str, width: int, bounds: Interval) -> str:
    low, high = bounds
    value = out.hidden("i64", out.resize(value, width, 64, low < 0))
    if low >= 0 and high & (high + 1) == 0:
        value = out.compute(f"and i64 {value}, {high}")
    else:
        inside = out.compute(f"icmp {'slt' if low < 0 else 'ult'} i64 {value}, {high + 1}")
        value = out.choose(inside, "i64", value, str(high))
    if low != 0:
        value = out.hidden("i64", value)
        inside = out.compute(f"icmp {'sgt' if low < 0 else 'ugt'} i64 {value}, {low - 1}")
        value = out.choose(inside, "i64", value, str(low))
    return out.resize(out.hidden("i64", value), 64, width)
