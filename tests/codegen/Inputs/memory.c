#include "check.h"

char first[3001], second[3001];
struct record { int length; char text[2000]; long tail; } record, other;

TEST bytes(void)
{
	__builtin_memset(first, 7, 3000);
	CHECK(OPAQUE(&first[0])[0] == 7 && OPAQUE(&first[0])[2999] == 7 && first[3000] == 0);
	first[2990] = 9;
	__builtin_memcpy(second, OPAQUE(&first[0]), 3000);
	CHECK(__builtin_memcmp(first, second, 3001) == 0);
	second[2995] = (char)200;
	CHECK(__builtin_memcmp(first, second, 3001) < 0);
	CHECK(__builtin_memcmp(second + 2980, first + 2980, 19) > 0);
	return 0;
}

TEST overlaps(void)
{
	for (int i = 0; i < 120; i++)
		first[i] = i;
	__builtin_memmove(first + 3, first, 100);
	CHECK(first[2] == 2 && first[3] == 0 && first[102] == 99 && first[103] == 103);
	__builtin_memmove(OPAQUE(&first[0]), first + 5, 100);
	CHECK(first[0] == 2 && first[97] == 99 && first[99] == 104 && first[100] == 97);
	return 0;
}

TEST records(void)
{
	struct record *pointer = OPAQUE(&record);
	pointer->length = 4;
	pointer->tail = 5;
	pointer->text[1999] = 1;
	*pointer = (struct record){ .length = pointer->tail, .tail = pointer->length };
	other = *pointer;
	CHECK(other.length == 5 && other.tail == 4 && other.text[1999] == 0);
	other.length = 6;
	*pointer = OPAQUE(0) ? *pointer : ({ other.tail++; other; });
	CHECK(pointer->length == 6 && pointer->tail == 5);
	struct outer { struct half { long a; } first, second; char rest[1000]; };
	static struct outer outer = { { 1 }, { 2 } };
	outer = (struct outer){ outer.second, outer.first };
	CHECK(outer.first.a == 2 && outer.second.a == 1);
	CHECK((long)&((struct record *)0)->text[OPAQUE(3)] == 7);
	return 0;
}

TEST loops(void)
{
	unsigned long length = OPAQUE(20);
	if (length > 24)
		length = 24;
	second[19] = second[20] = 1;
	for (unsigned long i = 0; i < length; i++)
		second[i] = 0;
	CHECK(second[19] == 0 && second[20] == 1);
	return 0;
}

static int checks(void)
{
	RUN(bytes);
	RUN(overlaps);
	RUN(records);
	RUN(loops);
	return 0;
}
