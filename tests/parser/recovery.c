// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify %s
// Every error in a file is reported, each once.

int first = 1 // expected-error {{expected ';' after top level declarator}}
int second;

struct point {
	int x // expected-error {{expected ';' at end of declaration list}}
	int y;
};

struct open_ended { int a; } // expected-error {{expected ';' after struct}}
struct next { int b; };

mystery_t unknown; // expected-error {{unknown type name 'mystery_t'}}
point origin; // expected-error {{must use 'struct' tag to refer to type 'point'}}
enum colour { RED GREEN }; // expected-error {{missing ',' between enumerators}}
int 3; // expected-error {{expected identifier or '('}}

int statements(int n)
{
	int a = ; // expected-error {{expected expression}}
	n = a + 1 // expected-error {{expected ';' after expression}}
	if (n +) // expected-error {{expected expression}}
		return missing; // expected-error {{use of undeclared identifier 'missing'}}
	n = (n + 1; // expected-error {{expected ')'}} expected-note {{to match this '('}}
	n = n ? 1; // expected-error {{expected ':'}} expected-note {{to match this '?'}}
	statements(n)); // expected-error {{extraneous ')' before ';'}}
	while n > 0; // expected-error {{expected '(' after 'while'}}
	switch (n) {
	case 1; // expected-error {{expected ':' after 'case'}}
		break // expected-error {{expected ';' after break statement}}
	}
	do { n--; } while (n) // expected-error {{expected ';' after do/while statement}}
	return n // expected-error {{expected ';' after return statement}}
}
} // expected-error {{extraneous closing brace ('}')}}

typedef int number;
int uses_type(void) { return number; } // expected-error {{unexpected type name 'number': expected expression}}
int outer(void)
{
	int inner(void) { return 1; } // expected-error {{function definition is not allowed here}}
	return later; // expected-error {{use of undeclared identifier 'later'}}
}
