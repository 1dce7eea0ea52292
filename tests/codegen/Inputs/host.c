/* What BPF has no instructions for. */
#include <stdarg.h>
#include "check.h"

struct mixed { double real; int whole; };
struct floats { float a, b, c; };
struct large { long items[5]; };
int snprintf(char *, unsigned long, const char *, ...);
int strcmp(const char *, const char *);

static long double total(int count, ...)
{
	va_list list, copy;
	long double sum = 0;
	va_start(list, count);
	va_copy(copy, list);
	while (count--) {
		struct mixed mixed = va_arg(copy, struct mixed);
		sum += mixed.real + mixed.whole + va_arg(copy, long double);
		sum += va_arg(copy, struct floats).c + va_arg(copy, struct large).items[4];
		sum += va_arg(copy, int) + va_arg(copy, __int128);
	}
	va_end(copy);
	va_end(list);
	return sum;
}

TEST variadic(void)
{
#define GROUP (struct mixed){ .5, 1 }, 2.0L, (struct floats){ .c = 4 }, \
	(struct large){ .items[4] = 8 }, 16, (__int128)32
	CHECK(total(4, GROUP, GROUP, GROUP, GROUP) == 254);
	char text[40];
	snprintf(text, sizeof text, "%.21Lg", 0.1L);
	CHECK(!strcmp(text, "0.100000000000000000001"));
	return 0;
}

static int corner(int rows, int columns, int (*grid)[columns]) { return grid[rows - 1][columns - 1]; }

TEST variable_lengths(void)
{
	int n = OPAQUE(3);
	typedef int row[n++];
	for (int round = 0; round < 100000; round++) {
		row grid[n * 100];
		grid[3][2] = round;
		CHECK(sizeof grid == 4800 && &grid[3] - grid == 3 && corner(4, 3, grid) == round);
	}
	return 0;
}

static int old_style(small, real) char small; float real; { return small + real; }
int target(void) { return 3; }
int other_name(void) __attribute__((alias("target")));

TEST jumps(void)
{
	static void *const steps[] = { &&one, &&two };
	int sum = 0;
	goto *steps[OPAQUE(1)];
one:
	CHECK(sum == 2);
	CHECK(old_style(257, 2.5) == 3 && other_name() == 3);
	return 0;
two:
	sum += 2;
	goto *steps[OPAQUE(0)];
}

TEST floating(void)
{
	_Atomic double shared = 1;
	shared *= 2.5;
	_Atomic short narrow = 3;
	narrow <<= 2;
	CHECK(shared == 2.5 && narrow == 12);
	int word = 3;
	CHECK(__atomic_max_fetch(&word, -1, __ATOMIC_SEQ_CST) == 3 && __sync_nand_and_fetch(&word, 1) == -2);
	CHECK(__builtin_isnan(OPAQUE(0.0) / 0) && __builtin_isinf_sign(OPAQUE(-1.0f) / 0) == -1);
	CHECK((unsigned long)OPAQUE(1e19) == 10000000000000000000UL && __builtin_signbit(OPAQUE(-0.0)));
	return 0;
}

static int checks(void)
{
	RUN(variadic);
	RUN(variable_lengths);
	RUN(jumps);
	RUN(floating);
	return 0;
}
