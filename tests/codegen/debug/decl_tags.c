// Declaration tags become annotations on the node of whatever they are attached to.
// RUN: %cfront -target bpf -S -emit-llvm -Wno-btf-decl-tag-dropped %s -o - | FileCheck %s

#define TAG(text) __attribute__((btf_decl_tag(text)))

typedef int count_t TAG("typedef");
struct TAG("early") TAG("both") item;
struct TAG("both") item {
  count_t plain TAG("member");
  unsigned narrow [[clang::btf_decl_tag("bits")]] : 3;
} TAG("late");
struct TAG("never defined") opaque;

extern struct item stock TAG("first");
struct item stock TAG("second") TAG("first");
extern int limit TAG("extern variable");
extern int outside(int n TAG("extern parameter")) TAG("extern function");

int run(int n TAG("prototype"), struct opaque *unused) TAG("quote \" and \\");
int run(int n, struct opaque *unused) {
  int scratch TAG("local") = n;
  return outside(scratch) + limit;
}

// CHECK-DAG: !DIGlobalVariable(name: "stock", {{.*}}, annotations: [[STOCK:![0-9]+]])
// CHECK-DAG: [[STOCK]] = !{[[SECOND:![0-9]+]], [[FIRST:![0-9]+]]}
// CHECK-DAG: [[SECOND]] = !{!"btf_decl_tag", !"second"}
// CHECK-DAG: [[FIRST]] = !{!"btf_decl_tag", !"first"}
// CHECK-DAG: !DIGlobalVariable(name: "limit", {{.*}}, isDefinition: false, annotations:
// CHECK-DAG: DW_TAG_structure_type, name: "item", {{.*}}, annotations: [[ITEM:![0-9]+]])
// CHECK-DAG: [[ITEM]] = !{![[#]], ![[#]], ![[#]]}
// CHECK-DAG: DW_TAG_structure_type, name: "opaque", file: ![[#]], line: 12, flags: DIFlagFwdDecl)
// CHECK-DAG: DW_TAG_member, name: "plain", {{.*}}, size: 32, annotations:
// CHECK-DAG: DW_TAG_member, name: "narrow", {{.*}}, extraData: i64 32, annotations:
// CHECK-DAG: DW_TAG_typedef, name: "count_t", {{.*}}, annotations:
// CHECK-DAG: distinct !DISubprogram(name: "run", {{.*}}, annotations:
// CHECK-DAG: !DISubprogram(name: "outside", {{.*}}, retainedNodes: ![[#]], annotations:
// CHECK-DAG: !DILocalVariable(name: "n", arg: 1, {{.*}}, line: 20, type: ![[#]], annotations:
// CHECK-DAG: !DILocalVariable(name: "scratch", {{.*}}, annotations:
// CHECK-DAG: !{!"btf_decl_tag", !"quote \22 and \5C"}
