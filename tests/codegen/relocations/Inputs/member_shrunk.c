/* Right: 7 and 7. `in` has shrunk, and has moved to a place that is aligned to only 4 bytes. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(unsigned *ctx)
#ifdef TARGET
struct part { int a, b, c; };
struct whole { int first; struct part in; long last[2]; } keep;
#else
struct part { int a, b, c, idle; } CORE;
struct whole { long first; struct part in; long last[2]; } CORE;
long memory[8];
const volatile int one = 1;
RUN(bytes) {
    struct whole *w = (void *)memory;
    int words[4];
    w->in.b = 7;
    __builtin_memmove(words, &w->in, sizeof words);
    return words[one & 1];
}
RUN(aligned) {
    struct whole w;
    asm volatile("" :: "r"(&w) : "memory");
    w.in = (struct part){ .b = 7 };
    asm volatile("" ::: "memory");
    return w.in.b;
}
#endif
