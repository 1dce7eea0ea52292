"""The flag table and its parser, and the warning groups."""

import importlib
from pathlib import Path

import pytest
from support.tools import ROOT

from cfront.basic.flag_table import SECTIONS
from cfront.basic.flags import UsageError, parse_flags
from cfront.basic.messages import Message, warning
from cfront.basic.options import Options
from cfront.basic.warning_groups import is_known_group
from cfront.basic.warning_state import WarningState

FLAGS = [flag for flags in SECTIONS.values() for flag in flags]


def parse(line):
    return parse_flags(line.split())


def test_a_real_command_line():
    call = parse(
        "-O2 -mcpu=v1 -g -Wall -target bpfeb -c a.c -o a.o -fno-ident -fdebug-prefix-map=/a=. "
        "-fdebug-compilation-dir . -D A -DB=x=y -UC -Iinc -isystem sys -idirafter/z -MD -MP -MFa.d"
    )
    options = call.options
    assert (call.action, call.inputs, call.output) == ("-c", ["a.c"], "a.o")
    assert (options.target.name, options.cpu, options.optimization) == ("bpfeb", "v1", "2")
    assert options.macros == [("A", "1"), ("B", "x=y"), ("C", None)]
    assert options.include_paths + options.system_paths + options.after_paths == [
        "inc",
        "sys",
        "/z",
    ]
    assert (options.debug_prefix_map, options.compilation_directory) == ([("/a", ".")], ".")
    assert (call.writes_dependencies, call.dependency_file) == (True, "a.d")


def test_the_last_flag_wins_but_the_earliest_stage_does():
    call = parse("-mbig-endian -target bpf -g -g0 -fwrapv -fno-wrapv -Os -O -c -E -S")
    options = call.options
    assert (options.target.name, options.debug_info, options.wrapv) == ("bpfeb", False, False)
    assert (options.optimization, call.action) == ("1", "-E")


def test_wrapped_flags():
    call = parse("-Xclang -verify -Wp,-MMD,x.d -Wp,-DA=1,-UB -Xclang -triple -Xclang x86_64")
    assert (call.verify, call.dependency_file) == (["expected"], "x.d")
    assert call.options.macros == [("A", "1"), ("B", None)]
    assert call.options.target.name == "x86_64"


def test_kernel_btf_takes_no_separate_value():
    call = parse("--kernel-btf a.c --keep-type event --keep-type=other")
    assert (call.options.kernel_btf, call.inputs) == ("/sys/kernel/btf/vmlinux", ["a.c"])
    assert call.options.keep_types == ["event", "other"]


def test_response_files():
    Path("outer").write_bytes(b'\xef\xbb\xbf-I"a b"\r\n@inner\r\n')
    Path("inner").write_text("-DS='\"x\"'")
    options = parse("@outer").options
    assert (options.include_paths, options.macros) == (["a b"], [("S", '"x"')])
    Path("inner").write_text("@outer")
    with pytest.raises(UsageError, match="limit"):
        parse("@outer")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-fsyntax-onl", "unknown argument '-fsyntax-onl'; did you mean '-fsyntax-only'?"),
        ("-mcup=v3", "did you mean '-mcpu=v3'?"),
        ("-pedantc", "did you mean '-pedantic'?"),
        ("--zzz", "unknown argument: '--zzz'"),
        ("-o", "argument to '-o' is missing"),
        ("-target arm", "unknown target triple 'arm'"),
        ("-mcpu=v9", "valid values are generic, v1"),
        ("-std=c++17", "invalid value 'c++17'"),
        ("-x c++", "only C"),
        ("-Ox", "invalid value 'x'"),
        ("-ferror-limit=x", "invalid integral value"),
        ("-fpack-struct=2", "unsupported option '-fpack-struct=2'"),
        ("-include-pch x", "unsupported option"),
        ("-mcpu=v1 -target-feature +alu32", "unsupported target feature"),
        ("@missing", "cannot read response file 'missing'"),
    ],
)
def test_usage_errors(line, message):
    with pytest.raises(UsageError) as raised:
        parse(line)
    assert message in str(raised.value)


def test_each_spelling_has_one_row_and_each_field_exists():
    spellings = [spelling for flag in FLAGS for spelling in flag.spellings]
    assert len(spellings) == len(set(spellings))
    call = parse("")
    for flag in FLAGS:
        owner, _, name = flag.field.rpartition(".")
        assert not name or hasattr(Options() if owner else call, name), flag.field


def test_the_manual_names_every_flag_that_help_shows():
    manual = (ROOT / "docs" / "command-line.md").read_text()
    names = [flag.spellings[0].partition("<")[0].strip() for flag in FLAGS if flag.summary]
    assert [name for name in names if f"`{name}" not in manual] == []


def test_the_group_of_every_message_is_known():
    groups = set()
    for path in (ROOT / "cfront").rglob("*.py"):
        if "cfront.basic.messages import" in path.read_text():
            name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
            values = vars(importlib.import_module(name)).values()
            groups |= {value.group for value in values if isinstance(value, Message)}
    assert "macro-redefined" in groups
    assert sorted(group for group in groups if group and not is_known_group(group)) == []


@pytest.mark.parametrize(
    ("flags", "group", "severity"),
    [
        ("all", "unused-const-variable", "warning"),
        ("all", "unused-parameter", "ignored"),
        ("extra", "sign-compare", "warning"),
        ("all no-unused", "unused-result", "ignored"),
        ("error=parentheses", "dangling-else", "error"),
        ("all error no-error=unused", "unused-label", "warning"),
    ],
)
def test_groups_hold_what_clangs_hold(flags, group, severity):
    state = WarningState(tuple(flags.split()), False)
    assert state.severity(warning("", group, off=True)) == severity
