"""What BTF says of the maps in an object's `.maps` section."""

from typing import NamedTuple

from cfront.btf import types
from cfront.btf.reader import Btf


class MapDefinition(NamedTuple):
    numbers: dict[str, int]  # by attribute, such as `max_entries`
    types: dict[str, int]  # by attribute, such as `key`: a type's id
    wide_numbers: list[str]  # the attributes that are written with `__ulong`
    inner: "MapDefinition | None"  # of a map of maps


def read_definition(btf: Btf, type_id: int, is_inner: bool = False) -> MapDefinition:
    """libbpf's `__type(key, T)` is a pointer to T, and `__uint(key, N)` one to an array of N."""
    members = {member.name: btf.strip(member.type) for member in btf.strip(type_id).members}
    pointees = {name: each.type for name, each in members.items() if each.kind == types.PTR}
    numbers = {name: btf[i].count for name, i in pointees.items() if btf[i].kind == types.ARRAY}
    wide = [name for name, each in members.items() if each.enumerators]
    numbers |= {name: members[name].enumerators[0].value for name in wide}
    inner = None
    if "values" in members and not is_inner:
        element = btf.strip(btf.strip(members["values"].type).type)
        if element.kind == types.STRUCT:
            inner = read_definition(btf, element.id, is_inner=True)
    return MapDefinition(numbers, pointees, wide, inner)
