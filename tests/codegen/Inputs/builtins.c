#include "check.h"

long counter;
int word = 5;
_Atomic long shared = 3;

TEST atomics(void)
{
	CHECK(__sync_fetch_and_add(&counter, 4) == 0 && __sync_sub_and_fetch(&counter, 1) == 3);
	CHECK(__sync_val_compare_and_swap(&counter, 3, 12) == 3);
	CHECK(!__sync_bool_compare_and_swap(&counter, 3, 13));
	CHECK(__atomic_xor_fetch(&word, 1, __ATOMIC_RELAXED) == 4);
	CHECK(__atomic_exchange_n(&word, -6, __ATOMIC_SEQ_CST) == 4);
	CHECK(__atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED) == 12);
	int expected = 1;
	CHECK(!__atomic_compare_exchange_n(&word, &expected, 2, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
	CHECK(expected == -6);
	__atomic_store_n(&word, 8, __ATOMIC_RELAXED);
	CHECK(__atomic_load_n(&word, __ATOMIC_RELAXED) == 8);
	__sync_lock_release(&word);
	CHECK(word == 0);
	__sync_synchronize();
	static int *_Atomic cursor;
	CHECK((cursor += 3) == (int *)12 && cursor-- == (int *)12 && --cursor == (int *)4);
	shared = 6;
	CHECK(shared++ == 6 && (shared -= 2) == 5);
	return 0;
}

TEST bits(void)
{
	CHECK(__builtin_bswap32(OPAQUE(0x11223344)) == 0x44332211);
	CHECK(__builtin_clzll(OPAQUE(1ULL << 40)) == 23 && __builtin_popcount(OPAQUE(0xf1)) == 5);
	CHECK(__builtin_ctz(OPAQUE(40)) == 3);
	CHECK(__builtin_ffs(OPAQUE(0)) == 0 && __builtin_ffsl(OPAQUE(8L)) == 4);
	CHECK(__builtin_clrsb(OPAQUE(-2)) == 30 && __builtin_parity(OPAQUE(7)) == 1);
	CHECK(__builtin_rotateleft32(OPAQUE(0x80000001), 4) == 0x18 && __builtin_abs(OPAQUE(-3)) == 3);
	CHECK((OPAQUE(0) ?: 4) == 4 && (OPAQUE(2) ?: 4) == 2);
	return 0;
}

TEST in_own_type(void)
{
	unsigned char byte = OPAQUE(200);
	CHECK(__builtin_elementwise_add_sat(byte, byte) == 255);
	CHECK(__builtin_elementwise_sub_sat(OPAQUE(3u), 4u) == 0);
	CHECK(__builtin_elementwise_min(OPAQUE(-1), 2) == -1 && __builtin_elementwise_min(OPAQUE(-1u), 2u) == 2);
	CHECK(__builtin_elementwise_abs(OPAQUE((signed char)-128)) == -128);
	CHECK(__builtin_bswapg(byte) == 200 && __builtin_bswapg(OPAQUE((short)0x80)) == -32768);
	return 0;
}

TEST carries(void)
{
	unsigned carry;
	unsigned long borrow;
	CHECK(__builtin_addc(OPAQUE(-1u), 0, 1, &carry) == 0 && carry == 1);
	CHECK(__builtin_addc(OPAQUE(-1u), 2, 0, &carry) == 1 && carry == 1);
	CHECK(__builtin_addc(OPAQUE(5), 2, 1, &carry) == 8 && carry == 0);
	CHECK(__builtin_subcl(OPAQUE(5), 5, 1, &borrow) == -1ul && borrow == 1);
	CHECK(__builtin_subcl(OPAQUE(5), 4, 1, &borrow) == 0 && borrow == 0);
	return 0;
}

TEST other_spellings(void)
{
	short table[3][5];
	__builtin_nontemporal_store(0o17, &word);
	CHECK(__builtin_nontemporal_load(__builtin_addressof(word)) == 15);
	CHECK(_Countof(table) == 3 && _Countof table[0] == 5);
	return 0;
}

TEST alignments(void)
{
	static char bytes[32] __attribute__((aligned(16)));
	CHECK(__builtin_align_up(OPAQUE(-9), 8) == -8 && __builtin_align_down(OPAQUE(-9), 8) == -16);
	CHECK(__builtin_is_aligned(OPAQUE(24), 8) && !__builtin_is_aligned(OPAQUE(12), 8));
#ifndef __bpf__ /* the verifier refuses bit operations on an address */
	CHECK(__builtin_align_up(bytes + OPAQUE(3), 16) == bytes + 16);
	CHECK(__builtin_align_down(bytes + OPAQUE(19), 8) == bytes + 16);
#endif
	return 0;
}

static int checks(void)
{
	RUN(alignments);
	RUN(atomics);
	RUN(bits);
	RUN(carries);
	RUN(in_own_type);
	RUN(other_spellings);
	return 0;
}
