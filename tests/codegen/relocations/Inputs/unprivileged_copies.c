/* Right: all load without CAP_PERFMON. On the bytes 0, 1, 2 and so on they return 21, 7, 5 and 5. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(unsigned *ctx)
char terms[] __attribute__((section("license"), used)) = "GPL";
#define PACKET(p) (void *)(long)ctx[19]; if ((char *)p + 64 > (char *)(long)ctx[20]) return -1
#define FENCE asm volatile("" ::: "memory")
struct q { char pad[20], name[8]; int a; } CORE;
#ifdef TARGET
struct q keep;
struct wide { long first, kept, last; } keep_wide;
#else
long memory[16] = { [7] = 5L << 32 };
const volatile int one = 1;
RUN(fetch) { struct q *p = PACKET(p); struct q copy = *p; return copy.name[one & 7]; }
RUN(place) {
    struct q *p = PACKET(p);
    *p = (struct q){ .name = { 7 } };
    FENCE;
    return p->name[0] + p->name[5];
}
RUN(stride) { struct q *p = (void *)memory; *p = p[2]; FENCE; return p[one].a; }
struct wide { long first, kept, last; } CORE;
static void refill(struct wide *out, struct wide *from) {
    *out = (struct wide){ .first = from->first, .last = 65 };
    out->last = from->last;
}
RUN(refill) {
    struct wide w;
    __builtin_memset(&w, 0, sizeof w);
    refill(&w, (void *)&memory[5]);
    return (w.first + w.last) >> 32;
}
#endif
