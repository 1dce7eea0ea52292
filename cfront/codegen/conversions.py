"""Conversions between scalar types."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast.expressions import Cast
from cfront.ast.layout import size_of
from cfront.ast.types import BOOL, Type, as_integer
from cfront.codegen import constants, variables
from cfront.codegen.types import is_signed, scalar_type, without_atomic
from cfront.ir.values import FALSE, TRUE, Value

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState


def note_written_type(fn: FunctionState, expr: Cast) -> None:
    if expr.written is not None:
        variables.bind_lengths(fn, expr.type)
        if fn.module.debug is not None:
            fn.module.debug.explicit_cast(expr.type)


def to_boolean(fn: FunctionState, value: Value) -> Value:
    if value.type == "i1":
        return value
    if value.number is not None:
        return TRUE if value.number else FALSE
    predicate = "icmp ne" if value.type[0] in "ip" else "fcmp une"
    return fn.ir.compare(predicate, value, constants.zero_value(value.type))


def to_pointer_type(fn: FunctionState, pointer: Value, type: str) -> Value:
    if pointer.type == type:
        return pointer
    if pointer.text == "null":
        return Value(type, "null")
    return fn.ir.cast("addrspacecast", pointer, type)


def convert(fn: FunctionState, value: Value, source: Type, target: Type) -> Value:
    ir = fn.ir
    type = scalar_type(target)
    if type == value.type:
        return value
    if as_integer(without_atomic(target)) is BOOL:
        return to_boolean(fn, value)
    old, new = value.type[0], type[0]
    if old == "i":
        signed = is_signed(source)
        if new == "i":
            return ir.resize(value, int(type[1:]), signed)
        if new != "p":
            return ir.cast("sitofp" if signed else "uitofp", value, type)
        value = ir.resize(value, 64, signed)
        if value.number is not None:
            return constants.pointer_from_number(type, value.number)
        return ir.cast("inttoptr", value, type)
    if old == "p":
        return to_pointer_type(fn, value, type) if new == "p" else ir.cast("ptrtoint", value, type)
    if new == "i":
        return ir.cast("fptosi" if is_signed(target) else "fptoui", value, type)
    return ir.cast("fpext" if size_of(target) > size_of(source) else "fptrunc", value, type)
