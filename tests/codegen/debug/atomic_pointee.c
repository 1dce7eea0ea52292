// RUN: %cfront -Werror=btf-type-tag-dropped -O0 -S -emit-llvm %s -o - | FileCheck %s
// A tag that is written beside `_Atomic` is on the pointee.

long _Atomic __attribute__((btf_type_tag("percpu"))) *hits;
// CHECK: DW_TAG_pointer_type, baseType: ![[ATOMIC:[0-9]+]], size: 64, annotations:
// CHECK: ![[ATOMIC]] = !DIDerivedType(tag: DW_TAG_atomic_type
// CHECK: !{!"btf_type_tag", !"percpu"}
