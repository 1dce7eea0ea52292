import struct

import pytest
from support.btf_builder import Builder, every_kind

from cfront.btf import reader, types
from cfront.btf.reader import Btf, is_split
from cfront.btf.types import BtfError


@pytest.mark.parametrize("order", "<>")
def test_every_kind(order):
    btf = every_kind(order).btf()
    assert btf.big_endian == (order == ">")
    assert [btf[i].kind for i in btf.ids()] == list(range(1, 20))
    assert (btf[1].size, btf[1].bit_size, btf[1].encoding) == (4, 32, types.INT_SIGNED)
    assert (btf[3].type, btf[3].count) == (1, 3)
    members = [(m.name, m.type, m.bit_offset, m.bit_size) for m in btf[4].members]
    assert members == [("a", 2, 0, 0), ("b", 1, 65, 3)]
    assert [(e.name, e.value) for e in btf[6].enumerators] == [("LOW", -2), ("HIGH", 7)]
    assert [btf[i].keyword for i in (4, 5, 6, 7, 8)] == ["struct", "union", "enum", "union", ""]
    assert (btf[12].linkage, btf[14].linkage) == (types.EXTERN, types.GLOBAL)
    assert [(m.name, m.type) for m in btf[13].members] == [("x", 8), ("", 0)]
    assert [(m.type, m.bit_offset, m.bit_size) for m in btf[15].members] == [(14, 64, 128)]
    assert btf[17].component == -1
    assert btf[19].enumerators[0].value == 2**63 + 1
    assert btf.strip(8).id == 2
    assert [btf.size_of(i) for i in (0, 3, 7, 8, 14)] == [None, 12, None, 8, 16]
    assert btf.referrers(2) == [4, 11]


def test_split_btf_continues_its_base():
    base = every_kind()
    module = Builder(base=base)
    own = module.struct("s", 4, ("only", 1, 0))
    module.add(types.PTR, "", 4)
    btf = module.btf(base.btf())
    assert list(btf.ids()) == [20, 21]
    assert btf.find("s") == [4, own]
    assert btf[own].members[0].name == "only"
    assert btf.strip(btf[21].type).name == "s"
    assert is_split(module.data()) and not is_split(base.data())
    with pytest.raises(BtfError, match="needs its base"):
        module.btf()
    with pytest.raises(BtfError, match="byte order"):
        module.btf(every_kind(">").btf())


@pytest.mark.parametrize("order", "<>")
def test_unknown_kinds_are_stepped_over_by_the_layout_section(order):
    base = Builder(order)
    base.add(21, "site", 0xFFFFFF, 7, 1, 2, 3, 4, vlen=2)
    base.integer()
    module = Builder(order, base)
    module.add(20, "other")
    module.integer("short", 2)
    kernel = Btf(base.data(layout=bytes(4 * 21) + bytes([4, 8, 0, 0])))
    btf = module.btf(kernel)  # a module may rely on its kernel's layout
    assert [(btf[i].kind, btf[i].name) for i in range(1, btf.end_id)] == [
        (types.UNKNOWN, "site"),
        (types.INT, "int"),
        (types.UNKNOWN, "other"),
        (types.INT, "short"),
    ]
    with pytest.raises(BtfError, match="type 1: unknown kind 21"):
        Btf(base.data(layout=bytes(4 * 21)))


def test_pointers_have_the_size_of_long():
    b = Builder()
    b.integer("long long int", 8)
    b.integer("long unsigned int", 4)
    pointer = b.add(types.PTR)
    assert b.btf().size_of(pointer) == 4


def test_names_that_are_not_utf8_survive():
    b = Builder()
    b.integer("caf\udce9")
    assert b.btf().find("caf\udce9", types.INT) == [1]


def test_a_damaged_type_matters_only_once_it_is_read():
    b = Builder()
    b.integer()
    b.struct("s", 4, ("a", 99, 0))
    btf = b.btf()
    assert btf[1].name == "int"
    with pytest.raises(BtfError, match=r"test\.btf: type 2: refers to type 99"):
        btf[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([0, 25 << 24, 0], "type 2: unknown kind 25"),
        ([0, types.STRUCT << 24 | 9, 0], "type 2: runs past the end"),
        ([0], "type 2: runs past the end"),
        ([999, types.PTR << 24, 0], "type 2: name offset 999"),
        ([0, types.CONST << 24, 2], "type 2: refers to itself"),
        ([0, types.ARRAY << 24, 0, 2, 1, 1], "type 2: refers to itself"),
    ],
)
def test_damage_names_the_file_and_the_type(words, message):
    b = Builder()
    b.integer()
    b.words += words
    with pytest.raises(BtfError, match=f"test.btf: {message}"):
        b.btf().size_of(2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: b"hello", "not BTF"),
        (lambda data: data[:10], "header is truncated"),
        (lambda data: data[:-1], "BTF is truncated"),
        (lambda data: data[:-1] + b"x", "not terminated"),
        (lambda data: data[:2] + b"\2" + data[3:], "version 2"),
        (lambda data: data[:4] + struct.pack("<I", 8) + data[8:], "header is damaged"),
        (lambda data: data + bytes(reader.MAX_BTF_BYTES), "limit of 64 MiB"),
    ],
)
def test_bad_headers(change, message):
    with pytest.raises(BtfError, match=f"^x: .*{message}"):
        Btf(change(every_kind().data()), "x")
