"""Safe programs that LLVM alone makes unloadable. Each one's first comment gives its value."""

import re
from pathlib import Path

import pytest
from support.kernel import Run

import cfront

INPUTS = sorted(Path(__file__).with_name("Inputs").glob("*.c"))
ON_KERNEL_OBJECTS = {"guard_in_loop"}  # which the interpreter lacks


@pytest.mark.parametrize("cpu", ["v1", "v3", "v4"])
@pytest.mark.parametrize("path", INPUTS, ids=lambda path: path.stem)
def test_loads_and_returns_its_value(path, cpu, request):
    expected = [int(n) for n in re.findall(r"return (\d+)\.", path.read_text().partition("*/")[0])]
    needs_kernel = not expected or path.stem in ON_KERNEL_OBJECTS
    machine = request.getfixturevalue("runner" if needs_kernel else "executor")
    elf = cfront.compile(path, flags=[f"-mcpu={cpu}"]).object
    result = machine.load(elf, runs=[Run("run_case")] if expected else [])
    assert result.loaded, result.log
    assert [run.value for run in result.runs] == expected
