#include "check.h"

struct bits { int a : 3; unsigned b : 14; _Bool c : 1; long : 0; long d : 40; char after; };
struct __attribute__((packed)) tight { char first; unsigned x : 20, y : 31; char last; };
struct pair { long a, b; };
struct three { char a, b, c; };
union either { char small; long large; };

struct bits preset = { -2, 9000, 1, -500000000000, 'z' };
struct tight tight = { 1, 0xabcde, 0x7654321f, 2 };
int sparse[1000] = { [2] = 1, [500 ... 502] = 2, [999] = 3 };
struct { int count; short items[]; } flexible = { 2, { 4, 5 } };

TEST bit_fields(void)
{
	struct bits *p = OPAQUE(&preset);
	CHECK(p->a == -2 && p->b == 9000 && p->c && p->d == -500000000000 && p->after == 'z');
	CHECK((p->a = OPAQUE(5)) == -3 && (p->b += 16384 + 1) == 9001 && p->c++ == 1 && p->c == 1);
	CHECK(--p->d == -500000000001 && p->after == 'z');
	struct tight *q = OPAQUE(&tight);
	q->y++;
	CHECK(q->first == 1 && q->x == 0xabcde && q->y == 0x76543220 && q->last == 2);
	struct bits local = { .b = OPAQUE(3), .after = 1 };
	CHECK(!local.a && local.b == 3 && !local.c && !local.d);
	return 0;
}

static inline __attribute__((always_inline)) struct pair swapped(struct pair p, struct three t)
{
	return (struct pair){ p.b + t.c, p.a };
}

struct triple { long a, b, c; };

static inline __attribute__((always_inline)) struct triple nested(void)
{
	return (struct triple){ 1, ({ struct triple inner = { 5, 6 }; inner.b; }), 3 };
}

TEST values(void)
{
	struct pair p = { OPAQUE(1), 2 };
	p = (struct pair){ p.b, p.a };
	CHECK(p.a == 2 && p.b == 1);
	p = swapped(p, (struct three){ .c = 10 });
	CHECK(p.a == 11 && p.b == 2);
	CHECK((OPAQUE(0) ? p : (struct pair){ 7 }).a == 7);
	CHECK(nested().a == 1 && nested().b == 6);
	CHECK(((union either)OPAQUE(77L)).large == 77);
	return 0;
}

TEST initializers(void)
{
	int next = OPAQUE(1);
	int range[6] = { [1 ... 3] = next };
	CHECK(next++ == 1 && range[0] == 0 && range[3] == 1 && range[4] == 0);
	struct { char name[6]; struct pair pair; } named = { "ab", .pair.b = next };
	CHECK(named.name[1] == 'b' && named.name[5] == 0 && named.pair.a == 0 && named.pair.b == 2);
	int *table = OPAQUE(&sparse[0]);
	CHECK(table[2] == 1 && table[499] == 0 && table[502] == 2 && table[999] == 3);
	CHECK(OPAQUE(&flexible.items[0])[1] == 5);
	return 0;
}

struct block { long words[25]; };

static inline __attribute__((always_inline)) struct block filled(long word)
{
	if (word < 0)
		return (struct block){ { 9 } };
	struct block block = {};
	OPAQUE(&block)->words[24] = word;
	return block;
}

/* These fit the BPF stack only if results are built in place and temporaries share a slot. */
TEST results_in_place(void)
{
	struct block first = filled(1), second = filled(OPAQUE(-1));
	CHECK(OPAQUE(&first)->words[24] == 1 && OPAQUE(&second)->words[0] == 9);
	return 0;
}

TEST shared_temporaries(void)
{
	static struct block blocks[3];
	blocks[0] = filled(1);
	blocks[1] = filled(2);
	blocks[2] = filled(3);
	CHECK(OPAQUE(&blocks[0])[1].words[24] == 2);
	return 0;
}

static int checks(void)
{
	RUN(bit_fields);
	RUN(values);
	RUN(results_in_place);
	RUN(shared_temporaries);
	RUN(initializers);
	return 0;
}
