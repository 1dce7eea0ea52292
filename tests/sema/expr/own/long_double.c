// RUN: %clang_cc1 -triple x86_64 -fsyntax-only -verify %s
// An 80-bit value that a double cannot hold is never folded to a rounded one.

long double literal = 0.1L;
long double exact = -1.5L * 2 + 0x1.8p3L / 4 + 0.0L + 31.125;
long double third = 1.0L / 3; // expected-error {{folded only where 'double' holds every value exactly}}
long double large = 9007199254740993; // expected-error {{folded only where}}

_Static_assert(!__builtin_constant_p(0.1L == 0.1), "left to the program");
_Static_assert(0.5L == 0.5, "exact");
