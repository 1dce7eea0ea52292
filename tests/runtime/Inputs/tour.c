#include "bpf.h"

struct flow { u32 address; u16 port; };
struct counts { u64 packets; int state : 3; char name[8]; };
struct event { u32 number; char name[16]; };

MAP(flows, HASH, 2, struct flow *key; struct counts *value;);
MAP(slots, ARRAY, 3, u32 *key; long *value;);
MAP(per_cpu, PERCPU_ARRAY, 1, u32 *key; u32 *value;);
MAP(jumps, PROG_ARRAY, 1, int (*key_size)[4]; int (*value_size)[4];);
MAP(ring, RINGBUF, 4096);
MAP(perf, PERF_EVENT_ARRAY, 0, int (*key_size)[4]; int (*value_size)[4];);
MAP(pinned, ARRAY, 1, u32 *key; u32 *value; int (*pinning)[1];);

const volatile int step = 1;
int total = 100;
u32 sent, dropped, ingress, egress, received;
short history[3];

SEC("tc") int count(struct __sk_buff *skb)
{
	struct flow flow;
	u32 zero = 0;

	__builtin_memset(&flow, 0, sizeof flow);
	flow.address = skb->mark;
	flow.port = 80;
	struct counts *counts = bpf_map_lookup_elem(&flows, &flow);
	u32 *own = bpf_map_lookup_elem(&per_cpu, &zero);

	if (counts)
		counts->packets++, counts->state = -2;
	if (own)
		*own += 1;
	total += step;
	skb->mark += history[1];
	return -1;
}

SEC("tc") int jump(struct __sk_buff *skb) { bpf_tail_call(skb, &jumps, 0); return 1; }
SEC("tc") int landing(struct __sk_buff *skb) { return 2; }
SEC("xdp") int shorten(struct xdp_md *context) { return bpf_xdp_adjust_head(context, 4) + 2; }
SEC("syscall") int twice(long *number) { *number *= 2; return 0; }

SEC("xdp") int to_ring(struct xdp_md *context)
{
	struct event *event = bpf_ringbuf_reserve(&ring, sizeof *event, 0);

	if (!event)
		return dropped++;
	*event = (struct event){sent++, "ring"};
	bpf_ringbuf_submit(event, 0);
	return 0;
}

/* By turns a discarded record, a short one and a whole one. */
SEC("xdp") int mixed(struct xdp_md *context)
{
	struct event event = {sent++, "long"}, *unwanted;

	if (event.number % 3)
		return bpf_ringbuf_output(&ring, &event, event.number % 3 == 1 ? 4 : sizeof event, 0);
	if ((unwanted = bpf_ringbuf_reserve(&ring, sizeof event, 0)))
		bpf_ringbuf_discard(unwanted, 0);
	return 0;
}

SEC("xdp") int to_perf(struct xdp_md *context)
{
	struct event event = {sent++, "perf"};

	return bpf_perf_event_output(context, &perf, 0xffffffff, &event, sizeof event);
}

SEC("tracepoint/sched/sched_process_exec") int on_exec(void *context)
{
	struct event event = {sent++};

	bpf_get_current_comm(event.name, sizeof event.name);
	return bpf_perf_event_output(context, &perf, 0xffffffff, &event, sizeof event);
}

SEC("xdp") int on_receive(void *context) { received++; return 2; }
SEC("tc") int on_ingress(void *context) { ingress++; return 0; }
SEC("tc") int on_egress(void *context) { egress++; return 0; }
