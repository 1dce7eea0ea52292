/* Right: 15, 15 and 13. The kernel's size would take the first two past the end of their bytes. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(unsigned *ctx)
#ifdef TARGET
struct q { int a, b, added; } keep;
#else
struct q { int a, b; } CORE;
const volatile int three = 3;
int raw[8] = { 10, 11, 12, 13, 14, 15 };
struct { long bytes[4]; int after; } pool;
RUN(index) { struct q *p = (void *)pool.bytes; pool.after = 9; p[three].b = 6; return p[three].b + pool.after; }
RUN(sum) { long bytes[4]; struct q *p = (void *)bytes; (p + three)->b = 15; asm volatile("" :: "r"(p) : "memory"); return (p + three)->b; }
RUN(filled) { struct q own[3], *p = own; __builtin_memcpy(own, raw, sizeof own); return p[1].a; }
#endif
