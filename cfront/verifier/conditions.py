"""The comparisons that are known to have held where some code runs."""

from __future__ import annotations

from typing import Final

from cfront.verifier import intervals
from cfront.verifier.code import Block, Function, Instruction
from cfront.verifier.intervals import Interval
from cfront.verifier.syntax import between, number_of, width_of

_OPPOSITE: Final = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}
_MIRRORED: Final = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_BY_NUMBER: Final = "eq ne ugt uge ult ule sgt sge slt sle".split()  # from 32, in llvm.bpf.compare
_UNDONE: Final = ("add", "and", "lshr", "ashr", "shl", "trunc", "zext", "sext")
_MOST_STEPS: Final = 5
_LONGEST_CONDITION: Final = 64


class Test:
    """`subject`, after the instructions in `steps`, has the relation `predicate` to `other`.

    A `switch` gives `cases` instead, and `||` gives `alternatives`, of which one has held.
    """

    def __init__(self, subject: str, predicate: str, other: str, width: int) -> None:
        self.subject: Final = subject
        self.predicate: Final = predicate
        self.other: Final = other
        self.width: Final = width  # of the comparison; 0 for pointers
        self.steps: list[Instruction] = []  # the last to run comes first
        self.cases: Interval | None = None
        self.alternatives: list[list[Test]] = []

    def undo(self, result: Interval) -> tuple[Interval, int]:
        """The subject's values, as far as the returned number of its lowest bits go."""
        bits = self.width
        for step in self.steps:
            result, bits = _operand_of(step, result, bits)
            if intervals.span(result) < 0 or bits < 1:
                return intervals.full(1), 1
        return intervals.wrapped(result, bits), bits


def _operand_of(step: Instruction, result: Interval, bits: int) -> tuple[Interval, int]:
    """From the lowest bits of an instruction's result to those of its operand. 0 bits if none."""
    opcode, width = step.opcode, width_of(step.types[0])
    number = (number_of(step.operands[-1]) or 0) % (1 << width)
    if opcode == "trunc":
        return result, bits
    if opcode == "add":
        return (result[0] - number, result[1] - number), bits
    if opcode == "and":
        return _unmasked(result, bits, number & ((1 << bits) - 1))
    if opcode == "shl":
        return (result[0] >> min(number, bits), result[1] >> min(number, bits)), bits - number
    view = intervals.signed if opcode in ("sext", "ashr") else intervals.unsigned
    if opcode in ("zext", "sext"):
        possible = view(intervals.full(width), width)
        return (intervals.common(possible, result, bits), width) if bits > width else (result, bits)
    if number >= width or (bits < width and bits + number > width):
        return result, 0
    if bits == width:
        possible = view(intervals.full(width - number), width - number)
        result = intervals.common(possible, result, bits)
    return (result[0] << number, ((result[1] + 1) << number) - 1), min(bits + number, width)


def _unmasked(result: Interval, bits: int, mask: int) -> tuple[Interval, int]:
    kept, lowest = mask.bit_length(), mask & -mask
    gap = intervals.unsigned((result[1] + 1, result[0] - 1 + (1 << bits)), bits)
    if mask & (mask + 1) == 0 and 0 < gap[0] <= gap[1] < mask:
        return (gap[1] + 1, gap[0] + mask), kept
    low, high = intervals.unsigned(intervals.common((0, mask), result, bits), bits)
    cleared = ~mask & ((1 << kept) - 1)
    return (-(-min(low, mask) & -lowest), (min(high, mask) & -lowest) + cleared), kept


def implied(function: Function, condition: str, holds: bool, depth: int = 0) -> list[Test]:
    """What follows from a condition's outcome, about each value that it was computed from."""
    tests: list[Test] = []
    pending = [(condition, holds)]
    for _ in range(_LONGEST_CONDITION):
        if not pending:
            break
        condition, holds = pending.pop()
        found = function.definition(condition)
        if found is None:
            continue
        operands = found.operands
        if found.opcode == "icmp":
            tests += _compared(function, found.detail, operands, found.types[0], holds)
        elif found.detail.startswith("@llvm.bpf.compare"):
            predicate = _BY_NUMBER[int(operands[0]) - 32]
            tests += _compared(function, predicate, operands[1:], found.types[1], holds)
        elif found.opcode == "xor" and operands[1] == "true":
            pending.append((operands[0], not holds))
        elif found.opcode == "freeze":
            pending.append((operands[0], holds))
        elif joins(found) == ("and" if holds else "or"):
            pending += [(operand, holds) for operand in operands]
        elif joins(found) and depth < _MOST_STEPS:
            sides = [each for each in operands if number_of(function.plain(each)) is None]
            if all([function.plain(each) != str(holds).lower() for each in _joined(found)]):
                tests += _either([implied(function, side, holds, depth + 1) for side in sides])
    return tests


