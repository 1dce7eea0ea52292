/* Constant records and arrays: as values, as objects that are read, and as local tables. */
#include "check.h"

struct one { int a; };
struct pair { signed char small; long large; };

static const struct pair pair = { -1, 2 };
static const struct __attribute__((packed)) { int a; long b; } packed = { 1, 2 };
static const struct pair *const to_pair = &pair;
static const struct pair *const to_literal = &(const struct pair){ -3, 4 };
static const short rows[2][2] = { { -1, 2 }, { 3, -4 } };
__attribute__((weak)) const struct pair replaceable = { -5, 6 };
long before, seen;

static int first_of(struct one value) { return value.a; }

TEST chosen(void)
{
	static const struct one fixed = { 7 };
	struct one value = OPAQUE(1) ? (struct one){ 1 } : (struct one){ 3 };
	CHECK(value.a == 1);
	value = OPAQUE(0) ? (struct one){ 1 } : fixed;
	CHECK(value.a == 7);
	CHECK((OPAQUE(0) ? (struct one){ 1 } : (struct one){ 3 }).a == 3);
	CHECK(first_of(OPAQUE(1) ? fixed : (struct one){ 3 }) == 7);
	CHECK(first_of((0, fixed)) == 7 && first_of(({ fixed; })) == 7);
	return 0;
}

#define KEEPS_THE_STORE(read, value) \
	before = __LINE__; \
	seen = read; \
	CHECK(before == __LINE__ && seen == value)

TEST read(void)
{
	const struct pair *pointer = &pair;
	KEEPS_THE_STORE(pair.large, 2);
	KEEPS_THE_STORE(pair.small, -1);
	KEEPS_THE_STORE(packed.b, 2);
	KEEPS_THE_STORE(to_pair->large, 2);
	KEEPS_THE_STORE(to_literal->small, -3);
	KEEPS_THE_STORE(pointer->small, -1);
	KEEPS_THE_STORE(*(long *)((char *)&pair + 8), 2);
	KEEPS_THE_STORE(rows[1][1], -4);
	KEEPS_THE_STORE(replaceable.small, -5);
	KEEPS_THE_STORE(({ struct pair copy = pair; copy.small; }), -1);
	KEEPS_THE_STORE(({ struct pair copy = { -7, 8 }; copy.small; }), -7);
	return 0;
}

TEST tables(void)
{
	int grid[4][2] = { { 1, 2 }, { 3, 4 }, { 5, 6 }, { 7, 8 } };
	struct one ones[4] = { { 9 }, { 10 } };
	CHECK(grid[OPAQUE(2) & 3][1] == 6 && ones[OPAQUE(1) & 3].a == 10);
	CHECK((struct pair[]){ { 1, 2 }, { 3, 4 } }[OPAQUE(1) & 1].large == 4);
	return 0;
}

TEST folded_sizes(void)
{
	const unsigned size = 8;
	char text[size] = "ab", grid[size / 4][size] = { [1] = "c" };
	_Static_assert(sizeof text == 8 && sizeof grid == 16, "no longer of variable length");
	CHECK(text[1] == 'b' && text[7] == 0 && grid[1][0] == 'c');
	CHECK((char[size]){ 1, 2 }[1] == 2);
	return 0;
}

static int checks(void)
{
	RUN(chosen);
	RUN(read);
	RUN(tables);
	RUN(folded_sizes);
	return 0;
}
