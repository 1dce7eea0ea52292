"""The kernel's helper functions: their numbers, and which programs may call them.

Names lack the `bpf_` that C gives them. Sources: `___BPF_FUNC_MAPPER` in include/uapi/linux/bpf.h,
whose list is closed, and the `bpf_func_proto` records and `get_func_proto` functions of Linux 6.12.
"""

from __future__ import annotations

from typing import Final

from cfront.basic.memo import cache

# A helper's number is its index.
NAMES: Final = """
    unspec map_lookup_elem map_update_elem map_delete_elem probe_read ktime_get_ns trace_printk
    get_prandom_u32 get_smp_processor_id skb_store_bytes l3_csum_replace l4_csum_replace tail_call
    clone_redirect get_current_pid_tgid get_current_uid_gid get_current_comm get_cgroup_classid
    skb_vlan_push skb_vlan_pop skb_get_tunnel_key skb_set_tunnel_key perf_event_read redirect
    get_route_realm perf_event_output skb_load_bytes get_stackid csum_diff skb_get_tunnel_opt
    skb_set_tunnel_opt skb_change_proto skb_change_type skb_under_cgroup get_hash_recalc
    get_current_task probe_write_user current_task_under_cgroup skb_change_tail skb_pull_data
    csum_update set_hash_invalid get_numa_node_id skb_change_head xdp_adjust_head probe_read_str
    get_socket_cookie get_socket_uid set_hash setsockopt skb_adjust_room redirect_map
    sk_redirect_map sock_map_update xdp_adjust_meta perf_event_read_value perf_prog_read_value
    getsockopt override_return sock_ops_cb_flags_set msg_redirect_map msg_apply_bytes msg_cork_bytes
    msg_pull_data bind xdp_adjust_tail skb_get_xfrm_state get_stack skb_load_bytes_relative
    fib_lookup sock_hash_update msg_redirect_hash sk_redirect_hash lwt_push_encap
    lwt_seg6_store_bytes lwt_seg6_adjust_srh lwt_seg6_action rc_repeat rc_keydown skb_cgroup_id
    get_current_cgroup_id get_local_storage sk_select_reuseport skb_ancestor_cgroup_id sk_lookup_tcp
    sk_lookup_udp sk_release map_push_elem map_pop_elem map_peek_elem msg_push_data msg_pop_data
    rc_pointer_rel spin_lock spin_unlock sk_fullsock tcp_sock skb_ecn_set_ce get_listener_sock
    skc_lookup_tcp tcp_check_syncookie sysctl_get_name sysctl_get_current_value sysctl_get_new_value
    sysctl_set_new_value strtol strtoul sk_storage_get sk_storage_delete send_signal
    tcp_gen_syncookie skb_output probe_read_user probe_read_kernel probe_read_user_str
    probe_read_kernel_str tcp_send_ack send_signal_thread jiffies64 read_branch_records
    get_ns_current_pid_tgid xdp_output get_netns_cookie get_current_ancestor_cgroup_id sk_assign
    ktime_get_boot_ns seq_printf seq_write sk_cgroup_id sk_ancestor_cgroup_id ringbuf_output
    ringbuf_reserve ringbuf_submit ringbuf_discard ringbuf_query csum_level skc_to_tcp6_sock
    skc_to_tcp_sock skc_to_tcp_timewait_sock skc_to_tcp_request_sock skc_to_udp6_sock get_task_stack
    load_hdr_opt store_hdr_opt reserve_hdr_opt inode_storage_get inode_storage_delete d_path
    copy_from_user snprintf_btf seq_printf_btf skb_cgroup_classid redirect_neigh per_cpu_ptr
    this_cpu_ptr redirect_peer task_storage_get task_storage_delete get_current_task_btf
    bprm_opts_set ktime_get_coarse_ns ima_inode_hash sock_from_file check_mtu for_each_map_elem
    snprintf sys_bpf btf_find_by_name_kind sys_close timer_init timer_set_callback timer_start
    timer_cancel get_func_ip get_attach_cookie task_pt_regs get_branch_snapshot trace_vprintk
    skc_to_unix_sock kallsyms_lookup_name find_vma loop strncmp get_func_arg get_func_ret
    get_func_arg_cnt get_retval set_retval xdp_get_buff_len xdp_load_bytes xdp_store_bytes
    copy_from_user_task skb_set_tstamp ima_file_hash kptr_xchg map_lookup_percpu_elem
    skc_to_mptcp_sock dynptr_from_mem ringbuf_reserve_dynptr ringbuf_submit_dynptr
    ringbuf_discard_dynptr dynptr_read dynptr_write dynptr_data tcp_raw_gen_syncookie_ipv4
    tcp_raw_gen_syncookie_ipv6 tcp_raw_check_syncookie_ipv4 tcp_raw_check_syncookie_ipv6
    ktime_get_tai_ns user_ringbuf_drain cgrp_storage_get cgrp_storage_delete
""".split()
NUMBERS: Final = {name: number for number, name in enumerate(NAMES)}

