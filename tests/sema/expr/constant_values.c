// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wno-everything %s
// The types and values of expressions.

#define IS(expr, type) _Static_assert(_Generic((expr), type: 1, default: 0), #expr)
#define HOLDS(expr) _Static_assert(expr, #expr)
#define IS_CONSTANT(x) (sizeof(int) == sizeof(*(8 ? (void *)((long)(x) * 0l) : (int *)8)))

struct bits { unsigned narrow : 3; unsigned full : 32; long small : 5; unsigned long wide : 40; } b;
struct nested { char c; struct { short s; int array[4]; }; };
enum colour { RED, GREEN } colour;
const int three = 3;
const volatile int setting = 3;
const struct { int a; char text[4]; } table[] = {{1, "one"}, {2, "two"}};
int variable, array[8];

IS(2147483648, long);
IS(0x80000000, unsigned);
IS(1ull, unsigned long long);
IS('a', int);
IS(u'a', unsigned short);
IS(1u + 1l, long);
IS(1ul + 1ll, unsigned long long);
IS((char)1 << 1l, int);
IS(1.0f + 1l, float);
IS(+b.narrow, int);
IS(+b.full, unsigned);
IS(+b.small, int);
IS(+b.wide, unsigned long);
IS(+colour, unsigned);
IS(array - array, long);
IS(1 ? (const int *)0 : (volatile int *)0, const volatile int *);
IS(1 ? (const int *)0 : (void *)array, const void *);
IS(1 ? array : (void *)0, int *);
IS(variable ?: 1l, long);
IS(&table[0].a, const int *);
IS(__builtin_bswap64(1), unsigned long);
IS(__sync_fetch_and_add((short *)0, 1), short);
IS(__builtin_preserve_access_index(array), int *);
IS(__builtin_preserve_field_info(b.full, 0), unsigned);
IS(__builtin_btf_type_id(b, 0), unsigned long);
IS(__builtin_preserve_type_info(b, 0), unsigned);
IS(__builtin_preserve_enum_value(*(enum colour *)RED, 0), unsigned long);

HOLDS(-7 / 2 == -3 && -7 % 2 == -1);
HOLDS(-1 > 1u && -1l < 1u);
HOLDS((unsigned char)300 == 44 && (_Bool)256 == 1 && '\xff' == -1);
HOLDS((int)2.9 == 2 && 0.1f != 0.1 && (float)16777217 == 16777216);
HOLDS(((__int128)1 << 100 >> 98) == 4);
HOLDS((0 ?: 5) == 5 && (three ?: 5) == 3);
HOLDS(three * 2 == 6 && table[1].a == 2 && table[1].text[1] == 'w');
HOLDS(&array[5] - &array[2] == 3 && array + 1 > array && &variable != 0);
HOLDS(*&three == 3 && (table + 1)->a == 2 && *("abc" + 1) == 98);
HOLDS(__builtin_offsetof(struct nested, array[2]) == 16);
HOLDS((unsigned long)&((struct nested *)0)->array[2] == 16);
HOLDS(sizeof("abc") == 4 && sizeof(L"ab") == 12 && sizeof(table) == 16);
HOLDS(sizeof((int[]){[9] = 1}) == 40 && sizeof((int[][2]){1, 2, 3}) == 16);
HOLDS(sizeof(void) == 1 && __alignof__(int[3]) == 4);
HOLDS(__builtin_bswap16(0x1234) == 0x3412 && __builtin_rotateleft32(0x80000001, 1) == 3);
HOLDS(__builtin_clzll(1) == 63 && __builtin_ctz(8) == 3 && __builtin_ffs(0) == 0);
HOLDS(__builtin_popcount(-1) == 32 && __builtin_parity(7) == 1 && __builtin_clrsb(-1) == 31);
HOLDS(__builtin_strlen("four") == 4 && __builtin_strcmp("a", "b") < 0);
HOLDS(__builtin_memcmp("ab", "ac", 1) == 0);
HOLDS(__builtin_isinf(__builtin_inf()) && __builtin_isnan(__builtin_nanf("")));
HOLDS(__builtin_expect(2, 0) == 2);
HOLDS(__builtin_constant_p(three) && __builtin_constant_p("text"));
HOLDS(!__builtin_constant_p(variable) && !__builtin_constant_p(setting));
HOLDS(__builtin_types_compatible_p(const int, int) && !__builtin_types_compatible_p(long, long long));
HOLDS(__builtin_classify_type(1) == 1 && __builtin_classify_type(array) == 5);
HOLDS(__builtin_classify_type(b) == 12 && __builtin_classify_type(colour) == 1);
HOLDS(__builtin_object_size(array, 0) == 32 && __builtin_object_size(&array[6], 0) == 8);
HOLDS(IS_CONSTANT(1 + GREEN) && !IS_CONSTANT(three) && !IS_CONSTANT(0 && variable));

void statements(void) {
  IS(({ 1; 2l; }), long);
  IS(({ array; }), int *);
  IS(({ done: 'c'; }), int);
  HOLDS(__builtin_types_compatible_p(typeof(({ 1;; })), void));
  HOLDS(sizeof(__func__) == 11);
}

enum { FROM_VOLATILE = setting }; // expected-error {{expression is not an integer constant expression}}
enum { FROM_FLOAT = 1.0 }; // expected-error {{integer constant expression must have integer type, not 'double'}}
