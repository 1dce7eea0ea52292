"""Calls, and the moving of aggregates into and out of registers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import expressions as nodes
from cfront.ast.declarations import FunctionDecl, ValueDecl
from cfront.ast.expressions import BuiltinCall, Call
from cfront.ast.layout import alignment_of, size_of
from cfront.ast.node import Expr
from cfront.ast.types import VOID_POINTER, FunctionType, Type, is_aggregate, pointee_of
from cfront.codegen import (
    abi,
    aggregates,
    functions,
    memory,
    scalars,
    symbols,
    variables,
)
from cfront.codegen.place import Place, alignment_at
from cfront.codegen.relocations import copies
from cfront.ir.module import Function
from cfront.ir.values import NOTHING, Value, integer

if TYPE_CHECKING:
    from cfront.codegen.abi import Passing, Signature
    from cfront.codegen.context import FunctionState


def emit(fn: FunctionState, expr: Call, target: Place | None) -> Value:
    """An aggregate result goes to `target`, which the callee cannot reach in any other way."""
    module = fn.module
    pointee = pointee_of(expr.callee.type)
    type = None if pointee is None else pointee.proper
    assert isinstance(type, FunctionType)
    decl = nodes.named_callee(expr)
    callee = scalars.emit(fn, expr.callee)
    if isinstance(decl, FunctionDecl):
        symbols.note_plain_use(module, decl)
    if isinstance(decl, FunctionDecl) and module.debug is not None:
        module.debug.note_call(decl)
    if type.prototyped and not type.variadic:
        signature = abi.declared_signature(module, type)
    else:
        # With no prototype, an x86 callee that is defined elsewhere may be variadic.
        is_fixed = module.target.is_bpf or (decl is not None and decl.entity.definition is not None)
        fixed = len(type.parameters) if type.variadic else -1 if is_fixed else len(expr.arguments)
        passed = [each.type for each in expr.arguments]
        signature = abi.arrange(module, type.result, passed, fixed)
    arguments = _arguments(fn, expr.arguments, signature)
    fn.locate(expr.loc if decl is None else nodes.start_of(expr))
    return _call(fn, callee, decl, signature, arguments, type.result, target)


def call_with_pointer(fn: FunctionState, function: FunctionDecl, pointer: Value) -> None:
    callee = symbols.reference(fn.module, function).address
    result = function.signature.result
    signature = abi.arrange(fn.module, result, [VOID_POINTER], -1)
    _call(fn, callee, function, signature, [f"ptr noundef {pointer.text}"], result, None)


def library(fn: FunctionState, expr: BuiltinCall, name: str) -> Value:
    """Calls the C library's function of that name."""
    module = fn.module
    letters = expr.builtin.signature
    fixed = len(letters) - 2 if letters.endswith(".") else -1
    signature = abi.arrange(module, expr.type, [each.type for each in expr.arguments], fixed)
    arguments = _arguments(fn, expr.arguments, signature)
    symbol = symbols.by_name(module, name, None)
    if symbol.decl is None:
        parameters = signature.type.removeprefix(signature.returns + " ")
        declaration = Function(name, symbol.value, f"{signature.returns} @{name}{parameters}")
        declaration.visibility = "dso_local " if module.target.is_bpf else ""
        symbol.library_declaration = declaration
    fn.locate(expr.loc)
    value = _call(fn, symbol.address, None, signature, arguments, expr.type, None)
    if name == "abort":
        fn.ir.terminate("unreachable")
    return value


def _arguments(fn: FunctionState, exprs: list[Expr], signature: Signature) -> list[str]:
    arguments: list[str] = []
    for index, expr in enumerate(exprs):
        passing = signature.parameters[index]
        if passing.kind == abi.SCALAR:
            values = [scalars.emit(fn, expr)]
        elif passing.kind == abi.IN_MEMORY:
            values = [_aligned(fn, aggregates.argument(fn, expr), passing.alignment).pointer]
        elif is_aggregate(expr.type):
            values = load_pieces(fn, aggregates.argument(fn, expr), passing)
        else:
            values = [scalars.emit(fn, expr)]
        for value in values:
            arguments.append(f"{value.type} {passing.attributes}{value.text}")
    return arguments