# What `license_is_gpl_compatible` accepts.
GPL_COMPATIBLE: Final = (
    "GPL", "GPL v2", "GPL and additional rights", "Dual BSD/GPL", "Dual MIT/GPL", "Dual MPL/GPL",
)  # fmt: skip
_GPL_ONLY: Final = """
    probe_read trace_printk perf_event_read perf_event_output get_stackid get_current_task
    probe_write_user probe_read_str perf_event_read_value perf_prog_read_value override_return
    get_stack fib_lookup rc_repeat rc_keydown rc_pointer_rel tcp_check_syncookie tcp_gen_syncookie
    skb_output probe_read_user probe_read_kernel probe_read_user_str probe_read_kernel_str
    read_branch_records xdp_output seq_printf seq_write seq_printf_btf get_current_task_btf
    check_mtu snprintf timer_init timer_set_callback timer_start timer_cancel task_pt_regs
    get_branch_snapshot trace_vprintk copy_from_user_task tcp_raw_gen_syncookie_ipv4
    tcp_raw_gen_syncookie_ipv6 tcp_raw_check_syncookie_ipv4 tcp_raw_check_syncookie_ipv6
""".split()
# Each pair is a helper and a program type that has its own, free version of it.
_FREE_VERSIONS: Final = (("get_stackid", "perf_event"),)

# Only a sleepable program may call these.
MAY_SLEEP: Final = ("copy_from_user", "copy_from_user_task", "ima_inode_hash", "ima_file_hash")

# The verifier lets nothing be read or written through their result until it is tested for null.
MAY_RETURN_NULL: Final = """
    map_lookup_elem map_lookup_percpu_elem ringbuf_reserve task_storage_get inode_storage_get
    sk_storage_get cgrp_storage_get kptr_xchg dynptr_data per_cpu_ptr tcp_sock sk_lookup_tcp
    sk_lookup_udp skc_lookup_tcp sk_fullsock get_listener_sock skc_to_tcp6_sock skc_to_tcp_sock
    skc_to_tcp_timewait_sock skc_to_tcp_request_sock skc_to_udp6_sock skc_to_unix_sock
    skc_to_mptcp_sock sock_from_file
""".split()

