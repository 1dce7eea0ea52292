"""Whether a missing member is reached. The guest's verifier confirms each expected verdict."""

import pytest
from support.tools import cfront_object, clang_object, needs_clang

from cfront.tools.check import check

PRELUDE = """
struct s { int kept, gone; } __attribute__((preserve_access_index));
struct absent { int x; } __attribute__((preserve_access_index));
enum e { KEPT, GONE };
struct s memory;
volatile int input;
#define BAD (memory.gone)
#define HAS(member) __builtin_preserve_field_info(memory.member, 2)
#define NOINLINE __attribute__((noinline))
#define WEAK_KSYM __attribute__((section(".ksyms"), weak))
#define PROGRAM __attribute__((section("tc"))) int program(void *context)
static long (*const probe_read_kernel)(void *, int, const void *) = (void *)113;
static long (*const loop)(int, void *, void *, long) = (void *)181;
static void *(*const this_cpu_ptr)(const void *) = (void *)154;
char terms[] __attribute__((section("license"))) = "GPL";
"""
TARGET = "struct s { long pad; int kept; } s; enum e { KEPT = 3 } e;"

GUARDED = {
    "field": "PROGRAM { return HAS(gone) ? BAD : 0; }",
    "other field": "PROGRAM { return HAS(kept) ? 0 : BAD; }",
    "type": "PROGRAM { return __builtin_preserve_type_info(*(struct absent *)0, 0) ? BAD : 0; }",
    "match": "PROGRAM { return __builtin_preserve_type_info(memory, 2) ? BAD : 0; }",
    "size": "PROGRAM { return __builtin_preserve_type_info(memory, 1) < 16 ? BAD : 0; }",
    "offset": "PROGRAM { return __builtin_preserve_field_info(memory.kept, 0) != 8 ? BAD : 0; }",
    "enumerator": "PROGRAM { return __builtin_preserve_enum_value(*(enum e *)GONE, 0) ? BAD : 0; }",
    "conjunction": "PROGRAM { int go = (input > 3) & HAS(gone); input = 1; return go ? BAD : 0; }",
    "disjunction": "PROGRAM { int stop = (input > 3) | HAS(kept); return stop ? 0 : BAD; }",
    "loop bound": "PROGRAM { for (int i = 0; i < HAS(gone) * 4; i++) input += BAD; return 0; }",
    "inlined": "static int has(void) { return HAS(gone); } PROGRAM { return has() ? BAD : 0; }",
    "result": """static NOINLINE int has(void) { return HAS(gone); }
        PROGRAM { return has() ? BAD : 0; }""",
    "argument": """static NOINLINE int get(int has) { return has ? BAD : 1; }
        PROGRAM { return get(HAS(gone)) + get(!HAS(kept)); }""",
    "caller": """static NOINLINE int get(void) { return BAD; }
        PROGRAM { return HAS(gone) ? get() : 0; }""",
    "global callee": """NOINLINE int get(void) { return BAD; }
        PROGRAM { return HAS(gone) ? get() : 0; }""",
    "never called": "NOINLINE int get(void) { return BAD; } PROGRAM { return 0; }",
    "spill": """PROGRAM { volatile long has = HAS(gone); char text[8];
        probe_read_kernel(text, 8, 0); return has ? BAD : text[0]; }""",
    "out parameter": """static NOINLINE void ask(long *has) { *has = HAS(gone); }
        PROGRAM { long has = input; ask(&has); return has ? BAD : 0; }""",
    "callback": """static int step(int i, long *has) { return *has ? BAD : 0; }
        PROGRAM { long has = HAS(gone); return loop(2, step, &has, 0); }""",
    "paths apart": """PROGRAM { volatile long a, b;
        if (input) a = 1, b = HAS(gone); else a = 0, b = 1;
        return a && b ? BAD : 0; }""",
    "copy of the condition": """PROGRAM { volatile long wanted = input;
        if (wanted && !HAS(gone)) return 1; return wanted ? BAD : 0; }""",
    "known bit": """PROGRAM { unsigned stop = input | HAS(kept); asm("" : "+r"(stop));
        return stop & 1 ? 0 : BAD; }""",
    "switch": """PROGRAM { switch (__builtin_preserve_field_info(memory.kept, 0)) {
        case 0: return BAD; case 4: return input; case 8: return 7; } return BAD + 1; }""",
}
REACHED = {
    "plain": "PROGRAM { return BAD; }",
    "store": "PROGRAM { BAD = 1; return 0; }",
    "inverted": "PROGRAM { return HAS(gone) ? 0 : BAD; }",
    "wrong guard": "PROGRAM { return HAS(kept) ? BAD : 0; }",
    "after the guard": "PROGRAM { if (HAS(gone)) input = 1; return BAD; }",
    "either": "PROGRAM { return HAS(gone) || input ? BAD : 0; }",
    "through a global": "PROGRAM { input = HAS(gone); return input ? BAD : 0; }",
    "second caller": """static NOINLINE int get(int has) { return has ? BAD : 1; }
        PROGRAM { return get(HAS(gone)) + get(input); }""",
    "global argument": """NOINLINE int get(int has) { return has ? BAD : 1; }
        PROGRAM { return get(HAS(gone)); }""",
    "global result": """NOINLINE int has(void) { return HAS(gone); }
        PROGRAM { return has() ? BAD : 0; }""",
    "overwritten by a helper": """PROGRAM { long has = HAS(gone);
        probe_read_kernel(&has, 8, 0); return has ? BAD : 0; }""",
    "overwritten by index": """PROGRAM { volatile long has[2] = {HAS(gone), 0};
        has[input & 1] = 1; return has[0] ? BAD : 0; }""",
    "shares a stack word": """PROGRAM {
        volatile struct { int has, other; } __attribute__((aligned(8))) w;
        asm("" : : "r"(&w)); w.has = HAS(kept); w.other = input;
        return w.has ? 0 : BAD; }""",
    "stale copy": """PROGRAM { volatile long wanted = input; long before = wanted; wanted = input;
        if (before) return 1; return wanted ? BAD : 0; }""",
    "set by a callback": """static int step(int i, long *has) { *has = 1; return 0; }
        PROGRAM { long has = HAS(gone); loop(2, step, &has, 0); return has ? BAD : 0; }""",
    "in a callback": """static int step(int i, void *unused) { return !BAD; }
        PROGRAM { return loop(2, step, 0, 0); }""",
    "late in a loop": """PROGRAM { for (volatile long i = HAS(gone); i < 50; i++)
        if (i == 40) input = BAD; return 0; }""",
    "enumerator": "PROGRAM { return __builtin_preserve_enum_value(*(enum e *)GONE, 1); }",
}
KSYMS = {
    "extern void no_such(void) WEAK_KSYM; PROGRAM { if (no_such) no_such(); return 0; }": True,
    "extern void no_such(void) WEAK_KSYM; PROGRAM { no_such(); return 0; }": False,
    """extern void no_such(void) WEAK_KSYM; extern void bpf_rcu_read_lock(void) WEAK_KSYM;
       PROGRAM { if (!bpf_rcu_read_lock) no_such(); return 0; }""": True,
    "extern int no_such WEAK_KSYM; PROGRAM { return &no_such ? no_such : 0; }": True,
    "extern int no_such WEAK_KSYM; PROGRAM { return (long)&no_such; }": True,
    "extern int no_such WEAK_KSYM; PROGRAM { return no_such; }": False,
    "extern int no_such WEAK_KSYM; PROGRAM { return !this_cpu_ptr(&no_such); }": False,
    "extern struct s bpf_prog_active WEAK_KSYM; PROGRAM { return !&bpf_prog_active; }": False,
    """extern void no_such(void) __attribute__((section(".ksyms")));
       PROGRAM { if (HAS(gone)) no_such(); return 0; }""": False,
}


