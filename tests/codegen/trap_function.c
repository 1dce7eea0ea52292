// With -ftrap-function, a trap is an assertion that the optimiser has to prove.
// RUN: %cfront -ftrap-function=build_bug -DSIZE=8 -c %s -o %t.o
// RUN: not %cfront -ftrap-function=build_bug -DSIZE=size -c %s -o %t.o 2>&1 | FileCheck %s

static int checked(int size)
{
	if (size > 8)
		__builtin_trap(); // CHECK: trap_function.c:[[@LINE]]:3: error: {{.*}}'build_bug'
	return size;
}

int program(int size) { return checked(SIZE); }
