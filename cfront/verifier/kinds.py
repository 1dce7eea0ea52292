"""What the verifier takes a pointer for."""

from __future__ import annotations

from typing import Final

from cfront.verifier.addresses import Address
from cfront.verifier.code import Function
from cfront.verifier.module import Definition, Module
from cfront.verifier.options import CONTEXT_MARK
from cfront.verifier.syntax import type_in

# map_lookup_elem and the other helpers whose result is plain memory.
_GIVES_MEMORY: Final = (1, 81, 107, 131, 145, 156, 195, 203, 210)


def find_contexts(module: Module) -> None:
    """Fills in each function's `contexts`."""
    pending: list[Definition] = []
    for definition in module.functions.values():
        for index, (name, typed) in enumerate(definition.parameters.items()):
            is_first = index == 0 and definition.is_program and type_in(typed) == "ptr"
            if is_first or CONTEXT_MARK in typed:
                definition.contexts.add(name)
        pending += [definition] if definition.contexts else []
    while pending:
        caller = pending.pop()
        for call in caller.code.all("call"):
            is_direct = call.is_real_call and "inttoptr" not in call.text
            callee = module.functions.get(call.read().detail) if is_direct else None
            if callee is not None:
                for parameter, operand in zip(callee.parameters, call.operands, strict=False):
                    if operand in caller.contexts and parameter not in callee.contexts:
                        callee.contexts.add(parameter)
                        pending.append(callee)


def is_kernel_object(module: Module, function: Function, base: str) -> bool:
    """Whether a pointer may be a socket, a typed kernel pointer, or a context that was saved."""
    found = function.definition(base)
    if found is not None and found.opcode == "inttoptr":
        found = function.definition(found.operands[0])
        return found is not None and found.opcode == "load"
    if found is None or found.type != "ptr":
        return False
    return found.opcode == "load" or (found.opcode == "call" and found.helper not in _GIVES_MEMORY)


def is_from_kernel(module: Module, definition: Definition, base: str) -> bool:
    """Whether a pointer comes straight from the context or from a helper that gives an object."""
    found = definition.code.definition(base)
    if found is not None and found.opcode == "inttoptr":
        found = definition.code.definition(found.operands[0])
    if found is not None and found.opcode == "load":
        return Address(module, definition.code, found.operands[0]).base in definition.contexts
    return found is not None and found.helper != 0 and found.helper not in _GIVES_MEMORY


def is_packet(module: Module, definition: Definition, pointer: str) -> bool:
    """Whether it is made of a context's 32-bit member."""
    found = definition.code.definition(pointer)
    if found is not None and found.opcode == "inttoptr":
        found = definition.code.definition(found.operands[0])
    is_widened = found is not None and found.opcode == "zext"
    return found is not None and is_widened and is_address(module, definition, found.name)


def is_address(module: Module, definition: Definition, number: str, depth: int = 0) -> bool:
    """Whether an integer may be a pointer to the verifier."""
    function = definition.code
    found = function.definition(number)
    while found is not None and found.opcode in ("zext", "trunc"):
        found = function.definition(found.operands[0])
    if found is None:
        return False
    if found.opcode == "phi":
        return depth < 2 and all(
            [is_address(module, definition, v, depth + 1) for v in found.values]
        )
    if found.opcode == "load":
        return Address(module, function, found.operands[0]).base in definition.contexts
    return found.opcode == "ptrtoint"
