// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wall %s

enum side { LEFT, RIGHT };
int use(int);
void fill(int *);
typedef void (*fatal_t)(void) __attribute__((noreturn));

int one_arm(int a, int b)
{
	int x; // expected-note {{initialize the variable 'x'}}
	if (a && // expected-warning {{variable 'x' is used uninitialized whenever 'if' condition is false}} expected-note {{remove the 'if' if}} expected-warning {{variable 'x' is used uninitialized whenever '&&' condition is false}} expected-note {{remove the '&&' if}}
	    b)
		x = 1;
	return x; // expected-note 2 {{uninitialized use occurs here}}
}

int jumped_over(int a)
{
	if (a) // expected-warning {{variable 'x' is used uninitialized whenever 'if' condition is true}} expected-note {{remove the 'if' if}}
		goto out;
	int x = 1; // expected-note {{variable 'x' is declared}}
out:
	return x; // expected-note {{uninitialized use occurs here}}
}

int one_case(int a)
{
	int x; // expected-note {{initialize the variable 'x'}}
	switch (a) {
	case 1: // expected-warning {{variable 'x' is used uninitialized whenever switch case is taken}}
		break;
	default:
		x = 2;
	}
	return x; // expected-note {{uninitialized use occurs here}}
}

int first_round(int n)
{
	int x; // expected-warning {{variable 'x' is used uninitialized whenever function 'first_round' is called}} expected-note {{initialize the variable 'x'}}
	do {
		use(x); // expected-note {{uninitialized use occurs here}}
		x = 1;
	} while (n--);
	return 0;
}

int never_set(int n)
{
	int sum; // expected-warning {{variable 'sum' set but not used}} expected-note {{initialize the variable 'sum'}}
	int own = own + 1; // expected-warning {{variable 'own' is uninitialized when used within its own initialization}}
	while (n--)
		sum += own; // expected-warning {{variable 'sum' is uninitialized when used here}}
	return 0;
}

int read_before_filled(int a)
{
	int x; // expected-note {{initialize the variable 'x'}}
	if (a) // expected-warning {{variable 'x' is used uninitialized whenever 'if' condition is false}} expected-note {{remove the 'if' if}}
		x = 1;
	use(x); // expected-note {{uninitialized use occurs here}}
	fill(&x);
	return x;
}

int set_or_doubtful(int a, enum side side)
{
	int filled, covered, constant, output, looped, same = same, either;
	fill(&filled);
	switch (side) {
	case LEFT:
	case RIGHT:
		covered = 1;
	default:
		break;
	}
	if (sizeof(long) == 8)
		constant = 1;
	asm("" : "=r"(output));
	while (a--)
		looped = 1;
	(void)either;
	if (a && (either = use(a)))
		return either;
	return filled + covered + constant + output + looped;
}

int ends_after_continue(int a)
{
	do {
		if (a)
			continue;
		return 1;
	} while (0);
} // expected-warning {{non-void function does not return a value in all control paths}}

int always_true(int a) { if (a || 1) return 1; }
int through_pointer(fatal_t fatal) { fatal(); }
int loops_by_goto(int a) { again: if (use(a)) return 1; goto again; }
_Noreturn void comes_back(int a) { if (a) for (;;) use(a); } // expected-warning {{function declared 'noreturn' should not return}}

int dead_code(int a)
{
	({ goto live; });
	a <<= 40;
live:
	return a << 41; // expected-warning {{shift count >= width of type}}
}

void only_set(void)
{
	int count = 0; // expected-warning {{variable 'count' set but not used}}
	struct { int a; } record, other = {1}; // expected-warning {{variable 'record' set but not used}}
	volatile int port = 0;
	count += 2;
	record = other;
	port++;
}

int *element(void)
{
	int local[2];
	return &local[1]; // expected-warning {{address of stack memory associated with local variable 'local' returned}}
}

// Only the C library's function of this name never returns.
static void _exit(int code) {}
int leaves(void) { _exit(1); } // expected-warning {{non-void function does not return a value}}
