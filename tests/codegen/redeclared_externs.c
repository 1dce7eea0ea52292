// A kfunc that two headers declare has the typedef names that clang would choose.
// RUN: %cfront -O2 -g -S -emit-llvm -Xclang -disable-llvm-passes %s -o %t.ll
// RUN: FileCheck %s < %t.ll
// RUN: FileCheck %s --check-prefix=OTHER < %t.ll

typedef unsigned long called_first, called_second, deferred_first, deferred_second;

void called(called_first);
void called(called_second);
void deferred(deferred_first);
void deferred(deferred_second);

static void helper(void) { deferred(1); }
void program(void) { called(1); helper(); }

// CHECK-DAG: name: "called_second"
// CHECK-DAG: name: "deferred_first"
// OTHER-NOT: name: "called_first"
