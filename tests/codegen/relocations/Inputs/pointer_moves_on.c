/* Right: 13. The pointer has left `head`, which has no room for `x`, before it is used. */
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(void *ctx)
#ifdef TARGET
struct node { unsigned pad[3], x; } keep;
#else
struct node { unsigned x; } __attribute__((preserve_access_index));
unsigned raw[4] = { 10, 11, 12, 13 };
RUN(a) { struct node head, *at = &head; asm volatile("" :: "r"(at)); at = (void *)raw; return at->x; }
#endif
