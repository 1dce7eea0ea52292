/* Right: each loads without CAP_PERFMON, and returns the packet's fifth byte. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(struct skb *ctx)
#ifdef TARGET
struct header { unsigned a; char b; } keep;
#else
struct header { unsigned a; char b; } CORE;
struct skb { unsigned before[19], data, data_end; };
char saved[12];
static int parse(void **cursor, void *end) { struct header *h = *cursor; return (void *)(h + 1) > end ? 0 : h->b; }
RUN(number) {
	unsigned long start = ctx->data, end = ctx->data_end;
	struct header *h = (void *)start;
	return (void *)(h + 1) > (void *)end ? 0 : h->b;
}
RUN(cursor) { void *cursor = (void *)(long)ctx->data; return parse(&cursor, (void *)(long)ctx->data_end); }
RUN(move) {
	char *start = (void *)(long)ctx->data;
	if (start + sizeof saved > (char *)(long)ctx->data_end)
		return 0;
	__builtin_memmove(saved, start, sizeof saved);
	return saved[4];
}
char first[120] = { 0, 1, 2, 3, 4 }, second[120];
RUN(globals) { __builtin_memmove(second, first, sizeof first); return *(volatile char *)(second + 4); }
RUN(long_move) {
	char *start = (void *)(long)ctx->data;
	if (start + 50 > (char *)(long)ctx->data_end)
		return 0;
	__builtin_memmove(second, start, 50);
	return second[4];
}
struct bpf_dynptr { unsigned long opaque[2]; };
static long (*dynptr_from_mem)(void *, unsigned, long, struct bpf_dynptr *) = (void *)197;
static void *(*dynptr_data)(const struct bpf_dynptr *, unsigned, unsigned) = (void *)203;
RUN(slice) {
	struct bpf_dynptr all;
	first[12] = 4;
	dynptr_from_mem(first, 16, 0, &all);
	struct header *h = dynptr_data(&all, 0, 16);
	return h ? (h + 1)->b : 0;
}
#endif
