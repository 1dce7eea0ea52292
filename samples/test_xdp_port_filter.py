"""Tests of xdp_port_filter.bpf.c in a real kernel. They need QEMU and libbpf, but not root:

pytest samples -o cfront_kernel=/boot/vmlinuz-$(uname -r)
"""

import struct
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("xdp_port_filter.bpf.c")
XDP_DROP, XDP_PASS = 1, 2
SYN, ACK = 0x02, 0x10
TELNET, HTTP = 23, 80


def tcp_packet(port, flags, ip_options=b""):
    ethernet = bytes(12) + b"\x08\x00"
    ip = struct.pack("!B8xB10x", 0x45 + len(ip_options) // 4, 6) + ip_options
    return ethernet + ip + struct.pack("!2xH9xB6x", port, flags)


@pytest.fixture
def bpf(kernel):
    with kernel.load(SOURCE) as loaded:
        loaded.maps["closed_ports"][TELNET] = 0
        yield loaded


@pytest.mark.parametrize(
    ("packet", "verdict"),
    [
        pytest.param(tcp_packet(TELNET, SYN), XDP_DROP, id="closed port"),
        pytest.param(tcp_packet(TELNET, SYN, ip_options=bytes(8)), XDP_DROP, id="IP options"),
        pytest.param(tcp_packet(TELNET, SYN | ACK), XDP_PASS, id="answer"),
        pytest.param(tcp_packet(HTTP, SYN), XDP_PASS, id="open port"),
        pytest.param(tcp_packet(TELNET, SYN)[:-1], XDP_PASS, id="cut short"),
    ],
)
def test_verdict(bpf, packet, verdict):
    assert bpf.programs["filter_ports"].run(packet).value == verdict


def test_drops_are_counted_for_each_port(bpf):
    bpf.programs["filter_ports"].run(tcp_packet(TELNET, SYN), repeat=3)
    bpf.programs["filter_ports"].run(tcp_packet(HTTP, SYN))
    assert bpf.maps["closed_ports"] == {TELNET: 3}
