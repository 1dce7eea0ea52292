/* Right: 7 and 7. The address of a global's member is no constant in a local's braces. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(unsigned *ctx)
#ifdef TARGET
struct pair { int b, a; } keep;
#else
struct pair { int a, b; } CORE shared;
struct holder { int *at; long more; };
RUN(record) {
    struct holder h = { &shared.b, 1 };
    shared.a = 3, shared.b = 7;
    return *h.at;
}
RUN(array) {
    int *table[] = { &shared.a, &shared.b, &shared.a, &shared.a };
    shared.a = 3, shared.b = 7;
    return *table[1];
}
#endif
