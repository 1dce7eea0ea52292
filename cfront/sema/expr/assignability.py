"""What is wrong with assigning a value to a type, if anything (C17 6.5.16.1)."""

from __future__ import annotations

from cfront.ast.compatibility import compatible_unqualified, same_unqualified
from cfront.ast.expressions import Unary, as_written, is_null_pointer
from cfront.ast.node import Expr
from cfront.ast.types import (
    BOOL,
    VOID,
    FunctionType,
    PointerType,
    RecordType,
    Type,
    as_integer,
    pointee_of,
)
from cfront.basic.messages import Message
from cfront.sema.expr import messages


def problem_with(value: Expr, type: Type) -> Message | None:
    """For any pair of types but two arithmetic ones."""
    source, target = value.type.proper, type.proper
    if isinstance(target, PointerType):
        if is_null_pointer(value):
            return None
        if isinstance(source, PointerType):
            return _pointee_problem(source.pointee, target.pointee)
        if as_integer(source) is not None:
            return messages.INTEGER_TO_POINTER
    elif isinstance(source, PointerType) and as_integer(target) is not None:
        return None if target is BOOL else messages.POINTER_TO_INTEGER
    elif isinstance(target, RecordType) and source is target:
        return None
    return messages.INCOMPATIBLE


def _pointee_problem(source: Type, target: Type) -> Message | None:
    if source.address_space != target.address_space:
        return messages.CHANGES_ADDRESS_SPACE
    discards = messages.DISCARDS_QUALIFIERS if source.qualifiers & ~target.qualifiers else None
    if source.proper is VOID or target.proper is VOID:
        function = isinstance(source.proper, FunctionType) or isinstance(
            target.proper, FunctionType
        )
        return None if function else discards
    if compatible_unqualified(source, target):
        return discards
    first, second = as_integer(source), as_integer(target)
    if first is not None and second is not None and first.rank == second.rank > 0:
        plain = "char" in (first.name, second.name)
        return discards or (messages.POINTER_SIGN_OF_CHAR if plain else messages.POINTER_SIGN)
    if isinstance(source.proper, FunctionType) and isinstance(target.proper, FunctionType):
        return messages.INCOMPATIBLE_FUNCTION_POINTERS
    return _nested_problem(source.proper, target.proper)


def _nested_problem(source: Type, target: Type) -> Message:
    while isinstance(source, PointerType) and isinstance(target, PointerType):
        if source.pointee.address_space != target.pointee.address_space:
            return messages.CHANGES_NESTED_ADDRESS_SPACE
        source, target = source.pointee.proper, target.pointee.proper
    if same_unqualified(source, target):
        return messages.DISCARDS_NESTED_QUALIFIERS
    return messages.INCOMPATIBLE_POINTERS


def _can_point_to(pointee: Type, type: Type) -> bool:
    return same_unqualified(pointee, type) and not type.qualifiers & ~pointee.qualifiers


def repair_hint(value: Expr, type: Type) -> str:
    """The end of a message, where one `*` or `&` would make the value fit."""
    written = as_written(value)
    operator = written.operator if isinstance(written, Unary) else ""
    source, target = pointee_of(value.type), pointee_of(type)
    is_pointer = pointee_of(written.type) is not None and not is_null_pointer(value)
    if source is not None and is_pointer and same_unqualified(source, type):
        return "; remove &" if operator == "&" else "; dereference with *"
    if target is not None and written.is_lvalue and _can_point_to(target, written.type):
        return "; remove *" if operator == "*" else "; take the address with &"
    return ""
