"""The programs in samples/ compile without a word, and do their job in a real kernel."""

import errno
import os
import shutil
import struct
import sys

import pytest
from support.kernel import OLD, Run, find_image
from support.tools import ROOT, needs, needs_libbpf, output_of

import cfront

SAMPLES = ROOT / "samples"


def build(name, *flags):
    unit = cfront.compile(SAMPLES / name, flags=["-Wall", *flags])
    assert list(unit.diagnostics) == []
    return unit.object


def test_decl_tag_lets_the_verifier_trust_the_argument(runner):
    result = runner.load(build("decl_tag.c"), runs=[Run("count_packets")] * 3)
    assert result.loaded, result.log
    assert result.globals["statistics"] == struct.pack("<i", 3)


def test_decl_tag_sample_is_refused_without_its_tag(runner):
    source = (SAMPLES / "decl_tag.c").read_text().replace(' TAG("arg:nonnull")', "")
    result = runner.load(cfront.compile(source).object)
    assert not result.loaded
    assert "mem_or_null" in result.log


def test_type_tag_reads_through_the_helper(runner):
    result = runner.load(build("type_tag.c"), runs=[Run("first_letter", context=bytes(8))])
    assert result.loaded, result.log
    assert result.runs[0].value == 2**32 - errno.EFAULT


@pytest.mark.parametrize(
    ("members", "values"),
    [("int soft, hard;", (10, 25)), ("int hard, used[3], soft;", (25, 1, 2, 3, 10))],
    ids=["same layout", "another layout"],
)
def test_access_index_follows_the_target(runner, members, values):
    target = cfront.compile(f"struct quota {{ {members} }} quota;").object
    record = {"record": struct.pack(f"<{len(values)}i", *values)}
    assert runner.run(build("access_index.c"), "headroom", btf=target, globals=record) == 15


@needs_libbpf
def test_exec_trace_compiles_with_a_generated_header(runner, vmlinux_dir):
    assert runner.load(build("exec_trace.bpf.c", f"-I{vmlinux_dir}")).loaded


@needs_libbpf
def test_inode_times_needs_only_the_unguarded_member(runner, kernel_btf):
    elf = build("inode_times.bpf.c", f"--kernel-btf={kernel_btf}")
    assert {each.results[0].status for each in cfront.check(elf, kernel_btf).accesses} == {"same"}
    assert runner.load(elf).loaded
    older = "struct inode { long i_state; }; struct file { struct inode *f_inode; } file;"
    result = runner.load(elf, btf=cfront.compile(older).object)
    assert "struct inode.i_mtime_sec" in result.log


@needs_libbpf
@needs("setpriv")
def test_the_xdp_filters_own_tests_pass_without_root(old_runner, tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "samples")
    (tmp_path / "pytest.ini").write_text(f"[pytest]\ncfront_kernel = {find_image(OLD)}")
    command = [sys.executable, "-B", "-m", "pytest", "-p", "cfront.testing.plugin", "samples"]
    if os.geteuid() == 0:  # Python and the image may lie in root's home, so files stay open to it
        files = ["--inh-caps=+dac_override", "--ambient-caps=+dac_override"]
        command = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", *files, *command]
    assert b"6 passed" in output_of(*command, cwd=tmp_path)
