"""Files as people save them give the same object, and users' text arrives intact."""

import io
import json

import pytest

import cfront
from cfront.btf.reader import Btf
from cfront.cli.main import run
from cfront.elf.file import ElfFile

CLEAN = b"""#define TWICE(x) \\
\t((x) + (x))
// a comment
const char text[] = "ab\\
cd";
int twice(int n) { return TWICE(n) + __LINE__; }
"""
SAVED = {
    "CRLF": CLEAN.replace(b"\n", b"\r\n"),
    "BOM": b"\xef\xbb\xbf" + CLEAN,
    "Latin-1 comment": CLEAN.replace(b"a comment", b"caf\xe9"),
    "no last newline": CLEAN.rstrip(),
    "form feed": CLEAN.replace(b"const", b"\fconst"),
    "spaces after a backslash": CLEAN.replace(b"\\\n", b"\\  \n"),
}
AWKWARD = 'a "b" \\c\nd é'


def sections(data):
    elf = ElfFile(data)
    return [elf.section_data(name) for name in (".text", ".rodata")]


def strings(data):
    btf = Btf(ElfFile(data).section_data(".BTF"))
    return [btf[each].name for each in btf.ids()]


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_file_compiles_as_the_clean_one(tmp_path, form):
    path = tmp_path / "é dossier" / "my file.c"
    path.parent.mkdir()
    path.write_bytes(SAVED[form])
    expected = sections(cfront.compile(CLEAN).object)
    assert expected[1] == b"abcd\0"
    assert sections(cfront.compile(path).object) == expected


def test_an_empty_file():
    assert ElfFile(cfront.compile("").object).machine == "BPF"


def test_latin_1_bytes_in_a_string_stay_as_they_are():
    assert sections(cfront.compile(b'const char s[] = "caf\xe9";').object)[1] == b"caf\xe9\0"


def test_awkward_text_in_tags_and_sections():
    literal = json.dumps(AWKWARD, ensure_ascii=False)
    unit = cfront.compile(
        f"int __attribute__((btf_type_tag({literal}))) *größe\n"
        f"    __attribute__((btf_decl_tag({literal}), section({literal})));"
    )
    assert [tag.text for tag in unit.tags] == [AWKWARD] * 2
    assert r'!"a \22b\22 \5Cc\0Ad \C3\A9"' in unit.ir
    assert strings(unit.object).count(AWKWARD) == 3
    assert "gr_f6__df_e" in strings(unit.object)  # the kernel would refuse "größe"
    assert ElfFile(unit.object).section(AWKWARD) is not None


def test_an_awkward_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = AWKWARD + ".c"
    (tmp_path / name).write_text('int v __attribute__((btf_decl_tag("t"))); char f[] = __FILE__;')
    output = io.BytesIO()
    assert run(["explain", "--json", name], io.BytesIO(), output, io.StringIO()) == 0
    assert json.dumps(name)[1:-1] in json.dumps(json.loads(output.getvalue()))
    data = ElfFile(cfront.compile((tmp_path / name).relative_to(tmp_path)).object)
    assert data.section_data(".data") == name.encode() + b"\0"
