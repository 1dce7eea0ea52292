#include "check.h"

#define DIVIDES(type, a, b) \
	CHECK(OPAQUE((type)(a)) / OPAQUE((type)(b)) == (type)(a) / (type)(b)); \
	CHECK(OPAQUE((type)(a)) % OPAQUE((type)(b)) == (type)(a) % (type)(b)); \
	CHECK(OPAQUE((type)(a)) / (type)(b) == (type)(a) / (type)(b)); \
	CHECK(OPAQUE((type)(a)) % (type)(b) == (type)(a) % (type)(b))

TEST of_int(void)
{
	DIVIDES(int, -17, 5);
	DIVIDES(int, 17, -5);
	DIVIDES(int, -17, -8);
	DIVIDES(int, -2147483647 - 1, 3);
	return 0;
}

TEST of_long(void)
{
	DIVIDES(long, -100000000007, 10);
	DIVIDES(long, 100000000007, -10);
	DIVIDES(long, -100000000007, -16);
	DIVIDES(long, -9223372036854775807 - 1, 7);
	return 0;
}

struct hop { char address[6]; } hops[10];

TEST of_pointers(void)
{
	CHECK(OPAQUE(&hops[7]) - OPAQUE(&hops[2]) == 5);
	CHECK(OPAQUE(&hops[2]) - OPAQUE(&hops[9]) == -7);
	short narrow = OPAQUE(-9);
	narrow /= OPAQUE(2);
	CHECK(narrow == -4);
	return 0;
}

static int checks(void)
{
	RUN(of_int);
	RUN(of_long);
	RUN(of_pointers);
	return 0;
}
