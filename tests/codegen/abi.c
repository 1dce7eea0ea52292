// RUN: %cfront -g0 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=BPF
// RUN: %cfront -target x86_64 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=X86

struct three { char a, b, c; };
struct mixed { double real; int whole; };
struct large { long items[3]; };
struct empty {};
struct __attribute__((packed)) crooked { char a; int b; };

// BPF: define dso_local i8 @narrow(i1 noundef zeroext %{{.*}}, i16 noundef signext %
// X86: define dso_local signext i8 @narrow(i1 noundef zeroext %{{.*}}, i16 noundef signext %
char narrow(_Bool flag, short value) { return flag + value; }

// BPF: void @records(ptr noalias {{.*}}sret(%struct.mixed) align 8 %{{.*}}, i24 %{{.*}}, [2 x i64] %{{.*}}, ptr noundef byval(%struct.large) align 8 %{{[a-z0-9]*}})
// X86: { double, i64 } @records(i24 %{{.*}}, double %{{.*}}, i64 %{{.*}}, ptr noundef byval(%struct.large) align 8 %{{[a-z0-9]*}})
struct mixed records(struct three a, struct empty b, struct mixed c, struct large d) { return c; }

// X86: void @misaligned(ptr noundef byval(%struct.crooked) align 8 %
void misaligned(struct crooked value) {}

// One register is left and the record needs two, so it goes to memory and the int takes that one.
// X86: void @crowded({{.*}}, ptr noundef byval(%struct.pair) align 8 %{{.*}}, i32 noundef %
struct pair { long a, b; };
void crowded(long a, long b, long c, long d, long e, struct pair pair, int last) {}
