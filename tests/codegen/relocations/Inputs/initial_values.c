/* Right: 2, 0 and 5. Initial values lie at this file's offsets, so with -DMOVED the load stops. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(unsigned *ctx)
#ifdef TARGET
struct q { long hard, soft, d, c; } keep;
#else
struct q { long soft, hard, c, d; } CORE;
const struct q limits = { 1, 2 };
struct q shared = { 1, 2 }, stored = { 1, 2 };
RUN(constant) { const struct q *p = &limits; return p->hard; }
RUN(zero) { return shared.c; }
RUN(stored) { stored.hard = 5; asm volatile("" ::: "memory"); return stored.hard; }
#ifdef MOVED
RUN(moved) { return shared.hard; }
#endif
#endif
