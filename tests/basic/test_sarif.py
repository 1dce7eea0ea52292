"""What the SARIF specification forbids, and a naive writer would write."""

import json

import pytest

import cfront
from cfront.basic import sarif


def run_of(source, name):
    with pytest.raises(cfront.CompileError) as failure:
        cfront.compile(source, name=name)
    return json.loads(sarif.document(sarif.results(failure.value.diagnostics), "1"))["runs"][0]


def test_braces_are_doubled():
    (result,) = run_of("#error {0}", "a.c")["results"]
    assert result["message"] == {"text": "{{0}}"}


def test_line_0_has_no_region():
    result = run_of("#line 0\nint x = 1 int y;", "a.c")["results"][-1]
    assert list(result["locations"][0]["physicalLocation"]) == ["artifactLocation"]
    assert result["fixes"] == []


def test_standard_input_has_an_index_and_no_uri():
    run = run_of("int x = 1 int y;", "<stdin>")
    description = {"description": {"text": "<stdin>"}}
    assert run["artifacts"] == [description]
    (result,) = run["results"]
    places = [result["locations"][0]["physicalLocation"], result["fixes"][0]["artifactChanges"][0]]
    assert [place["artifactLocation"] for place in places] == [description | {"index": 0}] * 2
