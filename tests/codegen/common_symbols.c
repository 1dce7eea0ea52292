// RUN: %cfront -fcommon -S -emit-llvm %s -o - | FileCheck %s

// CHECK-DAG: @tentative = common dso_local global
int tentative;
// CHECK-DAG: @defined = dso_local global
int defined = 0;
// CHECK-DAG: @exempt = dso_local global
int exempt __attribute__((nocommon));
// CHECK-DAG: @placed = dso_local global
int placed __attribute__((section(".data")));
