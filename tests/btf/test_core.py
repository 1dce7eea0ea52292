"""The rules that need types which one C file cannot hold. Tests of `check` compare with libbpf."""

import pytest
from support.btf_builder import Builder

from cfront.btf import ext, types
from cfront.btf.compatibility import UnresolvableError, essential_name
from cfront.btf.core import Kernel, Resolver
from cfront.btf.ext import CoreRelocation


@pytest.mark.parametrize(
    ("name", "essential"),
    [
        ("task___old", "task"),
        ("a___b___c", "a___b"),
        ("a___b____c", "a"),
        ("a____b", "a____b"),
        ("___a", "___a"),
        ("a___", "a___"),
    ],
)
def test_essential_name(name, essential):
    assert essential_name(name) == essential


def pair(builder, name, first, second):
    integer = builder.integer()
    return builder.struct(name, 8, (first, integer, 0), (second, integer, 32))


def resolver_for(target, modules=()):
    local = Builder()
    root = pair(local, "s___mine", "a", "b")
    resolver = Resolver(local.btf(), Kernel(target, modules))
    return lambda access, kind=ext.FIELD_BYTE_OFFSET: (
        resolver.resolve(CoreRelocation("", 0, root, access, kind)).value
    )


def test_candidates_must_agree_until_one_is_ruled_out():
    target = Builder()
    pair(target, "s", "b", "a")
    pair(target, "s___other", "a", "c")
    resolve = resolver_for(target.btf())
    with pytest.raises(UnresolvableError, match="2 types are called 's'"):
        resolve("0:0")
    assert resolve("0:1") == 0  # only the first has `b`
    assert resolve("0:0") == 4


def test_modules_count_only_if_the_kernel_has_no_candidate():
    def offset_of_b(name_in_kernel):
        kernel = Builder()
        pair(kernel, name_in_kernel, "a", "x")
        module = Builder(base=kernel)
        pair(module, "s", "b", "a")
        base = kernel.btf()
        return resolver_for(base, [module.btf(base)])("0:1")

    assert offset_of_b("unrelated") == 0
    assert offset_of_b("s") is None


@pytest.mark.parametrize(("order", "shift"), [("<", 64 - 5 - 3), (">", 32 + 5)])
def test_the_left_shift_depends_on_byte_order(order, shift):
    target = Builder(order)
    target.entries(types.STRUCT, "s", 8, ("a", target.integer(), 3 << 24 | 37), flag=True)
    assert resolver_for(target.btf())("0:0", ext.FIELD_LSHIFT_U64) == shift
