"""Builtin functions: one function for each family of the table in `cfront.ast.builtins`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, assert_never

from cfront.ast import builtins as table
from cfront.ast.evaluate import evaluate, folded_builtin
from cfront.ast.expressions import BuiltinCall
from cfront.ast.side_effects import has_side_effects
from cfront.ast.types import as_integer, pointee_of
from cfront.codegen import (
    access,
    arithmetic,
    atomics,
    calls,
    conditions,
    constants,
    floats,
    lvalues,
    memory,
    messages,
    scalars,
    variadic,
    wide,
)
from cfront.codegen.messages import Refusal
from cfront.codegen.relocations import chains, copies
from cfront.codegen.types import is_signed, pointer_suffix, scalar_type
from cfront.ir.values import FALSE, NOTHING, TRUE, Value, integer, quote, width_of

if TYPE_CHECKING:
    from cfront.codegen.context import FunctionState
    from cfront.codegen.place import Place

_FLOAT_SUFFIXES: Final = {"float": "f32", "double": "f64", "x86_fp80": "f80"}
# The masks of `llvm.is.fpclass`.
_FLOAT_CLASSES: Final = {"isnan": 3, "isinf": 516, "isfinite": 504, "isnormal": 264}
_QUIET_COMPARISONS: Final = {
    "isgreater": "ogt",
    "isgreaterequal": "oge",
    "isless": "olt",
    "islessequal": "ole",
    "islessgreater": "one",
    "isunordered": "uno",
}


def emit(fn: FunctionState, expr: BuiltinCall) -> Value:
    folded = folded_builtin(expr)
    value = None if folded is None else constants.scalar(fn.module, expr.type, folded)
    if value is not None:
        return value
    fn.locate(expr.loc)
    row = expr.builtin.row
    if row[0] == table.ACCESS_INDEX:
        return scalars.emit(fn, expr.arguments[0])
    if row[0] == table.FIELD_INFO or row[0] == table.TYPE_INFO:
        return chains.builtin(fn, expr)
    if row[0] == table.TYPE_ID or row[0] == table.ENUM_VALUE:
        return chains.builtin(fn, expr)
    if row[0] == table.MEMORY:
        return memory.builtin(fn, expr, row[1])
    if row[0] == table.HINT:
        return _hint(fn, expr, row[1])
    if row[0] == table.BITS:
        return _bits(fn, expr, row[1])
    if row[0] == table.ALIGNMENT:
        return _aligned(fn, expr, row[1])
    if row[0] == table.OVERFLOW:
        return _overflow(fn, expr, row[1])
    if row[0] == table.CARRY:
        return _with_carry(fn, expr, row[1])
    if row[0] == table.FLOATING:
        return _floating(fn, expr, row[1])
    if row[0] == table.CONSTANT_P:
        return _constant_p(fn, expr)
    if row[0] == table.LIBRARY:
        return calls.library(fn, expr, row[1])
    if row[0] == table.PACKET_LOAD:
        return fn.intrinsic(f"llvm.bpf.load.{row[1]}", "i64", _values(fn, expr))
    if row[0] == table.VARIADIC:
        return variadic.builtin(fn, expr)
    if row[0] == table.ALLOCA:
        return _alloca(fn, expr)
    if row[0] == table.CONTROL:
        return _control(fn, expr)
    if row[0] == table.ASSUME:
        return _assume(fn, expr)
    if row[0] == table.PREFETCH:
        return _prefetch(fn, expr)
    if row[0] == table.OBJECT_SIZE:
        return _object_size(fn, expr)
    if row[0] == table.FRAME:
        return _frame(fn, expr)
    if row[0] == table.FENCE:
        return atomics.fence(fn, expr)
    if row[0] == table.ATOMIC_FETCH_OP or row[0] == table.ATOMIC_OP_FETCH:
        return atomics.operate(fn, expr, row[1])
    if row[0] == table.ATOMIC_COMPARE:
        return atomics.compare_exchange(fn, expr, row[1])
    if row[0] == table.ATOMIC_FLAG:
        return atomics.flag(fn, expr)
    if (
        row[0] == table.ATOMIC_LOAD
        or row[0] == table.ATOMIC_STORE
        or row[0] == table.ATOMIC_EXCHANGE
    ):
        return atomics.transfer(fn, expr)
    if row[0] == table.FLOAT_CONSTANT or row[0] == table.QUERY:
        raise Refusal(messages.UNSUPPORTED, expr.loc, "builtin function")
    assert_never(row[0])


def initialize(fn: FunctionState, place: Place, expr: BuiltinCall) -> None:
    """For a builtin whose value is an aggregate."""
    if expr.builtin.family != table.VARIADIC:
        raise Refusal(messages.UNSUPPORTED, expr.loc, "builtin function on a record")
    copies.copy(fn, place, variadic.next_argument(fn, expr), None)


def _values(fn: FunctionState, expr: BuiltinCall) -> list[Value]:
    return [scalars.emit(fn, argument) for argument in expr.arguments]


def _alloca(fn: FunctionState, expr: BuiltinCall) -> Value:
    alignment = 8 if fn.module.target.is_bpf else 16
    return fn.ir.compute("ptr", f"alloca i8, {_values(fn, expr)[0].typed}, align {alignment}")


def _hint(fn: FunctionState, expr: BuiltinCall, operation: table.HintOperation) -> Value:
    values = _values(fn, expr)
    if fn.module.optimizing and operation == "expect":
        return fn.intrinsic("llvm.expect.i64", "i64", values)
    if fn.module.optimizing and operation == "expect_with_probability":
        probability = evaluate(expr.arguments[2])
        if isinstance(probability, float):
            values[2] = floats.constant("double", probability)
            return fn.intrinsic("llvm.expect.with.probability.i64", "i64", values)
    if operation == "assume_aligned":
        fn.module.declare_intrinsic("llvm.assume", "void", ["i1"])
        bundle = ", ".join([value.typed for value in values])
        fn.ir.emit(f'call void @llvm.assume(i1 true) [ "align"({bundle}) ]')
    return values[0]


def _control(fn: FunctionState, expr: BuiltinCall) -> Value:
    operation = expr.builtin.operation
    if operation != "unreachable":
        name = fn.module.options.trap_function
        attributes = fn.module.attributes([f'"trap-func-name"={quote(name)}'] if name else [])
        fn.module.declare_intrinsic(f"llvm.{operation}", "void", [])
        fn.ir.emit(f"call void @llvm.{operation}(){attributes}")
    if operation != "debugtrap":
        fn.ir.terminate("unreachable")
    return NOTHING


def _assume(fn: FunctionState, expr: BuiltinCall) -> Value:
    if not has_side_effects(expr.arguments[0]):
        fn.intrinsic("llvm.assume", "void", [conditions.truth(fn, expr.arguments[0])])
    return NOTHING


def _prefetch(fn: FunctionState, expr: BuiltinCall) -> Value:
    pointer, *given = _values(fn, expr)
    defaults = [integer(32, 0), integer(32, 3), integer(32, 1)]
    settings = [fn.ir.resize(value, 32, False) for value in given] + defaults[len(given) :]
    return fn.intrinsic(
        f"llvm.prefetch.{pointer_suffix(pointer.type)}", "void", [pointer, *settings]
    )


def _object_size(fn: FunctionState, expr: BuiltinCall) -> Value:
    kind = expr.arguments[1].value or 0
    if kind == 3 or has_side_effects(expr.arguments[0]):
        return integer(64, 0 if kind & 2 else -1)
    pointer = scalars.emit(fn, expr.arguments[0])
    is_dynamic = TRUE if expr.builtin.operation.startswith("dynamic") else FALSE
    name = f"llvm.objectsize.i64.{pointer_suffix(pointer.type)}"
    return fn.intrinsic(name, "i64", [pointer, TRUE if kind & 2 else FALSE, TRUE, is_dynamic])


def _frame(fn: FunctionState, expr: BuiltinCall) -> Value:
    if fn.module.target.is_bpf:
        raise Refusal(messages.NOT_ON_BPF, expr.loc, f"'{expr.name}'")
    names = {"frame_address": "llvm.frameaddress.p0", "return_address": "llvm.returnaddress"}
    return fn.intrinsic(names[expr.builtin.operation], "ptr", _values(fn, expr))


def _constant_p(fn: FunctionState, expr: BuiltinCall) -> Value:
    value = scalars.emit(fn, expr.arguments[0])
    suffix = _FLOAT_SUFFIXES.get(value.type, value.type)
    name = f"llvm.is.constant.{pointer_suffix(suffix) if suffix[0] == 'p' else suffix}"
    return fn.ir.resize(fn.intrinsic(name, "i1", [value]), 32, False)


def _bits(fn: FunctionState, expr: BuiltinCall, operation: table.BitOperation) -> Value:
    ir = fn.ir
    value, *rest = _values(fn, expr)
    type = value.type
    if operation == "bswap" and type == "i8":
        result = value
    elif operation == "bswap" or operation == "bitreverse":
        result = fn.intrinsic(f"llvm.{operation}.{type}", type, [value])
    elif (
        operation == "min" or operation == "max" or operation == "add_sat" or operation == "sub_sat"
    ):
        name = ("s" if is_signed(expr.type) else "u") + operation.replace("_", ".")
        result = fn.intrinsic(f"llvm.{name}.{type}", type, [value, rest[0]])
    elif operation == "rotateleft" or operation == "rotateright":
        name = "fshl" if operation == "rotateleft" else "fshr"
        result = fn.intrinsic(f"llvm.{name}.{type}", type, [value, value, rest[0]])
    elif operation == "clz" or operation == "ctz" or operation == "abs":
        name = {"clz": "ctlz", "ctz": "cttz", "abs": "abs"}[operation]
        wraps = fn.module.options.wrapv or not expr.builtin.signature
        is_undefined = FALSE if operation == "abs" and wraps else TRUE
        result = fn.intrinsic(f"llvm.{name}.{type}", type, [value, is_undefined])
        if rest:
            is_zero = ir.compare("icmp eq", value, constants.zero_value(type))
            return ir.select(is_zero, rest[0], ir.resize(result, 32, False))
    elif operation == "ffs":
        position = ir.with_number("add", fn.intrinsic(f"llvm.cttz.{type}", type, [value, TRUE]), 1)
        zero = constants.zero_value(type)
        result = ir.select(ir.compare("icmp eq", value, zero), zero, position)
    elif operation == "clrsb":
        folded = ir.binary("xor", value, ir.with_number("ashr", value, width_of(value) - 1))
        result = ir.with_number("sub", fn.intrinsic(f"llvm.ctlz.{type}", type, [folded, FALSE]), 1)
    elif operation == "popcount" or operation == "parity":
        result = fn.intrinsic(f"llvm.ctpop.{type}", type, [value])
        if operation == "parity":
            result = ir.with_number("and", result, 1)
    else:
        assert_never(operation)
    return ir.resize(result, int(scalar_type(expr.type)[1:]), False)


def _aligned(fn: FunctionState, expr: BuiltinCall, operation: table.AlignmentOperation) -> Value:
    ir = fn.ir
    value, alignment = _values(fn, expr)
    is_pointer = value.type[0] == "p"
    number = ir.cast("ptrtoint", value, "i64") if is_pointer else value
    zero, mask = constants.zero_value(number.type), ir.with_number("sub", alignment, 1)
    if operation == "is_aligned":
        return ir.compare("icmp eq", ir.binary("and", number, mask), zero)
    if operation == "align_up":
        distance = ir.binary("and", ir.binary("sub", zero, number), mask)
    elif operation == "align_down":
        distance = ir.binary("sub", zero, ir.binary("and", number, mask))
    else:
        assert_never(operation)
    if is_pointer:
        return ir.compute(value.type, f"getelementptr i8, {value.typed}, {distance.typed}")
    return ir.binary("add", number, distance)


def _overflow(fn: FunctionState, expr: BuiltinCall, operation: table.OverflowOperation) -> Value:
    """Computes in a type that holds both operands and the result, then sees whether it fits."""
    ir = fn.ir
    left, right, pointer = expr.arguments
    result_type = pointee_of(pointer.type)
    assert result_type is not None
    types = [each for each in map(as_integer, (left.type, right.type, result_type)) if each]
    signed = any([each.signed for each in types])
    bits = max([each.bits + (signed and not each.signed) for each in types])
    operands = [
        ir.resize(scalars.emit(fn, left), bits, types[0].signed),
        ir.resize(scalars.emit(fn, right), bits, types[1].signed),
    ]
    place = lvalues.pointee(fn, pointer)
    is_in_steps = operation == "mul" and fn.module.target.is_bpf and bits > 32
    if is_in_steps and bits > 65:
        exact, overflowed = arithmetic.wide_checked_product(fn, operands, types)
    elif is_in_steps:
        first, second = [ir.resize(operand, 128, signed) for operand in operands]
        exact, overflowed, bits = wide.multiply(ir, first, second), FALSE, 128
        if signed and not types[0].signed and not types[1].signed:
            overflowed = ir.compare("icmp slt", exact, integer(128, 0))
    else:
        name = f"llvm.{'s' if signed else 'u'}{operation}.with.overflow.i{bits}"
        pair = fn.intrinsic(name, f"{{ i{bits}, i1 }}", operands)
        exact, overflowed = ir.extract(pair, 0, f"i{bits}"), ir.extract(pair, 1, "i1")
    result = ir.resize(exact, types[2].bits, False)
    if result is not exact:
        lost = ir.compare("icmp ne", exact, ir.resize(result, bits, types[2].signed))
        overflowed = ir.binary("or", overflowed, lost)
    access.store(fn, place, result)
    return overflowed


def _with_carry(fn: FunctionState, expr: BuiltinCall, operation: str) -> Value:
    ir = fn.ir
    result, *operands = [scalars.emit(fn, argument) for argument in expr.arguments[:3]]
    place = lvalues.pointee(fn, expr.arguments[3])
    type, carry = result.type, FALSE
    for operand in operands:
        name = f"llvm.u{operation}.with.overflow.{type}"
        pair = fn.intrinsic(name, f"{{ {type}, i1 }}", [result, operand])
        result, carry = ir.extract(pair, 0, type), ir.binary("or", carry, ir.extract(pair, 1, "i1"))
    access.store(fn, place, ir.resize(carry, width_of(result), False))
    return result


def _floating(fn: FunctionState, expr: BuiltinCall, operation: table.FloatOperation) -> Value:
    ir = fn.ir
    values = _values(fn, expr)
    first = values[0]
    suffix = _FLOAT_SUFFIXES[first.type]
    if operation in ("fabs", "copysign"):
        return fn.intrinsic(f"llvm.{operation}.{suffix}", first.type, values)
    if operation in _QUIET_COMPARISONS:
        result = ir.compare("fcmp " + _QUIET_COMPARISONS[operation], first, values[1])
    elif operation == "signbit":
        result = _is_negative(fn, first)
    else:
        mask = integer(32, _FLOAT_CLASSES[operation.removesuffix("_sign")])
        result = fn.intrinsic(f"llvm.is.fpclass.{suffix}", "i1", [first, mask])
    if operation == "isinf_sign":
        sign = ir.select(_is_negative(fn, first), integer(32, -1), integer(32, 1))
        return ir.select(result, sign, integer(32, 0))
    return ir.resize(result, 32, False)


def _is_negative(fn: FunctionState, value: Value) -> Value:
    bits = fn.ir.cast("bitcast", value, "i" + _FLOAT_SUFFIXES[value.type][1:])
    return fn.ir.compare("icmp slt", bits, constants.zero_value(bits.type))
