/* A `break` or `continue` in a loop's condition or step belongs to that loop, as in clang. */
#include "check.h"

TEST in_step(void)
{
	int rounds = 0;
	for (int outer = 0; outer < OPAQUE(3); outer++)
		for (int i = 0; i < 9; ({ if (i == OPAQUE(2)) break; }), i++)
			rounds++;
	CHECK(rounds == 9);
	return 0;
}

TEST in_condition(void)
{
	int rounds = 0, tests = 0;
	while (({ if (++tests > OPAQUE(4)) break; if (tests == 2) continue; 1; }))
		rounds++;
	CHECK(rounds == 3);
	rounds = tests = 0;
	do
		rounds++;
	while (({ if (++tests == 2) continue; if (tests > OPAQUE(4)) break; 1; }));
	CHECK(rounds == 4);
	return 0;
}

static int checks(void)
{
	RUN(in_step);
	RUN(in_condition);
	return 0;
}
