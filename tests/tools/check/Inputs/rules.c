/* Each case is compiled alone, behind prelude.h. Its heading says what Linux 6.1 and 6.12 do. */

// helper: refused loads
TC { return !IS_NEW && HELPER(211); }
// helper of another program type: refused refused
TC { return !HELPER(44, context, 0); }
// helper that its program type gained: refused loads
TC { return !HELPER(14); }
// helper that is not built in: refused refused
SEC("kprobe") int program(void *context) { return !HELPER(58, context, 0); }
// helper that sleeps: refused refused
SEC("uprobe") int program(void *context) { long word; return !HELPER(148, &word, 8, 0); }
// helper that sleeps, where it may: loads loads
SEC("uprobe.s") int program(void *context) { long word; return !HELPER(148, &word, 8, 0); }
// map type: refused loads
MAP(storage, 32, int, 0, 1);
TC { return 0; }
// program type: refused loads
EMPTY("netfilter")
// program type that is not built in: refused refused
EMPTY("lirc_mode2")
// attach type: refused loads
EMPTY("cgroup/connect_unix")

// v4 arithmetic: refused loads
TC { return input / (input | 3); }
// v4 arithmetic, guarded: loads loads
TC { return IS_NEW ? input / (input | 3) : 0; }
// v4 opcode, guarded: refused loads
TC { return IS_NEW ? __builtin_bswap32(input) : 0; }
// may_goto: refused loads
TC { asm volatile goto("may_goto %l0" : : : : out); input++; out: return 0; }

// kconfig: refused loads
extern _Bool CONFIG_NETFILTER_BPF_LINK KCONFIG;
TC { return CONFIG_NETFILTER_BPF_LINK; }
// v4 guarded by kconfig: loads loads
extern _Bool CONFIG_NETFILTER_BPF_LINK KCONFIG WEAK;
TC { return CONFIG_NETFILTER_BPF_LINK ? input / (input | 3) : 0; }
// address of a kfunc: refused loads
unsigned tcp_reno_ssthresh(struct sock *) KSYM WEAK;
TC { return !tcp_reno_ssthresh; }
// address of a missing kfunc: loads loads
void no_such(void) KSYM WEAK;
TC { if (no_such) no_such(); return 0; }

// kprobe: attaches attaches
EMPTY("kprobe/inet_csk_accept")
// kprobe misspelt: unattached unattached
EMPTY("kprobe/inet_csk_acept")
// tracepoint: attaches attaches
EMPTY("tp/sched/sched_wakeup")
// tracepoint misspelt: unattached unattached
EMPTY("tp/sched/sched_wakup")
// system call: attaches attaches
EMPTY("tp/syscalls/sys_enter_openat")
// system call misspelt: unattached unattached
EMPTY("ksyscall/opennat")

// raw parameter past the end: unattached unattached
SEC("raw_tp/sched_wakeup") int program(long *ctx) { return ctx[1]; }
// parameter past the end: loads refused
ON_ACCEPT program(long *ctx) { output = ctx[4]; return 0; }
// parameter past the end, guarded: loads loads
ON_ACCEPT program(volatile long *ctx) { if (!IS_NEW) output = ctx[4]; return 0; }
// parameter of another type: misreads loads
ON_ACCEPT BPF_PROG(program, struct sock *sk, struct proto_accept_arg *arg, struct sock *accepted)
{ output = READ(accepted->__sk_common.skc_num); return 0; }
// parameter of another type, in a static function: misreads loads
static NOINLINE void note(struct sock *sk) { output = READ(sk->__sk_common.skc_num); }
ON_ACCEPT program(void **ctx) { note(ctx[2]); return 0; }
// parameter that is only passed on: misreads loads
ON_ACCEPT BPF_PROG(program, struct sock *sk, struct proto_accept_arg *arg, struct sock *accepted)
{ output = (long)accepted; return 0; }
// parameter named like a result: misreads loads
ON_ACCEPT BPF_PROG(program, struct sock *sk, struct proto_accept_arg *arg, long ret)
{ output = ret; return 0; }
// parameter cast to what starts with it: loads loads
ON_ACCEPT program(struct tcp_sock **ctx) { output = READ(ctx[0]->snd_cwnd); return 0; }
// result of a hook: loads loads
SEC("lsm/file_open") int BPF_PROG(program, struct file *file, int ret) { output = ret; return 0; }

