"""Safe programs that LLVM alone makes unloadable. Each one's first comment gives its value."""

import re
from pathlib import Path

import pytest
from support.kernel import Run

import cfront

INPUTS = sorted(Path(__file__).with_name("Inputs").glob("*.c"))


@pytest.mark.parametrize("cpu", ["v1", "v3", "v4"])
@pytest.mark.parametrize("path", INPUTS, ids=lambda path: path.stem)
def test_loads_and_returns_its_value(path, cpu, runner):
    expected = re.search(r"return (\d+)\.", path.read_text().partition("*/")[0])
    elf = cfront.compile(path, flags=[f"-mcpu={cpu}"]).object
    result = runner.load(elf, runs=[Run("run_case")] if expected else [])
    assert result.loaded, result.log
    assert [run.value for run in result.runs] == ([int(expected[1])] if expected else [])
