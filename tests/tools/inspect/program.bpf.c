/* Has every kind of BTF type, and something for each part of the summary. */
#define SEC(name) __attribute__((section(name), used))
#define TAG(text) __attribute__((btf_decl_tag(text)))

struct opaque;
union either;
enum state { RUNNING, STOPPED = -1 };
enum wide { BIG = 1ULL << 63 };
struct load { unsigned long weight; } __attribute__((preserve_access_index));
struct task {
	int pid TAG("key");
	unsigned busy : 3;
	struct { struct load loads[4]; };
	char __attribute__((btf_type_tag("user"))) *restrict name;
	struct opaque *opaque;
	union either *either;
	union { float share; _Bool idle; } extra;
	enum state state;
	enum wide wide;
} __attribute__((preserve_access_index));
typedef unsigned int u32;

struct {
	int (*type)[1];
	int (*max_entries)[64];
	u32 *key;
	struct task *value;
} tasks SEC(".maps");

const volatile u32 limit TAG("say \"hi\"\n") = 3;
extern int helper(int) __attribute__((section(".ksyms")));

static __attribute__((noinline)) int weight(struct task *task TAG("trusted"))
{
	return task->loads[2].weight;
}

SEC("tp/sched") int on_switch(struct task *task)
{
	int known = __builtin_preserve_enum_value(*(enum state *)STOPPED, 0);
	return helper(weight(task) + known + __builtin_preserve_type_info(*task, 1));
}