// struct_ops: loads loads
CONGESTION(tcp_congestion_ops, acked, char name[16], "probe");
// struct_ops parameter: refused refused
CONGESTION(tcp_congestion_ops, more, char name[16], "probe");
// struct_ops member: refused refused
CONGESTION(tcp_congestion_ops, 0, int flag, 1);
// struct_ops member resized: refused refused
CONGESTION(tcp_congestion_ops, 0, char name[8], "probe");
// struct_ops type: refused refused
CONGESTION(tcp_congestion, 0, int flags, 0);

// kptr: refused loads
void bpf_task_release(struct task_struct *) KSYM WEAK;
struct value { struct task_struct TAGGED("kptr") *task; };
ARRAY(tasks, struct value);
TC {
	struct value *value = LOOKUP(tasks);
	void *old = value ? HELPER(194, &value->task, 0) : 0;
	if (IS_NEW && old) bpf_task_release(old);
	return 0;
}
// kptr_ref: loads refused
struct value { struct key TAGGED("kptr_ref") *key; };
struct key { int usage; } unused;
ARRAY(keys, struct value);
TC { struct value *value = LOOKUP(keys); return value && IS_NEW && HELPER(194, &value->key, 0); }
// kptr_untrusted: refused loads
struct value { struct task_struct TAGGED("kptr_untrusted") *task; };
ARRAY(tasks, struct value);
TC {
	struct value *value = LOOKUP(tasks);
	struct task_struct *task = value ? (void *)value->task : 0;
	return task && task->pid;
}
// uptr: refused refused
struct user { int a; };
struct value { struct user TAGGED("uptr") *user; };
MAP(storage, 29, struct value, 0, 1);
ON_WAKEUP {
	struct value *value = HELPER(156, &storage, HELPER(158), 0, 0);
	return value && value->user && value->user->a;
}
// arg:trusted: refused loads
NOINLINE int is_null(struct task_struct *task TAG("arg:trusted")) { return !task + input; }
ON_WAKEUP { return is_null(HELPER(158)); }
// arg:trusted of no kernel type: refused refused
struct task_strukt { int a; } local;
NOINLINE int is_null(struct task_strukt *task TAG("arg:trusted")) { return !task + input; }
ON_WAKEUP { return is_null(HELPER(158)); }
// arg:untrusted: refused refused
NOINLINE int is_null(struct task_struct *task TAG("arg:untrusted")) { return !task + input; }
ON_WAKEUP { return is_null(HELPER(158)); }
// arg:nonnull: refused loads
NOINLINE int get(volatile long *p TAG("arg:nonnull")) { return *p; }
TC { return get(&input); }
// arg:nonnull, unused: loads loads
NOINLINE int get(long *p TAG("arg:nonnull")) { asm volatile("" : : "r"(p)); return input; }
TC { return get((long *)&input); }
// arg:nonnull, tested anyway: loads loads
NOINLINE int get(volatile long *p TAG("arg:nonnull")) { return p ? *p : 0; }
TC { return get(&input); }
// arg:ctx on the context's type: loads loads
NOINLINE int get(struct __sk_buff *skb TAG("arg:ctx")) { return skb->len; }
TC { return get(context); }

// libbpf and arg:ctx: loads loads
NOINLINE int get(void *skb TAG("arg:ctx")) { return ((struct __sk_buff *)skb)->len; }
TC { return get(context); }
// libbpf and a section: loads loads
EMPTY("tc/ingress")
// libbpf and a module's name: loads loads
EMPTY("fentry/vmlinux:inet_csk_accept")
// libbpf and a kfunc's flavor: loads loads
unsigned tcp_reno_ssthresh___old(struct sock *) KSYM;
TC { return __builtin_preserve_type_info(*(struct absent *)0, 0) && tcp_reno_ssthresh___old(0); }
// libbpf and __ulong: loads loads
struct { int (*type)[2], (*max_entries)[1], *key, *value; enum { NONE } map_extra; } m SEC(".maps");
TC { return 0; }
// libbpf and an unset struct_ops member: loads loads
CONGESTION(tcp_congestion_ops, 0, int flag, 0);
