"""The table of `-W` groups against the messages that name them."""

import importlib
import pkgutil

import pytest

import cfront
from cfront.basic import clang_groups
from cfront.basic.messages import Message
from cfront.basic.warning_groups import OWN_GROUPS


def all_messages():
    for module in pkgutil.walk_packages(cfront.__path__, "cfront."):
        if module.name.endswith("messages"):
            values = vars(importlib.import_module(module.name)).values()
            yield from (value for value in values if isinstance(value, Message))


def test_own_groups_are_those_that_messages_name_and_clang_lacks():
    named = {message.group for message in all_messages()} - {""}
    assert sorted(named - set(clang_groups.NAMES.split())) == list(OWN_GROUPS)


@pytest.mark.parametrize(
    ("flag", "groups"),
    [
        ("-WCL4", {"unused-variable", "unused-parameter", "sign-compare"}),
        ("-Wnon-gcc", {"sign-compare"}),
    ],
)
def test_group_of_groups(flag, groups):
    source = "int f(int a, unsigned b, int c) { int d; return a < b; }"
    assert {each.group for each in cfront.parse(source, flags=[flag]).diagnostics} == groups
