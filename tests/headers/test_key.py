"""An entry serves only the code and the options that made it."""

import re
import sys

from support.tools import ROOT

from cfront.basic.fields import field_names
from cfront.basic.options import NOT_LANGUAGE, Options
from cfront.headers import writer


def test_an_edit_to_any_source_file_changes_the_writer(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "cfront._native__mypyc", raising=False)
    source = tmp_path / "sema" / "expr" / "calls.py"
    source.parent.mkdir(parents=True)
    source.write_text("old")
    before = writer.describe_code(str(tmp_path))
    assert writer.describe_code(str(tmp_path)) == before
    source.write_text("newer")
    assert writer.describe_code(str(tmp_path)) != before


def test_an_option_is_in_the_key_unless_it_is_exempt():
    for name in set(field_names(Options())) - NOT_LANGUAGE:
        options = Options()
        value = getattr(options, name)
        setattr(options, name, _other(value))
        assert options.language() != Options().language(), name
        assert " at 0x" not in repr(value), f"{name} would differ in every process"


def _other(value):
    """Of the field's own type, which the compiled build checks."""
    if value is None or isinstance(value, bool):
        return not value
    return {str: "other", int: -7, list: ["other"]}[type(value)]


def test_checking_reads_no_exempt_option():
    folders = [ROOT / "cfront" / name for name in ("ast", "parser", "sema")]
    texts = [path.read_text("utf-8") for folder in folders for path in folder.rglob("*.py")]
    read = {name for text in texts for name in re.findall(r"\boptions\.(\w+)", text)}
    derived = {"optimization_level", "emits_debug_info"}
    # The target's name is in the key, and types are kept only at the end of the file.
    assert read & (NOT_LANGUAGE | derived) == {"target", "keep_types"}
