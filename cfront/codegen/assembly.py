"""`asm` statements, written as clang writes them; the back end assembles the template."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.declarations import VarDecl
from cfront.ast.evaluate import evaluate
from cfront.ast.expressions import Reference, as_written
from cfront.ast.layout import size_of
from cfront.ast.statements import Asm, AsmOperand
from cfront.ast.types import is_aggregate
from cfront.codegen import access, aggregates, constants, lvalues, messages, scalars, statements
from cfront.codegen.messages import Refusal
from cfront.ir.builder import Assembly
from cfront.ir.values import Value

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState
    from cfront.codegen.place import Place

_X86_REGISTERS: Final = {"a": "ax", "b": "bx", "c": "cx", "d": "dx", "S": "si", "D": "di"}
# LLVM's BPF back end aborts on an address operand, and on any kind of memory but `m`.
_LLVM_LETTERS: Final = {"g": "imr", "p": "r", "o": "m", "V": "m", "<": "m", ">": "m", ",": "|"}
_X86_CLOBBERS: Final = ["dirflag", "fpsr", "flags"]


class _Operands:
    """What the call is given and what it gives back, in the order of its constraints."""

    def __init__(self) -> None:
        self.constraints: Final[list[str]] = []
        self.arguments: Final[list[str]] = []
        self.results: Final[dict[int, Place]] = {}  # by output number
        self.result_types: Final[dict[int, str]] = {}


def emit(fn: FunctionState, stmt: Asm) -> None:
    ir = fn.ir
    operands = _Operands()
    shared = _outputs(fn, stmt, operands)
    for operand in stmt.inputs:
        _input(fn, operand, operands)
    for constraint, argument in shared:
        operands.constraints.append(constraint)
        operands.arguments.append(argument)
    operands.constraints.extend(["!i"] * len(stmt.labels))
    clobbers = stmt.clobbers + ([] if fn.module.target.is_bpf else _X86_CLOBBERS)
    clobbered = [f"~{{{name.lstrip('%#')}}}" for name in clobbers]
    operands.constraints.extend(clobbered)

    types = list(operands.result_types.values())
    type = "void" if not types else types[0] if len(types) == 1 else f"{{ {', '.join(types)} }}"
    has_effects = stmt.is_volatile or not stmt.outputs or bool(stmt.labels)
    words = ["nounwind"]
    writes_memory = "memory" in stmt.clobbers or any([each.allows_memory for each in stmt.outputs])
    if not has_effects and not writes_memory:
        reads_memory = any([each.allows_memory for each in stmt.inputs])
        words.append("memory(read)" if reads_memory else "memory(none)")
    constraints = ",".join(operands.constraints)
    site = Assembly(_template(stmt, len(shared)), constraints, has_effects, [stmt.template.loc])
    attributes = fn.module.attributes(words)
    origin = fn.module.source_location(stmt.template.loc)
    fn.locate(stmt.loc)
    if not stmt.labels:
        result = ir.assembly(type, site, operands.arguments, attributes, origin)
        _store_results(fn, operands, result)
        return
    # Each way out gets a block of its own, for the outputs and for the cleanups on the way.
    onward = ir.new_name("asm")
    exits = [ir.new_name("asm") for _ in stmt.labels]
    listed = ", ".join([f"label %{label}" for label in exits])
    ending = f"{attributes} to label %{onward} [{listed}]"
    result = ir.assembly(type, site, operands.arguments, ending, origin)
    ir.block = ""
    for index, label in enumerate(stmt.labels):
        ir.start(exits[index])
        _store_results(fn, operands, result)
        fn.scopes.jump(statements.label_target(fn, label))
    ir.start(onward)
    _store_results(fn, operands, result)


def _template(stmt: Asm, shared_count: int) -> str:
    """LLVM numbers the labels after the inputs that `+` outputs add."""
    first_label = len(stmt.outputs) + len(stmt.inputs)
    parts: list[str] = []
    for piece in stmt.pieces:
        if isinstance(piece, str):
            parts.append(piece.replace("$", "$$"))
            continue
        number, modifier = piece
        if number >= first_label:
            number += shared_count
        if number < 0:
            parts.append("${:uid}")
        else:
            parts.append(f"${{{number}:{modifier}}}" if modifier else f"${number}")
    return "".join(parts)


def _constraint(fn: FunctionState, operand: AsmOperand) -> str:
    if operand.tied_to >= 0:
        return str(operand.tied_to)
    expr = as_written(operand.expr)
    decl = expr.decl if operand.allows_register and isinstance(expr, Reference) else None
    if isinstance(decl, VarDecl) and decl.asm_label and decl.specifiers.storage == "register":
        early = "&" if "&" in operand.constraint else ""
        return f"{early}{{{decl.asm_label.lstrip('%#')}}}"
    letters: list[str] = []
    for letter in operand.constraint:
        if not fn.module.target.is_bpf and letter in _X86_REGISTERS:
            letters.append(f"{{{_X86_REGISTERS[letter]}}}")
        elif letter not in "=+*?!":
            letters.append(_LLVM_LETTERS.get(letter, letter))
    return "".join(letters)


def _in_memory(fn: FunctionState, place: Place) -> str:
    return f"{place.pointer.type} elementtype({fn.types.memory(place.type)}) {place.pointer.text}"


def _register_type(fn: FunctionState, operand: AsmOperand) -> str:
    type = operand.expr.type
    if not is_aggregate(type):
        return fn.types.memory(type)
    if size_of(type) not in (1, 2, 4, 8):
        raise Refusal(messages.UNSUPPORTED, operand.loc, "register operand")
    return f"i{size_of(type) * 8}"


def _register_value(fn: FunctionState, operand: AsmOperand, place: Place) -> Value:
    if is_aggregate(place.type):
        return fn.ir.load(_register_type(fn, operand), place.pointer, place.alignment)
    return access.to_memory(fn, access.load(fn, place), place.type)


def _outputs(fn: FunctionState, stmt: Asm, operands: _Operands) -> list[tuple[str, str]]:
    """Gives the constraints and arguments of the inputs that `+` outputs stand for."""
    shared: list[tuple[str, str]] = []
    for number, operand in enumerate(stmt.outputs):
        place = lvalues.emit(fn, operand.expr)
        constraint = _constraint(fn, operand)
        is_read = "+" in operand.constraint
        if operand.allows_memory:
            argument = _in_memory(fn, place)
            operands.constraints.append("=*" + constraint)
            operands.arguments.append(argument)
            if is_read and operand.allows_register:
                shared.append((str(number), _register_value(fn, operand, place).typed))
            elif is_read:
                shared.append(("*" + constraint.replace("&", ""), argument))
            continue
        operands.constraints.append("=" + constraint)
        operands.results[number] = place
        type = _register_type(fn, operand)
        for tied in stmt.inputs:
            if tied.tied_to == number and size_of(tied.expr.type) > size_of(place.type):
                type = _register_type(fn, tied)
        operands.result_types[number] = type
        if is_read:
            is_fixed = constraint.startswith("{")
            value = _register_value(fn, operand, place)
            shared.append((constraint if is_fixed else str(number), value.typed))
    return shared


def _input(fn: FunctionState, operand: AsmOperand, operands: _Operands) -> None:
    expr = operand.expr
    constraint = _constraint(fn, operand)
    if operand.allows_memory and not operand.allows_register and expr.is_lvalue:
        operands.constraints.append("*" + constraint)
        operands.arguments.append(_in_memory(fn, lvalues.emit(fn, expr)))
        return
    folded = None if operand.allows_register else evaluate(expr)
    value = None if folded is None else constants.scalar(fn.module, expr.type, folded)
    if value is None and is_aggregate(expr.type):
        value = _register_value(fn, operand, aggregates.emit(fn, expr))
    elif value is None:
        value = scalars.emit(fn, expr)
    output = operands.result_types.get(operand.tied_to, value.type)
    if value.type[0] == "i" and output != value.type and output[0] in "ip":
        value = fn.ir.resize(value, 64 if output[0] == "p" else int(output[1:]), False)
    elif value.type == "i1":
        value = fn.ir.resize(value, 8, False)
    operands.constraints.append(constraint)
    operands.arguments.append(value.typed)


def _store_results(fn: FunctionState, operands: _Operands, result: Value) -> None:
    ir = fn.ir
    for index, (number, place) in enumerate(operands.results.items()):
        type = operands.result_types[number]
        value = result if len(operands.results) == 1 else ir.extract(result, index, type)
        wanted = fn.types.memory(place.type)
        if is_aggregate(place.type):
            ir.store(value, place.pointer, place.alignment)
            continue
        if wanted != type:
            opcode = "ptrtoint" if type[0] == "p" else "trunc" if type[0] == "i" else "fptrunc"
            value = ir.cast(opcode, value, wanted)
        access.store(fn, place, access.from_memory(fn, value, place.type))
