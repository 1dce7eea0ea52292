/* Right: 12 and 21. Each reads bytes of a copy that belong to no member that it names. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(void *ctx)
#ifdef TARGET
struct list { unsigned count, items[]; } keep; struct pair { unsigned a, b; } keep2;
#else
struct list { unsigned count, items[]; } CORE;
struct pair { unsigned a, b; } CORE;
struct roomy { struct list list; unsigned spare[4]; };
unsigned raw[8] = { 10, 11, 12, 13, 14, 15 };
static unsigned sum(const unsigned *words) { return words[0] + words[1]; }
RUN(flexible) { struct roomy copy = *(struct roomy *)raw; return copy.list.items[1]; }
RUN(neighbour) { struct pair copy = *(struct pair *)raw; return sum(&copy.a); }
#endif
