"""Generated records have the size, alignment and member positions that clang gives them."""

import re

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from support.tools import CLANG, needs_clang, output_of

from cfront.api.pipeline import Compilation
from cfront.basic.flags import parse_flags

pytestmark = needs_clang

PRELUDE = """
typedef int __attribute__((aligned(1))) loose_int;
typedef short __attribute__((aligned(8))) strict_short;
enum __attribute__((packed)) tiny { TINY = 200 };
enum wide { WIDE = 1LL << 40 };
struct three { char c[3]; };
"""
BITS = {
    "_Bool": 1,
    "char": 8,
    "short": 16,
    "unsigned": 32,
    "long": 64,
    "__int128": 128,
    "loose_int": 32,
    "enum tiny": 8,
    "enum wide": 64,
    "_BitInt(24)": 24,
}
OTHERS = ["void *", "float", "long double", "struct three", "_Atomic(struct three)"]
ATTRIBUTES = st.sampled_from(
    [""] * 6 + ["__attribute__((packed))"] + [f"__attribute__((aligned({n})))" for n in (1, 2, 16)]
)


@st.composite
def members(draw, depth):
    choice = draw(st.integers(0, 9))
    attribute = draw(ATTRIBUTES)
    if choice < 5:
        kind = draw(st.sampled_from(sorted(BITS)))
        width = draw(st.integers(0, BITS[kind]))
        name = "@" if width and choice else ""
        return f"{kind} {name} : {width} {attribute};"
    if choice == 5:
        return f"strict_short @ {attribute};"
    if choice == 6 and depth:
        return f"{draw(records(depth - 1)).replace('#', '')} {draw(st.sampled_from(['@', '']))};"
    bound = draw(st.sampled_from(["", "", "[0]", "[3]"]))
    return f"{draw(st.sampled_from(sorted(BITS) + OTHERS))} @{bound} {attribute};"


@st.composite
def records(draw, depth=2):
    body = " ".join(draw(st.lists(members(depth), max_size=6)))
    return (
        f"{draw(st.sampled_from(['struct', 'struct', 'union']))} # {{ {body} }} {draw(ATTRIBUTES)}"
    )


def source_of(batch):
    names = iter(range(1 << 20))
    text = PRELUDE
    for number, (pack, record) in enumerate(batch):
        record = re.sub("@", lambda _: f"m{next(names)}", record.replace("#", f"r{number}"))
        use = f"char size{number}[sizeof({record.split()[0]} r{number})]"
        text += f"#pragma pack({pack})\n{record};\n{use};\n"
    return text


def clang_layouts(source, target):
    flags = ["-Xclang", "-fdump-record-layouts-simple"]
    dump = output_of(
        CLANG, "-target", target, "-w", "-fsyntax-only", *flags, "-xc", "-", stdin=source.encode()
    )
    pattern = r"Type: \w+ (r\d+)\n.*?Size:(\d+).*?Alignment:(\d+)\s+FieldOffsets: \[(.*?)\]"
    return {
        name: (int(size), int(alignment), [int(offset) for offset in re.findall(r"\d+", offsets)])
        for name, size, alignment, offsets in re.findall(pattern, dump.decode(), re.DOTALL)
    }


@pytest.mark.parametrize("target", ["bpfel", "bpfeb", "x86_64"])
@settings(
    max_examples=25,
    derandomize=True,
    phases=[Phase.generate],
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(st.tuples(st.sampled_from(["", "", "", 1, 2, 8]), records()), min_size=8))
def test_layout_is_clangs(target, batch):
    source = source_of(batch)
    if target != "x86_64":
        source = source.replace("_BitInt(24)", "int")
    compilation = Compilation(
        parse_flags(["-target", target, "-w"]).options, "x.c", source.encode()
    )
    assert compilation.parse(), compilation.diagnostics.reported
    expected = clang_layouts(source, target)
    for number in range(len(batch)):
        body = compilation.sema.scopes.lookup_tag(f"r{number}").body
        found = (body.size * 8, body.alignment * 8, [field.bit_offset for field in body.fields])
        assert found == expected[f"r{number}"], source_of([batch[number]])
