// What the optimiser is told: aliasing, alignment, overflow, lifetimes, loops and attributes.
// RUN: %cfront -g0 -S -emit-llvm -O2 -Xclang -disable-llvm-passes %s -o - | FileCheck %s
// RUN: %cfront -g0 -S -emit-llvm -O2 -Xclang -disable-llvm-passes -fwrapv -fno-strict-aliasing \
// RUN:   -fno-inline-functions %s -o - | FileCheck %s --check-prefix=LAX
// RUN: %cfront -g0 -S -emit-llvm -O0 %s -o - | FileCheck %s --check-prefix=PLAIN

struct packet { long id; char text[16]; int count; };

// CHECK-LABEL: @sum(
// CHECK: call void @llvm.lifetime.start.p0
// CHECK: load i32, ptr %{{[0-9]+}}, align 8, !tbaa ![[COUNT:[0-9]+]]
// A cast of a member's address keeps the member's alignment.
// CHECK: load i32, ptr %{{[0-9]+}}, align 1
// CHECK: add nsw i32
// CHECK: br label %{{.*}}, !llvm.loop ![[LOOP:[0-9]+]]
// CHECK: call void @llvm.lifetime.end.p0
// LAX-NOT: {{nsw|!tbaa}}
// PLAIN-NOT: {{lifetime|!tbaa}}
int sum(struct packet *packet)
{
	int total = 0;
#pragma unroll
	for (int i = 0; i < packet->count; i++)
		total += *(int *)(packet->text + 1);
	return total;
}

// CHECK: attributes #0 = { nounwind "target-cpu"="v3" }
// LAX:   attributes #0 = { nounwind noinline "target-cpu"="v3" }
// PLAIN: attributes #0 = { nounwind noinline optnone "target-cpu"="v3" }
// CHECK: ![[COUNT]] = !{![[PACKET:[0-9]+]], ![[INT:[0-9]+]], i64 24}
// CHECK: ![[PACKET]] = !{!"packet", ![[INT]], i64 24}
// CHECK: ![[LOOP]] = distinct !{![[LOOP]], ![[#]], ![[UNROLL:[0-9]+]]}
// CHECK: ![[UNROLL]] = !{!"llvm.loop.unroll.enable"}
