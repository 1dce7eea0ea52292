"""The programs in samples/ compile without a word, and do their job in a real kernel."""

import errno
import struct

import pytest
from support.kernel import Run
from support.tools import ROOT, needs_libbpf

import cfront

SAMPLES = ROOT / "samples"
XDP_DROP, XDP_PASS = 1, 2
SYN, ACK = 0x02, 0x10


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
def test_exec_trace_reports_a_child_and_its_parent(runner, vmlinux_dir):
    elf = build("exec_trace.bpf.c", f"-I{vmlinux_dir}", "-D__TARGET_ARCH_x86")
    result = runner.load(elf, command="echo $$; /bin/busybox sh -c 'echo $$'; exit")
    assert result.loaded, result.log
    shell, child = map(int, result.output.split())
    pid, parent_pid, *texts = struct.unpack("<II16s64s", result.events[-1])
    assert (pid, parent_pid) == (child, shell)
    assert [text.partition(b"\0")[0] for text in texts] == [b"sh", b"/bin/busybox"]


@needs_libbpf
def test_inode_times_needs_only_the_unguarded_member(runner, kernel_btf):
    elf = build("inode_times.bpf.c", f"--kernel-btf={kernel_btf}")
    assert {each.results[0].status for each in cfront.check(elf, kernel_btf).accesses} == {"same"}
    assert runner.load(elf).loaded
    older = "struct inode { long i_state; }; struct file { struct inode *f_inode; } file;"
    result = runner.load(elf, btf=cfront.compile(older).object)
    assert "struct inode.i_mtime_sec" in result.log


def tcp_packet(port, flags, ip_options=b""):
    ethernet = bytes(12) + b"\x08\x00"
    ip = struct.pack("!B8xB10x", 0x45 + len(ip_options) // 4, 6) + ip_options
    return ethernet + ip + struct.pack("!2xH9xB6x", port, flags)


@needs_libbpf
def test_xdp_port_filter_drops_only_new_connections_to_closed_ports(runner):
    verdicts = {
        tcp_packet(23, SYN): XDP_DROP,
        tcp_packet(23, SYN, ip_options=bytes(8)): XDP_DROP,
        tcp_packet(23, SYN | ACK): XDP_PASS,
        tcp_packet(80, SYN): XDP_PASS,
        tcp_packet(23, SYN)[:-1]: XDP_PASS,
    }
    telnet = struct.pack("<H", 23)
    result = runner.load(
        build("xdp_port_filter.bpf.c"),
        maps={"closed_ports": {telnet: bytes(8)}},
        runs=[Run("filter_ports", packet) for packet in verdicts],
    )
    assert result.loaded, result.log
    assert [run.value for run in result.runs] == list(verdicts.values())
    assert result.maps["closed_ports"] == {telnet: struct.pack("<Q", 2)}