def _joined(instruction: Instruction) -> list[str]:
    if instruction.opcode != "select":
        return instruction.operands
    return [instruction.operands[0], instruction.operands[1 if joins(instruction) == "and" else 2]]


def _either(sides: list[list[Test]]) -> list[Test]:
    tests = []
    for subject in {test.subject: None for side in sides[:1] for test in side}:
        test = Test(subject, "", "", 0)
        test.alternatives = [[each for each in side if each.subject == subject] for side in sides]
        tests += [test] if all(test.alternatives) else []
    return tests


def joins(instruction: Instruction) -> str:
    """`and` or `or`, if the instruction is that operation on two conditions."""
    if instruction.type != "i1":
        return ""
    if instruction.opcode == "select":
        _, yes, no = instruction.operands
        return "and" if no == "false" else "or" if yes == "true" else ""
    return instruction.opcode if instruction.opcode in ("and", "or") else ""


def branches_on(function: Function, value: str) -> list[Block]:
    """The blocks whose branch may say something about a value."""
    blocks: list[Block] = []
    pending = [(value, 0)]
    seen = {value}
    while pending:
        value, steps = pending.pop()
        for user in function.users(value):
            if user.opcode in ("br", "switch"):
                blocks.append(user.block)
            elif user.name not in seen:
                is_step = user.opcode in _UNDONE and not user.operands[-1].startswith("%")
                is_step = is_step or user.opcode in ("trunc", "zext", "sext")
                is_mark = user.is_mark
                if (
                    is_mark
                    or (user.type == "i1" and user.name)
                    or (is_step and steps < _MOST_STEPS)
                ):
                    pending.append((user.name, steps if is_mark else steps + 1))
                    seen.add(user.name)
    return blocks


def on_edges(function: Function, block: Block) -> list[tuple[Block, Test]]:
    """What the block's last instruction has found out on the way to each successor."""
    last = block.instructions[-1]
    if last.opcode == "switch":
        return _on_cases(function, function.lines[last.line])
    operands = last.read().operands if last.opcode == "br" else []
    if len(operands) != 3 or operands[1] == operands[2]:
        return []
    return [
        (function.blocks[label], test)
        for label, holds in ((operands[1], True), (operands[2], False))
        for test in implied(function, operands[0], holds)
    ]


def _on_cases(function: Function, text: str) -> list[tuple[Block, Test]]:
    _, type, subject, _, default = text.partition(" [")[0].replace(",", "").split()[:5]
    width = width_of(type)
    words = between(text, " [", "]").replace(",", "").split()
    cases: dict[str, Interval] = {}
    for value, label in zip(words[1::4], words[3::4], strict=False):
        number = number_of(value) or 0
        cases[label] = intervals.union(cases.get(label, (number, number)), (number, number), width)
    found = []
    for label in cases:
        for test in _about_sources(function, subject, "", "", width) if label != default else []:
            test.cases = cases[label]
            found.append((function.blocks[label], test))
    return found


def _compared(
    function: Function, predicate: str, operands: list[str], type: str, holds: bool
) -> list[Test]:
    sign, relation = predicate[:-2], predicate[-2:]
    relation = relation if holds else _OPPOSITE[relation]
    left, right = operands
    width = width_of(type)
    mirrored = sign + _MIRRORED.get(relation, relation)
    tests = _about_sources(function, left, sign + relation, right, width)
    return tests + _about_sources(function, right, mirrored, left, width)


def _about_sources(
    function: Function, value: str, predicate: str, other: str, width: int
) -> list[Test]:
    tests: list[Test] = []
    steps: list[Instruction] = []
    while value.startswith("%") and len(steps) <= _MOST_STEPS:
        tests.append(Test(function.plain(value), predicate, other, width))
        tests[-1].steps = steps
        step = function.definition(value)
        if step is None or step.opcode not in _UNDONE:
            break
        if len(step.operands) == 2 and number_of(step.operands[1]) is None:
            break
        steps, value = [*steps, step], step.operands[0]
    return tests
