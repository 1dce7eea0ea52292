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
        "void f(outer_t *p, long n) { volatile struct inner local; local.b = n; }",
        "__attribute__((noinline)) void set(struct inner *p) { p->b = 1; }"
        "struct inner global; void f(void) { set(&global); }",
        "extern int limit TAG; int f(int n TAG); int f(int n) { return n + limit; }",
    ],
)
def test_intended_difference(source):
    theirs = ObjectFacts(clang_object(TYPES + source))
    ours = ObjectFacts(cfront.compile(TYPES + source).object)
    assert (theirs.types, theirs.relocations) != (ours.types, ours.relocations)
    assert not differences(theirs, ours)


@pytest.mark.parametrize(
    "body", ["p->b = 1; return 0;", "struct inner local; fill(&local); return local.b;"]
)
def test_a_lost_relocation_is_a_difference(body):
    source = f"{TYPES} void fill(void *); long f(struct inner *p) {{ {body} }}"
    ours = cfront.compile(source.replace(RELOCATABLE, "")).object
    assert "relocations" in differences(ObjectFacts(clang_object(source)), ObjectFacts(ours))
