"""The CO-RE builtins, which ask the loader about the target's types."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import builtins, types
from cfront.ast.evaluate import evaluate_integer
from cfront.ast.expressions import (
    BuiltinCall,
    Member,
    Reference,
    Subscript,
    Unary,
    enumerator_operand,
    start_of,
    unwrapped,
)
from cfront.ast.node import Expr
from cfront.ast.types import EnumType, RecordType
from cfront.sema.expr import messages
from cfront.sema.expr.arguments import check_count
from cfront.sema.expr.conversions import failed, value_of

if TYPE_CHECKING:
    from cfront.sema.context import Sema

_RESULTS: Final = {
    builtins.FIELD_INFO: types.UNSIGNED_INT,
    builtins.TYPE_ID: types.UNSIGNED_LONG,
    builtins.TYPE_INFO: types.UNSIGNED_INT,
    builtins.ENUM_VALUE: types.UNSIGNED_LONG,
}


def access_index(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    if not check_count(sema, call.arguments, closing_loc, 1):
        return None
    call.arguments[0] = value_of(sema, call.arguments[0])
    call.type = call.arguments[0].type
    return call


def query(sema: Sema, call: BuiltinCall, closing_loc: int) -> Expr | None:
    if not check_count(sema, call.arguments, closing_loc, 2):
        return None
    family = call.builtin.family
    operand = call.arguments[0]
    kind = call.arguments[1] = value_of(sema, call.arguments[1])
    value = evaluate_integer(kind, required=True)
    if value is None:
        return failed(sema, messages.RELOCATION_KIND_NOT_CONSTANT, start_of(kind), call.name)
    kind.value = value
    if not _is_valid_operand(family, operand):
        is_field = family == builtins.FIELD_INFO
        message = messages.NOT_A_FIELD_ACCESS if is_field else messages.RELOCATION_OPERAND
        return failed(sema, message, start_of(operand), call.name)
    # clang's front end takes any kind, so the analysis checks it.
    call.type = _RESULTS[family]
    return call


def _is_valid_operand(family: str, operand: Expr) -> bool:
    if family == builtins.FIELD_INFO:
        return isinstance(unwrapped(operand), (Member, Subscript))
    if family == builtins.TYPE_INFO:
        named = isinstance(unwrapped(operand), (Reference, Unary))
        proper = operand.type.proper
        has_tag = isinstance(proper, (RecordType, EnumType)) and proper.decl.name != ""
        return named and (has_tag or bool(types.typedefs_of(operand.type)))
    return family != builtins.ENUM_VALUE or enumerator_operand(operand) is not None
