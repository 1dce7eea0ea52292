"""ctypes classes read and write the very bytes that the compiler lays down."""

import ctypes
import random

import pytest
from support.tools import clang_object, needs_clang

import cfront
from cfront.elf.file import ElfFile

INTEGERS = {
    "signed char": 8,
    "unsigned char": 8,
    "short": 16,
    "unsigned": 32,
    "int": 32,
    "long": 64,
    "unsigned long": 64,
}


def random_members(rng, values, depth=0):
    """The text of some members. Their names and values go into `values`."""
    members = []
    for _ in range(rng.randint(1, 6)):
        type, bits = rng.choice(list(INTEGERS.items()))
        shape = rng.random()
        if shape < 0.1:
            members.append(f"{type} : {rng.randint(0, bits)};")
        elif shape < 0.25 and depth < 2:
            inner = random_members(rng, values, depth + 1)
            members.append(
                f"{rng.choice(['struct', 'struct __attribute__((packed))'])} {{ {inner} }};"
            )
        else:
            width = rng.randint(1, bits) if shape < 0.7 else bits
            name = f"m{len(values)}"
            values[name] = rng.getrandbits(width) - ("unsigned" not in type) * (1 << width - 1)
            suffix = f" : {width}" if shape < 0.7 else ""
            attribute = rng.choice(["", "", "", "packed", "aligned(2)", "aligned(16)"])
            members.append(f"{type} {name}{suffix} __attribute__(({attribute}));")
    return " ".join(members)


@needs_clang
@pytest.mark.parametrize("target", ["bpfel", "bpfeb"])
def test_random_records_agree_with_clangs_data(target):
    rng = random.Random(7)
    source, records = "", []
    for number in range(150):
        values = {"first": 1}
        body = f"unsigned char first; {random_members(rng, values)}"
        initial = ", ".join(f".{name} = {value}ULL" for name, value in values.items())
        source += f"""
            #pragma pack({rng.choice(["", "", "", "1", "2", "4"])})
            struct {rng.choice(["", "", "__attribute__((packed))"])} s{number} {{ {body} }};
            struct s{number} v{number} __attribute__((section("d{number}"))) = {{ {initial} }};
        """
        records.append(values)
    elf = ElfFile(clang_object(source, "-w", "-target", target), "a.o")
    unit = cfront.parse(source, target=target)
    for number, values in enumerate(records):
        data, made = elf.section_data(f"d{number}"), unit.ctypes(f"s{number}")
        decoded = made.from_buffer_copy(data)
        assert {name: getattr(decoded, name) for name in values} == values
        assert bytes(made(**values)) == data


EVENT = """
enum level : unsigned char { LOW, HIGH };
typedef struct { short x, y; } point;
struct event {
    enum level level;
    _Bool seen, odd : 1;
    char name[5];
    point corners[2][1];
    union { unsigned whole; unsigned char bytes[4]; struct { int low : 4; }; };
    void *address;
    double ratio;
    __int128 wide;
    unsigned short rest[];
};
struct event sample = { HIGH, 1, 1, "ab", {{{1, 2}}, {{3, -4}}}, {0xf00000f0}, (void *)8, 0.5, -2 };
"""


@pytest.mark.parametrize(("target", "low"), [("bpfel", 0), ("bpfeb", -1)])
def test_every_kind_of_member(target, low):
    unit = cfront.compile(EVENT, target=target)
    made = unit.ctypes("struct event")
    event = made.from_buffer_copy(ElfFile(unit.object, "a.o").section_data(".data"))
    assert repr(event) == (
        "event(level=1, seen=True, odd=True, name=b'ab', "
        "corners=[[point(x=1, y=2)], [point(x=3, y=-4)]], whole=4026532080, "
        f"bytes=[240, 0, 0, 240], low={low}, address=8, ratio=0.5, wide=-2, rest=[])"
    )
    assert type(event.corners[0][0]) is unit.ctypes("point")
    assert made.rest.offset == ctypes.sizeof(made) == unit.type("struct event").size


def test_a_plain_struct_is_what_one_would_write():
    made = cfront.parse("struct s { char c; long n; short h; };").ctypes("struct s")
    assert made._fields_ == [("c", ctypes.c_char), ("n", ctypes.c_int64), ("h", ctypes.c_int16)]
    assert ctypes.alignment(made) == 8


def test_initialisers_follow_the_c_members():
    made = cfront.parse("struct s { int a : 3, : 5, b : 8; int self; };").ctypes("s")
    assert ctypes.alignment(made) == 4
    assert bytes(made(-1, 2, self=3)) == b"\7\2\0\0\3\0\0\0"
    with pytest.raises(TypeError, match="no member 'c'"):
        made(c=1)
    with pytest.raises(TypeError, match="too many"):
        made(1, 2, 3, 4)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("struct s;", "'struct s' is incomplete"),
        ("struct s { long double x; };", "cannot express 'long double', in member 'x'"),
        ("struct s { __int128 x[2]; };", "cannot express '__int128', in member 'x'"),
        ("struct s { int _fields_; };", "cannot have a member named '_fields_'"),
        ("struct s { int : 99; };", "'struct s' has an error in member"),
        ("typedef void s(void);", "cannot express 's'"),
    ],
)
def test_what_ctypes_cannot_express(source, message):
    with pytest.raises(cfront.LayoutError, match=message):
        cfront.parse(source, target="x86_64").ctypes("s")
