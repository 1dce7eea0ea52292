"""When two types are the same or compatible, and what their composite is (C17 6.2.7)."""

from __future__ import annotations

from cfront.ast.types import (
    DOUBLE,
    ERROR,
    FLOAT,
    INT,
    ArrayType,
    AtomicType,
    ComplexType,
    EnumType,
    FunctionType,
    IntType,
    PointerType,
    Type,
    VectorType,
    as_integer,
    qualified,
)


def compatible(left: Type, right: Type) -> bool:
    return left.qualifiers == right.qualifiers and _match(left.proper, right.proper, False)


def compatible_unqualified(left: Type, right: Type) -> bool:
    return _match(left.proper, right.proper, False)


def same(left: Type, right: Type) -> bool:
    return left.qualifiers == right.qualifiers and _match(left.proper, right.proper, True)


def same_unqualified(left: Type, right: Type) -> bool:
    return _match(left.proper, right.proper, True)


def composite(left: Type, right: Type) -> Type:
    """Of compatible types. It is `left`, sugar and all, unless `right` knows more."""
    first, second = left.proper, right.proper
    merged = first
    if isinstance(first, PointerType) and isinstance(second, PointerType):
        pointee = composite(first.pointee, second.pointee)
        if pointee is not first.pointee:
            merged = PointerType(pointee)
    elif isinstance(first, ArrayType) and isinstance(second, ArrayType):
        element = composite(first.element, second.element)
        sized = second if first.count is None and second.count is not None else first
        if element is not first.element or sized is second:
            merged = ArrayType(element, sized.count, sized.length, sized.variable)
    elif isinstance(first, FunctionType) and isinstance(second, FunctionType):
        merged = _composite_function(first, second)
    return left if merged is first else qualified(merged, left.qualifiers & ~merged.qualifiers)


def as_passed(type: Type) -> Type:
    """The type in which a call with no prototype passes it: itself, unless it is promoted."""
    integer = as_integer(type)
    if integer is not None and 0 < integer.rank < INT.rank:
        return INT
    return DOUBLE if type.proper is FLOAT else type


def _composite_function(first: FunctionType, second: FunctionType) -> FunctionType:
    result = composite(first.result, second.result)
    model = second if second.prototyped and not first.prototyped else first
    parameters = model.parameters
    if first.prototyped and second.prototyped:
        parameters = [composite(a, b) for a, b in zip(parameters, second.parameters, strict=True)]
    if model is first and result is first.result and parameters == first.parameters:
        return first
    merged = FunctionType(result, parameters, model.variadic, model.prototyped)
    merged.declared = model.declared
    return merged


def _match(left: Type, right: Type, exact: bool) -> bool:
    """Compares proper types; the qualifiers of an array's elements count as the array's own."""
    while left is not right and left is not ERROR and right is not ERROR:
        if isinstance(left, PointerType) and isinstance(right, PointerType):
            if left.pointee.qualifiers != right.pointee.qualifiers:
                return False
            left, right = left.pointee.proper, right.pointee.proper
        elif isinstance(left, ArrayType) and isinstance(right, ArrayType):
            if left.count != right.count and (exact or None not in (left.count, right.count)):
                return False
            left, right = left.element.proper, right.element.proper
        elif isinstance(left, FunctionType) and isinstance(right, FunctionType):
            return _match_functions(left, right, exact)
        elif isinstance(left, AtomicType) and isinstance(right, AtomicType):
            left, right = left.value.proper, right.value.proper
        elif isinstance(left, ComplexType) and isinstance(right, ComplexType):
            left, right = left.element.proper, right.element.proper
        elif isinstance(left, VectorType) and isinstance(right, VectorType):
            return left.count == right.count and same(left.element, right.element)
        elif isinstance(left, IntType) and isinstance(right, IntType):
            return left.name == right.name
        else:
            one_enum = isinstance(left, EnumType) != isinstance(right, EnumType)
            integer = as_integer(left)
            return not exact and one_enum and integer is not None and integer is as_integer(right)
    return True


def _match_functions(left: FunctionType, right: FunctionType, exact: bool) -> bool:
    if left.result.qualifiers != right.result.qualifiers:
        return False
    if not _match(left.result.proper, right.result.proper, exact):
        return False
    if left.prototyped != right.prototyped:
        prototype = left if left.prototyped else right
        promotes = any(as_passed(each) is not each for each in prototype.parameters)
        return not (exact or prototype.variadic or promotes)
    if not left.prototyped:
        return True
    if left.variadic != right.variadic or len(left.parameters) != len(right.parameters):
        return False
    pairs = zip(left.parameters, right.parameters, strict=True)
    return all(_match(first.proper, second.proper, exact) for first, second in pairs)
