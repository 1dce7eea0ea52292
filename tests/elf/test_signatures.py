"""Signatures, against the values of LLVM's DIEHashTest and those that gcc and clang store."""

import hashlib

import pytest
from support.elf_samples import C_TYPES, compiled
from support.tools import CLANG, needs, needs_clang

from cfront.elf.dwarf import Entry, read_units
from cfront.elf.file import ElfFile
from cfront.elf.signatures import FileSigner, GccSigner, LlvmSigner

CXX_TYPES = """
namespace outer { namespace inner { struct foo { int a; }; } struct bar { inner::foo f, *p; }; }
struct refs { refs &l; refs &&r; int refs::*m; static refs self; };
struct base { int b; void method(); private: mutable int hidden; };
struct derived : base { typedef long size; size n; template <class T> void generic(T) {} };
struct holder { struct nested { char c; } n; enum class mode : char { on, off } m; };
template <class T> struct box { T item; };
struct constant { static const int value = 7; static const long long minus = -3; };
struct unnamed { union { int i; }; struct { int j; } s; enum { A = 1 } e; } u;
struct shared : virtual base { int s; } v;
outer::bar b; derived d; holder h; box<short> s; constant c; int f(refs r) { return 0; }
"""


def entry(tag, parent=None, **attributes):
    made = Entry(tag, parent)
    made.attributes = attributes
    return made


@pytest.fixture(params=[LlvmSigner, GccSigner])
def sign(request):
    return request.param().signature


def test_plain_types(sign):
    assert sign(entry("base_type", byte_size=4)) == 0x1AFE116E83701108
    assert sign(entry("structure_type", byte_size=1, decl_line=1)) == 0x715305CE6CFD9AD1
    assert sign(entry("structure_type", byte_size=1, name="foo")) == 0xD566DBD2CA5265FF


def test_context(sign):
    space = entry("namespace", entry("compile_unit"), name="space")
    assert sign(entry("structure_type", space, name="foo", byte_size=1)) == 0x7B80381FD17F1E33


def test_back_reference(sign):
    record = entry("structure_type", byte_size=8)
    integer = entry("base_type", name="int", byte_size=4, encoding=5)
    entry("member", record, name="mem1", data_member_location=0, type=integer)
    entry("member", record, name="mem2", data_member_location=4, type=integer)
    assert sign(record) == 0x3A7DC3ED7B76B2F8


def test_shallow_reference(sign):
    record = entry("structure_type", name="foo", byte_size=8)
    pointer = entry("pointer_type", byte_size=8, type=record)
    entry("member", record, name="mem", data_member_location=0, type=pointer)
    assert sign(record) == 0x74EA73862E8708D2


def test_long_chain_is_followed_to_its_end(sign):
    def chain(size):
        last = entry("base_type", byte_size=size)
        for _ in range(5000):
            last = entry("const_type", type=last)
        return last

    assert sign(chain(1)) == sign(chain(1)) != sign(chain(2))


def signed_records(data):
    signer = FileSigner()
    return {
        (record.qualified_name, signer.signature(unit, record))
        for unit in read_units(ElfFile(data))
        for record in unit.entries
        if record.is_record_definition
    }


@needs("gcc", "g++")
@pytest.mark.parametrize(
    ("language", "source", "flags"),
    [
        ("c", C_TYPES, "-gdwarf-4"),
        ("c", C_TYPES, "-gdwarf-4 -m32"),
        ("c", C_TYPES, "-gdwarf-5"),
        ("c++", CXX_TYPES, "-gdwarf-4"),
    ],
    ids=["c", "32-bit", "dwarf-5", "c++"],
)
def test_equal_to_what_gcc_stores(language, source, flags):
    plain = compiled("gcc", source, *flags.split(), language=language)
    split = compiled("gcc", source, *flags.split(), "-fdebug-types-section", language=language)
    stored = {
        (record.qualified_name, signature)
        for unit in read_units(ElfFile(split))
        for record, signature in unit.stored_signatures.items()
    }
    assert len(stored) >= 10
    assert signed_records(plain) == stored == signed_records(split)


@needs("g++")
def test_odr_signatures_equal_gccs():
    units = read_units(
        ElfFile(compiled("g++", CXX_TYPES, "-gdwarf-4", "-fdebug-types-section", language="c++"))
    )
    pairs = [
        (FileSigner().odr_signature(unit, record), unit.entries[0].number("GNU_odr_signature"))
        for unit in units
        for record in unit.stored_signatures
    ]
    assert len(pairs) >= 10
    assert [ours for ours, _ in pairs] == [stored for _, stored in pairs]


@needs_clang
def test_unit_signature_equals_clangs_dwo_id(monkeypatch):
    """Today's clang hashes the name of the .dwo file, then the same bytes."""
    md5 = hashlib.md5
    monkeypatch.setattr(hashlib, "md5", lambda data, **_: md5(b"out.o" + data))
    data = compiled(CLANG, C_TYPES, "-gdwarf-4", "-gsplit-dwarf=single")
    (unit,) = read_units(ElfFile(data))
    root = unit.entries[0]
    assert FileSigner().signature(unit, root) == root.attributes["GNU_dwo_id"]
