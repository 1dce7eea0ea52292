// RUN: not %cfront -c %s -o %t 2>&1 | FileCheck %s
// RUN: not %cfront -mcpu=v4 -c %s -o %t 2>&1 | FileCheck %s

long where(void) { here: return (long)&&here; }
// CHECK: label_address.c:[[@LINE-1]]:{{[0-9]+}}: error: the address of a label serves only a computed goto
