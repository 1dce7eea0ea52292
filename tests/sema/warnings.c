// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wall -Wextra %s

enum state { IDLE, BUSY, DONE };
_Noreturn void stop(void);

static int idle_variable; // expected-warning {{unused variable 'idle_variable'}}
static int idle_function(void) { return 0; } // expected-warning {{unused function 'idle_function'}}
static int kept __attribute__((used));

int unused(int ignored) // expected-warning {{unused parameter 'ignored'}}
{
	int idle; // expected-warning {{unused variable 'idle'}}
	int written; // expected-warning {{variable 'written' set but not used}}
	int in_type;
	int excused __attribute__((unused));
	typedef int spare; // expected-warning {{unused typedef 'spare'}}
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-variable"
	int silenced;
#pragma GCC diagnostic pop
	written = 1;
	in_type = 1;
lonely: // expected-warning {{unused label 'lonely'}}
	return (__typeof__(in_type))0;
}

int uninitialized(void)
{
	int n; // expected-note {{initialize the variable 'n' to silence this warning}}
	return n + 1; // expected-warning {{variable 'n' is uninitialized when used here}}
}

int never(void) {} // expected-warning {{non-void function does not return a value}}
int sometimes(int n) { if (n) return 1; } // expected-warning {{non-void function does not return a value in all control paths}}
int both_arms(int n) { if (n) return 1; else return 2; }
int endless(int n) { for (;;) if (n) return 1; }
int stops(int n) { if (n) return 1; stop(); }
int covered(enum state s) { switch (s) { case IDLE: case BUSY: case DONE: return 1; } }

int *escapes(void)
{
	int local = 0;
	return &local; // expected-warning {{address of stack memory associated with local variable 'local' returned}}
}

void slips(enum state s)
{
	switch (s) { // expected-warning {{enumeration values 'BUSY' and 'DONE' not handled in switch}}
	case IDLE:
		break;
	}
	if (s); // expected-warning {{if statement has empty body}} expected-note {{put the semicolon on a separate line}}
}
