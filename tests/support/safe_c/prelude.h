#define SEC(name) __attribute__((section(name), used))
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

/* Unoptimised code keeps its values on the stack, where the verifier loses some bounds. So the oracle
 * repeats each test, counts in 64 bits, copies by members, and has no table of pointers. This changes no value. */
#ifdef ORACLE
static NOINLINE u64 retested(u64 value, u64 low, u64 high)
{
	asm volatile("if %0 >= %1 goto +1; %0 = %1; if %0 <= %2 goto +1; %0 = %2"
		     : "+r"(value) : "r"(low), "r"(high));
	return value;
}
#define IN(value, low, high) retested(value, low, high)
#define COUNTER(type) long
#define STRINGS(type, name) static const char name[][4]
#define MEMBERS volatile
#define LENGTH(start, end) ({ u8 *volatile first = start; volatile long size = end - first; size; })
#define COPY(to, from) to[0] = from[0], to[1] = from[1], to[2] = from[2], to[3] = from[3]
#define CLEAR(to) to[0] = to[1] = to[2] = to[3] = to[4] = 0
#else
#define IN(value, low, high) (value)
#define COUNTER(type) type
#define STRINGS(type, name) type name[]
#define MEMBERS
#define LENGTH(start, end) (end - (start))
#define COPY(to, from) __builtin_memcpy(to, from, 20)
#define CLEAR(to) __builtin_memset(to, 0, 20)
#endif

struct __sk_buff {
	MEMBERS u32 len, pkt_type, mark, queue_mapping;
	u32 protocol, vlan_present, vlan_tci, vlan_proto;
	MEMBERS u32 priority, ingress_ifindex, ifindex, tc_index, cb[5], hash, tc_classid, data, data_end;
	u32 napi_id, family, remote_ip4, local_ip4, remote_ip6[4], local_ip6[4], remote_port;
	u32 local_port, data_meta;
	u64 flow_keys, tstamp;
} RELOCATABLE;

static void *(*const lookup)(void *map, const void *key) = (void *)1;
static u64 (*const now)(void) = (void *)5;
static long (*const load_bytes)(const void *skb, u32 offset, void *to, u32 size) = (void *)26;
static long (*const read_kernel)(void *to, u32 size, const void *from) = (void *)113;
char licence[] SEC("license") = "GPL";

/* The verifier checks an index against a whole section or map value, so each table has its own. */
struct row { u32 first, second, cells[24]; };
struct { int (*type)[2], (*max_entries)[2]; u32 *key; struct row *value; } rows SEC(".maps");
u64 in[8] SEC(".data.in");
_Bool flags[2] SEC(".data.flags");
u8 bytes[100] SEC(".data.bytes");
u32 words[10] SEC(".data.words");
u64 longs[16] SEC(".data.longs");
u16 shorts[5] SEC(".data.shorts");
u8 scratch[40] SEC(".data.scratch");

SEC("tc") int prepare(struct __sk_buff *skb)
{
	load_bytes(skb, 14, in, sizeof in);
	load_bytes(skb, 80, bytes, sizeof bytes);
	load_bytes(skb, 90, words, sizeof words);
	load_bytes(skb, 100, longs, sizeof longs);
	load_bytes(skb, 110, shorts, sizeof shorts);
	flags[0] = in[0] & 1, flags[1] = in[1] & 2;
	u32 key = in[2] & 1;
	struct row *row = lookup(&rows, &key);
	return row ? load_bytes(skb, 120, row, sizeof *row) : 0;
}

INLINE struct row *row_at(u32 key) { return lookup(&rows, &key); }
INLINE int within(long value, long low, long high) { return value >= low && value <= high; }
INLINE _Bool outside(u32 value, u32 low, u32 high) { return value < low || value > high; }
static NOINLINE u32 read_word(const u32 *word) { return *word; }
static NOINLINE u32 same(u32 value) { asm volatile(""); return value; }
NOINLINE u64 three_bits(u64 value, int unused) { return value >> 5 & 7; }
NOINLINE int remainder_of(u32 value) { return value % 5; }
