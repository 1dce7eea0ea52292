// RUN: %clang_cc1 -triple bpf -fsyntax-only -verify -Wall %s

enum color { RED, GREEN, BLUE };
enum shape { ROUND };
struct pair { int a, b; };
int print(const char *, ...) __attribute__((format(printf, 1, 2)));
void needs(int *) __attribute__((nonnull));
#define BOTH(a, b) ((a) && (b))
#define NULL ((void *)0)

int operands(int i, unsigned u, char c, char *s, int *p, enum color color) // expected-note {{pointer 'p' declared here}}
{
	const char *text = "abc" + i; // expected-warning {{adding 'int' to a string does not append to the string}} expected-note {{use array indexing to}}
	i = i && 4; // expected-warning {{use of logical '&&' with constant operand}} expected-note {{use '&' for a}} expected-note {{remove constant to silence}}
	i = i && BLUE; // expected-warning {{converting the enum constant to a boolean}}
	i = !(i << 2); // expected-warning {{converting the result of '<<' to a boolean; did you mean to compare with '0'?}}
	i = ~(i < 2); // expected-warning {{bitwise negation of a boolean expression; did you mean logical negation?}}
	i = color == ROUND; // expected-warning {{comparison of different enumeration types ('enum color' and 'enum shape')}}
	color = ROUND; // expected-warning {{implicit conversion from enumeration type 'enum shape' to different enumeration type}}
	i = p[c]; // expected-warning {{array subscript is of type 'char'}}
	s = '\0'; // expected-warning {{expression which evaluates to zero treated as a null pointer constant of type 'char *'}}
	i = s == '\0'; // expected-warning {{comparing a pointer to a null character constant; did you mean to compare to NULL?}}
	i = sizeof(p) / sizeof(*p); // expected-warning {{'sizeof (p)' will return the size of the pointer, not the array itself}}
	int table[4]; // expected-note {{array 'table' declared here}}
	i = sizeof(table) / sizeof(short); // expected-warning {{expression does not compute the number of elements in this array; element type is 'int',}} expected-note {{place parentheses around the}}
	i = 300 == c; // expected-warning {{result of comparison of constant 300 with expression of type 'char' is always false}}
	*(int *)0 = 1; // expected-warning {{indirection of non-volatile null pointer will be deleted, not trap}} expected-note {{consider using __builtin_trap() or}}
	p[i] = i++; // expected-warning {{unsequenced modification and access to 'i'}}
	i = i++; // expected-warning {{multiple unsequenced modifications to 'i'}}
	short narrow = 40000; // expected-warning {{implicit conversion from 'int' to 'short' changes value from 40000 to -25536}}
	if ((i & 4) == 1) // expected-warning {{bitwise comparison always evaluates to false}}
		return 1;
	if (i != 1 || i != 2) // expected-warning {{overlapping comparisons always evaluate to true}}
		return 2;
	return *text + narrow;
}

void cases(char c, enum color color)
{
	switch (c) { case 300:; } // expected-warning {{overflow converting case value to switch condition type (300 to 44)}}
	switch (c > 0) { default:; } // expected-warning {{switch condition has boolean value}}
	switch (color) { case 7: default:; } // expected-warning {{case value not in enumerated type 'enum color'}}
}

void arguments(struct pair *pair, long l, char *s)
{
	__builtin_memset(pair, 0, sizeof(pair)); // expected-warning {{'__builtin_memset' call operates on objects of type 'struct pair' while the size is based}} expected-note {{did you mean to}}
	__builtin_memset(pair, sizeof(*pair), 0); // expected-warning {{'size' argument to memset is '0'; did you mean to transpose the last two arguments?}} expected-note {{parenthesize the third argument}}
	print("%d", l); // expected-warning {{format specifies type 'int' but the argument has type 'long'}}
	print("%s %s", s); // expected-warning {{more '%' conversions than data arguments}}
	print("%ld", l, s); // expected-warning {{data argument not used by format string}}
	needs(0); // expected-warning {{null passed to a callee that requires a non-null argument}}
}

int meant(int i, unsigned u, int *p, void **table, enum color color, long l)
{
	signed char bytes[] = {200};
	i = BOTH(i, 4) + !(u << 2) + (color == RED) + sizeof(table) / sizeof(*table);
	i = print("%d", i++);
	__builtin_memset(p, 0, 0);
	print("%5.*s %lu %hhx %p %%", i, "a", l, i, p);
	return bytes[0] + (i > 1 && i < 3);
}
