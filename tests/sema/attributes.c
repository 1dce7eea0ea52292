// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify %s

int unknown __attribute__((frobnicate(1, 2))); // expected-warning {{unknown attribute 'frobnicate' ignored}}
int odd __attribute__((aligned(3))); // expected-error {{requested alignment is not a power of 2}}
int extra __attribute__((used(1))); // expected-error {{'used' attribute takes no arguments}}
int loose __attribute__((packed)); // expected-warning {{'packed' attribute ignored}}
_Alignas(1) int under; // expected-error {{requested alignment is less than minimum alignment of 4 for type 'int'}}
typedef int __attribute__((mode(ZZ))) modeless; // expected-error {{unknown machine mode 'ZZ'}}
static int hidden __attribute__((weak)); // expected-error {{weak declaration cannot have internal linkage}}
__attribute__((packed)) struct early { int a; }; // expected-warning {{attribute 'packed' is ignored, place it after "struct" to apply attribute to type declaration}}

extern int placed __attribute__((section("a"))); // expected-note {{previous attribute is here}}
int placed __attribute__((section("b"))); // expected-warning {{section does not match previous declaration}}

int defined(void) { return 0; } // expected-note {{previous definition is here}}
int defined(void) __attribute__((section("late"))); // expected-warning {{attribute declaration must precede definition}}

void takes_long(long *);
void locals(void)
{
	int n __attribute__((cleanup(takes_long))); // expected-error {{'cleanup' function 'takes_long' parameter has type 'long *' which is incompatible with type 'int *'}}
	int __attribute__((address_space(1))) far; // expected-error {{automatic variable qualified with an address space}}
}

#pragma clang attribute pop // expected-error {{'#pragma clang attribute pop' with no matching '#pragma clang attribute push'}}
#pragma clang attribute push (__attribute__((preserve_access_index)), apply_to = record) // expected-error {{unterminated '#pragma clang attribute push' at end of file}}
struct inside { int a; };

struct defined { int member; };
struct __attribute__((section("s"))) defined stray; // expected-error {{'section' attribute only applies to}}
