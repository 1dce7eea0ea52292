#include "check.h"

long trail;
static void note(int *digit) { trail = trail * 10 + *digit; }
#define GUARD(name, digit) int name __attribute__((cleanup(note))) = digit
#define LEAVES(call, digits) do { trail = 0; call; CHECK(trail == digits); } while (0)

static __attribute__((noinline)) int nested(int way)
{
	GUARD(a, 1);
	int rounds = 0;
	for (GUARD(i, 2); rounds < 2; rounds++) {
		GUARD(b, 3);
		if (way == 0)
			break;
		if (way == 1)
			continue;
		GUARD(c, 4);
		if (way == 2)
			goto out;
		if (way == 3)
			return trail + 8;
	}
	trail = trail * 10 + 5;
out:
	return 0;
}

static __attribute__((noinline)) void backwards(int rounds)
{
again:;
	GUARD(a, rounds);
	{
		GUARD(b, 7);
		if (rounds-- == 2)
			goto again;
	}
}

static __attribute__((noinline)) int expression(int early)
{
	int value = 1 + ({ GUARD(a, 1); if (early) goto out; GUARD(b, 2); a + b; });
	return value;
out:
	return -1;
}

static __attribute__((noinline)) void cases(int which)
{
	switch (which) {
	case 1: { GUARD(a, 1); }
	case 2 ... 200: { GUARD(b, 2); if (which > 1) break; GUARD(c, 3); }
	default: { GUARD(d, 4); }
	}
}

/* The jump passes a declaration, whose variable must live all the same. */
static __attribute__((noinline)) int bypass(int skip)
{
	if (skip)
		goto inside;
	{
		volatile int kept = 1;
inside:
		kept = 6;
		{ volatile int other = 9; (void)other; }
		return kept;
	}
}

static int checks(void)
{
	LEAVES(nested(OPAQUE(0)), 3251);
	LEAVES(nested(OPAQUE(1)), 33251);
	LEAVES(nested(OPAQUE(2)), 4321);
	LEAVES(CHECK(nested(OPAQUE(3)) == 8), 4321);
	LEAVES(nested(OPAQUE(4)), 4343251);
	LEAVES(backwards(OPAQUE(2)), 7271);
	LEAVES(CHECK(expression(OPAQUE(0)) == 4), 21);
	LEAVES(CHECK(expression(OPAQUE(1)) == -1), 1);
	LEAVES(cases(OPAQUE(1)), 1324);
	LEAVES(cases(OPAQUE(200)), 2);
	LEAVES(cases(OPAQUE(201)), 4);
	trail = 0;
	switch (sizeof(int)) {
	case 1: { GUARD(a, 1); }
	{ case 4: trail = 4; }
	case 8: { GUARD(b, 8); break; }
	default: trail = 0;
	}
	CHECK(trail == 48);
	CHECK(bypass(OPAQUE(1)) == 6);
	return 0;
}
