"""samples/exec_trace.py, with the guest's loader in place of this machine's libbpf."""

import runpy
from types import SimpleNamespace

from support.tools import ROOT, needs_libbpf


@needs_libbpf
def test_compiles_checks_loads_and_decodes(kernel, kernel_btf):
    tool = SimpleNamespace(**runpy.run_path(ROOT / "samples/exec_trace.py"))
    unit = tool.build(kernel_btf)
    assert unit.diagnostics == []
    assert {access.root for access in unit.accesses} == {
        "struct task_struct",
        "struct linux_binprm",
    }
    result = kernel.load(unit.object, command="echo $$; /bin/busybox sh -c 'echo $$'; exit")
    assert result.loaded, result.log
    shell, child = map(int, result.output.split())
    expected = f"'sh' ({shell}) started '/bin/busybox' ({child})"
    assert tool.describe(unit, result.events[-1]) == expected
