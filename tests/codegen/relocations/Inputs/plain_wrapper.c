/* Right: 29. `error` is relocated too, so its local offset does not bound `common`. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(void *ctx)
#ifdef TARGET
struct common { unsigned pad[4], family; }; struct socket { struct common common; unsigned error; } keep;
#else
struct common { unsigned family; } CORE;
struct socket { struct common common; unsigned error; };
unsigned raw[8] = { 10, 11, 12, 13, 14, 15 };
RUN(a) { struct socket *s = (void *)raw; return s->common.family + __builtin_preserve_access_index(s->error); }
#endif
