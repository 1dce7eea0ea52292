// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify %s

int twice = 1; // expected-note {{previous definition is here}}
int twice = 2; // expected-error {{redefinition of 'twice'}}
int kind; // expected-note {{previous definition is here}}
typedef int kind; // expected-error {{redefinition of 'kind' as different kind of symbol}}
int retyped; // expected-note {{previous definition is here}}
long retyped; // expected-error {{redefinition of 'retyped' with a different type: 'long' vs 'int'}}
typedef int alias_t; // expected-note {{previous definition is here}}
typedef long alias_t; // expected-error {{typedef redefinition with different types ('long' vs 'int')}}
int signature(int); // expected-note {{previous declaration is here}}
int signature(long); // expected-error {{conflicting types for 'signature'}}
int public(void); // expected-note {{previous declaration is here}}
static int public(void); // expected-error {{static declaration of 'public' follows non-static declaration}}
static int private; // expected-note {{previous definition is here}}
int private; // expected-error {{non-static declaration of 'private' follows static declaration}}

extern int completed[];
int completed[3];
_Static_assert(sizeof completed == 12, "");
_Static_assert(sizeof(int) == 8, "wide"); // expected-error {{static assertion failed due to requirement 'sizeof(int) == 8': wide}}

int char both; // expected-error {{cannot combine with previous 'int' declaration specifier}}
unsigned float signless; // expected-error {{'float' cannot be signed or unsigned}}
static untyped; // expected-error {{type specifier missing, defaults to 'int'}}
inline int not_function; // expected-error {{'inline' can only appear on functions}}
int; // expected-warning {{declaration does not declare anything}}
int negative[-1]; // expected-error {{'negative' declared as an array with a negative size}}
int functions[2](void); // expected-error {{'functions' declared as array of functions of type 'int (void)'}}
int returns_array(void)[2]; // expected-error {{function cannot return array type 'int[2]'}}
void two_voids(void, int); // expected-error {{'void' must be the first and only parameter if specified}}
void same_name(int a, int a); // expected-error {{redefinition of parameter 'a'}} expected-note {{previous declaration is here}}
void hidden(struct unseen *); // expected-warning {{declaration of 'struct unseen' will not be visible outside of this function}}
int variable[twice]; // expected-error {{variable length array declaration not allowed at file scope}}
static const int four = 4;
int folded[four]; // expected-warning {{variable length array folded to constant array as an extension}}

struct later; // expected-note 3 {{forward declaration of 'struct later'}}
struct later never; // expected-error {{tentative definition has type 'struct later' that is never completed}}
struct later many[2]; // expected-error {{array has incomplete element type 'struct later'}}

void locals(void)
{
	struct later local; // expected-error {{variable has incomplete type 'struct later'}}
	int unsized[]; // expected-error {{definition of variable with array type needs an explicit size or an initializer}}
	int again; // expected-note {{previous definition is here}}
	int again; // expected-error {{redefinition of 'again'}}
	extern int outside = 1; // expected-error {{declaration of block scope identifier with linkage cannot have an initializer}}
}
