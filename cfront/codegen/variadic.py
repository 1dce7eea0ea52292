"""`va_start` and its kin."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast.expressions import BuiltinCall
from cfront.ast.layout import alignment_of, round_up, size_of
from cfront.ast.types import Type
from cfront.codegen import abi, access, scalars, variables
from cfront.codegen.place import Place
from cfront.ir.values import Value, integer

if TYPE_CHECKING:
    from cfront.codegen.abi import Passing
    from cfront.codegen.context import FunctionState

# The members of System V's `va_list`, and where each kind of register ends in its save area.
_INTEGER_OFFSET: Final = 0
_SSE_OFFSET: Final = 4
_OVERFLOW_AREA: Final = 8
_SAVE_AREA: Final = 16
_INTEGERS_END: Final = 48
_SSE_END: Final = 176


def builtin(fn: FunctionState, expr: BuiltinCall) -> Value:
    operation = expr.builtin.operation
    if operation == "va_arg":
        return access.plain_load(fn, next_argument(fn, expr))
    lists = expr.arguments[: 2 if operation == "va_copy" else 1]
    return fn.intrinsic(f"llvm.{operation}.p0", "void", [scalars.emit(fn, each) for each in lists])


def next_argument(fn: FunctionState, expr: BuiltinCall) -> Place:
    ir = fn.ir
    type = expr.type
    arguments = scalars.emit(fn, expr.arguments[0])
    variables.bind_lengths(fn, type)
    if fn.module.target.is_bpf:
        return _place(_take_from_memory(fn, arguments, type), type)
    passing = abi.argument(fn.module, type)
    needs = [
        (_INTEGER_OFFSET, passing.integer_registers * 8, _INTEGERS_END),
        (_SSE_OFFSET, passing.sse_registers * 16, _SSE_END),
    ]
    in_memory, done = ir.new_name("stacked"), ir.new_name("fetched")
    incoming: list[tuple[Value, str]] = []
    if passing.integer_registers or passing.sse_registers:
        for member, size, end in needs:
            if size:
                used = ir.load("i32", ir.offset(arguments, member), 4)
                fits = ir.new_name("fits")
                ir.branch(ir.compare("icmp ule", used, integer(32, end - size)), fits, in_memory)
                ir.start(fits)
        incoming.append((_take_from_registers(fn, arguments, passing), ir.block))
        ir.jump(done)
    ir.start(in_memory)
    incoming.append((_take_from_memory(fn, ir.offset(arguments, _OVERFLOW_AREA), type), ir.block))
    ir.start(done)
    return _place(ir.phi(incoming), type)


def _place(pointer: Value, type: Type) -> Place:
    place = Place(pointer, type, min(alignment_of(type), 8))
    place.may_alias = True
    return place


def _take_from_registers(fn: FunctionState, arguments: Value, passing: Passing) -> Value:
    ir = fn.ir
    copy = ir.alloca("[2 x i64]", 16)
    area = ir.load("ptr", ir.offset(arguments, _SAVE_AREA), 8)
    for type, offset in passing.pieces:
        is_sse = type in ("float", "double")
        counter = ir.offset(arguments, _SSE_OFFSET if is_sse else _INTEGER_OFFSET)
        used = ir.load("i32", counter, 4)
        saved = ir.element("", "i8", area, ir.resize(used, 64, False))
        ir.store(ir.load(type, saved, 8), ir.offset(copy, offset), 8)
        is_pair = passing.integer_registers > len(passing.pieces)
        ir.store(ir.with_number("add", used, 16 if is_sse or is_pair else 8), counter, 4)
    return copy


def _take_from_memory(fn: FunctionState, cursor: Value, type: Type) -> Value:
    ir = fn.ir
    pointer = ir.load("ptr", cursor, 8)
    alignment = alignment_of(type)
    if alignment > 8:
        ahead = ir.element("", "i8", pointer, integer(64, alignment - 1))
        pointer = fn.intrinsic("llvm.ptrmask.p0.i64", "ptr", [ahead, integer(64, -alignment)])
    ir.store(ir.offset(pointer, round_up(size_of(type), 8)), cursor, 8)
    return pointer
