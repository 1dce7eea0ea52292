// Without LLVM's passes, what no loader could apply gets as far as it does in clang.
// RUN: %cfront -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | FileCheck %s

#define RELOCATABLE __attribute__((preserve_access_index))
struct owner { struct { int a, b; } *detached; } RELOCATABLE;

int unnamed_root(struct owner *p) { return p->detached->b; }
// CHECK-LABEL: @unnamed_root(
// CHECK: @llvm.preserve.struct.access.index.p0.p0({{.*}}, i32 1, i32 1)

static inline long never_emitted(struct owner *p) { return __builtin_btf_type_id(p, 7); }
