// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wno-deprecated-non-prototype -Wno-gnu-designator %s
// expected-no-diagnostics
#define SAME(a, b) _Static_assert(__builtin_types_compatible_p(__typeof__(a), b), #a)

typedef int T;
int (*table[3])(int, ...);
SAME(table[0], int (*)(int, ...));
int (*(*nested)(void))[4];
SAME(**nested(), int);
void takes_function(int (T));
SAME(takes_function, void(int (*)(int)));
void takes_array(int a[static const 2], int b[*], int (c));
SAME(takes_array, void(int *, int *, int));
long unsigned int long wide;
SAME(wide, unsigned long long);
__extension__ typedef __signed__ long long __attribute__((aligned(8))) s64;
int __attribute__((unused)) a, __attribute__((unused)) *__attribute__((unused)) b __asm__("bee");
enum small : unsigned char { TOP = 255 };
SAME(TOP, unsigned char);
enum wide { LOW = 1, HIGH = 0x80000000 };
SAME(LOW, unsigned int);
typedef unsigned __attribute__((mode(QI))) byte;
SAME(byte, unsigned char);

int old_style(c, p) char c; long *p; { return c + *p; }

int forms(int n)
{
	__label__ out;
	T T = 1;
	__auto_type copy = &T;
	SAME(copy, int *);
	struct { int a, b[4]; } s = { a: 1, .b = { [0 ... 2] = 7, [3] 1 } };
	switch (n) {
	case 1 ... 5:
		__attribute__((fallthrough));
	case 6:
		[[fallthrough]];
	default:
		n = n ?: ({ int t = s.a; t; });
	}
#pragma unroll
	for (int i = 0; i < 2; i++)
		_Pragma("GCC diagnostic push") n += sizeof(int[3]) + sizeof (struct { int x; }){ 1 }; _Pragma("GCC diagnostic pop")
	asm goto("if %[v] == 0 goto %l[out]" :: [v] "r"(n) :: out);
out: __attribute__((unused));
	return *copy + n;
}
