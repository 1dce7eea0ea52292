/* What the cases in rules.c would take from vmlinux.h and libbpf's headers. */

#define SEC(name) __attribute__((section(name), used))
#define TAG(text) __attribute__((btf_decl_tag(text)))
#define TAGGED(text) __attribute__((btf_type_tag(text)))
#define NOINLINE __attribute__((noinline))
#define KSYM __attribute__((section(".ksyms")))
#define KCONFIG __attribute__((section(".kconfig")))
#define WEAK __attribute__((weak))
#define HELPER(number, ...) ((void *(*)())number)(__VA_ARGS__)
#define TC SEC("tc") int program(void *context)
#define EMPTY(section) SEC(section) int program(void *context) { return 1; }
#define ON_ACCEPT SEC("fexit/inet_csk_accept") int
#define ON_WAKEUP SEC("tp_btf/sched_wakeup") int program(void *context)
#define MAP(name, kind, value_type, entries, flags) \
	struct { int (*type)[kind], (*max_entries)[entries], (*map_flags)[flags], *key; \
		 value_type *value; } name SEC(".maps")
#define ARRAY(name, value_type) MAP(name, 2, value_type, 1, 0)
#define LOOKUP(map) HELPER(1, &map, &(int){0})

#define WORDS(a, b, c, d, count, ...) WORDS_##count
#define WORDS_1 (void *)ctx[0]
#define WORDS_2 WORDS_1, (void *)ctx[1]
#define WORDS_3 WORDS_2, (void *)ctx[2]
#define WORDS_4 WORDS_3, (void *)ctx[3]
#define BPF_PROG(name, ...) name(unsigned long long *ctx); \
	static inline __attribute__((always_inline)) int ____##name(void *ctx, __VA_ARGS__); \
	int name(unsigned long long *ctx) { return ____##name(ctx, WORDS(__VA_ARGS__, 4, 3, 2, 1)); } \
	static inline __attribute__((always_inline)) int ____##name(void *ctx, __VA_ARGS__)

#define CONGESTION(tag, read, member, value) \
	SEC("struct_ops/a") int BPF_PROG(ssthresh, struct sock *sk) { return 2; } \
	SEC("struct_ops/b") int BPF_PROG(undo, struct sock *sk) { return 2; } \
	SEC("struct_ops/c") int BPF_PROG(avoid, void *sk, unsigned ack, unsigned acked, long more) \
	{ output = read; return 0; } \
	struct tag { void (*ssthresh)(), (*undo_cwnd)(), (*cong_avoid)(); member; }; \
	SEC(".struct_ops") struct tag ops = { (void *)ssthresh, (void *)undo, (void *)avoid, value }

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct sock_common { unsigned short skc_num; };
struct sock { struct sock_common __sk_common; };
struct tcp_sock { unsigned snd_cwnd; };
struct task_struct { int pid; };
struct file { unsigned f_mode; };
struct proto_accept_arg { int flags; };
#pragma clang attribute pop
struct absent { int unused; };
struct __sk_buff { unsigned len; };
enum bpf_func_id { BPF_FUNC_cgrp_storage_delete };

#define READ(member) ({ typeof(member) copy; HELPER(113, &copy, sizeof copy, &(member)); copy; })
#define IS_NEW __builtin_preserve_enum_value(*(enum bpf_func_id *)BPF_FUNC_cgrp_storage_delete, 0)

volatile long input, output;
char terms[] SEC("license") = "GPL";
