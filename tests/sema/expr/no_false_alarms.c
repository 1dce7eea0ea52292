// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wall -Wextra -Wno-unused-parameter -Wno-unused-but-set-parameter -Wno-unused-but-set-variable -Wno-unused-variable -Wno-empty-body %s
// Idioms that resemble what the warnings look for, and code that never runs.
// expected-no-diagnostics

#define IGNORED(x) ((x) + 1)
#define SAME(a, b) ((a) == (b))
#define BIT(n) ((n) < 32 ? 1u << (n) : 0)
#define PRESENT(p) ((p) ? 1 : 0)

struct point { int x, y; };
struct line { struct point from, to; };
struct tail { int count; unsigned bits : 4; int items[1]; };
struct __attribute__((packed)) wire { char kind; int length; };
extern void optional(void) __attribute__((weak));
void use(long value);
void take(void *any);

struct line zeroed = {0};
struct point named = {.x = 1};
struct point empty = {};
unsigned mask = BIT(40);
unsigned char all_ones = -1;

int idioms(int i, unsigned u, unsigned char byte, volatile int *port, struct tail *t, struct wire *w) {
  int local[2] = {0};
  IGNORED(i);
  (void)i;
  *port;
  i && (use(i), 0);
  if (SAME(i, 1) || (i = 2))
    use(PRESENT(local));
  if (optional)
    use(1 << 31);
  use(byte < u);
  use((i & 7) < u);
  use(t->bits < u);
  use(1 < u);
  const int four = 4;
  typeof(4) copy = 4;
  use(four < u || copy < u);
  use((i > 0) < u);
  use(t->items[3]);
  take(&local[2]);
  take(&w->length);
  use(sizeof(i / 0));
  if (sizeof(i) == 8)
    use(i << 40);
  return 0;
  use(i / 0);
}
