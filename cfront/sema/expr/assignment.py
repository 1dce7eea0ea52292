"""Simple and compound assignment (C17 6.5.16)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from cfront.ast.expressions import Assignment, ErrorExpr, Member, Reference, unwrapped
from cfront.ast.node import Expr
from cfront.ast.side_effects import has_side_effects
from cfront.ast.types import Type, as_integer, is_error, pointee_of
from cfront.sema.expr import messages
from cfront.sema.expr.conversions import (
    ASSIGNING,
    convert,
    convert_for,
    convert_for_bit_field,
    failed,
    promoted,
    promoted_type,
    value_type,
)
from cfront.sema.expr.modifiable import require_modifiable
from cfront.sema.expr.operators import binary, can_step, computation_type
from cfront.sema.warnings import address, array_bounds, btf_type_tag, overflow, unused_value

if TYPE_CHECKING:
    from cfront.ast.expressions import ArithmeticOperator
    from cfront.sema.context import Sema


def assign(
    sema: Sema, loc: int, operator: ArithmeticOperator | Literal[""], target: Expr, source: Expr
) -> Expr:
    if is_error(source.type) or is_error(target.type):
        return ErrorExpr(loc)
    if not isinstance(target, Reference):
        btf_type_tag.check_dereference(sema, target)
        array_bounds.check_bounds(sema, target)
        address.check_null_access(sema, target)
    type = value_type(target.type)
    if operator:
        return _compound(sema, loc, operator, type, target, source)
    if not require_modifiable(sema, target, loc):
        return ErrorExpr(loc)
    unused_value.check_self_assignment(sema, loc, target, source)
    member = unwrapped(target)
    if isinstance(member, Member) and member.field.is_bit_field:
        source = convert_for_bit_field(sema, source, member.field, ASSIGNING, loc)
    else:
        source = convert_for(sema, source, target.type, ASSIGNING, loc)
    if is_error(source.type):
        return source
    return Assignment(loc, type, "", target, source, type)


def _compound(
    sema: Sema, loc: int, operator: ArithmeticOperator, type: Type, target: Expr, source: Expr
) -> Expr:
    operand = promoted(sema, source)
    computation = computation_type(operator, promoted_type(target, type), operand.type)
    if computation is None:
        steps = operator in ("+", "-") and as_integer(operand.type) is not None
        if (
            operator == "+"
            and as_integer(type)
            and pointee_of(operand.type)
            and not has_side_effects(target)
        ):
            # The sum is a pointer, which -Wno-int-conversion lets the integer take.
            return assign(sema, loc, "", target, binary(sema, loc, "+", target, operand))
        if not steps or pointee_of(type) is None:
            return failed(sema, messages.INVALID_OPERANDS, loc, target.type, source.type)
        if not can_step(sema, loc, type):
            return ErrorExpr(loc)
        computation = type
    elif operator != "<<" and operator != ">>":
        operand = convert(operand, computation)
    if not require_modifiable(sema, target, loc):
        return ErrorExpr(loc)
    result = Assignment(loc, type, operator, target, operand, computation)
    if operand.value is not None:
        overflow.check_operation(sema, result, operator, target, operand.value)
    return result
