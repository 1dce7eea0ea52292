import pytest
from support.tools import cfront_object

from cfront.btf.access import describe, parse_access
from cfront.btf.ext import RELOCATION_NAMES, BtfExt
from cfront.btf.types import BtfError
from cfront.tools.subject import Subject

SOURCE = """\
struct s { int pad; union { struct { int a[6]; } in; }; } __attribute__((preserve_access_index));
enum e { ONE = 1, TWO };
int first(const struct s *p) { return p[1].in.a[5]; }
int second(void) { return __builtin_preserve_enum_value(*(enum e *)TWO, 1); }
int third(void) { return __builtin_preserve_type_info(*(struct s *)0, 1); }
"""


@pytest.mark.parametrize("target", ["bpfel", "bpfeb"])
def test_tables_and_access_paths(target):
    ext = Subject(cfront_object(SOURCE, "-target", target)).btf_ext
    accesses = [parse_access(ext.btf, relocation) for relocation in ext.relocations]
    assert [describe(ext.btf, access) for access in accesses] == [
        "struct s::[1].in.a[5]",
        "enum e::TWO",
        "struct s",
    ]
    assert accesses[0].bit_offset == 8 * (28 + 4 + 20)
    assert [
        (RELOCATION_NAMES[r.kind], ext.function_at(*r[:2]), ext.line_at(*r[:2]).line)
        for r in ext.relocations
    ] == [("byte_off", "first", 3), ("enumval_value", "second", 4), ("type_size", "third", 5)]
    assert {line.line for line in ext.lines} == {3, 4, 5}
    assert (ext.function_at("other", 0), ext.line_at("other", 0)) == ("", None)


def test_damage():
    subject = Subject(cfront_object(SOURCE), "x.o")
    with pytest.raises(BtfError, match=r"x\.o: \.BTF\.ext is truncated"):
        BtfExt(subject.elf.section_data(".BTF.ext")[:-4], subject.btf)
    relocation = subject.btf_ext.relocations[0]
    for access in ("", "0:9", "0:0:0", "0:-1", "0:x"):
        with pytest.raises(BtfError, match=rf"x\.o: type {relocation.type_id}: access string"):
            parse_access(subject.btf, relocation._replace(access=access))
