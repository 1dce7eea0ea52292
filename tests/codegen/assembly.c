// RUN: %cfront -g0 -S -emit-llvm -O0 %s -o - | FileCheck %s

// CHECK: module asm "r0 = 0"
asm("r0 = 0");

// CHECK-LABEL: @operands(
// CHECK: call i32 asm sideeffect "$0 += $1 $2 $$", "=r,i,*m,0,~{r1},~{memory}"(i32 3, ptr elementtype(i64) %{{.*}}, i32 %{{.*}}) #{{.*}}, !srcloc
int operands(int value, long slot)
{
	asm volatile("%0 += %1 %[slot] $" : "+r"(value) : "i"(3), [slot] "m"(slot) : "r1", "memory");
	return value;
}

// An output's mark on an input is ignored.
// CHECK-LABEL: @marked_input(
// CHECK: call void asm sideeffect "$0 &= 7", "r"(i64 %
void marked_input(long size)
{
	asm volatile("%0 &= 7" : : "+r"(size));
}

// CHECK-LABEL: @jumps(
// CHECK: callbr i64 asm sideeffect "if $0 > 1 goto ${2:l}", "={r3},{r3},!i"(i64 %{{.*}}) #{{.*}} to label %{{.*}} [label %{{.*}}], !srcloc
long jumps(long start)
{
	register long value asm("r3") = start;
	asm goto("if %0 > 1 goto %l[out]" : "+r"(value) : : : out);
	return 0;
out:
	return value;
}