def _aligned(fn: FunctionState, place: Place, alignment: int) -> Place:
    if place.alignment >= alignment and place.pointer.type == "ptr":
        return place
    copy = Place(fn.ir.alloca(fn.types.memory(place.type), alignment), place.type, alignment)
    copies.copy(fn, copy, place, None)
    return copy


def _call(
    fn: FunctionState,
    callee: Value,
    decl: ValueDecl | None,
    signature: Signature,
    arguments: list[str],
    result_type: Type,
    target: Place | None,
) -> Value:
    ir = fn.ir
    result = signature.result
    returned = target
    if result.kind == abi.IN_MEMORY:
        if returned is None or not _is_plain_object(returned):
            returned = variables.temporary(fn, result_type)
        arguments.insert(0, f"ptr {result.attributes}{returned.pointer.text}")
    words = functions.behaviour(decl, signature) if decl is not None else []
    words += _inlining(fn, decl)
    origin = ""
    if decl is not None and (decl.has("error") or decl.has("warning")):
        origin = fn.module.source_location(fn.loc)
    type = signature.type if signature.variadic else signature.returns
    value = ir.compute(
        signature.returns,
        f"call {signature.return_attributes}{type} {callee.text}({', '.join(arguments)})"
        + fn.module.attributes(words),
        origin,
    )
    if "noreturn" in words:
        ir.terminate("unreachable")
    if target is None:
        return value
    if result.kind == abi.IN_PIECES:
        values = [value]
        if len(result.pieces) > 1:
            values = [ir.extract(value, index, result.pieces[index][0]) for index in (0, 1)]
        store_pieces(fn, target, result, values)
    elif returned is not None and returned is not target:
        copies.copy(fn, target, returned, None)
    return NOTHING


def _inlining(fn: FunctionState, callee: ValueDecl | None) -> list[str]:
    """The innermost statement that says whether to inline decides, or else `flatten`."""
    flattened = fn.decl.has("flatten") and (callee is None or not callee.has("noinline"))
    choice = ["alwaysinline"] if flattened else []
    for name in fn.call_attributes:
        if name != "nomerge":
            choice = [name.replace("_", "")]
    return [*choice, "nomerge"] if "nomerge" in fn.call_attributes else choice


def _is_plain_object(place: Place) -> bool:
    return place.pointer.type == "ptr" and place.alignment >= alignment_of(place.type)


def _carrier(fn: FunctionState, place: Place, passing: Passing) -> Place:
    """The place itself, or a temporary if the pieces are wider than the object."""
    if not passing.pieces or passing.pieces[0][0] != "[2 x i64]" or size_of(place.type) == 16:
        return place
    return Place(fn.ir.alloca("[2 x i64]", 8), place.type, 8)


def load_pieces(fn: FunctionState, place: Place, passing: Passing) -> list[Value]:
    ir = fn.ir
    carrier = _carrier(fn, place, passing)
    if carrier is not place:
        memory.copy(fn, carrier, place, integer(64, size_of(place.type)))
    return [
        ir.load(type, ir.offset(carrier.pointer, offset), alignment_at(carrier.alignment, offset))
        for type, offset in passing.pieces
    ]


def store_pieces(fn: FunctionState, place: Place, passing: Passing, values: list[Value]) -> None:
    ir = fn.ir
    carrier = _carrier(fn, place, passing)
    for index, value in enumerate(values):
        offset = passing.pieces[index][1]
        ir.store(value, ir.offset(carrier.pointer, offset), alignment_at(carrier.alignment, offset))
    if carrier is not place:
        memory.copy(fn, place, carrier, integer(64, size_of(place.type)))
