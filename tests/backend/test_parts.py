"""A module that is compiled in parts gives the object that it would give whole."""

import os
import subprocess
import sys

import pytest
from object_facts import ObjectFacts
from support.backend import line_records
from support.tools import ROOT, needs, output_of

import cfront
from cfront.backend import parts, static_uses
from cfront.backend.writer import join
from cfront.elf.file import ElfFile

PROGRAMS = 8
SHARED = r"""
#define SEC(name) __attribute__((section(name), used))
#define NOINLINE __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))
#define TEN(x) x x x x x x x x x x
char LICENSE[] SEC("license") = "GPL";
static long (*format)(char *, unsigned, const char *, void *, unsigned) = (void *)165;
static long (*const loop)(unsigned, void *, void *, long) = (void *)181;
struct __sk_buff { unsigned len; } __attribute__((preserve_access_index));

unsigned visible = 5;
const int known = 11;
const volatile int setting = 2;
static unsigned calls;
static unsigned flag;
static unsigned table[4] = {3, 1, 4, 1};
static const char text[] = "abcdefgh";
static volatile unsigned noise;
static unsigned unused SEC(".data.kept") = 9;

INLINE void padding(void) { TEN(TEN(noise += 0;)) }
static NOINLINE unsigned scaled(unsigned x, unsigned by) { calls++; return x * by + setting; }
static unsigned mixed(unsigned x) { TEN(TEN(x += noise;)) return x ^ 1; }
static unsigned pick(unsigned x) { return table[x & 3] + text[x & 7]; }
static long step(unsigned index, unsigned *sum) { *sum += index; return 0; }
__attribute__((weak)) int fallback(int x) { return x + 1; }
NOINLINE int global(int x) { return x + known; }
int tiny(int x) { return x + 2; }
INLINE unsigned printed(void) {
    static const char pattern[] = "four";
    char out[8];
    return format(out, sizeof out, pattern, 0, 0);
}
INLINE unsigned bounded(unsigned long x) {
    asm volatile("if %0 < 1000 goto +1; %0 = 0" : "+r"(x));
    return x;
}
"""
PROGRAM = """
SEC("tc") int run{n}(struct __sk_buff *context) {{
    unsigned sum = context->len * 0 + ({n} ? flag : (flag = visible - 4));
    padding();
    loop(4, step, &sum, 0);
    sum += scaled(visible, {n} % 2 + 1) + pick(noise + {n}) + printed() + bounded({n});
    return sum + fallback({n}) + global(1) + tiny(known) + mixed(2) + calls + !!context->len;
}}
"""
SOURCE = SHARED + "".join(PROGRAM.format(n=n) for n in range(PROGRAMS))
WHOLE = ["-mllvm", "-unroll-verify-domtree=false"]  # with any option for LLVM there is one part


@pytest.fixture
def joins(monkeypatch):
    """The number of parts of each object that has been joined."""
    counts = []

    def counting(files, *arguments, original=join.join):
        joined = original(files, *arguments)
        counts.append(len(files))
        return joined

    monkeypatch.setattr(join, "join", counting)
    return counts


def split_of(source):
    return parts.split(cfront.compile(source)._compilation.generate(True).module)


@pytest.mark.parametrize("target", ["bpfel", "bpfeb"])
def test_symbols_data_btf_and_relocations_are_those_of_the_whole(joins, target):
    source = SOURCE + "__attribute__((used, retain)) static int retained(void) { return calls; }"
    joined = cfront.compile(source, target=target).object
    whole = cfront.compile(source, target=target, flags=WHOLE).object
    assert joins == [2]
    ours, theirs = ObjectFacts(joined), ObjectFacts(whole)
    for topic in ("symbols", "values", "types", "relocations"):
        assert getattr(ours, topic) == getattr(theirs, topic)
    # A function with callers in several parts does not learn its constant arguments.
    assert theirs.instructions <= ours.instructions <= theirs.instructions * 1.01
    assert {each.text for each in line_records(joined)} >= {
        each.text for each in line_records(whole)
    }


def test_programs_keep_their_order_in_a_section(joins):
    """A loader that is given only a section takes its first program."""
    symbols = ElfFile(cfront.compile(SOURCE).object).symbols
    assert joins == [2]
    programs = sorted((each.value, each.name) for each in symbols if each.name.startswith("run"))
    assert [name for _, name in programs] == [f"run{n}" for n in range(PROGRAMS)]


@needs("bpftool", "llvm-strip-22")
def test_programs_share_their_variables_and_subprograms(runner, joins, tmp_path):
    (tmp_path / "a.o").write_bytes(data := cfront.compile(SOURCE).object)
    assert joins == [2]
    output_of("llvm-strip-22", "-g", "a.o", cwd=tmp_path)
    output_of("bpftool", "gen", "object", "linked.o", "a.o", cwd=tmp_path)
    assert b"*run7;" in output_of("bpftool", "gen", "skeleton", "linked.o", cwd=tmp_path)
    expected = [
        1 + 6 + (5 * (n % 2 + 1) + 2) + [3, 1, 4, 1][n % 4] + ord("a") + n + 5 + n
        + (n + 1) + 12 + 13 + 3 + (n + 1) + 1
        for n in range(PROGRAMS)
    ]  # fmt: skip
    for each in (data, (tmp_path / "linked.o").read_bytes()):
        with runner.guest.load(each) as loaded:
            programs = [loaded.programs[f"run{n}"] for n in range(PROGRAMS)]
            assert [program.run(bytes(64)).value for program in programs] == expected


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs sched_setaffinity")
def test_bytes_do_not_depend_on_the_processors():
    script = (
        "import os, sys, cfront; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
        "sys.stdout.buffer.write(cfront.compile(sys.stdin.read()).object)"
    )
    alone = subprocess.run(
        [sys.executable, "-c", script], input=SOURCE.encode(), capture_output=True, cwd=ROOT
    )
    settings = {"flags": [f"-fdebug-compilation-dir={ROOT}"]}
    assert alone.stdout == cfront.compile(SOURCE, **settings).object


