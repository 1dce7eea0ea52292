"""samples/exec_trace.py: its program runs in the guest, and its loader against a stand-in."""

import ctypes
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.tools import ROOT, needs, needs_libbpf, output_of


@pytest.fixture
def tool():
    return SimpleNamespace(**runpy.run_path(ROOT / "samples/exec_trace.py"))


@needs_libbpf
@needs("gcc")
def test_the_loader_calls_libbpf_as_declared(tool, tmp_path, monkeypatch):
    fake = tmp_path / "fake.so"
    output_of("gcc", "-shared", "-fPIC", Path(__file__).parent / "Inputs/fake_libbpf.c", "-o", fake)
    library = ctypes.CDLL(fake, use_errno=True)
    monkeypatch.setattr(ctypes, "CDLL", lambda name, use_errno: library)
    records = []
    with pytest.raises(OSError, match="bpf_object__open_mem: Invalid argument"):
        tool.trace(b"junk", records.append)
    with pytest.raises(OSError, match="ring_buffer__poll: Input/output error"):
        tool.trace(b"\x7fELF\0rest", records.append)
    assert records == [b"\x7fELF\0rest"]


@needs_libbpf
def test_compiles_checks_loads_and_decodes(tool, runner, kernel_btf):
    unit = tool.build(kernel_btf)
    assert unit.diagnostics == []
    assert {access.root for access in unit.accesses} == {
        "struct task_struct",
        "struct linux_binprm",
    }
    result = runner.load(unit.object, command="echo $$; /bin/busybox sh -c 'echo $$'; exit")
    assert result.loaded, result.log
    shell, child = map(int, result.output.split())
    expected = f"'sh' ({shell}) started '/bin/busybox' ({child})"
    assert tool.describe(unit, result.events[-1]) == expected
