"""Rules for the arguments and results of the program's own functions."""

from __future__ import annotations

from typing import Final

from cfront.verifier.addresses import CORRECTION, Address, accessed, final_uses, relocation_in
from cfront.verifier.code import Instruction
from cfront.verifier.module import Definition, Module
from cfront.verifier.syntax import opening_of, split
from cfront.verifier.writer import before

# Empty assembly, and that of CO-RE corrections. Any other may read an argument's register.
_HARMLESS: Final = (' asm sideeffect "",', CORRECTION, '"=&r,=&r,')


def _own_calls(module: Module, definition: Definition) -> list[tuple[Instruction, Definition]]:
    calls = [each for each in definition.code.all("call") if each.is_real_call]
    calls = [each.read() for each in calls if " inttoptr (" not in each.text.partition("@")[0]]
    return [
        (call, callee)
        for call in calls
        if (callee := module.functions.get(call.detail))
        and len(callee.parameters) == len(call.operands)
    ]


def hide_results(module: Module, definition: Definition) -> None:
    """Else the code generator drops a test or a mask by the range of a global function's result."""
    function = definition.code
    for call, callee in _own_calls(module, definition):
        if call.name and not callee.is_static and " range(" in callee.result:
            for mark in [user for user in function.users(call.name) if user.is_mark]:
                mark.replace(call.name, before(function, mark).hidden(call.type, call.name))


def drop_unused_arguments(module: Module, definition: Definition) -> None:
    """A function keeps its parameters, but a static one is not handed what it never reads."""
    for call, callee in _own_calls(module, definition):
        unused = [callee.is_static and not callee.code.users(each) for each in callee.parameters]
        if any(unused) and not _may_read_registers(callee):
            for index in [index for index, is_unused in enumerate(unused) if is_unused]:
                _set_argument(definition.code.edit(call), index, "poison")


def _may_read_registers(definition: Definition) -> bool:
    texts = [line for line in definition.code.text.splitlines() if " asm " in line]
    return not all([any([sign in text for sign in _HARMLESS]) for text in texts])


def clear_results(module: Module, definition: Definition) -> None:
    """A subprogram with no result may leave a stack address in r0, which the verifier refuses."""
    function = definition.code
    is_at_risk = CORRECTION in function.text and not definition.is_program
    for exit in function.all("ret") if is_at_risk else []:
        if exit.text.partition(",")[0].endswith((" void", " undef", " poison")):
            before(function, exit).emit('call void asm sideeffect "", "{r0}"(i64 0)')


def _set_argument(call: Instruction, index: int, value: str) -> None:
    end = call.text.rindex(")")
    start = opening_of(call.text, end) + 1
    arguments = split(call.text[start:end])
    arguments[index] = f"{call.types[index]} {value}"
    call.text = call.text[:start] + ", ".join(arguments) + call.text[end:]


def copy_context_arguments(module: Module, definition: Definition) -> None:
    """In place of a copy that a function only reads, LLVM passes the context's own member."""
    function = definition.code
    for call, callee in _own_calls(module, definition) if definition.contexts else []:
        for index, parameter in enumerate(callee.parameters):
            operand = call.operands[index]
            address = Address(module, function, operand)
            if address.base not in definition.contexts or address.base == operand:
                continue
            is_fixed = all([relocation_in(function, each) for each, _ in address.indices])
            size = _bytes_read(module, callee, parameter) if is_fixed else 0
            if size and _writes_only_locals(module, definition, call, callee):
                entry = next(iter(function.blocks.values())).instructions[0]
                copy = before(function, entry).compute(f"alloca [{size} x i8], align 8")
                unit = 4 if size % 8 or address.offset % 8 else 8
                arguments = f"ptr align 8 {copy}, ptr align {unit} {operand}, i64 {size}, i1 false"
                before(function, call).emit(f"call void @llvm.memcpy.p0.p0.i64({arguments})")
                _set_argument(call, index, copy)
                call.text = call.text.replace(" tail call ", " call ", 1)


def _writes_only_locals(
    module: Module, caller: Definition, call: Instruction, callee: Definition
) -> bool:
    """Else the callee might change a member after it has been copied."""
    own = {each.name for each in callee.code.all("alloca")}
    lent = {each.name for each in caller.code.all("alloca")}
    for parameter, operand in zip(callee.parameters, call.operands, strict=True):
        if Address(module, caller.code, operand).base in lent:
            own.add(parameter)
    for opcode in ("store", "atomicrmw", "cmpxchg", "call"):
        for each in callee.code.all(opcode):
            if each.is_real_call or "{memory}" in each.text:
                return False
            for index in accessed(each.read())[:1]:
                if Address(module, callee.code, each.operands[index]).base not in own:
                    return False
    return True


def _bytes_read(module: Module, callee: Definition, parameter: str) -> int:
    """How far a function reads from a pointer, or 0 if it does anything else with it."""
    size = 0
    for use, _ in final_uses(callee.code, parameter):
        address = Address(module, callee.code, use.value)
        if use.instruction.opcode != "load" or address.indices or address.offset < 0:
            return 0
        size = max(size, address.offset + module.size_of(use.instruction.type))
    return size + -size % 4
