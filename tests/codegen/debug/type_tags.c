// Type tags go, in the order written, on the pointer to the tagged type.
// RUN: %cfront -target bpf -S -emit-llvm %s -o - | FileCheck %s

#define TAG(text) __attribute__((btf_type_tag(text)))

const int TAG("a") *TAG("a") TAG("b") *twice;
// CHECK: !DIGlobalVariable(name: "twice", {{.*}}, type: [[OUTER:![0-9]+]],

typedef long [[clang::btf_type_tag("b")]] tagged_t;
tagged_t TAG("a") *through_typedef;
// CHECK: !DIGlobalVariable(name: "through_typedef", {{.*}}, type: [[THROUGH:![0-9]+]],
// CHECK: [[THROUGH]] = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: [[NAME:![0-9]+]], size: 64, annotations: [[BA:![0-9]+]])
// CHECK: [[NAME]] = !DIDerivedType(tag: DW_TAG_typedef, name: "tagged_t"
// CHECK: [[BA]] = !{[[B:![0-9]+]], [[A:![0-9]+]]}
// CHECK: [[B]] = !{!"btf_type_tag", !"b"}
// CHECK: [[A]] = !{!"btf_type_tag", !"a"}

// CHECK: [[OUTER]] = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: [[INNER:![0-9]+]], size: 64, annotations: [[AB:![0-9]+]])
// CHECK: [[INNER]] = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: [[CONST:![0-9]+]], size: 64, annotations: [[ONLY_A:![0-9]+]])
// CHECK: [[CONST]] = !DIDerivedType(tag: DW_TAG_const_type
// CHECK: [[ONLY_A]] = !{[[A]]}
// CHECK: [[AB]] = !{[[A]], [[B]]}