def every_case():
    """One file holds them all, each under its own names, and its program called `program_N`."""
    source = PRELUDE
    for number, code in enumerate([*GUARDED.values(), *REACHED.values()]):
        names = ("program", "get", "ask", "step", "has")
        source += "".join(f"#define {name} {name}_{number}\n" for name in names) + f"{code}\n"
    return source


def failing_cases(report):
    names = [*(f"guarded: {name}" for name in GUARDED), *REACHED]
    assert {problem.severity for problem in report.problems} == {"error"}
    return {names[int(problem.program.removeprefix("program_"))] for problem in report.problems}


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    path = tmp_path_factory.mktemp("target") / "target.o"
    path.write_bytes(cfront_object(TARGET))
    return path


@pytest.mark.parametrize("flags", ["", "-mcpu=v1", "-mcpu=v4 -target bpfeb"])
@pytest.mark.parametrize(
    "build", [cfront_object, pytest.param(clang_object, marks=needs_clang)], ids=["cfront", "clang"]
)
def test_verdicts(build, flags, target):
    assert failing_cases(check(build(every_case(), "-w", *flags.split()), target)) == set(REACHED)


@pytest.mark.parametrize(
    "build", [cfront_object, pytest.param(clang_object, marks=needs_clang)], ids=["cfront", "clang"]
)
def test_the_verifier_agrees(build, target, runner):
    program = build(every_case(), "-w")
    for number, name in enumerate([*GUARDED, *REACHED]):
        result = runner.load(program, btf=target.read_bytes(), only=f"program_{number}")
        assert result.loaded == (number < len(GUARDED)), f"{name}\n{result.log}"
        assert result.loaded or "failed to resolve CO-RE relocation" in result.log


