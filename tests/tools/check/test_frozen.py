import cfront
from cfront.ast.facts import Frozen
from cfront.basic.source import Position
from cfront.tools.check import Input, check

KERNEL = """
struct slot { long owner; struct { short id[4]; } in; long uses; } slot;
typedef struct { int counter; } atomic_t; atomic_t atomic;
enum unit { UNIT_NEW, UNIT_CPU } unit;
enum { ANONYMOUS = 9 } anonymous;
"""
CONSTANTS = [
    ("sizeof", "struct slot___mine", "", 16, "resized", "is fixed at 16 but is 24"),
    ("sizeof", "struct slot", "uses", 4, "resized", "bpf_core_field_size"),
    ("stride", "atomic_t", "", 4, "same", None),
    ("offsetof", "struct slot", "in.id[2]", 4, "moved", "is fixed at 4 but is 12"),
    ("offsetof", "struct slot", "gone", 4, "missing", None),
    ("enumerator", "enum unit", "UNIT_CPU", 0, "moved", "is fixed at 0 but is 1"),
    ("enumerator", "enum", "ANONYMOUS", 8, "moved", "is fixed at 8 but is 9"),
]


def test_constants_that_differ_are_warnings(tmp_path):
    (tmp_path / "kernel").write_bytes(cfront.compile(KERNEL).object)
    frozen = [Frozen(Position("a.c", line, 1), *row[:4]) for line, row in enumerate(CONSTANTS)]
    report = check([Input("a.c", cfront.compile("int x;").object, frozen)], tmp_path / "kernel")
    assert report.ok
    assert [access.results[0].status for access in report.accesses] == [r[4] for r in CONSTANTS]
    expected = [(line, row[5]) for line, row in enumerate(CONSTANTS) if row[5]]
    for problem, (line, text) in zip(report.problems, expected, strict=True):
        assert (problem.severity, problem.location.line) == ("warning", line)
        assert text in problem.message
