#include "check.h"

typedef unsigned __int128 u128;
#define BIG ((u128)0xfedcba9876543210 << 64 | 0x8123456789abcdef)
#define FOLDS(a, operator, b) CHECK((OPAQUE(a) operator OPAQUE(b)) == ((a) operator (b)))

TEST products(void)
{
	FOLDS(BIG, *, BIG + 12345);
	CHECK((u128)OPAQUE(-1UL) * OPAQUE(-3UL) >> 64 == -4UL);
	return 0;
}

TEST shifts(void)
{
	FOLDS(BIG, <<, 0);
	FOLDS(BIG, <<, 13);
	FOLDS(BIG, <<, 64);
	FOLDS(BIG, >>, 63);
	FOLDS(BIG, >>, 100);
	FOLDS((__int128)BIG, >>, 5);
	FOLDS((__int128)BIG, >>, 127);
	return 0;
}

TEST quotients(void)
{
	FOLDS(BIG, /, BIG >> 70);
	FOLDS(BIG, %, BIG - 99);
	FOLDS((__int128)BIG, /, (__int128)1000);
	return 0;
}

TEST overflows(void)
{
	long product;
	unsigned long size;
	int narrow;
	CHECK(!__builtin_mul_overflow(OPAQUE(-3000000000L), OPAQUE(3000000000L), &product));
	CHECK(product == -9000000000000000000L);
	CHECK(__builtin_mul_overflow(OPAQUE(-4000000000L), OPAQUE(3000000000L), &product));
	CHECK(!__builtin_mul_overflow(OPAQUE(4000000000UL), OPAQUE(4000000000UL), &size));
	CHECK(__builtin_mul_overflow(OPAQUE(1UL << 32), OPAQUE(1UL << 32), &size));
	CHECK(__builtin_mul_overflow(OPAQUE(-1L), OPAQUE(1UL), &size));
	CHECK(__builtin_mul_overflow(OPAQUE(-1UL), OPAQUE(-1UL), &product));
	CHECK(__builtin_mul_overflow(OPAQUE(70000), OPAQUE(70000), &narrow));
	CHECK(__builtin_add_overflow(OPAQUE(2147483647), OPAQUE(1), &narrow));
	CHECK(!__builtin_sub_overflow(OPAQUE(1u), OPAQUE(3u), &narrow) && narrow == -2);
	return 0;
}

static int checks(void)
{
	RUN(products);
	RUN(shifts);
	RUN(quotients);
	RUN(overflows);
	return 0;
}