@pytest.mark.parametrize("code", KSYMS)
def test_ksyms(code, tmp_path):
    symbols = "void bpf_rcu_read_lock(void) {} int bpf_prog_active;"
    (tmp_path / "kernel").write_bytes(cfront_object(TARGET + symbols))
    assert check(cfront_object(PRELUDE + code), tmp_path / "kernel").ok == KSYMS[code]


def test_the_kernel_agrees_on_ksyms(kernel_btf, runner):
    programs = {code: cfront_object(PRELUDE + code) for code in KSYMS}
    assert {code: check(each, kernel_btf).ok for code, each in programs.items()} == KSYMS
    assert {code: runner.load(each).loaded for code, each in programs.items()} == KSYMS


def severities(code, target):
    return [problem.severity for problem in check(cfront_object(PRELUDE + code), target).problems]


OPTION = "const volatile int option = %d; PROGRAM { return option ? BAD : 0; }"


def test_options_count_with_their_defaults(target):
    assert [severities(OPTION % default, target) for default in (0, 1)] == [["warning"], ["error"]]


def test_the_verifier_agrees_on_options(target, runner):
    programs = [cfront_object(PRELUDE + OPTION % default) for default in (0, 1)]
    assert [runner.load(each, btf=target.read_bytes()).loaded for each in programs] == [True, False]


def test_an_unknown_kconfig_value_gives_an_error_only_if_it_does_not_matter(target):
    declaration = 'extern _Bool CONFIG_X __attribute__((section(".kconfig")));'
    for expression, severity in (
        ("CONFIG_X ? BAD : 0", "warning"),
        ("CONFIG_X ? 0 : BAD", "warning"),
        ("(CONFIG_X ? input : 0) + BAD", "error"),
    ):
        code = f"{declaration} PROGRAM {{ return {expression}; }}"
        assert severities(code, target) == [severity]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("5.4.0-42-generic.btf", ["error"]),
        ("vmlinux-5.15.0", []),
        ("custom", ["warning"]),
        ("5.14.0-3-amd64.btf", ["warning"]),
        ("5.14.9.btf", []),
    ],
)
def test_the_kernel_version_comes_from_the_targets_name(name, expected, target, tmp_path):
    code = """extern int LINUX_KERNEL_VERSION __attribute__((section(".kconfig")));
        PROGRAM { return LINUX_KERNEL_VERSION < (5 << 16 | 14 << 8 | 9) ? BAD : 0; }"""
    (tmp_path / name).write_bytes(target.read_bytes())
    assert severities(code, tmp_path / name) == expected


def test_a_program_that_is_not_loaded_by_default_gives_a_warning(target):
    assert severities('__attribute__((section("?tc"))) int p(void) { return BAD; }', target) == [
        "warning"
    ]


def test_older_verifiers_check_global_functions_that_are_never_reached(tmp_path):
    old = tmp_path / "old.o"
    old.write_bytes(cfront_object(TARGET + "struct bpf_func_info_aux { short linkage; } aux;"))
    assert severities(GUARDED["global callee"], old) == ["error"]
