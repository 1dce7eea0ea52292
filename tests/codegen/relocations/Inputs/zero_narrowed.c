/* Right: run_a returns 0: .y has shrunk, and still lies on zeros. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(unsigned *ctx)
char terms[] __attribute__((section("license"), used)) = "GPL";
#ifdef TARGET
struct q { unsigned char y : 5, e; int rest[4]; } keep;
#else
struct q { unsigned char y : 7, e; int rest[4]; } CORE q = { .e = 69, .rest[3] = 1 };
RUN(a) { return q.y; }
#endif
