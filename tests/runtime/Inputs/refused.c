/* Each program is refused. `// NAME error: TEXT` marks the line and start of its error, and
 * `// NAME note: TEXT` those of a note. */
#include "bpf.h"

struct entry { u32 hits; u8 rows[16]; };
struct header { u16 words[6], protocol; };
struct task_struct { int tgid, no_such_member; } __attribute__((preserve_access_index));

MAP(table, HASH, 4, u32 *key; struct entry *value;);
MAP(ring, RINGBUF, 4096);
int sink;

SEC("tc") int null_member(struct __sk_buff *skb)
{
	u32 key = skb->mark;
	struct entry *entry = bpf_map_lookup_elem(&table, &key); // null_member note: it comes from 'bpf_map_lookup_elem'
	entry->hits += 1; // null_member error: 'entry' may be null
	return 0;
}

static NOINLINE int inner(struct __sk_buff *skb) { return skb->len + sink; }
static NOINLINE int looks_up(u32 key)
{
	u32 *count = bpf_map_lookup_elem(&table, &key);
	return *count; // null_in_callee error: 'count' may be null
}
static NOINLINE int outer(struct __sk_buff *skb) { return inner(skb) * 3; }
SEC("tc") int null_in_callee(struct __sk_buff *skb) { return looks_up(outer(skb)); }

static NOINLINE int keeps_its_own(u32 key)
{
	u32 *other = bpf_map_lookup_elem(&table, &key);
	return bpf_get_prandom_u32() && other ? *other : 0;
}
#define FIRST(pointer) (*(pointer))
SEC("tc") int null_across_call(struct __sk_buff *skb)
{
	u32 key = 0;
	u32 *mine = bpf_map_lookup_elem(&table, &key); // null_across_call note: it comes from
	sink = keeps_its_own(sink);
	return FIRST(mine); // null_across_call error: 'mine' may be null
}

SEC("tc") int null_argument(struct __sk_buff *skb)
{
	int *record = bpf_ringbuf_reserve(&ring, 4, 0);
	bpf_ringbuf_submit(record, 0); // null_argument error: 'record' may be null
	return 0;
}

SEC("xdp") int past_packet(struct xdp_md *context)
{
	struct header *header = (void *)(long)context->data;
	if ((void *)header + 12 > (void *)(long)context->data_end)
		return 0;
	return header->protocol == 8; // past_packet error: 'header->protocol' may be past the end of the packet
}

SEC("xdp") int stale_packet(struct xdp_md *context)
{
	struct header *header = (void *)(long)context->data;
	if ((void *)(header + 1) > (void *)(long)context->data_end)
		return 0;
	bpf_xdp_adjust_head(context, 2); // stale_packet note: a helper that changes the packet
	return header->protocol; // stale_packet error: 'header' no longer points into the packet
}

SEC("tc") int past_value(struct __sk_buff *skb)
{
	u32 key = 0, index = skb->len & 31;
	struct entry *entry = bpf_map_lookup_elem(&table, &key);
	return entry ? entry->rows[index] : 0; // past_value error: 'entry->rows[index]' may be out of bounds
}

SEC("tc") int any_index(struct __sk_buff *skb)
{
	u32 key = 0;
	struct entry *entry = bpf_map_lookup_elem(&table, &key);
	if (entry)
		entry->rows[skb->len] = 1; // any_index error: 'entry->rows[skb->len]' may be out of bounds
	return 0;
}

SEC("tc") int leak(struct __sk_buff *skb)
{
	int *record = bpf_ringbuf_reserve(&ring, 4, 0); // leak note: it was taken here
	if (!record)
		return 0;
	if (skb->len > 100) // leak note: the last test on that path
		return 1;
	bpf_ringbuf_submit(record, 0);
	return 0;
} // leak error: 'record' is still held

SEC("kprobe/do_exit") int direct_read(void *context)
{
	struct task_struct *task = (void *)bpf_get_current_task(); // direct_read note: it comes from here
	return task->tgid; // direct_read error: 'task' is only a number to the verifier
}

SEC("kprobe/do_exit") int wrong_helper(void *context)
{
	return bpf_xdp_adjust_head(context, 2); // wrong_helper error: this kernel does not let a 'kprobe/do_exit' program call 'bpf_xdp_adjust_head'
}

SEC("tc") int endless(struct __sk_buff *skb)
{
	while (bpf_get_prandom_u32()) // endless error: the verifier cannot see that this loop ends
		sink++;
	return 0;
}

SEC("tc") int long_loop(struct __sk_buff *skb)
{
	for (u64 i = 0; i < 1000000; i++) // long_loop error: the verifier gave up on this loop
		if (!bpf_get_prandom_u32())
			return i;
	return 0;
}

SEC("tp_btf/sched_process_exit") int missing_member(u64 *arguments)
{
	struct task_struct *task = (void *)arguments[0];
	sink = task->no_such_member; // missing_member error: this kernel has no 'struct task_struct.no_such_member'
	return 0;
}

SEC("tc") int other_reason(struct __sk_buff *skb)
{
	skb->len = 0; // other_reason error: the verifier refuses this: invalid bpf_context access
	return 0;
}

SEC("fentry/no_such_function") int no_target(void *context) { return 0; } // no_target error: libbpf cannot load this
