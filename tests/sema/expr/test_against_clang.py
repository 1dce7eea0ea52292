"""Constant expressions, initialisers and this folder's expected messages, judged by clang."""

import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from support.tools import CLANG, clang_object, needs_clang, output_of
from support.variables import initializers

from cfront.ast.evaluate import evaluate
from cfront.ast.expressions import Initializer, StringLiteral
from cfront.ast.layout import size_of
from cfront.ast.types import as_record
from cfront.elf.file import ElfFile

pytestmark = needs_clang
seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    phases=[Phase.generate],  # a failure names its variable, and shrinking a batch is slow
    suppress_health_check=list(HealthCheck),
)

TYPES = ["_Bool", "char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long"]
TYPES += ["unsigned long", "long long", "__int128", "unsigned __int128", "enum small"]
EDGES = [0, 1, 2, 7, 31, 32, 63, 127, 128, 255, 256, 32767, 65535]
EDGES += [2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**63 - 1]
OPERATORS = ["+", "-", "*", "&", "|", "^", "<", ">", "<=", ">=", "==", "!=", "&&", "||", "?:"]
BUILTINS = ["bswap16", "bswap32", "bswap64", "popcount", "popcountll", "parity", "ffs", "clrsbl"]
PRELUDE = "enum small { ONE = 1, BIG = 200 }; const short known = -300;\n"


def written(template, *parts):
    """Text with each `{}` filled from a list or a strategy."""
    choices = [st.sampled_from(part) if isinstance(part, list) else part for part in parts]
    return st.builds(template.format, *choices)


numbers = st.sampled_from(EDGES) | st.integers(0, 2**63 - 1)
SUFFIXES = ["", "u", "l", "ul", "ll"]
leaves = st.one_of(
    written("{}{}", numbers, SUFFIXES),
    written("{:#x}{}", numbers, SUFFIXES),
    written("{}", ["'a'", r"'\377'", "ONE", "BIG", "known", "(int)2.5"]),
)
# Each `@` stands for an operand.
operations = st.one_of(
    written("(@ {} @)", OPERATORS),
    written("(@ {} ((unsigned char)@ | 1))", ["/", "%"]),
    written("(@ {} (@ & 31))", ["<<", ">>"]),
    written("({}(@))", ["-", "~", "!", "+", "sizeof"]),
    written("(({})@)", TYPES),
    written("__builtin_{}(@)", BUILTINS),
    written("((long)(({})(int)@ / 3))", ["float", "double"]),
    st.just("(@ ? @ : @)"),
)


@st.composite
def expressions(draw, depth=3):
    if draw(st.integers(0, depth)) == 0:
        return draw(leaves)
    return re.sub("@", lambda _: draw(expressions(depth - 1)), draw(operations))


def clang_ir(source):
    command = [CLANG, "-target", "bpf", "-w", "-S", "-emit-llvm", "-o", "-", "-x", "c", "-"]
    return output_of(*command, stdin=source.encode()).decode()


@seeded
@given(st.lists(expressions(), min_size=20, max_size=20))
def test_constant_expressions_have_clangs_value_and_type(batch):
    source = PRELUDE
    for index, text in enumerate(batch):
        kinds = ", ".join(f"{name}: {number}" for number, name in enumerate(TYPES[:-1]))
        source += f"__int128 value{index} = {text};\n"
        source += f"__int128 type{index} = _Generic({text}, {kinds}, default: -1);\n"
    expected = re.findall(r"@((?:value|type)\d+) = .*? i128 (-?\d+)", clang_ir(source))
    assert len(expected) == 2 * len(batch)
    found = initializers(source, "-w")
    assert [(name, str(evaluate(found[name]))) for name, _ in expected] == expected


RECORDS = """
struct pair { char a, b; };
struct whole { char x; struct pair pairs[2]; struct { char p; union { char q, r; }; }; char s[3]; };
"""
PLACES = ["[0]", "[1]", "[2]", "[0 ... 1]", "[1 ... 2]"]
PARTS = [".x", ".pairs", ".pairs[1]", ".pairs[0].b", ".pairs[0 ... 1].a", ".p", ".r", ".s[1]"]
bytes_ = st.integers(1, 99)
whole_values = st.one_of(
    written("{}", bytes_),
    written("{}{} = {}", PLACES[:3], PARTS, bytes_),
    written("{}.x = {}", PLACES, bytes_),
    written("{} = {{ {} = {}, {} }}", PLACES, PARTS, bytes_, bytes_),
    written("{} = {{ {}, {{ {{ {} }}, {} }} }}", PLACES, bytes_, bytes_, bytes_),
    written('{}.s = "{}"', PLACES[:3], bytes_),
)


def flattened(value, type):
    """The bytes of an initialiser whose scalars are all characters."""
    data = bytearray(size_of(type))
    if isinstance(value, StringLiteral):
        data[: len(value.data)] = value.data
    elif not isinstance(value, Initializer):
        data[0] = evaluate(value)
    else:
        record = as_record(type)
        for index, element in value.elements.items():
            part = flattened(element, element.type)
            start = record.body.fields[index].bit_offset // 8 if record else index * len(part)
            data[start : start + len(part)] = part
    return bytes(data)


@seeded
@given(st.lists(st.lists(whole_values, min_size=1, max_size=6), min_size=8, max_size=8))
def test_designators_and_left_out_braces_fill_what_clang_fills(batch):
    source = RECORDS
    for index, items in enumerate(batch):
        source += f'struct whole v{index}[4] __attribute__((section("data"))) = {{\n'
        source += ", ".join(items) + "};\n"
    expected = ElfFile(clang_object(source, "-w")).section_data("data")
    found = initializers(source, "-w").values()
    assert b"".join(flattened(value, value.type) for value in found) == expected


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("*.c")), ids=lambda p: p.name)
def test_expected_messages_are_clangs(path):
    flags = path.read_text().splitlines()[0].partition("%clang_cc1")[2].split()
    output_of(CLANG, "-cc1", *[path if flag == "%s" else flag for flag in flags])
