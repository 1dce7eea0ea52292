// An asm that only reads memory is merged and hoisted like a load. Loops around such reads of
// data_end unroll only then, and the verifier may need them unrolled.
// RUN: %cfront -g0 -S -emit-llvm -O2 %s -o - | FileCheck %s

static long read(long *slot)
{
	long value;
	asm("%0 = *(u64 *)(%1 + 0)" : "=r"(value) : "r"(slot), "m"(*slot));
	return value;
}

// CHECK-LABEL: @merged(
// CHECK: call i64 asm
// CHECK-NOT: call i64 asm
long merged(long *slot) { return read(slot) * read(slot); }

// CHECK-LABEL: @kept_apart(
// CHECK: call i64 asm
// CHECK: store
// CHECK: call i64 asm
long kept_apart(long *slot)
{
	*slot = read(slot) + 1;
	return read(slot);
}
