"""Calls of builtins: the checks of each family but the CO-RE and atomic ones."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Final

from cfront.ast import builtins, types
from cfront.ast.builtins import Builtin
from cfront.ast.compatibility import compatible_unqualified
from cfront.ast.declarations import TypeName
from cfront.ast.evaluate import Address, evaluate, evaluate_integer
from cfront.ast.expressions import (
    TO_VOID,
    BuiltinCall,
    Cast,
    Choice,
    ErrorExpr,
    Paren,
    StringLiteral,
    Unary,
    start_of,
)
from cfront.ast.node import Expr
from cfront.ast.object_size import known_object_size
from cfront.ast.side_effects import has_side_effects
from cfront.ast.types import (
    BOOL,
    INT,
    ArrayType,
    FloatType,
    FunctionType,
    PointerType,
    RecordType,
    Type,
)
from cfront.sema.expr import atomics, casts, messages, operators, relocations
from cfront.sema.expr.arguments import check_count, convert_arguments
from cfront.sema.expr.assignment import assign
from cfront.sema.expr.constants import integer_constant
from cfront.sema.expr.conversions import (
    common_type,
    convert,
    failed,
    promoted,
    require_complete,
    value_of,
    value_type,
)
from cfront.sema.expr.primary import text_literal
from cfront.sema.expr.signatures import function_type, letter_type
from cfront.sema.messages import ALIGNMENT_NOT_POWER
from cfront.sema.warnings import sizeof

if TYPE_CHECKING:
    from collections.abc import Callable

    from cfront.sema.context import Sema

# By operation, or by a family that has but one: the greatest value of each constant argument.
_CONSTANT_ARGUMENTS: Final[dict[str, dict[int, int]]] = {
    builtins.PREFETCH: {1: 1, 2: 3},
    "object_size": {1: 3},
    "dynamic_object_size": {1: 3},
    "return_address": {0: 0xFFFF},
    "frame_address": {0: 0xFFFF},
    "memcpy_inline": {2: types.UNSIGNED_LONG.maximum},
    "memset_inline": {2: types.UNSIGNED_LONG.maximum},
    "assume_aligned": {1: 1 << 32},
}
# By operation: the arguments that are type names.
_TYPE_ARGUMENTS: Final[dict[str, tuple[int, ...]]] = {
    "bit_cast": (0,),
    "types_compatible_p": (0, 1),
    "va_arg": (1,),
}


def builtin_call(
    sema: Sema,
    loc: int,
    builtin: Builtin,
    name: str,
    arguments: list[Expr | TypeName],
    closing_loc: int,
) -> Expr:
    call = BuiltinCall(loc, types.VOID, builtin, name, [])
    type_positions = _TYPE_ARGUMENTS.get(builtin.operation, ())
    for index, argument in enumerate(arguments):
        if types.is_error(argument.type):
            return ErrorExpr(loc)
        if isinstance(argument, TypeName):
            if index not in type_positions:
                return failed(sema, messages.EXPECTED_EXPRESSION, argument.loc)
            call.types.append(argument)
        elif index in type_positions:
            return failed(sema, messages.EXPECTED_TYPE, start_of(argument))
        else:
            call.arguments.append(argument)
    row = builtin.row
    check = _QUERIES[row[1]] if row[0] == builtins.QUERY else _BY_FAMILY.get(row[0], _by_signature)
    return check(sema, call, closing_loc) or ErrorExpr(loc)


def _by_signature(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    function = function_type(sema, call.builtin.signature)
    header = builtins.header_of(call.name)
    if header is not None and call.name not in sema.undeclared_library_functions:
        sema.undeclared_library_functions.add(call.name)
        sema.scopes.note_other_effect()
        modern = sema.options.standard >= 1999
        message = (
            messages.UNDECLARED_LIBRARY_FUNCTION
            if modern
            else messages.UNDECLARED_LIBRARY_FUNCTION_C89
        )
        sema.report(message, call.loc, call.name, function)
        sema.report(messages.INCLUDE_HEADER, call.loc, header, call.name)
    if call.builtin.family in (builtins.MEMORY, builtins.PREFETCH, builtins.OBJECT_SIZE):
        function = _in_address_spaces(sema, function, call.arguments)
    elif (
        call.builtin.family == builtins.LIBRARY
        and header is None
        and types.as_integer(function.result)
    ):
        call.arguments[:] = [_in_plain_space(sema, argument) for argument in call.arguments]
    if not _convert(sema, call, function, closing_loc):
        return None
    for index, maximum in _CONSTANT_ARGUMENTS.get(
        call.builtin.operation or call.builtin.family, {}
    ).items():
        if index < len(call.arguments) and not _check_constant(sema, call, index, maximum):
            return None
    if call.builtin.family == builtins.OBJECT_SIZE:
        pointer, mode = call.arguments
        call.value = known_object_size(pointer, mode.value or 0, sema.options.strict_flex_arrays)
    sizeof.check_builtin(sema, call)
    return _folded(call)


def _convert(sema: Sema, call: BuiltinCall, function: FunctionType, closing_loc: int) -> bool:
    converted = convert_arguments(sema, function, call.arguments, closing_loc)
    if converted is not None:
        call.arguments[:] = converted
        call.type = function.result
    return converted is not None


def _folded(call: BuiltinCall) -> Expr:
    if types.as_integer(call.type) is not None:
        call.value = evaluate_integer(call)
    return call


def _in_plain_space(sema: Sema, argument: Expr) -> Expr:
    """`__builtin_strlen` and its kin take an arena's string, and hand the library a plain one."""
    pointee = types.pointee_of(types.decayed(argument.type))
    if pointee is None or not pointee.address_space:
        return argument
    return convert(value_of(sema, argument), PointerType(pointee.proper))


