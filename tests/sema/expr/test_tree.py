"""The text of expressions, and code that is long but flat."""

import pytest
from support.variables import initializers

from cfront.ast.evaluate import evaluate
from cfront.ast.expression_text import expression_text
from cfront.ast.side_effects import has_side_effects

PRELUDE = """
struct s { int a; union { int b[2]; }; struct s *next; } *p;
int i, f(int, int), pure(void) __attribute__((pure));
volatile int port;
const int one = 1;
"""


def value_of(declaration):
    """The initialiser of the local variable `result`."""
    function = f"long g(unsigned u) {{ {declaration}; return u + sizeof result; }}"
    return initializers(PRELUDE + function, "-Wsign-compare")["result"]


@pytest.mark.parametrize(
    "text",
    [
        "p->next->b[i + 1]",
        "(*p).a",
        "1[p->b]",
        "- -i + ~p->a++",
        "((const struct s *)p)->a ?: f(i, 'x')",
        "sizeof(struct s) + sizeof i",
        "__builtin_offsetof(struct s, b[1]) + __builtin_bswap32(0x10u)",
        "(i <<= 2, i ? 1 : 2)",
    ],
)
def test_text_is_as_written(text):
    assert expression_text(value_of(f"long result = {text}")) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("i + p->a", False),
        ("sizeof(i++)", False),
        ("pure()", False),
        ("({ int t = i; t; })", False),
        ("port", True),
        ("p->b[i++]", True),
        ("f(1, 2)", True),
        ("__sync_fetch_and_add(&i, 1)", True),
        ("({ i = 1; 2; })", True),
    ],
)
def test_side_effects(text, expected):
    assert has_side_effects(value_of(f"long result = {text}")) is expected


def test_a_long_sum_of_constants_folds():
    assert evaluate(value_of("static long result = " + " + ".join(["one"] * 5000))) == 5000


def test_a_long_sum_is_checked_and_printed():
    text = " + ".join(["u"] * 5000) + " < u"
    value = value_of(f"long result = {text}")
    assert evaluate(value) is None
    assert not has_side_effects(value)
    assert expression_text(value) == text


def test_a_constant_that_is_its_own_initializer_does_not_fold():
    assert evaluate(value_of("const int result = result + result")) is None


def test_a_long_list_gives_its_array_a_size():
    value = value_of("static int result[] = {" + ", ".join(map(str, range(100_000))) + "}")
    assert value.type.count == 100_000
    assert value.elements[99_999].value == 99_999


def test_a_long_chain_of_constants_folds():
    links = "".join(f"const int c{n + 1} = c{n} + 1;" for n in range(1000))
    assert evaluate(initializers("const int c0 = 0;" + links)["c1000"]) == 1000
