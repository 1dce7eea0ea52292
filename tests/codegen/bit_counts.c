// The bit counts that take any unsigned type, folded by the front end and by the optimiser.
// RUN: %cfront -O2 -g0 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %cfront -fsyntax-only -verify -DERRORS %s

_Static_assert(__builtin_clzg((unsigned char)1) == 7 && __builtin_clzs(1) == 15, "");
_Static_assert(__builtin_ctzg(0ul, -1) == -1 && __builtin_ctzg(8ul, -1) == 3, "");
_Static_assert(__builtin_popcountg(~(unsigned __int128)0) == 128, "");

static int leading(unsigned short bits) { return __builtin_clzg(bits, 99); }

// CHECK: ret i32 9913
int counts(void) { return leading(0) * 100 + leading(4); }

#ifdef ERRORS
int a = __builtin_clzg(1); // expected-error {{1st argument must be a scalar unsigned integer type (was 'int')}}
int b = __builtin_ctzg(1u, 1L); // expected-error {{2nd argument must be a scalar 'int' type (was 'long')}}
int c = __builtin_popcountg(1u, 1); // expected-error {{too many arguments to function call, expected 1, have 2}}
#endif
