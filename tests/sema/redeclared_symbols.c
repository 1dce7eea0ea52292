// RUN: %cfront -g0 -S -emit-llvm -Werror %s -o - | FileCheck %s
// RUN: %cfront -c %s -o %t

// An alias stays one when it is declared again.
int real(void) { return 1; }
int other(void) __attribute__((weak, alias("real")));
int other(void);
// CHECK-DAG: @other = weak {{.*}}alias {{.*}}@real

int strong(void) __attribute__((alias("real")));
int caller(void) { return strong(); }

// The pragma yields to an attribute on an earlier declaration.
__attribute__((visibility("default"))) int shown(void);
#pragma GCC visibility push(hidden)
int shown(void) { return other(); }
int unshown(void) { return 2; }
#pragma GCC visibility pop
// CHECK-DAG: define dso_local i32 @shown(
// CHECK-DAG: define hidden i32 @unshown(

// Neither can change BPF code.
__attribute__((target("alu32"))) int tuned(int n) __attribute__((diagnose_if(n > 9, "large", "warning")));
