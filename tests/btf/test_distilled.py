"""A module's `.BTF.base`, moved onto a kernel."""

import pytest
from support.btf_builder import Builder

from cfront.btf import distilled, types
from cfront.btf.core import members_of
from cfront.btf.types import BtfError


def moved_onto(*records):
    """A module that holds a `struct held` and points to a `struct seen`, both of 4 bytes."""
    base = Builder()
    integer, held, seen = base.integer(), base.struct("held", 4), base.struct("seen", 4)
    module = Builder(base=base)
    pointer = module.add(types.PTR, "", seen)
    module.struct("own", 16, ("count", integer, 0), ("", held, 32), ("next", pointer, 64))
    kernel = Builder()
    kernel.integer("char", 1)
    integer = kernel.integer()
    for name, size in records:
        kernel.struct(name, size, (f"{name}_{size}", integer, 0))
    btf = module.btf(base.btf())
    distilled.relocate(btf, kernel.btf())
    return btf


def test_members_get_the_kernels_types():
    btf = moved_onto(("seen", 24), ("held", 8), ("held", 4))
    assert list(btf.ids()) == [6, 7]
    own = btf[btf.find("own")[0]]
    members = [(step.name, member.type) for step, member, _ in members_of(btf, own)]
    assert members == [("count", 2), ("held_4", 2), ("next", 6)]
    assert btf[btf[6].type].members[0].name == "seen_24"


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([("seen", 4), ("held", 8)], "no type for its 'struct held'"),
        ([("held", 4)], "no type for its 'struct seen'"),
        ([("held", 4), ("seen", 4), ("seen", 4)], "several types"),
    ],
)
def test_a_kernel_that_does_not_fit(records, message):
    with pytest.raises(BtfError, match=message):
        moved_onto(*records)
