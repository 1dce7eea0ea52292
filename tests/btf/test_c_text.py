from pathlib import Path

import pytest
from support.btf_builder import Builder, every_kind
from support.tools import CLANG, cfront_object, clang_object, needs_clang, output_of

from cfront.btf import c_text, types
from cfront.btf.c_text import CHeader
from cfront.btf.reader import Btf
from cfront.btf.types import BtfError
from cfront.tools.subject import Subject

INPUTS = Path(__file__).with_name("Inputs")


@needs_clang
def test_text_is_bpftools():
    btf = Subject(clang_object(INPUTS / "shapes.c")).btf
    assert CHeader(btf).text() == (INPUTS / "shapes.h").read_text()


def test_lookup_by_name_needs_no_whole_header(monkeypatch):
    monkeypatch.delattr(c_text, "header_order")
    header = CHeader(Subject(cfront_object(INPUTS / "shapes.c")).btf)
    assert header.ordinary("ring_t").text == "typedef struct ring ring_t;"
    assert header.ordinary("GREEN") is header.tag("ring")
    assert header.ordinary("HUGE") is header.tag("wide")
    assert (header.tag("ring").kind, header.tag("ring").defined) == ("struct", True)
    assert (header.tag("opaque").text, header.tag("opaque").defined) == ("struct opaque;", False)
    assert header.tag("ring_t") is header.ordinary("ring") is header.tag("ring___2") is None
    assert header.ordinary("FIRST") is None  # only a variable has its type, and none is declared


def test_kfuncs():
    b = every_kind()
    b.add(types.DECL_TAG, "bpf_fastcall", 12, -1)
    declaration = CHeader(b.btf()).ordinary("call")
    assert declaration.kind == "kfunc"
    assert declaration.text == "extern __bpf_fastcall int call(t x, ...) __weak __ksym;"


def test_repeated_names_get_suffixes_in_header_order():
    b = Builder()
    byte = b.integer("unsigned char", 1, 0)
    second = b.add(types.TYPEDEF, "u8", byte)
    first = b.add(types.TYPEDEF, "u8", b.add(types.TYPEDEF, "__u8", byte))
    b.add(types.TYPEDEF, "a_t", first)
    b.struct("s", 1, ("z", second, 0))
    b.struct("holder", 1, ("held", b.struct("s", 1, ("a", first, 0)), 0))
    b.entries(types.ENUM, "later", 4, ("OFF", 1))
    b.entries(types.ENUM, "earlier", 4, ("OFF", 0))
    header = CHeader(b.btf())
    assert header.ordinary("u8").text == "typedef __u8 u8;"
    assert header.ordinary("u8___2").text == "typedef unsigned char u8___2;"
    assert header.tag("s").text == "struct s {\n\tu8 a;\n};"
    assert header.tag("s___2").text == "struct s___2 {\n\tu8___2 z;\n};"
    assert header.ordinary("OFF___2").text == "enum later {\n\tOFF___2 = 1,\n};"
    assert header.ordinary("u8___3") is header.tag("s___3") is None


def test_text_that_would_double_forty_times_is_refused():
    b = Builder()
    inner = b.integer()
    for _ in range(40):
        inner = b.entries(types.UNION, "", 4, ("a", inner, 0), ("b", inner, 0))
    b.add(types.TYPEDEF, "t", inner)
    with pytest.raises(BtfError, match=r"test\.btf: type \d+: its C text needs over"):
        CHeader(b.btf()).ordinary("t")


@needs_clang
def test_a_kernels_header_has_its_layouts_and_agrees_with_lookup(kernel_btf):
    btf = Btf(kernel_btf.read_bytes())
    whole, lazy = CHeader(btf), CHeader(btf)
    assertions = []
    for name in whole.tag_names():
        declaration = whole.tag(name)
        record = btf[declaration.type_id]
        if record.kind == types.STRUCT:
            facts = [f"sizeof(struct {name}) == {record.size}"] + [
                f"__builtin_offsetof(struct {name}, {member.name}) == {member.bit_offset // 8}"
                for member in record.members
                if member.name and not member.bit_size
            ]
            assertions.append(f"_Static_assert({' && '.join(facts)});\n")
    assert len(assertions) > 5000
    source = (
        "#define BPF_NO_PRESERVE_ACCESS_INDEX\n" + whole.text() + "".join(assertions)
    ).encode()
    output_of(CLANG, "-target", "x86_64", "-fsyntax-only", "-w", "-x", "c", "-", stdin=source)
    for name in whole.ordinary_names()[::7]:
        assert lazy.ordinary(name).text == whole.ordinary(name).text
    for name in whole.tag_names()[::7]:
        assert lazy.tag(name).text == whole.tag(name).text
