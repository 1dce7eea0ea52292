/* Right: an element chosen at run time is assigned without harm to the member after its array. */
#define CORE __attribute__((preserve_access_index))
#define RUN(name) __attribute__((section("tc"), used)) int run_##name(void *ctx)
#ifdef TARGET
struct q { int a, b; };
struct holder { struct q pair[2]; int after; struct q rows[2][2]; int last; } keep;
struct wide { int a, b; }; struct outer { struct wide pair[8]; } keep2;
#else
struct q { int a, b, gone; } CORE;
struct holder { struct q pair[2]; int after; struct q rows[2][2]; int last; } CORE;
const volatile int one = 1;
long raw[16], other[2] = { 5, 9 };
struct holder mine;
RUN(braces) { struct holder *p = (void *)raw; p->after = 5; p->pair[one] = (struct q){ 6 }; return p->pair[one].a + p->after; }
RUN(copy) { struct holder *p = (void *)raw; p->after = 7; p->pair[one] = *(struct q *)other; return p->pair[one].a + p->after; }
RUN(rows) { struct holder *p = (void *)raw; p->last = 7; p->rows[one][one] = (struct q){ 6 }; return p->rows[1][1].a + p->last; }
RUN(own) { mine.after = 8; mine.pair[one] = (struct q){ 6 }; return mine.pair[one].a + mine.after; }
RUN(address) { struct holder *p = (void *)raw; struct q *to = &p->pair[one]; p->after = 9; *to = (struct q){ 6 }; return to->a + p->after; }
struct wide { int gone, a, b; } CORE;
struct outer { struct wide pair[8]; } CORE;
RUN(local) { struct wide w = { .b = 16 * one }; struct outer o = { .pair = { w } }; return o.pair[0].b; }
#endif
