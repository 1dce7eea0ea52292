"""A check of the file gives the warnings that depend on emitted code, once."""

import pytest

import cfront

GPL_CALL = "long f(void) { return ((long (*)(void))35)(); }"
LICENSE = 'char terms[] __attribute__((section("license"))) = "{}";'


@pytest.mark.parametrize(
    ("source", "flags", "groups"),
    [
        ('int __attribute__((btf_type_tag("lost"))) x;', [], ["btf-type-tag-dropped"]),
        (GPL_CALL + LICENSE.format("MIT"), [], ["gpl-only-helper"]),
        (GPL_CALL + LICENSE.format("GPL"), [], []),
        (GPL_CALL, ["-Wmissing-license"], ["missing-license"]),
    ],
)
def test_parse_warns_as_compile_does(source, flags, groups):
    unit = cfront.parse(source, flags=flags)
    assert [diagnostic.group for diagnostic in unit.diagnostics] == groups
    assert unit.ir
    assert [diagnostic.group for diagnostic in unit.diagnostics] == groups


def test_tag_in_a_cached_header(tmp_path):
    fillers = "".join(f"struct filler{number} {{ int x; }};\n" for number in range(2000))
    header = fillers + 'struct tagged { int __attribute__((btf_type_tag("lost"))) x; };\n'
    (tmp_path / "types.h").write_text(header)
    source = '#include "types.h"\nint f(struct tagged *p) { return !p; }'
    for _ in range(3):
        unit = cfront.parse(source, include_paths=[tmp_path])
        assert [diagnostic.group for diagnostic in unit.diagnostics] == ["btf-type-tag-dropped"]


def test_promoted_warning_is_an_error():
    source = 'int __attribute__((btf_type_tag("lost"))) x;'
    unit = cfront.parse(source, flags=["-Werror=btf-type-tag-dropped"])
    with pytest.raises(cfront.CompileError, match="is dropped"):
        assert unit.ir
