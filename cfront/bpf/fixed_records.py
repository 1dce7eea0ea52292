"""The kernel's records whose layout a wire format or its ABI fixes.

Source: the BTF of Linux 6.1 and 6.12 for x86-64, and include/uapi/linux/{tcp,socket}.h.
"""

from __future__ import annotations

from typing import Final

# Each record's size, then its members as `name@byte+size`, or `name@byte.bit:width` with bits
# counted from the least significant. A member that kernels have declared in two ways has both.
_LAYOUTS: Final = {
    "ethhdr": "14 h_dest@0+6 h_source@6+6 h_proto@12+2",
    "vlan_hdr": "4 h_vlan_TCI@0+2 h_vlan_encapsulated_proto@2+2",
    "vlan_ethhdr": """18 h_dest@0+6 h_source@6+6 h_vlan_proto@12+2 h_vlan_TCI@14+2
        h_vlan_encapsulated_proto@16+2""",
    "arphdr": "8 ar_hrd@0+2 ar_pro@2+2 ar_hln@4+1 ar_pln@5+1 ar_op@6+2",
    "iphdr": """20 ihl@0.0:4 version@0.4:4 tos@1+1 tot_len@2+2 id@4+2 frag_off@6+2 ttl@8+1
        protocol@9+1 check@10+2 saddr@12+4 daddr@16+4""",
    "ipv6hdr": """40 priority@0.0:4 version@0.4:4 flow_lbl@1+3 payload_len@4+2 nexthdr@6+1
        hop_limit@7+1 saddr@8+16 daddr@24+16""",
    "ipv6_opt_hdr": "2 nexthdr@0+1 hdrlen@1+1",
    "ipv6_rt_hdr": "4 nexthdr@0+1 hdrlen@1+1 type@2+1 segments_left@3+1",
    "ipv6_sr_hdr": """8 nexthdr@0+1 hdrlen@1+1 type@2+1 segments_left@3+1 first_segment@4+1
        flags@5+1 tag@6+2""",
    "frag_hdr": "8 nexthdr@0+1 reserved@1+1 frag_off@2+2 identification@4+4",
    "ip_auth_hdr": "12 nexthdr@0+1 hdrlen@1+1 reserved@2+2 spi@4+4 seq_no@8+4",
    "ip_esp_hdr": "8 spi@0+4 seq_no@4+4",
    "icmphdr": """8 type@0+1 code@1+1 checksum@2+2 id@4+2 sequence@6+2 gateway@4+4 __unused@4+2
        mtu@6+2 reserved@4+4""",
    "icmp6hdr": """8 icmp6_type@0+1 icmp6_code@1+1 icmp6_cksum@2+2 un_data32@4+4 un_data16@4+4
        un_data8@4+4 u_echo@4+4 u_nd_advt@4+4 u_nd_ra@4+4""",
    "icmpv6_echo": "4 identifier@0+2 sequence@2+2",
    "icmpv6_nd_advt": """4 reserved@0.0:5 override@0.5:1 solicited@0.6:1 router@0.7:1
        reserved2@1.0:24""",
    "icmpv6_nd_ra": """4 hop_limit@0+1 reserved@1.0:3 router_pref@1.3:2 home_agent@1.5:1 other@1.6:1
        managed@1.7:1 rt_lifetime@2+2""",
    "igmphdr": "8 type@0+1 code@1+1 csum@2+2 group@4+4",
    "tcphdr": """20 source@0+2 dest@2+2 seq@4+4 ack_seq@8+4 res1@12.0:4 ae@12.0:1 res1@12.1:3
        doff@12.4:4 fin@13.0:1 syn@13.1:1 rst@13.2:1 psh@13.3:1 ack@13.4:1 urg@13.5:1 ece@13.6:1
        cwr@13.7:1 window@14+2 check@16+2 urg_ptr@18+2""",
    "udphdr": "8 source@0+2 dest@2+2 len@4+2 check@6+2",
    "sctphdr": "12 source@0+2 dest@2+2 vtag@4+4 checksum@8+4",
    "gre_base_hdr": "4 flags@0+2 protocol@2+2",
    "mpls_label": "4 entry@0+4",
    "in_addr": "4 s_addr@0+4",
    "in6_addr": "16 u6_addr8@0+16 u6_addr16@0+16 u6_addr32@0+16",
    "sockaddr": "16 sa_family@0+2 sa_data@2+14 sa_data_min@2+14",
    "sockaddr_in": "16 sin_family@0+2 sin_port@2+2 sin_addr@4+4 __pad@8+8",
    "sockaddr_in6": """28 sin6_family@0+2 sin6_port@2+2 sin6_flowinfo@4+4 sin6_addr@8+16
        sin6_scope_id@24+4""",
    "sockaddr_un": "110 sun_family@0+2 sun_path@2+108",
    "timespec64": "16 tv_sec@0+8 tv_nsec@8+8",
    "__kernel_timespec": "16 tv_sec@0+8 tv_nsec@8+8",
    "bpf_fib_lookup": """64 family@0+1 l4_protocol@1+1 sport@2+2 dport@4+2 tot_len@6+2
        mtu_result@6+2 ifindex@8+4 tos@12+1 flowinfo@12+4 rt_metric@12+4 ipv4_src@16+4
        ipv6_src@16+16 ipv4_dst@32+4 ipv6_dst@32+16 h_vlan_proto@48+2 h_vlan_TCI@50+2 tbid@48+4
        mark@52+4 smac@52+6 dmac@58+6""",
    "bpf_sock_tuple": """36 saddr@0+4 daddr@4+4 sport@8+2 dport@10+2 saddr@0+16 daddr@16+16
        sport@32+2 dport@34+2""",
    "bpf_perf_event_value": "24 counter@0+8 enabled@8+8 running@16+8",
    "bpf_pidns_info": "8 pid@0+4 tgid@4+4",
    "bpf_tunnel_key": """44 tunnel_id@0+4 remote_ipv4@4+4 remote_ipv6@4+16 tunnel_tos@20+1
        tunnel_ttl@21+1 tunnel_ext@22+2 tunnel_flags@22+2 tunnel_label@24+4 local_ipv4@28+4
        local_ipv6@28+16""",
    "bpf_xfrm_state": """28 reqid@0+4 spi@4+4 family@8+2 ext@10+2 remote_ipv4@12+4
        remote_ipv6@12+16""",
    "bpf_redir_neigh": "20 nh_family@0+4 ipv4_nh@4+4 ipv6_nh@4+16",
}


def is_listed(name: str) -> bool:
    return name in _LAYOUTS


def has_layout(name: str, size: int, members: list[str]) -> bool:
    """Whether a listed record has this size and these members, spelled as in the table."""
    words = _LAYOUTS[name].split()
    return str(size) == words[0] and set(members) <= set(words)
