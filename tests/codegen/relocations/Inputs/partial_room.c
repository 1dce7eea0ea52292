/* Right: 10 and 9. Only the start of `in` is still inside the object, and only that is written. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(unsigned *ctx)
#ifdef TARGET
struct q { int a, b; }; struct w { int x, added; struct q in; } keep;
#else
struct q { int a, b; } CORE;
struct w { int x; struct q in; } CORE;
int raw[2] = { 10, 11 };
struct { struct w w; int after; } g;
RUN(braces) { g.w = (struct w){ .in = *(struct q *)raw }; return g.w.in.a; }
RUN(assigned) { g.after = 9; g.w.in = *(struct q *)raw; asm volatile("" ::: "memory"); return g.after; }
#endif
