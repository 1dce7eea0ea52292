"""Matching a call's arguments with its parameters (C17 6.5.2.2)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfront.ast import types
from cfront.ast.declarations import FunctionDecl, VarDecl
from cfront.ast.expressions import TO_UNION, Cast, ErrorExpr, start_of
from cfront.ast.node import Expr
from cfront.ast.types import FunctionType, RecordType, Type
from cfront.sema.expr import messages
from cfront.sema.expr.assignability import problem_with
from cfront.sema.expr.conversions import (
    PASSING,
    convert,
    convert_for,
    promoted_argument,
    require_complete,
    value_of,
)
from cfront.sema.messages import DECLARED_HERE

if TYPE_CHECKING:
    from cfront.sema.context import Sema


def check_count(
    sema: Sema, arguments: list[Expr], closing_loc: int, count: int, variadic: bool = False
) -> bool:
    given = len(arguments)
    if given < count:
        expected = f"at least {count}" if variadic else count
        sema.report(messages.ARGUMENT_COUNT, closing_loc, "few", expected, given)
    elif given > count and not variadic:
        sema.report(messages.ARGUMENT_COUNT, start_of(arguments[count]), "many", count, given)
    else:
        return True
    return False


def convert_arguments(
    sema: Sema,
    function: FunctionType,
    arguments: list[Expr],
    closing_loc: int,
    decl: FunctionDecl | None = None,
) -> list[Expr] | None:
    """None after an error."""
    count = len(function.parameters) if function.prototyped else 0
    declared: list[VarDecl] = [] if decl is None else decl.parameters
    open_ended = function.variadic or not function.prototyped
    if len(arguments) < count or (len(arguments) > count and not open_ended):
        _report_count(sema, function, arguments, closing_loc, declared)
        if decl is not None:
            sema.report(DECLARED_HERE, decl.loc, decl)
        return None
    converted: list[Expr] = []
    for index, argument in enumerate(arguments):
        if index < count:
            parameter = declared[index] if index < len(declared) else None
            argument = _pass(sema, argument, function.parameters[index], parameter)
        else:
            argument = promoted_argument(sema, argument)
        if argument.type.proper is types.ERROR:
            return None
        converted.append(argument)
    return converted


def _report_count(
    sema: Sema,
    function: FunctionType,
    arguments: list[Expr],
    closing_loc: int,
    declared: list[VarDecl],
) -> None:
    if len(declared) != 1 or not declared[0].name:
        check_count(sema, arguments, closing_loc, len(function.parameters), function.variadic)
    elif arguments:
        place = start_of(arguments[1])
        sema.report(messages.BEYOND_ONLY_ARGUMENT, place, declared[0], len(arguments))
    elif function.variadic:
        sema.report(messages.MISSING_FIRST_ARGUMENT, closing_loc, declared[0])
    else:
        sema.report(messages.MISSING_ONLY_ARGUMENT, closing_loc, declared[0])


def _pass(sema: Sema, argument: Expr, type: Type, parameter: VarDecl | None) -> Expr:
    record = type.proper
    if isinstance(record, RecordType):
        if not require_complete(sema, type, start_of(argument), messages.INCOMPLETE_ARGUMENT):
            return ErrorExpr(argument.loc)
        if record.decl.has("transparent_union") and argument.type.proper is not record:
            argument = value_of(sema, argument)
            for field in record.decl.body.fields:
                numbers = types.is_arithmetic(argument.type) and types.is_arithmetic(field.type)
                if numbers or problem_with(argument, field.type) is None:
                    return Cast(argument.loc, type, TO_UNION, convert(argument, field.type))
    return convert_for(sema, argument, type, PASSING, parameter=parameter)
