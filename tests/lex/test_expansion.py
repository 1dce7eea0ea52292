"""Macro expansion and conditions. clang confirms each expected value."""

import pytest
from support.preprocess import all_tokens, expand, preprocessor, printed
from support.tools import CLANG, needs_clang, output_of

STR = "#define S_(...) #__VA_ARGS__\n#define S(...) S_(__VA_ARGS__)\n"
CAT = "#define CAT_(a, b) a ## b\n#define CAT(a, b) CAT_(a, b)\n"

CASES = [
    ("#define A B\n#define B A\nA B", "A B"),
    ("#define F(x) x\nF F(F)(1) F\n(2)", "F F ( 1 ) 2"),
    ("#define F(x) x\nF\n#define G\n(2)", "F ( 2 )"),
    ("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"),
    ("#define I(x) x\n#define OPEN I(OPEN\nOPEN)", "OPEN"),
    ("#define F(a, b) b a\nF((1, 2), [3]) F(,)", "[ 3 ] ( 1 , 2 )"),
    ("#define F(a) [a]\nF(1\n#if 0\n2\n#else\n3\n#endif\n)", "[ 1 3 ]"),
    ("#define F() 1\n#define G (x) x\nF() F( ) G", "1 1 ( x ) x"),
    ("#define E\n#define D(m) m E\n#define X(a) a\n#define A() 1\nD(A)() X(D(A)())", "A ( ) 1"),
    ("#define int long\n#define F(if) if\nint F(2)", "long 2"),
    ("#define F(a,/*)*/b\\\n) a/**/b // c\nF(1,2)", "1 2"),
    ("#define FO\\\nO(x) x\n#def\\\nine B\\\n(y) y\nFOO(1) B(2)", "1 2"),
    ("%:define F(a) %:a a%:%:a\nF(x)", '"x" xx'),
    ("/* a\n*/ # /**/ define X 1\nX /*\n*/ # y", "1 # y"),
    # Pasting
    (CAT + "CAT(,) CAT(a,) CAT(,b) CAT(1,2) CAT(<,<=) CAT(L,'a')", "a b 12 <<= L'a'"),
    (CAT + "#define A 1\n#define AA 2\nCAT_(A,A) CAT(A,A) CAT_(x A,A y)", "2 11 x 2 y"),
    ("#define T(a,b,c) x a##b##c\nT(,,) T(1,,3) T(,2,) T(,,3)", "x x 13 x 2 x 3"),
    ("#define H # ## #\n#define L(x) L ## #x\nL(a) H", 'L"a" ##'),
    # Stringizing
    (STR + 'S( a  +\n b/**/c ) S() S(\'"\' "\\n")', '"a + b c" "" "\'\\"\' \\"\\\\n\\""'),
    (STR + "#define E\n#define P(x) [ x]\nS(a E+b) S(P()) S(P( 1))", '"a +b" "[ ]" "[ 1]"'),
    (STR + "#define F(x) x+x\nS(-F( 1 )) S_(F(1))", '"-1+1" "F(1)"'),
    # Variable arguments
    ("#define F(a, r...) g(a, ##r)\nF(1) F(1,) F(1,2,3)", "g ( 1 ) g ( 1 , ) g ( 1 , 2 , 3 )"),
    ("#define F(...) g(0, ## __VA_ARGS__)\nF() F(1)", "g ( 0 ) g ( 0 , 1 )"),
    ("#define E\n#define F(...) [__VA_OPT__(a,)]\nF() F(E) F(1)", "[ ] [ ] [ a , ]"),
    ("#define F(x, ...) a ## __VA_OPT__(x b) ## c\nF(1) F(1,2)", "ac a1 bc"),
    ("#define F(x, ...) #__VA_OPT__(x##x y)\nF(1) F(1,2)", '"" "11 y"'),
    # Built-in macros
    ("#define L(x) __LINE__ x\nL(\n__LINE__\n) __LINE__", "4 3 4"),
    ("#define TWICE(x) x x\nTWICE(__COUNTER__) __COUNTER__", "0 0 1"),
    ('#line 50 "a\\\\b.c"\n__LINE__ __FILE__\n# 7 "x/y.h"\n__FILE_NAME__', '50 "a\\\\b.c" "y.h"'),
    ('#define X 1\n_Pragma("push_macro(\\"X\\")")\n#undef X\nX\n#pragma pop_macro("X")\nX', "X 1"),
    # Groups that are skipped
    ("#if 0\n/*\n#endif\n*/\n#if 1/0\n#junk\n#endif\n#elifdef X\na\n#elifndef X\nb\n#endif", "b"),
    ("#if 1\na\n#elif 1/0\n#else\nb\n#endif", "a"),
    ('#if 0\n"/*"\nx \\\n#endif\n#else\na\n#endif', "a"),
]

