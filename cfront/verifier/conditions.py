"""The comparisons that are known to have held where some code runs."""

from __future__ import annotations

from typing import Final

from cfront.verifier.code import Block, Function, Instruction
from cfront.verifier.flow import Flow
from cfront.verifier.syntax import between, number_of, width_of
from cfront.verifier.writer import Use

_OPPOSITE: Final = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}
_MIRRORED: Final = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_BY_NUMBER: Final = "eq ne ugt uge ult ule sgt sge slt sle".split()  # from 32, in llvm.bpf.compare
_LONGEST_CONDITION: Final = 64

Outcome = tuple[str, bool]  # a condition, and whether it has held


class Point:
    """A place in a block, and what has held there beyond the branches that lead to it."""

    def __init__(self, block: Block, line: int) -> None:
        self.block: Final = block
        self.line: Final = line
        self.target: Block | None = None  # where the block's own branch is going
        self.outcomes: list[Outcome] = []  # of the `select`s whose operand is wanted

    def given(self, condition: str, holds: bool) -> Point:
        point = Point(self.block, self.line)
        point.target, point.outcomes = self.target, [*self.outcomes, (condition, holds)]
        return point


def at(instruction: Instruction) -> Point:
    return Point(instruction.block, instruction.line)


def leaving(block: Block, target: Block) -> Point:
    point = at(block.instructions[-1])
    point.target = target
    return point


def point_of(function: Function, use: Use) -> Point:
    user = use.instruction
    if use.source:
        return leaving(function.blocks[use.source], user.block)
    if user.opcode == "select" and use.index:
        return at(user).given(user.operands[0], use.index == 1)
    return at(user)


class Test:
    """`subject` has the relation `predicate` to `other`."""

    def __init__(self, subject: str, predicate: str, other: str, source: Instruction) -> None:
        self.subject: Final = subject
        self.predicate: Final = predicate
        self.other: Final = other
        self.source: Final = source
        self.target: Block | None = None  # that its branch has led to


class Branch:
    """What decides where a block goes on to. Without a `subject`, nothing that is known."""

    def __init__(self, function: Function, block: Block) -> None:
        last = block.instructions[-1]
        self.subject = self.default = ""
        self.width = 1
        self.cases: Final[dict[str, list[int]]] = {}  # by label
        if last.opcode == "switch":
            text = function.lines[last.line]
            head = text.partition(" [")[0].replace(",", "").split()
            self.width, self.subject, self.default = width_of(head[1]), head[2], head[-1]
            words = between(text, " [", "]").replace(",", "").split()
            for value, label in zip(words[1::4], words[3::4], strict=False):
                self.cases.setdefault(label, []).append(number_of(value) or 0)
        elif last.opcode == "br" and len(last.read().operands) == 3:
            self.subject, yes, self.default = last.operands
            self.cases[yes] = [1]
        self.subject = self.subject if self.subject.startswith("%") else ""


def comparison(instruction: Instruction) -> tuple[str, list[str], int]:
    """The predicate, if it is a comparison; the operands; and their width, or 0 for pointers."""
    operands, types = instruction.operands, instruction.types
    if instruction.opcode == "icmp":
        return instruction.detail, operands, width_of(types[0])
    if instruction.detail.startswith("@llvm.bpf.compare"):
        return _BY_NUMBER[int(operands[0]) - 32], operands[1:], width_of(types[1])
    return "", [], 0


def joins(instruction: Instruction) -> str:
    """`and` or `or`, if the instruction is that operation on two conditions."""
    if instruction.type != "i1":
        return ""
    if instruction.opcode == "select":
        _, yes, no = instruction.operands
        return "and" if no == "false" else "or" if yes == "true" else ""
    return instruction.opcode if instruction.opcode in ("and", "or") else ""


class Conditions:
    def __init__(self, function: Function) -> None:
        self.function: Final = function
        self._flow: Flow | None = None
        self._branches: Final[dict[Block, Branch]] = {}
        self._tests: Final[dict[str, list[Test]]] = {}

    @property
    def flow(self) -> Flow:
        if self._flow is None:
            self._flow = Flow(self.function)
        return self._flow

    def branch(self, block: Block) -> Branch:
        if block not in self._branches:
            self._branches[block] = Branch(self.function, block)
        return self._branches[block]

    def tests_of(self, value: str, point: Point) -> list[Test]:
        """Those that name the value itself, and that every way to the point has passed."""
        found = [test for each, holds in point.outcomes for test in self._implied(each, holds)]
        if point.target is not None:
            found += self._on_edge(point.block, point.target)
        found = [test for test in found if test.subject == value]
        for test in self._branch_tests(value):
            if test.target is not None and self.flow.dominates(test.target, point.block):
                found.append(test)
        return found

    def is_not_null(self, pointer: str, point: Point) -> bool:
        return any([test.predicate == "ne" for test in self.tests_of(pointer, point)])

    def _branch_tests(self, value: str) -> list[Test]:
        if value not in self._tests:
            tests = self._tests[value] = []
            for block in self._branches_on(value):
                for target in self.flow.successors[block]:
                    is_only_way = self.flow.entries(target) == [block]
                    for test in self._on_edge(block, target) if is_only_way else []:
                        test.target = target
                        tests += [test] if test.subject == value else []
        return self._tests[value]

    def _branches_on(self, value: str) -> list[Block]:
        blocks: dict[Block, None] = {}
        pending, seen = [value], {value}
        while pending:
            for user in self.function.users(pending.pop()):
                if user.opcode == "br":
                    blocks[user.block] = None
                elif user.name and user.name not in seen and (user.is_mark or user.type == "i1"):
                    pending.append(user.name)
                    seen.add(user.name)
        return list(blocks)

    def _on_edge(self, block: Block, target: Block) -> list[Test]:
        branch = self.branch(block)
        holds = target.label in branch.cases
        is_decided = block.instructions[-1].opcode == "br" and branch.default not in branch.cases
        return self._implied(branch.subject, holds) if is_decided else []

    def _implied(self, condition: str, holds: bool) -> list[Test]:
        function = self.function
        tests: list[Test] = []
        pending = [(condition, holds)]
        for _ in range(_LONGEST_CONDITION):
            if not pending:
                break
            condition, holds = pending.pop()
            found = function.definition(condition)
            if found is None:
                continue
            predicate, operands, _ = comparison(found)
            if predicate:
                sign, relation = predicate[:-2], predicate[-2:]
                relation = relation if holds else _OPPOSITE[relation]
                left, right = operands
                mirrored = _MIRRORED.get(relation, relation)
                tests.append(Test(function.plain(left), sign + relation, right, found))
                tests.append(Test(function.plain(right), sign + mirrored, left, found))
            elif found.opcode == "xor" and found.operands[1] == "true":
                pending.append((found.operands[0], not holds))
            elif found.opcode == "freeze" or joins(found) == ("and" if holds else "or"):
                pending += [(operand, holds) for operand in found.operands]
        return tests
