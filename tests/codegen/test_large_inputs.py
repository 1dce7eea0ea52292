"""Long code is not deep, and zeros take no room."""

import pytest

import cfront

COUNT = 2000


def repeated(pattern, separator=" "):
    return separator.join(pattern.format(index) for index in range(COUNT))


@pytest.mark.parametrize(
    ("body", "instruction"),
    [
        (repeated("if (x == {0}) return {0};", " else "), "icmp eq"),
        ("return x + " + repeated("x", " + ") + ";", "add nsw"),
        ("return *(p + " + repeated("x", " + ") + ");", "getelementptr"),
        ("return " + repeated("x == {0}", " || ") + ";", "icmp eq"),
        ("return " + repeated("x == {0} ? *p :") + " 0;", "icmp eq"),
        ("return " + repeated("x++", ", ") + ";", "add nsw"),
        ("switch (x) { " + repeated("case {0}:") + " return 1; }", ", label %case"),
        (repeated("int v{0} = x; if (v{0}) return 1;"), "call void @llvm.lifetime.end"),
    ],
    ids=["else-if", "sum", "pointer", "or", "conditional", "comma", "cases", "scopes"],
)
def test_long_code(body, instruction):
    unit = cfront.compile(f"int f(int x, int *p) {{ {body} return 0; }}", flags=["-g0"])
    assert unit.ir.count(instruction) == COUNT


def test_huge_sparse_arrays():
    source = """
        char zeros[1 << 30] = { 0 }, text[1 << 30] = "a";
        struct { int a; long b[1 << 26]; } sparse = { .b = { [5] = 1, [1 << 25] = 2 } };
    """
    assert len(cfront.compile(source, flags=["-g0"]).ir) < 2000
