/* Drops new IPv4 TCP connections to the ports in a map, and counts them for each port.
 *
 * It needs libbpf's headers and the kernel's user-space headers.
 */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/tcp.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#define FRAGMENT_OFFSET_MASK 0x1fff

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1024);
	__type(key, __u16);   /* a port, in host byte order */
	__type(value, __u64); /* connections dropped */
} closed_ports SEC(".maps");

static __always_inline struct tcphdr *tcp_header(struct xdp_md *context)
{
	void *end = (void *)(long)context->data_end;
	struct ethhdr *ethernet = (void *)(long)context->data;
	struct iphdr *ip = (void *)(ethernet + 1);
	struct tcphdr *tcp;

	if ((void *)(ip + 1) > end || ethernet->h_proto != bpf_htons(ETH_P_IP))
		return NULL;
	if (ip->protocol != IPPROTO_TCP || ip->frag_off & bpf_htons(FRAGMENT_OFFSET_MASK))
		return NULL;
	tcp = (void *)ip + ip->ihl * 4;
	return (void *)(tcp + 1) > end ? NULL : tcp;
}

SEC("xdp")
int filter_ports(struct xdp_md *context)
{
	struct tcphdr *tcp = tcp_header(context);

	if (!tcp || !tcp->syn || tcp->ack)
		return XDP_PASS;

	__u16 port = bpf_ntohs(tcp->dest);
	__u64 *dropped = bpf_map_lookup_elem(&closed_ports, &port);

	if (!dropped)
		return XDP_PASS;
	__sync_fetch_and_add(dropped, 1);
	return XDP_DROP;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
