/* Right: run_a returns 0, or the load stops: .y has grown over the 69. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(unsigned *ctx)
char terms[] __attribute__((section("license"), used)) = "GPL";
#ifdef TARGET
struct r { unsigned y : 24, e : 8; } keep;
#else
struct r { unsigned y : 4, gap : 12, e : 8; } CORE r = { .e = 69 };
RUN(a) { return r.y; }
#endif
