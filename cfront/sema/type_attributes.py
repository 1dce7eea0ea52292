"""Attributes that become part of a type: `btf_type_tag`, `address_space` and `vector_size`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cfront.ast import types
from cfront.ast.attributes import TYPE
from cfront.ast.layout import size_of
from cfront.ast.node import Attribute
from cfront.ast.types import Type
from cfront.sema import attribute_arguments, messages
from cfront.sema.syntax import Attributes

if TYPE_CHECKING:
    from collections.abc import Callable

    from cfront.sema.context import Sema

_LARGEST_ADDRESS_SPACE: Final = 8388582


def apply(sema: Sema, type: Type, attributes: Attributes) -> Type:
    """Passes over the attributes that belong to the declaration."""
    for parsed in attributes:
        if parsed.spec.subjects == TYPE and not types.is_error(type):
            attribute = attribute_arguments.check(sema, parsed)
            if attribute is not None:
                type = _BUILDERS[attribute.name](sema, type, attribute)
    return type


def _tagged(sema: Sema, type: Type, attribute: Attribute) -> Type:
    sema.scopes.note_btf_tag()
    sema.unit.has_btf_tags = True
    return types.TaggedType(type, attribute.text, attribute.loc)


def _in_address_space(sema: Sema, type: Type, attribute: Attribute) -> Type:
    space = attribute.number
    if isinstance(type.proper, types.FunctionType):
        sema.report(messages.FUNCTION_ADDRESS_SPACE, attribute.loc)
    elif space < 0:
        sema.report(messages.BAD_ADDRESS_SPACE, attribute.loc, "negative")
    elif space > _LARGEST_ADDRESS_SPACE:
        fault = f"larger than the maximum supported ({_LARGEST_ADDRESS_SPACE})"
        sema.report(messages.BAD_ADDRESS_SPACE, attribute.loc, fault)
    elif type.address_space not in (0, space):
        sema.report(messages.TWO_ADDRESS_SPACES, attribute.loc)
    else:
        return types.qualified(type, space << types.ADDRESS_SPACE_SHIFT)
    return type


def _vector(sema: Sema, type: Type, attribute: Attribute) -> Type:
    if not isinstance(type.proper, (types.IntType, types.FloatType)) or type.proper is types.BOOL:
        sema.report(messages.BAD_VECTOR_ELEMENT, attribute.loc, type)
    elif attribute.number <= 0 or attribute.number % size_of(type):
        sema.report(messages.BAD_VECTOR_SIZE, attribute.loc)
    else:
        return types.VectorType(type, attribute.number // size_of(type))
    return types.ERROR


_BUILDERS: Final[dict[str, Callable[[Sema, Type, Attribute], Type]]] = {
    "btf_type_tag": _tagged,
    "address_space": _in_address_space,
    "vector_size": _vector,
}
