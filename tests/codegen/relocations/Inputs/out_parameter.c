/* Right: 11, 13 and 5. Only the caller names the member that the callee's copy must bring. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(void *ctx)
#ifdef TARGET
struct same { unsigned a, b; } keep; struct moved { unsigned pad[2], y, x; } keep2;
#else
struct same { unsigned a, b; } CORE;
struct moved { unsigned x, y; } CORE;
unsigned raw[8] = { 10, 11, 12, 13, 14, 15 };
static struct same fetch(struct same *from) { return *from; }
static void relay(struct same *out, struct same *from) { *out = fetch(from); }
static void bump(struct moved *out, struct moved *from) { struct moved own = *from; own.y++; *out = own; }
static void preset(struct moved *out) { struct moved own = { .x = 5 }; own.y = 1; *out = own; }
RUN(result) { struct same got; relay(&got, (void *)raw); return got.b; }
RUN(variable) { struct moved got; bump(&got, (void *)raw); return got.x; }
RUN(braces) { struct moved got; preset(&got); return got.x; }
#endif
