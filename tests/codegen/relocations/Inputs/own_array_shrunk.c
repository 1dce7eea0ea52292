/* Right: 12, 7 and 7. A step has the size that the records were put there with. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(unsigned *ctx)
#ifdef TARGET
struct q { int a, b; } keep;
#else
struct q { int a, gone, b; } CORE;
int raw[8] = { 10, 11, 12, 13, 14, 15 };
struct q table[3];
RUN(filled) { struct q own[2], *p = own; __builtin_memcpy(own, raw, sizeof own); return p[1].a; }
RUN(written) { struct q *p = table; table[1].b = 7; return p[1].b; }
RUN(each) {
	struct q own[2], *p = own;
	for (int n = 0; n < 2; n++) { raw[0] = 6 + n; __builtin_memcpy(&own[n], raw, sizeof own[n]); }
	return p[1].a;
}
#endif
