typedef unsigned long int size;
typedef struct node { struct node *next; int value : 4, : 2; union { char c; float f; }; } node, *link;
struct later;
enum color { RED, GREEN = 1 << 2, BLUE, };
extern const volatile int table[][3], *const *restrict pointers;
long unsigned static counter = 10UL, history[4] = {1, [2] = 'x'};
_Alignas(16) char buffer[sizeof(node) + _Alignof(double)];
_Alignas(long) _Atomic int ticket;
int *_Atomic cursor;
_Atomic(short) flag;
_Static_assert(BLUE == 5, "two " "parts\x1" "2");
_Noreturn void stop(void);
void stop(void);
int (*handler(int, void (*)(void), char *names[const static 2], ...))[3];
void matrix(int n, int cells[*][n]);
int unspecified();
char text[] = {"braces"}, plain[] = "plain";
int scalar = {3};
struct { int x, y[2]; } points[] = {{1, {2, 3}}, [1].y[1] = 4, 5};

int old(a, b) int a; char *b; { return a + *b; }

inline static double mix(register link item, float weight)
{
    auto int i = 0, cells[item->value];
    for (int j = 0, k; j < 3; ++j) cells[j] = j[cells]--, k = -~!j, i = k;
    for (;;) break;
    for (i = 1; i; ) continue;
    while (i && (item || weight)) i >>= 1;
    do ; while (0);
    {}
    if (i) i++; else if (item->c) { goto out; } else i = (i, i), (i = 2, i);
    switch (item->next->value) {
    case RED: case GREEN: i = 1; break;
    default: i = (*item).c % 2 ? 'ab' : L'\n';
    }
    *item = (node){.value = sizeof i, .f = 1e3f};
    i = _Generic(weight, float: 1, const char *: 2, default: 3) + __func__[0];
out:
    return (double)i * 0x1p-2 / (weight - (1.0L - 2)) + old(1ll, (char *)&cells);
}

double use(void) { return mix(0, 1); }
