// RUN: %cfront -O0 -S -emit-llvm %s -o - | FileCheck %s

#pragma clang section bss = ".bss.mine" data = ".data.mine" rodata = ".rodata.mine" text = "mine"
int cleared = 0, counter = 1, unset, set_later;
char empty[4] = "";
double minus_zero = -0.0;
const int limit = 0;
int own __attribute__((section("own"))) = 1;
int set_later = 2;
int next(void) {
  static int calls;
  return calls++;
}

#pragma clang section data = "" text = ""
int usual = 1, still_cleared = 0;
int last(void) { return 0; }

// CHECK-DAG: @cleared = {{.*}} section ".bss.mine"
// CHECK-DAG: @counter = {{.*}} section ".data.mine"
// CHECK-DAG: @unset = {{.*}} section ".bss.mine"
// CHECK-DAG: @empty = {{.*}} section ".bss.mine"
// CHECK-DAG: @minus_zero = {{.*}} section ".data.mine"
// CHECK-DAG: @limit = {{.*}} section ".rodata.mine"
// CHECK-DAG: @own = {{.*}} section "own"
// CHECK-DAG: @set_later = {{.*}} section ".data.mine"
// CHECK-DAG: @next.calls = {{.*}} section ".bss.mine"
// CHECK-DAG: @usual = dso_local global i32 1, align 4
// CHECK-DAG: @still_cleared = {{.*}} section ".bss.mine"
// CHECK: @next() #{{[0-9]+}} section "mine"
// CHECK: @last() #{{[0-9]+}} !dbg
