"""How diagnostics are shown: as text and as SARIF."""

import json
from pathlib import Path

from cfront.basic.diagnostics import Diagnostic, FixIt
from cfront.basic.render import render
from cfront.basic.sarif import results
from cfront.basic.source import Position


def diagnostic(line, column, *fixits):
    result = Diagnostic("error", "wrong", Position("a.c", 7, column))
    result.source_line = line
    result.fixits.extend(FixIt(Position("a.c", 7, at), size, text) for at, size, text in fixits)
    return result


def test_include_stack_macro_notes_and_summary(cfront):
    Path("a.h").write_text("#define CAT(a, b) a ## b\n\tCAT(+, -)\n")
    result = cfront("-E", "-Werror", "-o", "out", "-", stdin='#warning hm\n#include "a.h"\n')
    assert result.status == 1
    assert result.errors.splitlines() == [
        "<stdin>:1:2: error: hm [-Werror,-W#warnings]",
        "    1 | #warning hm",
        "      |  ^",
        "In file included from <stdin>:2:",
        "./a.h:2:2: error: pasting formed '+-', an invalid preprocessing token "
        "[-Winvalid-token-paste]",
        "    2 |         CAT(+, -)",
        "      |         ^",
        "./a.h:1:21: note: expanded from macro 'CAT'",
        "    1 | #define CAT(a, b) a ## b",
        "      |                     ^",
        "2 errors generated.",
    ]


def test_fix_its():
    assert render([diagnostic("p->cuont = 1", 4, (4, 5, "count"), (13, 0, ";"))]).split("\n")[
        1:
    ] == [
        "    7 | p->cuont = 1",
        "      |    ^~~~~",
        "      |    count    ;",
        "",
    ]


def test_the_caret_counts_screen_cells_and_control_codes_are_spelled_out():
    _, line, caret = render([diagnostic("é漢\x1b\udce9 x", 9)]).splitlines()
    assert line == "    7 | é漢<U+001B><E9> x"
    assert caret == "      | " + " " * 16 + "^"


def test_color_is_only_on_request_or_on_a_terminal(cfront):
    assert "\x1b" not in cfront("-E", "bad.c").errors
    assert "\x1b[0;1;31merror: " in cfront("-E", "-fcolor-diagnostics", "bad.c").errors


def test_unknown_warning_names(cfront):
    known = ("-Wno-objc-root-class", "-Wformat=2", "-W", "-Werror=undef", "-Wno-error", "-Wall")
    assert cfront("-E", *known, "good.c").errors == ""
    result = cfront("-E", "-Wno-unused-varible", "good.c")
    assert result.status == 0
    assert "did you mean '-Wno-unused-variable'? [-Wunknown-warning-option]" in result.errors
    assert cfront("-E", "-Werror", "-Wzzz", "good.c").status == 1
    assert cfront("-E", "-Wzzz", "-Wno-unknown-warning-option", "good.c").errors == ""


def test_sarif_is_one_document_for_all_inputs(cfront):
    Path('a "b.c').write_text('#warning "é"\n')
    result = cfront("-E", "-fdiagnostics-format=sarif", "bad.c", 'a "b.c', "absent.c")
    (run,) = json.loads(result.errors)["runs"]
    error, warning, absent = run["results"]
    assert (error["level"], error["message"]["text"]) == ("error", "stop")
    assert (warning["ruleId"], warning["message"]["text"]) == ("#warnings", '"é"')
    place = warning["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"].endswith("/a%20%22b.c")
    assert place["region"] == {"startLine": 1, "startColumn": 2}
    assert "absent.c" in absent["message"]["text"]


def test_sarif_columns_count_code_points():
    (result,) = results([diagnostic("é.cuont", 4, (4, 5, "count"))])
    (replacement,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert replacement == {
        "deletedRegion": {"startLine": 7, "startColumn": 3, "endColumn": 8},
        "insertedContent": {"text": "count"},
    }
