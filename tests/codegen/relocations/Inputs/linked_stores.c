/* Right: 42 and 5. Only the second file stores, and it reads no member itself. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(unsigned *ctx)
#ifdef TARGET
struct q { int hard, soft; } keep;
#else
struct q { int soft, hard; } CORE;
int set(void), preset(struct q *out, int soft);
#ifdef SECOND
extern struct q g;
int set(void) { return g.hard = 42; }
int preset(struct q *out, int soft) { struct q own = { soft, 6 }; if (out) *out = own; return 0; }
#else
struct q g = { 1, 2 };
RUN(global) { set(); return g.hard; }
RUN(argument) { struct q got = {}; preset(&got, 5); return got.soft; }
#endif
#endif
