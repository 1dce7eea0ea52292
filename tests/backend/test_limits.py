"""What BPF cannot do is one located error in the program's terms, and the rest compiles."""

import pytest

import cfront
from cfront.elf.file import ElfFile

FILL = "static long (*const fill)(void *) = (void *)16;\n"
TWO_BUFFERS = f"""{FILL}int gather(void) {{
    char small[100];
    char large[500];
    return fill(small) + fill(large);
}}
"""


def object_of(source, *flags):
    return cfront.compile(source, flags=flags).object


def only_error(source, *flags):
    with pytest.raises(cfront.CompileError) as raised:
        object_of(source, *flags)
    (error,) = [each for each in raised.value.diagnostics if each.is_error]
    return error


def test_stack_limit_names_the_largest_variables():
    error = only_error(TWO_BUFFERS)
    assert str(error) == (
        "<string>:2:5: error: function 'gather' needs 600 bytes of stack, but the limit is 512; "
        "the largest variables: 'large' (500 bytes), 'small' (100 bytes)"
    )
    assert [str(note.location) for note in error.notes[:2]] == ["<string>:4:10", "<string>:3:10"]


def test_stack_limit_is_located_without_debug_information():
    error = only_error(TWO_BUFFERS, "-g0")
    assert error.location.line == 2
    assert "needs 600 bytes" in error.message


@pytest.mark.parametrize("size", [(1 << 31) - 1, (1 << 31) + 256, (1 << 32) - 256])
def test_a_frame_whose_size_would_wrap_is_refused(size):
    error = only_error(f"{FILL}int f(void) {{ char huge[{size}]; return fill(huge); }}")
    assert error.location.line == 2
    assert f"needs {size} bytes of stack" in error.message


def test_stack_limit_can_be_raised_and_can_be_reached():
    assert object_of(TWO_BUFFERS, "-mllvm", "-bpf-stack-size=600")
    assert "limit is 599" in only_error(TWO_BUFFERS, "-mllvm", "-bpf-stack-size=599").message


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("long f(int a, int b, int c, int d, int e, int g) { return g; }", "'f' has too many"),
        ("long g(); long f(void) { return g(1, 2, 3, 4, 5, 6); }", "call to 'g': BPF passes"),
        ("struct s { long a, b; } f(void) { return (struct s){1, 2}; }", "'f' returns a struct"),
        ("int f(int count, ...) { return count; }", "'f' is variadic"),
        ("double f(double a) { return a * 3; }", "no floating-point instructions"),
        ("void f(char *p, int n) { __builtin_memset(p, 0, n); }", "no 'memset' to call"),
        ("void g(char *); void f(int n) { char a[n]; g(a); }", "variable size"),
        ('__attribute__((section("xdp"))) int xdp(void) { return 0; }', "both a section and"),
        ('void f(int x) { asm("r1 = %0" :: "i"(x)); }', "constraint 'i'"),
        ('void f(void) { asm("goto 1f; .fill 40000, 8, 0; 1:"); }', "longer than 32767"),
        ('void f(int x) { if (x) asm(".fill 40000, 8, 0"); }', "longer than 32767"),
        ('void f(void) { asm goto("may_goto %l0" :::: a); asm(".zero 400000"); a:; }', "32767"),
        ('asm("r1 = r2 r3");', "invalid operand"),
    ],
)
def test_error_is_at_its_line(source, message):
    error = only_error("int before(void) { return 0; }\n" + source)
    assert message in error.message
    assert error.location.line == 2


def test_error_in_a_shared_template_is_at_the_use_that_has_it():
    source = """
#define SET(value) asm volatile("r1 = %0" :: "i"(value) : "r1")
void f(void) {
    SET(1L);
    SET(1L << 40);
}
"""
    assert only_error(source).location.line == 5


def test_location_follows_line_markers_and_prefix_maps():
    source = '#line 70 "/build/src/made.c"\ndouble f(double a) {\n  return a * 3;\n}'
    error = only_error(source, "-fdebug-prefix-map=/build=/elsewhere")
    assert (error.location.file, error.location.line) == ("/build/src/made.c", 71)


@pytest.mark.parametrize(
    "source",
    [
        "int f(char *s) { int n = 0; while (s[n]) n++; return n; }",
        "void f(char *s, unsigned n) { for (unsigned i = 0; i < n; i++) s[i] = 0; }",
        "void f(long *a, long *restrict b, int n) { while (n--) *a++ = *b++; }",
        "void f(char *s) { for (int i = 0; i < 200; i++) s[i] = s[i + 1]; }",
        "long f(long n) { long sum = 0; for (long i = 0; i < n; i++) sum += i * i; return sum; }",
        'int printf(const char *, ...); void f(void) { printf("text\\n"); }',
    ],
)
def test_no_symbol_that_the_source_lacks(source):
    undefined = {symbol.name for symbol in ElfFile(object_of(source)).symbols if not symbol.defined}
    assert undefined == ({"", "printf"} if "printf" in source else {""})


def test_a_long_sum_needs_no_stack():
    terms = " + ".join(f"p[{index}]" for index in range(500))
    assert object_of(f"int f(int *p) {{ return {terms}; }}", "-mllvm", "-bpf-stack-size=8")


def test_failed_unroll_is_a_warning():
    source = (
        FILL + "void f(int **p) {\n#pragma unroll\n while (fill(p) && *p) p = (int **)p[1];\n}\n"
    )
    assert "loop not unrolled" in only_error(source, "-Werror=pass-failed").message
    assert object_of(source, "-Werror", "-Wno-pass-failed")
