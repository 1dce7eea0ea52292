"""Chooses how to spell the type of something that is declared more than once.

The declarations agree but for typedef names and type tags. clang's choice stands, unless another
declaration has more tags, which would be lost.
"""

from __future__ import annotations

from cfront.ast.compatibility import same
from cfront.ast.declarations import FunctionDecl, ValueDecl
from cfront.ast.types import ArrayType, FunctionType, PointerType, Type, type_tags


def variable_type(decl: ValueDecl) -> Type:
    whole = decl.entity.latest.type
    if decl.entity.first is decl.entity.latest:
        return whole
    written = [each.written_type for each in [decl, *_declarations(decl)]]
    return _with_most_tags([type for type in written if same(type, whole)] or [whole])


def function_type(decl: FunctionDecl, spelled: ValueDecl) -> FunctionType:
    """The result is the first declaration's, and the parameters are those of `spelled`."""
    signature = decl.signature
    written_parameters = spelled.parameters if isinstance(spelled, FunctionDecl) else []
    parameters = [each.type for each in written_parameters] or list(signature.parameters)
    results: list[Type] = []
    for each in _declarations(decl):
        written = each.written_type.proper
        assert isinstance(written, FunctionType)
        results.append(written.result)
        for index, other in enumerate(written.parameters[: len(parameters)]):
            parameters[index] = _with_most_tags([parameters[index], other])
    return FunctionType(_with_most_tags(results), parameters, signature.variadic)


def _declarations(decl: ValueDecl) -> list[ValueDecl]:
    """In source order."""
    found: list[ValueDecl] = []
    each: ValueDecl | None = decl.entity.latest
    while each is not None:
        found.append(each)
        each = each.previous
    return found[::-1]


def _with_most_tags(types: list[Type]) -> Type:
    return max(types, key=_tag_count)


def _tag_count(type: Type) -> int:
    count = 0
    while True:
        proper = type.proper
        if isinstance(proper, PointerType):
            type = proper.pointee
            count += len(type_tags(type))
        elif isinstance(proper, ArrayType):
            type = proper.element
        else:
            return count
