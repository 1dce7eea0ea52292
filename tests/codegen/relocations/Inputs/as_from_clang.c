/* Right: each loads without CAP_PERFMON and returns 7, as it does from clang. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(unsigned *ctx)
char terms[] __attribute__((section("license"), used)) = "GPL";
struct row { char name[8]; long pad; unsigned char bits : 5; int a; } CORE;
struct narrow { int a, b; } CORE;
struct nest { long first; struct narrow two[2]; } CORE;
#ifdef TARGET
struct row keep;
struct nest keep_nest;
struct pair { int a, b; } keep_pair;
#else
struct pair { int a, b, gone; } CORE;
long memory[32] = { 3, 0, 3, 4, 0, 4 }, spare[32];
RUN(copy_loop) {
    struct row *p = (void *)memory;
    int sum = 0;
    for (int n = 0; n < 2; n++) { struct row r = p[n]; sum += r.name[0]; }
    return sum;
}
RUN(bit_loop) {
    struct row *p = (void *)memory;
    int sum = 0;
    for (int n = 0; n < 3; n++) sum += p[n].bits;
    return sum;
}
static __attribute__((noinline)) void mark(struct row *out, struct row *from) {
    *out = (struct row){ .bits = 7 };
    out->a = from->a;
}
RUN(no_result) {
    struct row r;
    __builtin_memset(&r, 0, sizeof r);
    mark(&r, (void *)memory);
    return r.bits;
}
RUN(copy) {
    struct pair *p = (void *)&spare[16], *q = (void *)&spare[20];
    q->b = 7;
    *p = *q;
    return p->b;
}
RUN(constant_literal) {
    struct pair p = (struct pair){ .b = 7, .gone = 1 };
    asm volatile("" :: "r"(&p) : "memory");
    return p.b;
}
static inline void trace(int is_on, long number) { if (is_on) spare[31] = number; }
RUN(unused_distance) {
    trace(0, (struct row *)(long)ctx[20] - (struct row *)(long)ctx[19]);
    return 7;
}
/* A value that the program has tested is not loaded again after a correction. */
unsigned long place;
char sevens[4] = { 7, 7, 7, 7 };
RUN(tested_braces) {
    if (place >= 4) return 0;
    struct narrow r = { .a = *ctx };
    int found = sevens[place];
    asm volatile("" :: "r"(&r) : "memory");
    return found;
}
RUN(tested_copy) {
    struct row *to = (void *)&spare[0], *from = (void *)&spare[8];
    if (place >= 4) return 0;
    *to = *from;
    return sevens[place] + to->a;
}
RUN(tested_volatile) {
    if (place >= 4) return 0;
    int bits = ((volatile struct row *)&spare[8])->bits;
    return sevens[place] + bits;
}
RUN(either) { return ((struct nest *)&spare[24])->two[*ctx & 1].b + 7; }
#ifdef BYSTANDER
RUN(not_loaded) { return ((struct pair *)&spare[16])->gone; }
#endif
#endif
