"""`-verify`."""

from pathlib import Path

import pytest

WARN = '_Pragma("GCC warning \\"one two\\"")'


@pytest.fixture
def verify(cfront):
    def call(source, *flags):
        return cfront("-cc1", "-E", *(flags or ["-verify"]), "-", stdin=source.replace("W!", WARN))

    return call


@pytest.mark.parametrize(
    "source",
    [
        "// expected-no-diagnostics",
        "W! // expected-warning {{e tw}}",
        "// expected-warning@+1 {{one}}\nW!\nW!\n/* expected-warning@-1{{two}} */",
        "W!\n// expected-warning@1 {{one}}",
        "W! // #here\n// expected-warning@#here {{one}}",
        "W! W! // expected-warning 2 {{one}}",
        "W! W! // expected-warning + {{one}} expected-error 0-1 {{never}}",
        "W! W! // expected-warning {{one}} \\\n // expected-warning {{{two}}}",
        "W! // expected-warning-re {{{{^}}one {{t.o$}}}}",
        "W!\n// expected-warning@*:* {{one}}",
        '#include "a.h"\n// expected-warning@a.h:1 {{there}}',
        "#define A 1 // expected-note {{previous}}\n#define A 2 // expected-warning {{redefined}}",
        "#if 0\n// expected-error {{skipped}}\n#else\n#error x // expected-error {{x}}\n#endif",
        '"// expected-error {{in a string}}" // expected-no-diagnostics',
    ],
)
def test_passes(verify, source):
    Path("a.h").write_text("#warning there\n")
    result = verify(source)
    assert (result.status, result.errors) == (0, "")


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("x", "no expected directives found"),
        ("W! // expected-no-diagnostics", "seen but not expected:\n  File <stdin> Line 1: one two"),
        ("\n// expected-error {{x}}", "expected but not seen:\n  File <stdin> Line 2: x"),
        ("W!\n// expected-warning {{one}}", "expected but not seen"),
        ("W! // expected-error {{one}}", "'expected-error' diagnostics expected but not seen"),
        ("W! // expected-warning 2 {{one}}", "expected but not seen"),
        ("W! W! // expected-warning {{one}}", "seen but not expected"),
        ("W! // expected-warning-re {{o.e{{.*}}}}", "expected but not seen"),
        ("#define A\n#define A 1 // expected-warning {{A}}", "'expected-note' diagnostics seen"),
        ("W! // expected-warning {{one}} expected-no-diagnostics", "cannot be combined"),
        ("// expected-error x", "cannot find start"),
        ("// expected-error {{x", "cannot find end"),
        ("// expected-error@x {{x}}", "invalid line number"),
        ("// expected-error-re {{{{(}}}}", "invalid expected regex"),
    ],
)
def test_fails(verify, source, complaint):
    result = verify(source)
    assert result.status == 1
    assert complaint in result.errors


def test_prefixes(verify):
    source = "W! W! // a-warning {{one}} b-warning {{two}} expected-error {{no}}"
    assert verify(source, "-verify=a,b").status == 0
    assert verify(source, "-verify=a").status == 1
    assert verify(source, "-verify=a", "-verify-ignore-unexpected=warning").status == 0
