"""samples/exec_trace.py, with the guest standing in for this machine's kernel."""

import runpy

from support.tools import ROOT, needs_libbpf

import cfront
from cfront.runtime.maps import Map


@needs_libbpf
def test_prints_a_child_and_its_parent(runner, kernel_btf, monkeypatch, capsys):
    records, started = Map.records, []

    def load(source, flags):
        return runner.guest.load(source, flags=[*flags, f"--kernel-btf={kernel_btf}"])

    def records_until_interrupt(self, type):
        started.extend(runner.shell("echo $$; /bin/busybox sh -c 'echo $$'; exit").split())
        yield from records(self, type, timeout=0)
        raise KeyboardInterrupt

    monkeypatch.setattr(cfront, "load", load)
    monkeypatch.setattr(Map, "records", records_until_interrupt)
    runpy.run_path(ROOT / "samples/exec_trace.py")
    shell, child = map(int, started)
    last_line = capsys.readouterr().out.splitlines()[-1]
    assert last_line == f"'sh' ({shell}) started '/bin/busybox' ({child})"
