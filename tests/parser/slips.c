// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify %s

struct unfinished { int a; } // expected-error {{expected ';' after struct}}
static int next;
int defaulted(int a = 1); // expected-error {{C does not support default arguments}}
int unsized(int a[static]); // expected-error {{'static' may not be used without an array size}}
int [3] brackets; // expected-error {{brackets are not allowed here; to declare an array, place the brackets after the}}
int compared == 1; // expected-error {{invalid '==' at end of declaration; did you mean '='?}}

void statements(int a)
{
	int list[2] = {1, 2; // expected-error {{expected '}'}} expected-note {{to match this '{'}}
	for (a = 0; a < 2; a++;) // expected-error {{unexpected ';' before ')'}}
		list[a] = 0;
	if (a)) { // expected-error {{extraneous ')' after condition, expected a statement}}
	}
	a = (u64)a; // expected-error {{use of undeclared identifier 'u64'}}
	stuct unfinished *pointer; // expected-error {{use of undeclared identifier 'stuct'; did you mean 'struct'?}}
	asm volatile volatile(""); // expected-error {{duplicate asm qualifier 'volatile'}}
}