# What some program of each type may call; the attach point can narrow it. `*ROW` stands for all of
# another row, and rows in capitals serve only for that. A type without a row has no fixed set.
_CALLABLE: Final = {
    "BASE": """map_lookup_elem map_update_elem map_delete_elem map_push_elem map_pop_elem
        map_peek_elem map_lookup_percpu_elem get_prandom_u32 get_smp_processor_id get_numa_node_id
        tail_call ktime_get_ns ktime_get_boot_ns ktime_get_tai_ns ringbuf_output ringbuf_reserve
        ringbuf_submit ringbuf_discard ringbuf_query strncmp strtol strtoul get_current_pid_tgid
        get_ns_current_pid_tgid spin_lock spin_unlock jiffies64 timer_init timer_set_callback
        timer_start timer_cancel kptr_xchg for_each_map_elem loop user_ringbuf_drain
        ringbuf_reserve_dynptr ringbuf_submit_dynptr ringbuf_discard_dynptr dynptr_from_mem
        dynptr_read dynptr_write dynptr_data cgrp_storage_get cgrp_storage_delete
        get_current_cgroup_id get_current_ancestor_cgroup_id trace_printk get_current_task
        get_current_task_btf probe_read_user probe_read_kernel probe_read_user_str
        probe_read_kernel_str snprintf_btf snprintf task_pt_regs trace_vprintk per_cpu_ptr
        this_cpu_ptr""",
    "PROBES": """*BASE get_current_uid_gid get_current_comm perf_event_read probe_read
        probe_read_str current_task_under_cgroup send_signal send_signal_thread get_task_stack
        copy_from_user copy_from_user_task task_storage_get task_storage_delete get_func_ip
        get_branch_snapshot find_vma probe_write_user perf_event_read_value""",
    "SOCKETS": """*BASE skc_to_tcp6_sock skc_to_tcp_sock skc_to_tcp_timewait_sock
        skc_to_tcp_request_sock skc_to_udp6_sock skc_to_unix_sock skc_to_mptcp_sock
        ktime_get_coarse_ns""",
    "CGROUPS": "get_local_storage get_retval set_retval",
    "CURRENT": "get_current_uid_gid get_current_comm get_cgroup_classid current_task_under_cgroup",
    "kprobe": """*PROBES perf_event_output get_stackid get_stack override_return get_func_ip
        get_attach_cookie""",
    "tracepoint": "*PROBES perf_event_output get_stackid get_stack get_attach_cookie",
    "perf_event": """*PROBES perf_event_output get_stackid get_stack perf_prog_read_value
        read_branch_records get_attach_cookie""",
    "raw_tracepoint": "*PROBES perf_event_output get_stackid get_stack get_attach_cookie",
    "raw_tracepoint_writable": "*raw_tracepoint",
    "tracing": """*raw_tracepoint skb_output xdp_output skc_to_tcp6_sock skc_to_tcp_sock
        skc_to_tcp_timewait_sock skc_to_tcp_request_sock skc_to_udp6_sock skc_to_unix_sock
        skc_to_mptcp_sock sk_storage_get sk_storage_delete sock_from_file get_socket_cookie
        xdp_get_buff_len seq_printf seq_write seq_printf_btf d_path get_func_arg get_func_ret
        get_func_arg_cnt get_attach_cookie setsockopt getsockopt""",
    "lsm": """*tracing *CGROUPS inode_storage_get inode_storage_delete sk_storage_get
        sk_storage_delete bprm_opts_set ima_inode_hash ima_file_hash get_attach_cookie setsockopt
        getsockopt""",
    "syscall": "*tracing sys_bpf btf_find_by_name_kind sys_close kallsyms_lookup_name",
    "socket_filter": """*SOCKETS skb_load_bytes skb_load_bytes_relative get_socket_cookie
        get_socket_uid perf_event_output""",
    "sched_cls": """*SOCKETS skb_store_bytes skb_load_bytes skb_load_bytes_relative skb_pull_data
        csum_diff csum_update csum_level l3_csum_replace l4_csum_replace clone_redirect
        get_cgroup_classid skb_vlan_push skb_vlan_pop skb_change_proto skb_change_type
        skb_adjust_room skb_change_tail skb_change_head skb_get_tunnel_key skb_set_tunnel_key
        skb_get_tunnel_opt skb_set_tunnel_opt redirect redirect_neigh redirect_peer get_route_realm
        get_hash_recalc set_hash_invalid set_hash perf_event_output skb_under_cgroup
        get_socket_cookie get_socket_uid fib_lookup check_mtu sk_fullsock sk_storage_get
        sk_storage_delete skb_get_xfrm_state skb_cgroup_classid skb_cgroup_id skb_ancestor_cgroup_id
        sk_lookup_tcp sk_lookup_udp sk_release tcp_sock get_listener_sock skc_lookup_tcp
        tcp_check_syncookie skb_ecn_set_ce tcp_gen_syncookie sk_assign skb_set_tstamp
        tcp_raw_gen_syncookie_ipv4 tcp_raw_gen_syncookie_ipv6 tcp_raw_check_syncookie_ipv4
        tcp_raw_check_syncookie_ipv6""",
    "sched_act": "*sched_cls",
    "xdp": """*SOCKETS perf_event_output csum_diff xdp_adjust_head xdp_adjust_meta redirect
        redirect_map xdp_adjust_tail xdp_get_buff_len xdp_load_bytes xdp_store_bytes fib_lookup
        check_mtu sk_lookup_udp sk_lookup_tcp sk_release skc_lookup_tcp tcp_check_syncookie
        tcp_gen_syncookie tcp_raw_gen_syncookie_ipv4 tcp_raw_gen_syncookie_ipv6
        tcp_raw_check_syncookie_ipv4 tcp_raw_check_syncookie_ipv6""",
    "cgroup_skb": """*socket_filter *CGROUPS sk_fullsock sk_storage_get sk_storage_delete
        perf_event_output skb_cgroup_id skb_ancestor_cgroup_id sk_cgroup_id sk_ancestor_cgroup_id
        sk_lookup_tcp sk_lookup_udp sk_release skc_lookup_tcp tcp_sock get_listener_sock
        skb_ecn_set_ce""",
    "cgroup_sock": """*BASE *CGROUPS *CURRENT get_socket_cookie get_netns_cookie perf_event_output
        sk_storage_get ktime_get_coarse_ns""",
    "cgroup_sock_addr": """*SOCKETS *CGROUPS *CURRENT bind get_socket_cookie get_netns_cookie
        perf_event_output sk_lookup_tcp sk_lookup_udp sk_release skc_lookup_tcp sk_storage_get
        sk_storage_delete setsockopt getsockopt""",
    "cgroup_device": "*BASE *CGROUPS *CURRENT perf_event_output",
    "cgroup_sysctl": """*BASE *CGROUPS *CURRENT sysctl_get_name sysctl_get_current_value
        sysctl_get_new_value sysctl_set_new_value ktime_get_coarse_ns perf_event_output""",
    "cgroup_sockopt": """*BASE *CGROUPS *CURRENT get_netns_cookie sk_storage_get sk_storage_delete
        setsockopt getsockopt tcp_sock perf_event_output""",
    "sock_ops": """*SOCKETS *CGROUPS setsockopt getsockopt sock_ops_cb_flags_set sock_map_update
        sock_hash_update get_socket_cookie perf_event_output sk_storage_get sk_storage_delete
        get_netns_cookie load_hdr_opt store_hdr_opt reserve_hdr_opt tcp_sock""",
    "sk_msg": """*SOCKETS msg_redirect_map msg_redirect_hash msg_apply_bytes msg_cork_bytes
        msg_pull_data msg_push_data msg_pop_data perf_event_output get_current_uid_gid
        sk_storage_get sk_storage_delete get_netns_cookie get_cgroup_classid""",
    "sk_skb": """*SOCKETS skb_store_bytes skb_load_bytes skb_pull_data skb_change_tail
        skb_change_head skb_adjust_room get_socket_cookie get_socket_uid sk_redirect_map
        sk_redirect_hash perf_event_output sk_lookup_tcp sk_lookup_udp sk_release skc_lookup_tcp""",
    "sk_lookup": "*SOCKETS perf_event_output sk_assign sk_release",
    "sk_reuseport": """*BASE sk_select_reuseport skb_load_bytes skb_load_bytes_relative
        get_socket_cookie ktime_get_coarse_ns""",
    "flow_dissector": "*SOCKETS skb_load_bytes",
    "lwt_out": """*SOCKETS skb_load_bytes skb_pull_data csum_diff get_cgroup_classid get_route_realm
        get_hash_recalc perf_event_output skb_under_cgroup""",
    "lwt_in": "*lwt_out lwt_push_encap",
    "lwt_xmit": """*lwt_out skb_get_tunnel_key skb_set_tunnel_key skb_get_tunnel_opt
        skb_set_tunnel_opt redirect clone_redirect skb_change_tail skb_change_head skb_store_bytes
        csum_update csum_level l3_csum_replace l4_csum_replace set_hash_invalid lwt_push_encap""",
    "lwt_seg6local": "*lwt_out lwt_seg6_store_bytes lwt_seg6_action lwt_seg6_adjust_srh",
    "netfilter": "*BASE",
}
# What `bpf_base_func_proto` has gained since, for every program type (read in a tree of 2026).
_LATER_BASE: Final = """
    get_current_uid_gid get_current_comm current_task_under_cgroup get_cgroup_classid
    task_storage_get task_storage_delete copy_from_user copy_from_user_task perf_event_read
    perf_event_read_value send_signal send_signal_thread get_task_stack get_branch_snapshot find_vma
""".split()
_TRACERS: Final = "kprobe tracepoint perf_event tracing lsm syscall"
_RAW_TRACERS: Final = f"{_TRACERS} raw_tracepoint raw_tracepoint_writable"
_FOR_CURRENT_TASK: Final = f"""{_RAW_TRACERS} cgroup_sock cgroup_sock_addr cgroup_device
    cgroup_sysctl cgroup_sockopt sk_msg"""
