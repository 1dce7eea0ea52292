"""Program types, and the section names that loaders know.

Sources: `section_defs` and `bpf_object__elf_collect` in libbpf.c, at each release from 1.0 to 1.7
and in July 2026; `enum bpf_prog_type` and include/linux/bpf_types.h of Linux 6.12.
"""

from __future__ import annotations

from typing import Final

from cfront.basic.memo import cache

# Program types are named as in `enum bpf_prog_type`, in lower case and without `BPF_PROG_TYPE_`.
# The kernel loads these only with CAP_PERFMON, by `is_perfmon_prog_type`.
NEED_PERFMON: Final = (
    "kprobe tracepoint perf_event raw_tracepoint raw_tracepoint_writable tracing lsm struct_ops ext"
).split()
# The struct that a program's parameter points to. Other program types have no fixed one.
CONTEXTS: Final = {
    "socket_filter": "__sk_buff",
    "sched_cls": "__sk_buff",
    "sched_act": "__sk_buff",
    "cgroup_skb": "__sk_buff",
    "lwt_in": "__sk_buff",
    "lwt_out": "__sk_buff",
    "lwt_xmit": "__sk_buff",
    "lwt_seg6local": "__sk_buff",
    "sk_skb": "__sk_buff",
    "flow_dissector": "__sk_buff",
    "xdp": "xdp_md",
    "cgroup_sock": "bpf_sock",
    "cgroup_sock_addr": "bpf_sock_addr",
    "sock_ops": "bpf_sock_ops",
    "sk_msg": "sk_msg_md",
    "kprobe": "pt_regs",
    "perf_event": "bpf_perf_event_data",
    "raw_tracepoint": "bpf_raw_tracepoint_args",
    "raw_tracepoint_writable": "bpf_raw_tracepoint_args",
    "cgroup_device": "bpf_cgroup_dev_ctx",
    "cgroup_sysctl": "bpf_sysctl",
    "cgroup_sockopt": "bpf_sockopt",
    "sk_reuseport": "sk_reuseport_md",
    "sk_lookup": "bpf_sk_lookup",
    "netfilter": "bpf_nf_ctx",
}

# Each program type's section names. `+` means that `/TARGET` may follow, and `@3` that libbpf 1.3
# was the first to know the name.
_NAMES: Final = {
    "socket_filter": "socket",
    "kprobe": """kprobe+ kretprobe+ ksyscall+ kretsyscall+ kprobe.multi+ kretprobe.multi+
        kprobe.session+@5 uprobe+ uprobe.s+ uretprobe+ uretprobe.s+ uprobe.multi+@3
        uprobe.multi.s+@3 uretprobe.multi+@3 uretprobe.multi.s+@3 uprobe.session+@6
        uprobe.session.s+@6 usdt+ usdt.s+@3""",
    "sched_cls": """tc classifier tc/ingress@3 tc/egress@3 tcx/ingress@3 tcx/egress@3
        netkit/primary@3 netkit/peer@3""",
    "sched_act": "action",
    "tracepoint": "tracepoint+ tp+ tracepoint.s+@8 tp.s+@8",
    "xdp": "xdp xdp.frags xdp/devmap xdp/cpumap xdp.frags/devmap xdp.frags/cpumap",
    "perf_event": "perf_event",
    "cgroup_skb": "cgroup/skb cgroup_skb/ingress cgroup_skb/egress",
    "cgroup_sock": """cgroup/sock cgroup/sock_create cgroup/sock_release cgroup/post_bind4
        cgroup/post_bind6""",
    "lwt_in": "lwt_in",
    "lwt_out": "lwt_out",
    "lwt_xmit": "lwt_xmit",
    "sock_ops": "sockops",
    "sk_skb": "sk_skb sk_skb/stream_parser sk_skb/stream_verdict sk_skb/verdict@4",
    "cgroup_device": "cgroup/dev",
    "sk_msg": "sk_msg",
    "raw_tracepoint": "raw_tracepoint+ raw_tp+ raw_tracepoint.s+@8 raw_tp.s+@8",
    "cgroup_sock_addr": """cgroup/bind4 cgroup/bind6
        cgroup/connect4 cgroup/connect6 cgroup/connect_unix@3
        cgroup/sendmsg4 cgroup/sendmsg6 cgroup/sendmsg_unix@3
        cgroup/recvmsg4 cgroup/recvmsg6 cgroup/recvmsg_unix@3
        cgroup/getpeername4 cgroup/getpeername6 cgroup/getpeername_unix@3
        cgroup/getsockname4 cgroup/getsockname6 cgroup/getsockname_unix@3""",
    "lwt_seg6local": "lwt_seg6local",
    "lirc_mode2": "lirc_mode2",
    "sk_reuseport": "sk_reuseport sk_reuseport/migrate",
    "flow_dissector": "flow_dissector",
    "cgroup_sysctl": "cgroup/sysctl",
    "raw_tracepoint_writable": "raw_tracepoint.w+ raw_tp.w+",
    "cgroup_sockopt": "cgroup/getsockopt cgroup/setsockopt",
    "tracing": """fentry+ fentry.s+ fexit+ fexit.s+ fmod_ret+ fmod_ret.s+ tp_btf+ tp_btf.s+@8 iter+
        iter.s+ fsession+@7 fsession.s+@7 fentry.multi+@8 fentry.multi.s+@8 fexit.multi+@8
        fexit.multi.s+@8 fsession.multi+@8 fsession.multi.s+@8""",
    "struct_ops": "struct_ops+ struct_ops.s+@2",
    "ext": "freplace+",
    "lsm": "lsm+ lsm.s+ lsm_cgroup+",
    "sk_lookup": "sk_lookup",
    "syscall": "syscall",
    "netfilter": "netfilter@3",
}

