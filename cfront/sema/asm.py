"""Checks an `asm` statement's operands, and takes its template apart."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import types
from cfront.ast.expressions import Member, start_of, unwrapped
from cfront.ast.statements import Asm, AsmOperand
from cfront.basic.patterns import Regex
from cfront.basic.source import decode
from cfront.sema import messages
from cfront.sema.expr import conversions

if TYPE_CHECKING:
    from cfront.sema.context import Sema

_BPF_REGISTER_CLASSES: Final = "rw"
_X86_REGISTER_CLASSES: Final = "rabcdSDAqQRlxv"
_MEMORY: Final = "moV<>"
_CONSTANT: Final = "inEFs"
_X86_CONSTANT: Final = "IJKLMNOeZ"
_MODIFIERS: Final = "&%*?!,"
_ESCAPE: Final = Regex(r"%(?:([%{|}=])|([a-zA-Z]?)(?:(\d+)|\[([^]]*)\])|)")


def check(sema: Sema, asm: Asm) -> None:
    names: list[str] = []
    for operand in asm.outputs + asm.inputs:
        if operand.name and operand.name in names:
            sema.report(messages.DUPLICATE_OPERAND_NAME, operand.loc, operand.name)
        names.append(operand.name)
    for operand in asm.outputs:
        _check_output(sema, operand)
    for operand in asm.inputs:
        _check_input(sema, asm, operand, names)
    text = decode(asm.template.data)
    if asm.is_basic:
        asm.pieces.append(text)
    else:
        _split_template(sema, asm, text, names + [label.name for label in asm.labels])


def _read_constraint(sema: Sema, operand: AsmOperand, letters: str, is_input: bool) -> bool:
    is_bpf = sema.target.is_bpf
    for letter in letters:
        if letter in (_BPF_REGISTER_CLASSES if is_bpf else _X86_REGISTER_CLASSES) + "p":
            if letter == "w" and is_bpf and sema.options.cpu in ("v1", "v2") and not is_input:
                return False
            operand.allows_register = True
        elif letter in "gX":
            operand.allows_register = operand.allows_memory = True
        elif letter in _MEMORY:
            operand.allows_memory = True
        elif letter in _CONSTANT or (not is_bpf and letter in _X86_CONSTANT):
            operand.needs_constant = True
        elif is_bpf and is_input and letter.isalpha():
            # Another machine's register, in a host's header. LLVM objects only if it is compiled.
            operand.allows_register = True
        elif letter not in _MODIFIERS:
            return False
    if operand.allows_register or operand.allows_memory:
        operand.needs_constant = False
    return operand.allows_register or operand.allows_memory or operand.needs_constant


def _report_constraint(sema: Sema, operand: AsmOperand, role: str) -> None:
    letters = set(operand.constraint) - set(_BPF_REGISTER_CLASSES)
    is_x86 = sema.target.is_bpf and not letters.isdisjoint(_X86_REGISTER_CLASSES)
    in_header = not sema.diagnostics.sources.in_main_file(operand.loc)
    message = messages.X86_CONSTRAINT if is_x86 and in_header else messages.BAD_CONSTRAINT
    sema.report(message, operand.loc, role, operand.constraint)


def _check_output(sema: Sema, operand: AsmOperand) -> None:
    constraint, expr = operand.constraint, operand.expr
    mark, letters = constraint[:1], constraint[1:]
    is_valid = mark in ("=", "+") and _read_constraint(sema, operand, letters, False)
    if not is_valid or operand.needs_constant:
        _report_constraint(sema, operand, "output")
    elif not expr.is_lvalue or isinstance(expr.type.proper, types.FunctionType):
        sema.report(messages.ASM_NEEDS_LVALUE, start_of(expr))
    elif not operand.allows_register:
        _check_addressable(sema, operand, "output")
    elif expr.type.qualifiers & types.CONST or not types.is_complete(expr.type):
        sema.report(messages.ASM_NEEDS_LVALUE, start_of(expr))


def _check_input(sema: Sema, asm: Asm, operand: AsmOperand, names: list[str]) -> None:
    constraint = operand.constraint
    if constraint.isdecimal() and int(constraint[:9]) < len(asm.outputs):
        operand.tied_to = int(constraint[:9])
    elif constraint[:1] + constraint[-1:] == "[]" and constraint[1:-1] in names[: len(asm.outputs)]:
        operand.tied_to = names.index(constraint[1:-1])
    if operand.tied_to >= 0:
        output = asm.outputs[operand.tied_to]
        operand.allows_register = is_valid = output.constraint.startswith("=")
    else:
        # For BPF, clang lets an input carry an output's mark, which then means nothing.
        letters = constraint.lstrip("=+") if sema.target.is_bpf else constraint
        is_valid = "&" not in letters and _read_constraint(sema, operand, letters, True)
    if not is_valid:
        _report_constraint(sema, operand, "input")
    elif operand.allows_register or operand.needs_constant:
        operand.expr = conversions.value_of(sema, operand.expr)
        if types.is_void(operand.expr.type):
            sema.report(messages.ASM_BAD_TYPE, start_of(operand.expr), types.VOID, constraint)
    elif not operand.expr.is_lvalue:
        sema.report(messages.ASM_MEMORY_NEEDS_LVALUE, start_of(operand.expr), constraint)
    else:
        _check_addressable(sema, operand, "input")


def _check_addressable(sema: Sema, operand: AsmOperand, role: str) -> None:
    inner = unwrapped(operand.expr)
    if isinstance(inner, Member) and inner.field.is_bit_field:
        sema.report(messages.ASM_BIT_FIELD, start_of(inner), role, operand.constraint)


def _split_template(sema: Sema, asm: Asm, text: str, names: list[str]) -> None:
    loc = asm.template.loc
    operands = len(asm.outputs) + len(asm.inputs)
    # A `+` output is also an unnamed input, and those are numbered before the labels.
    hidden = sum(operand.constraint.startswith("+") for operand in asm.outputs)
    start = 0
    for match in _ESCAPE.compiled.finditer(text):
        asm.pieces.append(text[start : match.start()])
        start = match.end()
        literal, modifier, digits, name = match.groups()
        if literal is not None:
            asm.pieces.append((-1, "=") if literal == "=" else literal)
        elif name is not None and name in names and name:
            asm.pieces.append((names.index(name), modifier))
        elif name is not None:
            sema.report(messages.UNKNOWN_OPERAND_NAME, loc)
        elif digits is None:
            sema.report(messages.BAD_ESCAPE, loc)
        else:
            number = int(digits[:9])
            is_label = number >= operands
            if number - hidden >= len(names) or (is_label and number - hidden < operands):
                sema.report(messages.BAD_OPERAND_NUMBER, loc)
            asm.pieces.append((number - hidden if is_label else number, modifier))
    asm.pieces.append(text[start:])