# The helpers that Linux 6.1 gave to fewer types than 6.12, and those types. Probed in Debian's.
_NARROWER_IN_6_1: Final = {
    "get_current_pid_tgid": _FOR_CURRENT_TASK,
    "get_current_cgroup_id": _FOR_CURRENT_TASK,
    "get_current_ancestor_cgroup_id": _FOR_CURRENT_TASK,
    "get_ns_current_pid_tgid": _RAW_TRACERS,
    "current_task_under_cgroup": _RAW_TRACERS,
    "get_attach_cookie": _TRACERS,
}
# What single program types have gained since 6.12. Sources: ebpf-docs of July 2026, and patches.
_LATER: Final = {
    "socket_filter": "get_netns_cookie",
    "sched_cls": "get_netns_cookie",
    "sched_act": "get_netns_cookie",
    "cgroup_skb": "get_netns_cookie",
    "cgroup_sock": "setsockopt getsockopt",
}

# These write to no memory that an argument points to.
ONLY_READ: Final = """
    map_lookup_elem map_update_elem map_delete_elem trace_printk tail_call perf_event_output
    map_push_elem ringbuf_output trace_vprintk strncmp
""".split()
# The argument, counted from 1, that is the buffer which it fills. The next is that buffer's size.
FILLS: Final = {
    "probe_read": 1, "get_current_comm": 1, "skb_load_bytes": 3, "probe_read_str": 1,
    "get_stack": 2, "probe_read_user": 1, "probe_read_kernel": 1, "probe_read_user_str": 1,
    "probe_read_kernel_str": 1, "d_path": 2, "copy_from_user": 1, "snprintf": 1,
    "xdp_load_bytes": 3, "dynptr_read": 1,
}  # fmt: skip
# The argument in which it takes a callback's context, and the one in which the callback gets it.
CALLS_BACK: Final = {
    "for_each_map_elem": (3, 4), "find_vma": (4, 3), "loop": (3, 2), "user_ringbuf_drain": (3, 2),
}  # fmt: skip
# The argument that is a format. Its size follows for `trace_printk`, and then the values; the
# others take an array of values and its size last.
FORMATS: Final = {"trace_printk": 1, "trace_vprintk": 1, "seq_printf": 2, "snprintf": 3}
# What the arguments after the map point to.
MAP_ACCESS: Final[dict[str, tuple[str, ...]]] = {
    "map_lookup_elem": ("key",),
    "map_lookup_percpu_elem": ("key",),
    "map_update_elem": ("key", "value"),
    "map_delete_elem": ("key",),
    "map_push_elem": ("value",),
    "map_pop_elem": ("value",),
    "map_peek_elem": ("value",),
    "sk_storage_get": (),
    "inode_storage_get": (),
    "task_storage_get": (),
    "cgrp_storage_get": (),
}
# Another argument that must point to memory.
_READS: Final = {"perf_event_output": 4, "ringbuf_output": 2, "spin_lock": 1, "spin_unlock": 1}


