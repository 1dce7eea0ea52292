"""A relocatable record in a map has one layout for programs, and another for user space."""

import pytest
from support.kernel import Run

import cfront

SOURCE = """
struct __attribute__((preserve_access_index)) span { struct { int low, high; } in; int kind; };
struct value { long count; struct span span; };
struct { int (*type)[2], (*max_entries)[1], *key; struct value *value; }
    spans __attribute__((section(".maps")));
__attribute__((section("tc"))) int note(void *context)
{
    struct value *value = ((void *(*)(void *, void *))1)(&spans, &(int){0});
    if (value) value->span.in.high = 7;
    return 0;
}
"""
TARGETS = {
    "struct { int low, high; } in; int kind, more;": None,
    "struct { int high, low; } in; int kind;": "'in.low' is at byte 4, not byte 0",
    "struct { int low, high; } in; short kind;": "'kind' has 16 bits, not 32",
}


def target_with(members):
    return cfront.compile(f"struct span {{ {members} }} span;").object


@pytest.mark.parametrize(("members", "change"), TARGETS.items())
def test_a_changed_layout_is_a_warning(members, change, tmp_path):
    (tmp_path / "kernel").write_bytes(target_with(members))
    report = cfront.check(cfront.compile(SOURCE).object, tmp_path / "kernel")
    assert [each.name for each in report.accesses if each.kind == "shared"] == [
        "struct span in the value of spans"
    ]
    assert [(each.severity, change in each.message) for each in report.problems] == [
        ("warning", True)
    ] * bool(change)


def test_user_space_misreads_a_member_that_moved(runner):
    program = cfront.compile(SOURCE).object
    highs = []
    for members in list(TARGETS)[:2]:
        result = runner.load(
            program, btf=target_with(members), maps={"spans": {}}, runs=[Run("note")]
        )
        highs.append(result.maps["spans"][bytes(4)][12])
    assert highs == [7, 0]
