// RUN: %cfront -c -o - %s | %cfront inspect --btf - | FileCheck %s
// CHECK: VAR 'count'
int count;
