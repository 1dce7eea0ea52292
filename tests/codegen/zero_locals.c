// RUN: %cfront -ftrivial-auto-var-init=zero -O2 -g0 -S -emit-llvm %s -o - | FileCheck %s

// CHECK-LABEL: @unset(
// CHECK: ret i32 7
int unset(void)
{
	int scalar;
	struct {
		long parts[4];
	} record;
	return scalar + record.parts[3] + 7;
}

void fill(char *);

// CHECK-LABEL: @exempt(
// CHECK-NOT: memset
// CHECK: call void @fill
void exempt(void)
{
	char buffer[64] __attribute__((uninitialized));
	fill(buffer);
}
