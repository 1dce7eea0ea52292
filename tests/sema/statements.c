// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify %s

enum state { IDLE, BUSY, DONE };
void release(int *);

int misplaced(int n)
{
	break; // expected-error {{'break' statement not in loop or switch statement}}
	continue; // expected-error {{'continue' statement not in loop statement}}
	case 1: n++; // expected-error {{'case' statement not in switch statement}}
	goto nowhere; // expected-error {{use of undeclared label 'nowhere'}}
here: n++; // expected-note {{previous definition is here}}
here: return; // expected-error {{redefinition of label 'here'}} expected-error {{non-void function 'misplaced' should return a value}}
}

void cases(int n, int *p)
{
	switch (p) {} // expected-error {{statement requires expression of integer type ('int *' invalid)}}
	switch (n) {
	case 1 + 2: // expected-note {{previous case defined here}}
	case 3: // expected-error {{duplicate case value '3'}}
	default: // expected-note {{previous case defined here}}
	default: // expected-error {{multiple default labels in one switch}}
		return n; // expected-error {{void function 'cases' should not return a value}}
	}
}

void guarded(int n)
{
	goto inside; // expected-error {{cannot jump from this goto statement to its label}}
	int held __attribute__((cleanup(release))); // expected-note {{jump bypasses initialization of variable with __attribute__((cleanup))}}
inside:
	switch (n) {
		int sized[n]; // expected-note {{jump bypasses initialization of variable length array}}
	case 0: // expected-error {{cannot jump from switch statement to this case label}}
		break;
	}
}

void assembly(int n)
{
	asm("" : "r"(n)); // expected-error {{invalid output constraint 'r' in asm}}
	asm("" : "=r"(n + 1)); // expected-error {{invalid lvalue in asm output}}
	asm("%1" :: "r"(n)); // expected-error {{invalid operand number in inline asm string}}
	asm("%[none]" :: "r"(n)); // expected-error {{unknown symbolic operand name in inline assembly string}}
#pragma unroll
	n++; // expected-error {{expected a for, while, or do-while loop to follow '#pragma unroll'}}
}
