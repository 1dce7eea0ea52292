// Names, order and linkage of globals, as clang gives them.
// RUN: %cfront -g0 -S -emit-llvm -O2 -Xclang -disable-llvm-passes %s -o - | FileCheck %s

struct opaque;
extern struct opaque runqueues __attribute__((section("elsewhere")));
extern int version __attribute__((section("settings"), weak));
static long (*const helper)(const void *, int) = (void *)7;
static int late = 4, never = 5;
int tentative;
const volatile int setting __attribute__((visibility("hidden"))) = 3;
static char kept[] __attribute__((used, section("a\"b\\c"))) = "x\n";
int in_arena __attribute__((address_space(1), weak)) = 1;

static int reached(void) { return late; }
static int unreached(void) { return never; }
inline int borrowed(void) { return 2; }

int first(void)
{
	{ static int count; count++; }
	helper("one", version);
	helper("two", tentative);
	{ static int count = 1; count++; }
	helper(&runqueues, 0);
	if (0)
		unreached();
	return reached() + borrowed();
}
int shared __attribute__((common));
int second(void) __attribute__((alias("first")));

// CHECK:      @setting = hidden constant i32 3, align 4
// CHECK-NEXT: @kept = internal global [3 x i8] c"x\0A\00", section "a\22b\5Cc", align 1
// CHECK-NEXT: @in_arena = weak dso_local addrspace(1) global i32 1, align 4
// CHECK-NEXT: @first.count = internal global i32 0, align 4
// CHECK-NEXT: @.str = private unnamed_addr constant [4 x i8] c"one\00", align 1
// CHECK-NEXT: @version = extern_weak dso_local global i32, section "settings", align 4
// CHECK-NEXT: @.str.1 = private unnamed_addr constant [4 x i8] c"two\00", align 1
// CHECK-NEXT: @tentative = dso_local global i32 0, align 4
// CHECK-NEXT: @first.count.2 = internal global i32 1, align 4
// CHECK-NEXT: @runqueues = external dso_local global [0 x i8], section "elsewhere", align 1
// CHECK-NEXT: @second = dso_local alias i32 (), ptr @first
// CHECK-NEXT: @shared = common dso_local global i32 0, align 4
// CHECK-NEXT: @late = internal global i32 4, align 4
// CHECK-NEXT: @llvm.compiler.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"

// CHECK:     define dso_local i32 @first()
// CHECK:     call i64 inttoptr (i64 7 to ptr)(ptr noundef @.str,
// CHECK-NOT: @unreached
// CHECK:     define internal i32 @reached()
// CHECK:     define available_externally dso_local i32 @borrowed()
