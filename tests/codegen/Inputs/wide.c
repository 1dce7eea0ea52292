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

#ifdef __bpf__ /* the host would need a library */
TEST wide_overflows(void)
{
	const u128 top = (u128)1 << 127, word = (u128)1 << 64;
	u128 size;
	__int128 product;
	CHECK(!__builtin_mul_overflow(OPAQUE(-1UL), OPAQUE(-1UL), &size) && size == 1 - 2 * word);
	CHECK(__builtin_mul_overflow(OPAQUE(word), OPAQUE(word), &size) && size == 0);
	CHECK(__builtin_mul_overflow(OPAQUE(top), OPAQUE(2), &size));
	/* Only the carry out of the low product takes this one past 128 bits. */
	CHECK(__builtin_mul_overflow(OPAQUE(~(u128)0 / 3 + 1), OPAQUE(3), &size) && size == 2);
	CHECK(__builtin_mul_overflow(OPAQUE(word), OPAQUE(-1), &size));
	CHECK(!__builtin_mul_overflow(OPAQUE((u128)0), OPAQUE(-1), &size));
	CHECK(!__builtin_mul_overflow(OPAQUE(top), OPAQUE(-1), &product) && product == top);
	CHECK(__builtin_mul_overflow(OPAQUE((__int128)top), OPAQUE(-1), &product));
	return 0;
}
#endif

/* LLVM recognises each of these as a 128-bit product. */
TEST overflow_idioms(void)
{
	unsigned long a = OPAQUE(5UL << 40), b = OPAQUE(3UL << 30), c = OPAQUE(7UL);
	CHECK(a > -1UL / b);
	CHECK(a * c / a == c);
	unsigned long low = (unsigned)a, high = a >> 32, b_low = (unsigned)b, b_high = b >> 32;
	unsigned long first = high * b_low + (low * b_low >> 32);
	unsigned long second = low * b_high + (unsigned)first;
	CHECK(high * b_high + (first >> 32) + (second >> 32) == 15 << 6);
	return 0;
}

static int checks(void)
{
#ifdef __bpf__
	RUN(wide_overflows);
#endif
	RUN(overflow_idioms);
	RUN(products);
	RUN(shifts);
	RUN(quotients);
	RUN(overflows);
	return 0;
}