def test_only_functions_whose_callers_are_in_several_parts_are_held_apart():
    for part in split_of(SOURCE).parts:
        assert {name for name, linkage in part.linkages.items() if linkage == "internal"} == {
            "scaled", "mixed", "pick", "step",
        }  # fmt: skip


def two_programs(declarations, first, second, padding=8):
    work = "padding();" * padding
    return SHARED[: SHARED.index("static NOINLINE")] + declarations + "".join(
        f'SEC("tc") int {name}(void *context) {{ {work} return {value}; }}'
        for name, value in (("first", first), ("second", second))
    )  # fmt: skip


OPERATIONS = """static int next(int x) { return x + 1; }
static struct operations { int step; int (*run)(int); } all[2] = {{1, next}, {2, next}};
INLINE int apply(struct operations *each) { return each->run(visible); }"""


@pytest.mark.parametrize(
    ("stored", "initial", "is_change"),
    [("i8 1", "0", True), ("i8 1", "zeroinitializer", True), ("i8 -1", "255", False)],
)
def test_a_new_number_changes_a_static(stored, initial, is_change):
    ir = f"\ndefine void @f() {{\n  store {stored}, ptr @flag, align 1\n  ret void\n}}\n"
    assert static_uses.changes(ir, (("@flag", initial),)) == {"@flag": is_change}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("apply(all)", "apply(all + 1)"),
        ("hook(visible)", "!(hook = next)"),
        ("flag ? missing() : 6", "flag = 0"),
    ],
)
def test_a_static_whose_value_llvm_can_tell_is_still_a_constant(executor, first, second):
    declarations = OPERATIONS + "static int (*hook)(int); int missing(void);"
    source = two_programs(declarations, first, second)
    assert split_of(source) is not None
    data = cfront.compile(source).object
    assert executor.run(data, "first") == 6
    assert data == cfront.compile(source, flags=WHOLE).object


@pytest.mark.parametrize(
    ("change", "count"),
    [
        ("counts[visible & 1]++", 2),
        ("__sync_fetch_and_add(counts + 1, 1)", 2),
        ("format((char *)counts, 8, text, 0, 0)", 2),
        ("!__builtin_memcpy(counts, context, sizeof counts)", 2),
        ("!__builtin_memcpy(context, counts, sizeof counts)", 0),
        ("at(counts)", 0),
    ],
)
def test_parts_share_a_static_only_if_one_changes_it(joins, change, count):
    declarations = "static int counts[9]; static NOINLINE int at(int *p) { return p[visible]; }"
    assert cfront.compile(two_programs(declarations, change, "counts[noise & 1]")).object
    assert sum(joins) == count


def test_a_middling_module_is_split_only_if_its_parts_share_nothing_that_llvm_could_change():
    assert split_of(two_programs("", "visible++", "visible", padding=3)) is not None
    assert split_of(two_programs("", "calls++", "calls", padding=3)) is None


@pytest.mark.parametrize(
    "addition",
    [
        'asm(".set limit, 4");',
        'int other(int) __attribute__((alias("tiny")));',
        'void counted(void) { asm(".set count, 1"); }',
    ],
)
def test_what_ties_functions_together_unseen_keeps_the_module_whole(addition):
    assert split_of(SOURCE + addition) is None


def test_a_small_module_is_whole():
    assert split_of("int f(void) { return 1; } int g(void) { return 2; }") is None


def test_a_remedy_is_applied_to_the_part_that_needs_it(joins):
    clear = "void clear(char *s, unsigned n) { for (unsigned i = 0; i < n; i++) s[i] = 0; }"
    data = cfront.compile(SOURCE + clear).object
    assert joins == [2]
    assert [symbol.name for symbol in ElfFile(data).symbols if not symbol.defined] == [""]


def test_what_compiles_only_with_every_caller_in_sight_is_compiled_whole(joins):
    helper = "static NOINLINE void wipe(char *p, int n) { __builtin_memset(p, 0, n); }\n"
    source = SOURCE.replace("    padding();", "    padding(); wipe((char *)&sum, 4);")
    assert cfront.compile(
        source.replace("INLINE void padding", helper + "INLINE void padding")
    ).object
    assert joins == []


def test_an_error_in_a_part_is_at_its_line():
    with pytest.raises(cfront.CompileError) as raised:
        _ = cfront.compile(SOURCE + "double half(double x) { return x / 3; }").object
    (error,) = [each for each in raised.value.diagnostics if each.is_error]
    assert "floating-point" in error.message
    assert error.location.line == SOURCE.count("\n") + 1


def test_a_clone_of_a_function_has_one_name():
    """Each part numbers its own clones, and the kernel refuses two functions at one place."""
    declarations = """
    #define APPLY(name) static NOINLINE int name(int (*f)(int), int x) { \\
        TEN(TEN(noise = x; noise = 1; noise = 2; noise = 3; noise = 4; x = f(x);)) return x; }
    APPLY(own) APPLY(common)
    static int add(int x) { return x + visible; }
    static int times(int x) { return x * visible; }
    static NOINLINE int both(int x) { return common(add, x) + common(times, x); }"""
    first, second = "own(add, noise) + own(times, noise) + both(noise)", "both(visible)"
    source = two_programs(declarations, first, second, padding=20)
    assert split_of(source) is not None
    symbols = ElfFile(cfront.compile(source).object).symbols
    places = [each.value for each in symbols if ".specialized." in each.name]
    assert len(places) == len(set(places)) == 4
