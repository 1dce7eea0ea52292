// A constant compound literal is read from read-only data, and so needs no stack.
// RUN: %cfront -c %s -o %t.o
// RUN: %cfront -O2 -g0 -S -emit-llvm %s -o - | FileCheck %s

// CHECK: @constinit = {{.*}} [128 x i64] [i64 3, i64 3,
// CHECK-LABEL: @look_up(
// CHECK-NOT: alloca
// CHECK: getelementptr {{.*}} @constinit
long look_up(int index) { return (long[]){[0 ... 126] = 3, 7}[index & 127]; }

// CHECK-LABEL: @written_to(
// CHECK: ret i64 14
long written_to(void)
{
	long *table = (long[]){1, 2, 3, 4};
	table[1] = 10;
	return table[1] + table[3];
}

struct request {
	int size;
	char name[64];
	long spare[32];
};
void submit(struct request *);

// After the record is cleared, only the words that hold text are copied.
// CHECK-LABEL: @short_name(
// CHECK: call void @llvm.memcpy{{.*}}, i64 16, i1 false)
void short_name(int size)
{
	struct request request = {size, "nine long"};
	submit(&request);
}
