// RUN: %cfront -O2 -g0 -S -emit-llvm -Xclang -disable-llvm-passes %s -o - | FileCheck %s
// RUN: %cfront -O2 -g0 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=INLINING
// RUN: %cfront -O0 -g0 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=PLAIN
// PLAIN-NOT: {{llvm.expect|branch_weights}}

extern long step(long);
static inline long slow(long x)
{
	long sum = step(x);
	sum += step(sum * 3);
	sum ^= step(sum + 5);
	return sum + step(sum >> 2);
}

// CHECK-LABEL: @rare(
// CHECK: @llvm.expect.i1(i1 %{{.*}}, i1 false)
// INLINING-LABEL: @rare(
// INLINING: call {{.*}} @slow(
long rare(long x)
{
	if (x > 42) [[clang::unlikely]]
		return slow(x) + slow(step(1));
	return 0;
}

// Both operands are likely, so `b` is unlikely.
// CHECK-LABEL: @both(
// CHECK: @llvm.expect.i1(i1 %{{.*}}, i1 true)
// CHECK: @llvm.expect.i1(i1 %{{.*}}, i1 false)
void both(int a, int b) { if (a && !b) step(0); else [[clang::unlikely]] step(1); }

// CHECK-LABEL: @either(
// CHECK-NOT: @llvm.expect
// CHECK: br i1
// CHECK: @llvm.expect.i1(i1 %{{.*}}, i1 true)
void either(int a, int b) { if (a || b) [[clang::likely]] step(0); }

// CHECK-LABEL: @loop(
// CHECK: @llvm.expect.i1(i1 %{{.*}}, i1 false)
void loop(void) { while (step(0)) [[clang::unlikely]] {} }

// CHECK-LABEL: @cases(
// CHECK: ], !prof ![[WEIGHTS:[0-9]+]]
// CHECK: ![[WEIGHTS]] = !{!"branch_weights", i32 238609294, i32 0, i32 715827882, i32 238609294}
void cases(int n)
{
	switch (n) {
	[[clang::unlikely]] case 1: step(1); break;
	[[clang::likely]] case 2: step(2); break;
	case 3: step(3);
	}
}
