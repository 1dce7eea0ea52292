// Before v3 an atomic addition gives no value, and LLVM says so only of optimised code.
// RUN: %cfront -O0 -mcpu=v2 -c -verify %s -o %t
// RUN: %cfront -O2 -mcpu=v2 -DATTRIBUTE=optnone -c -verify %s -o %t

#ifndef ATTRIBUTE
#define ATTRIBUTE used
#endif
#define FUNCTION __attribute__((ATTRIBUTE)) long

long wide;
int word;
_Atomic long atomic;

// expected-error@+1 {{using the result of an atomic addition needs -mcpu=v3 or later}}
FUNCTION fetched(void) { return __sync_fetch_and_add(&wide, 2); }
FUNCTION added(void) { return __atomic_add_fetch(&wide, 2, __ATOMIC_RELAXED); } // expected-error {{using the result}}
FUNCTION subtracted(void) { return __sync_fetch_and_sub(&word, 2); } // expected-error {{using the result}}
FUNCTION incremented(void) { return atomic++; } // expected-error {{using the result}}
FUNCTION assigned(void) { return atomic += 2; } // expected-error {{using the result}}

FUNCTION ignored(int n)
{
	for (; n; n--, __sync_fetch_and_add(&wide, 1))
		atomic++, atomic += 2;
	n ? __sync_fetch_and_add(&word, 1) : __sync_fetch_and_sub(&word, 1);
	(void)({ __sync_fetch_and_add(&wide, 1); });
	return 0;
}
