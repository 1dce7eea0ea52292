/* As much of Linux 6.1, or with -DNEW of 6.12, as the cases in rules.c look at. */

struct bpf_verifier_env { int unused; } env;
struct bpf_ctx_convert {
	int BPF_PROG_TYPE_SCHED_CLS_prog, BPF_PROG_TYPE_KPROBE_prog, BPF_PROG_TYPE_TRACEPOINT_prog;
	int BPF_PROG_TYPE_RAW_TRACEPOINT_prog, BPF_PROG_TYPE_TRACING_prog, BPF_PROG_TYPE_LSM_prog;
	int BPF_PROG_TYPE_STRUCT_OPS_prog, BPF_PROG_TYPE_CGROUP_SOCK_ADDR_prog;
#ifdef NEW
	int BPF_PROG_TYPE_NETFILTER_prog;
#endif
} convert;
enum bpf_func_id {
	BPF_FUNC_map_lookup_elem, BPF_FUNC_check_mtu, BPF_FUNC_kptr_xchg, BPF_FUNC_xdp_adjust_head,
	BPF_FUNC_get_current_task_btf, BPF_FUNC_task_storage_get, BPF_FUNC_get_current_pid_tgid,
	BPF_FUNC_override_return, BPF_FUNC_probe_read, BPF_FUNC_copy_from_user,
#ifdef NEW
	BPF_FUNC_cgrp_storage_delete,
#endif
} helper;
enum {
	BPF_PROG_TYPE_LIRC_MODE2, BPF_MAP_TYPE_ARRAY, BPF_MAP_TYPE_HASH, BPF_MAP_TYPE_TASK_STORAGE,
	BPF_MAP_TYPE_ARRAY_OF_MAPS, BPF_KPTR_REF,
#ifdef NEW
	BPF_MAP_TYPE_CGRP_STORAGE, BPF_MAP_TYPE_ARENA, BPF_TRACE_UPROBE_MULTI, BPF_TCX_INGRESS,
	BPF_CGROUP_UNIX_CONNECT, BPF_LIST_HEAD, BPF_RB_ROOT, BPF_REFCOUNT, BPF_KPTR_PERCPU, ARG_TAG_CTX,
	ARG_TAG_NONNULL, ARG_TAG_TRUSTED, ARG_TAG_NULLABLE, may_goto_depth, bpf_struct_ops_link,
	ARG_KPTR_XCHG_DEST,
#endif
} witnesses;

struct sock_common { unsigned short skc_num; };
struct sock { struct sock_common __sk_common; };
struct tcp_sock { struct sock sk; unsigned snd_cwnd; } tcp;
struct task_struct { int pid; } task;
struct file { unsigned f_mode; };
struct proto_accept_arg { int flags; };
struct tcp_congestion_ops {
	unsigned (*ssthresh)(struct sock *sk);
	void (*cong_avoid)(struct sock *sk, unsigned ack, unsigned acked);
	unsigned (*undo_cwnd)(struct sock *sk);
	char name[16];
	unsigned flags;
};
struct bpf_struct_ops_tcp_congestion_ops { struct tcp_congestion_ops data; } congestion;

/* Used by an asm statement, so that each function keeps its parameters. */
#define BODY(...) { asm volatile("" : : __VA_ARGS__); return 0; }
#ifdef NEW
struct sock *inet_csk_accept(struct sock *sk, struct proto_accept_arg *arg) BODY("r"(sk), "r"(arg))
void bpf_task_release(struct task_struct *p) { asm volatile("" : : "r"(p)); }
#else
struct sock *inet_csk_accept(struct sock *sk, int flags, int *err, _Bool kern) BODY("r"(sk))
#endif
unsigned tcp_reno_ssthresh(struct sock *sk) BODY("r"(sk))
int bpf_lsm_file_open(struct file *file) BODY("r"(file))
int __x64_sys_openat(void *regs) BODY("r"(regs))
typedef void (*btf_trace_sched_wakeup)(void *, struct task_struct *);
btf_trace_sched_wakeup wakeup;