def _in_address_spaces(sema: Sema, function: FunctionType, arguments: list[Expr]) -> FunctionType:
    """Lets each pointer parameter take the address space of its argument."""
    parameters = list(function.parameters)
    for index, argument in enumerate(arguments[: len(parameters)]):
        given = types.pointee_of(types.decayed(argument.type))
        wanted = types.pointee_of(parameters[index])
        if given is not None and wanted is not None and given.address_space:
            space = given.address_space << types.ADDRESS_SPACE_SHIFT
            parameters[index] = PointerType(types.qualified(wanted, space))
    returns_first = types.pointee_of(function.result) is not None
    return FunctionType(
        parameters[0] if returns_first else function.result, parameters, function.variadic
    )


def _check_constant(sema: Sema, call: BuiltinCall, index: int, maximum: int) -> bool:
    argument = call.arguments[index]
    value = argument.value = evaluate_integer(argument, required=True)
    if value is None:
        sema.report(messages.ARGUMENT_NOT_CONSTANT, call.loc, call.name)
    elif not 0 <= value <= maximum:
        sema.report(messages.ARGUMENT_OUT_OF_RANGE, call.loc, value, maximum)
    return value is not None and 0 <= value <= maximum


def _choose(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    if not check_count(sema, call.arguments, closing_loc, 3):
        return None
    value = integer_constant(sema, call.arguments[0], messages.CHOICE_NOT_CONSTANT)
    if value is None:
        return None
    return Choice(call.loc, call.arguments[1 if value else 2], call.arguments)


def _types_compatible(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    if len(call.types) != 2 or call.arguments:
        return failed(sema, messages.EXPECTED_TYPE, closing_loc)
    return _answer(call, INT, int(compatible_unqualified(call.types[0].type, call.types[1].type)))


def _answer(call: BuiltinCall, type: Type, value: int | None) -> Expr:
    call.type = type
    call.value = value
    return call


def _classify(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    """The numbers are GCC's."""
    if not check_count(sema, call.arguments, closing_loc, 1):
        return None
    proper = value_type(types.decayed(call.arguments[0].type)).proper
    integer = types.as_integer(proper)
    if integer is not None:
        number = 4 if proper is BOOL else 18 if integer.is_bit_precise else 1
    elif isinstance(proper, RecordType):
        number = 13 if proper.decl.is_union else 12
    else:
        classes = {PointerType: 5, FloatType: 8, types.ComplexType: 9, types.VectorType: 19}
        number = classes.get(type(proper), 0)
    return _answer(call, INT, number)


def _constant_p(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    if not check_count(sema, call.arguments, closing_loc, 1):
        return None
    argument = call.arguments[0] = value_of(sema, call.arguments[0])
    if not types.is_scalar(argument.type) or has_side_effects(argument):
        return _answer(call, INT, 0)
    value = evaluate(argument)
    if isinstance(value, Address) and value.base is not None:
        return _answer(call, INT, int(isinstance(value.base, StringLiteral) and not value.offset))
    return _answer(call, INT, None if value is None else 1)


def _source_place(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    if not check_count(sema, call.arguments, closing_loc, 0):
        return None
    position = sema.sources.position(call.loc)
    operation = call.builtin.operation
    if operation in ("LINE", "COLUMN"):
        number = position.line if operation == "LINE" else position.column
        return _answer(call, types.UNSIGNED_INT, number)
    function = "" if sema.function is None else sema.function.decl.name
    text = {"FILE": position.file, "FILE_NAME": os.path.basename(position.file)}.get(
        operation, function
    )
    return value_of(sema, text_literal(sema, call.loc, call.name + "()", text))


def _lock_free(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    function = function_type(sema, call.builtin.signature)
    if not _convert(sema, call, function, closing_loc):
        return None
    if not _check_constant(sema, call, 0, types.UNSIGNED_LONG.maximum):
        return None
    return _answer(call, BOOL, int(call.arguments[0].value in (1, 2, 4, 8)))


def _bits(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    """`__builtin_clzg` and its kin count in the width of their argument, which is not promoted."""
    if call.builtin.signature:
        return _by_signature(sema, call, closing_loc)
    if call.name.startswith(("__builtin_elementwise_", "__builtin_bswapg")):
        return _in_own_type(sema, call, closing_loc)
    has_fallback = call.builtin.operation != "popcount" and len(call.arguments) > 1
    if not check_count(sema, call.arguments, closing_loc, 1 + has_fallback):
        return None
    operand = call.arguments[0] = value_of(sema, call.arguments[0])
    integer = types.as_integer(operand.type)
    if integer is None or integer.signed:
        return failed(
            sema, messages.INTEGER_OPERAND, start_of(operand), "unsigned integer", operand.type
        )
    if has_fallback:
        fallback = call.arguments[1] = promoted(sema, call.arguments[1])
        if fallback.type.proper is not INT:
            return failed(sema, messages.BIT_COUNT_FALLBACK, start_of(fallback), fallback.type)
    call.type = INT
    return _folded(call)


def _in_own_type(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    """The arguments are integers of one type, which is also the result's."""
    count = 2 if call.builtin.operation in ("min", "max", "add_sat", "sub_sat") else 1
    if not check_count(sema, call.arguments, closing_loc, count):
        return None
    call.arguments[:] = [value_of(sema, argument) for argument in call.arguments]
    first, last = call.arguments[0], call.arguments[-1]
    integer = types.as_integer(first.type)
    needs_sign = call.builtin.operation == "abs"
    if integer is None or integer is BOOL or integer.is_bit_precise:
        return failed(sema, messages.INTEGER_OPERAND, start_of(first), "integer", first.type)
    if needs_sign and not integer.signed:
        return failed(sema, messages.INTEGER_OPERAND, start_of(first), "signed integer", first.type)
    if not compatible_unqualified(first.type, last.type):
        return failed(sema, messages.OPERANDS_DIFFER, start_of(first), first.type, last.type)
    call.type = first.type
    return _folded(call)


def _as_operator(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    """`&x`, `*p` or `*p = x`: BPF has no hints for the processor's cache."""
    loc, operation = call.loc, call.builtin.operation
    if not check_count(sema, call.arguments, closing_loc, 1 + (operation == "nontemporal_store")):
        return None
    result = operators.unary(
        sema, loc, "&" if operation == "addressof" else "*", call.arguments[-1]
    )
    if operation == "nontemporal_store":
        result = assign(sema, loc, "", result, call.arguments[0])
        return Cast(loc, types.VOID, TO_VOID, Paren(loc, result))
    return Paren(loc, value_of(sema, result))


def _alignment(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    if not check_count(sema, call.arguments, closing_loc, 2):
        return None
    subject, alignment = [value_of(sema, argument) for argument in call.arguments]
    width = types.UNSIGNED_LONG if types.pointee_of(subject.type) else subject.type.proper
    if not isinstance(width, types.IntType) or width is BOOL:
        return failed(sema, messages.CAST_FROM_NON_SCALAR, start_of(subject), subject.type)
    if not isinstance(alignment.type.proper, types.IntType):
        return failed(sema, messages.ALIGNMENT_NOT_INTEGER, start_of(alignment), alignment.type)
    number = evaluate_integer(alignment)
    if number is not None and (not 0 < number < 1 << width.bits or number & (number - 1)):
        return failed(sema, ALIGNMENT_NOT_POWER, start_of(alignment))
    call.arguments[:] = [subject, convert(alignment, width)]
    call.type = BOOL if call.builtin.operation == "is_aligned" else subject.type
    return _folded(call)


def _overflow(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    if call.builtin.signature:
        type = letter_type(sema, call.builtin.signature)
        function = FunctionType(BOOL, [type, type, PointerType(type)])
        return call if _convert(sema, call, function, closing_loc) else None
    if not check_count(sema, call.arguments, closing_loc, 3):
        return None
    call.arguments[:] = [value_of(sema, argument) for argument in call.arguments]
    for operand in call.arguments[:2]:
        if types.as_integer(operand.type) is None:
            return failed(sema, messages.OVERFLOW_OPERAND, start_of(operand), operand.type)
    pointer = call.arguments[2]
    result = types.pointee_of(pointer.type)
    if result is None or types.as_integer(result) is None or result.qualifiers & types.CONST:
        return failed(sema, messages.OVERFLOW_RESULT, start_of(pointer), pointer.type)
    return _answer(call, BOOL, None)


def _carry(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    type = letter_type(sema, call.builtin.signature)
    function = FunctionType(type, [type, type, type, PointerType(type)])
    return call if _convert(sema, call, function, closing_loc) else None


def _floating(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    if call.builtin.signature:
        return _by_signature(sema, call, closing_loc)
    count = 1 if call.builtin.operation in builtins.FLOAT_TESTS else 2
    if not check_count(sema, call.arguments, closing_loc, count):
        return None
    operands = [promoted(sema, argument) for argument in call.arguments]
    first, last = operands[0].type, operands[-1].type
    numbers = types.is_arithmetic(first) and types.is_arithmetic(last)
    type = common_type(first, last) if numbers else first
    if not numbers or not isinstance(type.proper, FloatType):
        message = messages.NOT_FLOATING if count == 1 else messages.NOT_FLOATING_PAIR
        return failed(sema, message, start_of(operands[0]), first, last)
    call.arguments[:] = [convert(operand, type) for operand in operands]
    call.type = INT
    return _folded(call)


def _variadic(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    operation = call.builtin.operation
    if not isinstance(sema.va_list.proper, ArrayType):
        for index, argument in enumerate(call.arguments[: 2 if operation == "va_copy" else 1]):
            if argument.is_lvalue:
                pointer = PointerType(argument.type)
                call.arguments[index] = Unary(argument.loc, pointer, "&", argument)
    if operation == "va_arg":
        return _next_argument(sema, call, closing_loc)
    if operation == "va_start":
        if sema.function is None:
            return failed(sema, messages.VA_START_OUTSIDE, call.loc)
        if not sema.function.decl.signature.variadic:
            return failed(sema, messages.VA_START_FIXED, call.loc)
    return _by_signature(sema, call, closing_loc)


def _next_argument(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    if len(call.types) != 1:
        return failed(sema, messages.EXPECTED_TYPE, closing_loc)
    pointer = call.arguments[0] = value_of(sema, call.arguments[0])
    if not compatible_unqualified(pointer.type, letter_type(sema, "a")):
        written = pointer.operand if isinstance(pointer, Unary) else pointer
        return failed(sema, messages.NOT_A_VA_LIST, start_of(written), written.type)
    name = call.types[0]
    if not require_complete(sema, name.type, name.loc, messages.VA_ARG_INCOMPLETE):
        return None
    return _answer(call, value_type(name.type), None)


# A check converts the call's arguments and sets its type. It gives None after an error.
if TYPE_CHECKING:
    _Check = Callable[[Sema, BuiltinCall, int], Expr | None]

# The parser reads `__builtin_offsetof`, whose operands are no arguments.
_QUERIES: Final[dict[builtins.QueryOperation, _Check]] = {
    "bit_cast": casts.bit_cast,
    "choose_expr": _choose,
    "types_compatible_p": _types_compatible,
    "classify_type": _classify,
    "lock_free": _lock_free,
    "LINE": _source_place,
    "FILE": _source_place,
    "FILE_NAME": _source_place,
    "COLUMN": _source_place,
    "FUNCTION": _source_place,
    "addressof": _as_operator,
    "nontemporal_load": _as_operator,
    "nontemporal_store": _as_operator,
}
_BY_FAMILY: Final[dict[str, _Check]] = {
    builtins.ACCESS_INDEX: relocations.access_index,
    builtins.FIELD_INFO: relocations.query,
    builtins.TYPE_ID: relocations.query,
    builtins.TYPE_INFO: relocations.query,
    builtins.ENUM_VALUE: relocations.query,
    builtins.ATOMIC_LOAD: atomics.operation,
    builtins.ATOMIC_STORE: atomics.operation,
    builtins.ATOMIC_EXCHANGE: atomics.operation,
    builtins.ATOMIC_FETCH_OP: atomics.operation,
    builtins.ATOMIC_OP_FETCH: atomics.operation,
    builtins.ATOMIC_COMPARE: atomics.operation,
    builtins.ATOMIC_FLAG: atomics.operation,
    builtins.CONSTANT_P: _constant_p,
    builtins.BITS: _bits,
    builtins.ALIGNMENT: _alignment,
    builtins.OVERFLOW: _overflow,
    builtins.CARRY: _carry,
    builtins.FLOATING: _floating,
    builtins.VARIADIC: _variadic,
}
