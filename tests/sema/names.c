// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wshadow -Wmissing-prototypes -Wignored-qualifiers %s

int global; // expected-note {{previous declaration is here}}
int unannounced(int global) // expected-warning {{declaration shadows a variable in the global scope}} expected-warning {{no previous prototype for function 'unannounced'}} expected-note {{declare 'static' if the}}
{
	int inner = 0; // expected-note {{previous declaration is here}}
	{
		int inner = global; // expected-warning {{declaration shadows a local variable}}
		return inner;
	}
}

inline int main(void *context); // expected-error {{'main' is not allowed to be declared inline}} expected-error {{first parameter of 'main' (argument count) must be of type 'int'}}
void *memset(void *, int, unsigned); // expected-warning {{incompatible redeclaration of library function 'memset'}} expected-note {{'memset' is a builtin}}
const int qualified(void); // expected-warning {{'const' type qualifier on return type has no effect}}
void inner_static(int a[2][static 2]); // expected-error {{'static' used in non-outermost array type derivation}}
void beyond(int *) __attribute__((nonnull(2))); // expected-error {{'nonnull' attribute parameter 1 is out of bounds}}
void no_text(int, ...) __attribute__((format(printf, 1, 2))); // expected-error {{format argument not a string type}}
int unnamed __attribute__((section(1))); // expected-error {{expected string literal as argument of 'section' attribute}}

int variable __attribute__((section("mixed"))) = 1; // expected-note {{declared here}}
const int constant __attribute__((section("mixed"))) = 1; // expected-error {{'constant' causes a section type conflict with 'variable'}}

enum all_ones : unsigned char { ALL_ONES = -1 };
_Alignas(1) _Alignas(8) int strictest_counts;
register long stack_pointer asm("r10");
__attribute__((unused));
void annotated(int p[_Nonnull 2]);

typedef union { int *number; char *text; } either __attribute__((transparent_union));
void take(either);
static void give(int *p) { take(p); }

_Static_assert("any scalar", "will do");
int exported __attribute__((weakref("global"))); // expected-error {{weakref declaration must have internal linkage}}
static void promised(void) { __label__ absent; } // expected-error {{use of undeclared label 'absent'}}
