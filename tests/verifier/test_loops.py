"""LLVM may rewrite a loop that counts between constants, and no other."""

import pytest
from support.core import SEC
from support.kernel import Run

import cfront

PRELUDE = """
static unsigned (*const random32)(void) = (void *)7;
static struct row { long cells[64]; } *(*const lookup)(void *map, void *key) = (void *)1;
struct { int (*type)[2], (*max_entries)[1], *key; struct row *value; } rows
    __attribute__((section(".maps")));
int key;
volatile unsigned cells[64];
unsigned long first, last;
"""
COUNTS = {
    "int i = 0; i < 100; i++": range(100),
    "int i = 3; i <= 100; i += 7": range(3, 101, 7),
    "long i = 1; i < 99; i += 2": range(1, 99, 2),
    "int i = 90; i > 4; i--": range(90, 4, -1),
    "long i = 90; i >= 0; i -= 4": range(90, -1, -4),
    "int i = -9; i < 9; i++": range(-9, 9),
    "unsigned char i = 100; i < 255; i++": range(100, 255),
    "signed char i = 100; i < 127; i++": range(100, 127),
    "unsigned i = 0x7ffffff0; i < 0x80000010; i++": range(0x7FFFFFF0, 0x80000010),
}
LOOP = '_Pragma("nounroll") for'


def build(body, *flags):
    source = f"{PRELUDE} {SEC('tc')} int run(void *skb) {{ {body} }}"
    return cfront.compile(source, flags=list(flags))


@pytest.mark.parametrize("cpu", ["v1", "v3"])
def test_a_counted_loop_runs_each_of_its_rounds(executor, cpu):
    source = PRELUDE + "".join(
        f"""{SEC("tc")} int count{number}(void *skb) {{
            unsigned sum = 0;
            {LOOP} ({head}) sum = sum * 3 + cells[0] + i;
            return sum; }}"""
        for number, head in enumerate(COUNTS)
    )
    runs = [Run(f"count{number}") for number in range(len(COUNTS))]
    result = executor.load(cfront.compile(source, flags=[f"-mcpu={cpu}"]).object, runs=runs)
    sums = [sum(i * 3**n for n, i in enumerate(reversed(each))) % 2**32 for each in COUNTS.values()]
    assert [run.value for run in result.runs] == sums


def test_a_variable_may_hold_the_test_that_ends_a_loop(executor):
    body = """unsigned sum = 0, i = 0;
        _Bool more;
        _Pragma("nounroll") do { more = i < 50; sum += cells[0] + i++; } while (more);
        return sum;"""
    result = executor.load(build(body, "-g", "--full-debug-info").object, runs=[Run("run")])
    assert result.runs[0].value == sum(range(51))


@pytest.mark.parametrize(
    "body",
    [
        f"{LOOP} (int i = 0; i < 64; i++) if (cells[i] == first) return 1; return 0;",
        f"{LOOP} (int i = 0; i < 64; i++) if (random32()) cells[i] = 7; return 0;",
        f"""struct row *row = lookup(&rows, &key);
        if (row) {LOOP} (int i = 0; i < 64; i++) if (row->cells[i] == first) return 1;
        return 0;""",
    ],
    ids=["search", "invariant", "map"],
)
def test_the_rules_leave_a_counted_loop_to_llvm(body):
    assert build(body).object == build(body, "-fno-verifier-rules").object


TESTED_INSIDE = {
    "index": f"""{LOOP} (unsigned long i = first, n = 0; n < 20; n++, i++)
        if (i < 64) last += cells[i];""",
    "pointer": f"""struct row *row = lookup(&rows, &key);
        {LOOP} (int i = 0; i < 20; i++) {{
            if (random32() == 1 && row) last += row->cells[i];
            first += i;
        }}""",
}


@pytest.mark.parametrize("name", TESTED_INSIDE)
def test_nothing_is_stepped_ahead_of_its_test(runner, name):
    body = TESTED_INSIDE[name] + "return last;"
    assert runner.run(build(body).object, "run") == 0
    assert not runner.load(build(body, "-fno-verifier-rules").object).loaded


@pytest.mark.parametrize("which", ["runner", "old_runner"])
@pytest.mark.parametrize("cpu", ["v1", "v3"])
def test_a_loop_with_two_limits_takes_no_more_steps_than_without_the_rules(request, which, cpu):
    body = f"""unsigned char count = cells[0];
        long most = count < 128 ? count : 128;
        if (most) {LOOP} (int i = 0; i < 128; i++) {{
            if (i >= most) break;
            if (random32() == 7) return 1;
        }}
        return 0;"""
    guest, steps = request.getfixturevalue(which).guest, []
    for flags in ([], ["-fno-verifier-rules"]):
        with guest.load(build(body, f"-mcpu={cpu}", *flags)) as loaded:
            steps.append(loaded.programs["run"].steps)
    assert steps[0] <= 1.2 * steps[1]
