// What the kernel's own headers need, which programs written before CO-RE include.
// RUN: %cfront -target x86_64 -fsyntax-only -verify %s
// RUN: %cfront -mcpu=v1 -c -verify %s -o %t.o
// RUN: not %cfront -DUSE -c %s -o %t.o 2>&1 | FileCheck %s
// expected-no-diagnostics

int slow_log2(long);
#define LOG2(n) (__builtin_constant_p(n) ? 63 - __builtin_clzll(n) : slow_log2(n))
struct locks {
	int slots[1 << LOG2(32)];
};
_Static_assert(sizeof(struct locks) == 128, "");

char *append(char *, const char *);
extern inline __attribute__((gnu_inline, overloadable)) char *append(char *to, const char *from)
{
	return to;
}

// CHECK: host_headers.c:[[@LINE+1]]:{{.*}} error: {{.*}}constraint 'a'
static inline void out(int value) { asm volatile("" : : "a"(value)); }

#ifdef USE
void use(int value) { out(value); }
#endif

#ifdef __x86_64__
extern const int __seg_gs per_cpu;
#endif
