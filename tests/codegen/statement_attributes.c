// RUN: %cfront -O2 -g0 -S -emit-llvm -Xclang -verify %s -o - | FileCheck %s

static int small(int x) { return x * 3; }
__attribute__((noinline)) static int apart(int x) { return x * 5; }

// CHECK-LABEL: @kept(
// CHECK: call {{.*}} @small(
// CHECK-NOT: call
// CHECK: ret
int kept(int x)
{
	[[clang::noinline]] x = small(x);
	return small(x);
}

// CHECK-LABEL: @innermost_decides(
// CHECK-NOT: @apart
// CHECK: call {{.*}} @small(
// CHECK-NOT: call
// CHECK: ret
int innermost_decides(int x)
{
	[[clang::always_inline]] {
		x = apart(x);
		[[clang::noinline]] x = small(x);
		return apart(x);
	}
}

// CHECK-LABEL: @ignored(
// CHECK-NOT: call
// CHECK: ret
int ignored(int x)
{
	[[gnu::noinline]] x = small(x); // expected-warning {{use '[[clang::noinline]]' on statements}}
	return x;
}
