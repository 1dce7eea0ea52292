"""Rule: a packet is read through the pointer that was tested, at an offset from 0 up."""

from __future__ import annotations

from cfront.verifier.addresses import Address, accessed, final_uses, has_index
from cfront.verifier.code import Function, Instruction
from cfront.verifier.kinds import is_packet
from cfront.verifier.module import Definition, Module
from cfront.verifier.syntax import number_of
from cfront.verifier.writer import before


def use_tested_pointers(module: Module, definition: Definition) -> None:
    """A packet's test holds only for pointers that are made from the tested one.

    Of `(data + (x - 1))[1]`, LLVM makes `data[x]`.
    """
    function = definition.code
    conditions = definition.conditions
    elements = _packet_elements(module, definition)
    tested = [each for each in elements if len(elements) > 1 and _is_compared(function, each)]
    for element in [each for each in elements if tested and each not in tested]:
        root, added = _less_constant(function, element.operands[1])
        for model in tested:
            other_root, other_added = _less_constant(function, model.operands[1])
            is_akin = root == other_root and model.operands[0] == element.operands[0]
            is_apart = is_akin and model.block is not element.block
            if is_apart and conditions.flow.dominates(model.block, element.block):
                _move(function, element, model.name, added - other_added)


def keep_offsets_positive(module: Module, definition: Definition) -> None:
    """Of `data + (x - 3)`, LLVM makes `(data + x) - 3`, and the verifier allows no such offset."""
    function = definition.code
    for element in _packet_elements(module, definition):
        ends = [
            use
            for use, _ in final_uses(function, element.name)
            if use.index in accessed(use.instruction)
        ]
        lowest = min([Address(module, function, use.value).offset for use in ends], default=0)
        if lowest < 0:
            out = before(function, element)
            index = out.hidden("i64", out.compute(f"add i64 {element.operands[1]}, {lowest}"))
            start = out.compute(f"getelementptr i8, ptr {element.operands[0]}, i64 {index}")
            _move(function, element, start, -lowest)


def _packet_elements(module: Module, definition: Definition) -> list[Instruction]:
    """The instructions that add an index to the start of a packet."""
    function = definition.code
    casts = function.all("inttoptr") if definition.contexts else []
    return [
        user
        for cast in casts
        if is_packet(module, definition, cast.name)
        for user in function.users(cast.name)
        if user.opcode == "getelementptr" and user.type == "i8" and has_index(function, user)
    ]


def _move(function: Function, element: Instruction, base: str, offset: int) -> None:
    moved = f"getelementptr i8, ptr {base}, i64 {offset}{element.location}"
    function.edit(element).text = f"  {element.name} = {moved}"


def _is_compared(function: Function, element: Instruction) -> bool:
    return any([use.instruction.opcode == "icmp" for use, _ in final_uses(function, element.name)])


def _less_constant(function: Function, value: str) -> tuple[str, int]:
    found = function.definition(value)
    added = number_of(found.operands[1]) if found and found.opcode == "add" else None
    return (found.operands[0], added) if found and added is not None else (value, 0)
