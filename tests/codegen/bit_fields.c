// RUN: %cfront -g0 -S -emit-llvm -O0 %s -o - | FileCheck %s --check-prefixes=CHECK,LITTLE
// RUN: %cfront -g0 -S -emit-llvm -O0 -target bpfeb %s -o - | FileCheck %s --check-prefixes=CHECK,BIG

struct header { unsigned char low : 4, high : 4; unsigned short rest : 12; };

// LITTLE: @preset = dso_local global <{ i8, i8, i8, i8 }> <{ i8 33, i8 zeroinitializer, i8 69, i8 3 }>
// BIG:    @preset = dso_local global <{ i8, i8, i8, i8 }> <{ i8 18, i8 zeroinitializer, i8 52, i8 80 }>
struct header preset = { 1, 2, 0x345 };

// CHECK-LABEL: @high(
// CHECK:       %[[UNIT:[0-9]+]] = load i8, ptr
// LITTLE-NEXT: lshr i8 %[[UNIT]], 4
// BIG-NEXT:    and i8 %[[UNIT]], 15
int high(struct header *header) { return header->high; }

// A unit never covers a neighbour that is not a bit-field.
struct clipped { unsigned bits : 24; char after; };
// CHECK-LABEL: @clip(
// CHECK:       store i24
void clip(struct clipped *clipped) { clipped->bits = 1; }
