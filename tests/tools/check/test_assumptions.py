"""What cfront's own CO-RE code rests on: load stops, and layouts that it takes on trust."""

import pytest

import cfront

PRELUDE = """
struct __attribute__((preserve_access_index)) pair { int first, second; };
#define PROGRAM __attribute__((section("tc"))) int program(void *context)
static long (*const send)(void *, void *, long) = (void *)130;
struct { int (*type)[27], (*max_entries)[4096]; } events __attribute__((section(".maps")));
"""
LAYOUTS = {
    "same": "int first, second;",
    "swapped": "int second, first;",
    "grown": "int first, more[8], second;",
}
# The code, and by layout the severity and a part of what is said.
CASES = {
    "no room": (
        "struct pair kept; PROGRAM { return kept.second; }",
        {"grown": ("error", "the load stops here: 'struct pair::second'")},
    ),
    "initial value that is read": (
        "struct pair kept = {1, 2}; PROGRAM { return kept.first; }",
        {
            "swapped": ("error", "the load stops here: 'struct pair::first'"),
            "grown": ("warning", "'struct pair::second' stays at byte 4"),
        },
    ),
    "guarded stop": (
        """struct pair kept;
        PROGRAM { return __builtin_preserve_type_info(kept, 1) == 8 ? kept.second : 0; }""",
        {},
    ),
    "initial value that only a helper reads": (
        "PROGRAM { struct pair sent = {.second = 2}; return send(&events, &sent, 8); }",
        {
            "swapped": (
                "warning",
                "'struct pair::second' stays at byte 4, but the kernel has it at 0",
            ),
            "grown": (
                "warning",
                "'struct pair::second' stays at byte 4, but the kernel has it at 36",
            ),
        },
    ),
    "pointer that may lead to a small object": (
        """struct pair kept; long space[8];
        __attribute__((noinline)) int second_of(struct pair *any) { return any && any->second; }
        PROGRAM { return second_of(&kept) + second_of((void *)space); }""",
        {
            "grown": (
                "warning",
                "ends at byte 40 in the kernel, but this pointer may lead to only 8",
            )
        },
    ),
}


def target_with(layout):
    return cfront.compile(f"struct pair {{ {LAYOUTS[layout]} }} pair;").object


@pytest.fixture(scope="module")
def targets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("targets")
    for layout in LAYOUTS:
        (folder / layout).write_bytes(target_with(layout))
    return folder


@pytest.mark.parametrize("case", CASES)
def test_reports(case, targets):
    code, expected = CASES[case]
    report = cfront.check(cfront.compile(PRELUDE + code), targets)
    worst_last = sorted(report.problems, key=lambda problem: problem.severity == "error")
    found = {target: problem for problem in worst_last for target in problem.targets}
    assert found.keys() == expected.keys(), report
    for layout, (severity, text) in expected.items():
        assert found[layout].severity == severity and text in found[layout].message


@pytest.mark.parametrize(("record", "count"), [("pair", 1), ("other", 0)])
def test_the_initial_value_of_a_missing_member_may_land_in_another(tmp_path, record, count):
    (tmp_path / "kernel").write_bytes(
        cfront.compile(f"struct {record} {{ int second; }} a;").object
    )
    code = "PROGRAM { struct pair sent = {.first = 2}; return send(&events, &sent, 8); }"
    problems = cfront.check(cfront.compile(PRELUDE + code), tmp_path).problems
    assert sum("'struct pair::first' stays at byte 0" in each.message for each in problems) == count


def test_the_verifier_stops_just_where_there_is_an_error(runner, targets):
    for case, (code, expected) in CASES.items():
        program = cfront.compile(PRELUDE + code).object
        for layout in LAYOUTS:
            log = runner.load(program, btf=(targets / layout).read_bytes()).log
            is_error = expected.get(layout, [""])[0] == "error"
            assert ("math between fp pointer" in log) == is_error, f"{case}, {layout}\n{log}"
