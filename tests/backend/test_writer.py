"""The object that cfront writes: its DWARF, its sections, and variables that LLVM has reshaped."""

import pytest
from object_facts import ObjectFacts
from support.backend import line_records
from support.tools import needs, output_of

import cfront
from cfront.elf.file import ElfFile

SOURCE = """\
#define TAG(text) __attribute__((btf_decl_tag(text)))
enum state { OFF = -1, ON = 300 };
struct event { int pid TAG("key"); unsigned flag : 3; enum state state; char name[2][8]; };
struct event last;
static int total = 1;
const int limits[2] = {1, 2};
static __attribute__((noinline)) int add(int amount)
{
    return total += amount;
}
__attribute__((section("tc"))) int run(struct event *event)
{
    last = *event;
    return add(event->pid) + limits[last.flag & 1];
}
"""
RESHAPED = """
static struct { int a; long b; } pair;
static int numbers[3] = {1, 2, 3};
static struct { int only; } single;
static long once;
__attribute__((section("tc"))) int run(int *context) {
  pair.a += 3, pair.b += 4, numbers[1]++, single.only += 5;
  long before = once;
  once = 7;
  return pair.a + pair.b + numbers[1] + single.only + before;
}
"""


def section_names(data):
    return {section.name for section in ElfFile(data).sections}


def test_the_kernel_accepts_the_btf_of_split_and_shrunk_variables(runner):
    data = cfront.compile(RESHAPED).object
    assert {"pair.0", "pair.1", "single.0"} <= {symbol.name for symbol in ElfFile(data).symbols}
    assert "VAR once -> INT unsigned char" in ObjectFacts(data).types
    assert "Error loading .BTF" not in runner.load(data).log
    assert runner.run(data, "run") == 15


@needs("llvm-dwarfdump-22", "llvm-objdump-22", "llvm-objcopy-22")
@pytest.mark.parametrize("flags", [[], ["-g1"], ["--target=bpfeb"], ["--full-debug-info"]])
def test_dwarf_is_valid_and_gives_source_lines(tmp_path, flags):
    (tmp_path / "a.c").write_text(SOURCE)
    (tmp_path / "a.o").write_bytes(cfront.compile(tmp_path / "a.c", flags=flags).object)
    assert b"No errors" in output_of("llvm-dwarfdump-22", "--verify", "a.o", cwd=tmp_path)
    entries = output_of("llvm-dwarfdump-22", "a.o", cwd=tmp_path).decode()
    assert '("add")' in entries
    assert ('("event")' in entries and '("key")' in entries) == (flags != ["-g1"])
    output_of("llvm-objcopy-22", "-R", ".BTF", "-R", ".BTF.ext", "a.o", cwd=tmp_path)
    listing = output_of("llvm-objdump-22", "-S", "a.o", cwd=tmp_path).decode()
    subprogram, program = listing.split("<run>:")
    assert "total += amount" in subprogram and "last = *event" in program


VOID_TYPEDEFS = """typedef void V; typedef void W; V *p; const W *q; volatile void *r;
int exists(void) { return __builtin_preserve_type_info(*(V *)0, 0); }"""


@needs("llvm-mc-22", "llvm-dwarfdump-22")
@pytest.mark.parametrize("from_listing", [False, True])
def test_a_typedef_of_void_is_one_where_llvm_describes_it(tmp_path, from_listing):
    unit = cfront.compile(VOID_TYPEDEFS, full_debug_info=not from_listing)
    path = tmp_path / "a.o"
    if from_listing:
        (tmp_path / "a.s").write_text(unit.assembly)
        output_of("llvm-mc-22", "-triple=bpfel", "-filetype=obj", "a.s", "-o", path, cwd=tmp_path)
    else:
        path.write_bytes(unit.object)
    assert ObjectFacts(path.read_bytes()).types == ObjectFacts(unit.object).types
    assert b"No errors" in output_of("llvm-dwarfdump-22", "--verify", path)
    entry = output_of("llvm-dwarfdump-22", "--name=V", path)
    assert b"DW_TAG_typedef" in entry and b"DW_AT_type" not in entry


@pytest.mark.parametrize("flags", [["-gbtf"], ["-gbtf", "-g"], ["-g0", "-gbtf"]])
def test_gbtf_leaves_out_only_dwarf(flags):
    usual, lean = cfront.compile(SOURCE).object, cfront.compile(SOURCE, flags=flags).object
    assert not [name for name in section_names(lean) if "debug" in name]
    assert ObjectFacts(lean).types == ObjectFacts(usual).types
    assert line_records(lean) == line_records(usual)


def test_each_function_and_variable_can_have_a_section():
    usual = section_names(cfront.compile(SOURCE).object)
    functions = cfront.compile(SOURCE, flags=["-ffunction-sections"]).object
    assert section_names(functions) - usual == {".text.add", ".rel.text.add"}
    data = cfront.compile(SOURCE, flags=["-fdata-sections"]).object
    assert section_names(data) - usual == {".bss.last", ".data.total", ".rodata.limits"}
    assert "DATASEC .bss.last: VAR last size=28" in ObjectFacts(data).types


def test_a_may_goto_that_jumps_by_zero_can_be_a_jump_s_target(runner):
    source = """
    #define TURN asm goto("may_goto %l0" :::: out)
    int seen;
    __attribute__((section("tc"))) int run(int *p) {
        if (*p) { seen = 1; TURN; } else TURN;
    out:
        return 7;
    }"""
    assert runner.run(cfront.compile(source).object, "run") == 7


def test_a_naked_function_may_be_empty():
    data = cfront.compile("__attribute__((naked)) void nothing(int n) { ; }").object
    assert [each.size for each in ElfFile(data).symbols if each.name == "nothing"] == [0]