def needs_memory(helper: str, position: int) -> bool:
    """Whether the argument, counted from 1, is known to be one that may not be null."""
    if helper in MAP_ACCESS:
        return 2 <= position < 2 + len(MAP_ACCESS[helper])
    return position in (FILLS.get(helper), _READS.get(helper)) and helper != "snprintf"


def name_of(number: int) -> str:
    """The helper's name, or "" for a number that no kernel has."""
    return NAMES[number] if 0 < number < len(NAMES) else ""


def is_gpl_only(helper: str, program_type: str) -> bool:
    """With "" for an unknown program type, whether it is so for every type."""
    free_for = [owner for name, owner in _FREE_VERSIONS if name == helper]
    return helper in _GPL_ONLY and not (free_for and (not program_type or program_type in free_for))


def is_refused(helper: str, program_type: str) -> bool:
    """Whether every known kernel keeps the helper from every program of this type."""
    came_later = helper in _LATER_BASE or helper in _LATER.get(program_type, "").split()
    return is_refused_in_6_12(helper, program_type) and not came_later


def is_refused_in_6_12(helper: str, program_type: str) -> bool:
    """Whether Linux 6.12 keeps the helper from every program of this type."""
    return program_type in _CALLABLE and helper not in _row(program_type)


def is_refused_in_6_1(helper: str, program_type: str) -> bool:
    """Whether Linux 6.1 keeps the helper from every program of this type."""
    if program_type in _CALLABLE and helper in _NARROWER_IN_6_1:
        return program_type not in _NARROWER_IN_6_1[helper].split()
    return is_refused_in_6_12(helper, program_type)


@cache
def _row(name: str) -> frozenset[str]:
    words = _CALLABLE[name].split()
    return frozenset(words).union(*[_row(word[1:]) for word in words if word.startswith("*")])
