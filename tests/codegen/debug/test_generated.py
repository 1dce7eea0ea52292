"""Generated declarations with tags give the BTF that clang gives."""

import re
from pathlib import Path

from hypothesis import HealthCheck, given, settings, strategies
from hypothesis.extra.lark import from_lark
from lark import Lark
from object_facts import ObjectFacts
from support.tools import clang_object, needs_clang

import cfront

pytestmark = needs_clang

PRELUDE = """
typedef short number_t __attribute__((btf_decl_tag("number")));
enum state { OFF, ON };
struct far { int inside; };
struct node { const struct far *far; struct node *next; } __attribute__((btf_decl_tag("node")));
typedef struct node node_t;
typedef struct far __attribute__((btf_type_tag("link"))) *link_t;
"""


def grammar():
    """Puts a space after each piece of text, since lark's generator runs them together."""
    text = (Path(__file__).parent / "declarations.lark").read_text()
    return Lark(re.sub(r'"((?:\\.|[^"\n])+)"', r'"\1 "', text))


def with_names(text):
    count = 0

    def name(match):
        nonlocal count
        count += match[0] == "@"
        return f"name{count}"

    return re.sub("[@$]", name, text)


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(strategies.lists(from_lark(grammar()), min_size=3, max_size=8))
def test_btf_equals_clangs(declarations):
    source = PRELUDE + with_names("\n".join(declarations))
    ours = cfront.compile(source, flags=["-w"]).object
    assert ObjectFacts(ours).types == ObjectFacts(clang_object(source, "-w")).types
