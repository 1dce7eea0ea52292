// The constraints for an address and for kinds of memory, which BPF does not tell apart.
// RUN: %cfront -g0 -S %s -o - | FileCheck %s

// CHECK-LABEL: address:
// CHECK: if r1 != 0 goto +0
void address(int *pointer) { asm volatile("if %0 != 0 goto +0" : : "p"(pointer)); }

// CHECK-LABEL: memory:
// CHECK: r0 = *(u64 *)(r1 + 8)
void memory(long *slots)
{
	asm volatile("r0 = *(u64 *)%1" : "+V"(slots[0]) : "o"(slots[1]), "<"(slots[2]) : "r0");
}
