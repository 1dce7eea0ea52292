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
#endif
