// RUN: %cfront -target bpfel -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %cfront -fsyntax-only -verify -DBROKEN %s

struct halves { unsigned short low, high; };

unsigned of_float(void) { return __builtin_bit_cast(unsigned, 1.5f); }
// CHECK-LABEL: @of_float(
// CHECK: ret i32 1069547520

int to_record(void) { return __builtin_bit_cast(struct halves, 0x00070003).high; }
// CHECK-LABEL: @to_record(
// CHECK: ret i32 7

int evaluated_once(void) {
  struct halves list[] = {{1, 2}, {3, 4}}, *at = list;
  int bits = __builtin_bit_cast(int, *at++);
  return bits + (at - list);
}
// CHECK-LABEL: @evaluated_once(
// CHECK: ret i32 131074

#ifdef BROKEN
char bytes[4];
void refused(int n) {
  __builtin_bit_cast(long, n);    // expected-error {{source type 'int' does not match destination type 'long' (4 vs 8 bytes)}}
  __builtin_bit_cast(int);        // expected-error {{takes a type and one expression}}
  __builtin_bit_cast(int, bytes); // expected-error {{to or from 'char[4]' is not supported}}
}
#endif
