"""Move a module's BTF from its `.BTF.base` onto a kernel, by the rules of libbpf and the kernel.

A module that is built out of tree names the kernel's types through a distilled base, which gives
only their names, kinds and sizes. So it fits every kernel that has such types.
"""

from cfront.btf import types
from cfront.btf.access import type_name
from cfront.btf.reader import MAX_DEPTH, Btf
from cfront.btf.types import BtfError, BtfType


def relocate(module: Btf, kernel: Btf) -> None:
    """Make `kernel` the base of `module`. Raises BtfError if the kernel would refuse its BTF."""
    distilled = module.base
    assert distilled is not None
    embedded = _embedded_ids(module)
    base_ids = [0]
    for type_id in distilled.ids():
        found = _counterparts(distilled[type_id], kernel, type_id in embedded)
        if len(found) != 1:
            count = "several types" if found else "no type"
            wanted = type_name(distilled, type_id)
            raise BtfError(f"{module.path}: {kernel.path} has {count} for its '{wanted}'")
        base_ids.append(found[0].id)
    module.move_onto(kernel, base_ids)


def _embedded_ids(module: Btf) -> set[int]:
    """The types that the module's own records hold by value."""
    found = set()
    for record in module.of_kind(types.STRUCT) + module.of_kind(types.UNION):
        for member in record.members:
            held = module.strip(member.type)
            for _ in range(MAX_DEPTH):
                if held.kind != types.ARRAY:
                    break
                held = module.strip(held.type)
            found.add(held.id)
    return found


def _counterparts(wanted: BtfType, kernel: Btf, is_embedded: bool) -> list[BtfType]:
    def named(*kinds: int) -> list[BtfType]:
        return [kernel[i] for kind in kinds for i in kernel.find(wanted.name, kind)]

    if wanted.kind == types.FWD:
        found = named(types.FWD, types.STRUCT, types.UNION)
        return [each for each in found if each.keyword == wanted.keyword]
    if wanted.kind in types.RECORDS:
        found = named(types.STRUCT, types.UNION)
        if len(found) == 1 and not is_embedded:  # only pointed at, so it may have changed in size
            return found
    else:
        found = named(types.ENUM, types.ENUM64) if wanted.kind == types.ENUM else named(wanted.kind)
    return [each for each in found if (each.size, each.encoding) == (wanted.size, wanted.encoding)]
