// RUN: %cfront -O2 -g0 -S -emit-llvm %s -o - | FileCheck %s
// RUN: not %cfront -c -DUNKNOWN %s -o %t 2>&1 | FileCheck %s --check-prefix=UNKNOWN
#include <stdcountof.h>

int buckets(void) { return __builtin_ceil(__builtin_log2(1000)) + __builtin_powf(2, 5); }
// CHECK-LABEL: @buckets(
// CHECK: ret i32 42

int rows(void)
{
  int count = 3, table[count][7];
  return countof(table) * 10 + countof(table[0]);
}
// CHECK-LABEL: @rows(
// CHECK: ret i32 37

#ifdef UNKNOWN
// As in a system header, where the first report is silenced.
#pragma clang diagnostic ignored "-Wimplicit-function-declaration"
static inline int unused(void) { return __builtin_other(); }
int used(void) { return __builtin_novel(); }
// UNKNOWN: folded_builtins.c:[[@LINE-1]]:{{[0-9]+}}: error: call to '__builtin_novel' {{.*}} cfront does not know this builtin
// UNKNOWN: 1 error generated
#endif
