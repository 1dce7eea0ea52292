/* Right: 7. `in` keeps its size, and has moved to a place that is aligned to only 4 bytes. */
#define CORE __attribute__((preserve_access_index))
#define SEEN(object) asm volatile("" :: "r"(&object) : "memory")
#ifdef TARGET
struct part { int a, b, c, idle; };
struct whole { int first; struct part in; long last[2]; } keep;
#else
struct part { int a, b, c, idle; } CORE;
struct whole { long first; struct part in; long last[2]; } CORE;
__attribute__((section("tc"))) int run_a(unsigned *ctx) {
    struct part given __attribute__((aligned(8))) = { .b = 7 };
    struct whole w;
    SEEN(given);
    SEEN(w);
    w.in = given;
    SEEN(w);
    return w.in.b;
}
#endif