# Sections of variables. `.data`, `.rodata` and `.bss` may also be followed by `.NAME`.
DATA_SECTIONS: Final = (
    "license", "version", ".maps", ".data", ".rodata", ".bss", ".kconfig", ".ksyms",
    ".struct_ops", ".struct_ops.link", ".addr_space.1",
)  # fmt: skip


class ProgramSection:
    """One name that libbpf knows, such as `fentry.s` or `cgroup/connect4`."""

    def __init__(self, name: str, program_type: str, takes_target: bool, minor: int) -> None:
        self.name: Final = name
        self.program_type: Final = program_type
        self.takes_target: Final = takes_target  # `/TARGET` may follow the name
        self.libbpf: Final = (1, minor)  # the first release to know it; 1.0 stands for any older
        self.sleepable: Final = name.endswith(".s") or name == "syscall"
        self.context: Final = CONTEXTS.get(program_type, "")


@cache
def program_sections() -> dict[str, ProgramSection]:
    sections = {}
    for program_type, words in _NAMES.items():
        for word in words.split():
            pattern, _, minor = word.partition("@")
            name = pattern.removesuffix("+")
            sections[name] = ProgramSection(name, program_type, name != pattern, int(minor or "0"))
    return sections


def program_section(section: str) -> ProgramSection | None:
    """What the newest libbpf makes of a function's section. A leading `?` is ignored."""
    section = section.removeprefix("?")
    known = program_sections()
    if section in known:
        return known[section]
    found = known.get(section.partition("/")[0])
    return found if found is not None and found.takes_target else None


def becomes_map(section: str) -> bool:
    """Whether libbpf makes an array map of the section's variables."""
    return (section + ".").startswith((".data.", ".rodata.", ".bss."))


def is_data_section(section: str) -> bool:
    return section.removeprefix("?") in DATA_SECTIONS or becomes_map(section)


def context_pointees(kind: ProgramSection) -> list[str]:
    """What a parameter with `arg:ctx` may point to, by `btf_validate_prog_ctx_type`.

    The usual type is first. `__u64` stands for any integer of its size. Empty means anything.
    """
    program_type = kind.program_type
    if program_type in ("tracepoint", "syscall", "ext"):
        return []
    if kind.name.startswith("iter"):
        return ["struct bpf_iter__*", "void"]
    names = [f"struct {kind.context}"] if kind.context else []
    if program_type.startswith("raw_") or program_type in ("tracing", "lsm", "struct_ops"):
        names.append("__u64")
    names.insert(1, "void")
    if kind.name.startswith("tp_btf"):
        names.append("struct bpf_raw_tracepoint_args")
    if program_type in ("kprobe", "perf_event"):
        names += ["bpf_user_pt_regs_t", "struct pt_regs", "struct user_pt_regs"]
        names.append("struct user_regs_struct")
    return names
