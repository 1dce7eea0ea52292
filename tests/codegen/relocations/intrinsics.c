// Accesses to relocatable records become intrinsics, keyed on the base's type as written.
// RUN: %cfront -target bpf -S -emit-llvm %s -o - | FileCheck %s

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
typedef struct {
  int first : 3;
  int : 5;
  long second;
  struct { short rows[2][3]; } nested;
} record_t;
typedef union { int narrow; long wide; } either_t;
#pragma clang attribute pop
struct plain { int a, b; };

long second(record_t *p) { return p->second; }
// CHECK-LABEL: @second(
// CHECK: call ptr @llvm.preserve.struct.access.index.p0.p0(ptr elementtype(%struct.record_t) {{%[a-z0-9]+}}, i32 1, i32 1), !dbg ![[#]], !llvm.preserve.access.index [[RECORD:![0-9]+]]

long wide(const either_t *p) { return p->wide; }
// CHECK-LABEL: @wide(
// CHECK: call ptr @llvm.preserve.union.access.index.p0.p0(ptr {{%[a-z0-9]+}}, i32 1), !dbg ![[#]], !llvm.preserve.access.index [[CONST:![0-9]+]]

short *row(record_t *p, int n) { return p->nested.rows[1] + n; }
// CHECK-LABEL: @row(
// CHECK: [[NESTED:%[0-9]+]] = call ptr @llvm.preserve.struct.access.index.p0.p0({{.*}}, i32 2, i32 2)
// CHECK: [[ROWS:%[0-9]+]] = call ptr @llvm.preserve.struct.access.index.p0.p0({{.*}} [[NESTED]], i32 0, i32 0)
// CHECK: call ptr @llvm.preserve.array.access.index.p0.p0(ptr elementtype([2 x [3 x i16]]) [[ROWS]], i32 1, i32 1)

int region(struct plain *p) { return p->a + __builtin_preserve_access_index(p[3].b); }
// CHECK-LABEL: @region(
// CHECK-NOT: @llvm.preserve.struct
// CHECK: @llvm.preserve.array.access.index.p0.p0(ptr elementtype(%struct.plain) {{%[a-z0-9]+}}, i32 0, i32 3)
// CHECK-NEXT: @llvm.preserve.struct.access.index.p0.p0({{.*}}, i32 1, i32 1)

enum level { LOW, HIGH = 7 };
long queries(struct plain *p) {
  return __builtin_preserve_field_info(p->b, 1) + __builtin_preserve_type_info(*p, 0) +
         __builtin_btf_type_id(*p, 1) + __builtin_preserve_enum_value(*(enum level *)HIGH, 1);
}
// CHECK-LABEL: @queries(
// CHECK: call i32 @llvm.bpf.preserve.field.info.p0(ptr {{%[0-9]+}}, i64 1)
// CHECK: call i32 @llvm.bpf.preserve.type.info(i32 0, i64 0)
// CHECK: call i64 @llvm.bpf.btf.type.id(i32 1, i64 1)
// CHECK: call i64 @llvm.bpf.preserve.enum.value(i32 2, ptr @{{.*}}, i64 1)

struct context { int a, b[4]; } __attribute__((preserve_static_offset));
int fixed(struct context *p) { return p->b[2]; }
// CHECK-LABEL: @fixed(
// CHECK: call ptr @llvm.preserve.static.offset(

// CHECK-DAG: [[RECORD]] = !DIDerivedType(tag: DW_TAG_typedef, name: "record_t"
// CHECK-DAG: [[CONST]] = !DIDerivedType(tag: DW_TAG_const_type, baseType: [[EITHER:![0-9]+]])
// CHECK-DAG: [[EITHER]] = !DIDerivedType(tag: DW_TAG_typedef, name: "either_t"
