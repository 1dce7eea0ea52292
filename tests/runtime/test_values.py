"""Values by their BTF types, against the bytes that the compiler lays down."""

import pytest

import cfront
from cfront.btf import types
from cfront.btf.reader import Btf
from cfront.elf.file import ElfFile
from cfront.runtime.values import ListOf, Types

RECORDS = """
enum sign { MINUS = -1 };
typedef struct { char tag; union { short word; struct { int low : 3, : 2, high : 9; }; }; } mixed;
struct __attribute__((packed)) wire { char kind; long value; unsigned __int128 wide; };
"""


def codec_and_bytes(declaration):
    source = f'{RECORDS} __attribute__((section("data"))) {declaration};'
    elf = ElfFile(cfront.compile(source).object)
    btf = Btf(elf.section_data(".BTF"))
    (variable,) = btf.of_kind(types.VAR)
    return Types(btf).codec(variable.type), elf.section_data("data")


@pytest.mark.parametrize(
    ("declaration", "value"),
    [
        ("const volatile short v = -2", -2),
        ("unsigned __int128 v = (unsigned __int128)1 << 100", 1 << 100),
        ("_Bool v = 1", True),
        ("enum sign v = MINUS", -1),
        ("void *v = (void *)-1", 2**64 - 1),
        ("double v = 1.5", 1.5),
        ('char v[8] = "a\\0b"', b"a\0b"),
        ("unsigned char v[3] = {1, 2}", [1, 2, 0]),
        ("int v[2][2] = {{1, 2}, {3, -4}}", [[1, 2], [3, -4]]),
    ],
)
def test_both_ways(declaration, value):
    codec, data = codec_and_bytes(declaration)
    assert (codec.decode(data), codec.encode(value)) == (value, data)
    assert type(codec.decode(data)) is type(value)


@pytest.mark.parametrize(
    ("declaration", "members"),
    [
        ("mixed v = {'x', .low = -3, .high = 200}", {"tag": b"x", "low": -3, "high": 200}),
        ("struct wire v = {'k', -5, 1 << 20}", {"kind": b"k", "value": -5, "wide": 1 << 20}),
    ],
)
def test_records(declaration, members):
    codec, data = codec_and_bytes(declaration)
    record = codec.decode(data)
    assert {name: getattr(record, name) for name in members} == members
    assert codec.encode(members) == codec.encode(record) == data
    assert {record: 1}[codec.decode(data)] == 1


def test_nested_dictionaries():
    codec, data = codec_and_bytes(
        'struct { mixed all[2]; char name[4]; } v = {{{}, {.low = 2}}, "a"}'
    )
    assert codec.encode({"all": [{}, {"low": 2}], "name": "a"}) == data


def test_bytes_for_an_array_member():
    codec, data = codec_and_bytes("struct { unsigned char mac[6]; } v = {{1, 0, 255}}")
    assert codec.encode({"mac": b"\1\0\xff"}) == data


def test_per_cpu_values_lie_eight_bytes_apart():
    codec, _ = codec_and_bytes("short v")
    data = b"\1\0\0\0\0\0\0\0\xfe\xff\0\0\0\0\0\0"
    assert ListOf(codec, 2, 8).decode(data) == [1, -2]
    assert ListOf(codec, 2, 8).encode([1, -2]) == data


@pytest.mark.parametrize(
    ("declaration", "value", "error"),
    [
        ("unsigned char v", 256, ValueError),
        ("int v", "1", TypeError),
        ("char v[2]", "abc", ValueError),
        ("int v[2]", [1, 2, 3], ValueError),
        ("mixed v", {"absent": 1}, TypeError),
        ("mixed v", 1, TypeError),
        ("mixed v", {"word": 1 << 16}, ValueError),
        ("mixed v", {"low": 4}, ValueError),
    ],
)
def test_what_does_not_fit_is_refused(declaration, value, error):
    with pytest.raises(error):
        codec_and_bytes(declaration)[0].encode(value)


@pytest.mark.parametrize(
    ("declaration", "members"),
    [
        ("struct { int n; char mac[6]; } v = {0, {1, 0, 3}}", {"mac": b"\1\0\3"}),
        ("struct { int n; union { char id[4]; }; } v = {0, {{0, 7}}}", {"id": b"\0\7"}),
        ('struct { char names[2][3]; } v = {{"a", "bcd"}}', {"names": ["a", "bcd"]}),
    ],
)
def test_a_char_array_member_gets_every_byte(declaration, members):
    codec, data = codec_and_bytes(declaration)
    assert codec.encode(members) == data
