"""Addresses as a base and offsets, and the instructions that use them."""

from __future__ import annotations

from typing import Final

from cfront.verifier.code import Function, Instruction
from cfront.verifier.module import Module
from cfront.verifier.syntax import between, number_of, split, value_in
from cfront.verifier.writer import Use, Writer, uses

RELOCATION: Final = '@"llvm.'  # starts the name of the variable that stands for one
# Codegen's barriers and checks have these constraints, so they mark a function that corrects CO-RE.
CORRECTION: Final = '"=r,0,i'


class Step:
    """What one `getelementptr` adds to its base."""

    def __init__(self, module: Module, type: str, operands: list[str]) -> None:
        self.base: Final = operands[0]
        self.offset = 0
        self.indices: Final[list[tuple[str, int]]] = []  # each with the size of its elements
        for position, index in enumerate(operands[1:]):
            number = number_of(index)
            if (position and not type.startswith(("[", "<"))) or (position and type[1] == "{"):
                offset, type = module.members(type)[number or 0]
                self.offset += offset
                continue
            if position:
                type = type[1:-1].partition(" x ")[2]
            size = 1 if type == "i8" else module.size_of(type)
            if number is None:
                self.indices.append((index, size))
            else:
                self.offset += number * size


def step_to(module: Module, function: Function, address: str) -> Step | None:
    """None unless the address is a `getelementptr`, as an instruction or as a constant."""
    if address.startswith("getelementptr "):
        parts = split(address[address.index("(") + 1 : -1])
        return Step(module, parts[0], [value_in(part) for part in parts[1:]])
    found = function.definition(address)
    if found is None or found.opcode != "getelementptr":
        return None
    return Step(module, found.type, found.operands)


class Address:
    """All the steps from a value that is no `getelementptr`."""

    def __init__(self, module: Module, function: Function, address: str) -> None:
        self.offset = 0
        self.indices: Final[list[tuple[str, int]]] = []
        while (step := step_to(module, function, address)) is not None:
            self.offset += step.offset
            self.indices.extend(step.indices)
            address = step.base
        self.base: Final = function.plain(address)


def relocation_in(function: Function, value: str) -> str:
    """The variable of the relocation that gives this value, or nothing."""
    found = function.definition(value)
    is_load = found is not None and found.opcode == "load"
    name = found.operands[0] if found is not None and is_load else ""
    return name if name.startswith(RELOCATION) else ""


def has_index(function: Function, element: Instruction) -> bool:
    """Whether a `getelementptr` adds a variable that is no relocation."""
    index = between(element.text, ", i64 %", ",")
    source = function.definitions.get("%" + index)
    return bool(index) and not (source and source.opcode == "load" and RELOCATION in source.text)


def is_transfer(instruction: Instruction) -> bool:
    return instruction.detail.startswith(("@llvm.memcpy", "@llvm.memmove", "@llvm.memset"))


def accessed(instruction: Instruction) -> list[int]:
    """The operands that the instruction itself reads or writes through."""
    if instruction.opcode in ("load", "atomicrmw", "cmpxchg"):
        return [0]
    if instruction.opcode == "store":
        return [1]
    if is_transfer(instruction):
        return [0] if "memset" in instruction.detail else [0, 1]
    return []


def argument_alignment(call: Instruction, index: int) -> int:
    argument = split(call.text.partition(call.detail + "(")[2].rpartition(")")[0])[index]
    return int(between(argument, " align ", " ") or "1")


def final_uses(function: Function, address: str) -> list[tuple[Use, list[Instruction]]]:
    """The uses of an address other than to make another, each with the instructions between."""
    found: list[tuple[Use, list[Instruction]]] = []
    pending: list[list[Instruction]] = [[]]
    while pending:
        chain = pending.pop()
        for use in uses(function, chain[-1].name if chain else address):
            user = use.instruction
            if user.opcode == "getelementptr" or user.is_mark:
                pending.append([*chain, user])
            else:
                found.append((use, chain))
    return found


def repeat(out: Writer, chain: list[Instruction], changes: dict[str, str]) -> str:
    """Computes an address again, with some operands changed."""
    changes = dict(changes)
    for instruction in chain:
        changes[instruction.name] = out.copy(instruction, changes)
    return list(changes.values())[-1]
