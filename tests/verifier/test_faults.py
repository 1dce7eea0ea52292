"""A bug in a rule costs users only the rules, and is not hidden from those who look for it."""

import subprocess
import sys

import pytest

# The command forks its worker, which so inherits the broken rule.
BROKEN_COMMAND = """
import runpy, cfront.verifier.rules
cfront.verifier.rules.repair = lambda text, cpu: {}
runpy.run_module("cfront", run_name="__main__")
"""


@pytest.mark.parametrize(
    ("fault", "cause"), [("1 // 0", "ZeroDivisionError"), ("('no IR', True)", "LlvmError")]
)
def test_a_broken_rule_is_an_internal_error_only_on_request(fault, cause, tmp_path, monkeypatch):
    (tmp_path / "a.c").write_text("int f(int n) { return n + 1; }")
    command = [sys.executable, "-c", BROKEN_COMMAND.format(fault), "-O2", "-c", "a.c"]
    strict = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert strict.returncode == 70
    assert "a verifier rule has failed" in strict.stderr and cause in strict.stderr
    monkeypatch.delenv("CFRONT_TRACEBACK")
    lenient = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (lenient.returncode, lenient.stderr) == (0, "")
    assert (tmp_path / "a.o").read_bytes().startswith(b"\x7fELF")
