"""Adds instructions to a function."""

from __future__ import annotations

from typing import Final

from cfront.verifier.code import Function, Instruction
from cfront.verifier.syntax import replaced


class Writer:
    """Appends to `lines`. Branches are allowed, if they all come together again at the end."""

    def __init__(self, function: Function, lines: list[str], location: str) -> None:
        self._function: Final = function
        self._lines: Final = lines
        self._location: Final = location

    def new_name(self) -> str:
        self._function.names += 1
        return f"%kept.{self._function.names}"

    def emit(self, instruction: str) -> None:
        self._lines.append(f"  {instruction}{self._location}")

    def compute(self, instruction: str) -> str:
        name = self.new_name()
        self.emit(f"{name} = {instruction}")
        return name

    def copy(self, instruction: Instruction, changes: dict[str, str]) -> str:
        """Repeats an instruction with some operands changed, and gives the result if it has one."""
        text = self._function.lines[instruction.line]
        for old, new in changes.items():
            text = replaced(text, old, new)
        name = self.new_name() if instruction.name else ""
        self._lines.append(f"  {name}{text[2 + len(instruction.name) :]}")
        return name

    def start(self, label: str) -> None:
        self._lines.append(label[1:] + ":")

    def hidden(self, type: str, value: str) -> str:
        """The same value, in a register of which LLVM knows nothing. It is not moved up."""
        return self.compute(f'call {type} asm sideeffect "", "=r,0"({type} {value})')

    def fence(self) -> None:
        """Stops LLVM from sharing the neighbouring instructions with another branch."""
        self.emit('call void asm sideeffect "", ""()')

    def choose(self, condition: str, type: str, yes: str, no: str) -> str:
        return self.compute(f"select i1 {condition}, {type} {yes}, {type} {no}")

    def resize(self, value: str, old: int, new: int, signed: bool = False) -> str:
        if old == new:
            return value
        opcode = "trunc" if new < old else "sext" if signed else "zext"
        return self.compute(f"{opcode} i{old} {value} to i{new}")


def before(function: Function, instruction: Instruction) -> Writer:
    lines = function.edit(instruction).before
    if lines is None:
        lines = instruction.before = []
    return Writer(function, lines, instruction.location)


def define_as(function: Function, instruction: Instruction, type: str, value: str) -> None:
    """Replaces an instruction with a value that was computed before it."""
    function.edit(instruction).text = f"  {instruction.name} = bitcast {type} {value} to {type}"


class Use:
    """One operand of an instruction. That of a `phi` is used on the way from its block."""

    def __init__(self, instruction: Instruction, index: int) -> None:
        self.instruction: Final = instruction
        self.index: Final = index
        self.value: Final = instruction.operands[index]
        self.source: Final = instruction.labels[index] if instruction.opcode == "phi" else ""

    def writer(self, function: Function) -> Writer:
        if not self.source:
            return before(function, self.instruction)
        return before(function, function.blocks[self.source].instructions[-1])

    def set(self, function: Function, value: str) -> None:
        instruction = function.edit(self.instruction)
        if self.source:
            old, new = f"[ {self.value}, {self.source} ]", f"[ {value}, {self.source} ]"
            instruction.text = instruction.text.replace(old, new)
        else:
            instruction.replace(self.value, value)


def uses(function: Function, value: str) -> list[Use]:
    return [
        Use(user, index)
        for user in function.users(value)
        for index, operand in enumerate(user.operands)
        if operand == value
    ]


def make_phi(function: Function, select: Instruction) -> list[str]:
    """Turns a `select` into branches, and gives the label of each."""
    out = before(function, select)
    yes, no, end = out.new_name(), out.new_name(), out.new_name()
    out.emit(f"br i1 {select.operands[0]}, label {yes}, label {no}")
    for label in (yes, no):
        out.start(label)
        out.emit(f"br label {end}")
    out.start(end)
    edges = f"[ {select.operands[1]}, {yes} ], [ {select.operands[2]}, {no} ]"
    select.text = f"  {select.name} = phi {select.type} {edges}"
    return [yes, no]


def give_own_block(function: Function, use: Use) -> None:
    """Makes a block that runs only when a `select` or a `phi` takes this operand."""
    user = use.instruction
    if user in function.edited and not use.source:
        return
    if user.opcode == "select":
        make_phi(function, user)
    elif use.source:
        branch = function.blocks[use.source].instructions[-1]
        target = user.block.label
        if branch.opcode == "br" and branch.read().operands[1:].count(target) == 1:
            lines: list[str] = []
            out = Writer(function, lines, branch.location)
            label = out.new_name()
            out.start(label)
            out.emit(f"br label {target}")
            if replaced(branch.text, target, "") != branch.text:
                function.added_blocks.append(lines)
                function.edit(branch).replace(target, label)
                for phi in user.block.instructions:
                    if phi.opcode == "phi":
                        function.edit(phi).replace(use.source, label)
