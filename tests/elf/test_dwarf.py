"""The entry decoder, against pyelftools' own."""

import io

import pytest
from elftools.elf.elffile import ELFFile
from support.elf_samples import C_TYPES, compiled
from support.tools import CLANG, needs, needs_clang, output_of

from cfront.elf.dwarf import Entry, read_units
from cfront.elf.errors import ElfError
from cfront.elf.file import ElfFile

SOURCE = C_TYPES + "int f(int n) { int a[n]; for (int i = 0; i < n; i++) a[i] = e.pid; return *a; }"
pytestmark = needs("gcc")


def outline(data):
    entries = [entry for unit in read_units(ElfFile(data)) for entry in unit.entries]
    return [(e.tag, e.name, e.number("const_value"), len(e.children)) for e in entries]


@pytest.mark.parametrize("compiler", ["gcc", pytest.param(CLANG, marks=needs_clang)])
@pytest.mark.parametrize("flags", ["-gdwarf-2", "-gdwarf-4", "-gdwarf-5", "-gdwarf-5 -gdwarf64"])
def test_entries_agree_with_pyelftools(compiler, flags):
    data = compiled(compiler, SOURCE, "-O1", *flags.split())
    (unit,) = read_units(ElfFile(data))
    (reference,) = ELFFile(io.BytesIO(data)).get_dwarf_info().iter_CUs()
    dies = [die for die in reference.iter_DIEs() if not die.is_null()]
    offsets = {entry: die.offset for entry, die in zip(unit.entries, dies, strict=True)}
    for entry, die in zip(unit.entries, dies, strict=True):
        assert die.tag == f"DW_TAG_{entry.tag}"
        assert ("DW_AT_name" in die.attributes) == ("name" in entry.attributes)
        assert ("DW_AT_type" in die.attributes) == ("type" in entry.attributes)
        for name, value in entry.attributes.items():
            expected = die.attributes[f"DW_AT_{name}"].value
            if isinstance(value, Entry):
                assert offsets[value] == expected
            elif isinstance(value, bytes):
                assert len(value) == len(expected)
            else:
                assert (value.encode() if isinstance(value, str) else value) == expected


@needs_clang
@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
@pytest.mark.parametrize(
    "flags", ["-target bpfel", "-target bpfeb", "-target powerpc64", "-gz=zlib"]
)
def test_other_targets_and_compression_give_the_same_entries(flags, version):
    expected = outline(compiled(CLANG, C_TYPES, version))
    assert outline(compiled(CLANG, C_TYPES, version, *flags.split())) == expected


@needs("ld", CLANG)
@pytest.mark.parametrize("link", ["-r", "-shared"])
def test_linked_units(tmp_path, link):
    objects = [compiled("gcc", "struct a { int i; } a;", "-g"), compiled(CLANG, C_TYPES, "-g")]
    for number, data in enumerate(objects):
        (tmp_path / f"{number}.o").write_bytes(data)
    output_of("ld", link, "0.o", "1.o", "-o", "both", cwd=tmp_path)
    assert outline((tmp_path / "both").read_bytes()) == outline(objects[0]) + outline(objects[1])


def test_split_dwarf_names_the_other_file():
    with pytest.raises(ElfError, match=r"split off into .*out\.dwo"):
        outline(compiled("gcc", C_TYPES, "-g", "-gsplit-dwarf"))
