"""The benchmark's classes, means and verdicts."""

import json
import shlex
import sys

import speed
from measure import Cost


def result(name, kind, ours, theirs):
    return speed.Result("project", name, kind, Cost(ours, ours, 1 << 20), Cost(theirs, 1, 2 << 20))


def test_classes():
    assert speed.classify([], ["a/vmlinux.h"], 0.3) is speed.VMLINUX
    assert speed.classify([], ["a/vmlinux.h"], 0.4) is speed.LARGE
    assert speed.classify([], ["linux/bpf.h"], 0.1) is speed.UAPI
    assert speed.classify(["-emit-llvm"], ["linux/kconfig.h"], 0.9) is speed.KERNEL


def test_one_slow_program_misses_the_target_of_the_large_ones():
    first = result("a", speed.FIRST, 1, 1)
    text, missed = speed.report([result("a", speed.LARGE, 1, 18), first])
    assert not missed
    results = [result("a", speed.LARGE, 1, 18), result("b", speed.LARGE, 4, 2), first]
    text, missed = speed.report(results)
    assert missed
    assert "| 2 | 3.00x | 2,000 / 6,000 | 2,000 / 1,000 | 1 / 2 | 0.50x, project/b |" in text


def test_a_program_that_only_cfront_fails_on_is_reported(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("CFRONT_CACHE_DIR", "")
    entry = {"directory": ".", "file": "a.c", "arguments": ["clang", "-target", "bpf", "a.c"]}
    (tmp_path / "compile_commands.json").write_text(json.dumps([entry]))
    failing = shlex.join([sys.executable, "-c", "exit('error: no')"])
    assert speed.main([str(tmp_path), "--clang", "true", "--cfront", failing]) == 1
    assert "FAILED" in capsys.readouterr().err
