import re

import cfront.lex.preprocessor  # noqa: F401 - for its patterns
from cfront.basic import patterns

TEXT = "#define A(x) \\\n  x ## 1 /* c */\nint a = u8\"\\n\" + '\\x41'; // é\n"


def test_a_stored_pattern_matches_as_a_compiled_one_does():
    stored = patterns.stored_form()
    assert len(stored) > 5
    for key in stored:
        source = key.partition(" ")[2]
        revived, compiled = patterns.revived(source, stored), re.compile(source)
        assert revived is not compiled
        assert (revived, revived.findall(TEXT)) == (compiled, compiled.findall(TEXT))


def test_a_pattern_that_is_not_stored_is_compiled():
    assert patterns.revived("a+", {}).findall("baab") == ["aa"]
