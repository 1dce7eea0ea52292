"""bench/compare.py passes over the differences from clang that cfront intends."""

import pytest
from compare import differences
from object_facts import ObjectFacts
from support.core import RELOCATABLE
from support.tools import clang_object, needs_clang

import cfront

pytestmark = needs_clang

TYPES = f"""
#define TAG __attribute__((btf_decl_tag("note")))
typedef struct outer {{ int bit : 1; struct inner {{ long a, b; }} inner; }} {RELOCATABLE} outer_t;
"""


@pytest.mark.parametrize(
    "source",
    [
        "int f(outer_t *p) { return p->bit; }",
        "long f(outer_t *p) { struct inner copy = p->inner; return copy.b; }",
        "extern int limit TAG; int f(int n TAG); int f(int n) { return n + limit; }",
    ],
)
def test_intended_difference(source):
    theirs = ObjectFacts(clang_object(TYPES + source))
    ours = ObjectFacts(cfront.compile(TYPES + source).object)
    assert (theirs.types, theirs.relocations) != (ours.types, ours.relocations)
    assert not differences(theirs, ours)
