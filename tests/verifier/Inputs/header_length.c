/* A size comes from a tested bit-field, whose neighbour in the byte is known. Must load. */
#define SEC(name) __attribute__((section(name), used))
#define SIZE(type) __builtin_preserve_type_info(*(type *)0, 1)
static long (*const load_bytes)(void *skb, unsigned at, void *to, unsigned size) = (void *)26;
char licence[] SEC("license") = "GPL";

struct iphdr {
	unsigned char ihl : 4, version : 4, tos;
	unsigned short tot_len, id, frag_off;
	unsigned char ttl, protocol;
	unsigned short check;
	unsigned saddr, daddr;
} __attribute__((preserve_access_index));

SEC("tc") int options(unsigned *skb)
{
	union { struct iphdr ip; char room[80]; } header = {};
	unsigned size = skb[0] & 1 ? SIZE(struct iphdr) : SIZE(struct iphdr) * 2;
	if (load_bytes(skb, 0, &header, size) || header.ip.version != 4)
		return 0;
	unsigned words = header.ip.ihl;
	if (words > 5)
		load_bytes(skb, 0, &header, size - SIZE(struct iphdr) + words * 4);
	return 0;
}
