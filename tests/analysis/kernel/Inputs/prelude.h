/* What the tests need of libbpf's and the kernel's headers. It is included as a system header. */
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

#define NULL ((void *)0)
#define SEC(name) __attribute__((section(name), used))
#define TAG(text) __attribute__((btf_decl_tag(text)))
#define TYPE_TAG(text) __attribute__((btf_type_tag(text)))
#define NOINLINE __attribute__((noinline))
#define HIDDEN __attribute__((visibility("hidden")))
#define __uint(name, number) int (*name)[number]
#define __type(name, type) typeof(type) *name
#define __array(name, type) typeof(type) *name[]

enum {
	HASH = 1, ARRAY, PROG_ARRAY, PERF_EVENT_ARRAY, PERCPU_HASH, STACK_TRACE = 7, LRU_HASH = 9,
	LPM_TRIE = 11, ARRAY_OF_MAPS, QUEUE = 22, RINGBUF = 27, TASK_STORAGE = 29,
};

struct __sk_buff { u32 len, pkt_type, mark; };
struct bpf_spin_lock { u32 value; };
struct bpf_refcount { u32 count; };
struct bpf_timer { u64 opaque[2]; };
struct bpf_dynptr { u64 opaque[2]; };
struct bpf_list_head { u64 opaque[2]; };
struct bpf_list_node { u64 opaque[3]; };
struct bpf_rb_root { u64 opaque[2]; };
struct bpf_rb_node { u64 opaque[4]; };

#define HELPER(number, result, name, ...) static result (*const name)(__VA_ARGS__) = (void *)number
HELPER(1, void *, lookup, void *, const void *);
HELPER(2, long, update, void *, const void *, const void *, u64);
HELPER(6, long, trace_printk, const char *, u32, ...);
HELPER(7, u32, random32, void);
HELPER(12, long, tail_call, void *, void *, u32);
HELPER(26, long, skb_load_bytes, void *, u32, void *, u32);
HELPER(27, long, get_stackid, void *, void *, u64);
HELPER(44, long, xdp_adjust_head, void *, int);
HELPER(93, long, lock, struct bpf_spin_lock *);
HELPER(94, long, unlock, struct bpf_spin_lock *);
HELPER(113, long, probe_read_kernel, void *, u32, const void *);
HELPER(131, void *, reserve, void *, u64, u64);
HELPER(132, void, submit, void *, u64);
HELPER(133, void, discard, void *, u64);
HELPER(148, long, copy_from_user, void *, u32, const void *);
HELPER(158, void *, current_task, void);
HELPER(165, long, format_into, char *, u32, const char *, u64 *, u32);
HELPER(194, void *, kptr_xchg, void *, void *);
HELPER(197, long, dynptr_from_mem, void *, u32, u64, struct bpf_dynptr *);

#define PRINTK(format, ...) ({ \
	static const char text[] = format; \
	trace_printk(text, sizeof text, ##__VA_ARGS__); \
})
#define SNPRINTF(out, format, first, second) ({ \
	static const char text[] = format; \
	u64 values[2]; \
	values[0] = (u64)(first); \
	values[1] = second; \
	format_into(out, sizeof out, text, values, sizeof values); \
})