CONDITIONS = [
    "-1 < 0 && -1 > 0u && (0 ? 0u : -1) > 0",
    "-7 / 2 == -3 && -7 % 2 == -1 && -1 >> 70 == -1",
    "0xffffffffffffffff == -1 && 0xffffffffffffffff > 0 && ~0u >> 63 == 1",
    "1 + 2 * 3 == 7 && (1 | 2 ^ 3 & 4) == 3 && (1 ? 2 : 0 ? 3 : 4) == 2",
    "(1 || 1 / 0) && !(0 && 1 % 0) && (1 ? 1 : 1 / 0)",
    "'a' == 97 && '\\377' < 0 && L'\\x1234' == 0x1234 && 0b11 == 03",
    "defined __bpf__ && defined(__has_include) && !defined(nothing) && !nothing && !true",
    '__has_include(<stddef.h>) && !__has_include("no/such.h")',
    "__has_attribute(packed) && __has_builtin(__builtin_expect) && !__has_builtin(nothing)",
    "__has_c_attribute(clang::btf_decl_tag) && !__has_attribute(nothing)",
    "__has_feature(c_atomic) && __has_extension(__c_static_assert__) && !__has_feature(cxx_rtti)",
    '__has_warning("-Wunused-value") && !__has_warning("-Wnothing")',
    "__is_identifier(x) && !__is_identifier(typeof)",
]
CASES += [(f"#if {condition}\nyes\n#endif", "yes") for condition in CONDITIONS]


@pytest.mark.parametrize(("source", "expected"), CASES)
def test_expansion(source, expected):
    assert expand(source) == expected


@pytest.mark.parametrize(("source", "expected"), CASES)
def test_printed_text_reads_back_as_the_same_tokens(source, expected):
    pp = preprocessor("")
    tokens = pp.lexer.tokenize(printed(source), 0)
    assert " ".join(token.text for token in tokens) == expected


@needs_clang
def test_clang_gives_the_expected_values():
    lexer = preprocessor("").lexer
    for source, expected in CASES:
        text = output_of(CLANG, "-target", "bpf", "-E", "-P", "-", stdin=source.encode()).decode()
        assert " ".join(token.text for token in lexer.tokenize(text, 0)) == expected, source


def test_strict_c_keeps_the_comma_before_a_lone_empty_argument():
    assert expand("#define F(...) 0, ## __VA_ARGS__\nF()", "-std=c99") == "0 ,"


def test_command_line_macros_apply_in_order():
    flags = ["-DA", "-DB=2", "-UA", "-DF(x)=x+B", "-DC=", "-DD=\\", "-DE=1\n#error", "-U__bpf__"]
    assert expand("A F(1) C E __bpf__", *flags) == "A 1 + 2 1 __bpf__"


def test_source_date_epoch_fixes_the_time(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "90061")
    assert expand("__DATE__ __TIME__") == '"Jan  2 1970" "01:01:01"'


def test_a_directive_waits_until_the_text_before_it_is_read():
    pp = preprocessor("a b\n#define X\nc")
    assert [token.text for token in pp.read()] == ["a", "b"]
    assert "X" not in pp.macros
    assert [token.text for token in pp.read()] == ["c"]
    assert pp.read()[0].kind == pp.read()[0].kind == "end of file"


def test_pragmas_reach_the_parser_expanded_once():
    source = (
        '#define N N + 1\n#define U _Pragma("unroll N")\nU\n#pragma GCC visibility N\n#pragma x'
    )
    assert expand(source).split() == "#pragma unroll N + 1 #pragma GCC visibility N".split()


def test_a_pragma_inside_an_argument_goes_where_the_argument_goes():
    source = "#define F(x) a x\nF(\n#pragma unroll\nb)"
    kinds = [token.kind for token in all_tokens(preprocessor(source))]
    assert kinds == ["identifier", "pragma", "identifier", "pragma end", "identifier"]


def test_locations_name_the_use_and_the_spelling():
    pp = preprocessor("#define F(x) x + 1\n  F(a)")
    argument, plus, _ = (token.loc for token in all_tokens(pp))
    assert str(pp.sources.position(argument)) == "main.c:2:5"
    assert str(pp.sources.position(plus)) == "main.c:2:3"
    assert str(pp.sources.spelling_position(plus)) == "main.c:1:16"


def test_line_markers_name_every_header_and_keep_lines():
    headers = {"a.h": "#define A 1\n", "b.h": "b\n"}
    source = '#include "a.h"\n#include "b.h"\n\n  x-A\n#pragma odd A\n' + "\n" * 20 + "y"
    assert printed(source, headers=headers, line_markers=True).splitlines() == [
        *('# 1 "main.c"', '# 1 "a.h" 1', '# 2 "main.c" 2', '# 1 "b.h" 1', "b", '# 3 "main.c" 2'),
        *("", "  x-1", "#pragma odd A", '# 26 "main.c"', "y"),
    ]


def test_printed_tokens_do_not_run_together():
    assert printed("#define I(x) x\nI(+)+ I(a)b I(1). I(/)/ I(f)(x)") == "+ + a b 1 . / / f(x)\n"
